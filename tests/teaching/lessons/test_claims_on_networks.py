"""What the lessons on networks say, held against what their runs do."""

from itertools import combinations

import numpy as np
import pytest
from support.lesson_claims import h, loss, play, wrong

from nnsim.learning.network import forward
from nnsim.viewmodels.tabs.digits import weight_images


def last_hidden(run):
    return forward(run.problem.network(run.state.weights), run.points.x)[1][-2]


def worst_miss(run):
    return np.abs(h(run, run.points.x) - run.points.y[:, 0]).max()


def far_ring(run):
    angles = np.linspace(0, 2 * np.pi, 360)
    return h(run, 7 * np.column_stack([np.cos(angles), np.sin(angles)]))


def misread(run):
    return wrong(run) + len(run.scores.held_out.wrong)


def test_two_steps_make_a_bump():
    step, bump = play("universal-approximation", 1).runs
    x = step.points.x[:, 0]
    assert h(step, x) == pytest.approx(3 / (1 + np.exp(-(8 * x + 16))))
    assert (step.state.weights[-1], bump.state.weights[-1]) == (0, -3)
    assert h(bump, [-5, -2, 0, 2, 5]) == pytest.approx([0, 1.5, 3, 1.5, 0], abs=1e-5)


def test_eight_neurons_fit_the_wave_and_two_do_not():
    _, two, _, eight = play("universal-approximation", 2).runs
    assert (two.settings.hidden, eight.settings.hidden) == ((2,), (8,))
    assert np.count_nonzero(np.diff(np.sign(np.diff(two.points.y[:, 0])))) == 2
    assert worst_miss(eight) < 0.1 < 1 < worst_miss(two)


def test_the_fit_levels_off_beyond_the_points():
    run = play("universal-approximation", 3).runs[-1]
    assert worst_miss(run) < 0.1
    assert np.abs(run.points.x).max() <= 5
    for side in (-1, 1):
        assert np.ptp(h(run, side * np.linspace(13, 20))) < 0.1


def test_a_large_network_overfits_few_points():
    stage = play("universal-approximation", 4)
    start, early, late = stage.runs
    stage.says(f"{len(start.state.weights):,} weights", f"only {start.problem.training_count} ")
    held_out = [run.scores.held_out.loss for run in stage.runs]
    assert loss(late) < 0.05 < loss(early) < loss(start) / 2
    assert held_out[1] < min(held_out[0], held_out[2]) / 2


def test_the_hidden_layer_folds_xor():
    end = play("hidden-layers", 1).runs[-1]
    places = last_hidden(end)
    gap, i, j = min(
        (np.linalg.norm(places[i] - places[j]), i, j) for i, j in combinations(range(4), 2)
    )
    assert gap < 0.3
    assert end.points.labels[i] == end.points.labels[j]
    assert wrong(end) == 0


def test_it_takes_three_lines_to_close_the_fence():
    _, two, _, three = play("hidden-layers", 2).runs
    assert (two.settings.hidden, three.settings.hidden) == ((2,), (3,))
    assert wrong(three) == 0 < wrong(two)
    assert far_ring(three).max() < 0 < far_ring(two).max()


def test_a_flat_cut_frees_the_middle():
    end = play("hidden-layers", 3).runs[-1]
    places, blue = last_hidden(end), end.points.labels == 1
    assert places.shape[1] == 3
    along = places @ end.state.weights[-3:]
    assert along[blue].min() > along[~blue].max()
    assert far_ring(end).max() < 0


def test_a_spiral_comes_apart():
    end = play("hidden-layers", 4).runs[-1]
    assert end.settings.hidden == (12, 12, 2)
    assert wrong(end) == 0


def test_always_saying_no_is_mostly_right():
    stage = play("is-it-a-nine", 1)
    run = stage.runs[-1]
    nines, count = run.points.labels == 1, len(run.points)
    assert sorted(run.scores.training.wrong) == run.points.ids[nines].tolist()
    assert run.points.x.shape[1] == 64
    stage.says(f"{count:,} hand", f"all {nines.sum()} of", f"{1 - wrong(run) / count:.0%} of")


def test_one_neuron_learns_a_picture_of_a_nine():
    end = play("is-it-a-nine", 2).runs[-1]
    assert end.scores.held_out.accuracy > 0.98
    picture = weight_images(end)[0]
    assert picture[2:4, 2:6].mean() > 0.3
    assert picture[5:7, 1:5].mean() < -0.3
    nine = end.points.x[end.points.labels == 1].mean(axis=0).reshape(8, 8)
    assert nine[5:7, 1:5].mean() < nine[2:4, 2:6].mean() / 4


def test_a_hidden_layer_gains_mostly_on_the_training_digits():
    stage, single = play("is-it-a-nine", 3), play("is-it-a-nine", 2).runs[-1]
    end = stage.runs[-1]
    stage.says(f"{end.settings.hidden[0]} hidden neurons", f"misread {misread(single)}")
    assert misread(end) < 5
    assert wrong(single) - wrong(end) > (misread(single) - misread(end)) / 2


def test_ten_neurons_read_all_the_digits():
    end = play("is-it-a-nine", 4).runs[-1]
    assert end.problem.shape == (64, 10)
    assert end.scores.held_out.accuracy == pytest.approx(0.97, abs=0.007)
