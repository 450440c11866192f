"""pyqtgraph's view, layout and view box, in the theme's style. See also axis.py, plot_items.py."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QPainter, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsView

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.axis import Axis
from nnsim.ui.plotting.painting import pen
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import set_accessible
from nnsim.ui.widgets.scrolling import ScrollReader
from nnsim.viewmodels.canvas.plane import Span

# Qt's rasterizer slows down on coordinates far outside the picture.
_MAX_PIXEL = 20_000
_Flag = QGraphicsItem.GraphicsItemFlag

DragHandler = Callable[[QPointF], None]
"""Is given each position of a drag, from the press on, in the view box's pixels."""


@dataclass(frozen=True)
class Scale:
    """A view box's map from data (u across, v up) to its own pixels, for one range and size."""

    u: Span
    v: Span
    width: float
    height: float
    transform: QTransform = field(compare=False)

    @property
    def area(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    def pixels(self, u: Any, v: Any) -> tuple[Floats, Floats]:
        t = self.transform
        with np.errstate(all="ignore"):
            x, y = np.multiply(u, t.m11()) + t.dx(), np.multiply(v, t.m22()) + t.dy()
        limit = _MAX_PIXEL
        return np.minimum(np.maximum(x, -limit), limit), np.minimum(np.maximum(y, -limit), limit)

    def point(self, u: float, v: float) -> QPointF:
        t = self.transform
        x, y = float(u) * t.m11() + t.dx(), float(v) * t.m22() + t.dy()
        return QPointF(min(max(x, -_MAX_PIXEL), _MAX_PIXEL), min(max(y, -_MAX_PIXEL), _MAX_PIXEL))

    def data(self, at: QPointF) -> tuple[float, float]:
        place = pg.invertQTransform(self.transform).map(at)
        return place.x(), place.y()


class PlotBox(pg.ViewBox):
    """A view box whose ranges are always set by its owner or by the mouse, never automatically."""

    def __init__(self, invert_y: bool = False) -> None:
        super().__init__(enableMouse=False, enableMenu=False, invertY=invert_y)
        self.disableAutoRange()
        self.setFlag(_Flag.ItemIsFocusable, False)  # it would swallow some of the window's keys
        self.setFlag(_Flag.ItemHasNoContents)
        self.borderRect.hide()
        self._scale: Scale | None = None
        self.ranges = QRectF(self.viewRect())
        """A copy of `viewRect()`, which is too slow for how often Qt asks for items' bounds."""
        self.sigTransformChanged.connect(self._on_transform_changed)

    def setGeometry(self, place: QRectF) -> None:
        """On whole pixels, so that cached pictures are copied without blurring."""
        super().setGeometry(QRectF(place.toRect()))

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect())  # pyqtgraph adds half a pixel, for a border

    def add(self, *items: QGraphicsItem) -> None:
        """Each item is drawn over those added before it."""
        for item in items:
            self.addItem(item, ignoreBounds=True)

    def set_ranges(self, u: Span, v: Span) -> None:
        if (u, v) != tuple(map(tuple, self.targetRange())):
            self.setRange(xRange=u, yRange=v, padding=0)

    def scale_now(self) -> Scale:
        self.updateMatrix()
        if self._scale is None:
            u, v = ((float(low), float(high)) for low, high in self.viewRange())
            size = max(1, self.width()), max(1, self.height())
            self._scale = Scale(u, v, *size, self.childTransform())
        return self._scale

    def pan_and_zoom(self, pan: QPointF, zoom: float, about: QPointF) -> None:
        """Along the axes that the mouse may move. `pan` and `about` are in the box's pixels."""
        scale, movable = self.scale_now(), self.mouseEnabled()
        # What was at `about` ends up at `about + pan`.
        ranges = [
            tuple(held + (end - target) * zoom for end in span) if moves else span
            for span, held, target, moves in zip(
                (scale.u, scale.v), scale.data(about), scale.data(about + pan), movable, strict=True
            )
        ]
        self.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self.sigRangeChangedManually.emit(movable)

    def _on_transform_changed(self) -> None:
        self._scale, self.ranges = None, self.viewRect()


class Annotation(pg.GraphicsObject):
    """An item painted in a view box's pixels, not at data: gridlines, a legend or a hint."""

    def __init__(
        self, box: PlotBox, draw: Callable[[QPainter, Scale], None], under: bool = False
    ) -> None:
        super().__init__()
        self._box, self._draw = box, draw
        self.setParentItem(box)
        self.setZValue(-1 if under else 1)

    def boundingRect(self) -> QRectF:
        return self._box.boundingRect()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw(painter, self._box.scale_now())


class Axes(pg.PlotItem):
    """A view box with an x axis below it and a y axis to its left."""

    def __init__(self) -> None:
        box, x_axis, y_axis = PlotBox(), Axis("bottom"), Axis("left")
        super().__init__(
            viewBox=box, axisItems={"bottom": x_axis, "left": y_axis}, enableMenu=False
        )
        self.box, self.x_axis, self.y_axis = box, x_axis, y_axis
        self.hideButtons()
        self.destroyed.connect(self.ctrlMenu.deleteLater)  # it is never shown, and has no parent
        self.layout.setContentsMargins(0, 6, 10, 0)
        self.setFlag(_Flag.ItemHasNoContents)

    def draw_gridlines(self, painter: QPainter, scale: Scale) -> None:
        """A faint line at each height that the axis marks. With pyqtgraph's own grid, the axis
        would cover the box, and its numbers be drawn again in every frame."""
        painter.setPen(pen(colors().line))
        for _, heights in self.y_axis.tickValues(*scale.v, scale.height):
            for height in heights:
                y = min(round(scale.point(0, height).y()), scale.height - 1) + 0.5
                painter.drawLine(QPointF(0, y), QPointF(scale.width, y))


class PlotGrid(pg.GraphicsView):
    """Shows a `GraphicsLayout`. Changes to its items appear at the next `redraw`."""

    def __init__(self) -> None:
        super().__init__()
        self.grid = pg.GraphicsLayout()
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(0)
        self.grid.setFlag(_Flag.ItemHasNoContents)
        self.setCentralItem(self.grid)
        # The scene's own updates are queued, and so miss the frame that is painted between two
        # bursts of training. Its item index and cache only slow down a few moving items.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAcceptDrops(False)  # files are dropped on the window
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setBackground(colors().card)
        self._theme: object = None
        self._scrolls = ScrollReader()

    def lay_out(self, rows: Sequence[Sequence[pg.GraphicsWidget]]) -> None:
        """Replaces the layout's items. The old ones are only hidden, and can be used again."""
        layout = self.grid.layout
        while layout.count():
            layout.itemAt(0).hide()
            layout.removeAt(0)
        for row, items in enumerate(rows):
            for column, item in enumerate(items):
                layout.addItem(item, row, column)
                item.show()
        self.grid.setGeometry(QRectF(self.rect()))
        layout.activate()

    def restyle(self) -> None:
        """Takes the colors of the theme."""
        self.setBackground(colors().card)

    def redraw(self, only: PlotBox | None = None) -> None:
        if colors() is not self._theme:
            self._theme, only = colors(), None
            self.restyle()
        self.viewport().update(only.sceneBoundingRect().toRect() if only else self.rect())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._follow_scroll(event, event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            # Its own position may be relative to the window.
            self._follow_scroll(event, self.viewport().mapFromGlobal(event.globalPosition()))
            return event.isAccepted()
        return bool(super().viewportEvent(event))

    def _follow_scroll(self, event: QWheelEvent | QNativeGestureEvent, at: QPointF) -> None:
        """Pans or zooms the box at `at`. Its axes count as part of it."""
        box = next((each for each in self._movable_boxes() if _covers(each, at)), None)
        event.setAccepted(box is not None)
        motion = self._scrolls.read(event)
        if box is not None and (motion.zoom != 1 or not motion.pan.isNull()):
            # A magnifier makes the plot's pixels larger than the screen's.
            pan = self.mapFromGlobal(motion.pan) - self.mapFromGlobal(QPointF())
            box.pan_and_zoom(pan, motion.zoom, box.mapFromScene(at))

    def _movable_boxes(self) -> list[PlotBox]:
        boxes = (item for item in self.scene().items() if isinstance(item, PlotBox))
        return [box for box in boxes if box.isVisible() and any(box.mouseEnabled())]


def _covers(box: PlotBox, at: QPointF) -> bool:
    whole = box.parentItem() if isinstance(box.parentItem(), Axes) else box
    return bool(whole.sceneBoundingRect().contains(at))


class Plot(PlotGrid):
    """One pair of axes. Subclasses add items to `box`, and get the mouse in its pixels.

    The middle button, the wheel and a trackpad pan and zoom the box, if its mouse is enabled.
    """

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__()
        set_accessible(self, name, tip)
        self.axes = Axes()
        self.x_axis, self.y_axis, self.box = self.axes.x_axis, self.axes.y_axis, self.axes.box
        self.lay_out([[self.axes]])
        self.setMinimumSize(120, 70)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.drag: DragHandler | None = None
        self.box.sigRangeChanged.connect(self._redraw_axes)
        self.box.geometryChanged.connect(self._redraw_axes)

    def start_drag(self, event: QMouseEvent) -> DragHandler | None:
        """What a press and the drag after it do. For more, override the next three methods."""
        return None

    def pressed(self, at: QPointF, event: QMouseEvent) -> None:
        self.drag = self.start_drag(event) or self.drag
        self.moved(at)

    def moved(self, at: QPointF | None) -> None:
        """`at` is None when the pointer leaves."""
        if self.drag and at is not None:
            self.drag(at)

    def released(self) -> None:
        self.drag = None

    def restyle(self) -> None:
        super().restyle()
        for axis in (self.x_axis, self.y_axis):
            axis.setTextPen(colors().ink)

    def _redraw_axes(self) -> None:
        self.viewport().update()

    def scale_now(self) -> Scale:
        return self.box.scale_now()

    def widget_point(self, u: float, v: float) -> QPointF:
        return QPointF(self.box.mapViewToScene(QPointF(u, v)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.MiddleButton:
            super().mousePressEvent(event)
            event.accept()  # else a magnifier would not pass on the rest of the drag
        self.pressed(self.box.mapFromScene(event.position()), event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.MiddleButton:
            super().mouseMoveEvent(event)
            event.accept()
        self.moved(self.box.mapFromScene(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        event.accept()
        self.released()

    def leaveEvent(self, event: QEvent) -> None:
        self.moved(None)
