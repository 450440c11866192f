"""For each class, what the model takes its points for."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnsim.learning.arrays import Ints
from nnsim.learning.fast.passes import output_sums
from nnsim.teaching.names import class_names
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.painting import RIGHT, draw_text, elided
from nnsim.ui.plotting.symbols import draw_symbol
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.controls import Segment, Segments, column, row
from nnsim.ui.widgets.painted import PaintedWidget

_SETS = [
    Segment("training", "Training", "Count the points that are trained on."),
    Segment("held", "Held out", "Count the held-out points."),
]


class ConfusionView(PaintedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__("Confusion matrix")
        self._session, self._held_out = session, False
        self.sets = Segments("Points to count", _SETS)
        self.sets.chosen.connect(self._choose)
        self.setLayout(column(row(self.sets, None), None))
        ViewUpdater(self, session, self._refresh, interval=0.15)

    def _choose(self, key: str) -> None:
        self._held_out = key == "held"
        self._refresh()

    def _refresh(self) -> None:
        self._held_out &= self._session.run.scores.held_out is not None
        self.sets.setVisible(self._session.run.scores.held_out is not None)
        self.sets.show_choice(_SETS[self._held_out].key)
        self.update()

    def counts(self) -> Ints:
        """A row for each true class, and a column for each answer."""
        run, classes = self._session.run, len(self._session.run.points.columns.classes)
        sample = run.problem.held_out if self._held_out else run.problem.training
        score = run.scores.held_out if self._held_out else run.scores.training
        answers = sample.labels.copy()
        # Only the wrong points go through the network again: a large table would stall the window.
        if score and score.wrong is not None:
            rows = np.searchsorted(sample.ids, score.wrong)
            network = run.problem.network(run.state.weights)
            with np.errstate(all="ignore"):
                answers[rows] = run.problem.labels(output_sums(network, sample.x[rows, 1:]))
        cells = np.bincount(sample.labels * classes + answers, minlength=classes**2)
        return cells.reshape(classes, classes).astype(np.int64)

    def draw(self, painter: QPainter) -> None:
        if not (names := class_names(self._session.run)):
            return
        bold = font(16 if self.width() > 160 * len(names) else 13, bold=True, digits=False)
        counts, theme = self.counts(), colors()
        widest = max(painting.text_width(name, bold) for name in names)
        margin = min(130.0, max(6 * bold.pixelSize(), 26 + widest))
        width, height = (self.width() - margin - 4) / len(names), (self.height() - 66) / len(names)
        width = min(width, 1.8 * height)
        left, top = (self.width() - width * len(names) + margin) / 2, 62
        face = font(int(max(11, min(height / 2.6, width / 3, 30))))
        above = QRectF(left, top - 42, width * len(names), 18)
        draw_text(painter, above, "Taken for", bold, theme.muted)
        corner = QRectF(left - margin, top - 22, margin - 6, 20)
        draw_text(painter, corner, "True class", bold, theme.muted, RIGHT)
        for i, name in enumerate(names):
            beside = QRectF(left - margin, top + i * height, margin - 22, height)
            draw_text(painter, beside, elided(name, bold, beside.width()), bold, theme.ink, RIGHT)
            draw_symbol(painter, QPointF(left - 12, beside.center().y()), i, 11)
            above = QRectF(left + i * width, top - 22, width, 20)
            draw_text(painter, above, elided(name, bold, width), bold, theme.ink)
            for j, count in enumerate(counts[i].tolist()):
                cell = QRectF(left + j * width, top + i * height, width - 2, height - 2)
                share = (count / max(1, counts[i].sum())) ** 0.5
                fill = painting.signed_color(share if i == j else -share, 0.55)
                painting.draw_box(painter, cell, fill, theme.line, radius=4)
                draw_text(painter, cell, f"{count:,}", face, theme.ink if count else theme.muted)
