"""Backpropagation, as the lecture writes it. fast/ computes the same in less time.

`W[i, j]` links unit i of the layer before to unit j, and row 0 is the bias. Arrays of s, x and δ
have a row for each point and leave out the bias unit x₀ = 1. The list x starts with the inputs,
so x[n] feeds weights[n], which makes s[n] and then x[n + 1].
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnsim.learning.activations import Activation
from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.exact.ties import round_ties
from nnsim.learning.losses import Loss


@dataclass(frozen=True, eq=False)
class Network:
    weights: list[Floats]
    activations: tuple[Activation, ...]
    rounds_ties: bool = False
    """For a perceptron: whether an s within rounding error of a tie counts as one."""


def forward(
    network: Network, inputs: Floats, dropout: Sequence[Floats] = ()
) -> tuple[list[Floats], list[Floats]]:
    """sⱼ = Σᵢ wᵢⱼ xᵢ and xⱼ = θ(sⱼ), layer by layer. The last x is the output h.

    `dropout`, if given, has the factors by which each hidden layer's x is multiplied.
    """
    s, x = [], [inputs]
    for n, (w, theta) in enumerate(zip(network.weights, network.activations, strict=True)):
        sums = w[0] + x[-1] @ w[1:]
        s.append(round_ties(sums, w, x[-1]) if network.rounds_ties else sums)
        x.append(theta(s[n]) * dropout[n] if n < len(dropout) else theta(s[n]))
    return s, x


def backward(
    network: Network,
    loss: Loss,
    s: list[Floats],
    x: list[Floats],
    y: Floats,
    dropout: Sequence[Floats] = (),
) -> list[Floats]:
    """δ = ∂e/∂s for each layer, from the last to the first.

    sᵢ reaches e only through xᵢ = θ(sᵢ), which adds wᵢⱼ xᵢ to each sⱼ of the next layer. So the
    chain rule gives δᵢ = θ′(sᵢ) Σⱼ wᵢⱼ δⱼ. Dropout's factor on xᵢ is a factor on δᵢ too.
    """
    w, theta = network.weights, network.activations
    deltas = [loss.delta(theta[-1], s[-1], x[-1], y)]
    for n in reversed(range(len(w) - 1)):
        if dropout:
            slope = theta[n].slope(s[n], theta[n](s[n])) * dropout[n]
        else:
            slope = theta[n].slope(s[n], x[n + 1])
        deltas.insert(0, slope * (deltas[0] @ w[n + 1][1:].T))
    return deltas


def gradients(x: list[Floats], deltas: list[Floats]) -> list[Floats]:
    """wᵢⱼ reaches e only through sⱼ, so ∂e/∂wᵢⱼ = xᵢ δⱼ. This is its mean over the points."""
    return [
        np.vstack([delta.sum(axis=0), before.T @ delta]) / len(delta)
        for before, delta in zip(x[:-1], deltas, strict=True)
    ]


def train_epoch(
    network: Network, loss: Loss, inputs: Floats, y: Floats, rate: float, batch: int
) -> None:
    """Gradient descent: w ← w − η ∂e/∂w, once for each batch of the points."""
    for start in range(0, len(inputs), batch):
        rows = slice(start, start + batch)
        s, x = forward(network, inputs[rows])
        deltas = backward(network, loss, s, x, y[rows])
        for w, gradient in zip(network.weights, gradients(x, deltas), strict=True):
            w -= rate * gradient


def predicted_classes(s: Floats) -> Ints:
    """The class that each row of output sums stands for. A tie goes to the lower class."""
    if s.shape[1] == 1:
        return (s[:, 0] > 0).astype(np.int64)
    largest: Ints = s.argmax(axis=1).astype(np.int64)
    return largest
