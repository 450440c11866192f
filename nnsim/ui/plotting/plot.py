"""pyqtgraph's axes in the theme's style, around an area that is drawn directly in pixels.

Stock curve, image and text items cost most of a frame, so subclasses draw those themselves.
"""

import html
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QWidget

from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import significant
from nnsim.ui.plotting.painting import RIGHT, draw_text, pen, polyline, text_width
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.controls import described, shortened
from nnsim.viewmodels.canvas.plane import Span

# Qt's rasterizer slows down on coordinates far outside the picture.
_FAR = 20_000


@dataclass(frozen=True)
class Scale:
    """Between data and the pixels of a plot's area."""

    u: Span
    v: Span
    width: float
    height: float

    @property
    def area(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    def pixels(self, u: Any, v: Any) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            x = (np.asarray(u) - self.u[0]) / (self.u[1] - self.u[0]) * self.width
            y = (self.v[1] - np.asarray(v)) / (self.v[1] - self.v[0]) * self.height
        return np.minimum(np.maximum(x, -_FAR), _FAR), np.minimum(np.maximum(y, -_FAR), _FAR)

    def point(self, u: float, v: float) -> QPointF:
        x = float(u - self.u[0]) / (self.u[1] - self.u[0]) * self.width
        y = float(self.v[1] - v) / (self.v[1] - self.v[0]) * self.height
        return QPointF(min(max(x, -_FAR), _FAR), min(max(y, -_FAR), _FAR))

    def data(self, at: QPointF) -> tuple[float, float]:
        return (
            self.u[0] + at.x() / self.width * (self.u[1] - self.u[0]),
            self.v[1] - at.y() / self.height * (self.v[1] - self.v[0]),
        )

    def curves(self, u: Floats, v: Floats) -> list[QPolygonF]:
        """The curve through these points, in pieces where it has gaps."""
        x, y = self.pixels(u, v)
        gaps = np.flatnonzero(np.isnan(x + y))
        pieces = zip([0, *(gaps + 1)], [*gaps, len(x)], strict=True)
        return [polyline(x[start:stop], y[start:stop]) for start, stop in pieces if stop > start]


class Axis(pg.AxisItem):
    """A few round numbers. A short title takes the place of the last one."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.logarithmic = False
        """Whether the values plotted are log₁₀ of what the ticks should say."""
        self.least_spacing = 1e-300
        self.floor = -math.inf
        """No tick is lower."""
        self.format: Callable[[float], str] | None = None
        self._title = self._short_title = ""
        self.setTickFont(font(12))
        self.setStyle(tickTextOffset=5, hideOverlappingLabels=False)
        self.enableAutoSIPrefix(False)

    def name(self, title: str) -> None:
        if title == self._title:
            return
        fits = len(title) <= (7 if self.orientation == "bottom" else 3)
        self._title, self._short_title = title, title if fits else ""
        self.setLabel(None if fits else html.escape(shortened(title, 48)))
        self.label.setFont(font(12, bold=True, digits=False))
        self.redraw()

    def redraw(self) -> None:
        self.picture = None
        self.update()

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        room = 58 if self.orientation == "bottom" else 44 if size > 200 else 21
        rough = max((high - low) / max(1.0, size / room), self.least_spacing)
        power = 10.0 ** math.floor(math.log10(max(rough, 1) if self.logarithmic else rough))
        spacing = next(power * n for n in (1, 2, 5, 10) if power * n >= rough)
        first, last = (
            math.ceil(max(low, self.floor) / spacing - 1e-9),
            math.floor(high / spacing + 1e-9),
        )
        return [(spacing, [n * spacing for n in range(first, last + 1)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logarithmic:
            return [significant(10.0 ** min(value, 308)).removeprefix("1×") for value in values]
        if self.format:
            return [self.format(value) for value in values]
        largest = max(map(abs, values), default=0) or spacing
        digits = max(3, math.ceil(math.log10(largest / spacing)) + 1)
        return [significant(value, digits) for value in values]

    def drawPicture(self, painter: QPainter, line: Any, ticks: Any, texts: Any) -> None:
        face, box = font(12, bold=True, digits=False), QRectF()
        if self._short_title:
            width = text_width(self._short_title, face)
            top = 4 if self.orientation == "bottom" else 0
            right = self.width() - (0 if self.orientation == "bottom" else 6)
            box = QRectF(right - width, top, width, 16)
            draw_text(painter, box, self._short_title, face, colors().ink, RIGHT)
        for place, align, text in texts:
            if not place.intersects(box.adjusted(-4, 0, 0, 0)):
                draw_text(painter, place, text, font(12), colors().muted, int(align))


class _Area(QWidget):
    """It covers the space between the axes, so that a new frame repaints nothing else."""

    def __init__(self, plot: "Plot") -> None:
        super().__init__(plot.viewport())
        self._plot = plot
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        plot.box.geometryChanged.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        self.setGeometry(self._plot.box.geometry().toRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colors().card)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._plot.draw_under(painter, scale := self._plot.scale_now())
            self._plot.draw_over(painter, scale)


class Plot(pg.PlotWidget):
    """Subclasses draw the ground, then what lies on it, and get the mouse in the area's pixels."""

    def __init__(self, name: str, tip: str = "") -> None:
        across, up = Axis("bottom"), Axis("left")
        super().__init__(axisItems={"bottom": across, "left": up}, enableMenu=False)
        described(self, name, tip)
        self.across, self.up, self.box = across, up, self.getPlotItem().getViewBox()
        self.hideButtons()
        self.box.setMouseEnabled(False, False)
        self.box.disableAutoRange()
        self.getPlotItem().layout.setContentsMargins(0, 6, 10, 0)
        self.setMinimumSize(120, 70)
        self.setAcceptDrops(False)  # files are dropped on the window
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.area = _Area(self)
        self._theme: object = None

    def draw_under(self, painter: QPainter, scale: Scale) -> None:
        """By default, a faint line at each height that the axis marks."""
        painter.setPen(pen(colors().line))
        for _, heights in self.up.tickValues(*scale.v, scale.height):
            for height in heights:
                y = min(round(scale.point(0, height).y()), scale.height - 1) + 0.5
                painter.drawLine(QPointF(0, y), QPointF(scale.width, y))

    def draw_over(self, painter: QPainter, scale: Scale) -> None:
        """Draws on what `draw_under` drew."""

    def pressed(self, at: QPointF, event: QMouseEvent) -> None:
        """A button went down."""

    def moved(self, at: QPointF | None, event: QMouseEvent | None) -> None:
        """The pointer moved, or left."""

    def released(self, at: QPointF, event: QMouseEvent) -> None:
        """A button came up."""

    def redraw(self) -> None:
        if colors() is not self._theme:
            self._theme = colors()
            self.setBackground(colors().card)
            for axis in (self.across, self.up):
                axis.setTextPen(colors().ink)
        self.area.update()

    def show_spans(self, u: Span, v: Span) -> None:
        if (u, v) != tuple(map(tuple, self.box.targetRange())):
            self.box.setRange(xRange=u, yRange=v, padding=0)
            self.area.update()

    def scale_now(self) -> Scale:
        (left, right), (bottom, top) = self.box.viewRange()
        place = self.box.geometry().toRect()  # which the area only takes after `sigResized`
        size = max(1, place.width()), max(1, place.height())
        return Scale((float(left), float(right)), (float(bottom), float(top)), *size)

    def widget_point(self, u: float, v: float) -> QPointF:
        return QPointF(self.scale_now().point(u, v) + QPointF(self.area.pos()))

    def area_point(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        return QPointF(event.position() - QPointF(self.area.pos()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed(self.area_point(event), event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.moved(self.area_point(event), event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released(self.area_point(event), event)

    def leaveEvent(self, event: QEvent) -> None:
        self.moved(None, None)
