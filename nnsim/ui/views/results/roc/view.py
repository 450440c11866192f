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
from nnsim.viewmodels.tabs.roc import Ranking

_MIN_HEIGHT_FOR_ALL = 300


class _Panes(QWidget):
    def __init__(self, parts: list[QWidget]) -> None:
        """The strip, the table and the two curves."""
        super().__init__()
        self._parts = parts
        for part in parts:
            part.setParent(self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for part, box in zip(self._parts, self._places(), strict=True):
            part.setVisible(not box.isEmpty())
            part.setGeometry(box)

    def _places(self) -> list[QRect]:
        width, height = self.width(), self.height()
        if width > 2.2 * height and height > 200:
            side = min(round(0.29 * width), height)
            left, half = width - 2 * side, round(0.56 * height)
            beside = [QRect(0, 0, left - 8, half), QRect(0, half, left - 8, height - half)]
            return [*beside, QRect(left, 0, side, height), QRect(left + side, 0, side, height)]
        strip, table = round(0.29 * height), round(0.23 * height)
        if height < _MIN_HEIGHT_FOR_ALL:
            strip = table = 0
        top, half = strip + table, width // 2
        above = [QRect(0, 0, width, strip), QRect(0, strip, width, table)]
        return [*above, QRect(0, top, half, height - top), QRect(half, top, half, height - top)]


class RocView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.sets = session, CountedPicker(session)
        self.strip, self.table = ProbabilityStrip(self._set_cutoff), OutcomeTable()
        self.roc = CutoffCurvePlot(self._set_cutoff, is_roc=True)
        self.precision_recall = CutoffCurvePlot(self._set_cutoff, is_roc=False)
        self.reset = button(
            "Cutoff 0.5",
            "Back to calling the likelier class.",
            lambda: self._set_cutoff(0.5),
            "flat",
        )
        panes = _Panes([self.strip, self.table, self.roc, self.precision_recall])
        layout = column(ControlRow(session, self.sets, None, self.reset), panes, gap=2)
        layout.setStretchFactor(panes, 1)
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
        self.table.show_outcomes(counts, names)
        self.roc.show_outcomes(counts)
        self.precision_recall.show_outcomes(counts)
