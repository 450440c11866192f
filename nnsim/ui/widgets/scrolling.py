"""Telling what a wheel or a trackpad means: two fingers pan, and a pinch or a wheel zooms.

Each platform reports them in its own way:

    Platform          Two fingers                             Pinch
    macOS, Wayland    wheel events with a phase and pixels    a native gesture
    X11               wheel events from a touchpad device     a native gesture
    Windows           wheel events in odd, small steps        the same, with Ctrl
"""

import math
from dataclasses import dataclass, field
from time import monotonic

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QInputDevice, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsProxyWidget, QGraphicsView, QWidget

_NOTCH = 120
"""The `angleDelta` of one click of a wheel."""
_FINEST_WHEEL_STEP = _NOTCH // 8
_ZOOM_PER_NOTCH, _PIXELS_PER_NOTCH = 0.85, 50
_SECONDS_BETWEEN_SCROLLS = 0.3


@dataclass(frozen=True)
class Motion:
    pan: QPointF = field(default_factory=QPointF)
    """How far the picture moves, in the screen's pixels."""
    zoom: float = 1.0
    """The factor for the ranges on show. Below 1 zooms in."""


class ScrollReader:
    def __init__(self, platform: str = "") -> None:
        self._platform = platform or QGuiApplication.platformName()
        self._last_touch = -math.inf

    def read(self, event: QWheelEvent | QNativeGestureEvent) -> Motion:
        if isinstance(event, QNativeGestureEvent):
            return _gesture_motion(event)
        angle, phase = QPointF(event.angleDelta()), event.phase()
        zoom = _ZOOM_PER_NOTCH ** (angle.y() / _NOTCH)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            # A flick coasts on after the fingers lift, which suits only a pan.
            return Motion() if phase == Qt.ScrollPhase.ScrollMomentum else Motion(zoom=zoom)
        if phase != Qt.ScrollPhase.NoScrollPhase:
            return Motion(pan=QPointF(event.pixelDelta()))
        if self._is_from_fingers(event) or angle.x():
            return Motion(pan=angle * _PIXELS_PER_NOTCH / _NOTCH)
        return Motion(zoom=zoom)

    def _is_from_fingers(self, event: QWheelEvent) -> bool:
        """For an event that has no phase."""
        if self._platform.startswith(("cocoa", "wayland")):
            return False  # fingers would have one, and a mouse may be listed as a touchpad
        if event.deviceType() == QInputDevice.DeviceType.TouchPad:
            return True
        # Some of a touchpad's steps are round by chance, so one odd step settles the whole scroll.
        now, angle = monotonic(), event.angleDelta()
        odd = angle.x() % _FINEST_WHEEL_STEP or angle.y() % _FINEST_WHEEL_STEP
        if odd or now - self._last_touch < _SECONDS_BETWEEN_SCROLLS:
            self._last_touch = now
        return self._last_touch == now


def _gesture_motion(event: QNativeGestureEvent) -> Motion:
    if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
        # The value is the share by which the fingers have spread since the last event.
        return Motion(zoom=1 / max(0.1, 1 + event.value()))
    if event.gestureType() == Qt.NativeGestureType.PanNativeGesture:
        return Motion(pan=event.delta())
    return Motion()


class ScrollForwarder(QObject):
    """Hands wheel events and gestures to the widgets that are embedded in a graphics view.

    Qt's own proxy passes on no gesture, and of a wheel event only one direction and no device.
    """

    def __init__(self, view: QGraphicsView) -> None:
        super().__init__(view)
        self._view = view
        view.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QWheelEvent | QNativeGestureEvent):
            return False
        on_screen = event.globalPosition()
        target = self._widget_at(on_screen)
        if target is None:
            return False
        if isinstance(event, QWheelEvent):
            event = QWheelEvent(
                target.mapFromGlobal(on_screen),
                on_screen,
                event.pixelDelta(),
                event.angleDelta(),
                event.buttons(),
                event.modifiers(),
                event.phase(),
                event.inverted(),
                device=event.pointingDevice(),
            )
        return QApplication.sendEvent(target, event) and event.isAccepted()

    def _widget_at(self, on_screen: QPointF) -> QWidget | None:
        proxy = self._view.itemAt(self._view.viewport().mapFromGlobal(on_screen).toPoint())
        if not isinstance(proxy, QGraphicsProxyWidget):
            return None
        return proxy.widget().childAt(proxy.widget().mapFromGlobal(on_screen).toPoint())
