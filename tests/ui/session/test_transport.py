import math
from itertools import cycle

import pytest
from support import assert_same_state, forward_by, run_on

from nnsim._progress import Monitor, monitored
from nnsim.experiment import changes
from nnsim.experiment.deferred_scoring import advance_unscored
from nnsim.experiment.document import Document
from nnsim.experiment.playback import Goal
from nnsim.experiment.training.stepper import always
from nnsim.experiment.work import Work
from nnsim.ui.session.transport import Transport


@pytest.fixture
def transport(queue):
    transport = Transport(queue)
    yield transport
    transport.pause()


@pytest.mark.parametrize("compared", [False, True])
@pytest.mark.parametrize("speed", [500, math.inf])
def test_interrupted_bursts_train_to_the_same_bits(
    queue, transport, qtbot, monkeypatch, speed, compared
):
    """Bursts are cut short by a command and by the clock, in turn. Commands alone could keep a
    comparison still, since it drops a step that only one of its runs has taken."""
    if compared:
        queue.change_work("Compare", Work.with_comparison_toggled)
    monkeypatch.setattr(type(transport.frames), "burst_seconds", 0.0)
    turns = cycle([True, False])

    def interrupt():
        if transport._burst in queue.pending and next(turns):
            queue.run_task(lambda: None)

    transport.frames.frame_due.connect(interrupt)
    transport.frames.painted.connect(queue.stop_training)
    transport.speed = speed
    transport.play(Goal(90))
    qtbot.waitUntil(lambda: not transport.playing and not queue.busy, timeout=60_000)
    work = queue.document.work
    for run in filter(None, (work.run, work.rival)):
        assert_same_state(run.state, run_on("circle", 90).state)


def test_an_edit_while_playing_is_logged_at_its_step_and_play_goes_on(queue, transport, qtbot):
    transport.speed, transport.stop_at = 2000, 40
    transport.play()
    qtbot.waitUntil(lambda: transport.leader.state.step > 0)
    queue.edit_points("Add", lambda run: changes.add_points(run, [[1, 2]], [[0]]))
    qtbot.waitUntil(lambda: not transport.playing, timeout=60_000)
    run = queue.document.run
    (entry,) = run.experiment.log
    edited = changes.add_points(run_on("circle", entry.step), [[1, 2]], [[0]])
    assert run.state.epoch == 40
    assert_same_state(run.state, forward_by(edited, run.state.step - entry.step).state)


def test_a_burst_that_fails_pauses(queue, transport, qtbot):
    queue.change_run("Clear", changes.clear_points)
    transport.play()
    qtbot.waitUntil(lambda: not transport.playing)
    assert queue.heard == [("refused", "There are no points to train on.")]


def test_stopped_moves_leave_the_step_as_it_was_and_later_moves_work(queue, transport, release):
    queue.submit(lambda document: document.at(document.work.advanced(Goal(60))))
    for _ in range(3):
        transport.step(-1)
    transport.stop_moves()
    transport.step(-1)
    release()
    assert transport.leader.state.step == 59 and not queue.heard


def test_a_large_run_that_was_just_scored_takes_no_step_while_the_user_waits(queue, transport):
    work = Work(advance_unscored(run_on("circle", hidden=(256, 256, 256)), Goal(2), always))
    with monitored(Monitor(stop_requested=True)):
        run = transport._train(Goal(), False, Document.of(work)).run
    assert work.run.last_scored and (run.state.step, run.last_scored) == (2, None)
