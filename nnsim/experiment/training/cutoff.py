"""Where a single output divides two classes.

A point is called positive if its probability is above the cutoff P. An output that runs smoothly
from the low target to the high one gives that probability as how far along it is: h for a sigmoid,
and (h + 1) / 2 for tanh and the identity. For any other, such as sign or relu, it is σ(s).
Either way P = 0.5 lies at s = 0.
"""

import math
from dataclasses import dataclass

import numpy as np

from nnsim.learning.activations import Activation, activation
from nnsim.learning.arrays import Floats

EVEN = 0.5


@dataclass(frozen=True)
class Cutoff:
    """One threshold, in three forms. A point is positive if its s is above `s`."""

    probability: float
    s: float
    h: float


def cutoff_for(theta: Activation, probability: float) -> Cutoff:
    if theta.is_identity:
        s = 2 * probability - 1
    else:
        s = math.log(probability / (1 - probability)) / _log_odds_per_s(theta)
    # A threshold activation jumps, so no h of its own lies at the boundary.
    h = (theta.low + 1) / 2 if theta.is_threshold else float(theta(np.array([s]))[0])
    return Cutoff(probability, s, h)


def probability_at(theta: Activation, s: Floats) -> Floats:
    """The cutoff whose threshold lies at each s, or the nearest that there is."""
    if theta.is_identity:
        return ((s + 1) / 2).clip(0, 1)
    return activation("sigmoid", _log_odds_per_s(theta))(s)


def _log_odds_per_s(theta: Activation) -> float:
    if theta.gives_probabilities:
        return theta.steepness
    return 2.0 if theta.saturates else 1.0  # (tanh s + 1) / 2 = σ(2s)
