"""Optimizers that update their memory in place.

An optimizer needs no entry here: without one, its plain formulas are used.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from nnsim.learning.arrays import Floats
from nnsim.learning.optimizers import BETA_1, BETA_2, EPSILON, optimizer

UpdateWeights = Callable[[Floats, Floats, Floats, float, int], None]


def plain_step(w: Floats, g: Floats, memory: Floats, rate: float, t: int) -> None:
    w -= rate * g


def _momentum(beta: float, w: Floats, g: Floats, memory: Floats, rate: float, t: int) -> None:
    v = memory[0]
    v *= beta
    v += g
    w -= rate * v


def _adam(w: Floats, g: Floats, memory: Floats, rate: float, t: int) -> None:
    m, v = memory[0], memory[1]
    m *= BETA_1
    m += (1 - BETA_1) * g
    v *= BETA_2
    v += (1 - BETA_2) * g * g
    w -= rate * (m / (1 - BETA_1**t)) / (np.sqrt(v / (1 - BETA_2**t)) + EPSILON)


def tuned_update(name: str, momentum: float) -> UpdateWeights:
    """What `optimizer(name, momentum).update` does."""
    tuned: dict[str, UpdateWeights] = {
        "sgd": plain_step,
        "momentum": partial(_momentum, momentum),
        "adam": _adam,
    }
    return tuned.get(name, optimizer(name, momentum).update)
