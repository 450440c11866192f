"""Which landscape is shown: over which weights, and with the paths of which runs."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim.experiment.run import Run
from nnsim.teaching.names import weight_name
from nnsim.teaching.numbers import fixed_width
from nnsim.ui.plotting import painting
from nnsim.ui.session.background_task import BackgroundTask
from nnsim.ui.session.redrawing import MOVING, ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.views.model.landscape.plot import DrawnRun, LandscapePlot
from nnsim.ui.widgets.captioning import refresh_caption
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import button, column, label
from nnsim.ui.widgets.run_picker import RunPicker, ShownRun, ViewChoice, shown_runs
from nnsim.viewmodels.canvas.plane import Span, is_viewable
from nnsim.viewmodels.studies.focus import StudyFocus
from nnsim.viewmodels.studies.race import Racer, racers_on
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
)

_THROUGH_RUNS, _LOSS = "runs", "loss"
_PATHS = {"study": "The study's runs", "run": "The run on screen"}
_RESHAPING = {"loss", "activation", "output_activation", "steepness", "l1", "l2", "points"}
"""Runs that differ in one of these go down different ground."""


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
        self._hint = label("Click to start from there.", "muted", 12, elides=True)
        self.paths = ViewChoice("Paths shown", "Whose paths are drawn.")
        self.paths.value_requested.connect(lambda key: session.set_view(study_paths=key == "study"))
        self.replay = button("Race", "Watch the runs go down together, from the start.", self._race)
        self._racers: list[Racer] = []
        self._racers_of: object = None
        controls = ControlRow(
            session, self.runs, self.paths, self.replay, *self.axes, self._hint, None
        )
        self.setLayout(column(controls, self.plot, gap=2))
        self._choice: _Choice | None = None
        self._task = BackgroundTask[tuple[_Choice, Landscape]](session.queue, self._on_computed)
        ViewUpdater(self, session, self._refresh, interval=0.25)
        ViewUpdater(
            self, session, lambda: self.plot.show_paths(self._drawn_runs()), interval=MOVING
        )
        session.studies.moved.connect(self._follow_race)

    def caption(self) -> str:
        if racers := self._shown_racers():
            now = self._session.studies.race_epoch
            now = max(each.path[-1, 0] for each in racers) if now is None else now
            return f"{len(racers)} runs on one landscape · epoch {now:,.0f}"
        shown, *others = self._own_runs()
        score = shown.run.scores.training
        is_slice = len(weight_names(shown.run)) > 2 - self._session.view.landscape_side
        title = "A slice of the loss landscape" if is_slice else "Loss landscape"
        if others or not score:
            return title
        return f"{shown.titled(title)} · loss {fixed_width(score.loss)}"

    def _drawn_runs(self) -> list[DrawnRun]:
        epoch, drawn = self._session.studies.race_epoch, []
        for racer in self._shown_racers():
            passed, weights, loss = racer.so_far(epoch)
            color, diverged = painting.curve_look(racer.look)[0], racer.has_diverged(epoch)
            drawn.append(DrawnRun(racer.name, color, weights, loss, diverged, passed=passed))
        return drawn or [DrawnRun.of(each) for each in self._own_runs()]

    def _offered_racers(self) -> list[Racer]:
        """A study's runs are trained one after another, so they race only once that is over."""
        session, study = self._session, self._session.studies.study
        if study is None or session.rival or (session.studies.training and not study.finished):
            return []
        of = study, session.run.problem, session.view.study_run
        if of != self._racers_of:
            self._racers_of = of
            self._racers = racers_on(session.run, StudyFocus.of(study, session.view))
        return self._racers

    def _shown_racers(self) -> list[Racer]:
        return self._offered_racers() if self._session.view.study_paths else []

    def _race(self) -> None:
        self._session.studies.stop()
        self._session.transport.pause()
        self._session.set_view(study_paths=True)
        self._session.studies.resume()

    def _follow_race(self) -> None:
        if self.isVisible() and self._shown_racers():
            self._show(weight_names(self._session.run, self._session.view.book))
            refresh_caption(self)

    def _own_runs(self) -> list[ShownRun]:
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
        run, view_state = self._own_runs()[0].run, self._session.view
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
        if self._session.transport.playing and self._shown_racers():
            self._session.set_view(study_paths=False)  # else nothing would move
        shown, racers, view_state = self._own_runs(), self._shown_racers(), self._session.view
        run, *others = (each.run for each in shown)
        names, problem = weight_names(run, view_state.book), run.problem
        self.runs.refresh()
        can_race = bool(self._offered_racers())
        self.paths.show_choice("study" if racers else "run", _PATHS if can_race else {})
        self.replay.setVisible(can_race)
        self._hint.setVisible(not can_race)
        if len(names) < 2 or not problem.training_count:
            self.plot.show_landscape(None, self._drawn_runs())
            return
        can_go_through = bool(others or racers) and (len(names) > 2 or view_state.landscape_side)
        pair = self._pair(run) or (None if can_go_through else default_pair(run))
        model = problem.shape, run.settings.no_bias, run.points.columns, problem.scaling is None
        choice = self._choice = _Choice(
            (model, [each.is_rival for each in shown], [each.run for each in racers]),
            pair,
            view_state.landscape_side,
            _window(view_state.landscape_window),
        )
        landscape = self._current()
        spans = landscape.spans if landscape else None
        paths = [(each.path[:, 1:], not each.runs_away) for each in racers]
        self._task.ask(
            (choice, [(each.run.state, each.run.problem) for each in shown]),
            lambda: (
                choice,
                compute_landscape(run, pair, spans, others, choice.from_side, choice.window, paths),
            ),
        )
        for place in pair or ():
            layer, i, j = weight_at(place, problem.shape)
            names.setdefault(place, weight_name((layer - 1, i, j - 1), view_state.book))
        self._show_pickers(names, choice, can_go_through)
        self._show(names)

    def _show_pickers(self, names: dict[int, str], choice: _Choice, can_go_through: bool) -> None:
        options = {str(place): name for place, name in names.items()}
        across, up = map(str, choice.pair) if choice.pair else [_THROUGH_RUNS] * 2
        runs = "the runs" if self._shown_racers() else "both runs"
        through = [{_THROUGH_RUNS: text} for text in (f"Through {runs}", "Sideways")]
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
                self._show(weight_names(self._own_runs()[0].run, self._session.view.book))
        elif self.isVisible():
            self._refresh()

    def _show(self, names: dict[int, str]) -> None:
        shown, own, racers = self._drawn_runs(), self._own_runs(), self._shown_racers()
        landscape, run = self._current(), own[0].run
        if landscape is None or len(landscape.paths) != len(shown):
            self.plot.show_landscape(None, shown)
            return
        pair, from_side, notes = landscape.slice.pair, landscape.from_side, []
        if pair is None:
            titles = ["from the first run towards the second", "sideways"]
            ends = "the first runs'" if racers else "both"
            notes.append(f"a slice through {ends} ends; the paths are projected")
        else:
            titles = [names.get(place, "w") for place in pair]
            if len(names) > 2 - from_side:
                first = next((each.name for each in racers if not each.runs_away), shown[0].name)
                whose = f"as for {first}" if len(shown) > 1 else "as they are now"
                notes.append(f"a slice: other weights {whose}")
        if len(own) < len(shown_runs(self._session)):
            notes.insert(0, "the other run has other weights")
        if not all(shares_loss(run, each.run) for each in own):
            notes.append(f"the ground of {shown[0].name}")
        if racers and (study := self._session.studies.study):
            is_of_folds = study.plan.folds or study.plan.resamples
            if is_of_folds or not _RESHAPING.isdisjoint(study.plan.names):
                notes.append("the ground of the run on screen")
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
