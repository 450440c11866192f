"""What the lessons on perceptrons say is what happens when they are played."""

import math
from itertools import product

import numpy as np
import pytest
from pytest import approx
from support.lesson_claims import h, play, weights, wrong
from support.lesson_presses import changed, shown

from nnsim.experiment import changes
from nnsim.experiment.playback import Goal, advance, seek

ROWS = list(product((0, 1), repeat=2))
GRID = np.array(list(product(np.linspace(-4.93, 4.97, 60), repeat=2)))


def hidden(run, x):
    """The first layer's outputs, worked out from its weights."""
    w = run.problem.network(run.state.weights).weights[0]
    return (w[0] + np.array(x) @ w[1:] > 0).astype(int).tolist()


def reach(run, degrees):
    """How far from the center the blue region ends, in that direction."""
    radii, angle = np.linspace(0, 8, 4001), math.radians(degrees)
    return radii[h(run, np.outer(radii, [math.cos(angle), math.sin(angle)])) > 0].max()


def test_a_weighted_vote():
    stage = play("perceptron", 1)
    stage.says("$w = (2, 1)$ and $t = 3$", "2·1 + 1·(−2) = 0", "2·1 + 1·4 = 6")
    run, probes = stage.runs[-1], shown(stage, "probe")
    assert weights(run) == [-3, 2, 1] and probes == [[1, -2], [1, 4]] == run.points.x[:2].tolist()
    assert h(run, probes).tolist() == [-1, 1] and shown(stage, "mark") == probes


def test_weights_turn_the_line():
    stage = play("perceptron", 2)
    stage.says("from $(3, 0)$ to $(0, 3)$", "w = (−2, −2)", "w = (2, 2)", "all 8 points are wrong")
    _, level, backwards, forwards = runs = changed(stage)
    assert [weights(run)[1:] for run in runs] == [[3, 0], [0, 3], [-2, -2], [2, 2]]
    assert (h(level, GRID) == np.sign(GRID[:, 1])).all()
    assert (wrong(backwards), wrong(forwards)) == (8, 0) and len(forwards.points) == 8
    assert h(backwards, [-4, -4]) == 1 and (h(backwards, GRID) == -h(forwards, GRID)).all()


def test_the_threshold_slides_the_line_and_only_ratios_matter():
    stage = play("perceptron", 3)
    stage.says("w = (2, 2)", "from 0 to 8", "$w = (1, 1)$ and $t = 4$")
    assert [weights(run) for run in changed(stage)] == [[0, 2, 2], [-8, 2, 2], [-4, 1, 1]]
    low, high, halved = (h(run, GRID) for run in changed(stage))
    assert (high <= low).all() and (high < low).any() and (halved == high).all()


def test_the_bias_is_the_threshold_turned_and_is_needed():
    stage = play("perceptron", 4)
    stage.says("threshold of 3", "w_{0} = −t = −3")
    assert (h(stage.runs[-1], GRID) == np.where(GRID @ [2, 1] > 3, 1, -1)).all()
    stage = play("perceptron", 5)
    unbiased = stage.rivals[-1]
    stage.says("3 of the 6 wrong")
    assert (wrong(stage.runs[-1]), wrong(unbiased), len(unbiased.points)) == (0, 3, 6)
    assert shown(stage, "mark") == [[0, 0]]
    assert weights(unbiased)[0] == 0 and unbiased.state.pocket.fewest_wrong > 0


@pytest.mark.parametrize(
    ("number", "words", "wrong_before", "threshold", "truth"),
    [
        (1, "t = 1.5", 3, 1.5, [0, 0, 0, 1]),
        (2, "threshold to 0.5", 2, 0.5, [0, 1, 1, 1]),
        (3, "−x_{1} − x_{2} > −1.5", 4, -1.5, [1, 1, 1, 0]),
    ],
)
def test_the_gates(number, words, wrong_before, threshold, truth):
    stage = play("and-or", number)
    stage.says(words)
    before, after = stage.runs
    assert (wrong(before), wrong(after)) == (wrong_before, 0)
    assert weights(after)[0] == -threshold and h(after, ROWS).tolist() == truth


def test_three_inputs_make_or_majority_and_and():
    stage = play("and-or", 4)
    stage.says(
        "$t = 0.5$ the output $h$ is OR", "$t = 1.5$ asks for at least two", "$t = 2.5$ cuts"
    )
    runs = changed(stage)
    corners = np.array(list(product((0, 1), repeat=3)))
    for least, run in enumerate(runs, 1):
        assert weights(run)[0] == 0.5 - least
        assert (h(run, corners) == (corners.sum(axis=1) >= least)).all()
    assert [wrong(run) for run in runs] == [3, 0, 3]


def test_and_with_minus_one_for_false():
    stage = play("and-or", 5)
    stage.says(
        "−2, 0 or 2", "$t = −1$ the output $h$ is OR", "$t = 1$, or any other between 0 and 2"
    )
    before, after = stage.runs
    x = before.points.x
    assert x.sum(axis=1).tolist() == [-2, 0, 0, 2]
    assert (weights(before), weights(after)) == ([1, 1, 1], [-1, 1, 1])
    assert (h(before, x).tolist(), h(after, x).tolist()) == ([-1, 1, 1, 1], [-1, -1, -1, 1])
    for t in 0.01, 1, 1.99:
        assert wrong(changes.set_weights(after, np.array([-t, 1, 1]))) == 0


@pytest.mark.parametrize(
    ("number", "words", "old", "x", "y", "new"),
    [
        (1, "(2, −2) + (1, 3) = (3, 1)", [2, -2], [1, 3], 1, [3, 1]),
        (2, "(4, 1) − (1, −3) = (3, 4)", [4, 1], [1, -3], -1, [3, 4]),
    ],
)
def test_a_correction_by_hand(number, words, old, x, y, new):
    stage = play("learning-rule", number)
    stage.says(words)
    before, after = stage.runs
    assert before.points.x[stage.stage.view.point - 1].tolist() == x
    assert (weights(before), weights(after)) == ([0, *old], [0, *new])
    assert (h(before, x)[0], h(after, x)[0]) == (-y, y)
    assert number == 1 or after.status == "converged"


def test_the_rule_spoils_points_on_the_way_but_ends():
    stage = play("learning-rule", 3)
    start, end = stage.runs
    stage.says(f"after {end.state.updates} corrections", "dips")
    assert weights(start) == [0, 0, 0] and end.status == "converged" and wrong(end) == 0
    # The plot has the accuracy at the end of each epoch.
    mistakes = [wrong(seek(end, step)) for step in range(0, end.state.step, len(end.points))]
    assert (np.diff(mistakes) > 0).any()


def test_from_zero_the_rate_only_scales_the_weights():
    stage = play("learning-rule", 4)
    stage.says("η = 1", "η = 0.25")
    fast, slow = stage.runs[-1], stage.rivals[-1]
    stage.says(f"Both make {fast.state.updates} corrections", "a quarter")
    assert fast.state.updates == slow.state.updates
    assert fast.status == slow.status == "converged" and fast.state.step == slow.state.step
    for step in range(fast.state.step + 1):
        assert (seek(slow, step).state.weights == 0.25 * seek(fast, step).state.weights).all()


def test_or_and_nand_each_miss_one_row_of_xor():
    either, nand = play("xor", 1).runs
    assert (h(either, ROWS).tolist(), h(nand, ROWS).tolist()) == ([0, 1, 1, 1], [1, 1, 1, 0])
    assert wrong(either) == wrong(nand) == 1


def test_the_rule_goes_round_for_ever_on_xor():
    end = play("xor", 2).runs[-1]
    later = advance(end, Goal(epoch=end.state.epoch + 1))
    assert later.state.step == end.state.step + 4
    assert weights(later) == weights(end) and wrong(later) > 0
    path = [weights(seek(end, step)) for step in range(8, end.state.step + 1)]
    assert path[4:] == path[:-4]


def test_the_four_inequalities_are_those_of_the_table():
    stage = play("xor", 3)
    points, rows = stage.runs[0].points, []
    for (a, b), label in zip(points.x.astype(int).tolist(), points.labels, strict=True):
        total = " + ".join(["w_{1}"] * a + ["w_{2}"] * b) or "0"
        rows.append(f"${total} {'>' if label else '≤'} t$")
    stage.says("{}, then {}, then {}, and last {}".format(*rows))


def test_the_pocket_keeps_a_line_that_gets_thirty_of_forty():
    stage = play("xor", 4)
    stage.says("30 epochs on these 40 points", "gets 24 wrong", "only 10")
    end = stage.runs[-1]
    best = changes.set_weights(end, end.state.pocket.best_weights)
    assert (len(end.points), wrong(best)) == (40, 10)
    assert (end.state.epoch, wrong(end)) == (30, 24)


def test_the_product_solves_xor_on_the_plane_and_in_space():
    flat, lifted = play("product-term", 1).runs[-1], play("product-term", 2)
    assert (h(flat, GRID) == np.sign(-GRID.prod(axis=1))).all() and wrong(flat) == 0
    play("product-term", 1).says("0, 0 and −1")
    assert weights(flat) == [0, 0, 0, -1] and shown(play("product-term", 1), "neuron") == [[0, 3]]
    before, after = lifted.runs
    x = after.points.x
    assert (x[:, 2] == x[:, 0] * x[:, 1]).all() and (after.points.labels == (x[:, 2] < 0)).all()
    assert wrong(before) > 0 == wrong(after) and weights(after)[1:3] == [0, 0]


def test_with_the_product_the_rule_learns_what_defeated_it():
    end = play("product-term", 3).runs[-1]
    assert np.array_equal(end.points.x, play("xor", 4).runs[0].points.x)
    assert end.status == "converged" and wrong(end) == 0
    play("product-term", 3).says(
        "after one correction", "all 40", "largest weight is on", "a cross"
    )
    w0, w1, w2, w12 = weights(end)
    assert end.state.updates == 1 and abs(w12) == np.abs(weights(end)).max()
    assert w0 * w12 == approx(w1 * w2)  # so the sum is a product of two lines


def test_the_terms_explode_with_the_inputs():
    two, sixteen = play("product-term", 4), play("product-term", 5)
    two.says("Nine: two of degree 1, three of degree 2, and four of degree 3")
    end = two.runs[-1]
    assert [len(term.factors) for term in end.problem.terms] == [1, 1, 2, 2, 2, 3, 3, 3, 3]
    assert wrong(end) == 0
    two.says(f"all {len(end.points)}")
    run = sixteen.runs[-1]
    assert (run.points.x.shape[1], len(run.problem.terms)) == (16, 968)
    sixteen.says("(d + 1)(d + 2)(d + 3)/6 − 1")
    for d in 2, 16, 8 * 8, 28 * 28:
        count = sum(math.comb(d + power - 1, power) for power in (1, 2, 3))
        assert count == (d + 1) * (d + 2) * (d + 3) // 6 - 1
        sixteen.says(f"{count:,}")


def test_xor_is_or_but_not_and():
    before, after = play("xor-layers", 1).runs
    assert h(before, ROWS).tolist() == [0, 1, 1, 1]
    for number in 1, 2, 3:
        run = play("xor-layers", number).runs[-1]
        assert run.state.weights.tolist() == [-0.5, -1.5, 1, 1, 1, 1, -0.5, 1, -1]
    assert hidden(after, ROWS) == [[0, 0], [1, 0], [1, 0], [1, 1]]
    assert h(after, ROWS).tolist() == [0, 1, 1, 0]
    play("xor-layers", 2).says("x_{1} + x_{2} > 0.5", "x_{1} + x_{2} > 1.5", "OR − AND > 0.5")
    followed = play("xor-layers", 2)
    assert shown(followed, "mark") == shown(followed, "probe") == [[1, 0], [1, 1]]
    followed.says("OR says 1 and AND says 0", "Both say 1")
    play("xor-layers", 3).says("Three. Both blue points land on $(1, 0)$")


def test_only_smooth_neurons_learn():
    stage = play("xor-layers", 4)
    (start, hard), smooth = stage.runs, stage.rivals[-1]
    assert np.array_equal(start.state.weights, stage.rivals[0].state.weights)
    assert hard.state.step > 0 and np.array_equal(hard.state.weights, start.state.weights)
    assert wrong(hard) > 0 == wrong(smooth)


def test_four_lines_make_a_square():
    stage = play("circle", 1)
    stage.says("t = 1.5", "t = 3.5", "Only 3 orange points")
    half, corner, square = changed(stage)
    assert [run.state.weights[-5] for run in (corner, square)] == [-1.5, -3.5]
    inside = GRID < 2.8
    assert (h(half, GRID) == inside[:, 0]).all() and (h(corner, GRID) == inside.all(axis=1)).all()
    assert (h(square, GRID) == (abs(GRID) < 2.8).all(axis=1)).all()
    missed = square.points.only(square.points.among(square.scores.training.wrong))
    assert len(missed) == 3 and not missed.labels.any()
    assert (abs(missed.x) > 1.5).all()


def test_eight_votes_make_a_star_and_an_octagon():
    stage = play("circle", 2)
    stage.says("t = 5.5", "t = 6.5", "t = 7.5")
    for least, run in zip((6, 7, 8), changed(stage), strict=True):
        assert run.state.weights[-9:].tolist() == [0.5 - least, *[1] * 8]
        assert (h(run, GRID) == (np.sum(hidden(run, GRID), axis=1) >= least)).all()
    _, star, octagon = changed(stage)
    assert reach(star, 0) > 1.25 * reach(star, 22.5) and wrong(octagon) == 0


def test_more_lines_are_rounder():
    stage = play("circle", 3)
    stage.says("Sixteen lines, each 2.8 from the center")
    assert stage.runs[0].settings.hidden == (16,)
    for run, lines, (x, y) in zip(changed(stage), (16, 4), shown(stage, "mark"), strict=True):
        corner = math.hypot(x, y)
        assert reach(run, 0) == approx(2.8, abs=0.005)
        assert reach(run, math.degrees(math.atan2(y, x))) == approx(corner, abs=0.005)
        assert corner == approx(2.8 / math.cos(math.pi / lines), abs=0.01)
        stage.says(f"{corner:.2f}", f"{corner / 2.8 - 1:.0%}")


def test_three_neurons_close_the_fence_and_two_leave_a_gap():
    stage = play("circle", 4)
    three, two = stage.runs[-1], stage.rivals[-1]
    assert (three.settings.hidden, two.settings.hidden) == ((3,), (2,))
    assert wrong(three) == 0 and wrong(two) > 15
    angles = np.radians(np.arange(360))
    far = 8 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert (h(three, far) < 0).all() and (h(two, far) > 0).any()
