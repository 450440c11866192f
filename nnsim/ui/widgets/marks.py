"""The points of a problem, on a plane."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from nnsim.experiment.problem import Problem
from nnsim.teaching.fields import target_span
from nnsim.teaching.plane import Plane
from nnsim.ui.widgets.painting import signed_color
from nnsim.ui.widgets.plot import Scale
from nnsim.ui.widgets.stamps import Stamps

MOST_DRAWN = 10_000
_SHADES = 8


def mark_size(count: int, side: float) -> float:
    """Large for a few points on a large canvas, small for a crowd."""
    crowding = float(np.interp(count, [4, 40, 400, 2000, MOST_DRAWN], [1.7, 1.15, 1, 0.7, 0.4]))
    return round(crowding * min(max(side / 36, 11), 24))


def draw_marks(
    painter: QPainter,
    scale: Scale,
    problem: Problem,
    plane: Plane,
    size: float,
    most: int = MOST_DRAWN,
) -> None:
    points = problem.points
    if len(points) > most:
        points = points.only(np.linspace(0, len(points) - 1, most).astype(np.int64))
    x, y = scale.pixels(*plane.places(points, problem))
    labels = points.labels.tolist() if points.columns.classes else [1] * len(points)
    shades = [""] * len(points)
    if points.task == "regression" and plane.up is not None:
        low, high = target_span(problem.points)
        ramp = [signed_color(n / _SHADES - 1, 1).name() for n in range(2 * _SHADES + 1)]
        shades = [
            ramp[round(2 * _SHADES * (each - low) / (high - low))]
            for each in points.y[:, 0].tolist()
        ]
    stamps = Stamps(painter)
    for a, b, label, hollow, shade in zip(
        x.tolist(), y.tolist(), labels, points.held_out.tolist(), shades, strict=True
    ):
        stamps.point(QPointF(a, b), label, size, hollow, shade)
