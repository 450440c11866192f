"""For each class, what the model takes its points for."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Ints
from nnsim.learning.fast.passes import output_sums
from nnsim.teaching.names import class_names
from nnsim.teaching.numbers import counted, percent
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.painting import RIGHT, draw_text, elided
from nnsim.ui.plotting.symbols import draw_symbol
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import column
from nnsim.ui.widgets.counted_picker import CountedPicker
from nnsim.ui.widgets.painted import PaintedWidget
from nnsim.ui.widgets.run_picker import RunPicker, shown_runs


class ConfusionView(PaintedWidget):
    max_runs = 1

    def __init__(self, session: Session) -> None:
        super().__init__("Confusion matrix")
        self._session, self.runs = session, RunPicker(session, both=False)
        self.sets = CountedPicker(session)
        self._controls = ControlRow(session, self.runs, self.sets, None)
        self.setLayout(column(self._controls, None))
        ViewUpdater(self, session, self._refresh, interval=0.15)

    @property
    def _run(self) -> Run:
        return shown_runs(self._session)[0].run

    def caption(self) -> str:
        name, sample = self.sets.choice(self._run)
        title = shown_runs(self._session)[0].titled(counted(len(sample), f"{name} point"))
        if not (len(sample) and self._run.points.columns.classes):
            return title
        return f"{title} · {percent(float(self.counts().trace()) / len(sample))} right"

    def _refresh(self) -> None:
        self.runs.refresh()
        self.sets.refresh(self._run)
        self.update()

    def counts(self) -> Ints:
        """A row for each true class, and a column for each answer."""
        run, classes = self._run, len(self._run.points.columns.classes)
        name, sample = self.sets.choice(run)
        score = {"training": run.scores.training, "held-out": run.scores.held_out}.get(name)
        answers = sample.labels.copy()
        # If the wrong points are known, only they go through the network again: a large table
        # would stall the window.
        known = score.wrong if score else None
        rows = np.arange(len(sample)) if known is None else np.searchsorted(sample.ids, known)
        if len(rows):
            network = run.problem.network(run.state.weights)
            with np.errstate(all="ignore"):
                answers[rows] = run.problem.labels(output_sums(network, sample.x[rows, 1:]))
        cells = np.bincount(sample.labels * classes + answers, minlength=classes**2)
        return cells.reshape(classes, classes).astype(np.int64)

    def draw(self, painter: QPainter) -> None:
        if not (names := class_names(self._run)):
            return
        top = self._controls.height() + 2 if self._controls.isVisible() else 0
        roomy = self.width() > 160 * len(names) and self.height() > 260
        bold = font(16 if roomy else 12, bold=True, digits=False)
        counts, theme, line = self.counts(), colors(), bold.pixelSize() + 5
        widest = max(painting.text_width(name, bold) for name in names)
        margin = min(130.0, max(painting.text_width("True class", bold) + 8, 26 + widest))
        top += 2 * line
        width, height = (self.width() - margin) / len(names), (self.height() - top) / len(names)
        width = min(width, max(1.8 * height, widest + 10))
        left = (self.width() - width * len(names) + margin) / 2
        size = int(max(12, min(height / 2.2, width / 3, 30)))
        above = QRectF(left, top - 2 * line, width * len(names), line)
        draw_text(painter, above, "Taken for", bold, theme.muted)
        corner = QRectF(left - margin, top - line, margin - 6, line)
        draw_text(painter, corner, "True class", bold, theme.muted, RIGHT)
        # Where names would overlap, only every second or third is written.
        every_row, every_column = math.ceil(13 / max(1.0, height)), math.ceil(16 / max(1.0, width))
        for i, name in enumerate(names):
            beside = QRectF(left - margin, top + i * height, margin - 22, height)
            if i % every_row == 0:
                text = elided(name, bold, beside.width())
                draw_text(painter, beside, text, bold, theme.ink, RIGHT)
                draw_symbol(painter, QPointF(left - 12, beside.center().y()), i, 11)
            above = QRectF(left + i * width, top - line, width, line)
            if i % every_column == 0:
                text = elided(name, bold, width * every_column - 2)
                draw_text(painter, above, text, bold, theme.ink)
            for j, count in enumerate(counts[i].tolist()):
                cell = QRectF(left + j * width, top + i * height, width - 1, height - 1)
                share = (count / max(1, counts[i].sum())) ** 0.5
                fill = painting.signed_color(share if i == j else -share, 0.55)
                painting.draw_box(painter, cell, fill, theme.line, radius=min(4, height / 5))
                text, face = f"{count:,}", font(size)
                if height >= 12 and painting.text_width(text, face) <= cell.width():
                    draw_text(painter, cell, text, face, theme.ink if count else theme.muted)
