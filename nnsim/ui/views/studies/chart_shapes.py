"""Painting the parts of a chart that are no curves: those under them, and those over them."""

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.theme import colors, faded, font
from nnsim.viewmodels.studies.chart import Chart, ChartBars, ChartLine, ChartMark, Look

HEAT_STRENGTH = 0.6
"""Any darker, and the numbers on it would lack contrast."""
_MOST_DOTS_ON_TOP, _FEW_LINES = 60, 12


def color_of(look: Look) -> str:
    if isinstance(look, int):
        return painting.curve_look(look)[0]
    return str(getattr(colors(), look)) if look else ""


def dash_of(look: Look, dashed: int) -> int:
    """Once the colors are used up, curves differ by their dashes."""
    return dashed or (2 * painting.curve_look(look)[1] % 4 if isinstance(look, int) else 0)


def draw_under_curves(painter: QPainter, scale: Scale, chart: Chart, with_focus: bool) -> None:
    if chart.heat is not None:
        _draw_heat(painter, scale, chart, chart.heat)
    if with_focus and chart.chosen and chart.chosen[0] == chart.chosen[1]:
        x = scale.point(chart.chosen[0], 0).x()
        painter.setPen(painting.pen(faded(colors().accent, 0.55), 2))
        painter.drawLine(QLineF(x, 0, x, scale.height))
    for bars in chart.bars:
        _draw_bars(painter, scale, bars)
    for line in chart.lines:
        if line.band:
            _draw_spread(painter, scale, line, *line.band)
    _draw_crowd(painter, scale, [line for line in chart.lines if line.thin])
    for line in chart.lines:
        if line.dots and len(line.u) > _MOST_DOTS_ON_TOP:
            _draw_dots(painter, scale, line, 2.6)


def draw_over_curves(painter: QPainter, scale: Scale, chart: Chart, with_focus: bool) -> None:
    theme = colors()
    for line in chart.lines:
        if line.dots and len(line.u) <= _MOST_DOTS_ON_TOP:
            _draw_dots(painter, scale, line, 4.0)
    if with_focus and chart.chosen and chart.chosen[0] != chart.chosen[1]:
        left, right, bottom, top = chart.chosen
        box = QRectF(scale.point(left, top), scale.point(right, bottom))
        painting.draw_box(painter, box & scale.area.adjusted(1, 1, -1, -1), "", theme.accent, 3, 0)
    for mark in chart.marks:
        _draw_mark(painter, scale, mark, in_corner=chart.heat is not None)


def _finite_rows(*columns: Floats) -> Floats:
    rows = np.column_stack(columns)
    return rows[np.isfinite(rows).all(axis=1)]


def _draw_dots(painter: QPainter, scale: Scale, line: ChartLine, radius: float) -> None:
    color, card = color_of(line.look), colors().card
    edge, width, fill = (color, 1.8, card) if line.dots == "hollow" else (card, 1.0, color)
    painter.setPen(painting.pen(edge, width))
    painter.setBrush(QColor(fill))
    for x, y in _finite_rows(*scale.pixels(line.u, line.v)).tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def _draw_heat(painter: QPainter, scale: Scale, chart: Chart, heat: Floats) -> None:
    pixels = painting.signed_pixels(0.06 + 0.94 * heat, HEAT_STRENGTH)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    width, height = scale.width / heat.shape[1], scale.height / heat.shape[0]
    if min(width, height) < 12:
        painter.drawImage(scale.area, painting.to_image(pixels[::-1]))
        return
    for (row, column), pixel in np.ndenumerate(pixels):
        box = painting.around(scale.point(column, row), width - 2, height - 2)
        painter.fillRect(box, QColor(int(pixel)))
    texts, face = chart.heat_texts, font(12)
    if height >= 16 and all(painting.text_width(text, face) < width - 4 for text in texts.values()):
        boxes = ((painting.around(scale.point(*at), width, height), t) for at, t in texts.items())
        painting.draw_texts(painter, boxes, face, colors().ink)


def _draw_bars(painter: QPainter, scale: Scale, bars: ChartBars) -> None:
    left, bottom = scale.pixels(bars.boxes[:, 0], bars.boxes[:, 2])
    right, top = scale.pixels(bars.boxes[:, 1], bars.boxes[:, 3])
    # Of bars that are narrower than a pixel, only the tallest in each pixel can be seen.
    tallest = np.argsort(top, kind="stable")
    seen = tallest[np.unique(left[tallest].round(), return_index=True)[1]]
    rows = np.column_stack([left, top, np.maximum(right - left, 1), bottom - top])[seen]
    color = faded(color_of(bars.look), bars.opacity)
    for row in rows.tolist():
        painter.fillRect(QRectF(*row), color)


def _draw_spread(
    painter: QPainter, scale: Scale, line: ChartLine, low: Floats, high: Floats
) -> None:
    x, bottom, top = _finite_rows(*scale.pixels(line.u, low), scale.pixels(line.u, high)[1]).T
    color = color_of(line.look)
    if line.joined and len(x) > 1:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(color, 0.14))
        painter.drawPolygon(painting.polyline(np.append(x, x[::-1]), np.append(bottom, top[::-1])))
        return
    painter.setPen(painting.pen(faded(color, 0.5), 2))
    for at, one_end, other_end in zip(x.tolist(), bottom.tolist(), top.tolist(), strict=True):
        painter.drawLine(QLineF(at, one_end, at, other_end))


def _draw_crowd(painter: QPainter, scale: Scale, lines: list[ChartLine]) -> None:
    """Many are hairlines on screen, which Qt draws many times faster than any wider line."""
    if not lines:
        return
    is_vector, ratio = painting.is_vector(painter), painting.magnification(painter)
    opacity = min(0.75, 2.2 / len(lines) ** 0.5 * (1 if is_vector else ratio**0.7))
    color = faded(color_of(lines[0].look), opacity)
    painter.setPen(QPen(color, 1.5 if len(lines) <= _FEW_LINES else 1 if is_vector else 0))
    for line in lines:
        x, y = _finite_rows(*scale.pixels(line.u, line.v)).T
        painter.drawPolyline(painting.polyline(x, y))


def _draw_mark(painter: QPainter, scale: Scale, mark: ChartMark, in_corner: bool) -> None:
    theme, at = colors(), scale.point(mark.u, mark.v)
    if mark.kind == "best" and in_corner:  # the cell's number is in its middle
        corner = scale.point(mark.u + 0.5, mark.v + 0.5) + QPointF(-10, 10)
        box = QRectF(
            scale.point(mark.u - 0.5, mark.v + 0.5), scale.point(mark.u + 0.5, mark.v - 0.5)
        )
        if 36 < box.width() < 76 and 16 <= box.height() < 44:  # the star would touch it
            painting.draw_box(painter, box.adjusted(2.5, 2.5, -2.5, -2.5), "", theme.good, 2.5, 0)
            return
        at = QPointF(max(at.x(), corner.x()), min(at.y(), corner.y()))
    at = QPointF(min(max(at.x(), 6), scale.width - 6), min(max(at.y(), 6), scale.height - 6))
    if mark.kind == "diverged":
        painter.setPen(painting.pen(theme.bad, 2.5))
        for way in (QPointF(4.5, 4.5), QPointF(4.5, -4.5)):
            painter.drawLine(at - way, at + way)
        return
    painter.setPen(painting.pen(theme.card, 1))
    painter.setBrush(QColor(theme.good if mark.kind == "best" else theme.ink))
    if mark.kind == "best":
        size = 18 if in_corner else 26
        painter.drawPath(QTransform(size, 0, 0, size, at.x(), at.y()).map(Symbols["star"]))
    else:
        painter.drawPolygon([at + QPointF(0, -6), at + QPointF(6, 4), at + QPointF(-6, 4)])
