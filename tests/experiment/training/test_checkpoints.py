"""What keeps a seek quick and a run small. tests/benchmarks/rewind.py has the timings."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from support import assert_same_points, assert_same_state, forward_by, run_on

from nnsim.cli.main import commands
from nnsim.experiment import changes
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.report import figures
from nnsim.experiment.io.saving import save
from nnsim.experiment.playback import seek
from nnsim.experiment.training.checkpoints import Checkpoints
from nnsim.experiment.training.history import DELTAS, MAX_ROWS, STEP, History
from nnsim.experiment.training.state import State
from nnsim.experiment.work import Work


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The path of an edited run that was saved while rewound, and the run as it was on the way."""
    first = run_on("circle", 333, optimizer="adam")
    second = forward_by(changes.add_points(forward_by(first, 50), [[1, 2]], [[0]]), 217)
    third = forward_by(changes.change_settings(forward_by(second, 9), optimizer="sgd"), 400)
    path = tmp_path_factory.mktemp("rewind") / "run.nnsim"
    save(Work(seek(third, 700)), path)
    return path, [first, second, third]


def test_a_reopened_run_seeks_to_the_bit_across_edits(saved):
    path, moments = saved
    run = load(path).run
    assert run.state.step == 700
    for moment in (*moments, *reversed(moments)):
        run = seek(run, moment.state.step)
        assert_same_state(run.state, moment.state)
        assert_same_points(run.points, moment.points)
        assert run.settings == moment.settings


def test_from_step_reports_that_moment(saved):
    path, moments = saved
    for moment in moments:
        line = ["train", str(path), f"--from-step={moment.state.step}", "--steps=0", "--json"]
        assert json.loads(CliRunner().invoke(commands, line).stdout) == figures(moment) | {
            "diagnoses": []
        }


def test_a_seek_in_100000_default_steps_replays_at_most_512_even_after_reopening(tmp_path):
    run = run_on("circle", 100_000)
    save(Work(run), tmp_path / "long.nnsim")
    for each in (run, load(tmp_path / "long.nnsim").run):
        assert np.diff([state.step for state in (*each.checkpoints.states, each.end)]).max() <= 512
        asked = []  # a replay asks whether to go on after each step and each epoch
        assert seek(each, 51_199, lambda asked=asked: not asked.append(1)).state.step == 51_199
        assert len(asked) < 600


@pytest.mark.parametrize("weights", [51, 10_000, 1_200_000])
def test_checkpoints_stay_under_100_mb_for_a_trillion_steps(weights):
    state = State(np.zeros(weights), np.zeros((2, weights)))
    checkpoints = Checkpoints((state,))
    while state.step < 10**12:
        state = replace(state, step=checkpoints.next_due(state.step))
        checkpoints = checkpoints.ending_with(state)
        assert len(checkpoints.states) * (state.weights.nbytes + state.memory.nbytes) < 100e6
    assert checkpoints.states[0].step == 0


def test_the_history_of_the_deepest_network_stays_under_5_mb_and_spans_the_run():
    rows = np.zeros((4096, DELTAS + 11))
    history = History((rows[:1].copy(),))
    for _ in range(50):
        rows[:, STEP] = history.last_step + np.arange(1, len(rows) + 1)
        history = history.extended(rows.tolist())
        assert len(history.rows) <= MAX_ROWS and history.rows.nbytes < 5e6
    steps = history.rows[:, STEP]
    assert (steps[0], steps[-1]) == (0, 50 * 4096)
    assert np.diff(steps).max() < steps[-1] / 2000


def steps_replayed(run, step):
    """Counts the calls of `keep_going`, of which there is at least one for each step."""
    asked = []
    return seek(run, step, lambda: not asked.append(1)), len(asked)


def test_a_replay_leaves_checkpoints_so_that_the_next_steps_back_are_short():
    full = run_on("circle", 6400)
    run = replace(full, checkpoints=full.checkpoints.within(1))  # as a large network is saved
    run, first = steps_replayed(run, 6399)
    assert first >= 6399
    for step in range(6398, 6300, -1):
        run, replayed = steps_replayed(run, step)
        assert replayed < 50
        assert_same_state(run.state, seek(full, step).state)
    assert steps_replayed(run, 3000)[1] < 1500


def test_an_edit_forgets_the_checkpoints_of_the_training_that_it_drops():
    full = run_on("circle", 600)
    run = seek(seek(replace(full, checkpoints=full.checkpoints.within(1)), 599), 300)
    ours, theirs = (
        forward_by(changes.change_settings(each, learning_rate=0.1), 300)
        for each in (run, seek(full, 300))
    )
    assert_same_state(seek(ours, 598).state, seek(theirs, 598).state)


@pytest.mark.parametrize("weights", [51, 70_000, 1_200_000])
def test_the_checkpoints_that_replays_leave_stay_under_100_mb(weights):
    state = State(np.zeros(weights), np.zeros((2, weights)))
    checkpoints = Checkpoints((state,), spacing=10**6)
    for step in range(1, 500):
        checkpoints = checkpoints.with_extras([replace(state, step=step)], step)
        assert (1 + len(checkpoints.extras)) * state.size * 8 < 100e6
    assert len(checkpoints.extras) <= 64 and checkpoints.at_or_before(500).step >= 490
