"""Work that is too large to score at every frame."""

import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from support import run_on

from nnsim.data.real import real_points
from nnsim.experiment import changes
from nnsim.experiment.training.scores import measure
from nnsim.experiment.training.stepper import Stepper


def test_pausing_brings_the_scores_up_to_date(start):
    hands = start(run_on("circle", hidden=(200, 200, 100), batch_size=1))
    hands.press("Space")
    hands.until(lambda: hands.run.last_scored is not None)
    hands.press("Space")
    run = hands.run
    assert run.last_scored is None
    assert run.scores.training.loss == measure(run.problem, run.state.weights).training.loss


@pytest.fixture
def replaying(start, monkeypatch):
    """A window in which Left has begun a replay that takes minutes."""
    run = run_on("circle", 2000)
    hands = start(replace(run, checkpoints=run.checkpoints.within(1)))
    advance = Stepper.advance

    def slowly(self, state, steps, keep_going):
        return advance(self, state, steps, lambda: time.sleep(0.1) or keep_going())

    monkeypatch.setattr(Stepper, "advance", slowly)
    hands.session.set_view(selection=(3,))
    QTest.keyClick(hands.window, Qt.Key_Left)
    return hands


def test_a_long_replay_shows_progress_and_stops_on_escape(replaying):
    hands, status = replaying, replaying.window.status
    QTest.keyClick(hands.window, Qt.Key_PageUp)  # waits for the replay, without blocking the window
    hands.until(lambda: status.progress.isVisible() and hands.status == "Replaying…")
    assert "Esc" in status.hint.text()
    QTest.keyClick(hands.window, Qt.Key_Escape)
    hands.until(lambda: not hands.queue.busy)
    assert (hands.status, hands.run.state.step) == ("Stopped.", 2000)
    assert not status.progress.isVisible() and hands.session.view.selection == (3,)


def test_quitting_does_not_wait_for_a_long_replay(replaying):
    assert replaying.window.close() and replaying.run.state.step == 2000


def test_a_slider_goes_back_when_its_change_is_not_made(start):
    hands = start(changes.new_run(real_points("digits"), model="polynomial", degree=1))
    slider = hands.window.settings.fields["degree"].slider
    hands.click_in(slider, QPointF(slider.width() - 2, slider.height() / 2))
    assert "limit" in hands.status and slider.value() == hands.run.settings.degree == 1
