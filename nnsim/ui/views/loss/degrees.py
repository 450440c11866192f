"""An exact fit has no history, so its losses are plotted against the degree instead."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import fixed_width
from nnsim.ui.plotting.key import Key, KeyEntry
from nnsim.ui.plotting.plot import Annotation, DragHandler, Plot
from nnsim.ui.plotting.plot_items import CurveGroup, LineItem, MarkerItem, Stroke, marker
from nnsim.ui.session import commands
from nnsim.ui.session.background_task import BackgroundTask
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors
from nnsim.ui.views.loss.curves import as_plotted, with_score
from nnsim.ui.widgets.run_picker import ShownRun, shown_runs
from nnsim.viewmodels.loss.degrees import losses_by_degree
from nnsim.viewmodels.loss.series import round_up

# An exact hit has a loss near 0, and a wild swing a huge one. Either would flatten the rest.
_DECADES_DOWN, _DECADES_UP = 3, 2


def has_degrees(session: Session) -> bool:
    """Whether every run is a polynomial's exact fit."""
    settings = [run.settings for run in (session.run, session.rival) if run]
    return all(s.model == "polynomial" and not s.rule.takes_steps for s in settings)


class DegreePlot(Plot):
    max_runs = 2

    def __init__(self, session: Session) -> None:
        super().__init__(
            "Loss against degree", "The exact fit's loss at each degree k. Click to choose one."
        )
        self._session = session
        self.task, self._rival_task = (
            BackgroundTask[Floats](session.queue, self._refresh) for _ in range(2)
        )
        self.x_axis.set_title("degree")
        self.x_axis.min_spacing = 1
        self.y_axis.set_title("loss")
        self.y_axis.setWidth(58)
        self.key = Key(self.axes)
        self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        self._chosen, self._curves, self._dots = LineItem(), CurveGroup(), MarkerItem()
        self.box.add(self._chosen, self._curves, self._dots)
        Annotation(self.box, self.axes.draw_gridlines, under=True)
        ViewUpdater(self, session, self._refresh)

    def caption(self) -> str:
        run = self._session.run
        if self._session.rival or self._session.view.figure:
            return "Loss of the best fit at each degree"
        scores = {"training": run.scores.training, "held out": run.scores.held_out}
        readings = [f"{name} {fixed_width(s.loss)}" for name, s in scores.items() if s]
        title = "Loss" if run.settings.terms else f"Loss at degree {run.settings.degree}"
        return " · ".join([title, *readings])

    def _rows_of(self, shown: ShownRun) -> Floats:
        problem, s = shown.run.problem, shown.run.settings
        task = self._rival_task if shown.is_rival else self.task
        if not s.rule.takes_steps:
            key = problem.points, s.l2, s.loss, s.scale, s.trains_biases
            task.ask(key, lambda: losses_by_degree(problem))
        return np.zeros((0, 3)) if task.result is None else task.result

    def _refresh(self) -> None:
        theme, view_state, s = colors(), self._session.view, self._session.run.settings
        strokes, entries, log = [], [], view_state.log
        for shown in shown_runs(self._session):
            rows = self._rows_of(shown)
            for column, name, color, score in (
                (1, shown.name or "training", shown.color, shown.run.scores.training),
                (
                    2,
                    "held out",
                    shown.color if shown.name else theme.good,
                    shown.run.scores.held_out,
                ),
            ):
                if np.isfinite(rows[:, column]).any():
                    line = np.column_stack([rows[:, 0], as_plotted(rows[:, column], log)])
                    strokes.append(Stroke([line], color, 2.2, dashed=column == 2))
                    text = with_score(name, score.loss) if score and shown.name else name
                    entries.append(KeyEntry(text, color, column == 2, continues=column == 2))
        self.key.show_entries(entries)
        self.box.childGroup.setVisible(bool(strokes))
        if strokes:
            self._show_ranges(np.vstack([each.lines[0] for each in strokes]), log)
            self._chosen.show_at(s.degree, theme.accent)
            self._chosen.setVisible(not (s.terms or view_state.figure))
            self._curves.show_strokes(strokes)
            top = self.scale_now().v[1]
            spots = ((at, each.color) for each in strokes for at in each.lines[0])
            self._dots.setData([marker(at, 6, color) for at, color in spots if at[1] <= top])
        self.redraw()

    def _show_ranges(self, vertices: Floats, log: bool) -> None:
        heights = vertices[:, 1]
        if log:
            first = heights[0] if heights[0] > -300 else 0.0
            low = math.floor(max(np.nanmin(heights), first - _DECADES_DOWN))
            high = max(math.ceil(min(np.nanmax(heights), first + _DECADES_UP)), low + 1)
            span = low - 0.15, high + 0.15
        else:
            top = round_up(min(max(min(np.nanmax(heights), 2 * heights[0]), 1e-300), 1e300))
            span = -0.04 * top, 1.04 * top
        if self.y_axis.logarithmic != log:
            self.y_axis.logarithmic = log
            self.y_axis.redraw()
        last = max(vertices[:, 0].max(), self._session.run.settings.degree)
        self.box.set_ranges((-0.5, last + 0.7), span)

    def start_drag(self, event: QMouseEvent) -> DragHandler:
        return partial(self._choose_degree, object())

    def _choose_degree(self, drag: object, at: QPointF) -> None:
        if self.task.result is not None and len(self.task.result):
            degree = min(round(self.scale_now().data(at)[0]), len(self.task.result) - 1)
            commands.change_settings(self._session, drag, degree=max(degree, 0))
