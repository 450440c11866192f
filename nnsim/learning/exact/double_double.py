"""Sums and products that keep their rounding error, giving about 32 digits from float64."""

import numpy as np

from nnsim.learning.arrays import Floats

_SPLITTER = 2.0**27 + 1


def two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Knuth's error-free sum: the rounded a + b, and what the rounding lost."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Dekker's error-free product: the rounded a·b, and what the rounding lost."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    lost = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low
    return product, lost


def sum_rows(high: Floats, low: Floats) -> tuple[Floats, Floats]:
    """Adds up the rows of high + low, in pairs, keeping every rounding error."""
    lost = low.sum(axis=0)
    while len(high) > 1:
        half = len(high) // 2
        pairs, error = two_sum(high[:half], high[half : 2 * half])
        lost = lost + error.sum(axis=0)
        high = np.concatenate([pairs, high[2 * half :]])
    return high[0], lost


def product_error(x: Floats, factors: tuple[int, ...]) -> Floats:
    """What rounding loses when these columns of x are multiplied from left to right."""
    high, low = x[:, factors[0]], np.zeros(len(x))
    for i in factors[1:]:
        high, lost = two_product(high, x[:, i])
        low = low * x[:, i] + lost
    return low


def _halves(a: Floats) -> tuple[Floats, Floats]:
    stretched = _SPLITTER * a
    high = stretched - (stretched - a)
    return high, a - high
