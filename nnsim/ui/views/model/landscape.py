"""The loss over two weights, with the path that each run took."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.teaching.names import weight_name
from nnsim.teaching.numbers import fixed_width, significant
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.key import Key, KeyEntry
from nnsim.ui.plotting.plot import Annotation, DragHandler, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, MarkerItem, Stroke, SurfaceItem, marker
from nnsim.ui.session.background_task import BackgroundTask
from nnsim.ui.session.gestures import Gesture
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, faded
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import column, label
from nnsim.ui.widgets.run_picker import RunPicker, ShownRun, ViewChoice, shown_runs
from nnsim.viewmodels.canvas.plane import Span, is_viewable
from nnsim.viewmodels.tabs.landscape import (
    Landscape,
    Pair,
    compute_landscape,
    default_pair,
    flat_place,
    shares_loss,
    shares_weights,
    weight_at,
    weight_names,
    with_hops,
)

_STRENGTH = 0.55
_THROUGH_RUNS, _LOSS = "runs", "loss"


class LandscapePlot(Plot):
    """It draws any number of named runs, each in its own color."""

    def __init__(self, session: Session) -> None:
        super().__init__("Loss landscape", "Paler ground is lower. Click to start from there.")
        self._session, self.key = session, Key(self.axes)
        self.landscape: Landscape | None = None
        self._runs: Sequence[ShownRun] = ()
        self._looks: object = None
        self._surface, self._ground, self._paths = SurfaceItem(), CurveGroup(), CurveGroup()
        self._markers = MarkerItem()
        self._dots: list[MarkerItem] = []
        """For each run, where it is now."""
        self.box.add(self._surface, self._ground, self._paths, self._markers)
        self.box.childGroup.hide()
        self._gridlines = Annotation(self.box, self.axes.draw_gridlines, under=True)

    def show_landscape(
        self, landscape: Landscape | None, runs: Sequence[ShownRun], notes: Sequence[str] = ()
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

    def _show_ground(self, landscape: Landscape, runs: Sequence[ShownRun]) -> None:
        theme = colors()
        self.box.set_ranges(*landscape.spans)
        if landscape.from_side:
            self._surface.hide()
            profile = np.column_stack([landscape.us, landscape.loss[0]])
            self._ground.show_strokes([Stroke([profile], theme.positive, 3.5)])
        else:
            heights = painting.signed_pixels(landscape.heights(), _STRENGTH)
            self._surface.show_pixels(heights, self.box.viewRect())
            self._ground.show_strokes([Stroke(landscape.contours(), faded(theme.ink, 0.3), 1)])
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

    def show_paths(self, runs: Sequence[ShownRun]) -> bool:
        """Each ends at its run's weights, which may be newer than the landscape.

        Returns whether any step is drawn as an arc.
        """
        landscape, strokes, has_hops = self.landscape, [], False
        self._runs = runs
        if landscape and all(each.run.problem.shape == landscape.problem.shape for each in runs):
            pixels = np.array(self.box.size().toTuple()).clip(1) / np.ptp(landscape.spans, axis=1)
            for n, (path, shown) in enumerate(zip(landscape.paths, runs, strict=False)):
                now = landscape.place_of(shown.run.state.weights)
                line, hops = (path, False) if landscape.from_side else with_hops(path, pixels)
                has_hops |= hops
                line = np.vstack([line, now])
                strokes.append(Stroke([line], shown.color, 2.2, _dash_of(n), "jagged"))
                # Far outside the picture, Qt's coordinates would overflow.
                low, high = np.array(landscape.spans).T
                self._dots[n].setPos(*now.clip(2 * low - high, 2 * high - low).tolist())
            self._paths.show_strokes(strokes)
        self.redraw(self.box)
        return has_hops

    def _show_key(self, landscape: Landscape, notes: Sequence[str]) -> None:
        theme, needed = colors(), []
        for n, shown in enumerate(self._runs):
            score = shown.run.scores.training
            text = (
                f"{shown.name}: loss {fixed_width(score.loss)}" if shown.name and score else "path"
            )
            needed.append(KeyEntry(text, shown.color, _dash_of(n)))
            if shown.run.status == "diverged":
                needed.append(KeyEntry("blew up", theme.bad, sample="title"))
        if landscape.from_side:
            ground = KeyEntry("the loss", theme.positive_text)
        else:
            ends = f"loss {significant(landscape.loss.min())}\t{significant(landscape.loss.max())}"
            ground = KeyEntry(ends, sample="ramp", number=_STRENGTH)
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


def _dash_of(index: int) -> int:
    """Where paths coincide, the one underneath shows through the gaps."""
    return index % 4


@dataclass(frozen=True)
class _Choice:
    """What a landscape is of, apart from where the runs stand."""

    model: object
    pair: Pair | None
    from_side: bool
    window: tuple[Span, Span] | None


class LandscapeView(QWidget):
    max_runs = 2

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.plot, self.runs = session, LandscapePlot(session), RunPicker(session)
        self.axes = [
            ViewChoice("Weight across", "The weight w on the axis that runs across."),
            ViewChoice("Weight up", "The weight w on the axis that runs up, or the loss itself."),
        ]
        for index, field in enumerate(self.axes):
            field.value_requested.connect(partial(self._choose, index))
        self._hint = label("Click to start from there.", "muted", 12)
        self._hint.setMinimumWidth(1)
        controls = ControlRow(session, self.runs, *self.axes, self._hint, None)
        self.setLayout(column(controls, self.plot, gap=2))
        self._choice: _Choice | None = None
        self._task = BackgroundTask[tuple[_Choice, Landscape]](session.queue, self._on_computed)
        ViewUpdater(self, session, self._refresh, interval=0.25)
        ViewUpdater(self, session, lambda: self.plot.show_paths(self._drawn_runs()), interval=0.03)

    def caption(self) -> str:
        shown, *others = self._drawn_runs()
        score = shown.run.scores.training
        is_slice = len(weight_names(shown.run)) > 2 - self._session.view.landscape_side
        title = "A slice of the loss landscape" if is_slice else "Loss landscape"
        if others or not score:
            return title
        return f"{shown.titled(title)} · loss {fixed_width(score.loss)}"

    def _drawn_runs(self) -> list[ShownRun]:
        first, *others = shown_runs(self._session)
        return [first, *(each for each in others if shares_weights(first.run, each.run))]

    def _pair(self, run: Run) -> Pair | None:
        """The weights that the view state names, if the run has them. One is enough."""
        named = [flat_place(w, run.problem.shape) for w in self._session.view.landscape_weights]
        places = [place for place in named if place is not None]
        if not places or len(places) < len(named):
            return None
        across, up, *_ = dict.fromkeys([*places, *default_pair(run)])
        return across, up

    def _choose(self, index: int, key: str) -> None:
        run, view_state = self._drawn_runs()[0].run, self._session.view
        weights, from_side = view_state.landscape_weights, view_state.landscape_side
        if index == 1:
            from_side = key == _LOSS
        if key == _THROUGH_RUNS:
            weights = ()
        elif key != _LOSS:
            pair = list(self._pair(run) or default_pair(run))
            if int(key) == pair[1 - index]:
                pair.reverse()
            pair[index] = int(key)
            weights = tuple(weight_at(place, run.problem.shape) for place in pair)
        self._session.set_view(
            landscape_weights=weights, landscape_side=from_side, landscape_window=()
        )

    def _refresh(self) -> None:
        shown, view_state = self._drawn_runs(), self._session.view
        run, *others = (each.run for each in shown)
        names, problem = weight_names(run), run.problem
        self.runs.refresh()
        if len(names) < 2 or not problem.training_count:
            self.plot.show_landscape(None, shown)
            return
        can_go_through = bool(others) and (len(names) > 2 or view_state.landscape_side)
        pair = self._pair(run) or (None if can_go_through else default_pair(run))
        model = problem.shape, run.settings.no_bias, run.points.columns, problem.scaling is None
        choice = self._choice = _Choice(
            (model, [each.is_rival for each in shown]),
            pair,
            view_state.landscape_side,
            _window(view_state.landscape_window),
        )
        landscape = self._current()
        spans = landscape.spans if landscape else None
        self._task.ask(
            (choice, [(each.run.state, each.run.problem) for each in shown]),
            lambda: (
                choice,
                compute_landscape(run, pair, spans, others, choice.from_side, choice.window),
            ),
        )
        for place in pair or ():
            layer, i, j = weight_at(place, problem.shape)
            names.setdefault(place, weight_name((layer - 1, i, j - 1)))
        self._show_pickers(names, choice, can_go_through)
        self._show(shown, names)

    def _show_pickers(self, names: dict[int, str], choice: _Choice, can_go_through: bool) -> None:
        options = {str(place): name for place, name in names.items()}
        across, up = map(str, choice.pair) if choice.pair else [_THROUGH_RUNS] * 2
        through = [{_THROUGH_RUNS: text} for text in ("Through both runs", "Sideways")]
        self.axes[0].show_choice(across, (through[0] if can_go_through else {}) | options)
        options = {_LOSS: "The loss"} | (options if choice.pair else through[1])
        self.axes[1].show_choice(_LOSS if choice.from_side else up, options)

    def _current(self) -> Landscape | None:
        choice, landscape = self._task.result or (None, None)
        return landscape if choice == self._choice else None

    def _on_computed(self) -> None:
        if self._session.transport.playing:
            shown = self._drawn_runs()
            if len(shown) == len(self._task.result[1].paths if self._task.result else ()):
                self._show(shown, weight_names(shown[0].run))
        elif self.isVisible():
            self._refresh()

    def _show(self, shown: list[ShownRun], names: dict[int, str]) -> None:
        landscape, run = self._current(), shown[0].run
        if landscape is None:
            self.plot.show_landscape(None, shown)
            return
        pair, from_side, notes = landscape.slice.pair, landscape.from_side, []
        if pair is None:
            titles = ["from the first run towards the second", "sideways"]
            notes.append("a slice through both ends; the paths are projected")
        else:
            titles = [names.get(place, "w") for place in pair]
            if len(names) > 2 - from_side:
                whose = f"as for {shown[0].name}" if len(shown) > 1 else "as they are now"
                notes.append(f"a slice: other weights {whose}")
        if len(shown) < len(shown_runs(self._session)):
            notes.insert(0, "the other run has other weights")
        if not all(shares_loss(run, each.run) for each in shown):
            notes.append(f"the ground of {shown[0].name}")
        notes += ["in scaled units"] * bool(run.problem.scaling)
        notes += ["with the penalty"] * bool(run.settings.l1 or run.settings.l2)
        if len(landscape.sample) < run.problem.training_count:
            notes.append(f"on {len(landscape.sample):,} of the points")
        self.plot.x_axis.set_title(titles[0])
        self.plot.y_axis.set_title("loss" if from_side else titles[1])
        self.plot.show_landscape(landscape, shown, notes)


def _window(ends: tuple[float, ...]) -> tuple[Span, Span] | None:
    match ends:
        case (left, right, low, high) if is_viewable((left, right)) and is_viewable((low, high)):
            return (left, right), (low, high)
    return None
