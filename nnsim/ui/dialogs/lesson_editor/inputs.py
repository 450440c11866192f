"""The editor's fields. Each reports every keystroke, so that the preview follows the typing."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QPushButton, QSizePolicy

from nnsim.ui.widgets.controls import escape_mnemonics, set_accessible

_EMPTY_BOXES = """
    QMenu::indicator:non-exclusive:unchecked { border: 1px solid gray; border-radius: 3px }
"""


class LineInput(QLineEdit):
    edited = Signal(str)

    def __init__(self, name: str, tip: str, most: int = 120) -> None:
        super().__init__(maxLength=most)
        set_accessible(self, name, tip)
        self.textEdited.connect(self.edited)

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)


class LinesInput(QPlainTextEdit):
    edited = Signal(str)

    def __init__(self, name: str, tip: str, lines: int, hint: str = "") -> None:
        super().__init__(tabChangesFocus=True, placeholderText=hint)
        set_accessible(self, name, tip)
        self._lines = lines
        self.document().setDocumentMargin(1)
        self.textChanged.connect(lambda: self.edited.emit(self.text()))

    def text(self) -> str:
        """Unlike `toPlainText`, it keeps no-break spaces."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def show_text(self, text: str) -> None:
        if text != self.text():
            with QSignalBlocker(self):
                self.setPlainText(text)

    def sizeHint(self) -> QSize:
        return QSize(100, self._lines * self.fontMetrics().lineSpacing() + 12)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class _LastingMenu(QMenu):
    """It stays open while entries are ticked."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._tick():
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Space or not self._tick():
            super().keyPressEvent(event)

    def _tick(self) -> bool:
        action = self.activeAction()
        if action and action.isCheckable() and action.isEnabled():
            action.trigger()
            return True
        return False


class ChecksButton(QPushButton):
    """Chooses a few of many names, in the order in which they are ticked."""

    chosen = Signal(object)
    """The names, or whatever stands for the shortcut that was picked."""

    def __init__(self, name: str, tip: str, most: int = 1000) -> None:
        super().__init__(autoDefault=False)
        set_accessible(self, name, tip)
        self.setStyleSheet("QPushButton { text-align: left; padding: 3px 7px }")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.list = _LastingMenu(self)
        self.list.setStyleSheet(_EMPTY_BOXES)
        self.setMenu(self.list)
        self._most = most
        self._ticked: list[str] = []
        self._offered: object = None

    def show_choice(
        self,
        ticked: Sequence[str] | None,
        titles: Mapping[str, str],
        shortcuts: Mapping[str, list[str] | None],
    ) -> None:
        """`shortcuts` head the menu, and name whole choices such as "None"."""
        self._ticked = list(ticked or ())
        titles = {**titles, **{name: name for name in self._ticked if name not in titles}}
        if (titles, shortcuts) != self._offered and not self.list.isVisible():
            self._offered = titles, shortcuts
            self.list.clear()
            for text, choice in shortcuts.items():
                self.list.addAction(text, partial(self.chosen.emit, choice))
            self.list.addSeparator()
            for name, title in titles.items():
                entry = self.list.addAction(escape_mnemonics(title), partial(self._toggle, name))
                entry.setCheckable(True)
                entry.setData(name)
        for entry in self.list.actions():
            if entry.isCheckable():
                entry.setChecked(entry.data() in self._ticked)
                entry.setEnabled(entry.isChecked() or len(self._ticked) < self._most)
        listed = ", ".join(titles[name] for name in self._ticked)
        named = (text for text, choice in shortcuts.items() if choice == ticked)
        self.setText(" " + escape_mnemonics(listed or next(named, next(iter(shortcuts)))))

    def _toggle(self, name: str) -> None:
        others = [each for each in self._ticked if each != name]
        self.chosen.emit(others if name in self._ticked else [*others, name])
