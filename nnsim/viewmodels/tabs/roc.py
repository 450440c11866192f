"""How a two-class model ranks some points, and what each cutoff makes of that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnsim.experiment.training.cutoff import Cutoff, probability_at
from nnsim.experiment.training.metrics import CutoffCurves, Outcomes, cutoff_curves, outcomes
from nnsim.learning.activations import Activation
from nnsim.learning.arrays import Flags, Floats, Ints

LEAST_CUTOFF = 0.001
_MAX_VERTICES = _MAX_DOTS = 600


@dataclass(frozen=True, eq=False)
class Ranking:
    theta: Activation
    s: Floats
    positive: Flags

    @cached_property
    def curves(self) -> CutoffCurves | None:
        return cutoff_curves(self.s, self.positive)

    def outcomes_at(self, cutoff: Cutoff) -> Outcomes:
        return outcomes(self.s > cutoff.s, self.positive)

    def dots(self) -> tuple[Floats, Floats, Flags]:
        """Each point's probability, a height in its class's row, and whether it is positive."""
        rows = _evenly(len(self.s), _MAX_DOTS)
        # Multiples of the golden ratio spread evenly, and keep a point at the same height.
        spread = (rows * 0.618034) % 1 - 0.5
        positive = self.positive[rows]
        return probability_at(self.theta, self.s[rows]), positive + 0.62 * spread, positive

    def roc(self) -> Floats:
        """A row for each vertex: the false positive rate, and the recall."""
        c = self.curves
        return _vertices(c.false_positive_rate, c.recall) if c else np.zeros((0, 2))

    def precision_recall(self) -> Floats:
        """A row for each vertex: the recall, and the precision."""
        c = self.curves
        return _vertices(c.recall[1:], c.precision[1:]) if c else np.zeros((0, 2))

    def cutoff_near(self, u: float, v: float, on_roc: bool) -> float | None:
        """The cutoff that gives the vertex nearest to (u, v) on one of the two curves."""
        if (c := self.curves) is None:
            return None
        across, up = (c.false_positive_rate, c.recall) if on_roc else (c.recall, c.precision)
        index = int(np.argmin(np.hypot(across - u, up - v)))
        # Any cutoff will do that lies between that vertex's point and the next.
        edges = probability_at(self.theta, np.append(c.thresholds, -np.inf)[index : index + 2])
        middle = float(edges.mean())
        short = (p for n in range(2, 7) if edges[1] < (p := round(middle, n)) < edges[0])
        return allowed(next(short, middle))


def allowed(cutoff: float) -> float:
    return min(max(cutoff, LEAST_CUTOFF), 1 - LEAST_CUTOFF)


def _vertices(u: Floats, v: Floats) -> Floats:
    return np.column_stack([u, v])[_evenly(len(u), _MAX_VERTICES)]


def _evenly(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
