"""The confusion table of two classes, with recall beside its row and precision under its column."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnsim.experiment.training.metrics import Outcomes
from nnsim.teaching.numbers import percent
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.painting import CENTER, LEFT, RIGHT, draw_text, elided
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.painted import PaintedWidget


class OutcomeTable(PaintedWidget):
    def __init__(self) -> None:
        tip = (
            "Recall is the share of the positive points that are called positive. "
            "Precision is the share of those called positive that are."
        )
        super().__init__("Outcomes", tip, expanding=True)
        self.counts = Outcomes(0, 0, 0, 0)
        self._names: Sequence[str] = ("", "")
        self._with_shares = True

    def show_outcomes(self, counts: Outcomes, names: Sequence[str], with_shares: bool) -> None:
        self.counts, self._names, self._with_shares = counts, names, with_shares
        self.setAccessibleDescription(", ".join(self._shares()))
        self.update()

    def _shares(self) -> list[str]:
        if not self._with_shares:
            return []
        shares = {"recall": self.counts.recall, "precision": self.counts.precision}
        return [f"{name} {'–' if p is None else percent(p)}" for name, p in shares.items()]

    def draw(self, painter: QPainter) -> None:
        c, theme, (negative, positive) = self.counts, colors(), self._names
        height = min(self.height() / 4, 72)
        size = int(min(max(12, min(height * 0.62, self.width() / 25)), 17))
        bold, plain, width = font(size, bold=True), font(size), self.width() / 25
        large = font(int(min(max(size, height * 0.45), 2 * size)), bold=True)
        edges = [0, 5 * width, 11.5 * width, 18 * width, 25 * width]

        def cell(row: int, column: int) -> QRectF:
            top = (self.height() - 4 * height) / 2 + row * height
            box = QRectF(edges[column], top, edges[column + 1] - edges[column] - 2, height - 2)
            # The words above and below stay close to the counts, however tall those are.
            spare = max(0, height - 32)
            return box.adjusted(0, spare * (row == 0), 0, -spare * (row == 3))

        table = [[c.true_positives, c.false_negatives], [c.false_positives, c.true_negatives]]
        for i, name in enumerate((positive, negative)):
            for box, text, align in (
                (cell(i + 1, 0).adjusted(0, 0, -4, 0), f"is {name}", RIGHT),
                (cell(0, i + 1), f"called {name}", CENTER),
            ):
                draw_text(painter, box, elided(text, plain, box.width()), plain, theme.muted, align)
            for j, count in enumerate(table[i]):
                share = (count / max(1, sum(table[i]))) ** 0.5
                fill = painting.signed_color(share if i == j else -share, 0.55)
                painting.draw_box(painter, cell(i + 1, j + 1), fill, theme.line, radius=4)
                text, box = f"{count:,}", cell(i + 1, j + 1)
                fits = painting.text_width(text, large) < box.width() - 4
                draw_text(painter, box, text, large if fits else bold, theme.ink)
        if self._with_shares:
            recall, precision = self._shares()
            draw_text(painter, cell(1, 3).adjusted(4, 0, 0, 0), recall, bold, theme.accent, LEFT)
            draw_text(painter, cell(3, 1), precision, bold, theme.accent)
