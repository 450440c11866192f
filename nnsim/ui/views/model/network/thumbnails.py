"""Each neuron as a small picture of what it computes across the canvas."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import (
    VIVID,
    Pixels,
    class_pixels,
    pen,
    polyline,
    signed_pixels,
    to_image,
)
from nnsim.ui.theme import colors
from nnsim.viewmodels.canvas.model_grid import color_limits, neuron_values
from nnsim.viewmodels.canvas.plane import Plane


class Thumbnails:
    def __init__(self, run: Run, plane: Plane, high_res: bool) -> None:
        problem, weights = run.problem, run.state.weights
        side = 56 if high_res and len(weights) < 2000 else 28 if len(weights) < 20_000 else 14
        if high_res and any(theta.is_threshold for theta in problem.activations):
            side = max(side, min(240, 1400 // sum(problem.shape)))  # a hard edge shows the grid
        self._images: dict[tuple[int, int], list[QImage]] = {}
        self._curves = plane.up is None
        self._classes = bool(run.points.columns.classes)
        self._low = problem.activations[-1].low
        self._values = [
            x / color_limits(x, activation)
            for x, activation in zip(
                neuron_values(problem, weights, plane, 64 if self._curves else side),
                (None, *problem.activations),
                strict=True,
            )
        ]

    def draw(self, painter: QPainter, layer: int, boxes: list[QRectF]) -> None:
        """The first neurons of the layer, one in each box."""
        x = np.moveaxis(self._values[layer][::-1, :, : len(boxes)], 2, 0)
        if self._curves:
            for box, heights in zip(boxes, x[:, 0], strict=True):
                _draw_curve(painter, box, heights)
        elif boxes:
            if (layer, len(boxes)) not in self._images:
                _, height, width = x.shape
                stacked = to_image(self._stacked_pixels(layer, x))
                # Cut out, since an SVG would show the whole strip.
                self._images[layer, len(boxes)] = [
                    stacked.copy(0, index * height, width, height) for index in range(len(boxes))
                ]
            for box, image in zip(boxes, self._images[layer, len(boxes)], strict=True):
                painter.drawImage(box, image)

    def _stacked_pixels(self, layer: int, x: Floats) -> Pixels:
        """The pictures, one under the other."""
        rows = x.reshape(-1, x.shape[2])
        if not (self._classes and layer == len(self._values) - 1):
            return signed_pixels(rows, VIVID)
        if self._values[layer].shape[2] > 1:
            return class_pixels(np.arange(len(rows))[:, None] // x.shape[1], rows, VIVID)
        # The output has the classes' colors, whether its low target is −1 or 0.
        return signed_pixels(rows if self._low else 2 * rows - 1, VIVID)


def _draw_curve(painter: QPainter, box: QRectF, heights: Floats) -> None:
    painter.fillRect(box, colors().card)
    painter.setPen(pen(colors().line))
    middle = box.center().y()
    painter.drawLine(QPointF(box.left(), middle), QPointF(box.right(), middle))
    across = np.linspace(box.left(), box.right(), len(heights))
    painter.setPen(pen(colors().positive, 2))
    painter.drawPolyline(polyline(across, middle - heights * box.height() * 0.42))
