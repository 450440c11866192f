"""The perceptron's rule, and others like it, for many runs at once."""

import numpy as np

from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.exact.ties import add_as_decimals
from nnsim.learning.rules import PointRule
from nnsim.learning.stacked.passes import stacked_sums


def learn_points(
    rule: PointRule, w: Floats, x: Floats, labels: Ints, rates: Floats, first: int, decimal: bool
) -> None:
    """`PointRule.learn` on one point in each run. It changes w[run, i, j] in place.

    x, the labels and the rates have a row for each run, and x begins with the bias input 1.
    """
    s = stacked_sums([w], (), x[:, None, 1:], rounds_ties=decimal)[:, 0]
    d = -rule.delta(s, labels)
    moving = np.flatnonzero(d.any(axis=1))
    if len(moving):
        old = w[moving, first:]
        change = rates[moving, :, None] * x[moving, first:, None] * d[moving, None]
        w[moving, first:] = add_as_decimals(old, change) if decimal else old + change
