"""Forward and backward passes, as the lecture writes them.

`W[i, j]` links unit i of the layer before to unit j, and row 0 is the bias. Arrays of s, x and δ
have a row for each point and leave out the bias unit x₀ = 1.
"""

from dataclasses import dataclass

import numpy as np

from nnsim.learning.activations import Activation
from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.losses import Loss
from nnsim.learning.ties import round_ties

# A layer of this many values stays in the processor's cache.
_VALUES_AT_ONCE = 12_000


@dataclass(frozen=True, eq=False)
class Network:
    weights: list[Floats]
    activations: tuple[Activation, ...]
    rounds_ties: bool = False
    """Whether an s that is within rounding error of a tie counts as one. See ties.py."""


def forward(network: Network, terms: Floats) -> tuple[list[Floats], list[Floats]]:
    """Returns s for layers 1…L, and x for layers 0…L."""
    s, x = [], [terms]
    for w, theta in zip(network.weights, network.activations, strict=True):
        s.append(_sums(w, x[-1]))
        if network.rounds_ties:
            s[-1] = round_ties(s[-1], w, x[-1])
        x.append(theta(s[-1]))
    return s, x


def backward(network: Network, loss: Loss, x: list[Floats], y: Floats) -> list[Floats]:
    """Returns δ = ∂e/∂s for layers 1…L."""
    deltas = [loss.delta(network.activations[-1], x[-1], y)]
    for layer in range(len(network.weights) - 1, 0, -1):
        theta, w_after = network.activations[layer - 1], network.weights[layer]
        deltas.insert(0, theta.slope(x[layer]) * _product(deltas[0], w_after[1:].T))
    return deltas


def gradients(x: list[Floats], deltas: list[Floats]) -> list[Floats]:
    """Returns ∂e/∂wᵢⱼ = xᵢ δⱼ for layers 1…L, as the mean over the points."""
    return [
        np.vstack([delta.sum(axis=0), before.T @ delta]) / len(delta)
        for before, delta in zip(x[:-1], deltas, strict=True)
    ]


def output_sums(network: Network, terms: Floats) -> Floats:
    """The output layer's s for any number of points, in bounded memory."""
    at_once = max(256, _VALUES_AT_ONCE // max(w.shape[1] for w in network.weights))
    if len(terms) > at_once:
        starts = range(0, len(terms), at_once)
        return np.vstack([output_sums(network, terms[i : i + at_once]) for i in starts])
    x = terms
    for w, theta in zip(network.weights[:-1], network.activations, strict=False):
        x = _sums(w, x)
        theta.fill(x, x)
    s = _sums(network.weights[-1], x)
    return round_ties(s, network.weights[-1], x) if network.rounds_ties else s


def _sums(w: Floats, x: Floats) -> Floats:
    s = _product(x, w[1:])
    s += w[0]
    return s


def _product(a: Floats, b: Floats) -> Floats:
    """a b, stored a column at a time: numpy is far quicker along many points than few neurons."""
    product: Floats = b.T.dot(a.T).T
    return product


def winners(s: Floats) -> Ints:
    """The class that each row of output sums stands for."""
    if s.shape[1] == 1:
        return (s[:, 0] > 0).astype(np.int64)
    largest: Ints = s.argmax(axis=1).astype(np.int64)
    return largest
