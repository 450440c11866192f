"""Predicted against actual values: how a regression fits, however many inputs it has."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnsim.experiment.run import Run
from nnsim.experiment.training.scores import r_squared
from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import fixed, significant
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.key import Key, KeyEntry
from nnsim.ui.plotting.plot import Annotation, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, Stroke
from nnsim.ui.plotting.scatter import PointsItem, point_rows
from nnsim.ui.plotting.symbols import PointStyle
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import column, label, set_accessible, shortened
from nnsim.ui.widgets.run_picker import RunPicker, ViewChoice, shown_runs
from nnsim.viewmodels.canvas.plane import span_of
from nnsim.viewmodels.tabs.point_cells import predictions

_MAX_DRAWN = 2000
_GRAB_RADIUS = 10


class PredictedPlot(Plot):
    def __init__(self, session: Session) -> None:
        tip = (
            "Each point's prediction h against its target y. On the dashed line they agree. "
            "Hollow points are held out. Click one to select it."
        )
        super().__init__("Predicted against actual", tip)
        self._session, self.points = session, session.run.points.only(np.arange(0))
        self.actual = self.predicted = np.zeros(0)
        self._size, self.key = 12.0, Key(self.axes)
        self._diagonal, self._dots = CurveGroup(), PointsItem()
        self.box.add(self._diagonal, self._dots)
        Annotation(self.box, self.axes.draw_gridlines, under=True)
        Annotation(self.box, self._draw_notes)

    def show_target(self, run: Run, target: int) -> None:
        count, theme, view_state = len(run.points), colors(), self._session.view
        marks = [
            KeyEntry("h = y", theme.muted, dashed=True),
            KeyEntry("training", theme.positive_text, sample="dot"),
            KeyEntry("held out", theme.positive_text, sample="hollow"),
        ]
        self.key.show_entries(marks if run.scores.held_out else marks[:1])
        rows = np.linspace(0, count - 1, min(count, _MAX_DRAWN)).astype(np.int64)
        if selection := self._session.view.selection[-1:]:
            rows = np.union1d(rows, np.flatnonzero(run.points.among(selection)))
        self.points = run.points.only(rows)
        self.actual, self.predicted = self.points.y[:, target], predictions(run, rows)[:, target]
        # The axes follow the targets alone, so that they stand still during training.
        span = span_of(self.actual, 0.15) if count else (-1.0, 1.0)
        self.box.set_ranges(span, span)
        name = shortened(run.points.columns.targets[target], 34)
        self.x_axis.set_title(f"Actual {name}")
        self.y_axis.set_title(f"Predicted {name}" if self.height() > 280 else "Predicted")
        diagonal = [np.column_stack([span, span])] if count else []
        self._diagonal.show_strokes([Stroke(diagonal, theme.muted, 2, dashed=True)])
        dots = point_rows(self.actual, self._clipped, style=self.points.held_out)
        rings = point_rows(self.actual, self._clipped, style=PointStyle.RING)
        rings = rings[self.points.among(() if view_state.figure else view_state.selection)][:600]
        self._size = 12.0 if len(self.points) <= 400 and self.height() > 200 else 6.0
        self._dots.show_rows(np.vstack([dots[~self._out_of_range], rings]), self._size)
        self.redraw(self.box)

    @property
    def _clipped(self) -> Floats:
        """A prediction beyond the axis stands at its end, as an arrow."""
        return np.asarray(np.nan_to_num(self.predicted).clip(*self.scale_now().v))

    @property
    def _out_of_range(self) -> NDArray[np.bool_]:
        return np.asarray(self._clipped != np.nan_to_num(self.predicted))

    def _draw_notes(self, painter: QPainter, scale: Scale) -> None:
        theme, face = colors(), font(12, digits=False)
        if not len(self.points):
            painting.draw_paragraph(painter, scale.area, "Add points to see how well they are fit.")
            return
        corner = scale.area.adjusted(8, 4, -8, -4)
        top, bottom = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom
        painting.draw_text(painter, corner, "too high", face, theme.muted, top)
        right = bottom | Qt.AlignmentFlag.AlignRight
        painting.draw_text(painter, corner, "too low", face, theme.muted, right)
        xs, ys = scale.pixels(self.actual[self._out_of_range], self._clipped[self._out_of_range])
        for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
            tail = QPointF(x, y + self._size * (1.4 if y < 1 else -1.4))
            painting.draw_arrow(painter, tail, QPointF(x, y), theme.positive, self._size / 5)

    def pressed(self, at: QPointF, event: QMouseEvent) -> None:
        x, y = self.scale_now().pixels(self.actual, self._clipped)
        distances = np.hypot(x - at.x(), y - at.y())
        if distances.min(initial=math.inf) > _GRAB_RADIUS:
            self._session.set_view(selection=())
            return
        point = int(self.points.ids[np.argmin(distances)])
        if point in self._session.run.points.ids:  # it may have been removed since it was drawn
            self._session.set_view(selection=(point,))


class PredictedView(QWidget):
    max_runs = 1

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.runs = session, RunPicker(session, both=False)
        self.plot = PredictedPlot(session)
        self.target = ViewChoice("Target shown", "Which of the targets y is plotted.")
        tip = (
            "R² is the share of the targets' variance that the model explains. "
            "The RMSE is the root of the mean of (h − y)², in the targets' units."
        )
        self.metrics = set_accessible(label(elides=True), "Fit", tip)
        self.metrics.setFont(font(12))
        self.setLayout(
            column(
                ControlRow(session, self.runs, self.metrics, None, self.target), self.plot, gap=2
            )
        )
        self.target.value_requested.connect(lambda key: session.set_view(target=int(key)))
        ViewUpdater(self, session, self._refresh, interval=0.1)

    def caption(self) -> str:
        shown = shown_runs(self._session)[0]
        return " · ".join([shown.titled("Predicted"), *_metrics(shown.run)])

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # not in the middle of a layout

    def _refresh(self) -> None:
        run, wanted = shown_runs(self._session)[0].run, self._session.view.target
        if run.points.task != "regression":
            return  # this tab is about to be hidden
        targets = enumerate(run.points.columns.targets, start=1)
        names = {str(j): shortened(name, 30) for j, name in targets}
        target = wanted if str(wanted) in names else 1
        self.runs.refresh()
        self.target.show_choice(str(target), names)
        self.plot.show_target(run, target - 1)
        self.metrics.setText("   ·   ".join(_metrics(run)))


def _metrics(run: Run) -> list[str]:
    parts = []
    for name, score in (("RMSE", run.scores.training), ("held out", run.scores.held_out)):
        if score and score.sse is not None:
            if name == "RMSE" and (share := r_squared(run.problem, score.sse)) is not None:
                parts.append(f"R² {fixed(share, 3)}")
            mean = score.sse / (score.count * run.points.outputs)
            parts.append(f"{name} {significant(math.sqrt(mean))}")
    if len(run.points) > _MAX_DRAWN:
        parts.append(f"{_MAX_DRAWN:,} points drawn")
    return parts
