"""A run's figures together with what is wrong with it, as programs get them."""

from typing import Any

from nnsim.experiment.io.report import figures
from nnsim.experiment.run import Run
from nnsim.teaching.diagnostics.diagnoses import diagnose


def results(run: Run) -> dict[str, Any]:
    """The object that `train --json` prints, and the attributes of a `Result`."""
    diagnosis = diagnose(run)
    return figures(run) | {"diagnoses": [diagnosis.sentence] if diagnosis else []}
