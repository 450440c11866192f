"""Predicted against actual values: how a regression fits, however many inputs it has."""

import math

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from nnsim.experiment.run import Run
from nnsim.experiment.training.scores import r_squared
from nnsim.teaching.numbers import fixed, significant
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.plot import Plot, Scale
from nnsim.ui.plotting.stamps import Stamps
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.controls import column, described, label, row, shortened
from nnsim.ui.widgets.fields import ChoiceField
from nnsim.viewmodels.canvas.plane import span_of
from nnsim.viewmodels.tabs.point_cells import predictions

_MOST_DRAWN = 2000
_GRAB_RADIUS = 10


class _Scatter(Plot):
    def __init__(self, session: Session) -> None:
        tip = (
            "Each point's prediction h against its target y. On the dashed line they agree. "
            "Hollow points are held out. Click one to select it."
        )
        super().__init__("Predicted against actual", tip)
        self._session, self.points = session, session.run.points.only(np.arange(0))
        self.actual = self.predicted = np.zeros(0)

    def show_target(self, target: int) -> None:
        run = self._session.run
        count = len(run.points)
        rows = np.linspace(0, count - 1, min(count, _MOST_DRAWN)).astype(np.int64)
        if selection := self._session.view.selection[-1:]:
            rows = np.union1d(rows, np.flatnonzero(run.points.among(selection)))
        self.points = run.points.only(rows)
        self.actual, self.predicted = self.points.y[:, target], predictions(run, rows)[:, target]
        # The axes follow the targets alone, so that they stand still during training.
        span = span_of(self.actual, 0.15) if count else (-1.0, 1.0)
        self.show_spans(span, span)
        name = shortened(run.points.columns.targets[target], 34)
        self.across.name(f"Actual {name}")
        self.up.name(f"Predicted {name}")
        self.redraw()

    def _places(self, scale: Scale) -> list[QPointF]:
        """A prediction beyond the axis stands at its end."""
        x, y = scale.pixels(self.actual, np.nan_to_num(self.predicted).clip(*scale.v))
        return [QPointF(a, b) for a, b in zip(x.tolist(), y.tolist(), strict=True)]

    def draw_over(self, painter: QPainter, scale: Scale) -> None:
        theme, face = colors(), font(12, digits=False)
        if not len(self.points):
            painting.draw_paragraph(painter, scale.area, "Add points to see how well they are fit.")
            return
        painter.setPen(painting.pen(theme.muted, 2, dashed=True))
        painter.drawLine(scale.area.bottomLeft(), scale.area.topRight())
        corner = scale.area.adjusted(8, 4, -8, -4)
        top, bottom = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom
        painting.draw_text(painter, corner, "too high", face, theme.muted, top)
        right = bottom | Qt.AlignmentFlag.AlignRight
        painting.draw_text(painter, corner, "too low", face, theme.muted, right)
        places, size = self._places(scale), 12.0 if len(self.points) <= 400 else 6.0
        beyond = (self.predicted < scale.v[0]) | (self.predicted > scale.v[1])
        stamps = Stamps(painter)
        for at, held, far in zip(places, self.points.held_out, beyond, strict=True):
            if far:
                inward = QPointF(0, 1.4 * size if at.y() < 1 else -1.4 * size)
                painting.draw_arrow(painter, at + inward, at, theme.positive, size / 5)
            else:
                stamps.point(at, 1, size, bool(held))
        painter.setPen(painting.pen(theme.focus, 2.5))
        for i in np.flatnonzero(self.points.among(self._session.view.selection))[:600]:
            painter.drawEllipse(places[i], size, size)

    def pressed(self, at: QPointF, event: QMouseEvent) -> None:
        gaps = [math.dist((p.x(), p.y()), (at.x(), at.y())) for p in self._places(self.scale_now())]
        if min(gaps, default=math.inf) > _GRAB_RADIUS:
            self._session.set_view(selection=())
            return
        point = int(self.points.ids[np.argmin(gaps)])
        if point in self._session.run.points.ids:  # it may have been removed since it was drawn
            self._session.set_view(selection=(point,))


class PredictedView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._target = session, 0
        self.plot = _Scatter(session)
        self.target = ChoiceField("Target shown", "Which of the targets y is plotted.")
        self.target.setMinimumWidth(110)
        tip = (
            "R² is the share of the targets' variance that the model explains. "
            "The RMSE is the root of the mean of (h − y)², in the targets' units."
        )
        self.figures = described(label(), "Fit", tip)
        self.figures.setFont(font(12))
        self.figures.setMinimumWidth(1)
        self.setLayout(column(row(4, self.figures, None, self.target), self.plot, gap=2))
        self.target.asked.connect(self._choose)
        ViewUpdater(self, session, self._refresh, interval=0.1)

    def _choose(self, key: str) -> None:
        self._target = int(key)
        self._refresh()

    def _refresh(self) -> None:
        run = self._session.run
        if run.points.task != "regression":
            return  # the tab is about to go
        names = {str(j): shortened(name, 30) for j, name in enumerate(run.points.columns.targets)}
        self._target = min(self._target, len(names) - 1)
        self.target.setVisible(len(names) > 1)
        self.target.show_value(str(self._target), names)
        self.plot.show_target(self._target)
        self.figures.setText("   ·   ".join(_figures(run)))


def _figures(run: Run) -> list[str]:
    parts = []
    for name, score in (("RMSE", run.scores.training), ("held out", run.scores.held_out)):
        if score and score.sse is not None:
            if name == "RMSE" and (share := r_squared(run.problem, score.sse)) is not None:
                parts.append(f"R² {fixed(share, 3)}")
            mean = score.sse / (score.count * run.points.outputs)
            parts.append(f"{name} {significant(math.sqrt(mean))}")
    if len(run.points) > _MOST_DRAWN:
        parts.append(f"{_MOST_DRAWN:,} points drawn")
    return parts
