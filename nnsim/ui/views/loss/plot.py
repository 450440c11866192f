"""The run's history: loss, accuracy, δ or the weights against the epoch. It is also a timeline."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent

from nnsim.experiment.playback import step_at
from nnsim.experiment.run import Run
from nnsim.experiment.training import history
from nnsim.experiment.training.history import EPOCH, STEP, epoch_of
from nnsim.experiment.training.state import State
from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import percent
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.plot import Annotation, DragHandler, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, LineItem, MarkerItem, Stroke, marker
from nnsim.ui.session.background_task import BackgroundTask
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, faded, font
from nnsim.ui.views.loss.layers import FEW_CURVES, LayerPlot
from nnsim.viewmodels.loss.series import downsample, round_up
from nnsim.viewmodels.loss.weight_history import (
    is_worth_replaying,
    layer_histories,
    replayed_states,
)

_TIMELINE_HEIGHT = 16
_MAX_DECADES = 12
_MIN_PLOT_HEIGHT = 110
"""The height that each plot needs, for the loss and every layer to be shown together."""


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    epochs: Floats
    values: Floats
    """As plotted, so log₁₀ on a log axis."""
    color: str
    dashed: bool = False


class LossPlot(Plot):
    def __init__(self, session: Session) -> None:
        super().__init__("Loss through the run")
        self.setObjectName("loss")
        self.session = session
        self.measure, self.logarithmic = "loss", True
        self.curves: list[Curve] = []
        self._dragged_span = 0.0, 1.0
        """The range of epochs, which is held still while the timeline is dragged."""
        self._built_from: tuple[object, ...] = ()
        self.x_axis.set_title("epoch")
        self.y_axis.setWidth(46)
        self.layer = 0
        """The layer whose weights are shown, if there is no room for all."""
        self.layer_plots: list[LayerPlot] = []
        self._replay = BackgroundTask[tuple[object, list[State]]](session.queue, self.refresh)
        self._arranged: tuple[list[int], bool] = ([], False)
        self._lines, self._dots, self.now = CurveGroup(), MarkerItem(), LineItem()
        self.box.add(self._lines, self._dots, self.now)
        self._gridlines = Annotation(self.box, self.axes.draw_gridlines, under=True)
        Annotation(self.box, self._draw_annotations)
        ViewUpdater(self, session, self.refresh, interval=0.05)

    @property
    def shows_one_layer(self) -> bool:
        """True if the plot is too short for every layer, and shows one above the timeline."""
        plots = len(self.session.run.problem.shape)
        return self.measure == "weights" and self.height() < plots * _MIN_PLOT_HEIGHT

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self.refresh()

    def _arrange(self) -> None:
        """A row of the layout for each layer that is shown."""
        count = len(self.session.run.problem.shape) - 1 if self.measure == "weights" else 0
        one_layer = self.shows_one_layer
        shown = [min(self.layer, count - 1)] if one_layer else list(range(count))
        if (shown, one_layer) == self._arranged:
            return
        self._arranged = shown, one_layer
        while len(self.layer_plots) < len(shown):
            self.layer_plots.append(LayerPlot(self.axes))
        self.axes.setMaximumHeight(_TIMELINE_HEIGHT + self.x_axis.height() + 6 if one_layer else -1)
        self.lay_out([[plot] for plot in (*self.layer_plots[: len(shown)], self.axes)])

    def refresh(self) -> None:
        run = self.session.transport.leader
        stepwise = run.settings.rule.takes_steps
        self.viewport().setCursor(
            Qt.CursorShape.SplitHCursor if run.end.step else Qt.CursorShape.ArrowCursor
        )
        for axis in ("left", "bottom"):
            if self.axes.getAxis(axis).isVisible() != stepwise:
                self.axes.showAxis(axis, stepwise)
        self.box.childGroup.setVisible(stepwise)
        self._gridlines.setVisible(stepwise)
        self._arrange()
        self.axes.layout.activate()
        ten_steps = 10 * run.end_problem.batch / max(1, run.end_problem.training_count)
        last = round_up(max(epoch_of(run.end_problem, run.end), ten_steps))
        built_from = (
            run.history,
            run.end,
            self.session.run.history,
            self.session.rival,
            self.measure,
            self.logarithmic,
            self.box.size(),
            self.size(),
            self._arranged,
            self._replayed(),
            self.measure == "weights" and self.session.run.checkpoints,
            self.session.view.thresholds,
            colors(),
        )
        if built_from != self._built_from:
            self._built_from = built_from
            self._build(self._dragged_span if self.drag else (-last / 60, last * 1.015))
            self._build_layers()
        now = epoch_of(run.problem, run.state)
        self.now.show_at(now, colors().accent)
        for plot in self.layer_plots:
            plot.show_now(now, run.rewound)
        self.redraw(None if self.measure == "weights" else self.box)

    def _replayed(self) -> list[State] | None:
        """States between the checkpoints. None are replayed in fast play, to keep it fast."""
        run = self.session.run
        if self.measure != "weights":
            return None
        if is_worth_replaying(run) and not self.session.transport.is_fast:
            self._replay.ask(run.end, lambda: (run.experiment, replayed_states(run)))
        experiment, states = self._replay.result or (None, None)
        return states if experiment is run.experiment else None

    def _build_layers(self) -> None:
        if layers := self._arranged[0]:
            max_count = FEW_CURVES if self.shows_one_layer else 2 * FEW_CURVES
            histories = layer_histories(self.session.run, max_count, self._replayed() or ())
            for plot, layer in zip(self.layer_plots, layers, strict=False):
                plot.show_history(histories[layer], self.session.view.thresholds)

    def _curves_of(self, run: Run, color: str, log: bool) -> Iterator[Curve]:
        """In a comparison both of a run's curves have its `color`."""
        rows, theme = run.history.rows, colors()
        if not run.settings.rule.takes_steps:
            rows = np.vstack([rows, rows])
            rows[1, EPOCH] = 1e9  # a level line
        elif run.history.last_step < run.state.step and not run.rewound:
            rows = np.vstack([rows, history.row_of(run.problem, run.state, run.scores)])
        if self.measure == "deltas":
            layer_colors = [
                theme.accent,
                theme.positive,
                theme.good,
                theme.negative_text,
                theme.ink,
            ]
            is_rival, wanted = run is self.session.rival, []
            for n in range(rows.shape[1] - history.DELTAS):
                name = "" if is_rival else f"layer {n + 1}"
                wanted.append((history.DELTAS + n, name, layer_colors[n % 5], is_rival or n >= 5))
        else:
            first = history.ACCURACY if self.measure == "accuracy" else history.LOSS
            wanted = [
                (first, "training", color or theme.ink, False),
                (first + 1, "held out", color or theme.good, True),
            ]
        for index, name, line_color, dashed in wanted:
            at, values = downsample(rows[:, EPOCH], rows[:, index])
            if len(values):
                heights = np.log10(np.maximum(values, 1e-300)) if log else values
                yield Curve(name, at, heights, line_color, dashed)

    def _build(self, epochs: tuple[float, float]) -> None:
        rival, theme = self.session.rival, colors()
        log = self.measure == "deltas" or (self.logarithmic and self.measure != "accuracy")
        self.curves = list(self._curves_of(self.session.run, theme.ink if rival else "", log))
        if rival:
            self.curves += self._curves_of(rival, theme.negative_text, log)
        low, high = self._y_range(log)
        self.curves = [replace(c, values=np.maximum(c.values, low)) for c in self.curves]
        if self.shows_one_layer:
            self.curves = []
        lines = [(np.column_stack([each.epochs, each.values]), each) for each in self.curves]
        self._lines.show_strokes(
            [Stroke([at], c.color, 2.2, c.dashed, "jagged") for at, c in lines]
        )
        single_points = [marker(at[0], 7, curve.color) for at, curve in lines if len(at) == 1]
        self._dots.setVisible(bool(single_points))
        if single_points:
            self._dots.setData(single_points)
        if self.y_axis.logarithmic != log:
            self.y_axis.logarithmic = log
            self.y_axis.redraw()
        self.y_axis.format = percent if self.measure == "accuracy" else None
        self.y_axis.floor, self.y_axis.fixed_ticks = low, [] if self.shows_one_layer else None
        per_pixel = (high - low) / max(20.0, self.box.height() - _TIMELINE_HEIGHT - 4)
        self.box.set_ranges(epochs, (low - per_pixel * _TIMELINE_HEIGHT, high + per_pixel * 4))

    def _y_range(self, log: bool) -> tuple[float, float]:
        """In round numbers, so that the axis changes only now and then."""
        values = np.concatenate([[], *(curve.values for curve in self.curves)])
        if self.measure == "accuracy" or not len(values):
            return (-2.0, 0.0) if log else (0.0, 1.0)
        if not log:
            return 0.0, round_up(max(float(values.max()), 1e-300))
        values = values[values > -300]  # a logarithm cannot show 0, so it is drawn at the bottom
        high = math.ceil(2 * values.max()) / 2 if len(values) else 0.0
        low = math.floor(values.min()) if len(values) else -2.0
        return max(min(low, math.floor(high) - 1), math.floor(high) - _MAX_DECADES), high

    def _draw_annotations(self, painter: QPainter, scale: Scale) -> None:
        if not self.session.transport.leader.settings.rule.takes_steps:
            text = (
                "Exact least squares goes straight to the lowest loss, so there is no curve. "
                "Choose gradient descent to watch it get there step by step."
            )
            painting.draw_paragraph(painter, scale.area.adjusted(30, 0, -30, 0), text)
            return
        self._draw_timeline(painter, scale)
        # Enlarged, or alone in a figure, the curves have no readouts near them to name them.
        needs_legend = scale.height > 250 or self.measure == "weights"
        if self.measure == "deltas" or (needs_legend and not self.session.rival):
            self._draw_legend(painter, scale)

    def _draw_legend(self, painter: QPainter, scale: Scale) -> None:
        face, right = font(12, bold=True), scale.width - 12
        for curve in reversed([each for each in self.curves if each.name]):
            text = curve.name if len(self.curves) <= 5 else curve.name.replace("layer ", "L")
            text += " loss" * (self.measure == "weights")
            box = QRectF(0, 0, painting.text_width(text, face) + 8, 16)
            box.moveRight(right)
            painting.draw_box(painter, box, faded(colors().card, 0.85))
            painting.draw_text(painter, box, text, face, curve.color)
            right = box.left()

    def _draw_timeline(self, painter: QPainter, scale: Scale) -> None:
        run, theme, y = self.session.transport.leader, colors(), scale.height - 7
        start, now, end = (
            scale.point(epoch, 0).x()
            for epoch in (0, epoch_of(run.problem, run.state), epoch_of(run.end_problem, run.end))
        )
        if run.rewound:
            future = QRectF(now + 1, 0, scale.width - now, scale.height - _TIMELINE_HEIGHT + 3)
            painter.fillRect(future, faded(theme.card, 0.62))
        track = QRectF(start, y - 2.5, scale.width - start, 5)
        painting.draw_box(painter, track, theme.window, radius=2.5)
        track.setRight(end)
        painting.draw_box(painter, track, faded(theme.accent, 0.35), radius=2.5)
        painter.setPen(painting.pen(theme.ink, 2))
        edits = np.unique(np.round(scale.pixels(self.edit_epochs(), 0)[0]))
        for x in edits.tolist():
            painter.drawLine(QPointF(x, y - 6), QPointF(x, y + 6))
        painting.draw_box(painter, painting.around(QPointF(now, y), 14, 14), theme.accent, radius=7)

    def edit_epochs(self) -> Floats:
        run = self.session.transport.leader
        rows, steps = run.history.rows, [entry.step for entry in run.experiment.log]
        return np.asarray(np.interp(steps, rows[:, STEP], rows[:, EPOCH]), dtype=np.float64)

    def start_drag(self, event: QMouseEvent) -> DragHandler | None:
        if (
            event.button() != Qt.MouseButton.LeftButton
            or not self.session.transport.leader.end.step
        ):
            return None
        self._dragged_span = self.scale_now().u
        return self._seek

    def _seek(self, at: QPointF) -> None:
        transport = self.session.transport
        transport.seek(round(step_at(transport.leader, self.scale_now().data(at)[0])))
