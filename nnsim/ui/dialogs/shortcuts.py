"""Every shortcut on one sheet, read from the menus so that it is never out of date."""

import re
from collections.abc import Iterator

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QMainWindow,
    QMenu,
    QScrollArea,
    QStyle,
    QWidget,
)

from nnsim.ui.widgets.controls import as_widget, column, heading, label, row

_MOUSE = [
    ("Click", "Add a point, type a weight"),
    ("Right-click", "Add one of the other class"),
    ("Drag", "Move a point, grip or weight"),
    ("Drag the loss", "Rewind"),
    ("Wheel, pinch", "Zoom"),
    ("Middle-drag", "Pan, as two fingers do"),
]
_CONTROLS = [
    ("Tab", "Go to the next control"),
    ("Enter", "Press it"),
    ("Up, Down", "Change its value"),
    ("1 to 9, 0", "Choose the class"),
]
_SPELLED_OUT = {".": "Period"}
_COLUMNS = 3
_SHARE_OF_SCREEN = 0.94


class ShortcutSheet(QDialog):
    def __init__(self, window: QMainWindow, content: QWidget) -> None:
        """While it is magnified, the `content` with its own menus is no child of the window."""
        super().__init__(window)
        self.setWindowTitle("Shortcuts")
        found = [*window.findChildren(QMenu), *content.findChildren(QMenu)]
        menus = {menu.menuAction(): menu for menu in found}

        def keyed(menu: QMenu) -> Iterator[tuple[str, str]]:
            for action in menu.actions():
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                if action in menus:
                    prefix = action.text().replace("&", "")
                    yield from (
                        (key, f"{prefix}: {text.lower()}") for key, text in keyed(menus[action])
                    )
                elif keys and not keys.isdigit():
                    # Undo and Redo name the latest change, which this sheet would not follow.
                    text = re.sub(r"^(Undo|Redo) .*", r"\1", action.text().replace("&", ""))
                    yield keys, text.rstrip("…")

        groups = [("Mouse", _MOUSE), ("Controls", _CONTROLS)]
        groups += [
            (a.text().replace("&", ""), list(keyed(menus[a]))) for a in window.menuBar().actions()
        ]
        self._sheet = as_widget(_in_columns([group for group in groups if group[1]]))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(self._sheet)
        self.setLayout(column(scroll))

    def showEvent(self, event: QShowEvent) -> None:
        """All of it, unless large text makes it too large for the screen. It then scrolls."""
        if not event.spontaneous():
            room = self.screen().availableGeometry().size() * _SHARE_OF_SCREEN
            scroll_bar = QSize(self.style().pixelMetric(QStyle.PixelMetric.PM_ScrollBarExtent), 0)
            self.resize((self._sheet.sizeHint() + scroll_bar).boundedTo(room))
        super().showEvent(event)


def _in_columns(groups: list[tuple[str, list[tuple[str, str]]]]) -> QHBoxLayout:
    """Titled lists of keys and what they do. Each goes in the column where its middle falls."""
    grids = [QGridLayout() for _ in range(_COLUMNS)]
    all_lines, lines_before = sum(len(entries) + 1 for _, entries in groups), 0
    for title, entries in groups:
        grid = grids[int(_COLUMNS * (lines_before + len(entries) / 2) / all_lines)]
        lines_before += len(entries) + 1
        first = grid.rowCount()
        grid.addWidget(heading(title), first, 0)
        for line, (keys, text) in enumerate(entries, start=first + 1):
            grid.addWidget(label(_SPELLED_OUT.get(keys, keys), bold=True), line, 0)
            grid.addWidget(label(text), line, 1)
        grid.setRowMinimumHeight(grid.rowCount(), 6)
        grid.setVerticalSpacing(2)
    layout = row(*(column(grid, None) for grid in grids), gap=10)
    layout.setContentsMargins(14, 14, 14, 10)
    return layout
