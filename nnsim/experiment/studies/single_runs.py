"""A run that is trained by itself, by the ordinary stepper.

This serves whatever cannot be stacked or would gain nothing by it, and finds the last good step of
a run that diverged in a stack.
"""

import math
import sys
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from nnsim._errors import NnsimError
from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.run import Run
from nnsim.experiment.studies.design import Design
from nnsim.experiment.studies.results import RunStatus, StudyRun
from nnsim.experiment.training.history import epoch_of
from nnsim.experiment.training.stepper import KeepGoing
from nnsim.learning.arrays import Floats


class Trainer(Protocol):
    """Some of a study's runs, and how far they have come. It is a value."""

    def advanced(self, keep_going: KeepGoing) -> "Outcome":
        """Does some work, even if `keep_going` says no at once."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """What some work has led to."""

    runs: list[StudyRun]
    """Those that changed."""
    next: list[Trainer]
    """What is left to do for the same runs."""


@dataclass(frozen=True, eq=False)
class SingleRun:
    design: Design
    number: int
    run: Run | None = None
    curve: tuple[tuple[float, float, float], ...] = ()
    path: tuple[Floats, ...] = ()

    def advanced(self, keep_going: KeepGoing) -> Outcome:
        design = self.design
        try:
            run = self.run or design.started(self.number)
        except NnsimError as error:
            return Outcome([StudyRun(self.number, "diverged", error=str(error))], [])
        epochs, steps = design.curve_epochs, design.path_steps(run.problem)
        now = self if self.run else self._at(run, on_curve=True, on_path=bool(steps))
        while not self._is_over(run):
            goal = Goal(_after(steps, run.state.step), _after(epochs, run.state.epoch))
            run = advance(run, goal, keep_going)
            over = self._is_over(run)
            on_path = bool(steps) and (over or run.state.step == goal.step)
            now = now._at(run, over or run.state.epoch == goal.epoch, on_path)
            if not keep_going():
                break
        return Outcome([now._result(run)], [] if self._is_over(run) else [now])

    def _is_over(self, run: Run) -> bool:
        return run.status != "stopped" or run.state.epoch >= self.design.plan.epochs

    def _at(self, run: Run, on_curve: bool, on_path: bool) -> "SingleRun":
        if run.rewound:  # patience took it back to an earlier epoch
            return replace(self, run=run)
        epoch, curve, path = epoch_of(run.problem, run.state), self.curve, self.path
        if on_curve and not (curve and curve[-1][0] == epoch):
            both = run.scores.training, run.scores.held_out
            loss, held_out = (score.loss if score else math.nan for score in both)
            curve = (*curve, (epoch, loss, held_out))
        if on_path and not (path and path[-1][0] == epoch):
            path = (*path, np.append(epoch, run.state.weights))
        return replace(self, run=run, curve=curve, path=path)

    def _result(self, run: Run) -> StudyRun:
        training, held_out, over = run.scores.training, run.scores.held_out, self._is_over(run)
        status: RunStatus = run.status if over else "training"
        result = StudyRun(
            self.number,
            status,
            run.state.epoch + (over and run.state.visited > 0),
            run.state.weights,
            run.problem.scaling,
            training.loss if training else None,
            training.accuracy if training else None,
            held_out.loss if held_out else None,
            held_out.accuracy if held_out else None,
        )
        if not run.settings.rule.takes_steps:
            return result
        path = np.array(self.path) if self.path else None
        return replace(result, curve=np.array(self.curve), path=path)


def _after(marks: list[int], now: int) -> int:
    index = bisect_right(marks, now)
    return marks[index] if index < len(marks) else sys.maxsize
