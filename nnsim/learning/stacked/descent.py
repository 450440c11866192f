"""Gradient descent for many runs at once. Each run takes the step that fast/descent.py would.

Values lie as x[neuron, run, point], with a row of ones for the bias. So a layer is one block of
memory for θ and θ′, and each run's part of it is still a matrix for `np.matmul`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate
from typing import Literal

import numpy as np

from nnsim.learning.activations import Activation
from nnsim.learning.arrays import Floats
from nnsim.learning.fast.activations import in_place
from nnsim.learning.losses import Loss
from nnsim.learning.optimizers import OPTIMIZERS, Optimizer
from nnsim.learning.stacked.passes import stacked_layers
from nnsim.learning.weights import Shape, non_bias_mask

Call = Callable[[], object]

# np.matmul calls BLAS once for each run. With one point, many runs and layers of few weights,
# np.einsum along the runs is up to twice as quick.
_SMALL_LAYER, _MANY_RUNS = 500, 25
# On sums shorter than this, OpenBLAS takes twice as long for a·bᵀ as for a·b or aᵀ·bᵀ.
_SHORT_SUM = 32
_FEW_NEURONS = 8


@dataclass(frozen=True, eq=False)
class StackedUpdate:
    """Everything about an update except the rate. Arrays have one column, and a row for a run."""

    loss: Loss
    optimizer: Optimizer
    l1: Floats
    l2: Floats
    train_biases: bool
    dropout: bool
    batch: int


class StackedDescent:
    """Working memory. `weights` and `memory` are copies, which `step` changes in place."""

    def __init__(
        self,
        shape: Shape,
        activations: tuple[Activation, ...],
        update: StackedUpdate,
        weights: Floats,
        memory: Floats,
    ) -> None:
        self._shape, self._activations, self._update = shape, activations, update
        largest = max(w[0].size for w in stacked_layers(weights, shape))
        self._along_runs = (
            update.batch == 1 and largest <= _SMALL_LAYER and len(weights) >= _MANY_RUNS
        )
        order: Literal["C", "F"] = "F" if self._along_runs else "C"
        self.weights = np.array(weights, order=order)
        # memory[k, run, weight], where each k lies in the order of the weights.
        if self._along_runs:
            self.memory = memory.transpose(0, 2, 1).copy().transpose(0, 2, 1)
        else:
            self.memory = memory.copy()
        self._gradient = np.empty_like(self.weights)
        self._links = non_bias_mask(shape)
        self._l1 = np.array(update.l1 * self._links, order=order) if update.l1.any() else None
        self._l2 = np.array(2 * update.l2 * self._links, order=order) if update.l2.any() else None
        self._passes: dict[int, tuple[Floats, Floats, list[Call]]] = {}

    def step(self, batch: Floats, rate: Floats, t: int, factors: Floats | None = None) -> None:
        """Makes update number t. batch[run, point] holds a 1, the terms, and then the targets.

        `factors[run, point, hidden neuron]` are dropout's.
        """
        size, update, w, g = batch.shape[1], self._update, self.weights, self._gradient
        if size not in self._passes:
            self._passes[size] = self._plan(size)
        own_batch, own_factors, calls = self._passes[size]
        own_batch[...] = batch
        if factors is not None:
            own_factors[...] = factors
        for call in calls:
            call()
        # So far g is a sum over the batch, and lacks the constant factor of the loss's slope.
        loss, output = update.loss, self._activations[-1]
        to_mean = (output.steepness if loss.needs_probabilities else loss.slope_factor) / size
        if not update.train_biases:
            g *= self._links
        if update.optimizer is OPTIMIZERS["sgd"] and self._l1 is None and self._l2 is None:
            g *= rate * to_mean
            w -= g
            return
        g *= to_mean
        if self._l2 is not None:
            g += self._l2 * w
        if self._l1 is not None:
            g += self._l1 * np.sign(w)
        update.optimizer.update(w, g, self.memory, rate, t)

    def _plan(self, size: int) -> tuple[Floats, Floats, list[Call]]:
        """Buffers for a batch of this size and its factors, and the calls that give g."""
        shape, theta, dropout = self._shape, self._activations, self._update.dropout
        w, g = stacked_layers(self.weights, shape), stacked_layers(self._gradient, shape)
        last = len(w) - 1

        def rows(count: int) -> Floats:
            return np.ones((count, len(self.weights), size))

        batch, factors = rows(1 + shape[0] + shape[-1]), rows(sum(shape[1:-1]) * dropout)
        if not self._along_runs:
            batch = batch.transpose(1, 2, 0).copy().transpose(2, 0, 1)  # as the points arrive
        layer_factors = np.split(factors, list(accumulate(shape[1:-2])))
        # What feeds each layer, with the ones. With dropout, that is x times its factors.
        fed = [batch[: 1 + shape[0]], *(rows(1 + neurons) for neurons in shape[1:-1])]
        x = [rows(len(each) - 1) if dropout else each[1:] for each in fed[1:]] + [rows(shape[-1])]
        # x overwrites s, unless the slope will need it.
        s = [
            np.empty_like(layer) if each.elementwise and not in_place(each).fill_slope else layer
            for each, layer in zip(theta, x, strict=True)
        ]
        delta, slope = ([np.empty_like(layer) for layer in x] for _ in range(2))

        def times_slope(n: int) -> list[Call]:
            if theta[n].is_identity:
                return []
            fill: Call = partial(_fill, theta[n].slope, s[n], x[n], slope[n])
            if fill_slope := in_place(theta[n]).fill_slope:
                fill = partial(fill_slope, x[n], slope[n])
            return [fill, partial(np.multiply, delta[n], slope[n], delta[n])]

        calls: list[Call] = []
        for n in range(len(w)):
            calls.append(self._through(w[n].transpose(0, 2, 1), fed[n], s[n]))
            if not theta[n].is_identity:
                # Softmax expects the neurons in the last axis.
                arrays = (s[n], x[n]) if theta[n].elementwise else (s[n].T, x[n].T)
                calls.append(partial(in_place(theta[n]).fill, *arrays))
            if dropout and n < last:
                calls.append(partial(np.multiply, x[n], layer_factors[n], fed[n + 1][1:]))

        loss = self._update.loss
        loss_slope = loss.slope if isinstance(loss.slope, np.ufunc) else partial(_fill, loss.slope)
        calls.append(partial(loss_slope, x[last], batch[1 + shape[0] :], delta[last]))
        if not loss.needs_probabilities:
            softmax: list[Call] = [partial(_through_softmax, x[last], delta[last])]
            calls += times_slope(last) if theta[last].elementwise else softmax
        for n in range(last, -1, -1):
            calls += self._outer(fed[n], delta[n], g[n])
            if n > 0:
                calls += [self._through(w[n][:, 1:], delta[n], delta[n - 1]), *times_slope(n - 1)]
                if dropout:
                    calls.append(
                        partial(np.multiply, delta[n - 1], layer_factors[n - 1], delta[n - 1])
                    )
        return batch.transpose(1, 2, 0), factors.transpose(1, 2, 0), calls

    def _through(self, matrices: Floats, values: Floats, out: Floats) -> Call:
        """Each run's matrix times that run's values."""
        if self._along_runs:
            return partial(np.einsum, "rji,ir->jr", matrices, values[..., 0], out=out[..., 0])
        return partial(np.matmul, matrices, values.transpose(1, 0, 2), out.transpose(1, 0, 2))

    def _outer(self, x: Floats, delta: Floats, out: Floats) -> list[Call]:
        """out[run, i, j] = Σ xᵢ δⱼ over that run's points."""
        if self._update.batch == 1:
            return [partial(np.einsum, "ir,jr->rij", x[..., 0], delta[..., 0], out=out)]
        left, right = x.transpose(1, 0, 2), delta.transpose(1, 2, 0)
        points_in_rows = x.strides[0] < x.strides[2]
        if points_in_rows or delta.shape[2] >= _SHORT_SUM or not 1 < len(delta) <= _FEW_NEURONS:
            return [partial(np.matmul, left, right, out)]
        # A transposed copy of δ makes it a·b. It goes by neurons, as a short axis copies slowly.
        copy = np.empty(right.shape)
        copying: list[Call] = [partial(np.copyto, copy[..., j], row) for j, row in enumerate(delta)]
        return [*copying, partial(np.matmul, left, copy, out)]


@cache
def works_stacked(optimizer: Optimizer) -> bool:
    """Whether it treats each weight by itself, as far as a trial on two runs can tell.

    One that takes the gradient's norm, say, would mix the runs of a stack.
    """
    w, g = np.random.default_rng(0).normal(size=(2, 2, 5)) * [[0.1], [100.0]]
    rates, memory = np.array([[0.1], [0.2]]), np.ones((len(optimizer.memory), 2, 5))
    together = w.copy()
    try:
        optimizer.update(together, g, memory.copy(), rates, 2)
    except (ValueError, TypeError):
        return False
    for run in range(2):
        optimizer.update(w[run], g[run], memory[:, run], rates.item(run), 2)
    return bool(np.allclose(together, w, rtol=1e-12, atol=0))


def _fill(function: Callable[[Floats, Floats], Floats], a: Floats, b: Floats, out: Floats) -> None:
    out[...] = function(a, b)


def _through_softmax(h: Floats, delta: Floats) -> None:
    delta -= (delta * h).sum(axis=0)
    delta *= h
