"""A model of two or three inputs as a scene in a cube from −1 to 1, with the third axis up."""

import math
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from nnsim.data.points import Points
from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.teaching.names import height_name, input_name
from nnsim.viewmodels.canvas.model_grid import target_span
from nnsim.viewmodels.canvas.plane import CANVAS, Span, span_of, subsample
from nnsim.viewmodels.canvas.predictions import outputs_at
from nnsim.viewmodels.canvas.straight_line import is_single_neuron, line_of

_MAX_POINTS = 400
_CELLS = 14

CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
EDGES = [(a, b) for a, b in combinations(CORNERS, 2) if (a != b).sum() == 1]


@dataclass(frozen=True, eq=False)
class Scene3D:
    names: list[str]
    spans: list[Span]
    points: Points
    positions: Floats
    predicted: Floats | None
    """Where the model puts each point, at the other end of its residual."""
    faces: list[Floats]
    shades: Floats | None = None
    """For each face of a surface, its height from −1 to 1 on the canvas's color scale."""


def has_3d_scene(run: Run) -> bool:
    classes = len(run.points.columns.classes)
    surface = run.points.x.shape[1] == 2 and run.problem.shape[-1] == 1
    return surface or (classes == 2 and is_single_neuron(run, 3))


def scene_3d_of(run: Run) -> Scene3D:
    points = subsample(run.points, _MAX_POINTS)
    names = [input_name(points, i) for i in range(points.x.shape[1])]
    positions = points.x
    if len(names) == 2:
        names.append(height_name(points))
        heights = run.problem.sample(points).y if points.columns.classes else points.y
        positions = np.column_stack([points.x, heights])
    spans = [span_of(values, 0.1) if len(values) else CANVAS for values in positions.T]
    low, high = np.array(spans).T

    def in_cube(at: Floats) -> Floats:
        inside: Floats = 2 * (at - low) / (high - low) - 1
        return inside

    if points.x.shape[1] == 3:
        bias, w = line_of(run)[0], line_of(run)[1:]
        face = _cross_section(w * (high - low) / 2, float(bias + w @ (high + low) / 2))
        return Scene3D(names, spans, points, in_cube(positions), None, [face] if len(face) else [])

    def on_surface(x: Floats) -> Floats:
        return in_cube(np.column_stack([x, outputs_at(run, x)]))

    ticks = np.meshgrid(*(np.linspace(*span, _CELLS + 1) for span in spans[:2]))
    mesh = on_surface(np.column_stack([each.ravel() for each in ticks])).reshape(_CELLS + 1, -1, 3)
    quads = np.stack([mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]], axis=2)
    faces = [quad for quad in quads.reshape(-1, 4, 3) if (np.abs(quad[:, 2]) < 1.6).all()]
    predicted = on_surface(points.x).clip(-1.6, 1.6) if points.task == "regression" else None
    shades = np.array([face[:, 2].mean() for face in faces])
    if points.task == "regression":
        heights = low[2] + (shades + 1) * (high[2] - low[2]) / 2
        shades = np.interp(heights, target_span(run.points), (-1, 1))
    return Scene3D(names, spans, points, in_cube(positions), predicted, faces, shades)


def round_ends(low: float, high: float) -> list[float]:
    """A round number in the first quarter of a span, and one in its last."""
    quarter = (high - low) / 4
    if not 1e-300 < quarter < math.inf:
        return []
    power = 10.0 ** math.floor(math.log10(quarter))
    step = power * max((n for n in (2, 5) if n * power <= quarter), default=1)
    return [math.ceil(low / step) * step, math.floor(high / step) * step]


def _cross_section(normal: Floats, offset: float) -> Floats:
    """The corners, in order, of the polygon in which normal · p + offset = 0 meets the cube."""
    found = []
    for a, b in EDGES:
        at_a, at_b = normal @ a + offset, normal @ b + offset
        if (at_a > 0) != (at_b > 0):
            found.append(a + (b - a) * at_a / (at_a - at_b))
    if len(found) < 3:
        return np.zeros((0, 3))
    corners = np.array(found)
    flat = np.delete(corners - corners.mean(axis=0), np.abs(normal).argmax(), axis=1)
    ordered: Floats = corners[np.arctan2(flat[:, 1], flat[:, 0]).argsort()]
    return ordered


def camera(azimuth: float, elevation: float) -> Floats:
    """Takes rows in the cube to rows of (right, up, towards the viewer)."""
    right = np.array([np.cos(azimuth), -np.sin(azimuth), 0])
    away = np.array([np.sin(azimuth), np.cos(azimuth), 0])
    up = np.array([0, 0, 1.0])
    cos, sin = np.cos(elevation), np.sin(elevation)
    return np.column_stack([right, cos * up + sin * away, sin * up - cos * away])
