"""Which runs of a comparison a view shows, and the control that chooses them."""

from dataclasses import dataclass

from nnsim.experiment.run import Run
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors
from nnsim.ui.widgets.fields import ChoiceField
from nnsim.viewmodels.panels.run_names import run_names

_NARROWEST, _WIDEST = 90, 130


@dataclass(frozen=True)
class ShownRun:
    run: Run
    name: str
    """Empty if there is no comparison."""
    color: str
    is_rival: bool = False

    def titled(self, text: str) -> str:
        return f"{text} · {self.name}" if self.name else text


def shown_runs(session: Session, which: str = "") -> list[ShownRun]:
    """`which` is first, second or both, and by default the view state's `runs`."""
    run, rival, theme = session.run, session.rival, colors()
    if rival is None:
        return [ShownRun(run, "", theme.ink)]
    names = run_names(run, rival)
    both = [
        ShownRun(run, names[0], theme.ink),
        ShownRun(rival, names[1], theme.negative_text, is_rival=True),
    ]
    return {"first": both[:1], "second": both[1:]}.get(which or session.view.runs, both)


class ViewChoice(ChoiceField):
    """A list that is as wide as its choice, so that no layout squeezes it to its arrow."""

    def show_choice(self, key: str, options: dict[str, str], widest: int = 150) -> None:
        """With a single option there is nothing to choose, and it is hidden."""
        self.setVisible(len(options) > 1)
        if len(options) > 1:
            self.show_value(key, options)
            needed = self.fontMetrics().horizontalAdvance(self.currentText()) + 40
            self.setFixedWidth(min(needed, widest))


class RunPicker(ViewChoice):
    def __init__(self, session: Session, field: str = "runs", both: bool = True) -> None:
        """It sets that `field` of the view state. Without `both`, the view has room for one run."""
        super().__init__("Runs shown", "Which of the two runs that are compared is shown.")
        self._session, self._field, self._both = session, field, both
        self.hide()
        self.value_requested.connect(lambda key: session.set_view(**{field: key}))

    def refresh(self, room: int = _WIDEST) -> None:
        """It is hidden if the `room` is too narrow to read it in."""
        key, options = getattr(self._session.view, self._field), {}
        if (rival := self._session.rival) and room >= _NARROWEST:
            first, second = run_names(self._session.run, rival)
            options = {"both": "Both runs", "first": first, "second": second}
            if not self._both:
                # Going back to the first run leaves both in the views that can show both.
                key, options = key.replace("first", "both"), {"both": first, "second": second}
        self.show_choice(key, options, widest=min(room, _WIDEST))
