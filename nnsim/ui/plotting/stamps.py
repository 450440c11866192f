"""The shape of each class, and points drawn in it."""

import math
from enum import IntEnum
from functools import cache, lru_cache

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPixmap, QTransform

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import Ink, is_vector, magnification, pen
from nnsim.ui.theme import Colors, colors, faded


class PointLook(IntEnum):
    """The first two match whether a point is held out. The last three go over another point."""

    SOLID = 0
    HOLLOW = 1
    FADED = 2
    OUTLINE = 3
    SMALL_RING = 4
    RING = 5


Kind = tuple[int, int, str]
"""A point's class, its look, and its shade."""
_Coats = tuple[tuple[float, str, str, float], ...]
"""A shape's size, fill, edge and the edge's width, for each time that it is painted."""

ROUND = 1
"""The class whose shape is a circle."""
_SHAPES = ("t1", "o", "s", "d", "t", "p", "star", "+", "h", "x")
_SHAPE_SIZES = (1.15, 0.92, 0.82, 1.3, 1.15, 1.05, 1.35, 1.15, 1.0, 1.15)


def shape_of(label: int) -> tuple[str, float]:
    """A class's symbol, and the factor that makes it look as large as the others."""
    index = (label + label // len(_SHAPES)) % len(_SHAPES)
    return _SHAPES[index], _SHAPE_SIZES[index]


def mark_path(at: QPointF, label: int, size: float) -> QPainterPath:
    symbol, factor = shape_of(label)
    place = QTransform.fromTranslate(at.x(), at.y()).scale(size * factor, size * factor)
    path: QPainterPath = place.map(Symbols[symbol])
    return path


def draw_mark(painter: QPainter, at: QPointF, label: int, size: float, color: Ink = "") -> None:
    painter.fillPath(mark_path(at, label, size), QColor(color or colors().of_class(label)))


@cache
def class_icon(label: int, theme: Colors) -> QIcon:
    pixmap = QPixmap(52, 52)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_mark(painter, QPointF(26, 26), label, 40, theme.of_class(label))
    return QIcon(pixmap)


class Stamps:
    """Draws many points. Copying a small picture is far faster than drawing each shape."""

    def __init__(self, painter: QPainter) -> None:
        self._painter, self._theme = painter, colors()
        self._ratio = None if is_vector(painter) else magnification(painter)

    def point(self, at: QPointF, label: int, size: float, look: int) -> None:
        self.crowd(np.array([at.toTuple()]), size, [(label, look, "")], [0])

    def crowd(self, places: Floats, size: float, kinds: list[Kind], kind_of: list[int]) -> None:
        """A point for each row of x and y. One with a shade has that color, not its class's."""
        rows = zip(places.tolist(), kind_of, strict=True)
        looks = [(label, self._coats(label, size, look, shade)) for label, look, shade in kinds]
        if self._ratio is None:
            self._painter.save()
            for (x, y), kind in rows:
                _paint(self._painter, QPointF(x, y), *looks[kind])
            self._painter.restore()
            return
        stamps = [_stamp(*look, self._ratio) for look in looks]
        copy = self._painter.drawPixmap
        for (x, y), kind in rows:
            stamp, middle = stamps[kind]
            copy(QPointF(x - middle, y - middle), stamp)

    def _coats(self, label: int, size: float, look: int, shade: str) -> _Coats:
        theme, clear = self._theme, "transparent"
        if shade:
            hole = (size * 0.45, theme.card, theme.ink, 1.0)
            return ((size, shade, theme.ink, 1.0), hole)[: 2 if look == PointLook.HOLLOW else 1]
        match look:
            case PointLook.HOLLOW:
                return ((size * 0.9, theme.card, theme.of_class(label), size / 6),)
            case PointLook.FADED:
                pale = faded(theme.of_class(label), 0.3).name(QColor.NameFormat.HexArgb)
                return ((size, pale, clear, 1.0),)
            case PointLook.OUTLINE:
                return ((size, clear, theme.ink, max(1, size / 7)),)
            case PointLook.SMALL_RING:
                return ((size * 1.75, clear, theme.focus, 2.0),)
            case PointLook.RING:
                return ((size * 2.2, clear, theme.focus, 3.0),)
        return ((size, theme.of_class(label), theme.card, 1.0),)


def _paint(painter: QPainter, at: QPointF, label: int, coats: _Coats) -> None:
    for size, fill, edge, width in coats:
        painter.setPen(pen(edge, width))
        painter.setBrush(QColor(fill))
        painter.drawPath(mark_path(at, label, size))


@lru_cache(maxsize=512)
def _stamp(label: int, coats: _Coats, ratio: float) -> tuple[QPixmap, float]:
    """A picture of the point, and how far its middle is from the edges."""
    size, _, _, edge = coats[0]
    middle = 2 * math.ceil((size * max(_SHAPE_SIZES) / 2 + edge) / 2)  # whole pixels at 150% too
    stamp = QPixmap(round(2 * middle * ratio), round(2 * middle * ratio))
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint(painter, QPointF(middle, middle), label, coats)
    return stamp, middle
