"""An exported script trains to the weights that it holds."""

import numpy as np
import pytest
from support import forward_by, run_on

from nnsim.data.real import real_points
from nnsim.data.targets import class_values
from nnsim.experiment import changes
from nnsim.experiment.config.settings import HIDDEN_ACTIVATIONS
from nnsim.experiment.io.export_script import numpy_script
from nnsim.learning.optimizers import OPTIMIZERS
from nnsim.learning.schedules import SCHEDULES

CASES = [
    *(("circle", {"optimizer": name, "momentum": 0.6}) for name in OPTIMIZERS),
    *(("circle", {"schedule": name, "decay_epochs": 1.5}) for name in SCHEDULES),
    *(("four-classes", {"activation": name, "dropout": 0.2}) for name in HIDDEN_ACTIVATIONS),
    ("four-classes", {"loss": "half-squared", "order": "random", "seed": 2**32 - 1}),
    ("moons", {"model": "neuron", "steepness": 2, "l1": 0.01, "l2": 0.02, "order": "in-order"}),
    ("sine", {"hidden": [3], "scale": "standard", "init_scale": 2, "freeze_biases": True}),
    ("iris", {"batch_size": "all"}),
]


def imported(run):
    names = {"__name__": "model"}
    exec(numpy_script(run), names)
    return names


def assert_trains_to_its_weights(run):
    script, points = imported(run), run.points
    classes = points.columns.classes
    targets = class_values(points.columns)[points.labels].tolist() if classes else points.y
    for number, w in enumerate(script["train"](points.x, targets), start=1):
        np.testing.assert_allclose(w, script[f"W{number}"], rtol=1e-9, atol=1e-11)
    assert number == len(run.problem.activations)


@pytest.mark.parametrize(("dataset", "choices"), CASES, ids=str)
def test_the_script_trains_to_the_same_weights(dataset, choices):
    if dataset == "iris":
        start = changes.new_run(real_points(dataset), **choices)
    else:
        start = run_on(dataset, **choices)
    assert_trains_to_its_weights(forward_by(changes.remove_points(start, [1]), 53))


@pytest.mark.parametrize("choices", [{}, {"loss": "cross-entropy"}])
def test_the_script_stops_early_at_the_same_epoch(choices):
    run = run_on("circle", 9999, patience=3, learning_rate=0.2, **choices)
    assert run.returned_to_best
    assert_trains_to_its_weights(run)


def test_a_run_that_was_edited_on_the_way_exports_no_training():
    run = changes.change_settings(run_on("circle", 9), learning_rate=0.1)
    assert "train" not in imported(forward_by(run, 9))


def test_the_script_decides_by_the_cutoff():
    run = run_on("moons", 200, model="neuron", cutoff=0.8)
    script = imported(run)
    positive = script["predict"](run.points.x) == script["CLASSES"][1]
    assert positive.tolist() == (script["outputs"](run.points.x)[:, 0] > 0.8).tolist()
