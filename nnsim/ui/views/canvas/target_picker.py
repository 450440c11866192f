"""Picks the target y of the points that a click adds: a class, or a value."""

from PySide6.QtWidgets import QWidget

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.experiment import changes
from nnsim.experiment.config.value_types import Number, parse
from nnsim.teaching.names import class_names, class_order
from nnsim.teaching.numbers import significant
from nnsim.ui.plotting.symbols import class_icon
from nnsim.ui.session import commands
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import Segment, Segments, row, shortened
from nnsim.ui.widgets.fields import SliderField
from nnsim.viewmodels.canvas.model_grid import target_span

_NEW_CLASS = "new"
_MAX_LETTERS = 44


class TargetPicker(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.classes = Segments("Class to add")
        self.value = SliderField("y", "The target y of the points that you add.", [0], width=52)
        self.value.setFixedWidth(150)
        self.setLayout(row(self.classes, self.value))
        self.classes.chosen.connect(self._choose)
        self.value.value_requested.connect(self._set_value)
        self._offered_for: tuple[object, ...] = ()

    def refresh(self) -> None:
        run, view_state = self._session.run, self._session.view
        points = run.points
        self.classes.setVisible(points.task == "classification")
        self.value.setVisible(points.task == "regression" and view_state.plane.up is not None)
        if (run.problem, colors()) != self._offered_for:
            self._offered_for = run.problem, colors()
            if points.task == "classification":
                self.classes.offer(self._segments())
            else:
                low, high = target_span(points)
                self.value.slider.offer([low + (high - low) * n / 20 for n in range(21)])
        self.classes.show_choice(str(view_state.label))
        self.value.show_value(view_state.value, significant(view_state.value))

    def _segments(self) -> list[Segment]:
        run = self._session.run
        names, order = class_names(run), class_order(run.points)[: changes.CANVAS_CLASSES]
        letters = max(2, _MAX_LETTERS // len(order) - 3)
        segments = [
            Segment(
                str(label),
                shortened(names[label], letters),
                f"Add points of class {names[label]}" + (f" (key {key})." if key < 10 else "."),
                class_icon(label, colors()),
            )
            for key, label in enumerate(order, start=1)
        ]
        if len(names) < changes.CANVAS_CLASSES:
            text = "+ class" if len(names) < 8 else "+"
            segments.append(Segment(_NEW_CLASS, text, "Add a class. Training starts again."))
        return segments

    def _choose(self, key: str) -> None:
        if key == _NEW_CLASS:
            commands.add_class(self._session)
        else:
            self._session.set_view(label=int(key))

    def _set_value(self, value: object) -> None:
        try:
            self._session.set_view(
                value=parse("y", Number(-limits.MAGNITUDE, limits.MAGNITUDE), value)
            )
        except NnsimError as error:
            self._session.show_error(str(error))
