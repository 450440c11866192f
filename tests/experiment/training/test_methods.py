"""Schedules, dropout, patience and the rest, through edits, rewinding, comparison and files."""

import numpy as np
import pytest
from support import assert_same_state, forward_by, run_on

from nnsim.experiment import changes
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.saving import save
from nnsim.experiment.playback import Goal, advance, back_to_epoch, seek
from nnsim.experiment.training import history
from nnsim.experiment.training.history import HELD_OUT_LOSS
from nnsim.experiment.work import Work

RESTLESS = {"learning_rate": 0.2, "hidden": [4]}


def reopened(work, tmp_path):
    save(work, tmp_path / "run.nnsim")
    return load(tmp_path / "run.nnsim")


@pytest.mark.parametrize(
    ("start", "edit"),
    [
        ({"optimizer": "nesterov", "activation": "gelu"}, {"momentum": 0.5}),
        ({"optimizer": "adagrad", "init_scale": 2}, {"optimizer": "rmsprop"}),
        ({"schedule": "cosine", "decay_epochs": 9}, {"schedule": "inverse"}),
        ({"dropout": 0.3, "order": "random", "activation": "sin"}, {"dropout": 0.1}),
        ({"model": "perceptron", "schedule": "step", "decay_epochs": 0.5}, {"decay_epochs": 2}),
    ],
)
def test_every_step_has_the_same_bits_when_stepped_replayed_or_reopened(start, edit, tmp_path):
    def played(stride):
        run, states = run_on("circle", **start), {}
        for step in range(stride, 181, stride):
            run = forward_by(run, stride)
            if step == 90:
                run = changes.add_points(changes.change_settings(run, **edit), [[1, 1]], [[0]])
            states[step] = run.state
        return run, states

    states, run = played(1)[1], reopened(Work(played(90)[0]), tmp_path).run
    for step in (180, 17, 133, 90, 89):
        assert_same_state(seek(run, step).state, states[step])


def test_the_rate_in_force_follows_the_schedule_and_its_edits():
    run = run_on("circle", 80, schedule="step", decay_epochs=2, learning_rate=0.08)
    run = forward_by(changes.change_settings(run, schedule="cosine", decay_epochs=12), 160)
    assert [run.rate_at(e) for e in (0, 1, 2, 4, 6, 13)] == pytest.approx(
        [0.08, 0.08, 0.04, 0.02, 0.04, 0]
    )


def test_the_start_scale_multiplies_the_weights_also_in_a_comparison():
    work = Work(usual := run_on("circle")).with_comparison_toggled()
    work = work.with_run(changes.change_settings(work.run, init_scale=3))
    np.testing.assert_array_equal(work.run.state.weights, 3 * usual.state.weights)
    np.testing.assert_array_equal(work.rival.state.weights, usual.state.weights)


def stop_by_hand(patience):
    run = advance(run_on("circle", **RESTLESS), Goal(epoch=150))
    losses = run.history.rows[:, HELD_OUT_LOSS]
    stop = next(e for e in range(150) if e - losses[: e + 1].argmin() >= patience)
    best = int(losses[: stop + 1].argmin())
    return stop, best, back_to_epoch(run, best).state


@pytest.mark.parametrize("patience", [1, 6])
def test_patience_stops_and_returns_to_the_least_held_out_loss(patience, tmp_path):
    stop, best, state = stop_by_hand(patience)
    start = run_on("circle", patience=patience, **RESTLESS)
    at_once, by_steps = advance(start, Goal(epoch=150)), start
    while by_steps.status == "stopped":
        by_steps = advance(by_steps, Goal(by_steps.state.step + 7), record_steps=True)
    again = [advance(seek(at_once, step), Goal()) for step in (0, state.step + 1, 10**6)]
    for run in (at_once, by_steps, reopened(Work(at_once), tmp_path).run, *again):
        assert (run.end.epoch, run.best_epoch, run.status) == (stop, best, "converged")
        assert_same_state(run.state, state)


def test_the_best_epoch_outlasts_the_thinning_of_the_history(monkeypatch):
    stop, best, _ = stop_by_hand(6)
    monkeypatch.setattr(history, "MAX_ROWS", 8)
    run = run_on("circle", patience=6, **RESTLESS)
    while run.status == "stopped":
        run = advance(run, Goal(run.state.step + 5), record_steps=True)
    assert (run.end.epoch, run.state.epoch) == (stop, best)


def test_an_edit_of_the_points_starts_the_count_afresh():
    run = advance(run_on("circle", patience=3, **RESTLESS), Goal())
    edited = changes.add_points(run, [[0, 0]], [[0]])
    assert edited.status == "stopped" and advance(edited, Goal()).best_epoch >= run.best_epoch


@pytest.mark.parametrize("swapped", [False, True])
def test_in_a_comparison_one_run_waits_at_its_best_epoch_while_the_other_goes_on(swapped):
    work = Work(run_on("circle", patience=6, **RESTLESS), rival=run_on("circle", **RESTLESS))
    work = (work.swapped() if swapped else work).advanced(Goal(epoch=100))
    patient, other = (work.rival, work.run) if swapped else (work.run, work.rival)
    assert_same_state(patient.state, stop_by_hand(6)[2])
    assert other.state.epoch == 100
