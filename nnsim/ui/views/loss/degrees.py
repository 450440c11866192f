"""An exact fit has no history, so its losses are plotted against the degree instead."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.plot import Annotation, DragHandler, Plot
from nnsim.ui.plotting.plot_items import CurveGroup, LineItem, MarkerItem, Stroke, marker
from nnsim.ui.session import commands
from nnsim.ui.session.background_task import BackgroundTask
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors
from nnsim.viewmodels.loss.degrees import losses_by_degree

# An exact hit has a loss near 0, and a wild swing a huge one. Either would flatten the rest.
_DECADES_DOWN, _DECADES_UP = 3, 2


class DegreePlot(Plot):
    def __init__(self, session: Session) -> None:
        super().__init__(
            "Loss against degree", "The exact fit's loss at each degree k. Click to choose one."
        )
        self._session = session
        self.task = BackgroundTask[Floats](session.queue, self._refresh)
        self.x_axis.set_title("degree")
        self.x_axis.min_spacing = 1
        self.y_axis.logarithmic = True
        self.y_axis.setWidth(46)
        self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        self._chosen, self._curves, self._dots = LineItem(), CurveGroup(), MarkerItem()
        self.box.add(self._chosen, self._curves, self._dots)
        Annotation(self.box, self.axes.draw_gridlines, under=True)
        ViewUpdater(self, session, self._refresh)

    def _refresh(self) -> None:
        problem, s = self._session.run.problem, self._session.run.settings
        key = problem.points, s.l2, s.loss, s.scale, s.trains_biases
        if not s.rule.takes_steps:
            self.task.ask(key, lambda: losses_by_degree(problem))
        rows = self.task.result
        self.box.childGroup.setVisible(rows is not None and len(rows) > 0)
        if rows is not None and len(rows):
            logs = np.log10(np.maximum(rows[:, 1:], 1e-300))
            first = logs[0, 0] if logs[0, 0] > -300 else 0.0
            low = math.floor(max(np.nanmin(logs), first - _DECADES_DOWN))
            high = max(math.ceil(min(np.nanmax(logs), first + _DECADES_UP)), low + 1)
            self.box.set_ranges(
                (-0.5, max(len(rows), s.degree + 1) - 0.3), (low - 0.15, high + 0.15)
            )
            self._chosen.show_at(s.degree, colors().accent)
            self._chosen.setVisible(not s.terms)
            training, held_out = (np.column_stack([rows[:, 0], each]) for each in logs.T)
            strokes = (
                Stroke([training], colors().ink, 2.2),
                Stroke([held_out], colors().good, 2.2, dashed=True),
            )
            self._curves.show_strokes(strokes)
            self._dots.setData(
                [
                    marker(at, 6, each.color)
                    for each in strokes
                    for at in each.lines[0]
                    if np.isfinite(at[1])
                ]
            )
        self.redraw()

    def start_drag(self, event: QMouseEvent) -> DragHandler:
        return partial(self._choose_degree, object())

    def _choose_degree(self, drag: object, at: QPointF) -> None:
        if self.task.result is not None:
            degree = min(round(self.scale_now().data(at)[0]), len(self.task.result) - 1)
            commands.change_settings(self._session, drag, degree=max(degree, 0))
