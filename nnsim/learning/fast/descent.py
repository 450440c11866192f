"""Gradient descent, tuned. It computes what network.py does, and is tested equal to it.

For small networks the cost is the number of numpy calls. So buffers are allocated once for each
batch size, neurons lie in rows with a row of ones for the bias, slopes are taken for many layers
in one call, and one flat update moves every weight.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby

import numpy as np

from nnsim.learning.activations import Activation
from nnsim.learning.arrays import Floats
from nnsim.learning.losses import Loss, SquaredError
from nnsim.learning.optimizers import OPTIMIZERS
from nnsim.learning.weights import Shape, layers_of, link_mask, weight_count

Call = Callable[[], object]


@dataclass(frozen=True)
class Rule:
    """Everything about an update except the network and the points."""

    loss: Loss
    rate: float
    optimizer: str = "sgd"
    l1: float = 0.0
    l2: float = 0.0
    train_biases: bool = True


class Descent:
    """Working memory for training. Fill `weights`, `memory` and `updates`, then call `train`."""

    def __init__(self, shape: Shape, activations: tuple[Activation, ...], rule: Rule) -> None:
        self._shape, self._activations, self._rule = shape, activations, rule
        self._optimizer = OPTIMIZERS[rule.optimizer]
        self._links = link_mask(shape)
        self._gradient = np.empty(weight_count(shape))
        self._steps: dict[int, Callable[[Floats, Floats], None]] = {}
        self.weights = np.empty(weight_count(shape))
        self.memory = np.zeros((self._optimizer.memory_rows, len(self.weights)))
        self.updates = 0

    def train(self, x: Floats, y: Floats, batch: int, keep_going: Callable[[], bool]) -> int:
        """Makes an update from each `batch` rows, and returns how many rows it used.

        The first column of `x` holds the ones. At least one update is made.
        """
        count, first = len(x), self.updates
        whole = count - count % batch
        if whole:
            step = self._step_for(batch)
            for inputs, targets in zip(_batches(x, batch), _batches(y, batch), strict=True):
                step(inputs, targets)
                if not keep_going():
                    return (self.updates - first) * batch
        if whole < count:
            self._step_for(count - whole)(x[whole:].T, y[whole:].T)
        return count

    def _step_for(self, size: int) -> Callable[[Floats, Floats], None]:
        if size not in self._steps:
            self._steps[size] = self._plan(size)
        return self._steps[size]

    def _plan(self, size: int) -> Callable[[Floats, Floats], None]:
        """Lays out the buffers for batches of this size, and lists the calls of one update."""
        w, g = layers_of(self.weights, self._shape), layers_of(self._gradient, self._shape)
        theta, last = self._activations, len(w) - 1
        tops = [0, *accumulate(neurons + 1 for neurons in self._shape[1:])]
        all_x, all_slopes, all_deltas = np.ones((3, tops[-1], size))
        x_with_ones = [all_x[tops[i] : tops[i + 1]] for i in range(len(w))]
        x, slope, delta = (
            [block[tops[i] + 1 : tops[i + 1]] for i in range(len(w))]
            for block in (all_x, all_slopes, all_deltas)
        )

        forward: list[Call] = []
        for i in range(len(w)):
            if i > 0:
                forward.append(partial(w[i].T.dot, x_with_ones[i - 1], x[i]))
            if theta[i].name != "identity":
                layer = x[i].T if theta[i].name == "softmax" else x[i]
                forward.append(partial(theta[i].fill, layer, layer))

        # The output δ starts as h − y. Its constant factor is applied once, in the update.
        loss, output = self._rule.loss, theta[last]
        squared = isinstance(loss, SquaredError)
        factor = 2 * loss.factor if isinstance(loss, SquaredError) else output.steepness
        output_slope = squared and output.name not in ("identity", "softmax")
        backward: list[Call] = []
        for activation, group in groupby(range(last + output_slope), theta.__getitem__):
            layers = list(group)
            rows = slice(tops[layers[0]], tops[layers[-1] + 1])
            backward.append(partial(activation.fill_slope, all_x[rows], all_slopes[rows]))
        if output_slope:
            backward.append(partial(np.multiply, delta[last], slope[last], delta[last]))
        elif squared and output.name == "softmax":
            backward.append(partial(_through_softmax, x[last], delta[last]))
        for i in range(last, 0, -1):
            backward += [
                partial(x_with_ones[i - 1].dot, delta[i].T, g[i]),
                partial(w[i][1:].dot, delta[i], delta[i - 1]),
                partial(np.multiply, delta[i - 1], slope[i - 1], delta[i - 1]),
            ]

        update = self._plan_update(factor / size)
        first_sums, first_x, first_delta, first_gradient = w[0].T.dot, x[0], delta[0].T, g[0]
        h, miss, subtract = x[last], delta[last], np.subtract

        def step(inputs: Floats, targets: Floats) -> None:
            first_sums(inputs, first_x)
            for call in forward:
                call()
            subtract(h, targets, miss)
            for call in backward:
                call()
            inputs.dot(first_delta, first_gradient)
            for call in update:
                call()
            self.updates += 1

        return step

    def _plan_update(self, to_mean: float) -> list[Call]:
        rule, w, g = self._rule, self.weights, self._gradient
        scale = to_mean * (np.ones_like(w) if rule.train_biases else self._links)
        if rule.optimizer == "sgd" and not rule.l1 and not rule.l2:
            return [partial(np.multiply, g, rule.rate * scale, g), partial(np.subtract, w, g, w)]
        l1, l2 = rule.l1 * self._links, 2 * rule.l2 * self._links

        def update() -> None:
            np.multiply(g, scale, g)
            if rule.l2:
                np.add(g, l2 * w, g)
            if rule.l1:
                np.add(g, l1 * np.sign(w), g)
            self._optimizer.update(w, g, self.memory, rule.rate, self.updates + 1)

        return [update]


def _batches(rows: Floats, batch: int) -> Floats:
    """The whole batches, each with its points in columns."""
    count = len(rows) // batch
    return rows[: count * batch].reshape(count, batch, -1).transpose(0, 2, 1)


def _through_softmax(h: Floats, delta: Floats) -> None:
    delta -= (delta * h).sum(axis=0)
    delta *= h
