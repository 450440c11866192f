"""The part of the input space that is on the canvas.

With one input, the target runs upwards. With more than two, the plane is a slice: two inputs vary
and the others stand still.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from nnsim.data.points import Points
from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats
from nnsim.teaching.exercises.gates import is_truth_table
from nnsim.teaching.names import height_name, input_name

Span = tuple[float, float]
"""The low and the high end of a range."""

CANVAS: Span = (-6.0, 6.0)


@dataclass(frozen=True)
class Plane:
    across: int
    up: int | None
    """The inputs on the axes, from 0."""
    u: Span
    v: Span
    """The ranges across and up. They are not called x and y, which mean inputs and targets."""
    others: tuple[float, ...]
    """A value for every input. Those on an axis ignore theirs."""

    @property
    def is_slice(self) -> bool:
        return len(self.others) > 2

    def inputs_at(self, u: ArrayLike, v: ArrayLike) -> Floats:
        x = np.tile(np.array(self.others, dtype=np.float64), (np.size(u), 1))
        x[:, self.across] = np.ravel(u)
        if self.up is not None:
            x[:, self.up] = np.ravel(v)
        return x

    def grid(self, side: int) -> tuple[Floats, Floats, Floats]:
        """Ticks along both axes, and the inputs at each crossing, in rows from the bottom up.

        With one input there is a single row.
        """
        us, vs = np.linspace(*self.u, side), np.linspace(*self.v, 1 if self.up is None else side)
        return us, vs, self.inputs_at(*np.meshgrid(us, vs))

    def places(self, points: Points, problem: Problem) -> tuple[Floats, Floats]:
        """Where the points are drawn. On one input, a class stands at the height of its target."""
        u = points.x[:, self.across]
        if self.up is not None:
            return u, points.x[:, self.up]
        if points.task == "regression":
            return u, points.y[:, 0]
        low = problem.activations[-1].low
        return u, low + (1 - low) * points.y[:, 0] / max(1, len(points.columns.classes) - 1)


def axis_names(points: Points, plane: Plane) -> tuple[str, str]:
    up = height_name(points) if plane.up is None else input_name(points, plane.up)
    return input_name(points, plane.across), up


def subsample(points: Points, max_count: int) -> Points:
    """Every n-th point, for a view that would be too slow with all of them."""
    return points.only(np.arange(0, len(points), 1 + len(points) // max_count))


def view_key(points: Points) -> tuple[object, ...]:
    """A key that differs between data sets, and stays the same while one is edited."""
    recipe, columns = points.recipe, points.columns
    source = (recipe.name, recipe.zero_one, recipe.formula) if recipe else None
    return (
        columns.inputs,
        columns.targets,
        points.task,
        source,
        points.measured,
        columns.classes[:1],
    )


def home_plane(points: Points) -> Plane:
    """The usual canvas if the points suit it, else a view of them all."""
    inputs, is_gate = len(points.columns.inputs), is_truth_table(points)
    others = np.median(points.x, axis=0) if len(points) else np.zeros(inputs)
    others = points.x.max(axis=0) if is_gate else others
    # Inputs that never vary, like the corners of an image, would make a dull first view.
    varied = np.flatnonzero(np.ptp(points.x, axis=0)).tolist() if len(points) else []
    if inputs > 16 and len(varied) > 1:
        varied = sorted(np.argsort(-points.x.std(axis=0))[:2].tolist())
    across, up = varied[:2] if len(varied) > 1 else (0, 1)
    plane = Plane(across, up if inputs > 1 else None, CANVAS, CANVAS, tuple(others.tolist()))
    on_canvas = np.abs(points.x).max(initial=0) <= CANVAS[1]
    own_range = is_gate or (points.recipe and points.recipe.formula)
    if on_canvas and has_plain_axes(points) and not own_range:
        return plane
    return fitted(plane, points, margin=0.4 if is_gate else 0.08)


def has_plain_axes(points: Points) -> bool:
    """Whether both axes are in the same arbitrary unit, so that a circle should look round."""
    return not points.measured and points.columns.inputs[0] == "x1"


def fitted(plane: Plane, points: Points, margin: float = 0.08) -> Plane:
    if not len(points):
        return replace(plane, u=CANVAS, v=CANVAS)
    if plane.up is not None:
        heights = points.x[:, plane.up]
    else:
        heights = points.y[:, 0] if points.task == "regression" else np.array([-1.2, 1.2])
    return replace(plane, u=span_of(points.x[:, plane.across], margin), v=span_of(heights, margin))


def span_of(values: Floats, margin: float = 0.08) -> Span:
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-12 * max(abs(low), abs(high), 1e-100):
        room = max(1.0, abs(low) / 10)
    else:
        room = margin * (high - low)
    return low - room, high + room


def is_viewable(span: Span) -> bool:
    """Whether an axis can run over it: neither empty, backwards nor past what numbers hold."""
    low, high = span
    return 1e-9 * max(abs(low), 1e-100) < high - low < 1e150
