"""The settings that a press changes: a row for each, with its name and its new value."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from nnsim._errors import NnsimError
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.config.value_types import Flag, parse
from nnsim.experiment.run import Run
from nnsim.teaching.lessons.schema import Options
from nnsim.ui.widgets.controls import as_widget, button, column, label, row, set_accessible
from nnsim.viewmodels.panels.choices import text_of

_FLAGS = {"on": True, "off": False}


class SettingsList(QWidget):
    edited = Signal(object)
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.values: dict[str, QComboBox] = {}
        self._settings: Options = {}
        self._run: Run | None = None
        self._lines: list[QWidget] = []
        self.more = button("Add a setting", "Let this press change another setting too.")
        self.more.setStyleSheet("QPushButton { padding: 2px 20px 2px 7px }")
        self.menu = QMenu(self.more)
        self.menu.aboutToShow.connect(self._offer_settings)
        self.more.setMenu(self.menu)
        self._rows = column(row(self.more, None), gap=4)
        self.setLayout(self._rows)

    def show_settings(self, settings: Options, run: Run, keep_typing: bool) -> None:
        self._settings, self._run = settings, run
        if list(settings) != list(self.values):
            for line in self._lines:
                line.hide()
                line.deleteLater()
            self._lines, self.values, keep_typing = [], {}, False
            for name in settings:
                self._add_row(name)
        for name, box in () if keep_typing else self.values.items():
            with QSignalBlocker(box):
                box.setEditText(_typed(settings[name]))

    def _add_row(self, name: str) -> None:
        spec = SPECS.get(name)
        title, tip = (spec.label, spec.help) if spec else (name[:20], "There is no such setting.")
        box = set_accessible(QComboBox(editable=True), title, f"{tip} Empty means its default.")
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.setCompleter(None)  # type: ignore[arg-type]
        if line_edit := box.lineEdit():
            line_edit.setPlaceholderText("default")
        if spec:
            offered = _FLAGS if isinstance(spec.kind, Flag) else spec.options
            box.addItems([each for each in offered or map(text_of, spec.stops) if each != "given"])
            box.editTextChanged.connect(partial(self._read, name))
        remove = button("×", "Leave this setting alone.", partial(self._remove, name), "flat")
        remove.setAccessibleName(f"Leave {title} alone")
        cells = row(label(title), box, remove)
        cells.setStretchFactor(box, 1)
        self.values[name] = box
        self._rows.insertWidget(len(self._lines), line := as_widget(cells))
        self._lines.append(line)
        line.show()

    def _offer_settings(self) -> None:
        self.menu.clear()
        for name, spec in SPECS.items():
            if name not in self._settings:
                self.menu.addAction(spec.label, partial(self._add, name))

    def _add(self, name: str) -> None:
        value = getattr(self._run.settings, name) if self._run else None
        self._set(name, None if value == "given" else value)
        self.values[name].setFocus()

    def _remove(self, name: str) -> None:
        self.edited.emit({key: value for key, value in self._settings.items() if key != name})

    def _read(self, name: str, text: str) -> None:
        spec, typed = SPECS[name], text.strip()
        try:
            if isinstance(spec.kind, Flag) and typed and typed.lower() not in _FLAGS:
                raise NnsimError(f"“{spec.label}” is on or off.")
            given = _FLAGS.get(typed.lower()) if isinstance(spec.kind, Flag) else typed
            self._set(name, parse(spec.label, spec.kind, given) if typed else None)
        except NnsimError as error:
            self.refused.emit(str(error))

    def _set(self, name: str, value: object) -> None:
        self.edited.emit(
            self._settings | {name: list(value) if isinstance(value, tuple) else value}
        )


def _typed(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return text_of(tuple(value)) or "none"
    return "" if value is None else text_of(value)
