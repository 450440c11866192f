"""What the lessons on regression say is what happens when they are played."""

import numpy as np
from pytest import approx
from support.lesson_claims import h, loss, play, weights

from nnsim.data.real import real_points
from nnsim.experiment import changes
from nnsim.teaching.numbers import significant
from nnsim.viewmodels.canvas.curve_parts import without_last_point
from nnsim.viewmodels.loss.degrees import losses_by_degree

GRID = np.linspace(-4.5, 4.5, 181)


def xy(run):
    return run.points.x[:, 0], run.points.y[:, 0]


def misses(run):
    return h(run, run.points.x) - run.points.y[:, 0]


def sse(run):
    return (misses(run) ** 2).sum()


def best_line(run):
    return np.polyfit(*xy(run), 1)[::-1]


def r_squared(run):
    return 1 - sse(run) / np.var(xy(run)[1]) / len(run.points)


def off_the_wave(run):
    return np.mean((h(run, GRID) - 3 * np.sin(0.8 * GRID)) ** 2)


def turns(run):
    return np.count_nonzero(np.diff(np.sign(np.diff(h(run, GRID)))))


def shown(*numbers, digits=3):
    """As captions and keys write them."""
    return [significant(number, digits) for number in numbers]


def to_2(*numbers):
    return approx(list(numbers), abs=0.005)


def test_tilting_the_line_helps_and_least_squares_helps_most():
    first, second = play("fit-a-line", 1), play("fit-a-line", 2)
    first.says("flat", "$a = 0.8$", "$b = 4$")
    flat, *_, tilted = first.runs
    first.says("too high on the left, and too low on the right", "the strokes are shorter")
    x = xy(flat)[0]
    assert misses(flat)[x < 2].mean() > 0 > misses(flat)[x > 2].max()
    assert (weights(flat)[1], weights(tilted)) == (0, [4, 0.8])
    second.says("7.296. No line has a smaller sum")
    best = second.runs[-1]
    assert weights(best) == approx(best_line(best))
    assert sse(flat) > sse(tilted) > sse(best) == approx(7.296, abs=0.0005)


def test_the_line_predicts_an_impossible_grade_beyond_its_data():
    stage = play("fit-a-line", 3)
    stage.says(
        "1.27 x + 2.89", "3 hours?", "grade of 6.707", "10 hours?", "15.62 out", "more than 5 hours"
    )
    run = stage.runs[-1]
    assert weights(run) == to_2(2.89, 1.27)
    probes = [a.view.probe for a in stage.stage.actions if a.view.probe]
    assert probes == [[3], [10]] and shown(*h(run, probes), digits=4) == ["6.707", "15.62"]
    assert xy(run)[0].max() <= 5 and xy(run)[1].max() <= 10


def test_the_closed_form_worked_by_hand():
    stage = play("gradient-descent", 1)
    stage.says("Σx = Σy = 10", "Σx y = 29", "Σx^{2} = 30", "16 / 20 = 0.8", "b = 0.5")
    x, y = xy(stage.runs[0])
    assert (len(x), x.sum(), y.sum(), x @ y, x @ x) == (4, 10, 10, 29, 30)
    assert weights(stage.runs[-1]) == approx([0.5, 0.8])


def test_two_normal_equations_hold_for_four_points_and_for_five():
    for count, run in zip((4, 5), play("gradient-descent", 2).runs, strict=True):
        x, y = xy(run)
        design = np.column_stack([np.ones(count), x])
        assert design.T @ design @ weights(run) == approx(design.T @ y)


def test_descent_takes_the_stated_step_and_ends_at_the_closed_form():
    stage = play("gradient-descent", 3)
    stage.says("−14.5 and −5", "η = 0.04", "$a = 0.58$ and $b = 0.2$", "$a = 0.8$ and $b = 0.5$")
    stage.says("Five more", "400 more")
    start, one, _, valley, end = stage.runs
    assert [run.state.step for run in stage.runs] == [0, 1, 1, 6, 406]
    assert 2 * np.mean(misses(start) * xy(start)[0]) == -14.5 and 2 * misses(start).mean() == -5
    assert weights(one) == approx([0.2, 0.58])
    assert loss(valley) < 1.05 * loss(end)
    assert np.linalg.norm(np.subtract(weights(valley), weights(one))) < np.hypot(0.2, 0.58)
    assert weights(end) == to_2(0.5, 0.8)


def test_descent_does_not_beat_the_formula():
    stage = play("gradient-descent", 4)
    stage.says("After 10 steps", "too steep", "the same sum, 7.296")
    (start, early, end), exact = stage.runs, stage.rivals[-1]
    assert weights(start) == [0, 0] and early.state.step == 10
    assert weights(early)[1] > weights(exact)[1] + 0.3
    assert weights(end) == to_2(*best_line(exact))
    assert sse(exact) <= sse(end) == approx(7.296, abs=0.0005)


def test_anscombes_four_sets_have_one_line():
    for number, moment in (1, 1), (2, 1), (3, 1), (4, 0):
        stage = play("outliers", number)
        run, published = stage.runs[moment], real_points(f"anscombe-{number}")
        assert sorted(zip(*xy(run), strict=True)) == sorted(
            zip(published.x[:, 0], published.y[:, 0], strict=True)
        )
        assert len(run.points) == 11 and weights(run) == to_2(3, 0.5)
        assert r_squared(run) == approx(0.67, abs=0.005)
        stage.says("The same line" if number == 2 else "0.500 x + 3.00")
    first, second = play("outliers", 1), play("outliers", 2)
    first.says(f"R^{{2}} = {r_squared(first.runs[1]):.3f}")
    second.says(f"had $R^{{2}} = {r_squared(first.runs[1]):.3f}", "R^{2} = 1.000")
    second.says(f"it is {r_squared(second.runs[1]):.3f}")


def test_anscombes_curve_is_a_parabola():
    _, line, *_, parabola = play("outliers", 2).runs
    too_high = misses(line)[np.argsort(xy(line)[0])] > 0
    assert too_high[0] and np.count_nonzero(np.diff(too_high)) == 2
    assert len(weights(parabola)) == 3 and r_squared(parabola) > 0.9999


def test_one_point_moves_the_line():
    third, fourth = play("outliers", 3), play("outliers", 4)
    third.says("slope 0.345", "(13, 12.74)", "outweighs the other ten together")
    ten, eleven = third.runs
    assert weights(ten)[1] == approx(0.345, abs=0.0005) and r_squared(ten) > 0.9999
    assert misses(eleven)[-1] ** 2 / sse(eleven) > 0.5
    assert weights(without_last_point(eleven)) == approx(weights(ten))
    fourth.says("ten points have $x = 8$", "(19, 1.5)", "flat")
    x, y = xy(fourth.runs[-1])
    assert (np.count_nonzero(x == 8), x[-1], y[-1]) == (10, 19, 1.5)
    assert abs(weights(fourth.runs[-1])[1]) < 0.001


def test_each_weight_of_a_plane_does_one_thing():
    stage = play("plane", 1)
    stage.says("θ_{1} = 0.5", "θ_{2} = −0.3", "θ_{0} = 2")
    heights = [h(run, [[0, 0], [1, 0], [0, 1]]) for run in stage.runs[:1] + stage.runs[1::2]]
    assert np.allclose(heights, [[0, 0, 0], [0, 0.5, 0], [0, 0.5, -0.3], [2, 2.5, 1.7]])


def test_the_fitted_plane_and_its_predictions():
    fitting, reading = play("plane", 2), play("plane", 3)
    for stage in fitting, reading:
        run = stage.runs[-1]
        best = np.linalg.lstsq(np.insert(run.points.x, 0, 1, axis=1), run.points.y[:, 0])[0]
        assert weights(run) == approx(best) and weights(run) == to_2(0.37, 0.51, -0.30)
    fitting.says("$θ_{1} = 0.507$ and $θ_{2} = −0.304$")
    assert shown(*best[1:]) == ["0.507", "−0.304"]
    reading.says("0.37 + 0.51x_{1} − 0.30x_{2}")
    reading.says("the bias, 0.37", "0.88, which is 0.51 more", "by 0.30, to 1.18")
    probes = [reading.stage.view.probe, *(a.view.probe for a in reading.stage.actions if a.say)]
    assert probes == [[0, 0], [1, 0], [1, -1]]
    assert h(run, probes).tolist() == to_2(0.37, 0.88, 1.18)


def test_a_plane_cannot_fit_a_hill():
    stage = play("plane", 4)
    stage.says("loss of 1.36", "degree 6", "falls to 0.0318")
    flat, bent, _ = stage.runs
    assert shown(loss(flat), loss(bent)) == ["1.36", "0.0318"]
    assert (flat.settings.degree, bent.settings.degree) == (1, 6)


def test_only_the_cubic_turns_twice():
    line, parabola, cubic = runs = play("overfitting", 1).runs
    assert [(len(weights(run)), turns(run)) for run in runs] == [(2, 0), (3, 1), (4, 2)]
    assert loss(parabola) > 0.8 * loss(line) and loss(cubic) < 0.2 * loss(line)
    play("overfitting", 1).says(
        "from {} for the line to {}.".format(*shown(sse(line), sse(cubic), digits=4))
    )


def test_degree_nine_hits_ten_points_and_misses_the_wave():
    cubic, ninth, *_ = play("overfitting", 2).runs
    assert len(ninth.points) == len(weights(ninth)) == 10
    assert sse(ninth) < 1e-20 and off_the_wave(ninth) > 3 * off_the_wave(cubic)
    ends = np.array([-4.6, 4.6])
    assert (abs(h(ninth, ends) - 3 * np.sin(0.8 * ends)) > 3).all()


def test_one_more_point_changes_degree_nine_far_more():
    stage = play("overfitting", 3)
    stage.says("(4.5, −1.3)")
    x, y = (values[-1] for values in xy(stage.runs[-1]))
    assert (x, y) == (4.5, -1.3) and y == approx(3 * np.sin(0.8 * x), abs=0.05)
    ninth, cubic = (abs(h(a, GRID) - h(b, GRID)).max() for a, b in (stage.runs, stage.rivals))
    assert ninth > 5 * cubic
    stage.says("even at the other end", "the fits before the new point came")
    assert abs(h(stage.runs[0], [-4.5]) - h(stage.runs[1], [-4.5])) > 5
    for before, after in stage.runs, stage.rivals:
        assert h(without_last_point(after), GRID) == approx(h(before, GRID))


def test_more_data_cures_overfitting():
    cubic, ninth = play("overfitting", 4).runs
    assert len(ninth.points) == 80 and len(weights(ninth)) == 10
    assert ninth.points.recipe.noise == play("overfitting", 2).runs[0].points.recipe.noise
    assert off_the_wave(ninth) < off_the_wave(cubic) / 2


def test_the_wave_needs_no_square_and_one_sine_beats_the_cubic():
    _, *slopes = weights(play("basis-functions", 1).runs[-1])
    first, square, cube = (abs(w) * 5**power for power, w in enumerate(slopes, 1))
    assert square < 0.01 * min(first, cube)
    stage = play("basis-functions", 2)
    stage.says("loss, of 0.362", "loss of 0.127")
    assert [len(weights(run)) for run in stage.runs] == [4, 2]
    assert shown(*map(loss, stage.runs)) == ["0.362", "0.127"]


def test_the_bump_at_minus_two_turns_over():
    stage = play("basis-functions", 3)
    stage.says("c = −4, −2, 0, 2, 4", "one, at −2")
    before, after = stage.runs
    bumps = np.exp(-((GRID[:, None] - [-4, -2, 0, 2, 4]) ** 2) / 4)
    assert h(before, GRID) == approx(bumps.sum(axis=1))
    assert weights(after)[2] < 0 < weights(after)[4]


def test_a_curved_model_that_is_linear_in_its_weights_has_one_bottom():
    end = play("basis-functions", 4).runs[-1]
    x, y = xy(end)
    assert weights(end) == approx(np.polyfit(np.sin(0.8 * x), y, 1)[::-1], abs=0.05)


def test_a_weight_inside_the_shape_makes_two_valleys():
    run = play("basis-functions", 5).runs[-1]
    _, w, _, v = run.state.weights
    assert h(run, GRID) == approx(v * np.tanh(w * GRID))
    low, mirrored, between = (changes.set_weights(run, k * run.state.weights) for k in (6, -6, 0))
    assert h(mirrored, GRID) == approx(h(low, GRID)) and loss(between) > 1.5 * loss(low)


def test_the_training_loss_always_picks_the_highest_degree():
    run = play("held-out-error", 1).runs[-1]
    degrees, training, _ = losses_by_degree(run.problem).T
    assert (np.diff(training) < 0).all() and run.settings.degree == degrees[-1]


def test_held_out_points_expose_overfitting():
    stage = play("held-out-error", 2)
    stage.says("15 filled", "15 hollow", "degree 3 to degree 11")
    low, high = stage.runs
    assert (low.scores.training.count, low.scores.held_out.count) == (15, 15)
    assert (low.settings.degree, high.settings.degree) == (3, 11) and loss(high) < loss(low)
    held_out = [run.scores.held_out.loss for run in stage.runs]
    assert held_out[1] > 3 * held_out[0]
    stage.says("falls from {} to {}.".format(*shown(loss(low), loss(high))))
    stage.says("rises from {} to {}:".format(*shown(*held_out)))


def test_the_lowest_held_out_loss_picks_a_curve_near_the_wave():
    stage = play("held-out-error", 3)
    stage.says("Degree 7 has the lowest", "Degree 5 is nearly as good")
    run = stage.runs[1]
    (x, y), held = xy(run), run.points.held_out
    fits = [np.polynomial.Polynomial.fit(x[~held], y[~held], degree) for degree in range(15)]
    losses = [np.mean((fit(x[held]) - y[held]) ** 2) for fit in fits]
    assert np.argmin(losses) == run.settings.degree == 7 and losses[5] < 1.2 * losses[7]
    stage.says(f"loss, {losses[7]:.3f}", f"at {losses[5]:.3f}")
    assert stage.runs[-1].settings.degree == 5
    assert off_the_wave(run) < 0.1 * off_the_wave(stage.runs[0])


def test_a_penalty_trades_training_loss_for_held_out_loss():
    stage = play("held-out-error", 4)
    stage.says("degree 11", "λ_{2} = 0.01")
    tamed, wild = stage.runs[-1], stage.rivals[-1]
    assert [(r.settings.degree, r.settings.l2) for r in (tamed, wild)] == [(11, 0.01), (11, 0)]
    assert loss(tamed) > loss(wild) and tamed.scores.held_out.loss < wild.scores.held_out.loss / 2
    training, held_out = shown(loss(tamed), tamed.scores.held_out.loss)
    stage.says(f"rises to {training},", f"falls to {held_out}.")
