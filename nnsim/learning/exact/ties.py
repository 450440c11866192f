"""Makes a perceptron's arithmetic agree with one done on paper where a tie decides the answer.

In floating point −0.3 + 0.1 + 0.2 is 5.6×10⁻¹⁷, which a threshold takes for positive. Storing a
number, multiplying and adding each err by at most ε/2 of the result. So a sum of n products is
off by less than (n + 3) ε Σ|wᵢ xᵢ|, and a smaller s cannot be told from 0.
"""

import numpy as np

from nnsim.learning.arrays import Floats

EPSILON = float(np.finfo(np.float64).eps)

# These are arrays because numpy would convert a plain number at each call, which takes as long as
# the arithmetic on a small layer.
_DECIMAL_DIGITS = np.array(10.0)  # a weight with more digits is not one that was worked on paper
_ZERO, _TEN, _TINY, _TOLERANCE = map(np.array, (0.0, 10.0, 1e-12, 4 * EPSILON))


def round_ties(s: Floats, w: Floats, x: Floats) -> Floats:
    """s = w₀ + x w, made exactly 0 or exactly its row's largest where only rounding parts them."""
    bound = (len(w) + 3) * EPSILON * np.abs(w)
    error = bound[0] + np.abs(x) @ bound[1:]
    s = np.where(np.abs(s) < error, 0.0, s)
    if s.shape[1] == 1:
        return s
    winner = np.arange(len(s))[:, None], s.argmax(axis=1)[:, None]
    return np.where(s[winner] - s < error + error[winner], s[winner], s)


def may_tie(s: Floats, w: Floats, largest_x: float) -> bool:
    """False if `round_ties` would change no point's class, which is far quicker to find out.

    `largest_x` is at least 1, for the bias input, and at least the size of every other input.
    """
    error = (len(w) + 3) * EPSILON * float(np.abs(w).sum()) * 2 * largest_x  # 2 is a safety margin
    if s.shape[1] == 1:
        return bool(np.count_nonzero(np.abs(s) < error))
    ranked = np.sort(s, axis=1)
    return bool(np.count_nonzero(ranked[:, -1] - ranked[:, -2] < 4 * error))


def add_as_decimals(w: Floats, change: Floats) -> Floats:
    """w + change, made the nearest short decimal where only rounding parts them.

    Otherwise each update's rounding stays in the weight, and outgrows the error of a single sum:
    0.1 + 0.1 + 0.1 − 0.1 − 0.1 − 0.1 leaves 2.8×10⁻¹⁷, which is all of that weight.
    """
    total, size = w + change, np.abs(w) + np.abs(change)
    # Powers of ten are exact from 10⁰ to 10²², so the division gives the decimal's nearest float.
    places = np.maximum(_DECIMAL_DIGITS - np.ceil(np.log10(size + _TINY)), _ZERO)
    shift = _TEN**places
    decimal = np.rint(total * shift) / shift + _ZERO  # adding 0 turns −0 into 0
    return np.where(np.abs(decimal - total) < _TOLERANCE * size, decimal, total)
