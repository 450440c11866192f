"""Each layer's weights as a matrix, with the δ of one point under it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QPainter, QResizeEvent

from nnsim.experiment.training.scores import deltas_of
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import Shape
from nnsim.teaching.formula import term_labels
from nnsim.ui.plotting.painting import (
    LEFT,
    RIGHT,
    draw_box,
    draw_pill,
    draw_text,
    elided,
    is_vector,
    pill_box,
    text_width,
)
from nnsim.ui.plotting.plot import PlotGrid
from nnsim.ui.plotting.weight_editor import WeightEditor
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.session.view_state import Place
from nnsim.ui.theme import colors, font
from nnsim.ui.views.weights.matrices import LayerMatrices, text_size
from nnsim.ui.widgets.card import Card
from nnsim.ui.widgets.controls import label, set_accessible

_TITLE_HEIGHT = 18


class _MatrixGrid(PlotGrid):
    """A column for each layer, with its weights in the first row and its δ in the second."""

    def __init__(self, view: "WeightsView") -> None:
        super().__init__()
        self.setParent(view)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._view = view
        self.matrices: list[LayerMatrices] = []
        self._pool: list[LayerMatrices] = []

    def arrange(self, shape: Shape, size: QSize) -> None:
        layout, layers, rows = self.grid.layout, len(shape) - 1, max(shape[:-1]) + 1
        width, height = size.width(), size.height()
        while len(self._pool) < layers:
            self._pool.append(LayerMatrices())
        self.matrices = self._pool[:layers]
        zoom, transposed = max(1.0, min(width / 560, height / 260)), shape[1:] == (1,) and rows > 3
        # A narrow layer beside wide ones keeps enough room for its title.
        shares = [rows] if transposed else [max(count, sum(shape[1:]) / 14) for count in shape[1:]]
        left = 22 if transposed else min(17.0 if layers > 1 else 46.0, width / 5 / layers) * zoom
        unit = min((width - 2 - left * layers) / sum(shares), (84 if layers == 1 else 60) * zoom)
        layout.setContentsMargins(left, _TITLE_HEIGHT + 22 * zoom * transposed, 2, 2)
        layout.setHorizontalSpacing(min((width - 2 - unit * sum(shares)) / layers, 56 * zoom))
        layout.setVerticalSpacing(14 if transposed else 5)
        row_height = min(max((height - _TITLE_HEIGHT) / (rows + 1.3), 18), 28 * zoom)
        for column, (matrix, share) in enumerate(zip(self.matrices, shares, strict=True)):
            matrix.rows, matrix.columns = shape[column] + 1, shape[column + 1]
            matrix.transposed = transposed
            matrix.weights.setFixedWidth(unit * share)
            matrix.weights.setMaximumHeight((28 if transposed else 26 * rows) * zoom)
            matrix.deltas.setFixedWidth(max(unit, 56 * zoom) if transposed else unit * share)
            matrix.deltas.setFixedHeight(28 * zoom if transposed else row_height)
        self.resize(size)
        self.lay_out([[m.weights for m in self.matrices], [m.deltas for m in self.matrices]])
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
            matrix.deltas.show_shape(1, matrix.columns, 1)

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        self._view.draw_labels(painter)


class WeightsView(WeightEditor):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Weights and δ")
        self.setObjectName("weights")
        self.setMinimumSize(300, 90)
        self.plot = _MatrixGrid(self)
        self._arranged: tuple[Shape, QSize] = ((), QSize())
        ViewUpdater(self, session, self._refresh, interval=0.06)

    def sizeHint(self) -> QSize:
        return QSize(520, 160)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    @property
    def matrices(self) -> list[LayerMatrices]:
        return self.plot.matrices

    def deltas(self) -> list[Floats] | None:
        """Each layer's δ for the ringed point."""
        run, point = self.session.run, self.session.highlighted_point
        if not len(point):
            return None
        return [d[0] for d in deltas_of(run.problem, run.state.weights, run.problem.sample(point))]

    def weight_at(self, at: QPointF) -> Place | None:
        for layer, matrix in enumerate(self.matrices):
            if index := matrix.index_at(at):
                return layer, *index
        return None

    def _refresh(self) -> None:
        run, shape = self.session.run, self.session.run.problem.shape
        if (shape, self.size()) != self._arranged:
            self._arranged = shape, self.size()
            self.plot.arrange(*self._arranged)
            self.labels.invalidate()
        deltas = self.deltas() or [np.full(count, np.nan) for count in shape[1:]]
        limit = max(2.0, float(np.abs(run.state.weights).max()))
        largest = float(np.nan_to_num(np.abs(np.concatenate(deltas))).max())
        for matrix, w, delta in zip(self.matrices, self.shown_weights(), deltas, strict=True):
            matrix.weights.show_values(w.T if matrix.transposed else w, limit)
            matrix.deltas.show_values(delta[None], largest or 1)
        self.plot.redraw()

    def draw_labels(self, painter: QPainter) -> None:
        """The titles, the rows' names and the cells' frames, and the weight under the pointer."""
        if self._arranged[0] != self.session.run.problem.shape:
            return  # a refresh is on its way

        def draw_all(cache_painter: QPainter) -> None:
            for layer, matrix in enumerate(self.matrices):
                self._draw_labels(cache_painter, layer, matrix, len(self.matrices))
                for box in () if is_vector(cache_painter) else (matrix.weights, matrix.deltas):
                    cache_painter.save()
                    cache_painter.translate(box.pos())
                    box.draw_frames(cache_painter)
                    cache_painter.restore()

        self.labels.draw(painter, QSizeF(self.size()), draw_all)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw_hovered(painter)

    def _draw_labels(
        self, painter: QPainter, layer: int, matrix: LayerMatrices, layers: int
    ) -> None:
        theme, box, bold = colors(), matrix.weights.geometry(), font(12, bold=True, digits=False)
        title = f"Layer {layer + 1}" if box.width() > 34 else f"L{layer + 1}"
        left = min(box.left(), self.width() - text_width(title, bold) - 1)
        draw_text(
            painter, QRectF(left, 0, box.width(), _TITLE_HEIGHT), title, bold, theme.ink, LEFT
        )
        beside = QRectF(box.left() - 46, matrix.deltas.y(), 42, matrix.deltas.height())
        if layer == 0 or matrix.legible:
            draw_text(painter, beside, "δ", font(14, bold=True), theme.accent, RIGHT)
        if not matrix.legible:
            return
        terms = term_labels(self.session.run) if layers == 1 else range(1, matrix.rows)
        face = font(max(12, text_size(matrix.cell(0, 0)) - 2), digits=False)
        first = ("t", "t") if self.session.view.thresholds else ("bias", "b")
        for i, name in enumerate([first[layers > 1], *map(str, terms)]):
            cell = matrix.cell(i, 0)
            if matrix.transposed:
                above = cell.translated(0, 3 - cell.height())
                draw_text(painter, above, elided(name, face, cell.width()), face, theme.muted)
            else:
                place = QRectF(0, cell.top(), box.left() - 4, cell.height())
                draw_text(
                    painter, place, elided(name, face, place.width()), face, theme.muted, RIGHT
                )

    def _draw_hovered(self, painter: QPainter) -> None:
        place = self.session.view.weight
        value = self.value_of(place)
        if place is None or value is None:
            return
        matrix = self.matrices[place[0]]
        cell = matrix.cell(*place[1:])
        draw_box(painter, cell, "", colors().accent, 2, 2)
        if not matrix.legible:
            text, face = self.weight_text(place, value), font(13, bold=True)
            box = pill_box(QPointF(cell.center().x(), cell.top() - 15), text, face)
            box.moveLeft(max(1, min(box.left(), self.width() - box.width() - 1)))
            box.moveTop(max(1, box.top()))
            draw_pill(painter, box, text, face, edge=colors().accent)


class WeightsCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "weights", "Weights and δ")
        self.view, self.note = WeightsView(session), label(variant="muted")
        tip = (
            "Row i, column j holds the weight w from unit i of the layer before to neuron j, and "
            "row b the biases. Drag one up or down, or click it to type. δ = ∂e/∂s for each neuron."
        )
        title = set_accessible(label("Weights and δ", bold=True), "Weights and δ", tip)
        self.arrange([title, None, self.note], self.view)
        ViewUpdater(self, session, self._refresh, interval=0.3)

    def _refresh(self) -> None:
        session = self.session
        has_point = len(session.highlighted_point) > 0
        note = "δ for the ringed point" if has_point else "click a point to see its δ"
        self.note.setText(f"in scaled units · {note}" if session.run.problem.scaling else note)
