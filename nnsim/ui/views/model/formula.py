"""A fitted formula with its numbers, and how least squares arrives at them."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import significant
from nnsim.teaching.worked.notation import Equation, Token
from nnsim.ui.plotting.painting import RIGHT, draw_text, pen, text_width
from nnsim.ui.plotting.typeset import TextBlock
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font, math_font
from nnsim.ui.widgets.painted import PaintedWidget
from nnsim.viewmodels.tabs import least_squares_by_hand as by_hand

_MAX_ROWS = 6


class FormulaView(PaintedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__("The fitted formula")
        self._session = session
        ViewUpdater(self, session, self.update, interval=0.1)

    def draw(self, painter: QPainter) -> None:
        run = self._session.run
        equations, worked = by_hand.normal_equations(run), by_hand.closed_form(run)
        least_rows = _MAX_ROWS if self.height() > 450 else 4
        for size in range(min(34, max(18, self.width() // 25)), 12, -1):
            block = self._block(size, worked, equations is not None)
            rows = (
                max(len(equations.left), min(len(equations.design), least_rows)) if equations else 0
            )
            if block.height + (rows + 2) * 0.95 * size * bool(rows) <= self.height():
                break
        self.setAccessibleDescription(block.text)
        block.draw(painter)
        if equations:
            self._draw_matrices(painter, equations, block.height, size)

    def _block(self, size: int, worked: list[Equation], with_matrices: bool) -> TextBlock:
        run, theme, decimals = self._session.run, colors(), self._session.view.decimals
        block, small = TextBlock(self.width() - 4, theme), max(12, round(0.66 * size))
        for tokens, line_size in zip(
            by_hand.fitted_formula(run, decimals), (size, size + 3), strict=True
        ):
            block.tokens(tokens, 0, line_size, indent=2.2 * size)
            block.height += 1.6 * line_size
        if worked:
            block.height += 0.3 * size
            block.prose(
                f"The best line for the n = {run.problem.training_count:,} training points",
                small,
                theme.muted,
            )
            for equation in worked:
                block.equation(equation.written(decimals), size - 2)
        block.height += 0.3 * size
        if with_matrices:
            penalty = ", with the penalty on the diagonal" * bool(run.settings.l2)
            words = (
                "The design matrix X has a row of terms for each point. The best weights θ "
                f"solve the normal equations{penalty}."
            )
            block.prose(words, small, theme.muted)
        elif len(run.problem.terms) >= by_hand.MAX_COLUMNS:
            block.prose(
                "With fewer terms, the normal equations are written out here.", small, theme.muted
            )
        return block

    def _draw_matrices(
        self, painter: QPainter, equations: by_hand.NormalEquations, top: float, size: int
    ) -> None:
        """X and y are left out if only the equations themselves fit."""
        face, line = font(max(12, round(0.62 * size)), digits=False), max(15.0, 0.9 * size)
        fitting = int((self.height() - top - size - 10) / line)
        rows = max(3, min(_MAX_ROWS * (1 + (self.height() > 500)), fitting))
        pieces = [
            ("X", _cells(equations.design, rows)),
            ("y", _cells(equations.y, rows)),
            ("", [[" "]]),
            ("XᵀX", _cells(equations.left, 9)),
            ("", [["θ  ="]]),
            ("Xᵀy", _cells(equations.right, 9)),
        ]
        sized = []
        for name, cells in pieces:
            typeface = face if name else math_font(size - 2)
            widths = [
                max(text_width(text, typeface) for text in column) + 0.45 * size
                for column in zip(*cells, strict=True)
            ]
            sized.append((name, cells, typeface, widths))
        if sum(sum(widths) + 12 for *_, widths in sized) > self.width():
            sized = sized[3:]
        left, top = 4.0, top + size + 6
        for name, cells, typeface, widths in sized:
            box = QRectF(left, top, sum(widths) + 5, line * len(cells))
            if name:
                self._draw_name(painter, box, name, size - 2)
                _draw_brackets(painter, box)
            else:
                box.translate(0, line * (len(equations.left) - 1) / 2)
            for i, row in enumerate(cells):
                for j, text in enumerate(row):
                    cell = QRectF(left + sum(widths[:j]), box.top() + i * line, widths[j], line)
                    draw_text(painter, cell, text, typeface, colors().ink, RIGHT)
            left = box.right() + 7

    def _draw_name(self, painter: QPainter, box: QRectF, name: str, size: int) -> None:
        first, transposed, second = name.partition("ᵀ")
        block = TextBlock(box.width() + 99, colors())
        tokens = [Token(first, "symbol", sup="T" * bool(transposed)), Token(second, "symbol")]
        width = block.tokens(tokens, 0, size)
        corner = QPointF(box.center().x() - width / 2, box.top() - 1.4 * size)
        painter.translate(corner)
        block.draw(painter)
        painter.translate(-corner)


def _cells(matrix: Floats, most: int) -> list[list[str]]:
    shown = matrix if len(matrix) <= most else matrix[: most - 1]
    cells = [[significant(value, 4) for value in row] for row in shown.tolist()]
    return cells + [["…"] * matrix.shape[1]] * (len(shown) < len(matrix))


def _draw_brackets(painter: QPainter, box: QRectF) -> None:
    painter.setPen(pen(colors().ink, 1.3))
    top, bottom = box.top(), box.bottom()
    for x, inward in ((box.left(), 4), (box.right(), -4)):
        corners = (x + inward, top), (x, top), (x, bottom), (x + inward, bottom)
        painter.drawPolyline([QPointF(*corner) for corner in corners])
