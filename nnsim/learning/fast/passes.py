"""The passes of network.py, tuned for many points at once.

Products are stored a column at a time, because numpy is far quicker along many points than along
few neurons. Scores come from these passes, and a saved run's history depends on their last bit.
"""

import numpy as np

from nnsim import _progress as progress
from nnsim.learning.arrays import Floats
from nnsim.learning.exact.ties import round_ties
from nnsim.learning.fast.activations import in_place
from nnsim.learning.losses import Loss
from nnsim.learning.network import Network

# A layer of this many values stays in the processor's cache.
_VALUES_PER_CHUNK = 12_000


def forward(network: Network, inputs: Floats) -> tuple[list[Floats], list[Floats]]:
    """Returns s for layers 1…L, and x for layers 0…L."""
    s, x = [], [inputs]
    for w, theta in zip(network.weights, network.activations, strict=True):
        s.append(_sums(w, x[-1], network.rounds_ties))
        x.append(np.empty_like(s[-1]))
        in_place(theta).fill(s[-1], x[-1])
    return s, x


def backward(
    network: Network, loss: Loss, s: list[Floats], x: list[Floats], y: Floats
) -> list[Floats]:
    """Returns δ = ∂e/∂s for layers 1…L."""
    w, theta = network.weights, network.activations
    deltas = [loss.delta(theta[-1], s[-1], x[-1], y)]
    for n in range(len(w) - 2, -1, -1):
        if fill_slope := in_place(theta[n]).fill_slope:
            fill_slope(x[n + 1], slope := np.empty_like(s[n]))
        else:
            slope = theta[n].slope(s[n], x[n + 1])
        deltas.insert(0, slope * _product(deltas[0], w[n + 1][1:].T))
    return deltas


def output_sums(network: Network, inputs: Floats) -> Floats:
    """The output layer's s for any number of points, in bounded memory."""
    at_once = max(256, _VALUES_PER_CHUNK // max(w.shape[1] for w in network.weights))
    if len(inputs) > at_once:
        starts = progress.tracked("Computing the outputs", range(0, len(inputs), at_once))
        return np.vstack([output_sums(network, inputs[i : i + at_once]) for i in starts])
    x = inputs
    for w, theta in zip(network.weights[:-1], network.activations, strict=False):
        x = _sums(w, x, network.rounds_ties)
        in_place(theta).fill(x, x)
    return _sums(network.weights[-1], x, network.rounds_ties)


def _sums(w: Floats, x: Floats, rounds_ties: bool) -> Floats:
    s = _product(x, w[1:])
    s += w[0]
    return round_ties(s, w, x) if rounds_ties else s


def _product(a: Floats, b: Floats) -> Floats:
    """a @ b, stored a column at a time."""
    product: Floats = b.T.dot(a.T).T
    return product
