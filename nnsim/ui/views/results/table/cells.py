"""A grid that takes keys as a spreadsheet does."""

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from nnsim.teaching.names import class_names
from nnsim.ui.plotting.painting import draw_box, text_width
from nnsim.ui.theme import colors, faded, font
from nnsim.ui.views.results.table.model import MAX_STRETCHED, Index, PointsModel
from nnsim.ui.widgets.controls import set_accessible

_Key, _Standard = Qt.Key, QKeySequence.StandardKey
_MOVES = (_Key.Key_Left, _Key.Key_Right, _Key.Key_Up, _Key.Key_Down)
_ENTERS = (_Key.Key_Return, _Key.Key_Enter)


class _CellDelegate(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        return set_accessible(
            QLineEdit(parent), "Cell", "Enter keeps this, and Esc drops it.", "inline"
        )

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        # Training refreshes the table several times a second, which must not disturb the typing.
        if editor.property("first") is None:
            editor.setProperty("first", index.data(Qt.ItemDataRole.EditRole) or "")
            editor.setProperty("text", editor.property("first"))

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Qt would take Enter in a later turn, by when the table may have dropped the editor."""
        is_press = event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() in _ENTERS:
            self.commitData.emit(editor)
            self.closeEditor.emit(editor, QAbstractItemDelegate.EndEditHint.SubmitModelCache)
            return True
        return super().eventFilter(editor, event)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        current = option.state & QStyle.StateFlag.State_HasFocus
        option.state &= ~QStyle.StateFlag.State_HasFocus
        super().paint(painter, option, index)
        if option.state & QStyle.StateFlag.State_Selected:  # its whole row is tinted already
            painter.fillRect(option.rect, faded(colors().accent, 0.12))
        if current:
            box = option.rect.toRectF().adjusted(1, 1, -1, -1)
            draw_box(painter, box, edge=colors().accent, width=2, radius=0)


class CellGrid(QTableView):
    copy_requested = Signal()
    paste_requested = Signal()

    def __init__(self, points: PointsModel) -> None:
        super().__init__()
        tip = "Type over a cell to change a point (x, y), or in the last row to add one."
        set_accessible(self, "Table of points", tip)
        self._points, self._entry_column = points, -1
        self._next_cell: tuple[int, int] | None = None
        self.setModel(points)
        self.setItemDelegate(_CellDelegate(self))
        self.setFont(font(13))
        self.setIconSize(QSize(11, 11))
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(24)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        # To paint itself, a header would ask about every row of a selected column.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(points, self))
        points.rowsInserted.connect(self._move_down, Qt.ConnectionType.QueuedConnection)
        points.modelReset.connect(self._size_columns)
        self._size_columns()

    def set_presenting(self, presenting: bool) -> None:
        """Then numbers are short, and there is no column of ticks if no point is held out."""
        points = self._points
        if presenting != points.short_numbers:
            points.short_numbers = presenting
            self._size_columns()
        unused = presenting and not points.run.points.held_out.any()
        for j in range(points.columnCount()):
            self.setColumnHidden(j, unused and j == points.flag)

    def _size_columns(self) -> None:
        header, modes, points = self.horizontalHeader(), QHeaderView.ResizeMode, self._points
        few = len(points.titles) <= MAX_STRETCHED
        header.setSectionResizeMode(modes.Stretch if few else modes.Interactive)
        header.setStretchLastSection(not few)
        run, face = points.run, font(13, digits=False)
        # A class has its mark before it, and as a prediction perhaps a cross after it.
        widest_class = max(
            (text_width(name[:24], face) + 32 for name in class_names(run)), default=0
        )
        rows = np.unique(np.linspace(0, points.rowCount() - 1, 12).astype(int)).tolist()
        for j in range(len(points.titles)):
            title = points.headerData(j, Qt.Orientation.Horizontal)
            widths = [text_width(line, face) + 13 for line in title.split("\n")]
            if j >= run.points.x.shape[1] and j != points.flag and widest_class:
                widths.append(widest_class + 12 * (j > points.flag))
            else:
                cells = (points.data(points.index(i, j)) or "" for i in rows)
                widths.append(text_width(max(cells, key=len), font(13)) + 14)
            self.setColumnWidth(j, round(max(widths)))

    def event(self, event: QEvent) -> bool:
        # Single keys are shortcuts of the window. Here they are typing, except for Space.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            typing = not control and event.text().strip() and event.text().isprintable()
            clipboard = event.matches(_Standard.Copy) or event.matches(_Standard.Paste)
            if typing or clipboard or event.key() in (*_MOVES, _Key.Key_PageUp, _Key.Key_PageDown):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.matches(_Standard.Copy):
            self.copy_requested.emit()
        elif event.matches(_Standard.Paste):
            self.paste_requested.emit()
        elif event.key() in _ENTERS and index.isValid():
            flags = index.flags()
            if flags & Qt.ItemFlag.ItemIsUserCheckable:
                held = self._points.run.points.held_out[index.row()]
                self._points.setData(index, "no" if held else "yes")
            elif flags & Qt.ItemFlag.ItemIsEditable:
                self.edit(index)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt would answer typing on a read-only cell by searching every row for that text."""

    def commitData(self, editor: QWidget) -> None:
        if editor.property("text") != editor.property("first"):
            super().commitData(editor)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """After Tab, Tab, Enter, the next row starts where this one did."""
        hints, index = QAbstractItemDelegate.EndEditHint, self.currentIndex()
        start = self._entry_column if 0 <= self._entry_column < index.column() else index.column()
        self._entry_column = start if hint == hints.EditNextItem else -1
        super().closeEditor(editor, hint)
        if hint == hints.SubmitModelCache:
            self._next_cell = index.row() + 1, start
            self._move_down()

    def currentChanged(self, current: Index, previous: Index) -> None:
        self._next_cell = None
        super().currentChanged(current, previous)

    def _move_down(self) -> None:
        """After Enter in the blank row, the next row exists only once the point is added."""
        if self._next_cell and self._points.hasIndex(*self._next_cell):
            self.setCurrentIndex(self._points.index(*self._next_cell))
