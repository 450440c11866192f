"""Arithmetic on ranges of numbers.

One student rounds a product and another does not, so pencil work has no single right answer.
Working with the least and the greatest value that each number could have covers them all at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.learning.arrays import Floats

_SAMPLES = np.linspace(0, 1, 5)
_HALF = 0.5 + 1e-7  # a tie may go either way, and floating point may just miss it


@dataclass(frozen=True, eq=False, slots=True)
class Interval:
    """An array of ranges, each from `low` to `high`. Arrays broadcast as in numpy."""

    low: Floats
    high: Floats

    @staticmethod
    def at(values: Floats) -> "Interval":
        return Interval(values, values)

    @staticmethod
    def around(candidates: Floats) -> "Interval":
        """The least ranges that hold the candidates along the first axis, apart from any NaN."""
        return Interval(np.fmin.reduce(candidates), np.fmax.reduce(candidates))

    def __getitem__(self, index: Any) -> "Interval":
        return Interval(self.low[index], self.high[index])

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Interval") -> "Interval":
        return Interval(self.low - other.high, self.high - other.low)

    def __mul__(self, other: "Interval | Floats | float") -> "Interval":
        if not isinstance(other, Interval):
            a, b = self.low * other, self.high * other
            return Interval(np.minimum(a, b), np.maximum(a, b))
        if other.low is other.high:
            return self * other.low
        return (self * other.low) | (self * other.high)

    def __or__(self, other: "Interval") -> "Interval":
        """The least ranges that hold both."""
        return Interval(np.fmin(self.low, other.low), np.fmax(self.high, other.high))

    def map(self, rising: Callable[[Floats], Floats]) -> "Interval":
        """The result of a function that never falls, such as a sum or a change of shape."""
        return Interval(rising(self.low), rising(self.high))

    def sum(self, axis: int) -> "Interval":
        return Interval(self.low.sum(axis), self.high.sum(axis))

    def samples(self) -> Floats:
        """Values across each range, along a new first axis, to try a function on.

        The ranges are narrow, so a few will do. One is the nearest to 0, where the kinks are.
        """
        if self.low is self.high:
            return self.low[None]
        values = np.empty((len(_SAMPLES) + 1, *self.low.shape))
        values[:-1] = self.low + np.multiply.outer(_SAMPLES, self.high - self.low)
        values[-1] = np.minimum(np.maximum(self.low, 0.0), self.high)
        return values

    def through(self, function: Callable[[Floats], Floats]) -> "Interval":
        return Interval.around(function(self.samples()))

    def maybe_rounded(self, unit: Floats | float) -> "Interval":
        """Widened to hold each value as it is, rounded to the unit, or with further decimals."""
        down = self.low - np.ceil(self.low / unit - _HALF) * unit
        up = np.floor(self.high / unit + _HALF) * unit - self.high
        # A further decimal may round the other way, but by less, and never by over unit / 20.
        return Interval(
            self.low - np.maximum(down, np.minimum(-down, unit / 20)),
            self.high + np.maximum(up, np.minimum(-up, unit / 20)),
        )
