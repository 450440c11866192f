"""What the lessons on starting weights say, held against what their runs do."""

from dataclasses import replace

import numpy as np
import pytest
from support.lesson_claims import h, loss, play, wrong

from nnsim.experiment import changes
from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.training.scores import delta_sizes, deltas_of, measure
from nnsim.learning.network import forward
from nnsim.teaching.numbers import fixed_width


def layers(run):
    return run.problem.weights_in_data_units(run.state.weights)


def shown(run):
    """The loss, as the loss plot and the landscape write it."""
    return fixed_width(loss(run))


@pytest.mark.parametrize(
    ("number", "first", "arms", "least"), [(1, -0.2, [2.4, 0], 2), (2, 0.2, [0, 3], 1.28)]
)
def test_the_start_decides_the_valley(number, first, arms, least):
    stage = play("local-minima", number)
    start, end, *_ = stage.runs
    assert start.state.weights.tolist() == [0, first, 0, 0.2]
    assert h(end, [-3, 3]) == pytest.approx(arms, abs=1e-3)
    assert loss(end) == pytest.approx(least)
    stage.says(f"loss of {least}.")
    left, right, *_ = stage.stage.view.landscape_window
    cut = [end.state.weights * [1, 0, 1, 1] + [0, w, 0, 0] for w in np.linspace(left, right, 201)]
    ground = np.array([measure(end.problem, each).training.loss for each in cut])
    valleys = ground[1:-1][np.diff(np.sign(np.diff(ground))) > 0]
    assert valleys == pytest.approx([2, 1.28], abs=1e-3)
    for nudge in np.random.default_rng(0).normal(0, 0.05, (50, 4)) * [0, 1, 0, 1]:
        assert measure(end.problem, end.state.weights + nudge).training.loss > least - 1e-9


def test_one_seed_sticks_on_xor():
    stage = play("local-minima", 3)
    stuck, rival = stage.runs[-1], stage.rivals[-1]
    assert replace(stuck.settings, seed=1, chosen=()) == replace(rival.settings, chosen=())
    assert wrong(rival) == 0
    assert loss(stuck) == pytest.approx(0.5, abs=0.02)
    assert ((np.abs(h(stuck, stuck.points.x)) < 0.1) == (stuck.points.x[:, 1] < 0)).all()
    stage.says(f"flat at {shown(stuck)}")
    assert loss(advance(stuck, Goal(3 * stuck.state.step))) > 0.5
    halfway = (stuck.state.weights + rival.state.weights) / 2
    assert measure(stuck.problem, halfway).training.loss > 2 * loss(stuck)


def test_spare_neurons_get_stuck_less_often():
    stage = play("local-minima", 4)
    assert wrong(stage.rivals[-1]) == 0 < wrong(stage.runs[-1])
    study = stage.works[-1].study
    narrow, wide = (cell.values("loss") for cell in study.cells)
    assert (len(narrow), len(wide), study.plan.epochs) == (10, 10, stage.runs[-1].state.epoch)
    assert (narrow[0], wide[0]) == pytest.approx((loss(stage.runs[-1]), loss(stage.rivals[-1])))
    assert wide.max() < 0.1
    angles = np.linspace(0, 2 * np.pi, 90)
    far = 7 * np.column_stack([np.cos(angles), np.sin(angles)])
    leaks = (study.predict(list(range(20)), far) > 0).any(axis=(1, 2))
    assert (leaks[:10] == (narrow > 0.2)).all()
    (leaking,) = np.flatnonzero(leaks[10:]) + 1
    stage.says(f"{(narrow > 0.2).sum()} of the ten starts", f"only start {leaking} still leaks")


def test_starts_that_almost_touch_end_in_different_valleys():
    stage = play("local-minima", 5)
    starts = [runs[0].state.weights.tolist() for runs in (stage.runs, stage.rivals)]
    assert starts == [[0, -0.02, 0, 0.2], [0, 0.02, 0, 0.2]]
    stage.says("is −0.02 in one, and 0.02")
    stage.says(f"{shown(stage.runs[-1])} and {shown(stage.rivals[-1])}")


def test_zero_weights_stay_zero():
    stage = play("zero-weights", 1)
    end = stage.runs[-1]
    stage.says(f"{wrong(end)} of {len(end.points)} points")
    assert (end.state.step, end.settings.hidden) == (300, (4,))
    assert end.state.weights == pytest.approx(0)
    assert loss(end) == pytest.approx(1)


def test_a_factor_of_each_slope_is_zero():
    stage = play("zero-weights", 2)
    run = stage.runs[-1]
    hidden, output = deltas_of(run.problem, run.state.weights, run.problem.training)
    assert not hidden.any()
    assert not forward(run.problem.network(run.state.weights), run.points.x)[1][1].any()
    assert (output == -2 * run.problem.training.y).all()
    ringed = [a.view.point for a in stage.stage.actions if a.view.point]
    assert [output[point - 1, 0] for point in ringed] == [2, -2]
    stage.says(f"{(output > 0).sum()} points of each class")
    assert output.sum() == 0


def test_equal_neurons_stay_equal():
    start, end, _ = play("zero-weights", 3).runs
    assert set(start.state.weights) == {0.5}
    first, last = layers(end)
    assert np.ptp(first, axis=1) == pytest.approx(0, abs=1e-4)
    assert np.ptp(last[1:]) < 1e-4
    hidden, _ = deltas_of(end.problem, end.state.weights, end.problem.training)
    assert hidden.any() and np.ptp(hidden, axis=1).max() < 1e-4
    assert loss(end) < loss(start)
    assert wrong(end) > 20


def test_a_small_difference_breaks_the_tie():
    start, end, _ = play("zero-weights", 4).runs
    changed = start.state.weights[start.state.weights != 0.5]
    assert np.abs(changed - 0.5).tolist() == pytest.approx([0.01] * 4)
    assert len(np.unique(layers(start)[0], axis=1).T) == 4
    early, late = (np.ptp(layers(run)[1][1:]) for run in (advance(start, Goal(15)), end))
    assert early < 0.05 and late > 3
    assert wrong(end) == 0


def test_the_later_stages_start_from_what_the_first_learns():
    stage = play("trained-start", 1)
    end = stage.runs[-1]
    assert wrong(end) == 0
    stage.says(f"{len(end.state.weights)} numbers")
    stage.says("{} in layer 1 and {} in layer 2".format(*(w.size for w in layers(end))))
    for number in (2, 3, 4):
        start = play("trained-start", number).runs[0]
        assert start.state.weights == pytest.approx(end.state.weights, abs=0.006)


def test_a_trained_start_is_ahead():
    stage = play("trained-start", 2)
    stage.says(f"{stage.runs[-1].state.step} steps")
    assert stage.rivals[0].settings.init == "random"
    assert wrong(stage.runs[-1]) == 0 < 5 < min(wrong(stage.runs[0]), wrong(stage.rivals[-1]))


def test_a_trained_start_needs_fewer_points():
    stage = play("trained-start", 3)
    run, rival = stage.runs[-1], stage.rivals[-1]
    stage.says(f"only {run.problem.training_count} points")
    assert wrong(run) == wrong(rival) == 0
    assert run.scores.held_out.accuracy > rival.scores.held_out.accuracy + 0.2
    stage.says(
        f"{run.scores.held_out.accuracy:.0%} right against {rival.scores.held_out.accuracy:.0%}"
    )


def test_an_unrelated_task_erases_the_circle():
    circle = play("trained-start", 1).runs[0].problem
    start, end = play("trained-start", 4).runs
    assert wrong(end) == 0
    before, after = (measure(circle, run.state.weights).training.accuracy for run in (start, end))
    assert after < 0.7 < 0.99 < before


def test_the_erased_circle_comes_back_sooner_than_from_any_random_start():
    stage, blobs = play("trained-start", 5), play("trained-start", 4).runs[-1]
    start, end = stage.runs
    assert start.state.weights == pytest.approx(blobs.state.weights, abs=0.006)
    assert np.array_equal(start.points.x, play("trained-start", 1).runs[0].points.x)
    stage.says(f"get {wrong(start)} circle points", f"has {wrong(stage.rivals[-1])} wrong")
    stage.says(f"{end.state.step} steps")
    others = (changes.change_settings(stage.rivals[0], seed=seed) for seed in range(5))
    assert wrong(end) == 0 < 10 < min(wrong(advance(run, Goal(10))) for run in others)


def test_deep_sigmoids_learn_nothing():
    stage = play("vanishing-delta", 1)
    deep, shallow = stage.runs[-1], stage.rivals[-1]
    assert (len(deep.settings.hidden), len(shallow.settings.hidden)) == (6, 1)
    assert loss(deep) == pytest.approx(1, abs=0.01)
    assert wrong(shallow) == 0
    stage.says(f"{wrong(deep)} of {len(deep.points)} wrong", f"{deep.state.epoch} epochs")
    stage.says(f"still {shown(deep)}")


def test_delta_fades_through_sigmoids():
    stage = play("vanishing-delta", 2)
    start, *_, end = (delta_sizes(run.problem, run.state.weights) for run in stage.runs)
    assert start == sorted(start) and end == pytest.approx(start, rel=0.1)
    stage.says(f"{stage.runs[-1].state.epoch} epochs")
    for each in (stage, play("vanishing-delta", 3)):
        each.says(f"divided by {round(start[-1] / start[0], -3):,.0f}")


def test_delta_survives_relus():
    stage = play("vanishing-delta", 3)
    start, *_, end = (delta_sizes(run.problem, run.state.weights) for run in stage.runs)
    assert (round(start[-1] / start[0]), round(end[-1] / end[0])) == (12, 2)
    stage.says("A twelfth", f"output has {start[-1]:.2g}, and layer 1 has {start[0]:.2g}")
    stage.says("about half", f"{stage.runs[-1].state.epoch} epochs")
    assert max(end) < 3 * min(end)


@pytest.mark.parametrize(("number", "name", "steepest"), [(2, "sigmoid", 0.25), (3, "relu", 1)])
def test_the_activation_on_screen_is_the_one_spoken_of(number, name, steepest):
    stage = play("vanishing-delta", number)
    theta = stage.runs[0].problem.activations[stage.stage.view.activation_layer - 1]
    s = np.linspace(-5, 5, 1001)
    assert (np.diff(theta(s)) / np.diff(s)).max() == pytest.approx(steepest, abs=1e-4)
    stage.says(name, f"{steepest}.")


def test_the_activation_alone_decides():
    stage = play("vanishing-delta", 4)
    assert np.array_equal(stage.runs[0].state.weights, stage.rivals[0].state.weights)
    assert wrong(stage.runs[-1]) == 0
    assert loss(stage.rivals[-1]) == pytest.approx(1, abs=0.01)


def test_the_invitation_to_try_tanh_leads_to_a_network_that_learns():
    start = changes.change_settings(play("vanishing-delta", 4).runs[0], activation="tanh")
    assert loss(advance(start, Goal(epoch=40))) < 0.5


def test_a_rate_that_is_too_large_swings_only_the_slope():
    stage = play("learning-rate", 3)
    end = stage.runs[-1]
    b, a = np.abs(advance(end, Goal(end.state.step + 1)).state.weights - end.state.weights)
    assert b < a / 100
    stage.says("Only the slope $a$ swings")
