"""The shape of each class, and points drawn in it."""

from functools import cache, lru_cache

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPixmap, QTransform

from nnsim.ui.theme import Colors, colors
from nnsim.ui.widgets.painting import Ink, is_vector, magnification, pen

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
        theme = self._theme
        if shade:
            self._draw(at, label, size, shade, theme.ink, 1.0)
            if hollow:
                self._draw(at, label, size * 0.45, theme.card, theme.ink, 1.0)
        elif hollow:
            self._draw(at, label, size * 0.9, theme.card, theme.of_class(label), size / 6)
        else:
            self._draw(at, label, size, theme.of_class(label), theme.card, 1.0)

    def outline(self, at: QPointF, label: int, size: float) -> None:
        self._draw(at, label, size, "transparent", self._theme.ink, max(1, size / 7))

    def _draw(
        self, at: QPointF, label: int, size: float, fill: str, edge: str, width: float
    ) -> None:
        if self._ratio is None:
            self._painter.fillPath(mark_path(at, label, size), QColor(fill))
            self._painter.strokePath(mark_path(at, label, size), pen(edge, width))
        else:
            stamp, middle = _stamp(label, size, fill, edge, width, self._ratio)
            self._painter.drawPixmap(at - middle, stamp)


@lru_cache(maxsize=512)
def _stamp(
    label: int, size: float, fill: str, edge: str, width: float, ratio: float
) -> tuple[QPixmap, QPointF]:
    stamp = QPixmap(round(2 * size * ratio), round(2 * size * ratio))
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(edge, width))
        painter.setBrush(QColor(fill))
        painter.drawPath(mark_path(QPointF(size, size), label, size))
    return stamp, QPointF(size, size)
