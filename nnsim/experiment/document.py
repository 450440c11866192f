"""What one window works on: a run, what was set aside while switching, and undo."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnsim.data.generators import default_recipe, generate
from nnsim.data.points import Points, Task
from nnsim.experiment import changes, comparison
from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.presets import resolve
from nnsim.experiment.run import Run
from nnsim.experiment.settings import CLASSIFIERS, Settings
from nnsim.experiment.stepper import KeepGoing, always

UNDO_LIMIT = 100

_FIRST_DATA: dict[Task, str] = {"classification": "circle", "regression": "line"}


@dataclass(frozen=True, eq=False)
class Work:
    run: Run
    spare: Points | None = None
    """The points of the other task, kept for when the user switches back."""
    shelf: Mapping[tuple[Task, str], Settings] = field(default_factory=dict)
    """The settings that each model had when it was last left."""
    rival: Run | None = None
    """The other run of a comparison."""

    @property
    def leader(self) -> Run:
        """The run whose steps the transport counts."""
        return (
            self.run if self.rival is None or comparison.leads(self.run, self.rival) else self.rival
        )

    def with_run(self, run: Run) -> "Work":
        """After an edit of the run."""
        if self.rival is None or run is self.run:
            return replace(self, run=run)
        run, rival = comparison.after_edit(run, self.rival)
        return replace(self, run=run, rival=rival)

    def moved(self, move: Callable[[Run], Run]) -> "Work":
        """Plays or seeks the leader, and brings any other run to the same epoch."""
        leader = move(self.leader)
        if self.rival is None:
            return replace(self, run=leader)
        if self.leader is self.run:
            return replace(self, run=leader, rival=comparison.caught_up(self.rival, leader))
        return replace(self, run=comparison.caught_up(self.run, leader), rival=leader)

    def advanced(
        self, goal: Goal, keep_going: KeepGoing = always, record_steps: bool = False
    ) -> "Work":
        def until(epoch: int) -> Callable[[Run], Run]:
            return lambda run: advance(
                run, replace(goal, epoch=min(goal.epoch, epoch)), keep_going, record_steps
            )

        if self.rival is None:
            return self.moved(until(goal.epoch))
        # An epoch at a time, so that a slow run is never left far behind a quick one.
        work = self.moved(until(self.leader.state.epoch + 1))
        while (
            keep_going() and work.leader.status == "stopped" and not goal.reached(work.leader.state)
        ):
            work = work.moved(until(work.leader.state.epoch + 1))
        return work

    def with_model(self, model: str) -> "Work":
        points = self.run.newest.points
        if model == self.run.settings.model:
            return self
        if model in CLASSIFIERS and points.task == "regression":
            points = self._other_side("classification")
        return self._switched(points, model)

    def with_task(self, task: Task) -> "Work":
        return self if task == self.run.points.task else self.with_points(self._other_side(task))

    def with_points(self, points: Points) -> "Work":
        if points.task == self.run.points.task:
            return self.with_run(changes.replace_points(self.run, points))
        model = self.run.settings.model
        return self._switched(points, "linear" if model in CLASSIFIERS else model)

    def _other_side(self, task: Task) -> Points:
        return generate(default_recipe(_FIRST_DATA[task])) if self.spare is None else self.spare

    def _switched(self, points: Points, model: str) -> "Work":
        old = self.run.newest
        shelf = {**self.shelf, (old.points.task, old.settings.model): old.settings}
        settings = shelf.get((points.task, model))
        if settings is None:
            settings = resolve({"model": model, "seed": old.settings.seed}, points)
        run = changes.replace_points(self.run, points, settings)
        spare = self.spare if points.task == old.points.task else old.points
        return replace(self.with_run(run), spare=spare, shelf=shelf)


@dataclass(frozen=True, eq=False)
class _Entry:
    label: str
    work: Work
    file: tuple[Path | None, tuple[object, int] | None] | None = None
    """The path and saved state to return to, if this entry crosses from one file to another."""


@dataclass(frozen=True, eq=False)
class Document:
    work: Work
    path: Path | None = None
    undos: tuple[_Entry, ...] = ()
    redos: tuple[_Entry, ...] = ()
    gesture: object = None
    """The drag that made the latest change. Its further changes share one undo entry."""
    saved: tuple[object, int] | None = None
    """The experiment and last step that were opened or saved."""

    @staticmethod
    def of(work: Work, path: Path | None = None) -> "Document":
        return Document(work).saved_as(path)

    @property
    def run(self) -> Run:
        return self.work.run

    @property
    def modified(self) -> bool:
        """Training alone is no unsaved work until the run has a file."""
        experiments, step = self.saved or (None, 0)
        trained_on = self.path is not None and self.run.end.step != step
        return self._experiments != experiments or trained_on

    @property
    def _experiments(self) -> object:
        return self.run.experiment, self.work.rival and self.work.rival.experiment

    def saved_as(self, path: Path | None) -> "Document":
        return replace(self, path=path, saved=(self._experiments, self.run.end.step))

    def at(self, work: Work) -> "Document":
        """After playing or seeking, which undo does not count."""
        return replace(self, work=work)

    def changed(
        self, label: str, change: Callable[[Work], Work], gesture: object = None
    ) -> "Document":
        work = change(self.work)
        if work.run is self.run and work.rival is self.work.rival:
            return self
        undos = self.undos
        if gesture is None or gesture is not self.gesture:
            undos = (*undos, self._entry(label))[-UNDO_LIMIT:]
        return replace(self, work=work, undos=undos, redos=(), gesture=gesture)

    def edited(
        self, label: str, change: Callable[[Run], Run], gesture: object = None
    ) -> "Document":
        return self.changed(label, lambda work: work.with_run(change(work.run)), gesture)

    def opened(self, work: Work, path: Path | None) -> "Document":
        """Undo returns to the earlier work, and to its own file, so Save never mixes the two."""
        undos = (*self.undos, replace(self._entry("Open"), file=(self.path, self.saved)))
        return Document(work, undos=undos[-UNDO_LIMIT:]).saved_as(path)

    def undone(self) -> "Document":
        if not self.undos:
            return self
        *undos, entry = self.undos
        document, reverse = self._swapped(entry)
        return replace(document, undos=tuple(undos), redos=(*self.redos, reverse))

    def redone(self) -> "Document":
        if not self.redos:
            return self
        *redos, entry = self.redos
        document, reverse = self._swapped(entry)
        return replace(document, undos=(*self.undos, reverse), redos=tuple(redos))

    def _swapped(self, entry: _Entry) -> tuple["Document", _Entry]:
        """The document as the entry has it, and the entry that leads back."""
        here = self.path, self.saved
        path, saved = entry.file or here
        reverse = replace(self._entry(entry.label), file=here if entry.file else None)
        return replace(self, work=entry.work, path=path, saved=saved, gesture=None), reverse

    def _entry(self, label: str) -> _Entry:
        return _Entry(
            label,
            replace(
                self.work,
                run=self.run.lightened(),
                rival=self.work.rival and self.work.rival.lightened(),
            ),
        )
