"""What lies behind the points: the model's regions and boundary, or its curve."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import PALE, Ink, class_image, signed_image, stroke
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.session.view_state import Unit
from nnsim.ui.theme import colors
from nnsim.viewmodels.canvas.model_grid import (
    field_of,
    neuron_values,
    reach_of,
    target_span,
    zero_lines,
)
from nnsim.viewmodels.canvas.plane import Plane

SHADED = 0.7
"""The strength of the color map in regression, where the color is the prediction."""


@dataclass
class DecisionSurface:
    plane: Plane
    image: QImage | None = None
    lines: list[Floats] = field(default_factory=list)
    """Each has a row (u, v) for each of its corners."""
    fine: bool = True

    def draw(self, painter: QPainter, scale: Scale, color: Ink = "") -> None:
        if self.image:
            self._draw_image(painter, scale, self.image)
        self.draw_lines(painter, scale, color or colors().ink)

    def draw_lines(self, painter: QPainter, scale: Scale, color: Ink, dashed: bool = False) -> None:
        width = max(2.5, min(scale.width, scale.height) / 190)
        for line in self.lines:
            stroke(painter, scale.curves(line[:, 0], line[:, 1]), color, width, dashed)

    def _draw_image(self, painter: QPainter, scale: Scale, image: QImage) -> None:
        (left, right), (bottom, top) = self.plane.u, self.plane.v
        box = QRectF(scale.point(left, top), scale.point(right, bottom))
        # The outermost samples lie on the edges, so the image reaches half a cell past them.
        x, y = (box.width() / max(1, image.width() - 1) / 2, box.height() / image.height() / 2)
        if not self.fine:
            # Smoothing to half the size, then doubling, looks the same in motion and is cheaper.
            smoothly = Qt.TransformationMode.SmoothTransformation
            half = (scale.area.size() / 2).toSize()
            image = image.scaled(half, Qt.AspectRatioMode.IgnoreAspectRatio, smoothly)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.fine)
        painter.drawImage(box.adjusted(-x, -y, x, y), image)
        painter.restore()


def model_surface(problem: Problem, weights: Floats, plane: Plane, fine: bool) -> DecisionSurface:
    seen, points = field_of(problem, weights, plane, fine), problem.points
    curves = [np.column_stack([seen.us, h]) for h in seen.h[0].T] if plane.up is None else []
    if points.task == "classification":
        labels, sure = seen.regions()
        image = class_image(labels[::-1], sure[::-1], PALE)
        return DecisionSurface(plane, image, seen.boundary() + curves, fine)
    if plane.up is None:
        return DecisionSurface(plane, None, curves[:1])
    low, high = target_span(points)
    shades = (seen.h[::-1, :, 0] - low) / (high - low) * 2 - 1
    return DecisionSurface(plane, signed_image(shades, SHADED), [], fine)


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
    return DecisionSurface(plane, signed_image(x[::-1], SHADED), zero_lines(us, vs, x - halfway))
