"""A study: a plan on a base run, and its results so far.

Like a run, it is an immutable value. `advanced` returns one that has come further, so the window's
worker can train it in short slices and stop at any time.
"""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Literal

import numpy as np

from nnsim._progress import Stopped, monitored, not_stopped, part, report
from nnsim.data.points import Points
from nnsim.experiment import changes
from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.run import Run
from nnsim.experiment.studies.bias_variance import InputRange
from nnsim.experiment.studies.design import Design
from nnsim.experiment.studies.grouping import trainers_for
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.studies.results import Cell, StudyRun
from nnsim.experiment.studies.scoring import outputs_at
from nnsim.experiment.studies.single_runs import Trainer
from nnsim.experiment.training.problem import Problem
from nnsim.experiment.training.stepper import KeepGoing
from nnsim.learning.arrays import Floats

_REPORT_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Study:
    design: Design
    input_range: InputRange | None
    """With resamples, where bias² and variance are measured."""
    runs: tuple[StudyRun, ...]
    cells: tuple[Cell, ...]
    """One for each combination of the varied values, the first name slowest."""
    queue: tuple[Trainer, ...]
    loaded: int | None = None
    """The number of the run that was last put on screen."""

    @staticmethod
    def of(run: Run, plan: StudyPlan) -> "Study":
        """A study of the run's newest points and settings. Nothing is trained yet."""
        return Study.resumed(Design.of(changes.restart(run), plan), ())

    @staticmethod
    def resumed(design: Design, results: Iterable[StudyRun]) -> "Study":
        """A study that has these results. A run that is unfinished will be trained afresh."""
        runs = [StudyRun(number) for number in range(design.run_count)]
        for run in results:
            runs[run.number] = run
        queue = trainers_for(design, (run.number for run in runs if not run.finished))
        input_range = InputRange.of(design.base.points) if design.plan.resamples else None
        cells = tuple(Cell(cell.values, ()) for cell in design.cells)
        return Study(design, input_range, (), cells, tuple(queue))._with(runs, range(len(cells)))

    @property
    def plan(self) -> StudyPlan:
        return self.design.plan

    @property
    def base(self) -> Run:
        """The run that it varies, at step 0."""
        return self.design.base

    @property
    def finished(self) -> bool:
        return not self.queue

    @cached_property
    def finished_runs(self) -> int:
        return sum(run.finished for run in self.runs)

    @cached_property
    def progress(self) -> float:
        """From 0 to 1."""
        return sum(map(self._share_done, self.runs)) / len(self.runs)

    @cached_property
    def best(self) -> int | None:
        """The index of the finished cell with the least validation loss, or the first such."""
        losses = [
            (cell.validation_loss, index)
            for index, cell in enumerate(self.cells)
            if cell.finished and cell.validation_loss is not None
        ]
        return min(losses)[1] if losses else None

    def advanced_for(self, seconds: float) -> "Study":
        deadline = time.perf_counter() + seconds
        return self.advanced(lambda: time.perf_counter() < deadline and not_stopped())

    def advanced(self, keep_going: KeepGoing = not_stopped) -> "Study":
        """Trains until all is finished or `keep_going` says no. It does a little in any case."""
        runs, queue, touched = list(self.runs), deque(self.queue), set[int]()
        done = self.progress
        while queue:
            next_report = time.perf_counter() + _REPORT_SECONDS
            try:
                with part(done, done):
                    # A loop variable is safe in this lambda, which is not kept.
                    piece = queue[0].advanced(
                        lambda: keep_going() and time.perf_counter() < next_report  # noqa: B023
                    )
            except Stopped:
                break
            queue.popleft()
            queue.extendleft(reversed(piece.next))
            for run in piece.runs:
                done += (self._share_done(run) - self._share_done(runs[run.number])) / len(runs)
                runs[run.number] = run
                touched.add(self.design.place(run.number).cell)
            report("Training" if self.base.settings.rule.takes_steps else "Fitting", done)
            if not keep_going():
                break
        with monitored(None):
            study = replace(self, queue=tuple(queue))._with(runs, touched)
        vars(study)["progress"] = min(1.0, max(0.0, done)) if queue else 1.0  # spares the sum
        return study

    def predict(self, numbers: Sequence[int], x: Floats, sums: bool = False) -> Floats:
        """h[run, input, output] for inputs x in the data's units, or the output layer's s.

        A run that has no weights yet gets NaN.
        """
        result = np.full((len(numbers), len(x), self.base.points.outputs), np.nan)
        places = [i for i, number in enumerate(numbers) if self.runs[number].weights is not None]
        for cell, group in groupby(places, lambda i: self.design.cell_of(numbers[i])):
            rows = list(group)
            result[rows] = outputs_at(cell.problem, [self.runs[numbers[i]] for i in rows], x, sums)
        return result

    def points_of(self, number: int) -> Points:
        """That run's points, with its own held out."""
        return self.design.points_of(number)

    def problem_of(self, number: int) -> Problem:
        """What that run's `weights` go with, for anything that draws a single run."""
        design = self.design
        return Problem(
            design.points_of(number), design.settings_of(number), self.runs[number].scaling
        )

    def run_alone(self, number: int) -> Run:
        """That run as an ordinary one, with its history. It is trained again, just as far."""
        result = self.runs[number]
        goal = Goal(epoch=self.plan.epochs if result.finished else result.epochs)
        return advance(self.design.started(number), goal)

    def mismatch(self, run: Run) -> Literal["data", "settings"] | None:
        """What has changed in that run since the study was made of it, or it was loaded from it.

        A change of a setting that the study varies does not count, and nor does training.
        """
        now = run.end_problem
        ours = [self.base.problem]
        if self.loaded is not None:
            ours.append(self.problem_of(self.loaded))
        if not any(each.points.has_values_of(now.points) for each in ours):
            return "data"
        varied = dict.fromkeys(self.plan.names)
        for each in ours:
            if replace(each.settings, chosen=()) == replace(now.settings, chosen=()):
                return None
            if each.settings.choices() | varied == now.settings.choices() | varied:
                return None
        return "settings"

    def _share_done(self, run: StudyRun) -> float:
        return 1.0 if run.finished else run.epochs / (self.plan.epochs + 1)

    def _with(self, runs: list[StudyRun], changed_cells: Iterable[int]) -> "Study":
        cells, every = list(self.cells), tuple(runs)
        for index in changed_cells:
            numbers = self.design.numbers_in(index)
            cells[index] = replace(cells[index], runs=every[numbers.start : numbers.stop])
            if self.input_range:
                problem = self.design.cells[index].problem
                cells[index] = self.input_range.gathered(cells[index], problem)
        return replace(self, runs=every, cells=tuple(cells))
