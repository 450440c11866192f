"""From pen strokes to the 64 pixels of the digits data set.

Its digits were scaled to 32 × 32 black and white dots, and each pixel counts the black ones in a
block of 4 × 4. As the set itself shows, a digit fills the height and about 20 dots of the width.
It has about 310 black dots whatever its class, so a 1 has a far wider pen than an 8. And it is
sheared until its top and bottom rows begin in the same column.
"""

from collections.abc import Sequence

import numpy as np

from nnsim.learning.arrays import Floats

SIDE, FULL = 8, 16
"""Pixels along each side, and the value of a black one."""

_DOTS, _WIDTH, _INK = 32, 20, 310
# Without a limit, the wobble of a plain 1 would be stretched to the full width.
_MAX_STRETCH = 1.5
_WIDEST_PEN = 5.5
# The height, in dots, of what counts as the top or the bottom of a path.
_EDGE = 1.0
_MAX_SEGMENTS = 400


def pixels_of(strokes: Sequence[Floats]) -> Floats:
    """Each stroke has a row of (x, y) for each place of the pen, with y growing downwards."""
    if not strokes:
        return np.zeros(SIDE * SIDE)
    every = np.vstack(strokes)
    middle = (every.min(axis=0) + every.max(axis=0)) / 2
    width, height = np.maximum(np.ptp(every, axis=0), 1e-9)
    segments = _segments(strokes, len(every) // _MAX_SEGMENTS + 1) - middle
    radius = 2.5
    # The pen's width and the room that is left for its path depend on each other.
    for _ in range(3):
        down = (_DOTS - 2 * min(radius, 2.5)) / max(height, width / 3)
        across = min((_WIDTH - 2 * radius) / width, _MAX_STRETCH * down)
        distances = _distances(*_upright(segments * (across, down)))
        radius = min(float(np.partition(distances, _INK)[_INK]), _WIDEST_PEN)
    block = _DOTS // SIDE
    black = (distances <= radius).reshape(SIDE, block, SIDE, block)
    pixels: Floats = black.sum(axis=(1, 3)).ravel().astype(float)
    return pixels


def _segments(strokes: Sequence[Floats], stride: int) -> Floats:
    """The starts, and then the ends."""
    paths = [np.vstack([stroke[::stride], stroke[-1:]]) for stroke in strokes]
    return np.array([np.vstack([p[:-1] for p in paths]), np.vstack([p[1:] for p in paths])])


def _upright(segments: Floats) -> Floats:
    """Shears the digit until its top and its bottom begin equally far left."""
    # A quick straight stroke may have no place of its own near an edge.
    x, y = np.linspace(segments[0], segments[1], 8).reshape(-1, 2).T
    top, bottom = x[y <= y.min() + _EDGE].min(), x[y >= y.max() - _EDGE].min()
    slant = (top - bottom) / max(np.ptp(y), _DOTS / 2)
    sheared = segments.copy()
    sheared[..., 0] += slant * segments[..., 1]
    return sheared


def _distances(starts: Floats, ends: Floats) -> Floats:
    """From each dot, row by row, to the nearest segment. The origin is the middle of the dots."""
    places = np.arange(_DOTS) - (_DOTS - 1) / 2
    x, y = (each.reshape(-1, 1) for each in np.meshgrid(places, places))
    x, y, (dx, dy) = x - starts[:, 0], y - starts[:, 1], (ends - starts).T
    along = ((x * dx + y * dy) / np.maximum(dx * dx + dy * dy, 1e-12)).clip(0, 1)
    nearest: Floats = np.sqrt(((x - along * dx) ** 2 + (y - along * dy) ** 2).min(axis=1))
    return nearest
