from itertools import groupby

import numpy as np
import pytest
from scipy.optimize import linprog
from support import run_on

import nnsim
from nnsim.experiment.playback import Goal, advance
from nnsim.teaching.diagnostics.diagnoses import diagnose
from nnsim.teaching.diagnostics.separability import inseparable

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
LINES = [{"model": "neuron"}, {"activation": "identity"}, {"model": "linear", "solver": "gradient"}]


def for_epochs(run, epochs):
    return advance(run, Goal(epoch=run.state.epoch + epochs))


def test_the_verdict_is_that_of_a_linear_program():
    verdicts = []
    for seed in range(300):
        chance = np.random.default_rng(seed)
        inputs = chance.choice([1, 2, 3, 5, 12])
        x = chance.normal(size=(chance.integers(2, 6 * inputs + 4), inputs))
        if seed % 3 == 0:
            x = x.round()  # points that coincide, or lie on one line
        positive = x @ chance.normal(size=inputs) + chance.normal(size=len(x)) * (seed % 4) > 0
        z = np.column_stack([np.ones(len(x)), x]) * np.where(positive, 1, -1)[:, None]
        program = linprog(np.zeros(inputs + 1), -z, -np.ones(len(z)), bounds=(None, None))
        verdicts.append(program.status == 2)
        units = 10.0 ** chance.integers(-30, 30, inputs)
        assert inseparable(x * units, positive) == verdicts[-1], seed
    assert 50 < sum(verdicts) < 250


@pytest.mark.parametrize("x", [[0, 1, 1 + 1e-9, 2], [0, 1, 2, 1e18], 1e15 + np.arange(4)])
def test_a_thin_margin_is_still_a_margin(x):
    assert not inseparable(np.array(x)[:, None], np.array([False, False, True, True]))


@pytest.mark.parametrize("choices", [*LINES, {"model": "linear"}])
def test_python_is_warned_that_no_line_separates_xor(choices):
    with pytest.warns(UserWarning, match="No line separates these points") as caught:
        nnsim.train(*XOR, epochs=2000 if "model" in choices else 200, **choices)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("model", ["neuron", "linear"])
def test_a_term_that_separates_xor_ends_the_warning(model):
    assert nnsim.train(*XOR, model=model, terms="x1, x2, x1*x2", epochs=2000).accuracy == 1


@pytest.mark.parametrize("choices", LINES)
@pytest.mark.parametrize("dataset", ["xor-gate", "circle"])
def test_the_remedy_bends_the_boundary(dataset, choices):
    run = for_epochs(run_on(dataset, **choices), 200)
    found = diagnose(run)
    assert found.name == "no-line" and len(found.sentence) <= 130
    cured = for_epochs(found.remedy.apply(run), 200)
    assert diagnose(cured) is None and cured.scores.training.accuracy >= 0.95


@pytest.mark.parametrize("dataset", ["xor-gate", "xor", "circle", "moons", "spiral"])
@pytest.mark.parametrize("rate", [0.03, 0.3])
def test_identity_layers_are_never_called_saturated(dataset, rate):
    run, names = run_on(dataset, activation="identity", learning_rate=rate), []
    for _ in range(10):
        found = diagnose(run := for_epochs(run, 10))
        names.append(found and found.name)
    # A line gets nine in ten of the moons right, which is on the edge of a poor fit.
    assert set(names) <= {None, "no-line"} and (names[-1] == "no-line" or dataset == "moons")
    assert [name for name, _ in groupby(names)].count("no-line") <= 1


def test_one_pair_of_several_classes_is_enough():
    with pytest.warns(UserWarning, match="No line separates"):
        nnsim.train([*XOR[0], [9, 9]], list("abbac"), model="neuron")


def test_a_line_is_not_blamed_for_classes_that_merely_overlap():
    labels = np.arange(300) % 2
    x = np.random.default_rng(0).normal(size=(300, 2)) + 1.3 * labels[:, None]
    assert inseparable(x, labels == 1)
    assert 0.75 < nnsim.train(x, labels, model="neuron").accuracy < 0.9


def test_a_line_is_not_blamed_where_a_better_line_would_do():
    assert nnsim.train(dataset="iris", model="linear").accuracy < 0.9
    assert nnsim.train(dataset="iris", model="neuron").accuracy > 0.95


def test_a_perceptron_is_sure_once_there_is_a_proof():
    with pytest.warns(UserWarning, match="at best: no line separates"):
        nnsim.train(*XOR, model="perceptron")
