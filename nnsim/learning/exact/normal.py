"""Φ, the standard normal distribution function, for arrays. numpy has no erf.

Φ is tabulated with its first derivatives at every 1/256, and a Taylor polynomial goes from the
nearest entry to s. The next term is below 3×10⁻¹⁶, so the result is exact to rounding.
"""

import math
from functools import cache

import numpy as np

from nnsim.learning.arrays import Floats

_PER_UNIT = 256
_END = 39  # beyond ±39, Φ rounds to 0 or 1 and its density to 0


def density(s: Floats) -> Floats:
    """Φ′(s) = exp(−s²/2) / √(2π)."""
    s = np.minimum(np.abs(s), _END)
    height: Floats = np.exp(-0.5 * s * s) / math.sqrt(2 * math.pi)
    return height


def cumulative(s: Floats) -> Floats:
    """Φ(s), the probability that a standard normal number is below s."""
    place = np.minimum(np.maximum(s, -_END), _END) * _PER_UNIT
    nearest = np.rint(place)
    offset = place - nearest
    # fmax turns a NaN into a valid index. The offset carries the NaN on.
    index = np.fmax(nearest + _END * _PER_UNIT, 0).astype(np.intp)
    highest, *lower = _taylor_coefficients()
    phi: Floats = highest.take(index)
    for coefficients in lower:
        phi *= offset
        phi += coefficients.take(index)
    return phi


@cache
def _taylor_coefficients() -> list[Floats]:
    """From the fourth power down, for an offset that is counted in the table's spacing."""
    s = np.arange(-_END * _PER_UNIT, _END * _PER_UNIT + 1) / _PER_UNIT
    phi = np.array([math.erfc(-each / math.sqrt(2)) / 2 for each in s.tolist()])
    slope = density(s)
    derivatives = [phi, slope, -s * slope, (s * s - 1) * slope, (3 - s * s) * s * slope]
    return [d / (math.factorial(n) * _PER_UNIT**n) for n, d in enumerate(derivatives)][::-1]
