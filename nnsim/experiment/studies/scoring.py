"""Outputs and scores of many runs of one model at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnsim.experiment.studies.results import StudyRun
from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.scaling import Standardizer
from nnsim.learning.stacked.passes import stacked_layers, stacked_sums
from nnsim.learning.terms import evaluate

_VALUES_PER_CHUNK = 100_000


@dataclass(frozen=True, eq=False)
class StackedSample:
    """A `Sample` of equal size for each run."""

    table: Floats
    """table[run, point] holds a 1, the terms, and then the targets, all in scaled units."""
    labels: Ints

    def only(self, runs: Ints) -> "StackedSample":
        return StackedSample(self.table[runs], self.labels[runs])


def stacked_scores(
    problem: Problem, weights: Floats, sample: StackedSample, spreads: Floats
) -> tuple[Floats, Floats]:
    """Each run's loss and accuracy, as `measure` gives them. NaN where one does not apply.

    `spreads` has a row for each run, which turns its targets back into the data's units.
    """
    runs, count = sample.labels.shape
    if count == 0:
        return np.full(runs, np.nan), np.full(runs, np.nan)
    shape, classifies = problem.shape, bool(problem.points.columns.classes)
    terms, y = sample.table[..., 1 : 1 + shape[0]], sample.table[..., 1 + shape[0] :]
    layers = stacked_layers(weights, shape)
    s = stacked_sums(layers, problem.activations, terms, problem.rounds_ties)
    if not classifies:
        s, y = s * spreads[:, None], y * spreads[:, None]
    s, y = s.reshape(runs * count, -1), y.reshape(runs * count, -1)
    losses = problem.loss.errors(problem.activations[-1], s, y).reshape(runs, count).mean(axis=1)
    if not classifies:
        return losses, np.full(runs, np.nan)
    return losses, (problem.decisions(s).reshape(runs, count) == sample.labels).mean(axis=1)


def outputs_at(problem: Problem, runs: Sequence[StudyRun], x: Floats, sums: bool) -> Floats:
    """h[run, input, output] in the data's units, or else the output layer's s.

    The runs have weights for that problem's model, and each has its own scaling.
    """
    shape, terms = problem.shape, evaluate(problem.terms, x)[None]
    result = np.empty((len(runs), len(x), shape[-1]))
    at_once = max(1, _VALUES_PER_CHUNK // max(1, len(x) * max(shape)))
    with np.errstate(all="ignore"):
        for start in range(0, len(runs), at_once):
            some = runs[start : start + at_once]
            scalings = [run.scaling for run in some if run.scaling]
            fed = _joined([each.terms for each in scalings]).apply(terms) if scalings else terms
            layers = stacked_layers(np.array([run.weights for run in some]), shape)
            values = stacked_sums(layers, problem.activations, fed, problem.rounds_ties)
            if not sums:
                values = problem.activations[-1](values)
                if scalings:
                    values = _joined([each.targets for each in scalings]).undo(values)
            result[start : start + at_once] = values
    return result


def _joined(each: list[Standardizer]) -> Standardizer:
    """One that scales values[run, point, column], each run by its own numbers."""
    centers, spreads = np.array([one.center for one in each]), [one.spread for one in each]
    return Standardizer(centers[:, None], np.array(spreads)[:, None])
