import numpy as np
import pytest
from sklearn import metrics as oracle
from support import run_on

import nnsim
from nnsim.experiment import changes
from nnsim.experiment.playback import Goal, advance, seek
from nnsim.experiment.training.cutoff import cutoff_for, probability_at
from nnsim.experiment.training.metrics import auc, cutoff_curves, outcomes
from nnsim.learning.activations import ACTIVATIONS, activation


@pytest.mark.parametrize("decimals", [0, 1, 8])
def test_curves_and_shares_equal_scikit_learns_with_and_without_ties(decimals):
    rng = np.random.default_rng(decimals)
    positive = rng.random(200) < 0.3
    s = (positive + rng.normal(size=200)).round(decimals)
    curves, counts = cutoff_curves(s, positive), outcomes(s > 0, positive)
    ours = curves.false_positive_rate, curves.recall, curves.thresholds
    np.testing.assert_allclose(ours, oracle.roc_curve(positive, s, drop_intermediate=False))
    precision, recall, _ = oracle.precision_recall_curve(positive, s)
    np.testing.assert_allclose([curves.precision, curves.recall], [precision[::-1], recall[::-1]])
    assert curves.auc == pytest.approx(oracle.roc_auc_score(positive, s))
    assert curves.average_precision == pytest.approx(oracle.average_precision_score(positive, s))
    assert counts.precision == pytest.approx(oracle.precision_score(positive, s > 0))
    assert counts.recall == pytest.approx(oracle.recall_score(positive, s > 0))
    assert counts.false_positive_rate == pytest.approx((s[~positive] > 0).mean())


def test_ties_count_half_and_what_is_undefined_is_none():
    positive = np.array([True, False])
    assert auc(np.zeros(2), positive) == 0.5
    assert auc(np.zeros(2), np.array([True, True])) is None
    assert outcomes(np.array([False, False]), positive).precision is None


@pytest.mark.parametrize("name", [name for name, each in ACTIVATIONS.items() if each.elementwise])
def test_a_cutoff_of_a_half_is_at_zero_and_any_other_leads_back_to_itself(name):
    theta = activation(name, 3.0)
    cutoff = cutoff_for(theta, 0.2)
    assert cutoff_for(theta, 0.5).s == 0
    assert probability_at(theta, np.array([cutoff.s])) == pytest.approx([0.2])
    if name in ("sigmoid", "tanh", "identity"):
        assert cutoff.h == pytest.approx(0.2 if name == "sigmoid" else -0.6)


def test_accuracy_misleads_on_the_imbalanced_set_and_a_lower_cutoff_finds_the_positives():
    even, low = (
        nnsim.train(dataset="imbalanced", model="neuron", epochs=60, validation=0, cutoff=cutoff)
        for cutoff in (0.5, 0.05)
    )
    points = even._work.run.points
    positive, (bias, *w) = points.labels == 1, np.ravel(even.weights)
    probability = 1 / (1 + np.exp(-bias - points.x @ w))
    assert positive.mean() == 0.05 and even.accuracy == pytest.approx(0.95, abs=0.015)
    assert (even.predict(points.x)[positive] == 1).mean() < 0.3
    assert (low.predict(points.x)[positive] == 1).mean() > 0.6
    assert np.array_equal(low.predict(points.x) == 1, probability > 0.05)
    assert low.accuracy == ((probability > 0.05) == positive).mean()
    assert low.auc == even.auc == pytest.approx(oracle.roc_auc_score(positive, probability))


@pytest.mark.parametrize("model", ["mlp", "perceptron"])
def test_the_cutoff_neither_alters_training_nor_drops_any(model):
    plain = advance(run_on("moons", model=model), Goal(100))
    moved = changes.change_settings(seek(plain, 40), cutoff=0.9)
    assert (moved.state.step, moved.end.step) == (40, 100)
    further, expected = (advance(seek(run, 100), Goal(200)) for run in (moved, plain))
    assert further.settings.cutoff == 0.9
    assert np.array_equal(further.state.weights, expected.state.weights)
    assert further.scores.training.accuracy != expected.scores.training.accuracy
