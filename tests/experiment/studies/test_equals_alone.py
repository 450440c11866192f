"""A run in a study equals the same run made alone, to rounding."""

import random

import numpy as np
import pytest

from nnsim.experiment.config.settings import HIDDEN_ACTIVATIONS
from nnsim.experiment.io.options import prepare
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.studies.results import SCORES
from nnsim.experiment.studies.single_runs import SingleRun
from nnsim.experiment.studies.study import Study
from nnsim.learning.losses import LOSSES, Loss
from nnsim.learning.optimizers import OPTIMIZERS
from nnsim.learning.order import ORDERS
from nnsim.learning.rules import RULES, PointRule
from nnsim.learning.schedules import SCHEDULES


def planned(options, **plan):
    return Study.of(prepare(None, options).work.run, StudyPlan.of(**plan))


def assert_equals_alone(study, tolerance=1e-8):
    for run in study.runs:
        alone = study.run_alone(run.number)
        assert run.status == alone.status
        assert run.epochs == alone.state.epoch + (alone.state.visited > 0)
        size = np.abs(alone.state.weights).max(initial=1)
        assert run.weights == pytest.approx(alone.state.weights, abs=tolerance * size)
        expected = [
            score and getattr(score, name)
            for score in (alone.scores.training, alone.scores.held_out)
            for name in ("loss", "accuracy")
        ]
        for name, value in zip(SCORES, expected, strict=True):
            close = None if value is None else pytest.approx(value, rel=1e-6, abs=1e-12)
            assert getattr(run, name) == close
        x = alone.points.x[:5]
        h = alone.problem.outputs(alone.problem.output_sums(alone.state.weights, x))
        assert study.predict([run.number], x)[0] == pytest.approx(h, rel=1e-6, abs=1e-6)


def assert_stacked(study):
    assert not all(isinstance(trainer, SingleRun) for trainer in study.queue)


def random_gradient_options(pick):
    data = pick(["moons", "four-classes", "sine", "bumps"])
    options = {
        "dataset": data,
        "points": pick([13, 20]),
        "model": "mlp",
        "hidden": pick([(), (3,), (3, 2), (20, 18)]),
        "batch_size": pick([1, 4, "all"]),
        "learning_rate": pick([0.002, 0.01]),
        "optimizer": pick(list(OPTIMIZERS)),
        "momentum": pick([0.5, 0.9]),
        "schedule": pick(list(SCHEDULES)),
        "decay_epochs": 2,
        "order": pick(list(ORDERS)),
        "dropout": pick([0, 0, 0.3]),
        "patience": pick([0, 0, 1]),
        "l1": pick([0, 0, 0.01]),
        "l2": pick([0, 0, 0.01]),
        "scale": pick(["none", "standard"]),
        "init_scale": pick([1, 0.5]),
        "steepness": pick([1, 2]),
        "loss": pick(["squared", "half-squared"]),
        "seed": pick(range(100)),
    }
    options["activation"] = [pick(HIDDEN_ACTIVATIONS) for _ in options["hidden"]] or None
    if data in ("moons", "four-classes") and pick([False, True]):
        options["loss"] = "cross-entropy"
        options["cutoff"] = pick([0.3, 0.5])
    elif pick([False, True]):
        options["output_activation"] = pick(HIDDEN_ACTIVATIONS)
    return options | pick([{}, {}, {"no_bias": True}, {"freeze_biases": True}])


PLANS = [
    {"repeats": 3},
    {"folds": 3, "repeats": 3},
    {"resamples": 3},
    {"vary": {"learning_rate": [0.001, 0.003], "l2": [0, 0.1]}},
    {"vary": {"momentum": [0, 0.5, 0.8]}},
    {"vary": {"dropout": [0.1, 0.2, 0.5], "patience": [0, 1]}},
    {"vary": {"decay_epochs": [1, 3], "l1": [0, 0.1]}},
    {"vary": {"init": ["zero", "random"], "init_scale": [0.1, 1]}},
]


@pytest.mark.parametrize("seed", range(48))
def test_gradient_descent_with_random_settings(seed):
    options = random_gradient_options(random.Random(seed).choice)
    study = planned(options, epochs=3, **PLANS[seed % len(PLANS)])
    assert_stacked(study)
    assert_equals_alone(study.advanced())


def test_many_runs_with_batches_of_one_point():
    options = {"dataset": "four-classes", "points": 10, "batch_size": 1, "optimizer": "adam"}
    study = planned(options | {"dropout": 0.2, "l2": 0.01}, epochs=2, repeats=26)
    assert_equals_alone(study.advanced())


def test_epochs_whose_scores_are_not_kept():
    study = planned({"dataset": "xor", "points": 8, "hidden": 3}, epochs=130, repeats=3)
    assert len(study.design.curve_epochs) < 65
    assert_equals_alone(study.advanced())


@pytest.mark.parametrize("seed", [*range(10), 133, 136])  # those two separate as patience runs out
def test_the_perceptron_with_random_settings(seed):
    pick = random.Random(seed).choice
    data = pick(["and-gate", "xor-gate", "blobs", "moons", "four-classes"])
    options = {
        "dataset": data,
        "points": None if data.endswith("gate") else 16,
        "model": "perceptron",
        "init": pick(["zero", "random"]),
        "order": pick(list(ORDERS)),
        "schedule": pick(["constant", "step"]),
        "decay_epochs": 2,
        "patience": pick([0, 2]),
        "no_bias": pick([False, False, True]),
    }
    study = planned(options, epochs=5, vary={"learning_rate": [0.1, 1]}, repeats=2)
    assert_stacked(study)
    assert_equals_alone(study.advanced(), tolerance=1e-14)


@pytest.mark.parametrize("seed", [*range(24), 105])  # that one has classes that tie
def test_exact_fits_with_random_settings(seed):
    pick = random.Random(seed).choice
    data = pick(["sine", "grades", "bumps", "moons", "four-classes"])
    options = {
        "dataset": data,
        "points": pick([4, 9, 30]),
        "model": "polynomial",
        "degree": pick([0, 1, 3, 6, 12] if data in ("sine", "grades") else [0, 1, 2, 4]),
        "l2": pick([0, 0, 0.01]),
        "scale": pick(["none", "none", "standard"]),
        "loss": pick(["squared", "half-squared"]),
        "no_bias": pick([False, False, True]),
    }
    plan = pick([{"resamples": 4}, {"folds": 3, "resamples": 3}, {"vary": {"l2": [1e-6, 1, 9]}}])
    study = planned(options, **plan)
    assert_stacked(study)
    assert_equals_alone(study.advanced())


def test_a_loss_and_a_rule_that_were_added_later_are_stacked_too(monkeypatch):
    quartic = Loss("", "", lambda h, y: (h - y) ** 4, lambda h, y: (h - y) ** 3, "", "", "")
    monkeypatch.setitem(LOSSES, "half-squared", quartic)
    study = planned({"dataset": "xor", "points": 12, "loss": "half-squared"}, repeats=3, epochs=2)
    assert_stacked(study)
    assert_equals_alone(study.advanced())
    margin = PointRule("", "", "", direction=lambda s, y: y * (y * s < 1), update_words="")
    monkeypatch.setitem(RULES, "gradient", margin)
    study = planned({"dataset": "moons", "points": 12, "model": "neuron"}, repeats=3, epochs=2)
    assert_stacked(study)
    assert_equals_alone(study.advanced())


def test_an_ill_conditioned_fit_keeps_the_digits_that_it_has_alone():
    study = planned({"dataset": "grades", "points": 40, "degree": 14}, resamples=4)
    assert_stacked(study)
    assert np.linalg.cond(study.problem_of(0).training.x) > 1e13
    for run in study.advanced().runs:
        alone = study.design.started(run.number)
        assert run.weights == pytest.approx(alone.state.weights, rel=1e-13)


def test_bootstraps_of_unequal_rank_share_a_stack():
    x = np.arange(6.0)
    base = prepare((x, np.sin(x)), {"degree": 3, "task": "regression"}).work.run
    study = Study.of(base, StudyPlan.of(resamples=20))
    assert_stacked(study)
    assert {study.design.started(n).experiment.unique for n in range(20)} == {False, True}
    assert_equals_alone(study.advanced())


def test_a_run_that_diverges_stops_where_it_would_alone_and_harms_no_other():
    options = {"dataset": "line", "solver": "gradient"}
    study = planned(options, epochs=6, vary={"learning_rate": [0.01, 0.2, 1e9, 0.02]})
    assert_stacked(study)
    study = study.advanced()
    assert [run.status for run in study.runs] == ["stopped", "diverged", "diverged", "stopped"]
    assert_equals_alone(study)


def test_patience_returns_each_run_to_its_own_best_epoch():
    options = {"dataset": "sine", "points": 12, "hidden": 5, "patience": 2, "learning_rate": 0.1}
    study = planned(options, epochs=30, repeats=6).advanced()
    assert len({run.epochs for run in study.runs if run.status == "converged"}) > 1
    assert_equals_alone(study)


@pytest.mark.parametrize(
    ("options", "plan"),
    [
        ({"dataset": "moons", "points": 20, "optimizer": "adam", "dropout": 0.2}, {"repeats": 3}),
        ({"dataset": "moons", "points": 20}, {"vary": {"hidden": [2, 3]}}),
        ({"dataset": "sine", "degree": 5}, {"resamples": 45}),
    ],
)
def test_the_thinnest_slices_give_the_same_bits_as_one_piece(options, plan):
    sliced = start = planned(options, epochs=3, **plan)
    while not sliced.finished:
        sliced = sliced.advanced(lambda: False)
    whole = start.advanced()
    for one, other in zip(sliced.runs, whole.runs, strict=True):
        assert np.array_equal(one.weights, other.weights)
        assert np.array_equal(one.curve, other.curve)
        assert np.array_equal(one.path, other.path)
    assert sliced.cells[0].variance == whole.cells[0].variance
