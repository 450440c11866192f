"""Every shortcut on one sheet, read from the menus so that it is never out of date."""

import re
from collections.abc import Iterator

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QMainWindow, QMenu, QWidget

from nnsim.ui.widgets.controls import column, heading, label, row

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
_LINES_IN_A_COLUMN = 32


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
        grids, line = [QGridLayout()], 0
        for title, entries in filter(lambda group: group[1], groups):
            if line + len(entries) > _LINES_IN_A_COLUMN:
                grids.append(QGridLayout())
                line = 0
            grids[-1].addWidget(heading(title), line, 0)
            for line, (keys, text) in enumerate(entries, start=line + 1):  # noqa: B020
                grids[-1].addWidget(label(_SPELLED_OUT.get(keys, keys), bold=True), line, 0)
                grids[-1].addWidget(label(text), line, 1)
            grids[-1].setRowMinimumHeight(line + 1, 6)
            grids[-1].setVerticalSpacing(2)
            line += 2
        layout = row(*(column(grid, None) for grid in grids), gap=10)
        layout.setContentsMargins(14, 14, 14, 10)
        self.setLayout(layout)
