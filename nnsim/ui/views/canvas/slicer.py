"""For more than two inputs: which two are on the axes, and the values of the others."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.typed_numbers import read_number
from nnsim.learning.arrays import Floats
from nnsim.teaching.names import input_name
from nnsim.teaching.numbers import significant
from nnsim.ui.session.session import Session
from nnsim.ui.theme import font
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import button, column, label, row, set_accessible, shortened
from nnsim.ui.widgets.fields import ChoiceField, Slider, TextField
from nnsim.viewmodels.canvas.plane import fitted, home_plane, span_of

_MAX_STOPS = 100


class Slicer(ControlRow):
    def __init__(self, session: Session) -> None:
        self.panel = QWidget()
        super().__init__(session, self.panel)
        self._session, self._adjusted = session, -1
        self._shown: tuple[object, ...] = ()
        tip = (
            "The model is drawn where two inputs vary and the others are held still. Every point "
            "is drawn, wherever its other inputs are, so a right one may lie on the wrong color."
        )
        self.title = set_accessible(label(bold=True), "Slice", tip)
        self.across = ChoiceField("Input across", "The input on the horizontal axis.")
        self.up = ChoiceField("Input up", "The input on the vertical axis.")
        self.other = ChoiceField("Other input", "An input that is held still. Pick one to adjust.")
        self.slider = Slider("Value of the other input", "Where this input is held.", [0])
        self.value = TextField("Held at", "Type where this input is held.", "value")
        self.value.setFont(font(13))
        self.value.setFixedWidth(68)
        self.all = button(
            "Hold all", "Set all the inputs that are held still at once.", variant="flat"
        )
        self.all.setStyleSheet("padding-right: 16px")
        menu = QMenu(self)
        menu.addAction("At their medians", self._hold_at_medians)
        self._at_point = menu.addAction("At the selected point", self._hold_at_point)
        self.all.setMenu(menu)
        first = row(self.title, self.across, label("and", "muted"), self.up)
        second = row(
            *(label("with", "muted"), self.other, label("at", "muted")),
            *(self.value, self.slider, self.all),
        )
        for line, index, share in ((first, 1, 1), (first, 3, 1), (second, 1, 3), (second, 4, 2)):
            line.setStretch(index, share)
        self.panel.setLayout(column(first, second, gap=3))
        self.across.value_requested.connect(
            lambda key: self._set_axes(int(key), self._session.view.plane.up)
        )
        self.up.value_requested.connect(
            lambda key: self._set_axes(self._session.view.plane.across, int(key))
        )
        self.other.value_requested.connect(self._choose_adjusted)
        self.slider.value_requested.connect(self._hold)
        self.value.value_requested.connect(self._hold_at_typed)

    def refresh(self) -> None:
        points, plane = self._session.run.points, self._session.view.plane
        self.panel.setVisible(plane.is_slice)
        self._at_point.setEnabled(bool(self._session.view.selection))
        if not plane.is_slice or (points, plane, self._adjusted) == self._shown:
            return
        names = {str(i): shortened(input_name(points, i), 40) for i in range(len(plane.others))}
        held = [i for i in range(len(names)) if i not in (plane.across, plane.up)]
        if self._adjusted not in held:
            self._adjusted = next(
                (i for i in held if len(points) and np.ptp(points.x[:, i])), held[0]
            )
        self._shown = points, plane, self._adjusted
        self.title.setText(f"A slice of {len(names)} inputs, along")
        self.across.show_value(str(plane.across), names)
        self.up.show_value(str(plane.up), names)
        # The list shows the value at which each other input is held.
        captions = {str(i): f"{names[str(i)]} = {significant(plane.others[i], 4)}" for i in held}
        key, value = str(self._adjusted), plane.others[self._adjusted]
        self.other.show_value(key, captions | {key: names[key]})
        self.slider.offer(_stops(points.x[:, self._adjusted], value))
        self.slider.show_value(value)
        self.value.show_value(significant(value, 4))

    def _set_axes(self, across: int, up: int | None) -> None:
        plane = self._session.view.plane
        if across == up and plane.up is not None:
            across, up = plane.up, plane.across
        self._session.set_view(
            plane=fitted(replace(plane, across=across, up=up), self._session.run.points)
        )

    def _choose_adjusted(self, key: str) -> None:
        self._adjusted = int(key)
        self.refresh()

    def _hold_at_typed(self, text: str) -> None:
        try:
            self._hold(min(max(read_number(text), -limits.MAGNITUDE), limits.MAGNITUDE))
        except NnsimError as error:
            self._session.show_error(str(error))

    def _hold(self, value: float) -> None:
        others = list(self._session.view.plane.others)
        others[self._adjusted] = value
        self._hold_all(tuple(others))

    def _hold_at_medians(self) -> None:
        self._hold_all(home_plane(self._session.run.points).others)

    def _hold_at_point(self) -> None:
        points = self._session.run.points
        for x in points.x[points.among(self._session.view.selection[-1:])]:
            self._hold_all(tuple(x.tolist()))

    def _hold_all(self, others: tuple[float, ...]) -> None:
        self._session.set_view(plane=replace(self._session.view.plane, others=others))


def _stops(values: Floats, held: float) -> list[float]:
    """Round numbers across the input's range, and whole ones if it has only those."""
    low, high = span_of(np.append(values, held), margin=0)
    power = math.floor(math.log10((high - low) / _MAX_STOPS))
    step = next(
        n * 10.0**power for n in (1, 2, 5, 10) if n * 10.0**power * _MAX_STOPS >= high - low
    )
    if len(values) and (values == values.round()).all():
        step = max(step, 1.0)
    counts = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    return [round(count * step, -power) for count in counts]
