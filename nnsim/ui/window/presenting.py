"""Full screen for the lecture hall, and the size of the text."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from nnsim.ui import theme
from nnsim.ui.window.main_window import MainWindow
from nnsim.ui.window.pointer import PointerWatcher, halo

TEXT_SIZES = {"Normal": 1.0, "Large": 1.25, "Larger": 1.5, "Largest": 2.0}


class _Curtain(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class Presenter(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._presenting = window, False
        self._state = window.windowState()
        self._enlarged_before = ""
        self._curtain = _Curtain(window)
        self._curtain.hide()
        self.pointer = PointerWatcher(window.session, window, window.magnifier.content)
        window.session.changed.connect(self._follow)
        theme.set_text_scale(TEXT_SIZES[self.text_size])
        self._magnify()

    @property
    def escape_shrinks(self) -> bool:
        """Esc takes back what was done last: enlarging a view, or starting to present."""
        view_state = self._window.session.view
        if not view_state.presenting:
            return bool(view_state.enlarged or view_state.views)
        # A lesson that fills the screen with one view by enlarging it has not made Esc do less.
        by_lesson = self._window.lesson_player.enlarged
        return view_state.enlarged not in ("", self._enlarged_before, by_lesson)

    def toggle(self) -> None:
        self._window.session.set_view(presenting=not self._presenting)

    def page(self, by: int) -> None:
        """A press of the clicker. On a blank screen it only brings the picture back."""
        if not self.lift_curtain():
            self.pointer.rest()
            self._window.lesson_player.page(by)

    def blank(self) -> None:
        if not self.lift_curtain():
            self._window.session.transport.pause()
            self._curtain.setGeometry(self._window.rect())
            self._curtain.show()
            self._curtain.raise_()

    def lift_curtain(self) -> bool:
        """Returns whether the screen was blank."""
        was_blank = self._curtain.isVisible()
        self._curtain.hide()
        return was_blank

    @property
    def text_size(self) -> str:
        stored = self._window.preferences.value("text-size", "Normal", str)
        return str(stored) if stored in TEXT_SIZES else "Normal"

    def set_text_size(self, name: str) -> None:
        self._window.preferences.setValue("text-size", name)
        theme.set_text_scale(TEXT_SIZES[self.text_size])
        self._magnify()

    def _follow(self) -> None:
        window, session = self._window, self._window.session
        presenting = session.view.presenting
        if session.transport.playing or not presenting:
            self._curtain.hide()
        if presenting == self._presenting:
            return
        self._presenting, self._enlarged_before = presenting, session.view.enlarged
        window.menuBar().setVisible(not presenting)
        if presenting:
            self._state = window.windowState()
            QApplication.setOverrideCursor(halo(window.screen().size().height()))
            self.pointer.watch()
        else:
            QApplication.restoreOverrideCursor()
            self.pointer.stop()
        window.setWindowState(Qt.WindowState.WindowFullScreen if presenting else self._state)
        self._magnify()

    def _magnify(self) -> None:
        magnifier = self._window.magnifier
        if self._presenting:
            magnifier.fill()
        else:
            magnifier.magnify(TEXT_SIZES[self.text_size])
        magnifier.content.setFocus()  # else the first button would take the keyboard
