"""Bias², variance and noise, from the fits to many resamples.

With ḡ the mean of the fits g and f the true function, bias² is the mean of (ḡ − f)² over the
inputs' range, and variance that of (g − ḡ)². With the noise's variance, they add up to the
squared error that is expected on a new point.
"""

from dataclasses import dataclass, replace

import numpy as np

from nnsim.data.generators import truth_of
from nnsim.data.points import Points
from nnsim.experiment.studies.results import Cell, Spread, finite_or_none
from nnsim.experiment.studies.scoring import outputs_at
from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats

_GRID_SIDES = {1: 256, 2: 32}
_MOST_INPUTS = 1024


@dataclass(frozen=True, eq=False)
class InputRange:
    """The inputs over which the means are taken, and what is known to be true there."""

    x: Floats
    true_values: Floats | None = None
    noise: float | None = None

    @staticmethod
    def of(points: Points) -> "InputRange":
        if truth := truth_of(points):
            x = _filling(np.full(truth.inputs, truth.low), np.full(truth.inputs, truth.high))
            return InputRange(x, truth.f(x)[:, None], truth.noise_variance)
        x = points.x
        if x.shape[1] in _GRID_SIDES and not points.columns.text_inputs:
            return InputRange(_filling(x.min(axis=0), x.max(axis=0)))
        # Most of a box of many dimensions is far from any data, so the points stand for it.
        return InputRange(x[:: -(-len(x) // _MOST_INPUTS)])

    def gathered(self, cell: Cell, problem: Problem) -> Cell:
        """Adds the fits that have been finished since to the cell's spread.

        They are added in fixed pieces, so that no digit depends on how the work was sliced.
        """
        spread, done, piece = cell.spread, cell.gathered, max(1, min(100, len(cell.runs) // 20))
        with np.errstate(all="ignore"):
            while (runs := cell.runs[done : done + piece]) and all(run.finished for run in runs):
                done += len(runs)
                if good := [run for run in runs if run.counts]:
                    more = Spread.of(outputs_at(problem, good, self.x, sums=False))
                    spread = spread.joined(more) if spread else more
            if spread is None or self.true_values is None:
                return replace(cell, spread=spread, gathered=done)
            bias2 = finite_or_none(
                float(((spread.mean - self.true_values) ** 2).sum(axis=1).mean())
            )
        return replace(cell, spread=spread, gathered=done, bias2=bias2, noise=self.noise)


def _filling(low: Floats, high: Floats) -> Floats:
    """Inputs that are spread evenly over a box: the middles of equal cells, or a random sample."""
    if side := _GRID_SIDES.get(len(low)):
        axes = np.meshgrid(*[(np.arange(side) + 0.5) / side] * len(low))
        shares = np.column_stack([axis.ravel() for axis in axes])
    else:
        shares = np.random.default_rng(0).uniform(size=(_MOST_INPUTS, len(low)))
    inputs: Floats = low + (high - low) * shares
    return inputs
