"""A gate's truth table, with the model's answer beside each target."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.learning.network import predicted_classes
from nnsim.teaching.exercises.gates import INPUTS, is_truth_table, with_gate_inputs
from nnsim.teaching.names import class_names, input_name
from nnsim.teaching.numbers import counted, significant
from nnsim.ui.plotting.symbols import class_icon
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.controls import (
    PlusMinus,
    Segment,
    Segments,
    button,
    column,
    escape_mnemonics,
    label,
    restyle,
    row,
    shortened,
)

_ROWS, _MAX_INPUTS = 2 ** max(INPUTS), max(INPUTS)
_CODINGS = [
    Segment("signed", "±1", "False is −1 and true is +1."),
    Segment("bits", "0/1", "False is 0 and true is 1."),
]


class TruthTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._shown, grid = session, session.run.points, QGridLayout()
        self.inputs = PlusMinus("input", self._change_inputs)
        self.coding = Segments("Coding", _CODINGS)
        self.coding.chosen.connect(
            lambda key: self._change_gate(self._shown.x.shape[1], key == "bits")
        )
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
        self._grid = grid
        self.setLayout(column(row(self.inputs, self.coding, None), grid))
        ViewUpdater(self, session, self._refresh, interval=0.1)

    def _change_inputs(self, by: int) -> None:
        self._change_gate(self._shown.x.shape[1] + by, bool(self._shown.x.min() == 0))

    def _change_gate(self, inputs: int, zero_one: bool) -> None:
        def change(run: Run) -> Run:
            changed = changes.replace_points(run, with_gate_inputs(run.points, inputs, zero_one))
            if run.settings.model != "perceptron":
                return changed
            return changes.change_settings(
                changed, output_activation="step" if zero_one else "sign"
            )

        if inputs in INPUTS:
            self._change("Change the gate", change)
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
            predicted_classes(s) == points.labels,
            class_names(run),
        )
        self.inputs.show_count(counted(inputs, "input"))
        self.coding.show_choice("bits" if points.x.min() == 0 else "signed")
        unused = [""] * (_MAX_INPUTS - inputs)
        face = font({2: 19, 3: 16, 4: 13}[inputs], digits=False)
        titles = [
            *(shortened(input_name(points, i), 9) for i in range(inputs)),
            *unused,
            "target y",
            "s",
            "h",
            " ",
        ]
        for j, (heading, title) in enumerate(zip(self.headings, titles, strict=True)):
            heading.setText(title)
            self._grid.setColumnStretch(
                j, 0 if not title else 2 if j < _MAX_INPUTS or title == " " else 3
            )
        for n, (cells, target) in enumerate(zip(self.cells, self.targets, strict=True)):
            self._grid.setRowStretch(n + 1, int(n < len(points)))
            for widget in (*cells, target):
                widget.setVisible(n < len(points))
                widget.setFont(face)
            if n < len(points):
                texts = [
                    *map(significant, points.x[n]),
                    *unused,
                    *map(significant, np.append(s[n], h[n])),
                    "✓" if right[n] else "✗",
                ]
                for cell, text in zip(cells, texts, strict=True):
                    cell.setText(text)
                restyle(cells[-1], "good" if right[n] else "bad")
                cells[-1].setFont(font(face.pixelSize() + 5, bold=True, digits=False))
                target.setText(escape_mnemonics(shortened(names[points.labels[n]], 9)))
                target.setIcon(class_icon(int(points.labels[n]), colors()))
                target.setAccessibleName(f"Target of row {n + 1}")
