"""While training runs fast, the side views take turns and keep what does not change."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject

from nnsim.experiment.io.options import prepare
from nnsim.ui.files import figures
from nnsim.ui.session import commands
from nnsim.ui.session.frame_scheduler import FrameScheduler


class Paints(QObject):
    """The steps that were on screen when a widget was painted."""

    def __init__(self, widget, hands):
        super().__init__(widget)
        self.steps, self._hands = set(), hands
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Paint:
            self.steps.add(self._hands.run.state.step)
        return False


def pixels(widget):
    return np.asarray(figures.pixels_of(widget, widget.size()), dtype=int)


def test_every_side_view_gets_its_turn_and_no_two_share_a_frame(start, monkeypatch):
    monkeypatch.setattr(FrameScheduler, "has_time_to_spare", False)
    hands = start()
    hands.press("Space")
    hands.until(lambda: hands.run.state.step > 20)
    network = Paints(hands.view("network"), hands)
    plots = hands.view("weights").plot, hands.view("loss"), hands.canvas
    weights, loss, canvas = (Paints(plot.viewport(), hands) for plot in plots)
    hands.until(lambda: all(len(each.steps) > 3 for each in (network, weights, loss)))
    assert not network.steps & weights.steps and not network.steps & loss.steps
    assert canvas.steps >= network.steps | weights.steps | loss.steps


def test_a_point_added_in_fast_play_reaches_the_table_and_the_menu(start):
    hands = start()
    hands.session.show_tab("table")
    hands.press("Space")
    hands.click(5.5, 5.5)
    hands.until(lambda: hands.view("table").count.text() == "201 points")
    hands.choose("Edit", "Undo add points")
    hands.until(lambda: hands.view("table").count.text() == "200 points")


@pytest.mark.parametrize("name", ["canvas", "network", "weights"])
def test_what_was_kept_from_earlier_frames_looks_as_if_drawn_afresh(start, name):
    hands = start()
    pixels(hands.view(name))
    hands.click(5.5, 5.5)
    commands.change_settings(hands.session, hidden=(3,), activation="relu")
    hands.settle()
    hands.click(-5.5, 5.5)
    afresh = start(hands.run)
    assert np.abs(pixels(hands.view(name)) - pixels(afresh.view(name))).max() <= 2


def test_every_clicked_point_is_drawn_among_too_many_others(start):
    hands = start(prepare(None, {"dataset": "circle", "points": 30_000}).work.run)
    corners = [(5.7, 5.7), (-5.7, -5.7), (5.7, -5.7)]
    for corner in corners:
        hands.click(*corner)
    drawn = pixels(hands.canvas)
    for corner in corners:
        at = hands.canvas.widget_point(*corner).toPoint()
        assert drawn[at.y(), at.x()].tolist() == [0x00, 0x72, 0xB2]


def test_circles_stay_round_when_the_window_is_resized(start):
    hands = start()
    hands.window.resize(1100, 900)
    hands.settle()
    scale = hands.canvas.scale_now()
    assert (scale.width, scale.height) == hands.canvas.box.size().toTuple()
    assert np.ptp(scale.u) / scale.width == pytest.approx(np.ptp(scale.v) / scale.height)
