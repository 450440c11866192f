"""The points, a row each, and a blank row below. Only the rows on screen are worked out."""

import html
import math
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor

from nnsim.data.targets import number_name
from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.teaching.names import class_names
from nnsim.teaching.numbers import NO_NUMBER, significant
from nnsim.ui.plotting.painting import LEFT, RIGHT
from nnsim.ui.plotting.symbols import class_icon
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import shortened
from nnsim.viewmodels.tabs.point_cells import flag_column, predictions, titles

Index = QModelIndex | QPersistentModelIndex

_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag
_DISPLAY, _EDIT, _CHECK = _Role.DisplayRole, _Role.EditRole, _Role.CheckStateRole
_ALIGNMENT, _DECORATION = _Role.TextAlignmentRole, _Role.DecorationRole
_FOREGROUND, _BACKGROUND = _Role.ForegroundRole, _Role.BackgroundRole
_READ_ONLY = _Flag.ItemIsEnabled | _Flag.ItemIsSelectable
_EDITABLE, _CHECKABLE = _READ_ONLY | _Flag.ItemIsEditable, _READ_ONLY | _Flag.ItemIsUserCheckable
_ROWS_PER_BLOCK = 64

MAX_STRETCHED = 5
"""Up to this many columns share the width. More are made as narrow as they can be."""


class PointsModel(QAbstractTableModel):
    edit_requested = Signal(int, int, str)
    """A row, a column and the text that is wanted there."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._set_run(run)
        self.selected = np.zeros(len(run.points), dtype=bool)
        self._selection: tuple[int, ...] = ()
        self.short_numbers = False

    def show(self, run: Run, selection: tuple[int, ...]) -> None:
        points, old = run.points, self.run.points
        if points.columns.inputs != old.columns.inputs or titles(points) != self.titles:
            self.beginResetModel()
            self._set_run(run)
            self.selected, self._selection = points.among(selection), selection
            self.endResetModel()
            return
        # Rows come and go at the end, so that the current cell keeps its place.
        if len(points) > len(old):
            self.beginInsertRows(QModelIndex(), len(old) + 1, len(points))
        elif len(points) < len(old):
            self.beginRemoveRows(QModelIndex(), len(points) + 1, len(old))
        if points is not old or selection is not self._selection:
            self.selected, self._selection = points.among(selection), selection
        self._set_run(run)
        if len(points) != len(old):
            (self.endInsertRows if len(points) > len(old) else self.endRemoveRows)()
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(points))
        self.dataChanged.emit(self.index(0, 0), self.index(len(points), len(self.titles) - 1))

    def _set_run(self, run: Run) -> None:
        self.run, self.titles, self._classes = run, titles(run.points), class_names(run)
        self._count, self._inputs = len(run.points), len(run.points.columns.inputs)
        self.flag = flag_column(run.points)
        self._predicted: dict[int, Floats] = {}

    def rowCount(self, parent: Index | None = None) -> int:
        return self._count + 1

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _DISPLAY and orientation == Qt.Orientation.Vertical:
            return str(section + 1) if section < self._count else "new"
        if role == _DISPLAY:
            title = shortened(self.titles[section], 30)
            if len(self.titles) > MAX_STRETCHED:
                return "\n".join(title.split(" ", 2))
            return title.replace(" (", "\n(", 1)
        if role == _Role.ToolTipRole and orientation == Qt.Orientation.Horizontal:
            return f"<p>{html.escape(self.titles[section])}</p>"
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.column() < self.flag:
            return _EDITABLE
        return (
            _CHECKABLE if index.column() == self.flag and index.row() < self._count else _READ_ONLY
        )

    def data(self, index: Index, role: int = 0) -> Any:
        i, j = index.row(), index.column()
        is_class = bool(self._classes) and j >= self._inputs
        if role == _ALIGNMENT:
            return LEFT if is_class else RIGHT
        if i >= self._count:
            return None
        if role == _BACKGROUND:
            return QColor(colors().accent_pale) if self.selected[i] else None
        if j == self.flag:
            held = Qt.CheckState.Checked if self.run.points.held_out[i] else Qt.CheckState.Unchecked
            return held if role == _CHECK else None
        if role in (_DISPLAY, _EDIT):
            return self._text(i, j, is_class, exact=role == _EDIT)
        if role == _DECORATION and is_class and not math.isnan(label := self._value(i, j)):
            return class_icon(int(label), colors())
        if role == _FOREGROUND and j > self.flag:
            return QColor(colors().bad if is_class and self._is_wrong(i, j) else colors().muted)
        return None

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        """Only emits the request. The cell changes when the document does."""
        if role == _CHECK:
            value = "yes" if Qt.CheckState(value) == Qt.CheckState.Checked else "no"
        self.edit_requested.emit(index.row(), index.column(), value)
        return True

    def _text(self, i: int, j: int, is_class: bool, exact: bool) -> str:
        value = self._value(i, j)
        if not math.isfinite(value):
            return NO_NUMBER
        if is_class:
            return self._classes[int(value)] + "  ✗" * self._is_wrong(i, j)
        digits = 3 if self.short_numbers else 5 if j > self.flag else 8
        return number_name(value) if exact else significant(value, digits)

    def _is_wrong(self, i: int, j: int) -> bool:
        return j > self.flag and self._value(i, j) != self._value(i, self._inputs)

    def _value(self, i: int, j: int) -> float:
        points = self.run.points
        if j < self.flag:
            return float(points.x[i, j] if j < self._inputs else points.y[i, j - self._inputs])
        start = i - i % _ROWS_PER_BLOCK
        if start not in self._predicted:
            self._predicted[start] = predictions(self.run, slice(start, start + _ROWS_PER_BLOCK))
        return float(self._predicted[start][i - start, j - self.flag - 1])
