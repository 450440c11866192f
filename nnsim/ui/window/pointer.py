"""The pointer while presenting: it is easy to see, and moving it brings the controls back."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QCursor, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QLineEdit, QWidget

from nnsim.ui.plotting.painting import around, draw_box
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, faded
from nnsim.ui.window.keyboard import open_popups

_REST_MILLISECONDS = 2500
_JITTER = 4
"""Pixels that a mouse moves when someone leans on the lectern."""


class PointerWatcher(QObject):
    """Keeps `ViewState.pointing` true from a move of the pointer until it has rested a while."""

    def __init__(self, session: Session, window: QWidget, content: QWidget) -> None:
        super().__init__(window)
        self._session, self._window, self._content = session, window, content
        self._rested_at: QPointF | None = None
        self.timer = QTimer(self, interval=_REST_MILLISECONDS)
        self.timer.timeout.connect(self._rest_unless_in_use)

    def watch(self) -> None:
        # Only the window's handle gets every move. A widget gets those that it asks for.
        self._window.windowHandle().installEventFilter(self)
        self._rested_at = QPointF(QCursor.pos())

    def stop(self) -> None:
        self._window.windowHandle().removeEventFilter(self)
        self.rest()

    def rest(self) -> None:
        self.timer.stop()
        self._session.set_view(pointing=False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and self._rested_at is not None:
            at = event.globalPosition()
            # A drag on a view is the demonstration itself, and needs no controls over it.
            if not event.buttons() and (at - self._rested_at).manhattanLength() > _JITTER:
                self._rested_at = at
                self.timer.start()
                self._session.set_view(pointing=True)
        return False

    def _rest_unless_in_use(self) -> None:
        content = self._content
        hovered = any(
            each.property("floats") and each.isVisible() and each.underMouse()
            for each in content.findChildren(QWidget)
        )
        typing = isinstance(field := content.focusWidget(), QLineEdit) and field.isModified()
        if not (hovered or typing or open_popups(content)):
            self.rest()


def halo(screen_height: int) -> QCursor:
    side = max(48, min(128, screen_height // 16))
    picture = QPixmap(side, side)
    picture.fill(Qt.GlobalColor.transparent)
    middle, violet = QPointF(side / 2, side / 2), colors().accent
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_box(
            painter,
            around(middle, side - 5, side - 5),
            faded(violet, 0.2),
            violet,
            3,
            side / 2 - 2.5,
        )
        draw_box(painter, around(middle, 7, 7), violet, colors().card, 1, 3.5)
    return QCursor(picture)
