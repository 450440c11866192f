"""What the lessons on training say, held against what their runs do."""

from dataclasses import replace

import numpy as np
import pytest
from support import PUBLISHED
from support.lesson_claims import h, loss, play, weights, wrong

from nnsim.experiment import changes
from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.training.scores import delta_sizes, deltas_of, measure
from nnsim.learning.network import forward
from nnsim.teaching.worked.update import next_update
from nnsim.teaching.worked.working import WorkedUpdate


def layers(run):
    return run.problem.weights_in_data_units(run.state.weights)


def flat(arrays):
    return np.concatenate([np.ravel(each) for each in arrays])


def stepped(run, steps):
    """The run now, and after each of so many more steps."""
    runs = [run]
    for _ in range(steps):
        runs.append(advance(runs[-1], Goal(runs[-1].state.step + 1)))
    return runs


def losses(run, steps):
    return np.array([loss(each) for each in stepped(run, steps)])


def least_loss(run):
    x, y = run.points.x[:, 0], run.points.y[:, 0]
    return np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2)


def pauses(stage):
    """The debugger's step at which each remark appears."""
    steps = WorkedUpdate(next_update(stage.runs[0], None)).steps
    ends = np.cumsum([action.presses for action in stage.stage.actions])
    return [(steps[end].kind, steps[end].layer, steps[end + 1 :][:1]) for end in ends]


def test_nudging_measures_a_slope():
    stage, expected = play("backpropagation", 1), PUBLISHED["learning_from_data"]["expected"]
    before, after = stage.runs
    assert loss(before) == pytest.approx(expected["loss"])
    moved = before.state.weights != after.state.weights
    assert (*before.state.weights[moved], *after.state.weights[moved]) == (0.3, 0.31)
    change = loss(after) - loss(before)
    stage.says(f"≈ {loss(before):.3f}", f"falls to {loss(after):.3f}")
    stage.says(f"−{-change:.3f} / 0.01 = −{-change / 0.01:.1f}$")


def test_the_example_from_learning_from_data():
    stage, expected = play("backpropagation", 2), PUBLISHED["learning_from_data"]["expected"]
    start = stage.runs[0]
    update = next_update(start, None)
    assert flat(update.deltas) == pytest.approx(flat(expected["delta"]))
    assert flat(update.gradient) == pytest.approx(flat(expected["gradient"]))
    assert layers(start)[0][1, 0] == 0.3
    stage.says(
        f"h ≈ −{-h(start, [2])[0]:.3f}",
        f"2 · (−{-update.deltas[0][0, 0]:.3f}) = −{-update.gradient[0][1, 0]:.3f}",
        f"η = {start.settings.learning_rate}",
        "from {:.3f} to {:.3f}".format(*losses(start, 1)),
    )
    assert [(kind, [ref.kind for ref in following]) for kind, _, following in pauses(stage)] == [
        ("error", ["delta"]),
        ("delta", ["gradient"]),
        ("gradient", ["update"]),
        ("outcome", []),
    ]


def test_mazurs_example():
    stage, expected = play("backpropagation", 3), PUBLISHED["mazur"]["expected"]
    start, after = stepped(stage.runs[0], 1)
    assert after.state.weights == pytest.approx(flat(expected["weights_after"]))
    update = next_update(start, None)
    assert flat(update.deltas) == pytest.approx(flat(expected["delta"]))
    assert np.sign(update.deltas[-1][0]).tolist() == [1, -1]
    stage.says(
        "{:.4f} and {:.4f}".format(*update.x[-1][0]),
        f"from {loss(start):.4f} to {loss(after):.4f}",
    )
    kinds = [(kind, [ref.layer for ref in following]) for kind, _, following in pauses(stage)]
    assert kinds == [("error", [1]), ("delta", [0]), ("outcome", [])]


def test_mazurs_example_goes_on():
    stage = play("backpropagation", 4)
    start, end = stage.runs[0], stage.runs[-1]
    assert loss(advance(start, Goal(100))) < loss(start) / 4
    outputs = end.problem.outputs(end.problem.output_sums(end.state.weights, end.points.x))[0]
    stage.says(
        f"starts at {loss(start):.4f}",
        f"after {end.state.step:,} updates",
        f"down to {loss(end):.4f}",
        "{:.2f} and {:.2f}".format(*outputs),
    )


def test_a_pass_for_each_weight_finds_what_one_backward_pass_does():
    stage = play("backpropagation", 5)
    small, large = stage.runs[0], stage.runs[-1]
    one = changes.change_settings(
        changes.replace_points(small, small.points.only(np.arange(1))), batch_size=1
    )
    w = one.state.weights
    errors = [measure(one.problem, each).training.loss for each in (w, *(w + 1e-7 * np.eye(51)))]
    slopes = (np.array(errors[1:]) - errors[0]) / 1e-7
    assert slopes == pytest.approx(flat(next_update(one, None).gradient), abs=1e-4)
    assert large.settings.hidden == (100, 100)
    count = len(large.state.weights)
    stage.says(f"{len(w)} weights", f"{len(errors)} passes", f"{count:,} weights", f"{count + 1:,}")


def test_batch_descent_falls_at_every_step():
    stage = play("batch-and-stochastic", 1)
    start, end = stage.runs
    stage.says(f"all {start.problem.batch} points")
    assert (np.diff(losses(start, end.state.step)) < 0).all()
    assert loss(end) == pytest.approx(least_loss(end), rel=0.01)


def test_stochastic_descent_staggers_there():
    start, end = play("batch-and-stochastic", 2).runs
    assert start.problem.batch == 1
    assert (np.diff(losses(start, end.state.step)) > 0).sum() > 10
    assert loss(end) < 1.2 * least_loss(end)


def test_stochastic_descent_leads_at_first_and_never_settles():
    stage = play("batch-and-stochastic", 3)
    (_, early, late), (_, rival_early, rival_late) = stage.runs, stage.rivals
    assert (early.state.step, rival_early.state.step) == (30, 1)
    stage.says(
        f"{loss(early):.1f} against {loss(rival_early):.1f}",
        f"{late.state.epoch - 1} more epochs",
        f"settled at {loss(rival_late):.2f}",
    )
    further = losses(late, 60)
    assert further.min() > loss(rival_late) - 1e-3
    assert np.ptp(further) > 0.1


def test_shorter_steps_calm_a_mini_batch():
    stage = play("batch-and-stochastic", 4)
    rough, calm = stage.runs[1], stage.runs[-1]
    stage.says(f"here {rough.problem.batch}", f"η = {calm.settings.learning_rate}")
    assert rough.settings.learning_rate == pytest.approx(10 * calm.settings.learning_rate)
    single = changes.change_settings(rough, batch_size=1)
    spreads = [losses(run, 60).std() for run in (single, rough, calm)]
    assert spreads[0] > spreads[1] > 10 * spreads[2]


def test_a_small_rate_is_safe_and_slow():
    stage = play("learning-rate", 1)
    start, end = stage.runs
    stage.says(
        f"η = {end.settings.learning_rate}",
        f"After {end.state.step} steps the loss is still {loss(end):.0f},",
        f"has {least_loss(end):.2f}",
    )
    assert (np.diff(losses(start, 30)) < 0).all()


def test_the_steep_direction_settles_first():
    stage = play("learning-rate", 2)
    start, end = stage.runs
    assert weights(start) == weights(play("learning-rate", 1).runs[0])
    stage.says(f"{end.state.step} steps", f"η = {end.settings.learning_rate}", f"{loss(end):.2f}")
    a, b = np.polyfit(end.points.x[:, 0], end.points.y[:, 0], 1)
    misses = np.abs(np.subtract(weights(stepped(start, 3)[-1]), [b, a]))
    assert misses[1] < 0.1 < 2 < misses[0]


def test_a_large_rate_bounces_and_a_larger_one_blows_up():
    stage = play("learning-rate", 3)
    start, calmed, raised, end = stage.runs
    slopes = [weights(run)[1] for run in stepped(start, 30)]
    assert (np.diff(np.sign(np.diff(slopes))) != 0).all()
    assert loss(calmed) < 0.5
    assert (np.diff(losses(raised, end.state.step - raised.state.step)) > 0).all()
    x = start.problem.training.x
    limit = 1 / np.linalg.eigvalsh(x.T @ x / len(x)).max()
    stage.says(*(f"η = {run.settings.learning_rate}" for run in (start, end)), f"above {limit:.3f}")


def test_a_huge_rate_saturates_a_network():
    stage = play("learning-rate", 4)
    assert np.array_equal(stage.runs[0].state.weights, stage.rivals[0].state.weights)
    run, rival = stage.runs[-1], stage.rivals[-1]
    stage.says(*(f"η = {each.settings.learning_rate:g}$" for each in (run, rival)))
    assert wrong(run) < 5 < 30 < wrong(rival)
    outputs = flat(forward(rival.problem.network(rival.state.weights), rival.points.x)[1][1:])
    assert (np.abs(outputs) > 0.99).mean() > 0.8


@pytest.mark.parametrize(
    ("number", "first", "arms", "least"), [(1, -0.2, [2.4, 0], 2), (2, 0.2, [0, 3], 1.28)]
)
def test_the_start_decides_the_valley(number, first, arms, least):
    stage = play("local-minima", number)
    start, end = stage.runs
    assert start.state.weights.tolist() == [0, first, 0, 0.2]
    assert h(end, [-3, 3]) == pytest.approx(arms, abs=1e-3)
    assert loss(end) == pytest.approx(least)
    stage.says(f"loss of {least}.")
    for nudge in np.random.default_rng(0).normal(0, 0.05, (50, 4)) * [0, 1, 0, 1]:
        assert measure(end.problem, end.state.weights + nudge).training.loss > least - 1e-9


def test_one_seed_sticks_on_xor():
    stage = play("local-minima", 3)
    stuck, rival = stage.runs[-1], stage.rivals[-1]
    assert replace(stuck.settings, seed=1, chosen=()) == replace(rival.settings, chosen=())
    assert wrong(rival) == 0
    assert loss(stuck) == pytest.approx(0.5, abs=0.02)
    assert (np.abs(h(stuck, stuck.points.x)) < 0.1).sum() == 2


def test_spare_neurons_get_stuck_less_often():
    stage = play("local-minima", 4)
    assert wrong(stage.rivals[-1]) == 0 < wrong(stage.runs[-1])
    end = stage.runs[-1]
    x, y, rate = end.problem.training.x, end.problem.training.y, end.settings.learning_rate

    def final_loss(run):
        """By plain descent, which keeps no history and so is quick."""
        first, last = (w.copy() for w in layers(run))
        for _ in range(end.state.step):
            hidden = np.column_stack([x[:, 0], np.tanh(x @ first)])
            out = np.tanh(hidden @ last)
            delta = 2 * (out - y) * (1 - out**2) / len(x)
            first -= rate * x.T @ ((1 - hidden**2) * (delta @ last.T))[:, 1:]
            last -= rate * hidden.T @ delta
        return np.mean((out - y) ** 2)

    assert final_loss(stage.runs[0]) == pytest.approx(loss(end), rel=0.01)
    narrow, wide = (
        sum(final_loss(changes.change_settings(run, seed=n)) > 0.15 for n in range(10))
        for run in (stage.runs[0], stage.rivals[0])
    )
    assert wide == 0
    stage.says(f"ten random starts, {narrow} are still stuck")


def test_zero_weights_stay_zero():
    end = play("zero-weights", 1).runs[-1]
    assert (end.state.step, end.settings.hidden) == (300, (4,))
    assert end.state.weights == pytest.approx(0)
    assert loss(end) == pytest.approx(1)


def test_a_factor_of_each_slope_is_zero():
    run = play("zero-weights", 2).runs[-1]
    hidden, output = deltas_of(run.problem, run.state.weights, run.problem.training)
    assert not hidden.any()
    assert not forward(run.problem.network(run.state.weights), run.points.x)[1][1].any()
    assert output.all()
    assert output.sum() == 0


def test_equal_neurons_stay_equal():
    start, end = play("zero-weights", 3).runs
    assert set(start.state.weights) == {0.5}
    first, last = layers(end)
    assert np.ptp(first, axis=1) == pytest.approx(0, abs=1e-4)
    assert np.ptp(last[1:]) < 1e-4
    assert loss(end) < loss(start)
    assert wrong(end) > 20


def test_a_small_difference_breaks_the_tie():
    start, end = play("zero-weights", 4).runs
    changed = start.state.weights[start.state.weights != 0.5]
    assert np.abs(changed - 0.5).tolist() == pytest.approx([0.01] * 4)
    assert len(np.unique(layers(start)[0], axis=1).T) == 4
    assert wrong(end) == 0


def test_the_later_stages_start_from_what_the_first_learns():
    stage = play("trained-start", 1)
    end = stage.runs[-1]
    assert wrong(end) == 0
    stage.says(f"{len(end.state.weights)} numbers")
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


def test_an_unrelated_task_erases_the_circle():
    circle = play("trained-start", 1).runs[0].problem
    start, end = play("trained-start", 4).runs
    assert wrong(end) == 0
    before, after = (measure(circle, run.state.weights).training.accuracy for run in (start, end))
    assert after < 0.7 < 0.99 < before


def test_deep_sigmoids_learn_nothing():
    stage = play("vanishing-delta", 1)
    deep, shallow = stage.runs[-1], stage.rivals[-1]
    assert (len(deep.settings.hidden), len(shallow.settings.hidden)) == (6, 1)
    assert loss(deep) == pytest.approx(1, abs=0.01)
    assert wrong(shallow) == 0


def test_delta_fades_through_sigmoids():
    for run in play("vanishing-delta", 2).runs:
        sizes = delta_sizes(run.problem, run.state.weights)
        assert sizes == sorted(sizes)
        assert sizes[0] < sizes[-1] / 10_000


def test_delta_survives_relus():
    start, end = (
        delta_sizes(run.problem, run.state.weights) for run in play("vanishing-delta", 3).runs
    )
    assert round(start[-1] / start[0]) == 12
    assert max(end) < 12 * min(end)


def test_the_activation_alone_decides():
    stage = play("vanishing-delta", 4)
    assert np.array_equal(stage.runs[0].state.weights, stage.rivals[0].state.weights)
    assert wrong(stage.runs[-1]) == 0
    assert loss(stage.rivals[-1]) == pytest.approx(1, abs=0.01)
