"""The loss over two weights, with the path that each run took."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QMouseEvent

from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import fixed_width, significant
from nnsim.ui.plotting.key import Key, KeyEntry
from nnsim.ui.plotting.plot import Annotation, DragHandler, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, MarkerItem, Stroke, marker
from nnsim.ui.session.gestures import Gesture
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, faded
from nnsim.ui.views.model.landscape.ground import STRENGTH, GroundItem
from nnsim.ui.widgets.run_picker import ShownRun
from nnsim.viewmodels.studies.run_charts import dash_of_run
from nnsim.viewmodels.tabs.landscape import (
    Landscape,
    with_hops,
)

_MOST_LOSSES = 3
"""With more runs than this, the key gives only their names."""


@dataclass(frozen=True, eq=False)
class DrawnRun:
    """A run of the work, or of a study, as it stands now."""

    name: str
    color: str
    weights: Floats
    loss: float | None
    diverged: bool
    is_rival: bool = False
    passed: int | None = None
    """In a race, how many points of its path it has passed."""

    @staticmethod
    def of(shown: ShownRun) -> "DrawnRun":
        run, score = shown.run, shown.run.scores.training
        loss, diverged = score.loss if score else None, run.status == "diverged"
        return DrawnRun(shown.name, shown.color, run.state.weights, loss, diverged, shown.is_rival)


class LandscapePlot(Plot):
    """It draws any number of named runs, each in its own color."""

    def __init__(self, session: Session) -> None:
        super().__init__("Loss landscape", "Bluer ground is higher. Click to start from there.")
        self._session, self.key = session, Key(self.axes)
        self.landscape: Landscape | None = None
        self._runs: Sequence[DrawnRun] = ()
        self._looks: object = None
        self._ground, self._profile, self._paths = GroundItem(), CurveGroup(), CurveGroup()
        self._markers = MarkerItem()
        self._dots: list[MarkerItem] = []
        """For each run, where it is now."""
        self.box.add(self._ground, self._profile, self._paths, self._markers)
        self.box.childGroup.hide()
        self._gridlines = Annotation(self.box, self.axes.draw_gridlines, under=True)

    def show_landscape(
        self, landscape: Landscape | None, runs: Sequence[DrawnRun], notes: Sequence[str] = ()
    ) -> None:
        """There is one of the `runs` for each of the landscape's paths."""
        looks = landscape, colors(), [each.color for each in runs]
        if landscape and looks != self._looks:
            self._show_ground(landscape, runs)
        self.landscape, self._looks = landscape, looks
        self.box.childGroup.setVisible(landscape is not None)
        self._gridlines.setVisible(landscape is not None and landscape.from_side)
        has_hops = self.show_paths(runs)
        if landscape:
            self._show_key(landscape, ["arcs: steps straight back"] * has_hops + list(notes))

    def _show_ground(self, landscape: Landscape, runs: Sequence[DrawnRun]) -> None:
        theme = colors()
        self.box.set_ranges(*landscape.spans)
        self._ground.setVisible(not landscape.from_side)
        self._profile.setVisible(landscape.from_side)
        if landscape.from_side:
            profile = np.column_stack([landscape.us, landscape.loss[0]])
            self._profile.show_strokes([Stroke([profile], theme.positive, 3.5)])
        else:
            self._ground.show_landscape(landscape)
        best, pairs = landscape.best, zip(landscape.paths, runs, strict=True)
        star = [] if best is None else [marker(best, 26, theme.good, symbol="star")]
        self._markers.setData([marker(path[0], 9, theme.card, r.color) for path, r in pairs] + star)
        while len(self._dots) < len(runs):
            self._dots.append(MarkerItem())
            self.box.add(self._dots[-1])
        for dot, shown in zip_longest(self._dots, runs):
            dot.setVisible(shown is not None)
            if shown:
                fill = shown.color if shown.name else theme.accent
                dot.setData([marker((0, 0), 14, fill, theme.card)])

    def show_paths(self, runs: Sequence[DrawnRun]) -> bool:
        """Each ends at its run's weights, which may be newer than the landscape.

        Returns whether any step is drawn as an arc.
        """
        landscape, strokes, has_hops = self.landscape, [], False
        self._runs = runs
        if landscape and all(each.weights.shape == landscape.slice.origin.shape for each in runs):
            pixels = np.array(self.box.size().toTuple()).clip(1) / np.ptp(landscape.spans, axis=1)
            for n, (path, shown) in enumerate(zip(landscape.paths, runs, strict=False)):
                path, now = path[: shown.passed], landscape.place_of(shown.weights)
                line, hops = (path, False) if landscape.from_side else with_hops(path, pixels)
                has_hops |= hops
                line = np.vstack([line, now])
                # A racer that blew up would scribble over the others. Where paths coincide, the
                # one underneath shows through the gaps of the dashes.
                is_faint = shown.diverged and shown.passed is not None
                color = faded(shown.color, 0.12) if is_faint else shown.color
                strokes.append(Stroke([line], color, 2.2, dash_of_run(n), "jagged"))
                # Far outside the picture, Qt's coordinates would overflow.
                low, high = np.array(landscape.spans).T
                self._dots[n].setPos(*now.clip(2 * low - high, 2 * high - low).tolist())
            self._paths.show_strokes(strokes)
        self.redraw(self.box)
        return has_hops

    def _show_key(self, landscape: Landscape, notes: Sequence[str]) -> None:
        theme, needed = colors(), []
        for n, shown in enumerate(self._runs):
            text = shown.name or "path"
            is_racer = shown.passed is not None
            if is_racer and shown.diverged:
                text += ": blew up"
            elif shown.name and shown.loss is not None and len(self._runs) <= _MOST_LOSSES:
                text += f": loss {fixed_width(shown.loss)}"
            needed.append(KeyEntry(text, shown.color, dash_of_run(n)))
            if shown.diverged and not is_racer:
                needed.append(KeyEntry("blew up", theme.bad, sample="title"))
        if landscape.from_side:
            ground = KeyEntry("the loss", theme.positive_text)
        else:
            ends = f"loss {significant(landscape.least_loss)}\t{significant(landscape.loss.max())}"
            ground = KeyEntry(ends, sample="ramp", number=STRENGTH)
        marks = [KeyEntry("start", sample="hollow")]
        if not self._runs[0].name:
            marks.append(KeyEntry("now", theme.accent, sample="dot"))
        if landscape.best is not None:
            marks.append(KeyEntry("★ lowest", theme.good, sample="title"))
        extra = [*marks, ground, *(KeyEntry(note, sample="note") for note in notes)]
        # A saved figure has nothing else to explain it.
        is_figure = self._session.view.figure
        self.key.show_entries(needed + extra * is_figure, extra * (not is_figure))

    def start_drag(self, event: QMouseEvent) -> DragHandler | None:
        """The slice is held for the whole drag, since the weights that it runs through move."""
        if self.landscape is None:
            return None
        gesture = self._session.queue.begin_gesture()
        return partial(self._restart_at, gesture, self.landscape, self.scale_now())

    def _restart_at(
        self, gesture: Gesture, landscape: Landscape, scale: Scale, at: QPointF
    ) -> None:
        if not scale.area.contains(at):
            return
        if self._runs[0].is_rival:
            self._session.show_message("Only the first run can be moved. Show it, or swap the two.")
            return
        cut = landscape.slice
        place = np.array([float(f"{each:.3g}") for each in scale.data(at)][: len(cut.directions)])

        def start_here(run: Run) -> Run:
            weights = run.state.weights.copy()
            if cut.pair:
                weights[list(cut.pair[: len(place)])] = place
            return changes.start_from_weights(run, weights if cut.pair else cut.weights_at(place))

        self._session.queue.edit_weights("Start from here", start_here, gesture)
