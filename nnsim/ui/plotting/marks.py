"""Points in a plot, each in the shape and color of its class."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QPainter

from nnsim.data.points import Points
from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats, Ints
from nnsim.ui.plotting.painting import signed_color
from nnsim.ui.plotting.pixmap_cache import PixmapCache
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.plotting.plot_items import DrawnInPixels
from nnsim.ui.plotting.stamps import ROUND, PointLook, Stamps
from nnsim.viewmodels.canvas.model_grid import target_span
from nnsim.viewmodels.canvas.plane import Plane

MOST_DRAWN = 10_000
_SHADES = 8


def mark_size(count: int, side: float) -> float:
    """Large for a few points on a large canvas, small for a crowd."""
    crowding = float(np.interp(count, [4, 40, 400, 2000, MOST_DRAWN], [1.7, 1.15, 1, 0.7, 0.4]))
    return round(crowding * min(max(side / 36, 11), 24))


class PointsItem(DrawnInPixels):
    """Many points. Those that stand `still` are kept as one picture, and new ones drawn onto it.

    A `ScatterPlotItem` takes 0.7 ms to paint 200 points and 3.8 ms for 10,000, where this takes
    0.3 ms for either. Its cached symbols would also blur when magnified.
    """

    def __init__(self, still: bool = False) -> None:
        super().__init__()
        self._sheet = PixmapCache() if still else None
        self.rows = self._on_sheet = point_rows([], [])
        self._size = 12.0

    def show_rows(self, rows: Floats, size: float) -> None:
        """The rows are those of `point_rows`."""
        self.rows, self._size = rows, size
        self.setVisible(len(rows) > 0)

    def draw(self, painter: QPainter, scale: Scale) -> None:
        rows, size, before = self.rows, self._size, self._on_sheet
        if self._sheet is None:
            _draw_rows(painter, scale, rows, size)
            return
        if rows is not before:
            self._on_sheet = rows
            if np.array_equal(before, rows[: len(before)], equal_nan=True):
                self._sheet.add(lambda own: _draw_rows(own, scale, rows[len(before) :], size))
            else:
                self._sheet.forget()
        self._sheet.draw(
            painter, scale.area.size(), lambda own: _draw_rows(own, scale, rows, size), scale, size
        )


def point_rows(
    u: ArrayLike, v: ArrayLike, label: ArrayLike = ROUND, look: ArrayLike = 0, shade: ArrayLike = -1
) -> Floats:
    """For each point: its place, its class, its `PointLook`, and its shade or −1."""
    rows = np.empty((np.size(u), 5))
    for column, values in enumerate((u, v, label, look, shade)):
        rows[:, column] = values
    return rows


def restyled(rows: Floats, look: PointLook) -> Floats:
    """The same points in another look. A ring is round, whatever the class."""
    label = ROUND if look in (PointLook.SMALL_RING, PointLook.RING) else rows[:, 2]
    return point_rows(rows[:, 0], rows[:, 1], label, look)


def labels_of(points: Points) -> Ints | int:
    return points.labels if points.columns.classes else ROUND


def shades_of(points: Points, among: Points) -> Floats:
    """Each point's target, as a step on the color scale of the points that it is among."""
    low, high = target_span(among)
    return np.rint(2 * _SHADES * (points.y[:, 0] - low) / (high - low))


def problem_rows(problem: Problem, plane: Plane, most: int = MOST_DRAWN) -> Floats:
    points = problem.points.only(_drawn_among(problem.points, most))
    shaded = points.task == "regression" and plane.up is not None
    shades = shades_of(points, problem.points) if shaded else -1
    return point_rows(*plane.places(points, problem), labels_of(points), points.held_out, shades)


def _drawn_among(points: Points, most: int) -> Ints:
    """Of too many points, an even sample. Clicked ones are sampled apart, so a click shows."""
    groups = np.flatnonzero(~points.clicked), np.flatnonzero(points.clicked)
    samples = [
        rows[np.linspace(0, len(rows) - 1, most).astype(np.int64)] if len(rows) > most else rows
        for rows in groups
    ]
    return np.concatenate(samples)


def _draw_rows(painter: QPainter, scale: Scale, rows: Floats, size: float) -> None:
    index_of: dict[tuple[float, ...], int] = {}
    kind_of = [index_of.setdefault(tuple(row), len(index_of)) for row in rows[:, 2:].tolist()]
    kinds = [
        (int(label), int(look), "" if n < 0 else signed_color(n / _SHADES - 1, 1).name())
        for label, look, n in index_of
    ]
    places = np.column_stack(scale.pixels(rows[:, 0], rows[:, 1]))
    Stamps(painter).crowd(places, size, kinds, kind_of)
