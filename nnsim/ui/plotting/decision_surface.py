"""What lies behind the points: the model's regions and boundary, or its curve."""

from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QRectF

from nnsim.data.points import Points
from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import PALE, Ink, Pixels, class_pixels, signed_pixels
from nnsim.ui.plotting.plot import PlotBox, Scale
from nnsim.ui.plotting.plot_items import Stroke, SurfaceItem
from nnsim.ui.session.view_state import Unit
from nnsim.ui.theme import colors
from nnsim.viewmodels.canvas.model_grid import (
    field_of,
    neuron_values,
    reach_of,
    target_span,
    zero_lines,
)
from nnsim.viewmodels.canvas.plane import Plane, has_plain_axes

SHADED = 0.7
"""The strength of the color map in regression, where the color is the prediction."""


@dataclass
class DecisionSurface:
    plane: Plane
    image: Pixels | None = None
    """Row 0 is at the bottom."""
    lines: list[Floats] = field(default_factory=list)
    """Each has a row (u, v) for each of its corners."""
    fine: bool = True

    def stroke(self, scale: Scale, color: Ink = "", dashed: bool = False) -> Stroke:
        width = max(2.5, min(scale.width, scale.height) / 190)
        return Stroke(self.lines, color or colors().ink, width, dashed)

    def show_on(self, surface: SurfaceItem) -> None:
        (left, right), (bottom, top) = self.plane.u, self.plane.v
        rows, columns = (1, 1) if self.image is None else self.image.shape
        # The outermost samples lie on the edges, so the image reaches half a cell past them.
        du, dv = (right - left) / max(1, columns - 1) / 2, (top - bottom) / rows / 2
        place = QRectF(left, bottom, right - left, top - bottom).adjusted(-du, -dv, du, dv)
        surface.show_pixels(self.image, place, self.fine)


def show_plane(box: PlotBox, plane: Plane, points: Points) -> Plane:
    """Sets the box's ranges. Returns the plane on show, which a locked aspect ratio may widen."""
    box.setAspectLocked(plane.up is not None and has_plain_axes(points))
    box.show_spans(plane.u, plane.v)
    scale = box.scale_now()
    return replace(plane, u=scale.u, v=scale.v)


def model_surface(problem: Problem, weights: Floats, plane: Plane, fine: bool) -> DecisionSurface:
    seen, points = field_of(problem, weights, plane, fine), problem.points
    curves = [np.column_stack([seen.us, h]) for h in seen.h[0].T] if plane.up is None else []
    if points.task == "classification":
        labels, sure = seen.regions()
        image = class_pixels(labels, sure, PALE)
        return DecisionSurface(plane, image, seen.boundary() + curves, fine)
    if plane.up is None:
        return DecisionSurface(plane, None, curves[:1])
    low, high = target_span(points)
    shades = (seen.h[..., 0] - low) / (high - low) * 2 - 1
    return DecisionSurface(plane, signed_pixels(shades, SHADED), [], fine)


def neuron_surface(
    problem: Problem, weights: Floats, plane: Plane, neuron: Unit
) -> DecisionSurface:
    layer, index = neuron
    side = 400 if plane.up is None else 90 if len(weights) < 2000 else 36
    values = neuron_values(problem, weights, plane, side)[layer]
    us, vs, _ = plane.grid(side)
    if plane.up is None:
        return DecisionSurface(plane, None, [np.column_stack([us, values[0, :, index]])])
    activation = problem.activations[layer - 1] if layer else None
    reach = reach_of(values, activation)[index]
    x = values[..., index] / reach
    halfway = sum(activation.bounds) / 2 / reach if activation and activation.bounds else 0.0
    return DecisionSurface(plane, signed_pixels(x, SHADED), zero_lines(us, vs, x - halfway))
