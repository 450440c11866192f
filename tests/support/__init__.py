"""What many tests need: outside answers, and runs to start from."""

import json
from pathlib import Path

import numpy as np
import pytest

from nnsim.data.generators import default_recipe, generate
from nnsim.experiment.changes import new_run
from nnsim.experiment.playback import Goal, advance

TESTS = Path(__file__).parent.parent
PUBLISHED = json.loads((TESTS / "support" / "published.json").read_text())


def reference(name):
    """Outside data that is not ours to redistribute, from a folder beside the checkout."""
    path = TESTS.parent.parent / "shared" / "reference" / name
    if not path.exists():
        pytest.skip(f"the outside reference data ({name}) is not beside this checkout")
    return path


def run_on(dataset, steps=0, **choices):
    points = generate(default_recipe(dataset, choices.get("seed", 0)))
    return forward_by(new_run(points, **choices), steps)


def forward_by(run, steps):
    return advance(run, Goal(run.state.step + steps))


def assert_same_state(a, b):
    assert (a.step, a.epoch, a.visited, a.updates) == (b.step, b.epoch, b.visited, b.updates)
    np.testing.assert_array_equal(a.weights, b.weights)
    np.testing.assert_array_equal(a.memory, b.memory)
    assert (a.pocket is None) == (b.pocket is None)
    if a.pocket:
        assert a.pocket.wrong_now == b.pocket.wrong_now
        np.testing.assert_array_equal(a.pocket.best_weights, b.pocket.best_weights)


def assert_same_points(a, b):
    assert a.columns == b.columns
    for name in ("x", "y", "ids", "held_out", "clicked"):
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name))
