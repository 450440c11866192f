"""One layer's weights as an image with a number in each cell, and the row of δ under it."""

import math
import sys
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QGraphicsItem

from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import compact, fixed
from nnsim.teaching.worked.notation import rounded
from nnsim.ui.plotting.painting import (
    draw_box,
    draw_numbers,
    is_vector,
    pen,
    signed_pixels,
    text_width,
)
from nnsim.ui.plotting.plot import Annotation, PlotBox, Scale
from nnsim.ui.plotting.plot_items import PixelsItem
from nnsim.ui.theme import colors, font

_LEGIBLE_WIDTH, _LEGIBLE_HEIGHT = 28, 13.5
_WIDE_CELL = 46
_GAP = 5
"""The least room between two numbers."""
_TINY = "≈0"
"""For a δ whose first digit has no room."""
_ALL_ZEROS = str.maketrans("123456789", "000000000")
# Pale enough for dark text on the strongest cell.
STRENGTH = 0.55


class HeatMap(PlotBox):
    """The cell in row i and column j covers the unit square at (j, i).

    One item writes all the numbers: 60 changing `TextItem`s take 6.2 ms, and this 1.4 ms.
    """

    def __init__(self) -> None:
        super().__init__(invert_y=True)
        self.values: Floats = np.zeros((1, 1))
        self.legible = False
        self.cells: list[QRectF] = []
        """Row by row, if they are large enough for numbers."""
        self.texts: list[str] = []
        """One for each of the cells. A number that cannot fit is left to its color."""
        self.decimals = 0
        """If not 0, the numbers are written as a formula writes them, if there is room."""
        self._text_size = 12
        self.image = PixelsItem()
        self._pixels: tuple[object, ...] = ()
        self.add(self.image)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)  # quicker
        self.setMinimumSize(1, 1)
        self.setPreferredSize(1, 1)
        Annotation(self, self._draw_cells)

    def show_shape(self, rows: int, columns: int, row_capacity: float) -> None:
        """Call it once the box has its size. The box is `row_capacity` rows high."""
        self.set_ranges((0, columns), (0, row_capacity))
        first = self.cell(0, 0)
        self.legible = first.width() >= _LEGIBLE_WIDTH and first.height() >= _LEGIBLE_HEIGHT
        self.cells = [self.cell(*at) for at in np.ndindex(rows, columns)] if self.legible else []

    def show_values(self, values: Floats, limit: float, strength: float) -> None:
        """`limit` is the size of value that gets the full color."""
        self.values = values
        self._text_size = text_size(self.cells[0]) if self.legible else 12
        self.texts = self._texts() if self.legible else []
        pixels = signed_pixels(values / limit, strength)
        if (shown := (pixels.shape, pixels.tobytes())) != self._pixels:
            self._pixels = shown
            self.image.set_pixels(pixels)

    def cell(self, i: int, j: int, rows: int = 1, columns: int = 1) -> QRectF:
        """In the box's pixels. With `rows` and `columns`, a block of cells."""
        return self.scale_now().transform.mapRect(QRectF(j, i, columns, rows))

    def _draw_cells(self, painter: QPainter, scale: Scale) -> None:
        if is_vector(painter):  # under the numbers, which a viewer's own font may widen
            self.draw_frames(painter)
        if self.legible:
            self.draw_numbers(painter)

    def draw_frames(self, painter: QPainter) -> None:
        """In the box's pixels. Training does not change these, so the view keeps their picture."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if self.legible:
            painter.setPen(pen(colors().card))
            painter.drawRects(self.cells)
        else:
            draw_box(painter, self.cell(0, 0, *self.values.shape), "", colors().line, radius=0)

    def draw_numbers(self, painter: QPainter) -> None:
        theme = colors()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for cell, value in zip(self.cells, self.values.ravel().tolist(), strict=True):
            if not value:
                draw_box(painter, cell.adjusted(1, 1, -1, -1), "", theme.line, radius=0)
        draw_numbers(painter, zip(self.cells, self.texts, strict=False), self.face, theme.ink)

    @property
    def face(self) -> QFont:
        return _cell_font(self._text_size, self.cells[0].width() < _WIDE_CELL)

    def _texts(self) -> list[str]:
        values, width = self.values.ravel().tolist(), self.cells[0].width()
        if self.decimals:
            texts = [rounded(value, self.decimals, 3)[0] for value in values]
            for size in range(self._text_size, 11, -1):
                if all(_fits(text, size, width - _GAP) for text in texts):
                    self._text_size = size
                    return texts
        # Most weights have two decimals, and whether those fit need be asked only once.
        usual = _fits("0.00", self._text_size, width)
        return [
            fixed(value)
            if usual and 0.005 <= abs(value) < 9.995
            else _text(value, self._text_size, width)
            for value in values
        ]


class DeltaRow(HeatMap):
    can_scale = False
    """Whether the layer's title has room to name a power of ten that all numbers are in."""
    power = 0

    def draw_frames(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self.legible:
            draw_box(painter, self.rect(), "", colors().accent, 1.5, 3)
            return
        for cell in self.cells:
            draw_box(painter, cell, "", colors().card, 2.5, 0)  # hides the image's square corners
        for cell in self.cells:
            draw_box(painter, cell.adjusted(0.5, 0, -0.5, 0), "", colors().accent, 1.2, 4)

    def draw_numbers(self, painter: QPainter) -> None:
        draw_numbers(painter, zip(self.cells, self.texts, strict=False), self.face, colors().ink)

    def _texts(self) -> list[str]:
        """A small δ is the point of the row, so it is never rounded to 0.00 with all the rest."""
        values, size, width = self.values.ravel(), text_size(self.cells[0]), self.cells[0].width()
        width += 3 * (self.values.shape[1] == 1)  # it has no neighbor to keep clear of
        in_full = [compact(value) for value in values.tolist()]
        largest, self.power = largest_size(values), 0
        if all(_fits(text, size, width) for text in in_full):
            return in_full
        if largest >= 0.1 or largest < 1e-300:
            return super()._texts()
        if not self.can_scale:
            pairs = zip(values.tolist(), in_full, strict=True)
            return [
                _TINY
                if value and abs(value) < 0.005 and not _fits(text, size, width)
                else _text(value, size, width)
                for value, text in pairs
            ]
        self.power = math.floor(math.log10(largest))
        return [_text(value, size, width) for value in (values / 10.0**self.power).tolist()]


class LayerMatrices:
    """A layer's heat maps of W and δ. Its i and j are the lecture's, however it is drawn."""

    def __init__(self) -> None:
        self.weights, self.deltas = HeatMap(), DeltaRow()
        self.rows, self.columns, self.transposed = 1, 1, False
        self.bias_last = False
        """Whether the biases follow the weights, as a book's b does."""

    @property
    def legible(self) -> bool:
        return self.weights.legible

    def as_drawn(self, w: Floats) -> Floats:
        w = np.roll(w, -1, axis=0) if self.bias_last else w
        return w.T if self.transposed else w

    def cell(self, i: int, j: int) -> QRectF:
        """In the view's pixels."""
        i = (i - self.bias_last) % self.rows
        place = self.weights.cell(j, i) if self.transposed else self.weights.cell(i, j)
        return QRectF(self.weights.mapRectToScene(place))

    def index_at(self, at: QPointF) -> tuple[int, int] | None:
        place = self.weights.mapSceneToView(at)
        i, j = (place.x(), place.y()) if self.transposed else (place.y(), place.x())
        inside = 0 <= i < self.rows and 0 <= j < self.columns
        return ((int(i) + self.bias_last) % self.rows, int(j)) if inside else None


def largest_size(values: Floats) -> float:
    """NaN counts as 0, and infinity as the largest finite number."""
    return min(float(np.fmax.reduce(np.abs(values), initial=0.0)), sys.float_info.max)


@cache
def _cell_font(size: int, tight: bool) -> QFont:
    """Tight figures leave a gap between the numbers of narrow cells."""
    face = QFont(font(size))
    face.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, -0.7 * tight)
    return face


def _text(value: float, size: int, width: float) -> str:
    """With as many digits as fit."""
    if _fits(text := compact(value), size, width):
        return text
    shorter = (fixed(value, decimals) for decimals in (2, 1, 0))
    return next((text for text in shorter if _fits(text, size, width)), "")


def _fits(text: str, size: int, width: float) -> bool:
    """As if it were negative, so that a number has as many digits with either sign."""
    pattern = "−" + text.translate(_ALL_ZEROS).removeprefix("−")
    return _width_of(pattern, size, width < _WIDE_CELL) <= width - _GAP


@cache
def _width_of(pattern: str, size: int, tight: bool) -> float:
    return text_width(pattern, _cell_font(size, tight))


def text_size(cell: QRectF) -> int:
    return int(max(12, min(cell.width() / 4.6, cell.height() * 0.62)))
