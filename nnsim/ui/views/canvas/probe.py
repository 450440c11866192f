"""The probe's readout, beside the pointer, and the mark on a place that a lesson asks about."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnsim.teaching.numbers import significant
from nnsim.ui.plotting.painting import (
    LEFT,
    around,
    draw_box,
    draw_pill,
    draw_text,
    pen,
    pill_box,
    text_width,
)
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.plotting.symbols import ROUND, PointStyle, SymbolPainter, draw_symbol
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.controls import shortened
from nnsim.viewmodels.canvas.plane import Plane

_LINE = 20


def draw_probe(
    painter: QPainter, scale: Scale, at: QPointF, lines: list[tuple[int | None, str]]
) -> None:
    theme, face = colors(), font(14, bold=True, digits=False)
    lines = [(label, shortened(text, 44)) for label, text in lines]
    width = 16 + max(text_width(text, face) + 18 * (label is not None) for label, text in lines)
    box = QRectF(at.x() + 14, at.y() + 14, width, _LINE * len(lines) + 8)
    if box.right() > scale.width:
        box.moveLeft(max(1, at.x() - 14 - width))
    if box.bottom() > scale.height:
        box.moveTop(max(1, at.y() - 14 - box.height()))
    draw_box(painter, around(at, 12, 12), theme.accent, theme.card, 2, radius=6)
    draw_box(painter, box, theme.card, theme.accent, 2)
    for row, (label, text) in enumerate(lines):
        line = QRectF(box.left() + 8, box.top() + 4 + row * _LINE, width, _LINE)
        if label is not None:
            draw_symbol(painter, QPointF(line.left() + 6, line.center().y()), label, 12)
            line.translate(18, 0)
        draw_text(painter, line, text, face, theme.ink, LEFT)


def draw_mark(painter: QPainter, scale: Scale, plane: Plane, mark: tuple[float, ...]) -> None:
    """A ring and the coordinates. With one input, an upright line takes the place of the ring."""
    if len(mark) != len(plane.others):
        return
    u, v = mark[plane.across], sum(scale.v) / 2 if plane.up is None else mark[plane.up]
    at, accent, face = scale.point(u, v), colors().accent, font(14, bold=True, digits=False)
    if not scale.area.contains(at):
        return
    if plane.up is None:
        painter.setPen(pen(accent, 2.5, dashed=2))
        painter.drawLine(QPointF(at.x(), 0), QPointF(at.x(), scale.height))
        text, middle = f"x = {significant(u)}", QPointF(at.x(), scale.height - 16)
    else:
        SymbolPainter(painter).draw_one(at, ROUND, 12, PointStyle.CHOSEN)
        draw_symbol(painter, at, ROUND, 7, accent)
        text = f"({significant(u)}, {significant(v)})"
        middle = at + QPointF(0, 32 if at.y() < 48 else -32)
    box = pill_box(middle, text, face)
    box.moveLeft(min(max(box.left(), 2), scale.width - box.width() - 2))
    draw_pill(painter, box, text, face, edge=accent)
