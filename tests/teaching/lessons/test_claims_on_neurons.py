"""What the lessons on neurons say, held against what their runs do."""

import math

import numpy as np
import pytest
from support.lesson_claims import h, loss, play, weights, wrong
from support.lesson_presses import changed, shown

from nnsim.experiment.training.scores import deltas_of
from nnsim.learning.network import forward

S = np.linspace(-4, 4, 80)


def sigmoid(s):
    return 1 / (1 + np.exp(-s))


def passed(run, x):
    """Every layer's s and x."""
    return forward(run.problem.network(run.state.weights), np.array(x, dtype=float))


def confusion(run, points):
    taken = passed(run, run.problem.scaled_terms(points.x))[0][-1].argmax(axis=1)
    table = np.zeros((len(run.points.columns.classes),) * 2)
    np.add.at(table, (points.labels, taken), 1)
    return table


def test_a_step_does_not_learn():
    stage = play("step-to-sigmoid", 1)
    start, end = changed(stage)
    stage.says(f"{wrong(start)} of the {len(start.points)} points wrong")
    stage.says(f"After {end.state.epoch} epochs", f"the same {wrong(end)} points")
    assert end.state.step > 0 and loss(end) == loss(start)
    assert weights(end) == weights(start)


def test_steepness_widens_the_ramp_and_leaves_the_boundary():
    stage = play("step-to-sigmoid", 2)
    for run, k in zip(stage.runs, (20, 4, 1), strict=True):
        stage.says(f"k = {k}$")
        assert h(run, [[0.1, 0], [0.8, 1]]) == pytest.approx([sigmoid(0.1 * k), 0.5])


def test_a_sigmoid_learns_from_the_same_start():
    stage, step = play("step-to-sigmoid", 3), play("step-to-sigmoid", 1).runs[0]
    start, end = stage.runs
    assert weights(start) == weights(step)
    assert np.array_equal(start.points.x, step.points.x)
    theta = start.problem.activations[-1]
    assert theta.slope(S, theta(S)) == pytest.approx(sigmoid(S) * (1 - sigmoid(S)))
    assert theta.slope(np.zeros(1), theta(np.zeros(1))) == 1 / 4
    assert wrong(end) == 0
    stage.says(f"all {len(end.points)} are right", "peaks at 0.25")
    sums = (run.problem.output_sums(run.state.weights, run.points.x) for run in stage.runs)
    before, after = (theta.slope(s, theta(s)).mean() for s in sums)
    assert after < before / 3


def test_tanh_and_relu():
    tanh, relu = (run.problem.activations[-1] for run in play("step-to-sigmoid", 4).runs)
    assert tanh(S) == pytest.approx(2 * sigmoid(2 * S) - 1)
    assert tanh.slope(np.zeros(1), tanh(np.zeros(1))) == 1
    assert np.array_equal(relu(S), np.maximum(0, S))
    assert np.array_equal(relu.slope(S, relu(S)), S > 0)


def test_the_neuron_is_logistic_regression():
    end = play("logistic-regression", 1).runs[-1]
    x, (bias, *w) = end.points.x, weights(end)
    assert h(end, x) == pytest.approx(sigmoid(bias + x @ w))
    design, likeliest = np.column_stack([np.ones(len(x)), x]), np.zeros(3)
    for _ in range(12):  # Newton's method, as a statistician would fit it
        p = sigmoid(design @ likeliest)
        curvature = design.T * (p * (1 - p)) @ design
        likeliest += np.linalg.solve(curvature, design.T @ (end.points.labels - p))
    assert np.abs(h(end, x) - p).mean() < 0.02
    assert wrong(end) > 0


def test_near_the_line_it_is_in_doubt():
    stage = play("logistic-regression", 1)
    (place,), (bias, *w) = shown(stage, "probe"), weights(stage.runs[-1])
    assert shown(stage, "mark") == [place] == [[6, -4]]
    s = bias + np.dot(place, w)
    stage.says("(6, −4)", f"$s = {s:.2f}$ and $h = {sigmoid(s):.2f}$")


def test_cross_entropy_recovers_from_being_sure_and_wrong():
    stage = play("logistic-regression", 2)
    ours, theirs = stage.runs[0], stage.rivals[0]
    assert (wrong(ours), wrong(theirs)) == (40, 40)
    assert (wrong(stage.runs[-1]), wrong(stage.rivals[-1])) == (0, 40)
    stage.says("all 40 right", "all 40 are still wrong", "2 (h − y) θ′")
    stuck = h(stage.rivals[-1], theirs.points.x)
    assert (stuck * (1 - stuck)).max() < 0.02 and shown(stage, "runs") == ["second"]
    out, y = h(ours, ours.points.x), ours.points.labels
    pushes = [
        deltas_of(run.problem, run.state.weights, run.problem.training)[0][:, 0]
        for run in (ours, theirs)
    ]
    assert pushes[0] == pytest.approx(out - y)
    assert pushes[1] == pytest.approx((out - y) * 2 * out * (1 - out))
    assert np.abs(pushes[1]).mean() < 0.01


def test_its_boundary_stays_a_line():
    end = play("logistic-regression", 3).runs[-1]
    bias, a, b = weights(end)
    assert h(end, np.column_stack([S, -(bias + a * S) / b])) == pytest.approx(0.5)
    play("logistic-regression", 3).says(f"{wrong(end)} of the {len(end.points)} points stay wrong")


def test_squared_terms_enclose_the_circle():
    stage = play("logistic-regression", 4)
    assert stage.rivals[-1].problem.shape == (5, 1)
    assert wrong(stage.rivals[-1]) == 0
    assert wrong(stage.runs[-1]) > 60


def test_the_hidden_layer_by_hand():
    stage = play("forward-pass", 1)
    run, probe = stage.runs[-1], stage.stage.actions[0].view.probe
    assert probe == [2, -1]
    stage.says("$x_{1} = 2$ and $x_{2} = −1$")
    s, x = passed(run, [probe])
    assert (s[0].tolist(), x[1].tolist()) == ([[2, -2]], [[2, 0]])
    stage.says("sums are 2 and −2", "put out 2 and 0")
    x1, x2 = run.points.x.T
    stage.says("−1 + 2x_{1} + x_{2}", "1 − x_{1} + x_{2}")
    assert passed(run, run.points.x)[0][0].T.tolist() == [
        list(-1 + 2 * x1 + x2),
        list(1 - x1 + x2),
    ]


def test_the_output_layer_by_hand():
    stage = play("forward-pass", 2)
    run, probe = stage.runs[-1], stage.stage.actions[0].view.probe
    assert probe == stage.stage.view.mark == [1, 2]
    ((u, v),) = passed(run, [probe])[1][1]
    s = -3 + u + 2 * v
    assert h(run, probe) == pytest.approx(sigmoid(s))
    stage.says("s = −3 + u + 2v", f"u = {u:g}", f"v = {v:g}", f"σ({s:g}) ≈ {sigmoid(s):.2f}")


def test_the_corners_are_where_a_neuron_switches():
    s = passed(play("forward-pass", 3).runs[-1], [[1 / 6, 2 / 3], [5 / 3, 2 / 3]])[0]
    assert s[1] == pytest.approx(0)
    assert s[0] == pytest.approx(np.array([[0, 1.5], [3, 0]]))


def test_layers_without_an_activation_make_a_line():
    stage = play("forward-pass", 4)
    rival = stage.rivals[-1]
    assert rival.settings.hidden == stage.runs[-1].settings.hidden == (6,)
    first, last = rival.problem.weights_in_data_units(rival.state.weights)
    one = first @ last[1:]
    sums = passed(rival, rival.points.x)[0][-1]
    assert sums == pytest.approx(last[0] + one[0] + rival.points.x @ one[1:])
    assert wrong(stage.runs[-1]) == 0 < 20 < wrong(rival)


def test_four_neurons_separate_four_classes():
    stage = play("four-classes", 1)
    assert stage.runs[-1].problem.shape == (2, 4)
    assert wrong(stage.runs[-1]) == 0 < wrong(stage.runs[0])
    stage.says(f"All {len(stage.runs[-1].points)} points")


def test_softmax_by_hand():
    stage = play("four-classes", 2)
    assert shown(stage, "mark") == shown(stage, "probe") == [[3, 1], [0, 0]]
    assert stage.stage.view.mark == [3, 1]
    stage.says("class 2 wins", "4 comes second")
    s, x = passed(stage.runs[0], shown(stage, "probe"))
    assert s[0].tolist() == [[-1, 2, -2, 1], [0, 0, 0, 0]]
    powers = [math.exp(each) for each in (-1, 2, -2, 1)]
    assert x[1] == pytest.approx(np.array([np.divide(powers, sum(powers)), [0.25] * 4]))
    stage.says("−1, 2, −2 and 1", "{:.2f}, {:.2f}, {:.2f} and {:.2f}".format(*x[1][0]), "0.25")


def test_only_neighbors_are_confused():
    end = play("four-classes", 3).runs[-1]
    table = confusion(end, end.points)
    assert not np.fliplr(table).diagonal().any()
    play("four-classes", 3).says(f"All {table.sum() - table.trace():.0f} mistakes")


def test_gentoo_is_the_easiest_penguin():
    stage = play("four-classes", 4)
    end, points = stage.runs[-1], stage.runs[-1].points
    table = confusion(end, points.only(points.held_out))
    assert stage.stage.view.counted == "held-out"
    flippers = [points.x[points.labels == label, 1].mean() for label in range(3)]
    mistakes = table - np.diag(table.diagonal())
    (easiest,) = np.flatnonzero((mistakes + mistakes.T).sum(axis=0) == 0)
    assert easiest == np.argmax(flippers) == points.columns.classes.index("Gentoo")
    stage.says(f"the {table.sum():.0f} held-out", f"All {table[easiest, easiest]:.0f} are right")
    stage.says(f"In all, {table.trace() / table.sum():.0%}")
    assert points.held_out.mean() == pytest.approx(0.2, abs=0.01)
    assert end.scores.held_out.accuracy > 0.9
