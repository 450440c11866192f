"""The shape of each class, and points drawn in it."""

from functools import cache, lru_cache

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPixmap, QTransform

from nnsim.learning.arrays import Floats, Ints
from nnsim.ui.plotting.painting import Ink, is_vector, magnification, pen
from nnsim.ui.theme import Colors, colors

Kind = tuple[int, bool, str]
"""A point's class, whether it is hollow, and its shade."""
_Coats = tuple[tuple[float, str, str, float], ...]
"""A shape's size, fill, edge and the edge's width, for each time that it is painted."""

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

    def point(self, at: QPointF, label: int, size: float, hollow: bool, shade: str = "") -> None:
        """A point of a class, or with a `shade` one whose color is its value."""
        self._draw(at, label, self._coats(label, size, hollow, shade))

    def crowd(self, places: Floats, size: float, kinds: list[Kind], kind_of: Ints) -> None:
        """As `point` for each row of x and y, but several times as fast."""
        rows = zip(places.tolist(), kind_of.tolist(), strict=True)
        looks = [(label, self._coats(label, size, hollow, shade)) for label, hollow, shade in kinds]
        if self._ratio is None:
            for (x, y), kind in rows:
                self._draw(QPointF(x, y), *looks[kind])
            return
        stamps = [_stamp(*look, self._ratio) for look in looks]
        copy = self._painter.drawPixmap
        for (x, y), kind in rows:
            stamp, middle = stamps[kind]
            copy(QPointF(x - middle, y - middle), stamp)

    def outline(self, at: QPointF, label: int, size: float) -> None:
        self._draw(at, label, ((size, "transparent", self._theme.ink, max(1, size / 7)),))

    def _coats(self, label: int, size: float, hollow: bool, shade: str) -> _Coats:
        theme = self._theme
        if shade:
            hole = (size * 0.45, theme.card, theme.ink, 1.0)
            return ((size, shade, theme.ink, 1.0), hole)[: 2 if hollow else 1]
        if hollow:
            return ((size * 0.9, theme.card, theme.of_class(label), size / 6),)
        return ((size, theme.of_class(label), theme.card, 1.0),)

    def _draw(self, at: QPointF, label: int, coats: _Coats) -> None:
        if self._ratio is None:
            self._painter.save()
            _paint(self._painter, at, label, coats)
            self._painter.restore()
        else:
            stamp, middle = _stamp(label, coats, self._ratio)
            self._painter.drawPixmap(at - QPointF(middle, middle), stamp)


def _paint(painter: QPainter, at: QPointF, label: int, coats: _Coats) -> None:
    for size, fill, edge, width in coats:
        painter.setPen(pen(edge, width))
        painter.setBrush(QColor(fill))
        painter.drawPath(mark_path(at, label, size))


@lru_cache(maxsize=512)
def _stamp(label: int, coats: _Coats, ratio: float) -> tuple[QPixmap, float]:
    """A picture of the point, and how far its middle is from the edges."""
    middle = coats[0][0]
    stamp = QPixmap(round(2 * middle * ratio), round(2 * middle * ratio))
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint(painter, QPointF(middle, middle), label, coats)
    return stamp, middle
