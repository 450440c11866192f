"""The probe's readout, beside the pointer."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnsim.ui.plotting.painting import (
    LEFT,
    around,
    draw_box,
    draw_text,
    text_width,
)
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.plotting.symbols import draw_symbol
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.controls import shortened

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
