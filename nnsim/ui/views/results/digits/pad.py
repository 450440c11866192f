"""A square to draw a digit in."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import draw_box, draw_paragraph, polyline
from nnsim.ui.theme import colors
from nnsim.ui.widgets.painted import PaintedWidget


class DrawingPad(PaintedWidget):
    changed = Signal()

    def __init__(self) -> None:
        tip = "Draw a digit, of any size and in any number of strokes. A right-click wipes the pad."
        super().__init__("Drawing pad", tip, expanding=True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.strokes: list[Floats] = []
        """In units of the pad's height, so that a drawing grows with the pad."""
        self._drawing = False

    def clear(self) -> None:
        self.strokes, self._drawing = [], False
        self.update()
        self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        elif event.button() == Qt.MouseButton.LeftButton:
            self.strokes.append(np.zeros((0, 2)))
            self._drawing = True
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawing:
            at = np.clip([event.position().x(), event.position().y()], 0, self.size().toTuple())
            self.strokes[-1] = np.vstack([self.strokes[-1], at / self.height()])
            self.update()
            self.changed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drawing = False

    def draw(self, painter: QPainter) -> None:
        theme, box = colors(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        draw_box(painter, box, theme.window, theme.line, radius=8)
        if not self.strokes:
            draw_paragraph(painter, box, "Draw a digit\nhere")
        round_pen = QPen(
            QColor(theme.ink), min(self.size().toTuple()) / 16, c=Qt.PenCapStyle.RoundCap
        )
        round_pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(round_pen)
        for x, y in (stroke.T * self.height() for stroke in self.strokes):
            painter.drawPoint(QPointF(x[0], y[0]))
            painter.drawPolyline(polyline(x, y))
