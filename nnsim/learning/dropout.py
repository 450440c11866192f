"""Dropout: for each training point, each hidden output is zeroed with probability p.

The others are divided by 1 − p, so a sum s has the same mean as in the whole network, which can
then be used as it is. A neuron's fate comes from a hash of (seed, step, point's id, neuron), and
not from a generator with a state, so a step that is replayed drops the same neurons.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from nnsim.learning.arrays import Flags, Floats
from nnsim.learning.order import hash_of

_STREAM = 0xD50F  # keeps these hashes apart from any others of the same seed


def kept(p: ArrayLike, seed: ArrayLike, step: ArrayLike, ids: ArrayLike, neurons: int) -> Flags:
    """Whether each of the hidden neurons, counted through all the layers, is kept for each point.

    `step` counts the steps done before this update. The first four arguments broadcast, for many
    points, steps or runs, and the result has one more axis, for the neurons.
    """
    of_point = hash_of(hash_of(hash_of(_STREAM, seed), step), ids)
    draws = hash_of(of_point[..., None], np.arange(neurons))  # uniform from 0 to 2⁶⁴
    keeps: Flags = draws >= (np.asarray(p)[..., None] * 2.0**64).astype(np.uint64)
    return keeps


def factors(
    p: ArrayLike, seed: ArrayLike, step: ArrayLike, ids: ArrayLike, hidden: Sequence[int]
) -> list[Floats]:
    """For each hidden layer, what its outputs are multiplied by: 0 or 1 / (1 − p)."""
    scaled = kept(p, seed, step, ids, sum(hidden)) / (1 - np.asarray(p)[..., None])
    return np.split(scaled, list(accumulate(hidden[:-1])), axis=-1)
