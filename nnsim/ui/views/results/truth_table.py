"""A gate's truth table, with the model's answer beside each target."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLayout, QSizePolicy, QWidget

from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.teaching.exercises.gates import INPUTS, change_gate, is_truth_table, is_zero_one
from nnsim.teaching.names import class_names, input_name
from nnsim.teaching.numbers import compact, counted, significant
from nnsim.ui.plotting.symbols import class_icon
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.coding_switch import CodingSwitch
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import (
    PlusMinus,
    button,
    column,
    escape_mnemonics,
    label,
    restyle,
    shortened,
)

_ROWS, _MAX_INPUTS = 2 ** max(INPUTS), max(INPUTS)
_HEADING_HEIGHT, _MIN_ROW_HEIGHT = 22, 18


class TruthTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._shown, grid = session, session.run.points, QGridLayout()
        self.inputs = PlusMinus("input", self._change_inputs)
        self.coding, self.more = CodingSwitch(session), label(variant="muted", size=12)
        self.headings = [label(variant="muted", size=14, bold=True) for _ in range(_MAX_INPUTS + 4)]
        self.cells = [[label() for _ in range(_MAX_INPUTS + 3)] for _ in range(_ROWS)]
        self.targets = [
            button("", "The target y. Click to change it.", partial(self._flip, n), "flat")
            for n in range(_ROWS)
        ]
        lines: list[Sequence[QWidget]] = [self.headings]
        lines += [
            [*c[:_MAX_INPUTS], t, *c[_MAX_INPUTS:]]
            for c, t in zip(self.cells, self.targets, strict=True)
        ]
        for n, widgets in enumerate(lines):
            for j, widget in enumerate(widgets):
                widget.setMinimumHeight(1)
                grid.addWidget(widget, n, j, Qt.AlignmentFlag.AlignCenter)
        grid.setVerticalSpacing(0)
        grid.setHorizontalSpacing(10)
        self._grid = grid
        controls = ControlRow(session, self.inputs, self.coding, None)
        layout = column(controls, grid, self.more, gap=2)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        ViewUpdater(self, session, self._refresh, interval=0.1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # not in the middle of a layout

    def _change_inputs(self, by: int) -> None:
        inputs = self._shown.x.shape[1] + by
        if inputs in INPUTS:
            self._change(
                "Change the gate", lambda run: change_gate(run, inputs, is_zero_one(run.points))
            )
        else:
            self._session.show_error(
                f"A truth table has from {min(INPUTS)} to {max(INPUTS)} inputs."
            )

    def _flip(self, index: int) -> None:
        point = [int(self._shown.ids[index])]

        def change(run: Run) -> Run:
            labels = run.points.labels[run.points.among(point)]
            return changes.set_targets(run, point, 1 - labels[0]) if len(labels) else run

        self._change("Change a target", change)

    def _change(self, label: str, change: Callable[[Run], Run]) -> None:
        """An earlier edit in the queue may add or move a point, which leaves no truth table."""
        self._session.queue.edit_points(
            label, lambda run: change(run) if is_truth_table(run.points) else run
        )

    def _refresh(self) -> None:
        run, points = self._session.run, self._session.run.points
        if not is_truth_table(points):
            return  # this tab is about to be hidden
        self._shown = points
        inputs, s = points.x.shape[1], run.problem.output_sums(run.state.weights, points.x)
        h, right, names = (
            run.problem.outputs(s),
            run.problem.labels(s) == points.labels,
            class_names(run),
        )
        self.inputs.show_count(counted(inputs, "input"))
        self.coding.show_coding(points)
        unused = [""] * (_MAX_INPUTS - inputs)
        view_state = self._session.view
        room = self.height() - _HEADING_HEIGHT - 28 * (not view_state.presenting)
        fitting = len(points)
        if fitting * _MIN_ROW_HEIGHT > room:
            fitting = max(1, room // _MIN_ROW_HEIGHT - 1)
        self.more.setText(f"and {counted(len(points) - fitting, 'more row')}")
        self.more.setVisible(fitting < len(points))
        size = min(room / fitting * 0.6, self.width() / (inputs + 4) / 3.2, 26)
        face = font(max(12, int(size)), digits=False)
        # Sums that are not round get two decimals each, so that they line up.
        results = np.append(s, h)
        write = significant if np.allclose(results, results.round(2), 0, 1e-9) else compact
        chosen = points.among(() if view_state.figure else view_state.selection)
        titles = [
            *(shortened(input_name(points, i), 9) for i in range(inputs)),
            *unused,
            "target y",
            "s",
            "h",
            " ",
        ]
        for j, (heading, title) in enumerate(zip(self.headings, titles, strict=True)):
            heading.setText("y" if title == "target y" and self.width() < 420 else title)
            heading.setFont(font(max(14, face.pixelSize() - 5), bold=True, digits=False))
            self._grid.setColumnStretch(
                j, 0 if not title else 2 if j < _MAX_INPUTS or title == " " else 3
            )
        for n, (cells, target) in enumerate(zip(self.cells, self.targets, strict=True)):
            self._grid.setRowStretch(n + 1, int(n < fitting))
            for widget in (*cells, target):
                widget.setVisible(n < fitting)
                widget.setFont(face)
            if n < fitting:
                texts = [
                    *map(significant, points.x[n]),
                    *unused,
                    *map(write, np.append(s[n], h[n])),
                    "✓" if right[n] else "✗",
                ]
                for cell, text in zip(cells, texts, strict=True):
                    cell.setText(text)
                for cell in cells[:-1]:
                    restyle(cell, "chosen" if chosen[n] and cell.text() else "")
                restyle(cells[-1], "good" if right[n] else "bad")
                cells[-1].setFont(font(face.pixelSize() * 5 // 4, bold=True, digits=False))
                target.setText(escape_mnemonics(shortened(names[points.labels[n]], 9)))
                target.setIcon(class_icon(int(points.labels[n]), colors()))
                target.setAccessibleName(f"Target of row {n + 1}")
