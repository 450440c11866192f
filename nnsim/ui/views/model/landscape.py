"""The loss over two weights, with the path that training took."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.teaching.numbers import significant
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.plot import Annotation, DragHandler, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, MarkerItem, Stroke, SurfaceItem, marker
from nnsim.ui.session.background_task import BackgroundTask
from nnsim.ui.session.gestures import Gesture
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, faded, font
from nnsim.ui.widgets.controls import column, label, row
from nnsim.ui.widgets.fields import ChoiceField
from nnsim.viewmodels.tabs.landscape import (
    Landscape,
    Pair,
    compute_landscape,
    default_pair,
    weight_names,
)

_STRENGTH = 0.6


class LandscapePlot(Plot):
    def __init__(self, session: Session) -> None:
        super().__init__("Loss landscape")
        self._session = session
        self.landscape: Landscape | None = None
        self._theme = colors()
        self._surface, self._contours, self._path = SurfaceItem(), CurveGroup(), CurveGroup()
        self._markers, self._weights_marker = MarkerItem(), MarkerItem()
        self.box.add(self._surface, self._contours, self._path, self._markers, self._weights_marker)
        self.box.childGroup.hide()
        Annotation(self.box, self._draw_legend)

    def show_landscape(self, landscape: Landscape | None) -> None:
        theme = colors()
        if landscape and (landscape is not self.landscape or theme is not self._theme):
            self.box.set_ranges(*landscape.spans)
            heights = painting.signed_pixels(landscape.heights(), _STRENGTH)
            self._surface.show_pixels(heights, self.box.viewRect())
            self._contours.show_strokes([Stroke(landscape.contours(), faded(theme.ink, 0.3), 1)])
            best = landscape.best
            star = [] if best is None else [marker(best, 26, theme.good, symbol="star")]
            self._markers.setData([marker(landscape.path[0], 9, theme.card, theme.ink), *star])
            self._weights_marker.setData([marker((0, 0), 14, theme.accent, theme.card)])
        self.landscape, self._theme = landscape, theme
        self.box.childGroup.setVisible(landscape is not None)
        self.show_path()

    def show_path(self) -> None:
        """The path ends at the current weights, which may be newer than the landscape."""
        landscape, weights = self.landscape, self._session.run.state.weights
        if landscape and max(landscape.pair) < len(weights):
            path = np.vstack([landscape.path, weights[list(landscape.pair)]])
            self._path.show_strokes([Stroke([path], colors().ink, style="jagged")])
            self._weights_marker.setPos(*path[-1].tolist())
        self.redraw(self.box)

    def _draw_legend(self, painter: QPainter, scale: Scale) -> None:
        if self.landscape:
            loss = self.landscape.loss
            low, high = f"loss {significant(loss.min())}", significant(loss.max())
            width = 90 + painting.text_width(low + high, font(12))
            painting.draw_corner_color_bar(
                painter, scale.area, width, low, high, _STRENGTH, start=0
            )

    def start_drag(self, event: QMouseEvent) -> DragHandler:
        return partial(self._restart_at, self._session.queue.begin_gesture())

    def _restart_at(self, gesture: Gesture, at: QPointF) -> None:
        scale = self.scale_now()
        if self.landscape and scale.area.contains(at):
            pair = list(self.landscape.pair)
            place = [float(f"{each:.3g}") for each in scale.data(at)]

            def start_here(run: Run) -> Run:
                weights = run.state.weights.copy()
                weights[pair] = place
                return changes.start_from_weights(run, weights)

            self._session.queue.edit_weights("Start from here", start_here, gesture)


class LandscapeView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.plot = session, LandscapePlot(session)
        self.axes = [
            ChoiceField(f"Weight {way}", f"The weight w on the axis that runs {way}.")
            for way in ("across", "up")
        ]
        self.note = label(variant="muted", size=12)
        self.note.setWordWrap(True)
        for index, field in enumerate(self.axes):
            field.setFixedWidth(84)
            field.value_requested.connect(lambda key, index=index: self._choose(index, int(key)))
        top = row(*self.axes, self.note)
        top.setStretchFactor(self.note, 1)
        self.setLayout(column(top, self.plot, gap=2))
        self._model: object = None
        self._pair: Pair = (0, 0)
        self._task = BackgroundTask[tuple[object, Landscape]](session.queue, self._show)
        ViewUpdater(self, session, self._refresh, interval=0.25)
        ViewUpdater(self, session, self.plot.show_path, interval=0.03)

    def _choose(self, index: int, place: int) -> None:
        pair = list(self._pair)
        if place == pair[1 - index]:
            pair.reverse()
        pair[index] = place
        self._pair = pair[0], pair[1]
        self._refresh()

    def _refresh(self) -> None:
        run = self._session.run
        names = weight_names(run)
        if len(names) < 2 or not run.problem.training_count:
            return  # this tab is about to be hidden
        problem = run.problem
        model = problem.shape, run.settings.no_bias, run.points.columns, problem.scaling is None
        if model != self._model:
            self._model, self._pair = model, default_pair(run)
        pair, landscape = self._pair, self._current()
        spans = landscape.spans if landscape else None
        self._task.ask(
            (run.state, run.problem, pair), lambda: (model, compute_landscape(run, pair, spans))
        )
        options = {str(place): name for place, name in names.items()}
        for field, axis, place in zip(
            self.axes, (self.plot.x_axis, self.plot.y_axis), pair, strict=True
        ):
            field.show_value(str(place), options)
            field.setVisible(len(names) > 2)
            axis.set_title(names[place])
        self.plot.show_landscape(self._current())

    def _current(self) -> Landscape | None:
        model, landscape = self._task.result or (None, None)
        is_current = landscape and (model, landscape.pair) == (self._model, self._pair)
        return landscape if is_current else None

    def _show(self) -> None:
        run, landscape = self._session.run, self._current()
        self.plot.show_landscape(landscape)
        notes = ["A slice: the other weights stay as they are now."] * (len(weight_names(run)) > 2)
        notes += ["In scaled units."] * bool(run.problem.scaling)
        notes += ["With the penalty."] * bool(run.settings.l1 or run.settings.l2)
        if landscape and landscape.points < run.problem.training_count:
            notes.append(f"Measured on {landscape.points:,} of the points.")
        notes += ["★ is the lowest point."] * (landscape is not None and landscape.best is not None)
        self.note.setText(" ".join([*notes, "Click to start from there."]))
        if not self._session.transport.playing and self.isVisible():
            self._refresh()
