"""The points of a problem, on a plane."""

import numpy as np
from PySide6.QtGui import QPainter

from nnsim.data.points import Points
from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats, Ints
from nnsim.ui.plotting.painting import signed_color
from nnsim.ui.plotting.pixmap_cache import PixmapCache
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.plotting.stamps import Stamps
from nnsim.viewmodels.canvas.model_grid import target_span
from nnsim.viewmodels.canvas.plane import Plane

MOST_DRAWN = 10_000
_SHADES = 8


def mark_size(count: int, side: float) -> float:
    """Large for a few points on a large canvas, small for a crowd."""
    crowding = float(np.interp(count, [4, 40, 400, 2000, MOST_DRAWN], [1.7, 1.15, 1, 0.7, 0.4]))
    return round(crowding * min(max(side / 36, 11), 24))


class Marks:
    """Keeps the points on a sheet. New ones are drawn onto it, and the others are left alone."""

    def __init__(self) -> None:
        self._sheet = PixmapCache()
        self._shown: tuple[object, ...] = ()
        self._rows = np.empty((0, 5))

    @property
    def count(self) -> int:
        return len(self._rows)

    def draw(
        self, painter: QPainter, scale: Scale, problem: Problem, plane: Plane, size: float
    ) -> None:
        shown = problem.points, plane.across, plane.up, scale, problem.activations[-1].low
        if shown != self._shown:
            before, rows = self._rows, _rows(scale, problem, plane, MOST_DRAWN)
            self._shown, self._rows = shown, rows
            if np.array_equal(before, rows[: len(before)], equal_nan=True):
                self._sheet.add(lambda own: _draw_rows(own, rows[len(before) :], size))
            else:
                self._sheet.forget()
        self._sheet.draw(
            painter, scale.area.size(), lambda own: _draw_rows(own, self._rows, size), size
        )


def draw_marks(
    painter: QPainter, scale: Scale, problem: Problem, plane: Plane, size: float, most: int
) -> None:
    _draw_rows(painter, _rows(scale, problem, plane, most), size)


def _drawn_among(points: Points, most: int = MOST_DRAWN) -> Ints:
    """Of too many points, an even sample. Clicked ones are sampled apart, so a click shows."""
    groups = np.flatnonzero(~points.clicked), np.flatnonzero(points.clicked)
    samples = [
        rows[np.linspace(0, len(rows) - 1, most).astype(np.int64)] if len(rows) > most else rows
        for rows in groups
    ]
    return np.concatenate(samples)


def _rows(scale: Scale, problem: Problem, plane: Plane, most: int) -> Floats:
    """For each point: its pixel's x and y, its class, whether it is hollow, and its shade or −1."""
    points = problem.points.only(_drawn_among(problem.points, most))
    labels = points.labels if points.columns.classes else np.ones(len(points))
    shades = np.full(len(points), -1.0)
    if points.task == "regression" and plane.up is not None:
        low, high = target_span(problem.points)
        shades = np.rint(2 * _SHADES * (points.y[:, 0] - low) / (high - low))
    x, y = scale.pixels(*plane.places(points, problem))
    return np.column_stack([x, y, labels, points.held_out, shades])


def _draw_rows(painter: QPainter, rows: Floats, size: float) -> None:
    ramp = [*(signed_color(n / _SHADES - 1, 1).name() for n in range(2 * _SHADES + 1)), ""]
    codes = (rows[:, 2] * 2 + rows[:, 3]) * (len(ramp) + 1) + rows[:, 4]
    _, first, kind_of = np.unique(codes, return_index=True, return_inverse=True)
    kinds = [(int(label), bool(hollow), ramp[int(n)]) for label, hollow, n in rows[first, 2:]]
    Stamps(painter).crowd(rows[:, :2], size, kinds, kind_of)
