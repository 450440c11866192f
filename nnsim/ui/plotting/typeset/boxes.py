"""Boxes of ink, from which formulas and lines are put together, as in TeX."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from nnsim.ui.theme import font, math_font

SMALLEST = 12
"""No glyph is set smaller than this many pixels, so that the back row can read it."""


class GlyphRun(NamedTuple):
    text: str
    face: QFont
    stretch: tuple[float, float] = (1, 1)
    """By how much a bracket is widened and heightened."""


class PenPath(NamedTuple):
    path: QPainterPath
    width: float


class Ink(NamedTuple):
    x: float
    y: float
    shape: GlyphRun | PenPath
    color: str = ""

    def draw(self, painter: QPainter) -> None:
        shape, color = self.shape, QColor(self.color)
        if isinstance(shape, PenPath):
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pen = QPen(color, shape.width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
            painter.strokePath(shape.path.translated(self.x, self.y), pen)
            painter.restore()
            return
        painter.setFont(shape.face)
        painter.setPen(color)
        if shape.stretch == (1, 1):
            painter.drawText(QPointF(self.x, self.y), shape.text)
        else:
            painter.save()
            painter.translate(self.x, self.y)
            painter.scale(*shape.stretch)
            painter.drawText(QPointF(), shape.text)
            painter.restore()


@dataclass(frozen=True)
class InkBox:
    """Its origin is the left end of its baseline, and y grows downward."""

    width: float = 0
    ascent: float = 0
    descent: float = 0
    ink: tuple[Ink, ...] = ()

    def moved(self, x: float, y: float) -> "InkBox":
        ink = tuple(each._replace(x=each.x + x, y=each.y + y) for each in self.ink)
        return InkBox(self.width + x, self.ascent - y, self.descent + y, ink)

    def centered(self, width: float, y: float) -> "InkBox":
        return self.moved((width - self.width) / 2, y)

    def colored(self, color: str) -> "InkBox":
        ink = tuple(each._replace(color=color) for each in self.ink)
        return InkBox(self.width, self.ascent, self.descent, ink)


def overlaid(*boxes: InkBox) -> InkBox:
    return InkBox(
        max((box.width for box in boxes), default=0),
        max((box.ascent for box in boxes if box.ink), default=0),
        max((box.descent for box in boxes if box.ink), default=0),
        tuple(each for box in boxes for each in box.ink),
    )


def side_by_side(boxes: Iterable[InkBox]) -> InkBox:
    placed, x = [], 0.0
    for box in boxes:
        placed.append(box.moved(x, 0))
        x += box.width
    whole = overlaid(*placed)
    return InkBox(x, whole.ascent, whole.descent, whole.ink)


def stroked(path: QPainterPath, width: float) -> InkBox:
    bounds, ink = path.boundingRect(), Ink(0, 0, PenPath(path, width))
    return InkBox(bounds.right(), width / 2 - bounds.top(), width / 2 + bounds.bottom(), (ink,))


def polyline(*points: tuple[float, float]) -> QPainterPath:
    path = QPainterPath(QPointF(*points[0]))
    for point in points[1:]:
        path.lineTo(*point)
    return path


@lru_cache(maxsize=4096)
def math_glyphs(text: str, size: int, italic: bool = False) -> InkBox:
    return _glyphs(
        text, math_font(max(SMALLEST, size), italic), keep_overhang=italic or text in "∫∬∮"
    )


@lru_cache(maxsize=4096)
def prose_glyphs(text: str, size: int, bold: bool = False, italic: bool = False) -> InkBox:
    face = QFont(font(max(SMALLEST, size), bold, digits=False))
    face.setFamilies([face.family(), math_font(SMALLEST).family()])  # for signs such as ∇ and ∈
    face.setItalic(italic)
    return _glyphs(text, face, keep_overhang=False)


def _glyphs(text: str, face: QFont, keep_overhang: bool) -> InkBox:
    """An italic f or ∫ leans out of its width, and with `keep_overhang` nothing runs into it."""
    metrics = QFontMetricsF(face)
    width = metrics.horizontalAdvance(text)
    if not text.strip():
        return InkBox(width)
    bounds = metrics.tightBoundingRect(text)
    if keep_overhang:
        width = max(width, bounds.right() - 0.06 * face.pixelSize())
    return InkBox(width, -bounds.top(), bounds.bottom(), (Ink(0, 0, GlyphRun(text, face)),))
