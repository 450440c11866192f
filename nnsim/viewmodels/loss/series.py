"""Long series of numbers, made ready for a small plot."""

import math

import numpy as np

from nnsim.learning.arrays import Floats

_BUCKETS = 200


def downsample(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A few hundred of the points, which keep every peak and dip. NaN is left out."""
    known = np.isfinite(y)
    x, y = x[known], y[known]
    if len(y) <= 2 * _BUCKETS:
        return x, y
    # A power of two, so that the buckets stay put while the series grows.
    size = 2 ** math.ceil(math.log2(len(y) / _BUCKETS))
    buckets = np.pad(y, (0, -len(y) % size), mode="edge").reshape(-1, size)
    starts = np.arange(0, len(y), size)
    extremes = [starts + buckets.argmin(axis=1), starts + buckets.argmax(axis=1), [0, len(y) - 1]]
    kept = np.unique(np.concatenate(extremes))
    return x[kept], y[kept]


def round_up(value: float) -> float:
    """The next of 1, 1.5, 2, 3, 4, 6, 8, 10, 15 and so on."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * n for n in (1, 1.5, 2, 3, 4, 6, 8, 10, 15) if power * n >= value)
