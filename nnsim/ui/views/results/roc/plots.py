"""The plots in which the cutoff is dragged: the points by their probability, and the two curves."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QMouseEvent, QPainter

from nnsim.experiment.training.metrics import Outcomes
from nnsim.teaching.numbers import fixed, percent, significant
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.plot import Annotation, DragHandler, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, LineItem, MarkerItem, Stroke, marker
from nnsim.ui.plotting.scatter import PointsItem, point_rows
from nnsim.ui.theme import colors, font
from nnsim.viewmodels.tabs.roc import Ranking, allowed

SetCutoff = Callable[[float, object], None]
"""Is given the cutoff, and an object that stands for the drag."""

_WHOLE = (-0.04, 1.04)
_MIN_SIDE_FOR_NAMES = 100
_MIN_SIDE_FOR_COORDINATES = 240


class ProbabilityStrip(Plot):
    def __init__(self, set_cutoff: SetCutoff) -> None:
        tip = "Each point at the probability P that the model gives it. Drag the cutoff."
        super().__init__("Points by probability", tip)
        self._set_cutoff, self._cutoff = set_cutoff, 0.5
        self._dots, self._line = PointsItem(), LineItem()
        self.box.add(self._dots, self._line)
        self.box.geometryChanged.connect(self._leave_room_for_label)
        self.x_axis.fixed_ticks, self.y_axis.fixed_ticks = [0, 0.25, 0.5, 0.75, 1], [0, 1]
        self.x_axis.set_title("P")
        self._names: Sequence[str] = ()
        Annotation(self.box, self._draw_label)

    def show_ranking(self, ranking: Ranking, names: Sequence[str], hollow: bool) -> None:
        probability, height, positive = ranking.dots()
        self._dots.show_rows(point_rows(probability, height, positive, int(hollow)), 9)
        if names != self._names:
            self._names = names
            self.y_axis.format = lambda row: painting.elided(names[round(row)], font(12), 64)
            self.y_axis.setWidth(max(self._label_width(0), self._label_width(1)) + 10)
            self.y_axis.redraw()

    def show_cutoff(self, cutoff: float) -> None:
        self._cutoff = cutoff
        self._line.show_at(cutoff, colors().accent, 3)
        self.redraw()

    def start_drag(self, event: QMouseEvent) -> DragHandler:
        drag = object()
        return lambda at: self._set_cutoff(allowed(round(self.scale_now().data(at)[0], 2)), drag)

    def _leave_room_for_label(self) -> None:
        height = max(40.0, self.box.height())
        self.box.set_ranges((-0.03, 1.1), (-0.5, 2 * height / (height - 22) - 0.5))

    def _label_width(self, row: int) -> float:
        return min(64, painting.text_width(self._names[row], font(12)))

    def _draw_label(self, painter: QPainter, scale: Scale) -> None:
        text, face = f"cutoff {significant(self._cutoff)}", font(12, bold=True)
        box = painting.pill_box(QPointF(scale.point(self._cutoff, 0).x(), 11), text, face)
        box.moveLeft(min(max(box.left(), 1), scale.width - box.width() - 1))
        painting.draw_pill(painter, box, text, face, colors().accent, colors().accent)


class CutoffCurvePlot(Plot):
    """The ROC curve or the precision–recall curve, with the cutoff's point on it."""

    def __init__(self, set_cutoff: SetCutoff, is_roc: bool) -> None:
        name, tip = (
            ("ROC curve", "Recall against the share of negatives that are called positive.")
            if is_roc
            else ("Precision–recall curve", "Precision against recall.")
        )
        super().__init__(name, f"{tip} Each cutoff is one point of it. Drag the point.")
        self._set_cutoff, self._is_roc = set_cutoff, is_roc
        self._ranking: Ranking | None = None
        self.point: tuple[float, float] | None = None
        self._curves, self._marker = CurveGroup(), MarkerItem()
        self.box.add(self._curves, self._marker)
        self.box.set_ranges(_WHOLE, _WHOLE)
        self.x_axis.fixed_ticks = self.y_axis.fixed_ticks = [0, 0.5, 1]
        self.x_axis.set_title("false positive rate" if is_roc else "recall (TPR)")
        self.y_axis.set_title("recall" if is_roc else "precision")
        Annotation(self.box, self.axes.draw_gridlines, under=True)
        Annotation(self.box, self._draw_names)
        Annotation(self.box, self._draw_coordinates)

    def show_ranking(self, ranking: Ranking) -> None:
        self._ranking, theme = ranking, colors()
        curve = ranking.roc() if self._is_roc else ranking.precision_recall()
        ends = (0.0, 1.0) if self._is_roc else (self._share,) * 2
        guessing = Stroke([np.column_stack([[0, 1], ends])], theme.muted, 2, dashed=True)
        self._curves.show_strokes([guessing, Stroke([curve], theme.ink)] if len(curve) else [])

    def show_outcomes(self, counts: Outcomes) -> None:
        u, v = counts.false_positive_rate, counts.recall
        if not self._is_roc:
            u, v = counts.recall, counts.precision
        self.point = None if u is None or v is None else (u, v)
        theme = colors()
        self._marker.setData(
            [marker(self.point, 14, theme.accent, theme.card)] if self.point else []
        )
        self.redraw()

    def start_drag(self, event: QMouseEvent) -> DragHandler:
        drag = object()

        def follow(at: QPointF) -> None:
            u, v = self.scale_now().data(at)
            if self._ranking and (cutoff := self._ranking.cutoff_near(u, v, self._is_roc)):
                self._set_cutoff(cutoff, drag)

        return follow

    @property
    def _share(self) -> float:
        """Of the positive points: the precision of guessing."""
        positive = self._ranking.positive if self._ranking else np.zeros(0)
        return float(positive.sum() / max(1, len(positive)))

    def _draw_names(self, painter: QPainter, scale: Scale) -> None:
        theme, curves = colors(), self._ranking.curves if self._ranking else None
        if curves is None:
            painting.draw_paragraph(painter, scale.area, "It needs points of both classes.", 12)
            return
        bold, plain = font(12, bold=True), font(12, digits=False)
        if self._is_roc:
            corner = QRectF(0, scale.height - 22, scale.width - 4, 16)
            for text in (f"AUC {fixed(curves.auc, 3)}", "ROC"):
                painting.draw_text(painter, corner, text, bold, theme.ink, painting.RIGHT)
                corner.translate(0, -14)
            at = scale.point(0.5, 0.5)
            place = QRectF(at.x() + 2, at.y() + 3, scale.width / 2, 14)
        else:
            # Below the line if there is room, since the curve runs above it.
            at = scale.point(0.15, self._share)
            place = QRectF(at.x(), at.y() + (3 if self._share > 0.3 else -17), scale.width, 14)
        if min(scale.height, scale.width) > _MIN_SIDE_FOR_NAMES:
            painting.draw_text(painter, place, "guessing", plain, theme.muted, painting.LEFT)

    def _draw_coordinates(self, painter: QPainter, scale: Scale) -> None:
        """The axes have too few ticks to read the point from."""
        has_room = min(scale.width, scale.height) >= _MIN_SIDE_FOR_COORDINATES
        if self.point is None or not (self._is_roc and has_room):
            return
        across, up = map(percent, self.point)
        lines = f"recall {up}", f"false positive rate {across}"
        for n, text in enumerate(reversed(lines)):
            box = QRectF(0, scale.height - 56 - 15 * n, scale.width - 4, 16)
            painting.draw_text(
                painter, box, text, font(12, bold=True), colors().accent, painting.RIGHT
            )
