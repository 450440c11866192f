"""Where each layer's table of weights goes, and the row of δ under it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from PySide6.QtCore import QPointF, QRectF

from nnsim.learning.weights import Shape

TITLE, _DELTA_GAP = 18, 5
LEGIBLE_WIDTH, _LEGIBLE_HEIGHT = 26, 13.5


@dataclass(frozen=True)
class Matrix:
    """Where one layer's cells are. A lone, long column of weights is turned on its side."""

    box: QRectF
    rows: int
    columns: int
    deltas: QRectF
    turned: bool = False

    @cached_property
    def cells(self) -> list[QRectF]:
        """Row by row."""
        return [self.cell(i, j) for i in range(self.rows) for j in range(self.columns)]

    @cached_property
    def legible(self) -> bool:
        cell = self.cell(0, 0)
        return cell.width() >= LEGIBLE_WIDTH and cell.height() >= _LEGIBLE_HEIGHT

    def cell(self, i: int, j: int) -> QRectF:
        across, down = (self.rows, self.columns) if self.turned else (self.columns, self.rows)
        x, y = (i, j) if self.turned else (j, i)
        width, height = self.box.width() / across, self.box.height() / down
        return QRectF(self.box.left() + x * width, self.box.top() + y * height, width, height)

    def delta_cell(self, j: int) -> QRectF:
        width = self.deltas.width() / self.columns
        return QRectF(
            self.deltas.left() + j * width, self.deltas.top(), width, self.deltas.height()
        )

    def index_at(self, at: QPointF) -> tuple[int, int] | None:
        x = (at.x() - self.box.left()) / self.box.width()
        y = (at.y() - self.box.top()) / self.box.height()
        if not (0 <= x < 1 and 0 <= y < 1):
            return None
        return (
            (int(x * self.rows), 0) if self.turned else (int(y * self.rows), int(x * self.columns))
        )


@lru_cache(maxsize=8)
def lay_out(shape: Shape, width: float, height: float) -> list[Matrix]:
    rows, scale = max(shape[:-1]) + 1, max(1.0, min(width / 560, height / 260))
    if shape[1:] == (1,) and rows > 3:
        cell = min((width - 24) / rows, 84 * scale)
        box = QRectF(22, TITLE + 22 * scale, cell * rows, 28 * scale)
        below = QRectF(22, box.bottom() + 14, max(cell, 56 * scale), box.height())
        return [Matrix(box, rows, 1, below, turned=True)]
    margin = min(20.0 if len(shape) > 2 else 46.0, width / 5 / (len(shape) - 1)) * scale
    # A narrow layer beside wide ones keeps enough room for its title.
    shares = [max(count, sum(shape[1:]) / 14) for count in shape[1:]]
    unit = min(
        (width - 2 - margin * len(shares)) / sum(shares), (84 if len(shape) == 2 else 60) * scale
    )
    delta = min(max((height - TITLE) / (rows + 1.3), 18), 28 * scale)
    tall = min((height - TITLE - _DELTA_GAP - delta - 2) / rows, 26 * scale)
    gap = min((width - 2 - unit * sum(shares)) / len(shares), 56 * scale)
    matrices, left = [], margin
    for inputs, neurons, share in zip(shape, shape[1:], shares, strict=False):
        box = QRectF(
            left, TITLE, unit * share, max(tall * (inputs + 1), min(3 * 14, 14 * (inputs + 1)))
        )
        top = TITLE + max(tall * rows, box.height()) + _DELTA_GAP
        matrices.append(Matrix(box, inputs + 1, neurons, QRectF(left, top, box.width(), delta)))
        left += box.width() + gap
    return matrices
