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
from nnsim.viewmodels.tabs.landscape import Landscape, Pair, survey, usual_pair, weight_names

_STRENGTH = 0.6


class LandscapePlot(Plot):
    def __init__(self, session: Session) -> None:
        super().__init__("Loss landscape")
        self._session = session
        self.land: Landscape | None = None
        self._theme = colors()
        self._surface, self._contours, self._path = SurfaceItem(), CurveGroup(), CurveGroup()
        self._landmarks, self._here = MarkerItem(), MarkerItem()
        self.box.add(self._surface, self._contours, self._path, self._landmarks, self._here)
        self.box.childGroup.hide()
        Annotation(self.box, self._draw_legend)

    def show_land(self, land: Landscape | None) -> None:
        theme = colors()
        if land and (land is not self.land or theme is not self._theme):
            self.box.show_spans((land.us[0], land.us[-1]), (land.vs[0], land.vs[-1]))
            heights = painting.signed_pixels(land.heights(), _STRENGTH)
            self._surface.show_pixels(heights, self.box.viewRect())
            self._contours.show_strokes([Stroke(land.contours(), faded(theme.ink, 0.3), 1)])
            best = [] if land.best is None else [marker(land.best, 26, theme.good, symbol="star")]
            self._landmarks.setData([marker(land.path[0], 9, theme.card, theme.ink), *best])
            self._here.setData([marker((0, 0), 14, theme.focus, theme.card)])
        self.land, self._theme = land, theme
        self.box.childGroup.setVisible(land is not None)
        self.show_path()

    def show_path(self) -> None:
        """It ends at the weights on screen, which may be ahead of the last survey."""
        land, weights = self.land, self._session.run.state.weights
        if land and max(land.pair) < len(weights):
            path = np.vstack([land.path, weights[list(land.pair)]])
            self._path.show_strokes([Stroke([path], colors().ink, style="jagged")])
            self._here.setPos(*path[-1].tolist())
        self.redraw(self.box)

    def _draw_legend(self, painter: QPainter, scale: Scale) -> None:
        if land := self.land:
            low, high = f"loss {significant(land.loss.min())}", significant(land.loss.max())
            width = 90 + painting.text_width(low + high, font(12))
            painting.draw_corner_color_bar(
                painter, scale.area, width, low, high, _STRENGTH, start=0
            )

    def start_drag(self, event: QMouseEvent) -> DragHandler:
        return partial(self._restart_at, self._session.queue.begin_gesture())

    def _restart_at(self, gesture: Gesture, at: QPointF) -> None:
        scale = self.scale_now()
        if self.land and scale.area.contains(at):
            pair, place = list(self.land.pair), [float(f"{each:.3g}") for each in scale.data(at)]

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
        self.note = label(look="muted", size=12)
        self.note.setWordWrap(True)
        for index, field in enumerate(self.axes):
            field.setFixedWidth(84)
            field.asked.connect(lambda key, index=index: self._choose(index, int(key)))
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
            return  # the tab is about to go
        problem = run.problem
        model = problem.shape, run.settings.no_bias, run.points.columns, problem.scaling is None
        if model != self._model:
            self._model, self._pair = model, usual_pair(run)
        pair, land = self._pair, self._current()
        spans = ((land.us[0], land.us[-1]), (land.vs[0], land.vs[-1])) if land else None
        self._task.ask((run.state, run.problem, pair), lambda: (model, survey(run, pair, spans)))
        options = {str(place): name for place, name in names.items()}
        for field, axis, place in zip(
            self.axes, (self.plot.across, self.plot.up), pair, strict=True
        ):
            field.show_value(str(place), options)
            field.setVisible(len(names) > 2)
            axis.name(names[place])
        self.plot.show_land(self._current())

    def _current(self) -> Landscape | None:
        model, land = self._task.result or (None, None)
        return land if land and model == self._model and land.pair == self._pair else None

    def _show(self) -> None:
        run, land = self._session.run, self._current()
        self.plot.show_land(land)
        notes = ["A slice: the other weights stay as they are now."] * (len(weight_names(run)) > 2)
        notes += ["In scaled units."] * bool(run.problem.scaling)
        notes += ["With the penalty."] * bool(run.settings.l1 or run.settings.l2)
        if land and land.points < run.problem.training_count:
            notes.append(f"Measured on {land.points:,} of the points.")
        notes += ["★ is the lowest point."] * (land is not None and land.best is not None)
        self.note.setText(" ".join([*notes, "Click to start from there."]))
        if not self._session.transport.playing and self.isVisible():
            self._refresh()
