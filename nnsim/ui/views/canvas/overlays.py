"""What can be drawn over the model, on request. Each says when it applies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import counted, significant
from nnsim.ui.plotting.decision_surface import DecisionSurface, model_surface
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.plotting.plot_items import Stroke
from nnsim.ui.theme import colors, faded
from nnsim.ui.views.canvas.handles import arrow_scale
from nnsim.viewmodels.canvas import curve_parts
from nnsim.viewmodels.canvas.model_grid import zero_lines
from nnsim.viewmodels.canvas.plane import Plane
from nnsim.viewmodels.canvas.predictions import outputs_at
from nnsim.viewmodels.canvas.straight_line import before_correction, is_boundary_line, line_of

_MAX_RESIDUALS, _MAX_CURVES = 500, 32


@dataclass(frozen=True)
class OverlayContext:
    """What an overlay is drawn from, and the lists that it adds its drawing to."""

    scale: Scale
    run: Run
    plane: Plane
    playing_fast: bool
    strokes: list[Stroke] = field(default_factory=list)
    labels: list[tuple[QPointF, str]] = field(default_factory=list)
    """Each text with its position in the view box's pixels."""


LegendEntry = tuple[str, str]
"""A line of the canvas's legend: its text and color."""


@dataclass(frozen=True)
class Overlay:
    title: str
    applies: Callable[[Run], bool]
    draw: Callable[[OverlayContext], LegendEntry | None]
    above_points: bool = False
    """Whether it is drawn over the points."""


def _is_curve(run: Run) -> bool:
    return run.points.task == "regression" and run.points.x.shape[1] == 1


def _residual_lines(context: OverlayContext) -> list[Floats]:
    points = context.run.points
    points = points.only(np.flatnonzero(~points.held_out)[:_MAX_RESIDUALS])
    x, y, h = points.x[:, 0], points.y[:, 0], outputs_at(context.run, points.x)[:, 0]
    return list(np.column_stack([x, y, x, h]).reshape(-1, 2, 2))


def _sum_of_squares(run: Run) -> LegendEntry | None:
    score = run.scores.training
    return (f"Σ (h − y)² = {significant(score.sse or 0, 4)}", colors().bad) if score else None


def _residuals(context: OverlayContext) -> LegendEntry | None:
    context.strokes.append(Stroke(_residual_lines(context), colors().bad, 2))
    return _sum_of_squares(context.run)


def _squares(context: OverlayContext) -> LegendEntry | None:
    context.strokes.append(
        Stroke(_residual_lines(context), faded(colors().bad, 0.7), 1.5, style="square")
    )
    return _sum_of_squares(context.run)


@lru_cache(maxsize=1)
def _best_surface(run: Run, plane: Plane) -> DecisionSurface:
    return model_surface(run.problem, curve_parts.optimum(run), plane, high_res=False)


def _best_fit(context: OverlayContext) -> LegendEntry:
    best = _best_surface(context.run, context.plane)
    context.strokes.append(best.stroke(context.scale, colors().good, dashed=True))
    return "the best fit", colors().good


def _true_function(context: OverlayContext) -> LegendEntry:
    curve = curve_parts.true_curve(context.run.points)
    context.strokes.append(Stroke([curve], colors().negative, dashed=True))
    return "the true function", colors().negative_text


def _weighted_parts(context: OverlayContext) -> LegendEntry:
    us, _, x = context.plane.grid(160)
    curves, bias = curve_parts.weighted_parts(context.run, x)
    for index, curve in enumerate(curves.T[:_MAX_CURVES]):
        color = faded(colors().of_class(index), 0.8)
        context.strokes.append(Stroke([np.column_stack([us, curve])], color, 2))
    level = np.column_stack([us, np.full(len(us), bias)])
    context.strokes.append(Stroke([level], colors().muted, 2, dashed=True))
    each = "neuron" if context.run.settings.hidden else "term"
    return f"each {each} times its weight, and the bias", colors().muted


def _first_layer_lines(context: OverlayContext) -> LegendEntry:
    run, (us, vs, x) = context.run, context.plane.grid(48)
    w = run.problem.network(run.state.weights).weights[0][:, :_MAX_CURVES]
    with np.errstate(all="ignore"):
        sums = (w[0] + run.problem.scaled_terms(x) @ w[1:]).reshape(len(vs), len(us), -1)
    lines = [line for s in np.moveaxis(sums, 2, 0) for line in zero_lines(us, vs, s)]
    context.strokes.append(Stroke(lines, faded(colors().accent, 0.7), 2, dashed=True))
    return "s = 0 for each neuron of layer 1", colors().accent


def _weight_vector(context: OverlayContext) -> LegendEntry | None:
    run, scale, strokes, theme = context.run, context.scale, context.strokes, colors()
    w, origin = line_of(run)[1:], np.zeros(2)
    factor, entry = arrow_scale(w, scale), None
    tip = w * factor
    # Replaying a step for every frame would slow fast play, in which no one could follow it.
    before = None if context.playing_fast else before_correction(run)
    if before is not None:
        old = line_of(run, before)[1:] * factor
        previous = model_surface(run.problem, before, context.plane, high_res=False)
        strokes.append(previous.stroke(scale, theme.muted, dashed=True))
        strokes.append(Stroke([np.array([origin, old])], theme.muted, style="arrow"))
        strokes.append(Stroke([np.array([old, tip])], theme.accent, 3.5, style="arrow"))
        entry = "η y x of the wrong point, added to the old w", theme.accent
    strokes.append(Stroke([np.array([origin, tip])], faded(theme.card, 0.8), 7))
    strokes.append(Stroke([np.array([origin, tip])], theme.ink, 3.5, style="arrow"))
    if w.any():
        to_label = QLineF(scale.point(0, 0), scale.point(*tip))
        to_label.setLength(to_label.length() + 28)
        name = "w" if factor == 1 else f"{factor:g} w" if factor > 1 else f"w / {1 / factor:g}"
        context.labels.append((to_label.p2(), name))
    return entry


def _pocket(context: OverlayContext) -> LegendEntry | None:
    run, pocket = context.run, context.run.state.pocket
    if pocket is None or pocket.fewest_wrong == pocket.wrong_now or not pocket.best_weights.any():
        return None
    best = model_surface(run.problem, pocket.best_weights, context.plane, high_res=False)
    context.strokes.append(best.stroke(context.scale, colors().good, dashed=True))
    return f"the best so far: {counted(pocket.fewest_wrong, 'point')} wrong", colors().good


OVERLAYS = {
    "residuals": Overlay("Residuals", _is_curve, _residuals),
    "squares": Overlay("Residuals as squares", _is_curve, _squares),
    "optimum": Overlay(
        "The best fit",
        lambda run: (
            _is_curve(run) and curve_parts.has_exact_optimum(run) and len(run.points) <= 5000
        ),
        _best_fit,
    ),
    "truth": Overlay(
        "The true function", lambda run: _is_curve(run) and bool(run.points.recipe), _true_function
    ),
    "parts": Overlay(
        "The parts of the sum",
        lambda run: _is_curve(run) and run.problem.activations[-1].is_identity,
        _weighted_parts,
    ),
    "lines": Overlay(
        "The first layer's lines", lambda run: bool(run.settings.hidden), _first_layer_lines
    ),
    "arrow": Overlay(
        "The weight vector",
        lambda run: is_boundary_line(run) and not run.points.measured,
        _weight_vector,
        above_points=True,
    ),
    "pocket": Overlay(
        "The pocket's best line", lambda run: run.settings.rule.corrects_mistakes, _pocket
    ),
}
