"""Each layer's weights as a matrix, with the δ of one point under it."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize
from PySide6.QtGui import QPainter, QResizeEvent

from nnsim.experiment.run import Run
from nnsim.experiment.training.scores import deltas_of
from nnsim.learning.arrays import Floats
from nnsim.teaching.books.catalog import LECTURE
from nnsim.teaching.numbers import significant
from nnsim.teaching.worked.update import next_update
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.key import LINE_HEIGHT, KeyEntry
from nnsim.ui.plotting.painting import draw_box, draw_pill, pill_box
from nnsim.ui.plotting.weight_editor import WeightEditor
from nnsim.ui.session.redrawing import MOVING, ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.session.view_state import Place
from nnsim.ui.theme import colors, font
from nnsim.ui.views.weights.grid import MatrixGrid, is_transposed, least_size
from nnsim.ui.views.weights.matrices import LayerMatrices
from nnsim.ui.widgets.card import Card
from nnsim.ui.widgets.controls import label, set_accessible
from nnsim.ui.widgets.run_picker import RunPicker, ShownRun, shown_runs

_KEY_HEIGHT, _GAP = 20, 8


class WeightsView(WeightEditor):
    max_runs = 2

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Weights and δ")
        self.setObjectName("weights")
        self.setMinimumSize(300, 60)
        self.plot = MatrixGrid(self, self._draw_hovered)
        self.grids = [self.plot]
        """One for each of the runs that are shown, and perhaps a spare one."""
        self._shown: list[ShownRun] = []
        self._limit, self._has_key = 2.0, False
        ViewUpdater(self, session, self._refresh, interval=MOVING)

    def sizeHint(self) -> QSize:
        return QSize(520, 160)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    @property
    def matrices(self) -> list[LayerMatrices]:
        return self.plot.matrices

    @property
    def runs(self) -> list[ShownRun]:
        return shown_runs(self.session, self.session.view.weights_of)

    @property
    def has_deltas(self) -> bool:
        """An exact fit has none."""
        return any(each.run.settings.rule.takes_steps for each in self.runs)

    @property
    def title(self) -> str:
        return self.session.view.book.said("Weights and δ") if self.has_deltas else "Weights"

    def caption(self) -> str:
        session, runs = self.session, self.runs
        parts = [self.title]
        parts += [runs[0].name] * (len(runs) == 1 and bool(runs[0].name))
        parts += ["in scaled units"] * any(each.run.problem.scaling for each in runs)
        if self.has_deltas and len(point := session.highlighted_point):
            parts.append(f"at point {session.run.points.among(point.ids).argmax() + 1:,}")
        return " · ".join(parts)

    def deltas(self, run: Run | None = None) -> list[Floats] | None:
        """Each layer's δ for the ringed point."""
        run, point = run or self.session.run, self.session.highlighted_point
        if not len(point) or not run.settings.rule.takes_steps:
            return None
        is_explained = run is self.session.run and self.session.view.spotlight in point.ids.tolist()
        if is_explained and run.settings.drops_neurons:  # as the debugger has it, with its mask
            return [d[0] for d in next_update(run, int(point.ids[0])).deltas]
        return [d[0] for d in deltas_of(run.problem, run.state.weights, run.problem.sample(point))]

    def weight_at(self, at: QPointF) -> Place | None:
        """Only the first run can be edited."""
        if not self._shown or self._shown[0].is_rival:
            return None
        for layer, matrix in enumerate(self.matrices):
            if index := matrix.index_at(at - QPointF(self.plot.pos())):
                return layer, *index
        return None

    @property
    def _wants_key(self) -> bool:
        """In the window the network's diagram has it, and numbers need none."""
        view_state = self.session.view
        if view_state.figure or not view_state.presenting:
            return view_state.figure
        least = least_size(self._shown[0].run.problem.shape, self.has_deltas)
        return 0.8 * least.width() > self.width() or least.height() > self.height()

    def _places(self) -> list[QRect]:
        """Two runs go side by side or one above the other, whichever leaves the larger cells."""
        width, height = self.width(), self.height() - _KEY_HEIGHT * self._has_key
        if len(self._shown) == 1:
            return [QRect(0, 0, width, height)]
        least = least_size(self._shown[0].run.problem.shape, True)
        beside = QRect(0, LINE_HEIGHT, (width - _GAP) // 2, height - LINE_HEIGHT)
        above = QRect(0, LINE_HEIGHT, width, height // 2 - LINE_HEIGHT)
        first = max(
            (beside, above),
            key=lambda box: min(box.width() / least.width(), box.height() / least.height()),
        )
        shift = (first.width() + _GAP, 0) if first is beside else (0, height // 2)
        return [first, first.translated(*shift)]

    def _refresh(self) -> None:
        self._shown = self.runs
        if len(self.grids) < len(self._shown):
            self.grids.append(MatrixGrid(self, self._draw_hovered))
        self.grids[-1].setVisible(len(self.grids) == len(self._shown))
        self._limit = max(2.0, *(float(np.abs(s.run.state.weights).max()) for s in self._shown))
        self._show_grids(self._wants_key)
        if self.session.view.figure and (legible := self._legible_layers) < len(self.matrices):
            # The key must not take the room that the numbers had on screen.
            self._show_grids(with_key=False)
            if self._legible_layers <= legible:
                self._show_grids(with_key=True)
        if self.plot.size() != self.size():
            self.update()

    @property
    def _legible_layers(self) -> int:
        return sum(each.legible for each in self.matrices)

    def _show_grids(self, with_key: bool) -> None:
        self._has_key, view_state = with_key, self.session.view
        for grid, shown, place in zip(self.grids, self._shown, self._places(), strict=False):
            grid.move(place.topLeft())
            grid.show_run(shown.run, place.size(), self.deltas(shown.run), self._limit, view_state)

    def draw(self, painter: QPainter) -> None:
        """What lies between the grids: the runs' names and the key."""
        super().draw(painter)
        for grid, shown in zip(self.grids, self._shown[: 2 * (len(self._shown) > 1)], strict=False):
            box = QRectF(grid.x(), grid.y() - LINE_HEIGHT, grid.width(), LINE_HEIGHT)
            KeyEntry(shown.name, shown.color, sample="title").draw(painter, box)
        if self._shown and self._has_key:
            bar, limit = QRectF(4, self.height() - 18, 170, 16), significant(self._limit, 2)
            painting.draw_color_bar(painter, bar, f"weight  −{limit}", limit, self.plot.strength)
            ends = ["from which unit", "to which neuron"][:: -1 if self.plot.by_neuron else 1]
            note = KeyEntry("row: {}; column: {}".format(*ends), sample="note")
            fits = bar.right() + 20 + note.width <= self.width()
            if fits and not is_transposed(self._shown[0].run.problem.shape):
                note.draw(painter, QRectF(bar.right() + 20, bar.top(), note.width, 16))

    def _draw_hovered(self, grid: MatrixGrid, painter: QPainter) -> None:
        place = None if self.session.view.figure else self.session.view.weight
        value = self.value_of(place)
        if (
            place is None
            or value is None
            or grid is not self.plot
            or place[0] >= len(grid.matrices)
        ):
            return
        if self._shown[0].is_rival:
            return
        matrix = self.matrices[place[0]]
        cell = matrix.cell(*place[1:])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_box(painter, cell, "", colors().accent, 2, 2)
        if not matrix.legible:
            text, face = self.weight_text(place, value), font(13, bold=True)
            box = pill_box(QPointF(cell.center().x(), cell.top() - 15), text, face)
            box.moveLeft(max(1, min(box.left(), grid.width() - box.width() - 1)))
            box.moveTop(max(1, box.top()))
            draw_pill(painter, box, text, face, edge=colors().accent)


class WeightsCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "weights", "Weights and δ")
        self.view, self.note = WeightsView(session), label(variant="muted", elides=True)
        self.runs = RunPicker(session, "weights_of")
        self.heading = set_accessible(
            label("Weights and δ", bold=True), "Weights and δ", self._tip()
        )
        self.arrange([self.heading, self.runs, None, self.note], self.view)
        ViewUpdater(self, session, self._refresh, interval=0.3)

    def applies(self) -> bool:
        """An exact fit to no points has no weights yet."""
        run = self.session.run
        return self.view.has_deltas or len(run.points) > 0 or run.settings.init == "given"

    def caption(self) -> str:
        return self.view.caption()

    def _refresh(self) -> None:
        session, has_deltas = self.session, self.view.has_deltas
        has_point = len(session.highlighted_point) > 0
        notes = ["in scaled units"] * any(each.run.problem.scaling for each in self.view.runs)
        notes += [
            "δ for the ringed point" if has_point else "click a point to see its δ"
        ] * has_deltas
        self.heading.setText(self.view.title)
        self.heading.setToolTip(self._tip())
        self.note.setText(session.view.book.said(" · ".join(notes)))
        self.runs.refresh()

    def _tip(self) -> str:
        book = self.session.view.book
        first, second = ("column", "row") if self.view.plot.by_neuron else ("row", "column")
        biases = "b" if book is LECTURE else book.bias or "0"
        return book.said(
            f"{first.title()} i, {second} j holds the weight w from unit i of the layer before to "
            f"neuron j, and {first} {biases} the biases. Drag one up or down, or click it to type. "
            f"δ = {'−' * (book.delta_sign < 0)}∂e/∂s for each neuron."
        )
