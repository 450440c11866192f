import gc
import os

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.internal.conjecture import providers
from support import leaks

from nnsim.learning.blas import one_thread

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking a failure can take minutes
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever modules are loaded, so that the examples would
# change with the order of the tests.
providers._get_local_constants = lambda: providers._local_constants


def pytest_collection_finish():
    """With so many libraries loaded each search for garbage is slow, so there are fewer."""
    gc.set_threshold(20_000, 20, 50)


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    with one_thread():
        yield


@pytest.fixture(autouse=True)
def nothing_leaks():
    with leaks.forbidden():
        yield
