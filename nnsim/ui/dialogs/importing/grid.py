"""The first rows of a table, coloured to show the inputs, the target and the rows left out."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from nnsim.data.tables.preview import Preview
from nnsim.data.tables.rows import Row
from nnsim.ui.plotting.painting import LEFT, RIGHT, text_width
from nnsim.ui.theme import colors, faded, font
from nnsim.ui.widgets.controls import set_accessible, shortened

_Role = Qt.ItemDataRole
_Index = QModelIndex | QPersistentModelIndex


class _PreviewModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.titles: list[str] = []
        self.rows: Sequence[Row] = ()
        self._uses: dict[int, str] = {}
        self._numeric: set[int] = set()
        self._left_out: set[int] = set()

    def show(self, preview: Preview, rows: Sequence[Row]) -> None:
        self.beginResetModel()
        self.rows, self._uses, self._numeric, self._left_out = rows, {}, set(), set()
        self.titles = ["As written"] * max((len(cells) for _, cells in rows), default=0)
        if (table := preview.table) and (chosen := preview.selection):
            self._uses = dict.fromkeys(chosen.inputs, "input")
            self._uses |= dict.fromkeys(chosen.targets, "target")
            self._uses |= dict.fromkeys({*chosen.inputs} & {*chosen.targets}, "input and target")
            self._numeric = {j for j, each in enumerate(table.columns) if each.numbers is not None}
            self._left_out = {line for line, _ in preview.left_out}
            self.titles = [
                f"{shortened(name, 28)}\n{self._uses.get(j, 'not used')}"
                for j, name in enumerate(table.names)
            ]
        self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != _Role.DisplayRole:
            return None
        across = orientation == Qt.Orientation.Horizontal
        return self.titles[section] if across else str(self.rows[section][0])

    def data(self, index: _Index, role: int = 0) -> Any:
        (line, cells), j = self.rows[index.row()], index.column()
        if role == _Role.DisplayRole:
            return cells[j][:300].replace("\t", " → ") if j < len(cells) else ""
        if role == _Role.TextAlignmentRole:
            return RIGHT if j in self._numeric else LEFT
        if role == _Role.ForegroundRole and line in self._left_out:
            return QColor(colors().bad)
        if role == _Role.ForegroundRole and self._uses and j not in self._uses:
            return QColor(colors().muted)
        if role == _Role.BackgroundRole and line in self._left_out:
            return faded(colors().bad, 0.1)
        if role == _Role.BackgroundRole and j in self._uses:
            target = self._uses[j] != "input"
            return QColor(colors().accent_pale) if target else faded(colors().positive, 0.08)
        return None


class PreviewGrid(QTableView):
    def __init__(self) -> None:
        super().__init__()
        tip = "The first rows as they were understood, by line number. Red rows are left out."
        set_accessible(self, "Preview", tip)
        self._rows = _PreviewModel()
        self._rows.setParent(self)
        self.setModel(self._rows)
        self.setFont(font(13))
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(24)

    def show_rows(self, preview: Preview, only_left_out: bool) -> None:
        model = self._rows
        model.show(preview, preview.left_out if only_left_out else preview.rows)
        self.horizontalHeader().setStretchLastSection(len(model.titles) == 1)
        self.ensurePolished()
        for j, title in enumerate(model.titles):
            texts = [*title.split("\n"), *(c[j] for _, c in model.rows[:20] if j < len(c))]
            widest = text_width(max(texts, key=len)[:28], self.font())
            self.setColumnWidth(j, max(72, round(widest) + 22))
