"""Types, copies and pastes exact points. Its selected rows are the canvas's selected points."""

import numpy as np
from PySide6.QtCore import QItemSelectionModel
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from nnsim.data.messages import comma_list
from nnsim.data.tables.csv_text import to_csv
from nnsim.data.tables.pasted import PasteTarget, pasted_cells
from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.teaching.numbers import counted
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.views.results.table.cells import CellGrid
from nnsim.ui.views.results.table.model import PointsModel
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import button, column, label, set_accessible
from nnsim.viewmodels.tabs.point_cells import cells_of, write_cells


class TableView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._refreshing = session, False
        self._selection: tuple[int, ...] = ()
        self.model = PointsModel(session.run)
        self.model.setParent(self)
        self.cells = CellGrid(self.model)
        self.count = label(variant="muted", size=12, elides=True)
        set_accessible(self.count, "Number of points")
        self.count.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        add = button("Add a point", "Type a new point into the last row.", self._start_row, "flat")
        self.remove = button("Delete", "Remove the selected points (Del).", self._remove, "flat")
        tip = "Copy the selected cells, or with no selection the whole table."
        copy = button("Copy", tip, self._copy, "flat")
        tip = "Paste over the cells from the selected one on, or with no selection as new points."
        paste = button("Paste", tip, self._paste, "flat")
        tools = ControlRow(session, self.count, add, self.remove, copy, paste)
        self.setLayout(column(self.cells, tools, gap=3))
        self.model.edit_requested.connect(self._write_typed)
        self.cells.copy_requested.connect(self._copy)
        self.cells.paste_requested.connect(self._paste)
        self.cells.selectionModel().selectionChanged.connect(self._select)
        ViewUpdater(self, session, self._refresh, interval=0.4)
        ViewUpdater(self, session, self._refresh_if_points_changed)

    def _refresh_if_points_changed(self) -> None:
        """Edits go by row number, so the rows must be current even when predictions lag."""
        if self._session.run.points is not self.model.run.points:
            self._refresh()

    def _refresh(self) -> None:
        run, selection = self._session.run, self._session.view.selection
        self._refreshing = True
        self.model.show(run, selection)
        if selection != self._selection:
            self._selection = selection
            self._go_to_selection()
        self._refreshing = False
        self.cells.set_presenting(self._session.view.presenting or self._session.view.figure)
        self.remove.setEnabled(bool(selection))
        chosen = f", {len(selection):,} selected" if selection else ""
        self.count.setText(counted(len(run.points), "point") + chosen)

    def _go_to_selection(self) -> None:
        """The model tints the selected rows, since Qt's selection is slow with many ranges."""
        self.cells.clearSelection()
        if self._selection:
            at = int(np.searchsorted(self._session.run.points.ids, self._selection[-1]))
            index = self.model.index(at, max(0, self.cells.currentIndex().column()))
            stay = QItemSelectionModel.SelectionFlag.NoUpdate
            self.cells.selectionModel().setCurrentIndex(index, stay)
            self.cells.scrollTo(index)

    def _select(self) -> None:
        if self._refreshing:
            return
        ids = self.model.run.points.ids
        chosen = np.zeros(len(ids), dtype=bool)
        for block in self.cells.selectionModel().selection().toList():
            chosen[block.top() : block.bottom() + 1] = True
        self._selection = tuple(ids[chosen].tolist())
        self._session.set_view(selection=self._selection)

    def _start_row(self) -> None:
        index = self.model.index(self.model.rowCount() - 1, 0)
        self.cells.setFocus()
        self.cells.setCurrentIndex(index)
        self.cells.scrollTo(index)
        self.cells.edit(index)

    def _remove(self) -> None:
        ids = self._session.view.selection
        self._session.queue.edit_points(
            "Remove points", lambda run: changes.remove_points(run, ids)
        )

    def _new_row_defaults(self) -> list[float]:
        """A new point starts in the canvas's slice, with the class that a click would add."""
        view_state, points = self._session.view, self._session.run.points
        inputs = view_state.plane.others if view_state.plane.is_slice else [0.0] * points.x.shape[1]
        label = min(view_state.label, max(0, len(points.columns.classes) - 1))
        return [*inputs, *[label] * points.y.shape[1]]

    def _write_typed(self, top: int, left: int, text: str) -> None:
        session, defaults = self._session, self._new_row_defaults()
        classes = session.run.points.columns.classes
        adds = top >= len(session.run.points)

        def report_new_classes() -> None:
            if added := session.run.points.columns.classes[len(classes) :]:
                session.show_message(_new_classes(added))

        name = "Add points" if adds else "Change points"
        session.queue.edit_points(
            name,
            lambda run: write_cells(run, top, left, [[text]], defaults),
            then=report_new_classes,
        )

    def _copy(self) -> None:
        run, titles = self.model.run, self.model.titles
        blocks = self.cells.selectionModel().selection().toList()
        rows = np.flatnonzero(self.model.selected)
        columns = sorted({j for block in blocks for j in range(block.left(), block.right() + 1)})
        if not len(rows):
            rows, columns = np.arange(len(run.points)), []
        columns = columns or list(range(len(titles)))
        whole = len(rows) == len(run.points) and len(columns) == len(titles)
        copied = list[str]()

        def write_out() -> None:
            copied.append(to_csv([*[titles] * whole, *cells_of(run, rows, columns)], "\t"))

        def done() -> None:
            QApplication.clipboard().setText(copied[0])
            self._session.show_message(f"Copied {counted(len(rows), 'row')}.")

        self._session.queue.run_task(write_out, done)

    def _paste(self) -> None:
        session, text = self._session, QApplication.clipboard().text()
        defaults = self._new_row_defaults()
        points, current = self.model.run.points, self.cells.currentIndex()
        corners = [(b.top(), b.left()) for b in self.cells.selectionModel().selection().toList()]
        top, left = min(corners, default=(len(points), 0))
        if not corners and self.model.selected.any() and current.isValid():
            top, left = current.row(), current.column()
        numbers = points.x.shape[1] if points.columns.classes else self.model.flag
        target = PasteTarget(self.model.titles[left:], numbers - left, appends=top >= len(points))
        # Spreadsheets offer their cells as HTML too.
        offered = QApplication.clipboard().mimeData()
        from_sheet = offered is not None and "<table" in offered.html().lower()
        messages = list[str]()

        def paste(run: Run) -> Run:
            cells, named = pasted_cells(text, target, from_sheet)
            pasted = write_cells(run, top, left, cells, defaults)
            new = max(0, top + len(cells) - len(run.points))
            size = f"{counted(len(cells), 'row')} of {counted(len(cells[0]), 'cell')}"
            messages.append(f"Pasted {size}: {len(cells) - new:,} written over, {new:,} added.")
            if named:
                messages.append("The first line was taken for column names.")
            if added := pasted.points.columns.classes[len(points.columns.classes) :]:
                messages.append(_new_classes(added))
            return pasted

        session.queue.edit_points(
            "Paste", paste, then=lambda: session.show_message(" ".join(messages))
        )


def _new_classes(names: tuple[str, ...]) -> str:
    return f"Training starts again, with more classes: {comma_list(names)}."
