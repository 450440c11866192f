"""Rows of small 8 × 8 pictures with captions."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter

from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import significant
from nnsim.ui.plotting.painting import around, draw_box, draw_paragraph, draw_text, elided, pen
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.painted import PaintedWidget
from nnsim.viewmodels.tabs.handwriting import FULL, SIDE

_GAP, _CAPTION = 6, 18
_MIN_SIDE, _PAGED_SIDE = 28, 60
"""Tiles shrink to the first so as to fit, but are of the second size once they take pages."""


def digit_image(pixels: Floats) -> QImage:
    """Of one image, or of several, one under the other."""
    background, foreground = (np.array(QColor(c).getRgb()) for c in (colors().card, colors().ink))
    darkness = (pixels / FULL).clip(0, 1).reshape(-1, SIDE, 1)
    mixed = (background + (foreground - background) * darkness).round().astype(np.uint8)
    return QImage(mixed.data, SIDE, len(mixed), QImage.Format.Format_RGBA8888).copy()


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
        self._tall = 1
        self.tile: Callable[[int], ImageTile] | None = None

    def show_tiles(self, count: int, tile: Callable[[int], ImageTile], tall: int = 1) -> None:
        """Only the tiles on screen are ever made. Each is `tall` times as high as wide."""
        self.count, self.tile, self._tall = count, tile, tall
        self.update()

    def boxes(self) -> dict[int | None, QRectF]:
        """Each tile's box, by its number. None is the box that turns the page."""
        largest = max(8, min((self.height() - _CAPTION - 4) // self._tall, self.width() - 4))
        paged = min(largest, _PAGED_SIDE)
        smallest = min(paged, _MIN_SIDE if self.count <= 16 else 48)
        sides = (n for n in range(largest, smallest - 1, -1) if prod(self._grid(n)) >= self.count)
        side = next(sides, paged)
        across, down = self._grid(side)
        capacity = max(2, across * down)
        shown: list[int | None] = list(range(min(capacity, self.count)))
        if self.count > capacity:
            first = self._first if self._first < self.count else 0
            shown = [*range(first, min(first + capacity - 1, self.count)), None]
        rows = -(-len(shown) // across)
        across = -(-len(shown) // max(1, rows))  # rows of equal length, where that can be
        across_step, down_step = side + _GAP, side * self._tall + _CAPTION + 2
        left = (self.width() + _GAP - across * across_step) // 2
        top = max(2, (self.height() - rows * down_step) // 2)
        first_box = QRectF(left, top, side, side * self._tall)
        return {
            number: first_box.translated(i % across * across_step, i // across * down_step)
            for i, number in enumerate(shown)
        }

    def _grid(self, side: int) -> tuple[int, int]:
        """How many tiles of that size fit across and down."""
        across = (self.width() + _GAP - 4) // (side + _GAP)
        return max(1, across), max(1, (self.height() - 2) // (side * self._tall + _CAPTION + 2))

    def draw(self, painter: QPainter) -> None:
        theme, boxes = colors(), self.boxes()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        if not self.count:
            draw_paragraph(painter, QRectF(self.rect()), self._empty)
        for number, box in boxes.items():
            face = font(14 if box.width() >= _PAGED_SIDE else 12, digits=False)
            if number is None or self.tile is None:
                rest = self.count - self._next_page_start(boxes)
                draw_box(painter, box, theme.window, theme.line, radius=0)
                draw_text(painter, box, f"{rest}\nmore" if rest else "back", face, theme.ink)
                continue
            tile = self.tile(number)
            painter.drawImage(box, tile.image)
            edge = theme.accent if tile.chosen else theme.ink if tile.dashed else theme.line
            painter.setPen(pen(edge, 4 if tile.chosen else 1 + tile.dashed / 2, tile.dashed))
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


class PixelGrid(PaintedWidget):
    """One image as large as it can be, with the number of each pixel."""

    def __init__(self) -> None:
        tip = "The 64 inputs x of one image. Each is the ink in one pixel."
        super().__init__("Pixels", tip, expanding=True)
        self.pixels: Floats | None = None
        self._ink = 1.0

    def show_pixels(self, pixels: Floats | None, ink_scale: float) -> None:
        self.pixels, self._ink = pixels, ink_scale
        self.update()

    def draw(self, painter: QPainter) -> None:
        theme, cell = colors(), (min(self.width(), self.height()) - 2) // SIDE
        box = around(QRectF(self.rect()).center(), SIDE * cell, SIDE * cell)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        if self.pixels is not None:
            painter.drawImage(box, digit_image(self.pixels * self._ink))
        draw_box(painter, box, edge=theme.muted, radius=0)
        if self.pixels is None or cell < (18 if self._ink == 1 else 30):
            return
        face = font(max(12, min(18, cell * 2 // 5 if self._ink == 1 else cell // 3)))
        for index, value in enumerate(self.pixels.tolist()):
            down, across = divmod(index, SIDE)
            place = QRectF(box.left() + across * cell, box.top() + down * cell, cell, cell)
            color = (
                theme.card
                if value * self._ink > 0.56 * FULL
                else theme.ink
                if value
                else theme.muted
            )
            draw_text(painter, place, significant(round(value, 2), 2), face, color)
