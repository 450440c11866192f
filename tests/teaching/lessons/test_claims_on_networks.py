"""What the lessons on networks say, held against what their runs do."""

from itertools import combinations

import numpy as np
import pytest
from support.lesson_claims import h, loss, play, wrong

from nnsim.learning.network import forward
from nnsim.viewmodels.canvas.curve_parts import true_function
from nnsim.viewmodels.tabs.digits import misread_rows, weight_images


def last_hidden(run):
    return forward(run.problem.network(run.state.weights), run.points.x)[1][-2]


def worst_miss(run):
    return np.abs(h(run, run.points.x) - run.points.y[:, 0]).max()


def far_ring(run):
    angles = np.linspace(0, 2 * np.pi, 360)
    return h(run, 7 * np.column_stack([np.cos(angles), np.sin(angles)]))


def misread(run):
    return wrong(run) + len(run.scores.held_out.wrong)


def likeness(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


def test_two_steps_make_a_bump():
    stage = play("universal-approximation", 1)
    stage.says("h = 3σ(8x + 16)$", "h = 3σ(8x + 16) − 3σ(8x − 16)", "With −3")
    step, bump, _ = stage.runs
    x = step.points.x[:, 0]
    assert h(step, x) == pytest.approx(3 / (1 + np.exp(-(8 * x + 16))))
    assert h(bump, x) == pytest.approx(h(step, x) - 3 / (1 + np.exp(-(8 * x - 16))))
    assert (step.state.weights[-1], bump.state.weights[-1]) == (0, -3)
    assert h(bump, [-5, -2, 0, 2, 5]) == pytest.approx([0, 1.5, 3, 1.5, 0], abs=1e-5)


def test_eight_neurons_fit_the_wave_and_two_do_not():
    _, two, _, eight = play("universal-approximation", 2).runs
    assert (two.settings.hidden, eight.settings.hidden) == ((2,), (8,))
    assert np.count_nonzero(np.diff(np.sign(np.diff(two.points.y[:, 0])))) == 2
    assert worst_miss(eight) < 0.1 < 1 < worst_miss(two)


def test_the_fit_levels_off_beyond_the_points():
    stage = play("universal-approximation", 3)
    stage.says("The true wave, dashed")
    run = stage.runs[-1]
    assert "truth" in stage.stage.view.overlays
    assert worst_miss(run) < 0.1
    assert np.abs(run.points.x).max() <= 5
    for side in (-1, 1):
        assert np.ptp(h(run, side * np.linspace(13, 20))) < 0.1
        assert np.ptp(true_function(run.points)(side * np.linspace(13, 20)[:, None])) > 5


def test_a_large_network_overfits_few_points():
    stage = play("universal-approximation", 4)
    start, early, late = stage.runs
    stage.says(f"{len(start.state.weights):,} weights", f"only {start.problem.training_count} ")
    held_out = [run.scores.held_out.loss for run in stage.runs]
    assert loss(late) < 0.05 < loss(early) < loss(start) / 2
    assert held_out[1] < min(held_out[0], held_out[2]) / 2
    stage.says(f"held-out loss is {held_out[1]:.2f}.")


def test_the_hidden_layer_folds_xor():
    end = play("hidden-layers", 1).runs[-1]
    places = last_hidden(end)
    gap, i, j = min(
        (np.linalg.norm(places[i] - places[j]), i, j) for i, j in combinations(range(4), 2)
    )
    assert gap < 0.03
    assert end.points.labels[i] == end.points.labels[j] == 0  # which is drawn as a triangle
    assert wrong(end) == 0


def test_it_takes_three_lines_to_close_the_fence():
    _, two, *_, three = play("hidden-layers", 2).runs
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
    stage = play("is-it-a-nine", 2)
    end = stage.runs[-1]
    held_out = end.scores.held_out
    stage.says(f"other {held_out.count} were", f"{held_out.accuracy:.0%} of the held-out")
    stage.says(f"{misread(end)} in all, and {len(held_out.wrong)} of those")
    stage.says("Mostly nines")
    assert end.points.labels[misread_rows(end)].mean() > 0.7
    assert not weight_images(stage.runs[0]).any()
    picture = weight_images(end)[0]
    assert picture[2:4, 2:6].mean() > 0.3
    assert picture[5:7, 1:5].mean() < -0.3
    nine = end.points.x[end.points.labels == 1].mean(axis=0).reshape(8, 8)
    assert nine[5:7, 1:5].mean() < nine[2:4, 2:6].mean() / 4


def test_a_hidden_layer_gains_mostly_on_the_training_digits():
    stage, single = play("is-it-a-nine", 3), play("is-it-a-nine", 2).runs[-1]
    end = stage.runs[-1]
    stage.says(f"{end.settings.hidden[0]} hidden neurons", f"misread {misread(single)}")
    stage.says(f"{len(single.scores.held_out.wrong)} of them held out")
    stage.says(f"misreads {misread(end)}, and {len(end.scores.held_out.wrong)} of them")
    assert wrong(single) - wrong(end) > (misread(single) - misread(end)) / 2


def test_what_hidden_neurons_learn_lies_under_their_random_start():
    stage = play("is-it-a-nine", 3)
    start, end = stage.runs[0], stage.runs[-1]
    single = weight_images(play("is-it-a-nine", 2).runs[-1])[0]
    random, learned = weight_images(start), weight_images(end, learned_only=True)
    assert likeness(random, weight_images(end)) ** 2 > 0.5  # most of their variance
    sizes = np.linalg.norm(learned, axis=(1, 2))
    assert 2 <= np.count_nonzero(sizes > 0.6 * sizes.max()) <= 5
    assert sizes.min() < 0.25 * sizes.max()
    into_output = end.state.weights[-12:]
    first, second = np.argsort(-np.abs(into_output))[:2]
    stage.says(f"most, with {into_output[first]:.2f}", f"next, with {into_output[second]:.2f}")
    framed = [action.view.neuron for action in stage.stage.actions[-2:]]
    assert framed == [[1, first + 1], [1, second + 1]]
    assert min(likeness(learned[first], single), likeness(learned[second], single)) > 0.65


def test_ten_neurons_read_all_the_digits():
    stage = play("is-it-a-nine", 4)
    end = stage.runs[-1]
    assert end.problem.shape == (64, 10)
    stage.says(f"{end.scores.held_out.accuracy:.0%} of the held-out", "0 is a ring, orange inside")
    stage.says("every digit 0.10")
    assert h(stage.runs[0], end.points.x[:5]) == pytest.approx(0.1)
    zero = weight_images(end)[0]
    assert zero[3:5, 3:5].max() < 0 < zero[2:6, [2, 5]].mean()
