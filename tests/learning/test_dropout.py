import numpy as np
import pytest
from support import forward_by, run_on

from nnsim.learning import dropout
from nnsim.learning.network import forward
from nnsim.learning.weights import flatten
from nnsim.teaching.worked.update import next_update, update_figures


def test_neurons_are_dropped_independently_with_probability_p():
    kept = dropout.kept(0.3, 5, np.arange(150)[:, None], np.arange(150), 8)
    assert kept.mean() == pytest.approx(0.7, abs=0.005)
    for axis in range(3):
        assert (kept & np.roll(kept, 1, axis)).mean() == pytest.approx(0.49, abs=0.007)
    other_seed = dropout.kept(0.3, 6, np.arange(150)[:, None], np.arange(150), 8)
    assert (kept & other_seed).mean() == pytest.approx(0.49, abs=0.007)


def test_a_points_mask_does_not_depend_on_the_rest_of_its_batch():
    (alone,), (among,) = (dropout.factors(0.5, 1, 9, ids, [30]) for ids in ([7], [3, 7]))
    assert alone[0].tolist() == among[1].tolist() and set(alone[0]) == {0, 2}


@pytest.mark.parametrize("activation", ["tanh", "relu", "gelu", "softplus", "sin"])
def test_a_step_with_dropout_follows_the_finite_differences_of_the_thinned_network(activation):
    run = run_on("circle", 3, dropout=0.4, activation=activation)
    update, w = next_update(run), run.state.weights

    def loss(weights):
        h = forward(run.problem.network(weights), update.x[0], update.factors)[1][-1]
        return ((h - update.sample.y) ** 2).mean()

    slopes = [(loss(w + nudge) - loss(w - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(w))]
    np.testing.assert_allclose(flatten(update.gradient), slopes, atol=1e-8)
    np.testing.assert_allclose((w - forward_by(run, 1).state.weights) / 0.03, slopes, atol=1e-8)


def test_scores_use_the_whole_network():
    thinned, whole = run_on("circle", dropout=0.5), run_on("circle")
    assert thinned.scores.training.loss == whole.scores.training.loss


def test_explain_and_the_network_view_name_the_same_dropped_neurons():
    run = run_on("circle", 5, dropout=0.5, batch_size=1)
    figures = update_figures(next_update(run))
    assert figures["mask"] == [
        (~layer).astype(int).tolist() for layer in forward_by(run, 1).dropped
    ]
    for mask, s, x in zip(figures["mask"], figures["s"], figures["x"], strict=False):
        np.testing.assert_allclose(x, np.tanh(s) * mask * 2)
    assert update_figures(next_update(run_on("circle")))["mask"] == [[1] * 6, [1] * 4]
