"""Exact fits that are solved together. They differ only in their points and in λ₂."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nnsim._errors import NnsimError
from nnsim.experiment.studies.design import Design
from nnsim.experiment.studies.results import StudyRun
from nnsim.experiment.studies.scoring import StackedSample, stacked_scores
from nnsim.experiment.studies.single_runs import Outcome, SingleRun, Trainer
from nnsim.experiment.training.problem import Problem
from nnsim.experiment.training.stepper import KeepGoing
from nnsim.learning.arrays import Flags, Floats, Ints
from nnsim.learning.exact.double_double import product_error
from nnsim.learning.scaling import Scaling, Standardizer
from nnsim.learning.stacked.least_squares import stacked_least_squares

_Arrays = tuple[Floats, Floats, Flags]
"""One run's x, y and held_out."""

_DRAWN_AT_ONCE = 40


@dataclass(frozen=True, eq=False)
class FitStack:
    design: Design
    numbers: tuple[int, ...]

    def advanced(self, keep_going: KeepGoing) -> Outcome:
        """Drawing the points takes most of the time, so it fits as many as it gets to draw."""
        drawn: list[_Arrays] = []
        try:
            while numbers := self.numbers[len(drawn) : len(drawn) + _DRAWN_AT_ONCE]:
                drawn += self.design.sampling.arrays_of(list(map(self.design.sample_key, numbers)))
                if not keep_going():
                    break
        except NnsimError:
            return Outcome([], [SingleRun(self.design, number) for number in self.numbers])
        now, rest = self.numbers[: len(drawn)], self.numbers[len(drawn) :]
        try:
            with np.errstate(all="ignore"):
                results = self._fitted(now, drawn)
        except (NnsimError, np.linalg.LinAlgError):
            results = []  # one by one, a run that cannot be fitted harms no other
        fitted = {run.number for run in results}
        later: list[Trainer] = [SingleRun(self.design, n) for n in now if n not in fitted]
        return Outcome(results, later + [replace(self, numbers=rest)] * bool(rest))

    def _fitted(self, numbers: tuple[int, ...], drawn: list[_Arrays]) -> list[StudyRun]:
        """The runs whose numbers stayed finite."""
        problem = self.design.cell_of(numbers[0]).problem
        settings, width = problem.settings, 1 + problem.shape[0]
        x, y, held = map(np.array, zip(*drawn, strict=True))
        trained = ~held
        training = _sample(problem, x[trained], y[trained], len(drawn))
        held_out = _sample(problem, x[held], y[held], len(drawn))
        scalings: list[Scaling | None] = [None] * len(drawn)
        spreads = np.ones((len(drawn), problem.shape[-1]))
        if settings.scale == "standard":
            columns = _standardizer(problem, training)
            for sample in (training, held_out):
                sample.table[..., 1:] = columns.apply(sample.table[..., 1:])
            scalings = [_scaling(columns, run, width - 1) for run in range(len(drawn))]
            spreads = columns.spread[:, 0, width - 1 :]

        a, first = training.table[..., :width], 0 if settings.trains_biases else 1
        inputs = x[trained].reshape(*a.shape[:2], -1)

        def a_low(runs: Ints) -> Floats:
            low, rows = np.zeros_like(a[runs]), inputs[runs].reshape(-1, inputs.shape[2])
            for column, term in enumerate(problem.terms, start=1):
                if term.factors and settings.scale == "none":
                    low[..., column] = product_error(rows, term.factors).reshape(len(runs), -1)
            return low[..., first:]

        # As in exact_fit.py, the penalty on the mean loss becomes one on the sum of squares.
        l2 = np.array([[self.design.cell_of(number).problem.settings.l2] for number in numbers])
        ridge = (a.shape[1] * l2 / problem.loss.factor * (np.arange(width) > 0))[:, first:]
        w = np.zeros((len(drawn), width, problem.shape[-1]))
        # Two classes' sums can tie exactly, and then the last digit decides the accuracy.
        classifies = bool(problem.points.columns.classes)
        w[:, first:] = stacked_least_squares(
            a[..., first:], training.table[..., width:], ridge, a_low, to_last_digit=classifies
        )
        weights = w.reshape(len(drawn), -1)
        loss, accuracy = stacked_scores(problem, weights, training, spreads)
        held_loss, held_accuracy = stacked_scores(problem, weights, held_out, spreads)
        finite = np.isfinite(weights).all(axis=1) & np.isfinite(loss)
        finite &= np.isfinite(held_loss) | (held_out.labels.size == 0)
        scores = np.column_stack([loss, accuracy, held_loss, held_accuracy])
        rows = [[None if math.isnan(v) else v for v in row] for row in scores.tolist()]
        return [
            StudyRun(numbers[run], "converged", 0, weights[run], scalings[run], a, b, c, d)
            for run, (a, b, c, d) in enumerate(rows)
            if finite[run]
        ]


def _sample(problem: Problem, x: Floats, y: Floats, runs: int) -> StackedSample:
    """From the points of all the runs, laid end to end. It is not yet scaled."""
    sample = problem.sample(replace(problem.points, x=x, y=y, ids=np.arange(len(x))))
    table, count = np.hstack([sample.x, sample.y]), len(x) // runs
    return StackedSample(
        table.reshape(runs, count, table.shape[1]), sample.labels.reshape(runs, count)
    )


def _standardizer(problem: Problem, training: StackedSample) -> Standardizer:
    """For terms and targets side by side, with center[run, 0, column]."""
    values = training.table[..., 1:]
    runs, count, _ = values.shape
    fitted = Standardizer.of(
        values.transpose(1, 0, 2).reshape(count, -1), problem.settings.trains_biases
    )
    center, spread = fitted.center.reshape(runs, 1, -1), fitted.spread.reshape(runs, 1, -1)
    if problem.points.columns.classes:
        center[..., problem.shape[0] :], spread[..., problem.shape[0] :] = 0, 1
    return Standardizer(center, spread)


def _scaling(columns: Standardizer, run: int, terms: int) -> Scaling:
    center, spread = columns.center[run, 0], columns.spread[run, 0]
    return Scaling(
        Standardizer(center[:terms], spread[:terms]), Standardizer(center[terms:], spread[terms:])
    )
