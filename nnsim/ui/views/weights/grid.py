"""One run's weights: a matrix for each layer, with its title, its rows' names and its δ."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.learning.terms import superscript
from nnsim.learning.weights import Shape, layers_of
from nnsim.teaching.formula import term_labels
from nnsim.ui.plotting.painting import LEFT, RIGHT, draw_text, elided, is_vector, text_width
from nnsim.ui.plotting.pixmap_cache import PixmapCache
from nnsim.ui.plotting.plot import PlotGrid
from nnsim.ui.session.view_state import ViewState
from nnsim.ui.theme import colors, font
from nnsim.ui.views.weights.matrices import STRENGTH, LayerMatrices, text_size

_TITLE_HEIGHT = 18
_ROOM_FOR_POWER = 104


def is_transposed(shape: Shape) -> bool:
    return shape[1:] == (1,) and shape[0] > 2


def least_size(shape: Shape, has_deltas: bool) -> QSizeF:
    """What a grid needs for every weight to have its number."""
    rows, columns = (
        (2, shape[0] + 1) if is_transposed(shape) else (max(shape[:-1]) + 1, sum(shape[1:]))
    )
    return QSizeF(37 * columns + 20 * len(shape), _TITLE_HEIGHT + 14 * rows + 25 * has_deltas)


class MatrixGrid(PlotGrid):
    """A column for each layer, with its weights in the first row and its δ in the second."""

    def __init__(self, view: QWidget, draw_over: "Callable[[MatrixGrid, QPainter], None]") -> None:
        super().__init__()
        self.setParent(view)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._draw_over = draw_over
        self.matrices: list[LayerMatrices] = []
        self._pool: list[LayerMatrices] = []
        self._arranged: tuple[Shape, QSize, bool] = ((), QSize(), False)
        self._row_names: list[str] = []
        self._labels = PixmapCache()

    @property
    def has_deltas(self) -> bool:
        return self._arranged[2]

    @property
    def strength(self) -> float:
        """Of the colors: the same in all layers, and paler if any has numbers."""
        return STRENGTH if any(m.legible or m.deltas.legible for m in self.matrices) else 1.0

    def show_run(
        self,
        run: Run,
        size: QSize,
        deltas: list[Floats] | None,
        limit: float,
        view_state: ViewState,
    ) -> None:
        """`limit` is the size of weight that gets the full color."""
        shape, thresholds = run.problem.shape, view_state.thresholds
        has_formula = run.points.task == "regression" and shape[1:] == (1,)
        if (arranged := (shape, size, run.settings.rule.takes_steps)) != self._arranged:
            self._arranged = arranged
            self._arrange(shape, size)
        bias = "t" if thresholds else "b" if len(shape) > 2 else "bias"
        legible = len(shape) == 2 and self.matrices[0].legible
        self._row_names = [bias, *(term_labels(run) if legible else ())]
        deltas = deltas or [np.full(count, np.nan) for count in shape[1:]]
        largest = float(np.nan_to_num(np.abs(np.concatenate(deltas))).max())
        layers = layers_of(run.state.weights.copy(), shape)
        for matrix, w, delta in zip(self.matrices, layers, deltas, strict=True):
            if thresholds:
                w[0] = 0.0 - w[0]
            matrix.weights.decimals = view_state.decimals * has_formula
            matrix.weights.show_values(w.T if matrix.transposed else w, limit, self.strength)
            if self.has_deltas:
                matrix.deltas.show_values(delta[None], largest or 1, self.strength)
        self.redraw()

    def _arrange(self, shape: Shape, size: QSize) -> None:
        layout, layers, rows = self.grid.layout, len(shape) - 1, max(shape[:-1]) + 1
        width, height = size.width(), size.height()
        while len(self._pool) < layers:
            self._pool.append(LayerMatrices())
        self.matrices, transposed = self._pool[:layers], is_transposed(shape)
        least = least_size(shape, self.has_deltas)
        zoom = min(max(1.0, min(width / least.width(), height / least.height()) / 1.5), 2.5)
        # A narrow layer beside wide ones keeps enough room for its title, and for a small δ.
        narrowest = max(1.4, sum(shape[1:]) / 14)
        shares = [rows] if transposed else [max(count, narrowest) for count in shape[1:]]
        left = 22 if transposed else min(17.0 if layers > 1 else 46.0, width / 5 / layers) * zoom
        margin = max(left, 14)  # for the δ beside the first layer
        spare = width - 2 - (margin - left)
        unit = min((spare - left * layers) / sum(shares), (84 if layers == 1 else 60) * zoom)
        layout.setContentsMargins(margin, _TITLE_HEIGHT + 22 * zoom * transposed, 2, 2)
        layout.setHorizontalSpacing(min((spare - unit * sum(shares)) / layers, 56 * zoom))
        layout.setVerticalSpacing(14 if transposed else 5)
        row_height = min(max((height - _TITLE_HEIGHT) / (rows + 1.3), 18), 28 * zoom)
        for column, (matrix, share) in enumerate(zip(self.matrices, shares, strict=True)):
            matrix.rows, matrix.columns = shape[column] + 1, shape[column + 1]
            matrix.transposed = transposed
            matrix.weights.setFixedWidth(unit * share)
            matrix.weights.setMaximumHeight((28 if transposed else 26 * rows) * zoom)
            matrix.deltas.setFixedWidth(max(unit, 56 * zoom) if transposed else unit * share)
            matrix.deltas.setFixedHeight(28 * zoom if transposed else row_height)
            matrix.deltas.can_scale = unit * share >= _ROOM_FOR_POWER
        self.resize(size)
        deltas = [[m.deltas for m in self.matrices]] if self.has_deltas else []
        self.lay_out([[m.weights for m in self.matrices], *deltas])
        for matrix in self.matrices:
            # All layers' rows are equally high, unless that would leave a layer a mere sliver.
            min_height = 14 * min(3, matrix.rows)
            row_capacity = max(
                matrix.rows, min(rows, matrix.rows * matrix.weights.height() / min_height)
            )
            if transposed:
                matrix.weights.show_shape(1, rows, 1)
            else:
                matrix.weights.show_shape(matrix.rows, matrix.columns, row_capacity)
            if self.has_deltas:
                matrix.deltas.show_shape(1, matrix.columns, 1)

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        size = QSizeF(self.size())
        self._labels.draw(painter, size, self._draw_labels, self._arranged, self._row_names)
        for matrix in self.matrices if self.has_deltas else ():
            if matrix.deltas.legible and (power := matrix.deltas.power):
                box = QRectF(matrix.weights.x(), 0, matrix.weights.width(), _TITLE_HEIGHT)
                text = f"δ in 10{superscript(power)}"
                draw_text(painter, box, text, font(12, bold=True), colors().accent, RIGHT)
        self._draw_over(self, painter)

    def _draw_labels(self, painter: QPainter) -> None:
        """What training does not change: the titles, the rows' names and the cells' frames."""
        for layer, matrix in enumerate(self.matrices):
            self._draw_names(painter, layer, matrix)
            boxes = (matrix.weights, matrix.deltas)[: 1 + self.has_deltas]
            for box in () if is_vector(painter) else boxes:
                painter.save()
                painter.translate(box.pos())
                box.draw_frames(painter)
                painter.restore()

    def _draw_names(self, painter: QPainter, layer: int, matrix: LayerMatrices) -> None:
        theme, box, bold = colors(), matrix.weights.geometry(), font(12, bold=True, digits=False)
        title = f"Layer {layer + 1}" if box.width() > 40 else f"L{layer + 1}"
        left = min(box.left(), self.width() - text_width(title, bold) - 1)
        draw_text(
            painter, QRectF(left, 0, box.width(), _TITLE_HEIGHT), title, bold, theme.ink, LEFT
        )
        beside = QRectF(box.left() - 46, matrix.deltas.y(), 42, matrix.deltas.height())
        if self.has_deltas and (layer == 0 or matrix.legible):
            draw_text(painter, beside, "δ", font(14, bold=True), theme.accent, RIGHT)
        if not matrix.legible:
            return
        numbered = [self._row_names[0], *map(str, range(1, matrix.rows))]
        face = font(max(12, text_size(matrix.cell(0, 0)) - 2), digits=False)
        for i, name in enumerate(self._row_names if len(self.matrices) == 1 else numbered):
            cell = matrix.cell(i, 0)
            if matrix.transposed:
                above = cell.translated(0, 3 - cell.height())
                draw_text(painter, above, elided(name, face, cell.width()), face, theme.muted)
            else:
                place = QRectF(0, cell.top(), box.left() - 4, cell.height())
                draw_text(
                    painter, place, elided(name, face, place.width()), face, theme.muted, RIGHT
                )
