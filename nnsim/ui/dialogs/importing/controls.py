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
    heading,
    label,
    restyle,
    row,
    set_accessible,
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
_OWN = "inputs"
_KIND_SUFFIXES = {"number": "", "text": "  (text)", "id": "  (id)", "empty": "  (empty)"}


class _CheckList(QListWidget):
    """A click anywhere on a line ticks it."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if item := self.itemAt(event.position().toPoint()):
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)


class ImportControls(QWidget):
    changed = Signal(ImportOptions)

    def __init__(self) -> None:
        super().__init__()
        self._options = ImportOptions()
        self.fields = {key: ChoiceField(CONTROLS[key], tip) for key, tip in _TIPS.items()}
        self._labels = {key: label(CONTROLS[key]) for key in _TIPS}
        self._form = QFormLayout(verticalSpacing=4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for key, field in self.fields.items():
            self._form.addRow(self._labels[key], field)
            field.value_requested.connect(partial(self._set_parse_option, key))
        self.target = ChoiceField("Target", "The column y that the model learns to predict.")
        tips = "The target's values are classes.", "The target is a quantity."
        self.tasks = Segments(
            "Task", [Segment(t, t.title(), tip) for t, tip in zip(TASKS, tips, strict=True)]
        )
        tip = "The columns x that the model sees. Text becomes one 0/1 input for each value."
        self.inputs = set_accessible(_CheckList(), "Inputs", tip)
        self.inputs.setSpacing(2)
        self.inputs.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.inputs.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.inputs.setStyleSheet(f"QListWidget {{ border: 1px solid {colors().line} }}")
        numbers = button(
            "Numbers",
            "Tick the columns of numbers, ids aside.",
            partial(self._change, inputs=None),
            "flat",
        )
        none = button("None", "Untick every column.", partial(self._change, inputs=()), "flat")
        self._needing_table = [self.target, self.tasks, self.inputs, numbers, none]
        self.setLayout(
            column(
                *(heading("Reading"), self._form, 6),
                *(heading("Target"), self.target, self.tasks, 6),
                *(row(heading("Inputs"), None, numbers, none, gap=2), self.inputs),
                gap=4,
            )
        )
        self.setFixedWidth(240)
        self.target.value_requested.connect(self._set_target)
        self.tasks.chosen.connect(lambda task: self._change(task=task))
        self.inputs.itemChanged.connect(self._set_inputs)

    def show_preview(self, preview: Preview) -> None:
        self._options = preview.options
        self._show_parse_options(preview)
        for control in self._needing_table:
            control.setEnabled(preview.table is not None)
        columns = preview.table.columns if preview.table else []
        chosen = preview.selection
        names = {str(j): shortened(each.name, 40) for j, each in enumerate(columns)}
        own = preview.options.own_targets
        target = _OWN if own else str(chosen.targets[0]) if chosen else ""
        self.target.show_value(target, names | {_OWN: "The inputs themselves"})
        self.tasks.setEnabled(preview.table is not None and not own)
        self.tasks.show_choice(chosen.task if chosen else "")
        with QSignalBlocker(self.inputs):
            # Items are kept where they can be, and with them the scroll position.
            while self.inputs.count() > len(columns):
                self.inputs.takeItem(self.inputs.count() - 1)
            for j, each in enumerate(columns):
                item = self.inputs.item(j) or QListWidgetItem(self.inputs)
                item.setText(names[str(j)] + _KIND_SUFFIXES[each.kind])
                ticked = chosen is not None and j in chosen.inputs
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
                item.setHidden(chosen is not None and j in chosen.targets and not own)

    def _show_parse_options(self, preview: Preview) -> None:
        used = preview.table.parse_options if preview.table else preview.options.parse_options
        lines = sorted({*range(ROWS_SHOWN + 1), used.header or 0})
        items = {
            "sheet": {name: shortened(name, 40) for name in preview.sheets},
            "header": {str(line): header_name(line) for line in lines},
            "separator": {mark: VALUES[name] for name, mark in SEPARATORS.items()},
            "decimal": {mark: VALUES[name] for name, mark in DECIMALS.items()},
        }
        for key, field in self.fields.items():
            value, is_ambiguous = getattr(used, key), key == preview.ambiguous_option
            applies = value is not None or preview.table is None
            if key in ("sheet", "separator"):
                applies &= bool(preview.sheets) == (key == "sheet")
            self._form.setRowVisible(field, applies)
            if is_ambiguous:
                value = getattr(preview.options.parse_options, key)
            first = "Choose…" if is_ambiguous and value is None else "Automatic"
            field.show_value("" if value is None else str(value), {"": first, **items[key]})
            restyle(self._labels[key], "bad" if is_ambiguous else "")
            field.setStyleSheet(f"QComboBox {{ border: 2px solid {colors().bad} }}" * is_ambiguous)
            if is_ambiguous:
                field.setFocus()

    def _set_parse_option(self, key: str, value: str) -> None:
        """Other parse options give other columns, so the choice of columns is reset."""
        change: dict[str, Any] = {key: int(value) if key == "header" and value else value or None}
        parse_options = replace(
            ParseOptions() if key == "sheet" else self._options.parse_options, **change
        )
        self._options = self._options if key == "decimal" else ImportOptions()
        self._change(parse_options=parse_options)

    def _set_target(self, key: str) -> None:
        if key == _OWN:
            self._change(target=None, task=None, own_targets=True)
            return
        target = int(key)
        inputs = self._options.inputs and tuple(j for j in self._options.inputs if j != target)
        self._change(target=target, inputs=inputs or None, task=None, own_targets=False)

    def _set_inputs(self) -> None:
        states = (self.inputs.item(j).checkState() for j in range(self.inputs.count()))
        self._change(inputs=tuple(j for j, s in enumerate(states) if s == Qt.CheckState.Checked))

    def _change(self, **changes: Any) -> None:
        self._options = replace(self._options, **changes)
        self.changed.emit(self._options)
