"""Handles for setting a line by hand: a fitted line, or a boundary and its weight vector."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter

from nnsim.experiment import changes
from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import around, draw_box
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors
from nnsim.ui.views.canvas.tools import Tool
from nnsim.viewmodels.canvas.straight_line import (
    is_boundary_line,
    is_fitted_line,
    line_of,
    weights_for,
)

_HANDLE_SIZE = 11


@dataclass(frozen=True)
class Handle:
    at: QPointF
    line_through: Callable[[float, float], Floats]
    """The bias and weights once the handle is at (u, v)."""

    def draw(self, painter: QPainter) -> None:
        draw_box(
            painter, around(self.at, _HANDLE_SIZE, _HANDLE_SIZE), colors().card, colors().ink, 2, 2
        )


def handles_of(session: Session, scale: Scale) -> list[Handle]:
    run, handles = session.run, []
    if len(run.points) and is_fitted_line(run):
        handles = _fitted_line_handles(line_of(run), scale, run.settings.trains_biases)
    elif len(run.points) and is_boundary_line(run):
        arrow = "arrow" in session.view.overlays and not run.points.measured
        cutoff = run.problem.cutoff.s if run.problem.cutoff else 0.0
        handles = _boundary_handles(line_of(run), cutoff, scale, run.settings.trains_biases, arrow)
    return [handle for handle in handles if scale.area.contains(handle.at)]


def handle_near(session: Session, scale: Scale, at: QPointF) -> Handle | None:
    return next(
        (h for h in handles_of(session, scale) if QLineF(h.at, at).length() < _HANDLE_SIZE - 2),
        None,
    )


def _fitted_line_handles(line: Floats, scale: Scale, trains_bias: bool) -> list[Handle]:
    """A handle near each end of the visible line. Each rotates the line about the other."""
    b, a = line.tolist()
    us = np.linspace(*scale.u, 101)
    visible = us[(a * us + b > scale.v[0]) & (a * us + b < scale.v[1])]
    if len(visible) < 8:
        return []
    left, right = visible[len(visible) // 16], visible[-1 - len(visible) // 16]

    def rotating(u0: float, pivot: float) -> Handle:
        def line_through(u: float, v: float) -> Floats:
            slope = (v - (a * pivot + b)) / (u0 - pivot)
            return np.array([a * pivot + b - slope * pivot, slope])

        return Handle(scale.point(u0, a * u0 + b), line_through)

    if not trains_bias:
        return [rotating(right or left, 0.0)]
    return [rotating(left, right), rotating(right, left)]


def _boundary_handles(
    line: Floats, cutoff: float, scale: Scale, trains_bias: bool, arrow: bool
) -> list[Handle]:
    """The arrow's tip sets the weights, and a handle on the line slides it by the bias."""
    bias, w, factor = line[0], line[1:], arrow_scale(line[1:], scale)
    handles = []
    if arrow:
        handles.append(
            Handle(
                scale.point(*(w * factor)), lambda u, v: np.array([bias, u / factor, v / factor])
            )
        )
    if trains_bias and w.any():
        middle = np.array([np.mean(scale.u), np.mean(scale.v)])
        size = np.array([np.ptp(scale.u), np.ptp(scale.v)])
        normal = w * size
        sideways = np.array([-normal[1], normal[0]]) / np.linalg.norm(normal) * 0.3
        on_line = middle + size * (
            sideways - normal * (bias - cutoff + w @ middle) / (normal @ normal)
        )
        handles.append(
            Handle(scale.point(*on_line), lambda u, v: np.append(cutoff - w @ [u, v], w))
        )
    return handles


def arrow_scale(w: Floats, scale: Scale) -> float:
    """1 if the arrow fits the view and can be seen, else the power of 2 that makes it so."""
    room, length = min(np.ptp(scale.u), np.ptp(scale.v)) / 2, float(np.linalg.norm(w))
    if not length or room / 5 <= length <= room:
        return 1.0
    return float(2.0 ** math.floor(math.log2(room / length / (1 if length > room else 1.5))))


class HandleDrag(Tool):
    """A drag that began on a handle."""

    def press(self) -> None:
        self._handle = handle_near(self.session, self.scale, self.at)

    def drag(self, at: QPointF) -> None:
        if self._handle:
            line = self._handle.line_through(*self.scale.data(at))
            if not self.session.run.points.measured:
                line = np.array([float(f"{each:.3g}") for each in line])
            self.session.queue.edit_weights(
                "Set the line",
                lambda run: changes.set_weights(run, weights_for(run, line)),
                self.gesture,
            )
