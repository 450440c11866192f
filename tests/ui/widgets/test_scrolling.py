"""The events are built as Qt's platform plug-ins build them."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QInputDevice, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication

from nnsim.ui.widgets import scrolling
from nnsim.ui.widgets.scrolling import Motion, ScrollReader

NONE, UPDATE, MOMENTUM = Qt.NoScrollPhase, Qt.ScrollUpdate, Qt.ScrollMomentum


@pytest.fixture
def touchpad(qapp):
    kind, pointer = QInputDevice.DeviceType.TouchPad, QPointingDevice.PointerType.Finger
    return QPointingDevice("pad", 7, kind, pointer, QInputDevice.Capability.Scroll, 2, 0)


def wheel(angle, pixels=(0, 0), phase=NONE, keys=Qt.NoModifier, device=None, at=None):
    local, on_screen = at or (QPointF(), QPointF())
    return QWheelEvent(
        *(local, on_screen, QPoint(*pixels), QPoint(*angle), Qt.NoButton, keys, phase, False),
        *(Qt.MouseEventNotSynthesized, device or QPointingDevice.primaryPointingDevice()),
    )


@pytest.mark.parametrize("platform", ["cocoa", "wayland", "xcb", "windows"])
def test_a_wheel_zooms_by_the_distance_turned(qapp, platform):
    reader = ScrollReader(platform)
    assert reader.read(wheel((0, 120), pixels=(0, 2))) == Motion(zoom=0.85)
    assert reader.read(wheel((0, 30))).zoom ** 4 == pytest.approx(0.85)


@pytest.mark.parametrize("platform", ["cocoa", "wayland"])
def test_a_scroll_with_phases_pans_and_one_without_is_a_wheel(touchpad, platform):
    reader = ScrollReader(platform)
    for phase in (UPDATE, MOMENTUM):
        assert reader.read(wheel((6, 120), (3, 60), phase)) == Motion(pan=QPointF(3, 60))
    assert reader.read(wheel((0, 120), device=touchpad)) == Motion(zoom=0.85)
    assert reader.read(wheel((0, 120), (0, 60), MOMENTUM, Qt.ControlModifier)) == Motion()


def test_on_x11_the_device_tells_fingers_from_a_wheel(touchpad):
    assert ScrollReader("xcb").read(wheel((0, 120), device=touchpad)) == Motion(QPointF(0, 50))


def test_on_windows_odd_steps_pan_until_a_pause_and_ctrl_zooms(qapp, monkeypatch):
    reader, now = ScrollReader("windows"), [0.0]
    monkeypatch.setattr(scrolling, "monotonic", lambda: now[0])
    for step in (7, 43, 120, 240, 30):
        now[0] += 0.02
        motion = reader.read(wheel((0, step)))
        assert motion.zoom == 1 and motion.pan.y() > 0
    assert reader.read(wheel((0, 7), keys=Qt.ControlModifier)).zoom < 1
    now[0] += 1
    assert reader.read(wheel((0, 120))) == Motion(zoom=0.85)


@pytest.mark.parametrize("text_size", ["Normal", "Larger"])
def test_the_canvas_follows_the_fingers_exactly_magnified_or_not(start, touchpad, text_size):
    hands = start("blobs", size=(1500, 900))
    hands.choose("View", "Text size", text_size)
    canvas, run = hands.canvas, hands.run

    def on_screen(u, v):
        return canvas.viewport().mapToGlobal(canvas.widget_point(u, v))

    at = on_screen(2, 2)
    receiver = hands.window.childAt(hands.window.mapFromGlobal(at).toPoint())
    height = np.ptp(canvas.scale_now().v)
    for _ in range(10):
        place = receiver.mapFromGlobal(at), at
        QApplication.sendEvent(receiver, wheel((6, -10), (3, -5), UPDATE, at=place))
    assert (on_screen(2, 2) - at).toTuple() == pytest.approx((30, -50), abs=0.01)
    assert np.ptp(hands.session.view.plane.v) == pytest.approx(height)

    at = on_screen(1, -1)
    pinch = Qt.ZoomNativeGesture, touchpad, 2, QPointF(), QPointF(), at, 0.25, QPointF()
    QApplication.sendEvent(receiver, QNativeGestureEvent(*pinch))
    assert np.ptp(hands.session.view.plane.v) == pytest.approx(height / 1.25)
    assert on_screen(1, -1).toTuple() == pytest.approx(at.toTuple(), abs=0.01)
    assert hands.run is run
