"""The perceptron rule: a wrong point adds η y x to the weights, with y = ±1.

That changes the point's own s = w·x by η y |x|², which is towards its class. Rows of `x` begin
with the bias input 1, and labels count from 0.
"""

import numpy as np
from numpy.typing import NDArray

from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.network import winners
from nnsim.learning.ties import add_as_decimals, may_tie, round_ties


def direction(s: Floats, labels: Ints) -> Floats:
    """How much of η·x each output gains from each point: nothing if the point is right.

    One output gains y = ±1. Of several, the point's own class gains 1 and the winner loses 1.
    """
    if s.shape[1] == 1:
        return (labels - winners(s)).astype(np.float64)[:, None]
    one_hot = np.eye(s.shape[1])
    gain: Floats = one_hot[labels] - one_hot[winners(s)]
    return gain


def learn_point(
    w: Floats, x: Floats, label: int, rate: float, train_biases: bool, rounds_ties: bool
) -> bool:
    """Applies w ← w + η y x in place if the point is wrong, and says whether it was."""
    s = _sums(w, x[None], rounds_ties)
    if winners(s)[0] == label:
        return False
    first = 0 if train_biases else 1
    change = rate * x[first:, None] * direction(s, np.array([label]))
    w[first:] = add_as_decimals(w[first:], change) if rounds_ties else w[first:] + change
    return True


def are_wrong(w: Floats, x: Floats, labels: Ints, rounds_ties: bool) -> NDArray[np.bool_]:
    return np.not_equal(winners(_sums(w, x, rounds_ties)), labels)


def _sums(w: Floats, x: Floats, rounds_ties: bool) -> Floats:
    s: Floats = w[0] + x[:, 1:] @ w[1:]
    return round_ties(s, w, x[:, 1:]) if rounds_ties and may_tie(s, w, x) else s
