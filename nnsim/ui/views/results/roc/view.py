"""The Cutoff tab. The cutoff can be dragged in any of its plots, and all of them follow."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from nnsim.experiment.training.scores import sums_of
from nnsim.teaching.names import class_names
from nnsim.teaching.numbers import counted, percent
from nnsim.ui.session import commands
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors
from nnsim.ui.views.results.roc.outcomes import OutcomeTable
from nnsim.ui.views.results.roc.plots import CutoffCurvePlot, ProbabilityStrip
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import button, column
from nnsim.ui.widgets.counted_picker import CountedPicker
from nnsim.ui.widgets.run_picker import ViewChoice
from nnsim.viewmodels.tabs.roc import Ranking

_MIN_HEIGHT_FOR_ALL = 300
_STRIP_AND_TABLE = {"points": 0.56, "table": 0.44}
"""They stand one above the other, with these shares of their room."""
_CURVES = ("roc", "precision-recall")
_CHOICES = {
    "": "Everything",
    "points table": "Points and table",
    "points roc": "Points and ROC",
    "roc precision-recall": "Both curves",
}


class _Panes(QWidget):
    def __init__(self, parts: dict[str, QWidget]) -> None:
        super().__init__()
        self._parts = parts
        self._named: tuple[str, ...] = ()
        for part in parts.values():
            part.setParent(self)

    def show_parts(self, named: tuple[str, ...]) -> None:
        """If none is named, it shows all that there is room for."""
        if named != self._named:
            self._named = named
            self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        places = self._places()
        for key, part in self._parts.items():
            part.setVisible(key in places)
            part.setGeometry(places.get(key, QRect()))

    def _places(self) -> dict[str, QRect]:
        width, height = self.width(), self.height()
        is_wide = width > 2.2 * height and height > 200
        has_room = is_wide or height >= _MIN_HEIGHT_FOR_ALL
        shown = self._named or (tuple(self._parts) if has_room else _CURVES)
        stacked = {key: share for key, share in _STRIP_AND_TABLE.items() if key in shown}
        curves = [key for key in _CURVES if key in shown]
        if not (stacked and curves):
            stack_room = curve_room = self.rect()
        elif is_wide or (width > 1.5 * height and len(curves) == 1):
            side = round(0.58 * width) if len(curves) == 2 else min(width // 2, 5 * height // 4)
            side = min(side, 2 * height)
            stack_room = QRect(0, 0, width - side - 8, height)
            curve_room = QRect(width - side, 0, side, height)
        else:
            top = round((0.52 if len(stacked) == 2 else 0.38) * height)
            stack_room, curve_room = QRect(0, 0, width, top), QRect(0, top, width, height - top)
        places, top = {}, 0
        for key, share in stacked.items():
            tall = round(stack_room.height() * share / sum(stacked.values()))
            places[key], top = QRect(0, top, stack_room.width(), tall), top + tall
        for n, key in enumerate(curves):
            wide = curve_room.width() // len(curves)
            places[key] = QRect(
                curve_room.x() + n * wide, curve_room.y(), wide, curve_room.height()
            )
        return places


class RocView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.sets = session, CountedPicker(session)
        self.strip, self.table = ProbabilityStrip(self._set_cutoff), OutcomeTable()
        self.roc = CutoffCurvePlot(self._set_cutoff, is_roc=True)
        self.precision_recall = CutoffCurvePlot(self._set_cutoff, is_roc=False)
        self.reset = button(
            "Back to 0.5",
            "Set the cutoff to 0.5, which calls the likelier class.",
            lambda: self._set_cutoff(0.5),
            "flat",
        )
        self.parts = ViewChoice("Parts shown", "Which of the plots are shown.")
        self.parts.value_requested.connect(
            lambda key: session.set_view(roc_parts=tuple(key.split()))
        )
        parts = self.strip, self.table, self.roc, self.precision_recall
        self._panes = _Panes(dict(zip((*_STRIP_AND_TABLE, *_CURVES), parts, strict=True)))
        controls = ControlRow(session, self.sets, self.parts, None, self.reset)
        layout = column(controls, self._panes, gap=2)
        layout.setStretchFactor(self._panes, 1)
        self.setLayout(layout)
        self._ranked: tuple[object, Ranking] | None = None
        ViewUpdater(self, session, self._refresh, interval=0.15)

    def caption(self) -> str:
        key, sample = self.sets.choice(self._session.run)
        title, counts = counted(len(sample), f"{key} point"), self.table.counts
        right = counts.true_positives + counts.true_negatives
        total = right + counts.false_positives + counts.false_negatives
        return f"{title} · accuracy {percent(right / total)}" if total else title

    def _set_cutoff(self, cutoff: float, drag: object = None) -> None:
        commands.change_settings(self._session, drag, cutoff=cutoff)

    def _refresh(self) -> None:
        run = self._session.run
        if (cutoff := run.problem.cutoff) is None:
            return
        self.sets.refresh(run)
        named = self._session.view.roc_parts
        self._panes.show_parts(tuple("table" if part == "counts" else part for part in named))
        choice = " ".join(named)
        self.parts.show_choice(choice, _CHOICES | {choice: _CHOICES.get(choice, "Some parts")})
        self.reset.setEnabled(cutoff.probability != 0.5)
        (name, sample), names = self.sets.choice(run), class_names(run)
        key = run.state, sample, run.problem.activations[-1], colors()
        if self._ranked is None or self._ranked[0] != key:
            s = sums_of(run.problem, run.state.weights, sample)[:, 0]
            self._ranked = key, Ranking(run.problem.activations[-1], s, sample.labels == 1)
            self.strip.show_ranking(self._ranked[1], names, hollow=name == "held-out")
            self.roc.show_ranking(self._ranked[1])
            self.precision_recall.show_ranking(self._ranked[1])
        counts = self._ranked[1].outcomes_at(cutoff)
        self.strip.show_cutoff(cutoff.probability)
        self.table.show_outcomes(counts, names, with_shares="counts" not in named)
        self.roc.show_outcomes(counts)
        self.precision_recall.show_outcomes(counts)
