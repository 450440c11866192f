"""The fields for points that come from a typed formula."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QWidget

from nnsim.data.generators import (
    data_set_of,
    generate_like,
)
from nnsim.data.points import Points
from nnsim.data.targets import number_name
from nnsim.experiment import changes
from nnsim.experiment.config.value_types import parse
from nnsim.experiment.io.options import OPTIONS
from nnsim.experiment.work import Work
from nnsim.ui.session import commands
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import (
    column,
    label,
    row,
)
from nnsim.ui.widgets.fields import TextField


class _DraftField(TextField):
    """Offers a text that was refused again, so that a long one can be corrected."""

    draft = ""

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if self.draft:
            self.setText(self.draft)
            self.setModified(True)
            self.draft = ""


class FormulaFields(QWidget):
    """The typed function, and the range of its inputs."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text = _DraftField(
            "Formula",
            "The true function f, such as sin(πx) or x₁² − 2x₂. The target is f plus noise, or for "
            "classes its sign.",
        )
        self.range = TextField("Range", "Each input x is drawn evenly between these two numbers.")
        names = label("f(x)"), label("Range")
        for name in names:
            name.setFixedWidth(names[1].sizeHint().width())
        self.setLayout(column(row(names[0], self.text), row(names[1], self.range), gap=2))
        self.text.value_requested.connect(partial(self._change, "formula"))
        self.range.value_requested.connect(partial(self._change, "range"))

    def show_points(self, points: Points) -> None:
        typed = points.recipe.formula if points.recipe else None
        self.setVisible(typed is not None)
        if typed:
            self.text.show_value(typed.text)
            ends = f"{number_name(typed.low)}, {number_name(typed.high)}"
            self.range.show_value(ends.replace("-", "−"))

    def _change(self, option: str, text: str) -> None:
        def change(work: Work) -> Work:
            old, kind = work.run.end_problem.points, OPTIONS[option].kind
            if not (kind and old.recipe and (typed := old.recipe.formula)):
                return work
            value = parse(option.title(), kind, text)
            if option == "formula":
                typed = replace(typed, text=value)
            else:
                typed = replace(typed, low=value[0], high=value[1])
            recipe = replace(old.recipe, formula=typed)
            if data_set_of(recipe).columns.inputs == old.columns.inputs:
                return work.with_points(changes.regenerated(old, recipe))
            # Points that were clicked or read from a file do not fit other inputs.
            return work.with_points(generate_like(replace(old, test=None), recipe))

        def accepted() -> None:
            self.text.draft = ""
            self._session.reset_view()

        if option == "formula":
            self.text.draft = text
        commands.start_over(self._session, f"Change {option}", change, accepted)
