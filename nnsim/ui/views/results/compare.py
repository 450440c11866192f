"""The other run of a comparison, and how its settings differ."""

import numpy as np
from PySide6.QtWidgets import QWidget

from nnsim.experiment.comparison import differences
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.work import Work
from nnsim.teaching.numbers import fixed_width, percent
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import button, column, label, set_accessible
from nnsim.viewmodels.panels.choices import setting_text


class CompareView(QWidget):
    def __init__(self, session: Session, canvas: QWidget) -> None:
        super().__init__()
        self._session, self.canvas = session, canvas
        self.summary = set_accessible(label(size=13, elides=True), "Differences")
        swap = button(
            "Swap", "Put this run on the left, where the settings change it.", self._swap, "flat"
        )
        layout = column(canvas, ControlRow(session, self.summary, None, swap), gap=0)
        layout.setStretchFactor(canvas, 1)
        self.setLayout(layout)
        ViewUpdater(self, session, self._refresh, interval=0.15)

    def _swap(self) -> None:
        self._session.queue.change_work("Swap", Work.swapped)

    def _refresh(self) -> None:
        run, rival = self._session.run, self._session.rival
        if rival is None:
            return
        names = differences(run, rival)
        sets = ("training", rival.scores.training), ("held out", rival.scores.held_out)
        scores = [
            f"{name} {fixed_width(score.loss)}"
            + ("" if score.accuracy is None else f" ({percent(score.accuracy)})")
            for name, score in sets
            if score
        ]
        same = "Change a setting: only the left run follows."
        alike = not names and np.array_equal(run.state.weights, rival.state.weights)
        text = "Diverged." if rival.diverged else same if alike else ", ".join(scores).capitalize()
        self.summary.setText(text)
        listed = [
            f"{SPECS[n].label}: {setting_text(n, run)} on the left, {setting_text(n, rival)} here."
            for n in names
        ]
        set_accessible(
            self.summary, "Differences", " ".join(listed) or "Both have the same settings."
        )
