"""Deciding which views redraw, and when.

In fast play, drawing every view in every frame would leave no time for training. So the canvas
follows each frame, and the side views take turns.
"""

import time
from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from nnsim.ui.session.frame_scheduler import FrameScheduler


class RedrawScheduler(QObject):
    changed = Signal()
    """Anything may have changed."""
    trained = Signal()
    """Takes the place of `changed` when fast play has only moved the run on."""
    turn_offered = Signal(object)
    """Views that are due a redraw append themselves to the emitted list."""

    def __init__(self, frames: FrameScheduler, layout_key: Callable[[], object]) -> None:
        """Side views redraw at once if `layout_key` has changed, or is None."""
        super().__init__(frames)
        self.may_delay = False
        """True if side views may delay their redraw, as they do in fast play."""
        self._frames, self._layout_key = frames, layout_key
        self._last_key: object = None
        self._pending_notifications = 0
        frames.painted.connect(self._give_turns)

    def notify(self) -> None:
        """Emits `changed`.

        If a view changes something while it refreshes, that is emitted afterwards. Qt's layouts
        crash if they are changed from within a change.
        """
        self._pending_notifications += 1
        if self._pending_notifications > 1:
            return
        try:
            while self._pending_notifications:
                self._pending_notifications, key = 1, self._layout_key()
                self.may_delay, self._last_key = key is not None and key == self._last_key, key
                self.changed.emit()
                self._pending_notifications -= 1
        finally:
            self._pending_notifications = 0

    def _give_turns(self) -> None:
        due: list[ViewUpdater] = []
        self.turn_offered.emit(due)
        due.sort(key=lambda updater: updater.due)
        for updater in due if self._frames.has_time_to_spare else due[:1]:
            updater.update()


class _HasScheduler(Protocol):
    redraws: RedrawScheduler


class ViewUpdater(QObject):
    """Calls `refresh` when the session changes, but only while the widget can be seen.

    In fast play, one with an `interval` waits that many seconds between calls, and then its turn.
    """

    def __init__(
        self,
        widget: QWidget,
        session: _HasScheduler,
        refresh: Callable[[], object],
        interval: float = 0.0,
    ) -> None:
        super().__init__(widget)
        self._widget, self._redraws = widget, session.redraws
        self._refresh, self._interval = refresh, interval
        self.due = 0.0
        self._redraws.changed.connect(self._on_change)
        if interval:
            self._redraws.turn_offered.connect(self._ask_for_turn)
        else:
            self._redraws.trained.connect(self.update)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.PaletteChange):
            self.update()
        return False

    def update(self) -> None:
        if self._widget.isVisible():
            self.due = time.perf_counter() + self._interval
            self._refresh()

    def _on_change(self) -> None:
        if self._interval and self._redraws.may_delay:
            self.due = min(self.due, time.perf_counter())
        else:
            self.update()

    def _ask_for_turn(self, due: list["ViewUpdater"]) -> None:
        if self.due <= time.perf_counter() and self._widget.isVisible():
            due.append(self)
