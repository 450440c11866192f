"""Each layer's weights as a matrix, with the δ of one point under it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QPainter

from nnsim.experiment.training.scores import deltas_of
from nnsim.learning.arrays import Floats
from nnsim.teaching.formula import term_labels
from nnsim.teaching.numbers import compact, fixed, significant
from nnsim.ui.plotting.painting import (
    LEFT,
    RIGHT,
    draw_box,
    draw_pill,
    draw_text,
    draw_texts,
    elided,
    pen,
    pill_box,
    signed_color,
    signed_image,
    text_width,
)
from nnsim.ui.plotting.weight_surface import WeightSurface
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.session.view_state import Place
from nnsim.ui.theme import colors, font
from nnsim.ui.views.weights.matrices import LEGIBLE_WIDTH, TITLE, Matrix, lay_out
from nnsim.ui.widgets.card import Card
from nnsim.ui.widgets.controls import described, label

_TWO_DECIMALS_WIDTH = 37
# Pale enough for dark text on the strongest cell.
_STRENGTH = 0.55


class WeightsView(WeightSurface):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        described(self, "Weights and δ")
        self.setObjectName("weights")
        self.setMinimumSize(300, 90)
        ViewUpdater(self, session, self.update, interval=0.06)

    def sizeHint(self) -> QSize:
        return QSize(520, 160)

    @property
    def matrices(self) -> list[Matrix]:
        return lay_out(self.session.run.problem.shape, self.width(), self.height())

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

    def draw(self, painter: QPainter) -> None:
        run, matrices, deltas = self.session.run, self.matrices, self.deltas()
        weights = self.shown_weights()
        reach = max(2.0, float(np.abs(run.state.weights).max()))
        largest = max(float(np.nan_to_num(np.abs(d)).max()) for d in deltas) if deltas else 0

        def draw_labels(own: QPainter) -> None:
            for layer, matrix in enumerate(matrices):
                self._draw_labels(own, layer, matrix, len(matrices))

        self.labels.draw(painter, QSizeF(self.size()), draw_labels)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        for matrix, w in zip(matrices, weights, strict=True):
            self._draw_weights(painter, matrix, w, reach)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for layer, matrix in enumerate(matrices):
            self._draw_deltas(painter, matrix, deltas[layer] if deltas else None, largest or 1)
        self._draw_pointed(painter, matrices)

    def _draw_labels(self, painter: QPainter, layer: int, matrix: Matrix, layers: int) -> None:
        theme, box, bold = colors(), matrix.box, font(12, bold=True, digits=False)
        title = f"Layer {layer + 1}" if box.width() > 34 else f"L{layer + 1}"
        left = min(box.left(), self.width() - text_width(title, bold) - 1)
        draw_text(painter, QRectF(left, 0, box.width(), TITLE), title, bold, theme.ink, LEFT)
        beside = QRectF(box.left() - 46, matrix.deltas.top(), 42, matrix.deltas.height())
        if layer == 0 or matrix.legible:
            draw_text(painter, beside, "δ", font(14, bold=True), theme.focus, RIGHT)
        if not matrix.legible:
            return
        terms = term_labels(self.session.run) if layers == 1 else range(1, matrix.rows)
        face = font(max(12, _text_size(matrix.cell(0, 0)) - 2), digits=False)
        first = ("t", "t") if self.session.view.thresholds else ("bias", "b")
        for i, name in enumerate([first[layers > 1], *map(str, terms)]):
            cell = matrix.cell(i, 0)
            if matrix.turned:
                above = cell.translated(0, 3 - cell.height())
                draw_text(painter, above, elided(name, face, cell.width()), face, theme.muted)
            else:
                place = QRectF(0, cell.top(), box.left() - 4, cell.height())
                draw_text(
                    painter, place, elided(name, face, place.width()), face, theme.muted, RIGHT
                )

    def _draw_weights(self, painter: QPainter, matrix: Matrix, w: Floats, reach: float) -> None:
        theme = colors()
        shades = (w.T if matrix.turned else w) / reach
        painter.drawImage(matrix.box, signed_image(shades, _STRENGTH if matrix.legible else 1))
        if not matrix.legible:
            draw_box(painter, matrix.box, "", theme.line, radius=0)
            return
        first = matrix.cells[0]
        cells = list(zip(matrix.cells, w.ravel().tolist(), strict=True))
        painter.setPen(pen(theme.card))
        painter.drawRects(matrix.cells)
        for cell, value in cells:
            if not value:
                draw_box(painter, cell, "", theme.line, radius=0)
        face = font(_text_size(first), digits=first.width() > 30)
        draw_texts(painter, [(cell, _text(value, cell)) for cell, value in cells], face, theme.ink)

    def _draw_deltas(
        self, painter: QPainter, matrix: Matrix, deltas: Floats | None, reach: float
    ) -> None:
        theme = colors()
        if matrix.delta_cell(0).width() < LEGIBLE_WIDTH:
            if deltas is not None:
                painter.drawImage(matrix.deltas, signed_image(deltas[None] / reach, 1))
            draw_box(painter, matrix.deltas, "", theme.focus, 1.5, 3)
            return
        for j in range(matrix.columns):
            cell = matrix.delta_cell(j).adjusted(0.5, 0, -0.5, 0)
            value = float("nan") if deltas is None else float(deltas[j])
            fill = signed_color(value / reach, _STRENGTH) if np.isfinite(value) else theme.card
            draw_box(painter, cell, fill, theme.focus, 1.2, 4)
            face, text = font(_text_size(cell), bold=cell.width() > 44), _text(value, cell)
            if len(text) > 4 and (excess := text_width(text, face) / (cell.width() - 5)) > 1:
                face = font(max(10, int(face.pixelSize() / excess)), digits=False)
            draw_text(painter, cell, text, face, theme.ink)

    def _draw_pointed(self, painter: QPainter, matrices: list[Matrix]) -> None:
        place = self.session.view.weight
        value = self.value_of(place)
        if place is None or value is None:
            return
        matrix = matrices[place[0]]
        cell = matrix.cell(*place[1:])
        draw_box(painter, cell, "", colors().focus, 2, 2)
        if not matrix.legible:
            text, face = f"{self.name_of(place)} = {significant(value, 4)}", font(13, bold=True)
            box = pill_box(QPointF(cell.center().x(), cell.top() - 15), text, face)
            box.moveLeft(max(1, min(box.left(), self.width() - box.width() - 1)))
            box.moveTop(max(1, box.top()))
            draw_pill(painter, box, text, face, edge=colors().focus)


def _text(value: float, cell: QRectF) -> str:
    roomy = cell.width() >= _TWO_DECIMALS_WIDTH or not abs(value) < 999.5
    return compact(value) if roomy else fixed(value, int(abs(value) < 9.95))


def _text_size(cell: QRectF) -> int:
    return int(max(12, min(cell.width() / 3.9, cell.height() * 0.62)))


class WeightsCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "weights", "Weights and δ")
        self.view, self.note = WeightsView(session), label(look="muted")
        tip = (
            "Row i, column j holds the weight w from unit i of the layer before to neuron j, and "
            "row b the biases. Drag one up or down, or click it to type. δ = ∂e/∂s for each neuron."
        )
        title = described(label("Weights and δ", bold=True), "Weights and δ", tip)
        self.arrange([title, None, self.note], self.view)
        ViewUpdater(self, session, self._refresh, interval=0.3)

    def _refresh(self) -> None:
        session = self.session
        notes = [
            "δ for the ringed point"
            if len(session.highlighted_point)
            else "click a point to see its δ"
        ]
        if session.run.problem.scaling:
            notes.insert(0, "in scaled units")
        self.note.setText(" · ".join(notes))
