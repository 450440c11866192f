"""Full screen for the lecture hall, and the size of the text."""

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QCursor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from nnsim.ui.plotting.painting import around, draw_box
from nnsim.ui.theme import colors, faded
from nnsim.ui.window.main_window import MainWindow

TEXT_SIZES = {"Normal": 1.0, "Large": 1.25, "Larger": 1.5, "Largest": 2.0}

# A presentation is laid out for this many pixels across, and magnified to fill the screen.
_WIDTH, _WIDTH_WITH_LESSON = 940, 1120


class _Curtain(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class Presenter(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._presenting, self._factor = window, False, 0.0
        self._state = window.windowState()
        self._enlarged_before = ""
        self._curtain = _Curtain(window)
        window.session.changed.connect(self._follow)
        self._follow()

    @property
    def escape_shrinks(self) -> bool:
        """Esc takes back what was done last: enlarging a view, or starting to present."""
        view_state, teaching = (
            self._window.session.view,
            self._window.lesson_player.lesson is not None,
        )
        if view_state.presenting and (teaching or view_state.enlarged == self._enlarged_before):
            return False
        return bool(view_state.enlarged)

    def toggle(self) -> None:
        self._window.session.set_view(presenting=not self._presenting)

    def blank(self) -> None:
        """Until it is asked again, or anything else happens."""
        blank, session = self._curtain.isVisible(), self._window.session

        def draw_curtain() -> None:
            self._curtain.setGeometry(self._window.rect())
            self._curtain.setVisible(not blank)
            self._curtain.raise_()

        session.transport.pause()
        session.queue.when_idle(draw_curtain)

    @property
    def text_size(self) -> str:
        stored = self._window.preferences.value("text-size", "Normal", str)
        return str(stored) if stored in TEXT_SIZES else "Normal"

    def set_text_size(self, name: str) -> None:
        self._window.preferences.setValue("text-size", name)
        self._factor = 0.0
        self._follow()

    def _follow(self) -> None:
        window = self._window
        presenting = window.session.view.presenting
        self._curtain.hide()
        if presenting != self._presenting:
            self._enlarged_before = window.session.view.enlarged
            self._presenting, self._factor = presenting, 0.0
            window.menuBar().setVisible(not presenting)
            if presenting:
                self._state = window.windowState()
                QApplication.setOverrideCursor(_halo(window.screen().size().height()))
            else:
                QApplication.restoreOverrideCursor()
            window.setWindowState(Qt.WindowState.WindowFullScreen if presenting else self._state)
        factor = self._factor or TEXT_SIZES[self.text_size]
        if presenting:
            width = _WIDTH_WITH_LESSON if window.lesson_player.lesson else _WIDTH
            screen = window.screen().size()
            factor = max(1.0, min(screen.width() / width, screen.height() / 660))
        if factor != self._factor:
            self._factor = factor
            window.magnifier.magnify(factor)
            window.magnifier.content.setFocus()  # else the first button would take the keyboard


def _halo(screen_height: int) -> QCursor:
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
