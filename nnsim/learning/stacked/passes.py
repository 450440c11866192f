"""The forward pass of many networks of one shape."""

from itertools import pairwise

import numpy as np

from nnsim.learning.activations import Activation
from nnsim.learning.arrays import Floats
from nnsim.learning.exact.ties import EPSILON
from nnsim.learning.fast.activations import in_place
from nnsim.learning.weights import Shape


def stacked_layers(weights: Floats, shape: Shape) -> list[Floats]:
    """From a row of flat weights for each run to views W[run, i, j], one for each layer."""
    layers, start = [], 0
    for inputs, neurons in pairwise(shape):
        stop = start + (inputs + 1) * neurons
        layers.append(weights[:, start:stop].reshape(len(weights), inputs + 1, neurons))
        start = stop
    return layers


def stacked_sums(
    layers: list[Floats], activations: tuple[Activation, ...], terms: Floats, rounds_ties: bool
) -> Floats:
    """The output layer's s[run, point, output], from terms[run, point, term].

    If all runs have the same terms, one copy of them will do.
    """
    x = terms.transpose(0, 2, 1)  # numpy is far quicker along many points than along few neurons
    for n, w in enumerate(layers):
        x = w[:, 1:].transpose(0, 2, 1) @ x
        x += w[:, 0, :, None]
        if n < len(layers) - 1:
            in_place(activations[n]).fill(x, x)
    s = x.transpose(0, 2, 1)
    return _round_ties(s, layers[0], terms) if rounds_ties else s


def _round_ties(s: Floats, w: Floats, x: Floats) -> Floats:
    """`round_ties` of exact/ties.py, for a perceptron in each run."""
    bound = (w.shape[1] + 3) * EPSILON * np.abs(w)
    error = bound[:, :1] + np.abs(x) @ bound[:, 1:]
    s = np.where(np.abs(s) < error, 0.0, s)
    if s.shape[2] == 1:
        return s
    winner = s.argmax(axis=2)[..., None]
    largest, its_error = (np.take_along_axis(each, winner, axis=2) for each in (s, error))
    return np.where(largest - s < error + its_error, largest, s)
