"""The controls that change how a table is read."""

from collections.abc import Container
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from nnsim.data.points import TASKS
from nnsim.data.tables.parse_options import DECIMALS, SEPARATORS, ParseOptions
from nnsim.data.tables.preview import ROWS_SHOWN, ImportOptions, Preview
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import (
    Segment,
    Segments,
    button,
    column,
    escape_mnemonics,
    heading,
    label,
    restyle,
    row,
    set_accessible,
    shortened,
)
from nnsim.ui.widgets.fields import ChoiceField
from nnsim.viewmodels.panels.import_messages import (
    CONTROLS,
    ENCODINGS,
    TABLE_NAMES,
    VALUES,
    header_name,
)

_TIPS = {
    "sheet": "The sheet of the workbook, or the array of the file, that holds the table.",
    "encoding": "How the file's letters are stored. Choose another if the names look garbled.",
    "header": "The line that names the columns. What stands above it is passed over.",
    "separator": "What stands between the cells of a row.",
    "decimal": "Settles numbers with two readings, such as 1,234.",
}
_OWN, _SEVERAL = "inputs", "several"
_KIND_SUFFIXES = {"number": "", "text": "  (text)", "id": "  (id)", "empty": "  (empty)"}


class _CheckList(QListWidget):
    """A table's columns. A click anywhere on a line ticks it."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        set_accessible(self, name, tip)
        self.setSpacing(2)
        self.setMinimumHeight(52)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet(f"QListWidget {{ border: 1px solid {colors().line} }}")

    @property
    def ticked(self) -> tuple[int, ...]:
        states = (self.item(j).checkState() for j in range(self.count()))
        return tuple(j for j, state in enumerate(states) if state == Qt.CheckState.Checked)

    def show_columns(
        self, texts: list[str], ticked: Container[int], hidden: Container[int]
    ) -> None:
        with QSignalBlocker(self):
            # Items are kept where they can be, and with them the scroll position.
            while self.count() > len(texts):
                self.takeItem(self.count() - 1)
            for j, text in enumerate(texts):
                item = self.item(j) or QListWidgetItem(self)
                item.setText(text)
                item.setCheckState(
                    Qt.CheckState.Checked if j in ticked else Qt.CheckState.Unchecked
                )
                item.setHidden(j in hidden)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if item := self.itemAt(event.position().toPoint()):
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)


class ImportControls(QWidget):
    changed = Signal(ImportOptions)

    def __init__(self, folder: Path, is_pasted: bool) -> None:
        """`folder` is where to look first for a file of targets."""
        super().__init__()
        self._options, self._folder, self._is_pasted = ImportOptions(), folder, is_pasted
        self._chosen_targets: tuple[int, ...] = ()
        self._lists_targets = False
        self.fields = {key: ChoiceField(CONTROLS[key], tip) for key, tip in _TIPS.items()}
        self._labels = {key: label(CONTROLS[key]) for key in _TIPS}
        self._form = QFormLayout(verticalSpacing=4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for key, field in self.fields.items():
            self._form.addRow(self._labels[key], field)
            field.value_requested.connect(partial(self._set_parse_option, key))
        tip = "For a table on its side, in which each column is a point."
        self.transpose = set_accessible(
            QCheckBox(CONTROLS["transpose"]), CONTROLS["transpose"], tip
        )
        self.target_file = button("", "", self._toggle_target_file, "flat")
        tip = "Several quantities to predict, or one 0/1 column for each class."
        self.targets = _CheckList("Targets", tip)
        self.targets.hide()
        self.target = ChoiceField("Target", "The column y that the model learns to predict.")
        tips = "The target's values are classes.", "The target is a quantity."
        self.tasks = Segments(
            "Task", [Segment(t, t.title(), tip) for t, tip in zip(TASKS, tips, strict=True)]
        )
        tip = "The columns x that the model sees. Text becomes one 0/1 input for each value."
        self.inputs = _CheckList("Inputs", tip)
        numbers = button(
            "Numbers",
            "Tick the columns of numbers, ids aside. If there are none, tick those of text.",
            partial(self._change, inputs=None),
            "flat",
        )
        none = button("None", "Untick every column.", partial(self._change, inputs=()), "flat")
        self._needing_table = [self.target, self.targets, self.tasks, self.inputs, numbers, none]
        self.setLayout(
            column(
                *(heading("Reading"), self._form, self.transpose, 6),
                *(row(heading("Target"), None, self.target_file, gap=2), self.target),
                *(self.targets, self.tasks, 6),
                *(row(heading("Inputs"), None, numbers, none, gap=2), self.inputs),
                gap=4,
            )
        )
        self.setFixedWidth(240)
        self.target.value_requested.connect(self._set_target)
        self.tasks.chosen.connect(lambda task: self._change(task=task))
        self.inputs.itemChanged.connect(lambda: self._change(inputs=self.inputs.ticked))
        self.targets.itemChanged.connect(lambda: self._set_targets(self.targets.ticked))
        self.transpose.clicked.connect(lambda ticked: self._set_parse_option("transpose", ticked))

    def show_preview(self, preview: Preview) -> None:
        self._options = preview.options
        self._show_parse_options(preview)
        for control in self._needing_table:
            control.setEnabled(preview.table is not None)
        columns = preview.table.columns if preview.table else []
        chosen = preview.selection
        names = {str(j): shortened(each.name, 40) for j, each in enumerate(columns)}
        own, targets = preview.options.own_targets, chosen.targets if chosen else ()
        self._chosen_targets = targets
        several = chosen is not None and not own and (self._lists_targets or len(targets) != 1)
        target = _OWN if own else _SEVERAL if several else str(targets[0]) if targets else ""
        more = {_SEVERAL: "Several columns", _OWN: "The inputs themselves"}
        self.target.show_value(target, names | more)
        self.tasks.setEnabled(preview.table is not None and not own)
        self.tasks.show_choice(chosen.task if chosen else "")
        texts = [names[str(j)] + _KIND_SUFFIXES[each.kind] for j, each in enumerate(columns)]
        self.targets.setVisible(several)
        self.targets.show_columns(texts if several else [], targets, ())
        inputs = chosen.inputs if chosen else ()
        self.inputs.show_columns(texts, inputs, () if own else {*targets} - {*inputs})
        path = preview.options.target_file
        text = f"Remove {shortened(path.name, 16)}" if path else CONTROLS["target-file"] + "…"
        tip = "Take the targets from " + ("this table again." if path else "another, row for row.")
        self.target_file.setText(escape_mnemonics(text))
        set_accessible(self.target_file, text, tip)

    def _show_parse_options(self, preview: Preview) -> None:
        used = preview.table.parse_options if preview.table else preview.options.parse_options
        lines = sorted({*range(ROWS_SHOWN + 1), used.header or 0})
        items = {
            "sheet": {name: shortened(name, 40) for name in preview.sheets},
            "encoding": ENCODINGS,
            "header": {str(line): header_name(line) for line in lines},
            "separator": {mark: VALUES[name] for name, mark in SEPARATORS.items()},
            "decimal": {mark: VALUES[name] for name, mark in DECIMALS.items()},
        }
        for key, field in self.fields.items():
            value, is_ambiguous = getattr(used, key), key == preview.ambiguous_option
            applies = value is not None or preview.table is None
            # A separator makes plain text of what only looks like LIBSVM, such as “5 12:30”.
            applies |= key == "separator" and bool(preview.table and preview.table.sparse)
            if key in ("sheet", "separator", "encoding"):
                applies &= bool(preview.sheets) == (key == "sheet")
            applies &= key != "encoding" or not self._is_pasted
            self._form.setRowVisible(field, applies)
            if is_ambiguous:
                value = getattr(preview.options.parse_options, key)
            first = (
                "Choose…"
                if is_ambiguous and value is None
                else "Default"
                if key == "encoding"
                else "Automatic"
            )
            field.show_value("" if value is None else str(value), {"": first, **items[key]})
            restyle(self._labels[key], "bad" if is_ambiguous else "")
            field.setStyleSheet(f"QComboBox {{ border: 2px solid {colors().bad} }}" * is_ambiguous)
            if is_ambiguous:
                field.setFocus()
        self.transpose.setVisible(used.transpose is not None)
        self.transpose.setChecked(bool(used.transpose))
        is_ambiguous = preview.ambiguous_option == "transpose"
        self.transpose.setStyleSheet(f"QCheckBox {{ color: {colors().bad} }}" * is_ambiguous)

    def _set_parse_option(self, key: str, value: str | bool) -> None:
        """Other parse options give other columns, so the choice of columns is reset."""
        change: dict[str, Any] = {
            key: None if value == "" else int(value) if key == "header" else value
        }
        kept = self._options.parse_options
        if key == "sheet":
            kept = ParseOptions(transpose=kept.transpose)
        elif key == "transpose":  # lines are now numbered the other way
            kept = replace(kept, header=None)
        parse_options = replace(kept, **change)
        if key != "decimal":
            self._forget_columns()
        self._change(parse_options=parse_options)

    def _forget_columns(self) -> None:
        old, self._lists_targets = self._options, False
        self._options = ImportOptions(old.parse_options, target_file=old.target_file)

    def _toggle_target_file(self) -> None:
        name = ""
        if self._options.target_file is None:
            kinds, folder = f"Tables ({TABLE_NAMES});;All files (*)", str(self._folder)
            name, _ = QFileDialog.getOpenFileName(self, "Read the targets", folder, kinds)
            if not name:
                return
        self._forget_columns()
        self._change(target_file=Path(name) if name else None)

    def _set_target(self, key: str) -> None:
        if key == _OWN:
            self._change(targets=None, task=None, own_targets=True)
        else:
            self._set_targets(
                self._chosen_targets if key == _SEVERAL else (int(key),), key == _SEVERAL
            )

    def _set_targets(self, targets: tuple[int, ...], listed: bool = True) -> None:
        self._lists_targets = listed
        inputs = self._options.inputs and tuple(j for j in self._options.inputs if j not in targets)
        self._change(targets=targets, inputs=inputs or None, task=None, own_targets=False)

    def _change(self, **changes: Any) -> None:
        self._options = replace(self._options, **changes)
        self.changed.emit(self._options)
