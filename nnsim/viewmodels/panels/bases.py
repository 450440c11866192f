"""Ready sets of terms, fitted to the range of the points."""

from collections.abc import Callable
from itertools import product

import numpy as np

from nnsim.data.points import Points
from nnsim.viewmodels.canvas.plane import span_of

Terms = dict[str, object]
"""Settings: either a degree or typed terms."""


def _spans(points: Points) -> list[tuple[float, float]]:
    return [span_of(x, margin=0) if len(x) > 1 else (-5.0, 5.0) for x in points.x.T]


def _shifted(index: int, by: float) -> str:
    return f"x{index + 1}{-by:+.6g}" if by else f"x{index + 1}"


def _square_roots(points: Points) -> Terms:
    names = [f"x{i + 1}" for i in range(points.x.shape[1])]
    roots = [
        name if low >= 0 else f"abs({name})"
        for name, (low, _) in zip(names, _spans(points), strict=True)
    ]
    return {"terms": [*names, *(f"sqrt({root})" for root in roots)]}


def _sines(points: Points) -> Terms:
    """Waves of up to three periods across a little more than the range."""
    terms = [
        f"{wave}({5 * n / (high - low):.2g}*x{i + 1})"
        for i, (low, high) in enumerate(_spans(points))
        for n in (1, 2, 3)
        for wave in ("sin", "cos")
    ]
    return {"terms": terms}


def _bumps(points: Points) -> Terms:
    """On a grid over the first two inputs."""
    spans = _spans(points)[:2]
    count, squares = 7 if len(spans) == 1 else 4, []
    for i, (low, high) in enumerate(spans):
        gap = float(f"{(high - low) / (count - 1):.2g}")
        middle = round((low + high) / gap * 5) * gap / 10
        centers = middle + gap * (np.arange(count) - (count - 1) / 2)
        squares.append([f"-(({_shifted(i, round(c, 12))})/{gap:g})^2" for c in centers.tolist()])
    return {"terms": [f"exp({''.join(each)})" for each in product(*squares)]}


BASES: dict[str, Callable[[Points], Terms]] = {
    "The inputs alone": lambda points: {"degree": 1},
    "Powers and products, to degree 2": lambda points: {"degree": 2},
    "Powers and products, to degree 3": lambda points: {"degree": 3},
    "Square roots": _square_roots,
    "Sines and cosines": _sines,
    "Gaussian bumps": _bumps,
}
