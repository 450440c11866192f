"""One layer's weights as an image with a number in each cell, and the row of δ under it."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QGraphicsItem

from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import compact, fixed
from nnsim.ui.plotting.painting import (
    draw_box,
    draw_texts,
    is_vector,
    pen,
    red_green_blue,
    signed_pixels,
    text_width,
)
from nnsim.ui.plotting.plot import Annotation, PlotBox, Scale
from nnsim.ui.theme import colors, font

_LEGIBLE_WIDTH, _LEGIBLE_HEIGHT = 26, 13.5
_TWO_DECIMALS_WIDTH, _WIDE_CELL = 37, 46
# Pale enough for dark text on the strongest cell.
_STRENGTH = 0.55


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
        self.image = pg.ImageItem(axisOrder="row-major")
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

    def show_values(self, values: Floats, limit: float) -> None:
        """`limit` is the size of value that gets the full color."""
        self.values = values
        pixels = signed_pixels(values / limit, _STRENGTH if self.legible else 1)
        self.image.setImage(red_green_blue(pixels), autoLevels=False)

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
        first, theme = self.cells[0], colors()
        filled = list(zip(self.cells, self.values.ravel().tolist(), strict=True))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for cell, value in filled:
            if not value:
                draw_box(painter, cell.adjusted(1, 1, -1, -1), "", theme.line, radius=0)
        face = _cell_font(text_size(first), first.width() > 30, first.width() < _WIDE_CELL)
        draw_texts(painter, [(cell, _text(value, cell)) for cell, value in filled], face, theme.ink)


class DeltaRow(HeatMap):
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
        for cell, value in zip(self.cells, self.values[0].tolist(), strict=True):
            face, text = font(text_size(cell), bold=cell.width() > 45), _text(value, cell)
            if len(text) > 4 and (excess := text_width(text, face) / (cell.width() - 6)) > 1:
                face = font(max(10, int(face.pixelSize() / excess)), digits=False)
            draw_texts(painter, [(cell, text)], face, colors().ink)


class LayerMatrices:
    """A layer's heat maps of W and δ. A single, long column of weights is transposed."""

    def __init__(self) -> None:
        self.weights, self.deltas = HeatMap(), DeltaRow()
        self.rows, self.columns, self.transposed = 1, 1, False

    @property
    def legible(self) -> bool:
        return self.weights.legible

    def cell(self, i: int, j: int) -> QRectF:
        """In the view's pixels."""
        place = self.weights.cell(j, i) if self.transposed else self.weights.cell(i, j)
        return QRectF(self.weights.mapRectToScene(place))

    def index_at(self, at: QPointF) -> tuple[int, int] | None:
        place = self.weights.mapSceneToView(at)
        i, j = (place.x(), place.y()) if self.transposed else (place.y(), place.x())
        return (int(i), int(j)) if 0 <= i < self.rows and 0 <= j < self.columns else None


@cache
def _cell_font(size: int, digits: bool, tight: bool) -> QFont:
    """Tight figures leave a gap between the numbers of narrow cells."""
    face = QFont(font(size, digits=digits))
    face.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, -0.7 * tight)
    return face


def _text(value: float, cell: QRectF) -> str:
    wide = cell.width() >= _TWO_DECIMALS_WIDTH or not abs(value) < 999.5
    return compact(value) if wide else fixed(value, int(abs(value) < 9.95))


def text_size(cell: QRectF) -> int:
    return int(max(12, min(cell.width() / 3.9, cell.height() * 0.62)))
