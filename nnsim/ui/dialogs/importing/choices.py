"""The controls that change how a table is read."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem, QWidget

from nnsim.data.points import TASKS
from nnsim.data.tables.parse_options import DECIMALS, SEPARATORS, ParseOptions
from nnsim.data.tables.preview import ROWS_SHOWN, ImportOptions, Preview
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import (
    Segment,
    Segments,
    button,
    column,
    described,
    heading,
    label,
    restyle,
    row,
    shortened,
)
from nnsim.ui.widgets.fields import ChoiceField
from nnsim.viewmodels.panels.import_messages import CONTROLS, VALUES, header_name

_TIPS = {
    "sheet": "The sheet of the workbook that holds the table.",
    "header": "The line that names the columns. What stands above it is passed over.",
    "separator": "What stands between the cells of a row.",
    "decimal": "Settles numbers with two readings, such as 1,234.",
}
_KINDS = {"number": "", "text": "  (text)", "id": "  (id)", "empty": "  (empty)"}


class _TickList(QListWidget):
    """A click anywhere on a line ticks it."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if item := self.itemAt(event.position().toPoint()):
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)


class Choices(QWidget):
    asked = Signal(ImportOptions)

    def __init__(self) -> None:
        super().__init__()
        self._wishes = ImportOptions()
        self.fields = {key: ChoiceField(CONTROLS[key], tip) for key, tip in _TIPS.items()}
        self._names = {key: label(CONTROLS[key]) for key in _TIPS}
        self._form = QFormLayout(verticalSpacing=4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for key, field in self.fields.items():
            self._form.addRow(self._names[key], field)
            field.asked.connect(partial(self._cut, key))
        self.target = ChoiceField("Target", "The column y that the model learns to predict.")
        tips = "The target's values are classes.", "The target is a quantity."
        self.tasks = Segments(
            "Task", [Segment(t, t.title(), tip) for t, tip in zip(TASKS, tips, strict=True)]
        )
        tip = "The columns x that the model sees. Text becomes one 0/1 input for each value."
        self.inputs = described(_TickList(), "Inputs", tip)
        self.inputs.setSpacing(2)
        self.inputs.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.inputs.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.inputs.setStyleSheet(f"QListWidget {{ border: 1px solid {colors().line} }}")
        usual = button(
            "Numbers",
            "Tick the columns of numbers, ids aside.",
            partial(self._ask, inputs=None),
            "flat",
        )
        none = button("None", "Untick every column.", partial(self._ask, inputs=()), "flat")
        self._needing_table = [self.target, self.tasks, self.inputs, usual, none]
        self.setLayout(
            column(
                *(heading("Reading"), self._form, 6),
                *(heading("Target"), self.target, self.tasks, 6),
                *(row(heading("Inputs"), None, usual, none, gap=2), self.inputs),
                gap=4,
            )
        )
        self.setFixedWidth(240)
        self.target.asked.connect(lambda key: self._aim(int(key)))
        self.tasks.chosen.connect(lambda task: self._ask(task=task))
        self.inputs.itemChanged.connect(self._tick)

    def show_preview(self, preview: Preview) -> None:
        self._wishes = preview.wishes
        self._show_layout(preview)
        for control in self._needing_table:
            control.setEnabled(preview.table is not None)
        columns = preview.table.columns if preview.table else []
        chosen = preview.selection
        names = {str(j): shortened(each.name, 40) for j, each in enumerate(columns)}
        self.target.show_value(str(chosen.targets[0]) if chosen else "", names)
        self.tasks.show_choice(chosen.task if chosen else "")
        with QSignalBlocker(self.inputs):
            # Items are kept where they can be, and with them the scroll position.
            while self.inputs.count() > len(columns):
                self.inputs.takeItem(self.inputs.count() - 1)
            for j, each in enumerate(columns):
                item = self.inputs.item(j) or QListWidgetItem(self.inputs)
                item.setText(names[str(j)] + _KINDS[each.kind])
                ticked = chosen is not None and j in chosen.inputs
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
                item.setHidden(chosen is not None and j in chosen.targets)

    def _show_layout(self, preview: Preview) -> None:
        used = preview.table.parse_options if preview.table else preview.wishes.parse_options
        lines = sorted({*range(ROWS_SHOWN + 1), used.header or 0})
        options = {
            "sheet": {name: shortened(name, 40) for name in preview.sheets},
            "header": {str(line): header_name(line) for line in lines},
            "separator": {mark: VALUES[name] for name, mark in SEPARATORS.items()},
            "decimal": {mark: VALUES[name] for name, mark in DECIMALS.items()},
        }
        for key, field in self.fields.items():
            value, unclear = getattr(used, key), key == preview.unclear
            applies = value is not None or preview.table is None
            if key in ("sheet", "separator"):
                applies &= bool(preview.sheets) == (key == "sheet")
            self._form.setRowVisible(field, applies)
            if unclear:
                value = getattr(preview.wishes.parse_options, key)
            first = "Choose…" if unclear and value is None else "Automatic"
            field.show_value("" if value is None else str(value), {"": first, **options[key]})
            restyle(self._names[key], "bad" if unclear else "")
            field.setStyleSheet(f"QComboBox {{ border: 2px solid {colors().bad} }}" * unclear)
            if unclear:
                field.setFocus()

    def _cut(self, key: str, value: str) -> None:
        """Another cut gives other columns, so the choices among the old ones are let go."""
        change: dict[str, Any] = {key: int(value) if key == "header" and value else value or None}
        parse_options = replace(
            ParseOptions() if key == "sheet" else self._wishes.parse_options, **change
        )
        self._wishes = self._wishes if key == "decimal" else ImportOptions()
        self._ask(parse_options=parse_options)

    def _aim(self, target: int) -> None:
        inputs = self._wishes.inputs and tuple(j for j in self._wishes.inputs if j != target)
        self._ask(target=target, inputs=inputs or None, task=None)

    def _tick(self) -> None:
        states = (self.inputs.item(j).checkState() for j in range(self.inputs.count()))
        self._ask(inputs=tuple(j for j, s in enumerate(states) if s == Qt.CheckState.Checked))

    def _ask(self, **changed: Any) -> None:
        self._wishes = replace(self._wishes, **changed)
        self.asked.emit(self._wishes)
