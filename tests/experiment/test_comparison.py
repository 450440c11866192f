import json
from dataclasses import replace

import numpy as np
import pytest
from support import TESTS, assert_same_points, assert_same_state, run_on

from nnsim.experiment import changes
from nnsim.experiment.comparison import differences
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.saving import save
from nnsim.experiment.playback import Goal, advance, seek
from nnsim.experiment.work import Work


def forked(run, **settings):
    return Work(run, rival=run).with_run(changes.change_settings(run, **settings))


def test_each_run_trains_as_it_would_alone():
    work = forked(run_on("circle"), batch_size=40).advanced(Goal(epoch=3))
    assert_same_state(work.rival.state, advance(run_on("circle"), Goal(epoch=3)).state)
    assert_same_state(work.run.state, advance(run_on("circle", batch_size=40), Goal(epoch=3)).state)
    assert (work.run.state.step, work.rival.state.step) == (3 * 160 // 40, 3 * 160 // 10)


def test_rewinding_takes_both_to_one_epoch():
    work = forked(run_on("circle"), batch_size=40).advanced(Goal(epoch=3))
    work = work.moved(lambda run: seek(run, 24))
    assert (work.run.state.step, work.rival.state.step) == (6, 24)


def test_one_shape_starts_from_the_same_weights_whatever_the_activation():
    first = run_on("circle")
    assert not np.array_equal(
        run_on("circle", activation="relu").state.weights, first.state.weights
    )
    work = forked(first, activation="relu")
    swapped = replace(work, run=work.rival, rival=work.run)
    for each in (work, swapped.with_run(changes.restart(swapped.run))):
        np.testing.assert_array_equal(each.run.state.weights, first.state.weights)
        np.testing.assert_array_equal(each.rival.state.weights, first.state.weights)


def test_another_seed_starts_elsewhere():
    work = forked(run_on("circle"), seed=1)
    assert not np.array_equal(work.run.state.weights, work.rival.state.weights)
    assert_same_points(work.run.points, work.rival.points)


@pytest.mark.parametrize("epochs", [0, 2])
@pytest.mark.parametrize(
    "edit",
    [
        lambda run: changes.add_points(run, [[1, 2]], [[0]]),
        lambda run: changes.remove_points(run, [3, 4]),
        lambda run: changes.move_points(run, [5], [[0, 0]], [[1]]),
        lambda run: changes.hold_out_share(run, 0.5),
    ],
    ids=["add", "remove", "move", "hold out"],
)
def test_an_edit_of_the_points_reaches_both_and_loses_no_training(edit, epochs):
    before = forked(run_on("circle"), learning_rate=0.1).advanced(Goal(epoch=epochs))
    after = before.with_run(edit(before.run))
    assert_same_points(after.rival.points, edit(before.run).points)
    np.testing.assert_array_equal(after.rival.state.weights, before.rival.state.weights)


def test_a_run_that_diverges_does_not_stop_the_other():
    calm = run_on("line", model="linear", solver="gradient")
    work = forked(calm, learning_rate=100).advanced(Goal(epoch=200))
    assert work.run.diverged
    assert work.rival.state.epoch == 200


def test_only_the_settings_that_differ_are_named():
    work = forked(run_on("circle"), learning_rate=0.1, activation="relu")
    assert set(differences(work.run, work.rival)) == {"learning_rate", "activation"}
    assert differences(work.run, work.run) == []


def test_a_saved_comparison_goes_on_as_if_it_had_never_stopped(tmp_path):
    work = forked(run_on("circle"), activation="relu")
    save(work.advanced(Goal(epoch=1)), tmp_path / "two.nnsim")
    reopened = load(tmp_path / "two.nnsim").advanced(Goal(epoch=2))
    straight = work.advanced(Goal(epoch=2))
    assert_same_state(reopened.run.state, straight.run.state)
    assert_same_state(reopened.rival.state, straight.rival.state)


def test_a_comparison_of_format_1_opens_whole():
    file = TESTS / "saved" / "format-1" / "comparisons" / "two-activations.nnsim"
    work, expected = load(file), json.loads(file.with_suffix(".json").read_text())
    for run, wanted in zip((work.run, work.rival), expected, strict=True):
        assert list(run.settings.activation) == wanted["activation"]
        assert (len(run.points), run.state.step) == (wanted["points"], wanted["step"])
        assert run.state.weights.tolist() == wanted["weights"]
        replayed = advance(seek(run, 0), Goal(run.state.step - 1))
        assert replayed.scores.training.loss == pytest.approx(wanted["loss_a_step_before"])


POINT_EDITS = {
    "erase": lambda run: changes.remove_points(run, [3]),
    "relabel": lambda run: changes.set_targets(run, [3], 1 - run.points.labels[3]),
    "hold out": lambda run: changes.hold_out_share(run, 0.5),
}


@pytest.mark.parametrize("batch", [10, 3, "all"])
@pytest.mark.parametrize("edit", POINT_EDITS)
def test_an_edit_that_a_rewind_drops_is_dropped_from_both(edit, batch, tmp_path):
    work = forked(run_on("circle"), batch_size=batch).advanced(Goal(epoch=2))
    for each in (work, work.swapped()):
        each = each.advanced(Goal(each.leader.state.step + 5))
        before = each.run.points
        each = each.with_run(POINT_EDITS[edit](each.run))
        each = each.moved(lambda run: seek(run, run.state.step - 1))
        each = each.with_run(changes.change_settings(each.run, learning_rate=0.2))
        save(each.advanced(Goal(epoch=6)), tmp_path / "two.nnsim")
        reopened = load(tmp_path / "two.nnsim")
        assert reopened.run.state.epoch == reopened.rival.state.epoch == 6
        for run in (reopened.run, reopened.rival):
            assert_same_points(run.points, before)


def test_a_new_rate_after_a_rewind_leaves_the_rivals_later_training():
    work = forked(run_on("circle"), learning_rate=0.1).advanced(Goal(50))
    work = work.moved(lambda run: seek(run, 20))
    work = work.with_run(changes.change_settings(work.run, learning_rate=0.2))
    assert (work.run.end.step, work.rival.state.step, work.rival.end.step) == (20, 20, 50)


def test_a_comparison_that_0_1_0_saved_with_different_points_opens_mended():
    file = TESTS / "releases" / "0.1.0" / "comparison-refused.nnsim"
    work, saved = load(file), json.loads(file.read_text())
    assert "different points" in work.notice and "20" in work.notice
    for run, side in ((work.run, "run"), (work.rival, "rival")):
        assert (run.state.step, len(run.points)) == (16, 20)
        weights = np.concatenate([np.ravel(w) for w in saved[side]["shown"]["weights"]])
        np.testing.assert_array_equal(run.state.weights, weights)
    later = work.advanced(Goal(30))
    assert_same_points(later.run.points, later.rival.points)


@pytest.mark.parametrize("steps", [5, 6, 7])
@pytest.mark.parametrize("left", [{"batch_size": 20}, {"batch_size": 3}, {"model": "perceptron"}])
def test_edits_in_the_middle_of_an_epoch_move_neither_run_back(left, steps):
    work = forked(run_on("circle"), **left).advanced(Goal(steps))
    before = work.run.state.step, work.rival.state.step
    work = work.with_run(changes.hold_out_share(work.run, 0.45))
    work = work.with_run(changes.add_points(work.run, [[5, 5]], [[1]]))
    for further in (0, 1, 1, 1):
        work = work.advanced(Goal(work.leader.state.step + further))
        now = work.run.state.step, work.rival.state.step
        assert now == before if further == 0 else min(np.subtract(now, before)) >= 0
        assert len(work.run.points) == 201
        assert_same_points(work.run.points, work.rival.points)
        before = now
