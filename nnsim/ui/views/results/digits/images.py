"""Rows of small 8 × 8 pictures with captions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import draw_box, draw_paragraph, draw_text, elided, pen
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.painted import PaintedWidget
from nnsim.viewmodels.tabs.handwriting import FULL, SIDE

_GAP, _CAPTION, _MIN_SIDE = 6, 16, 32


def digit_image(pixels: Floats) -> QImage:
    background, foreground = (np.array(QColor(c).getRgb()) for c in (colors().card, colors().ink))
    darkness = (pixels / FULL).clip(0, 1).reshape(SIDE, SIDE, 1)
    mixed = (background + (foreground - background) * darkness).round().astype(np.uint8)
    return QImage(mixed.data, SIDE, SIDE, QImage.Format.Format_RGBA8888).copy()


@dataclass(frozen=True)
class ImageTile:
    image: QImage
    caption: str
    chosen: bool = False
    dashed: bool = False


class TileGrid(PaintedWidget):
    """Tiles at the largest size that fits. If there are too many, the last turns the page."""

    clicked = Signal(int)

    def __init__(self, name: str, tip: str, empty: str = "") -> None:
        super().__init__(name, tip, expanding=True)
        self.count, self._first, self._empty = 0, 0, empty
        self.tile: Callable[[int], ImageTile] | None = None

    def show_tiles(self, count: int, tile: Callable[[int], ImageTile]) -> None:
        """Only the tiles on screen are ever made."""
        self.count, self.tile = count, tile
        self.update()

    def boxes(self) -> dict[int | None, QRectF]:
        """Each tile's box, by its number. None is the box that turns the page."""
        for side in range(max(_MIN_SIDE, min(self.height() - _CAPTION, 200)), _MIN_SIDE - 1, -1):
            across = max(2, (self.width() + _GAP - 4) // (side + _GAP))
            capacity = across * max(1, (self.height() - 2) // (side + _CAPTION + 2))
            if capacity >= self.count:
                break
        shown: list[int | None] = list(range(min(capacity, self.count)))
        if self.count > capacity:
            first = self._first if self._first < self.count else 0
            shown = [*range(first, min(first + capacity - 1, self.count)), None]
        across_step, down_step = side + _GAP, side + _CAPTION + 2
        return {
            number: QRectF(2 + i % across * across_step, 2 + i // across * down_step, side, side)
            for i, number in enumerate(shown)
        }

    def draw(self, painter: QPainter) -> None:
        theme, face, boxes = colors(), font(12, digits=False), self.boxes()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        if not self.count:
            draw_paragraph(painter, QRectF(self.rect()), self._empty)
        for number, box in boxes.items():
            if number is None or self.tile is None:
                rest = self.count - self._next_page_start(boxes)
                draw_box(painter, box, theme.window, theme.line, radius=0)
                draw_text(painter, box, f"{rest}\nmore" if rest else "back", face, theme.ink)
                continue
            tile = self.tile(number)
            painter.drawImage(box, tile.image)
            edge = theme.accent if tile.chosen else theme.ink if tile.dashed else theme.line
            painter.setPen(pen(edge, 3 if tile.chosen else 1, tile.dashed))
            painter.drawRect(box)
            below = QRectF(box.left(), box.bottom() + 1, box.width(), _CAPTION)
            caption = elided(tile.caption, face, box.width() + _GAP)
            draw_text(painter, below, caption, face, theme.ink)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        boxes = self.boxes()
        for number, box in boxes.items():
            if box.contains(event.position()) and number is None:
                self._first = self._next_page_start(boxes) % self.count
                self.update()
            elif box.contains(event.position()):
                self.clicked.emit(number)

    def _next_page_start(self, boxes: dict[int | None, QRectF]) -> int:
        return 1 + max(number for number in boxes if number is not None)
