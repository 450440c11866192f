"""Synthetic pen strokes for each digit."""

import numpy as np


def arc(x, y, across, down, start, stop):
    """Degrees run clockwise from three o'clock, since y grows downwards."""
    angles = np.radians(np.linspace(start, stop, 24))
    return list(zip(x + across * np.cos(angles), y + down * np.sin(angles), strict=True))


# Each digit's styles, each a list of strokes in the unit square.
STYLES = {
    0: [[arc(0.5, 0.5, 0.5, 0.5, 270, -95)]],
    1: [[[(0.5, 0), (0.5, 1)]], [[(0.2, 0.3), (0.6, 0), (0.6, 1)]]],
    2: [[[*arc(0.45, 0.25, 0.4, 0.25, 180, 390), (0.05, 1), (1, 1)]]],
    3: [[[*arc(0.45, 0.23, 0.42, 0.23, 205, 450), *arc(0.45, 0.73, 0.5, 0.27, 270, 515)]]],
    4: [
        [[(0.45, 0), (0, 0.65), (1, 0.65)], [(0.75, 0.3), (0.7, 1)]],
        [[(0.7, 1), (0.7, 0), (0, 0.68), (1, 0.68)]],
    ],
    5: [[[(0.95, 0), (0.15, 0), (0.1, 0.45), *arc(0.45, 0.7, 0.48, 0.3, 245, 510)]]],
    6: [[[*arc(0.8, 0.68, 0.75, 0.68, 265, 180), *arc(0.5, 0.74, 0.45, 0.26, 180, -160)]]],
    7: [[[(0, 0), (1, 0), (0.35, 1)]], [[(0.1, 0), (0.9, 0), (0.35, 1)], [(0.2, 0.5), (1, 0.5)]]],
    8: [[arc(0.5, 0.23, 0.4, 0.23, 90, 450), arc(0.5, 0.73, 0.46, 0.27, 270, 630)]],
    9: [
        [[*arc(0.5, 0.26, 0.45, 0.26, 360, 0), *arc(0.45, 0.65, 0.5, 0.35, 0, 140)]],
        [[*arc(0.5, 0.26, 0.45, 0.26, 360, 0), (0.85, 1)]],
    ],
}


def written(digit, random):
    """The digit in some style, size, place, width and slant, by an unsteady hand."""
    style = STYLES[digit][random.integers(len(STYLES[digit]))]
    size, width, slant = random.uniform([0.4, 0.45, -0.05], [0.8, 0.8, 0.2])
    corner, phases = random.uniform(0.1, 0.15, 2), random.uniform(0, 2 * np.pi, 2)
    strokes = []
    for stroke in map(np.array, style):
        along = np.linspace(0, len(stroke) - 1, 40)
        x, y = (np.interp(along, range(len(stroke)), each) for each in stroke.T)
        x, y = x + 0.04 * np.sin(5 * y + phases[0]), y + 0.03 * np.sin(4 * x + phases[1])
        strokes.append(corner + size * np.column_stack([width * x + slant * (1 - y), y]))
    return strokes
