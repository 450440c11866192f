"""Labels, buttons and rows of choices. Their text is never read as markup."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from nnsim.ui.theme import colors, font, icon

Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | int | None
"""In a row or column, a number is a spacing in pixels, and None is a stretch."""


def set_accessible(widget: Widget, name: str, tip: str = "", variant: str = "") -> Widget:
    """Sets the accessible name, the tooltip, and the `variant` that style.qss selects on."""
    widget.setAccessibleName(name)
    if tip:
        widget.setToolTip(f"<p>{html.escape(tip)}</p>")
        widget.setAccessibleDescription(tip)
    if variant:
        widget.setProperty("variant", variant)
    return widget


def restyle(widget: QWidget, variant: str) -> None:
    if widget.property("variant") != variant:
        widget.setProperty("variant", variant)
        widget.style().polish(widget)


class ElidingLabel(QLabel):
    """One line that gives way to its neighbors, and then ends in “…”, not in half a digit."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        room, role = self.contentsRect(), self.foregroundRole()
        # The text's width is rounded, so one that just fits can be a fraction wider than the room.
        widest = room.width() + 1
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, widest)
        with QPainter(self) as painter:
            self.style().drawItemText(
                painter, room, self.alignment(), self.palette(), self.isEnabled(), text, role
            )


def label(
    text: str = "", variant: str = "", size: int = 13, bold: bool = False, elides: bool = False
) -> QLabel:
    widget = ElidingLabel() if elides else QLabel(textFormat=Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setFont(font(size, bold, digits=False))
    widget.setProperty("variant", variant)
    widget.setProperty("textSize", size)  # so that a dialog's labels grow in proportion
    return widget


def heading(text: str) -> QLabel:
    return label(text.upper(), "heading", 12, bold=True)


def button(
    text: str, tip: str, action: Callable[[], object] | None = None, variant: str = ""
) -> QPushButton:
    widget = set_accessible(QPushButton(escape_mnemonics(text)), text, tip, variant)
    # A click leaves the keyboard where it was; Tab still reaches the button.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(False)
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def escape_mnemonics(text: str) -> str:
    """Escapes &, which buttons and menus would take for a mnemonic."""
    return text.replace("&", "&&")


def shortened(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def row(*parts: Part, gap: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, gap)
    return layout


def column(*parts: Part, gap: int = 6) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, gap)
    return layout


def as_widget(layout: QLayout) -> QWidget:
    """A layout as a widget, which can be hidden as a whole."""
    box = QWidget()
    box.setLayout(layout)
    return box


def _fill(layout: QBoxLayout, parts: Sequence[Part], gap: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)


class IconButton(QPushButton):
    def __init__(self, picture: str, name: str, tip: str, side: int = 30, variant: str = "flat"):
        super().__init__()
        set_accessible(self, name, tip, variant)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedSize(side, side)
        self.setIconSize(QSize(min(22, side - 8), min(22, side - 8)))
        self.show_picture(picture)

    def show_picture(self, picture: str) -> None:
        self._icon_name = picture
        on_dark = self.property("variant") == "play"
        self.setIcon(icon(picture, colors().card if on_dark else colors().muted))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.show_picture(self._icon_name)
        super().changeEvent(event)


@dataclass(frozen=True)
class Segment:
    key: str
    text: str
    tip: str
    picture: QIcon | None = None


class Segments(QFrame):
    """A segmented control: a row of buttons, of which one is checked."""

    chosen = Signal(str)

    def __init__(self, name: str, segments: Sequence[Segment] = (), size: int = 12) -> None:
        super().__init__()
        set_accessible(self, name, variant="segments")
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.buttons: dict[str, QPushButton] = {}
        self._row, self._size = row(gap=0), size
        self._segments: tuple[Segment, ...] = ()
        self._checked_key = ""
        self._row.setContentsMargins(2, 2, 2, 2)
        self.setLayout(self._row)
        self.offer(segments)

    def offer(self, segments: Sequence[Segment]) -> None:
        if tuple(segments) == self._segments:
            return
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self._segments, self.buttons = tuple(segments), {}
        for segment in segments:
            widget = self.buttons[segment.key] = button(
                segment.text, segment.tip, variant="segment"
            )
            widget.setAccessibleName(segment.text or segment.tip)
            widget.setFont(font(self._size, bold=True, digits=False))
            widget.setCheckable(True)
            widget.setMinimumHeight(2 * self._size - 1 + 3 * (self._size - 12))
            if segment.picture:
                widget.setIcon(segment.picture)
                widget.setIconSize(QSize(13, 13))
            widget.clicked.connect(lambda _=False, key=segment.key: self._on_click(key))
            self._row.addWidget(widget)
        self.show_choice(self._checked_key)

    def show_choice(self, key: str) -> None:
        self._checked_key = key
        for each, widget in self.buttons.items():
            widget.setChecked(each == key)

    def _on_click(self, key: str) -> None:
        self.show_choice(self._checked_key)  # the document may refuse the choice
        self.chosen.emit(key)


class PlusMinus(QFrame):
    """A count between a − and a + button."""

    def __init__(
        self, thing: str, change: Callable[[int], None], parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        set_accessible(self, thing, variant="segments")
        one = f"{'an' if thing[0] in 'aeiou' else 'a'} {thing}"
        self.fewer = button("−", f"Remove {one}.", partial(change, -1), "segment")
        self.more = button("+", f"Add {one}.", partial(change, 1), "segment")
        self.count = label(size=12, bold=True)
        self.count.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for each, verb in ((self.fewer, "Remove"), (self.more, "Add")):
            each.setAccessibleName(f"{verb} {one}")
            each.setFont(font(14, bold=True))
            each.setStyleSheet("padding: 0")
            each.setFixedHeight(22)
        self.setLayout(row(self.fewer, self.count, self.more, gap=0))

    def show_count(self, text: str, narrow: bool = False) -> None:
        self.count.setText(text)
        self.count.setVisible(not narrow)
        for each in (self.fewer, self.more):
            each.setFixedWidth(17 if narrow else 26)
        self.adjustSize()
