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
from nnsim.viewmodels.canvas.probe import outputs_at
from nnsim.viewmodels.canvas.straight_line import before_correction, is_boundary_line, line_of

_MOST_RESIDUALS, _MOST_CURVES = 500, 32


@dataclass(frozen=True)
class Easel:
    """What an overlay is drawn from, and the lists that it adds its drawing to."""

    scale: Scale
    run: Run
    plane: Plane
    playing_fast: bool
    strokes: list[Stroke] = field(default_factory=list)
    labels: list[tuple[QPointF, str]] = field(default_factory=list)
    """Each at a pixel of the box."""


Key = tuple[str, str]
"""A line of the canvas's key: its text and color."""


@dataclass(frozen=True)
class Overlay:
    title: str
    applies: Callable[[Run], bool]
    draw: Callable[[Easel], Key | None]
    over: bool = False
    """Whether it is drawn over the points."""


def _is_curve(run: Run) -> bool:
    return run.points.task == "regression" and run.points.x.shape[1] == 1


def _misses(easel: Easel) -> list[Floats]:
    points = easel.run.points
    points = points.only(np.flatnonzero(~points.held_out)[:_MOST_RESIDUALS])
    x, y, h = points.x[:, 0], points.y[:, 0], outputs_at(easel.run, points.x)[:, 0]
    return list(np.column_stack([x, y, x, h]).reshape(-1, 2, 2))


def _sum_of_squares(run: Run) -> Key | None:
    score = run.scores.training
    return (f"Σ (h − y)² = {significant(score.sse or 0, 4)}", colors().bad) if score else None


def _residuals(easel: Easel) -> Key | None:
    easel.strokes.append(Stroke(_misses(easel), colors().bad, 2))
    return _sum_of_squares(easel.run)


def _squares(easel: Easel) -> Key | None:
    easel.strokes.append(Stroke(_misses(easel), faded(colors().bad, 0.7), 1.5, style="square"))
    return _sum_of_squares(easel.run)


@lru_cache(maxsize=1)
def _best_surface(run: Run, plane: Plane) -> DecisionSurface:
    return model_surface(run.problem, curve_parts.optimum(run), plane, fine=False)


def _best_fit(easel: Easel) -> Key:
    best = _best_surface(easel.run, easel.plane)
    easel.strokes.append(best.stroke(easel.scale, colors().good, dashed=True))
    return "the best fit", colors().good


def _truth(easel: Easel) -> Key:
    curve = curve_parts.true_curve(easel.run.points)
    easel.strokes.append(Stroke([curve], colors().negative, dashed=True))
    return "the true function", colors().negative_text


def _parts(easel: Easel) -> Key:
    us, _, x = easel.plane.grid(160)
    curves, bias = curve_parts.weighted_parts(easel.run, x)
    for index, curve in enumerate(curves.T[:_MOST_CURVES]):
        color = faded(colors().of_class(index), 0.8)
        easel.strokes.append(Stroke([np.column_stack([us, curve])], color, 2))
    level = np.column_stack([us, np.full(len(us), bias)])
    easel.strokes.append(Stroke([level], colors().muted, 2, dashed=True))
    each = "neuron" if easel.run.settings.hidden else "term"
    return f"each {each} times its weight, and the bias", colors().muted


def _first_lines(easel: Easel) -> Key:
    run, (us, vs, x) = easel.run, easel.plane.grid(48)
    w = run.problem.network(run.state.weights).weights[0][:, :_MOST_CURVES]
    with np.errstate(all="ignore"):
        sums = (w[0] + run.problem.scaled_terms(x) @ w[1:]).reshape(len(vs), len(us), -1)
    lines = [line for s in np.moveaxis(sums, 2, 0) for line in zero_lines(us, vs, s)]
    easel.strokes.append(Stroke(lines, faded(colors().focus, 0.7), 2, dashed=True))
    return "s = 0 for each neuron of layer 1", colors().focus


def _arrow(easel: Easel) -> Key | None:
    run, scale, strokes, theme = easel.run, easel.scale, easel.strokes, colors()
    w, origin = line_of(run)[1:], np.zeros(2)
    factor, key = arrow_scale(w, scale), None
    tip = w * factor
    # Replaying a step for every frame would slow fast play, in which no one could follow it.
    before = None if easel.playing_fast else before_correction(run)
    if before is not None:
        old = line_of(run, before)[1:] * factor
        ghost = model_surface(run.problem, before, easel.plane, fine=False)
        strokes.append(ghost.stroke(scale, theme.muted, dashed=True))
        strokes.append(Stroke([np.array([origin, old])], theme.muted, style="arrow"))
        strokes.append(Stroke([np.array([old, tip])], theme.focus, 3.5, style="arrow"))
        key = "η y x of the wrong point, added to the old w", theme.focus
    strokes.append(Stroke([np.array([origin, tip])], faded(theme.card, 0.8), 7))
    strokes.append(Stroke([np.array([origin, tip])], theme.ink, 3.5, style="arrow"))
    if w.any():
        beyond = QLineF(scale.point(0, 0), scale.point(*tip))
        beyond.setLength(beyond.length() + 28)
        name = "w" if factor == 1 else f"{factor:g} w" if factor > 1 else f"w / {1 / factor:g}"
        easel.labels.append((beyond.p2(), name))
    return key


def _pocket(easel: Easel) -> Key | None:
    run, pocket = easel.run, easel.run.state.pocket
    if pocket is None or pocket.fewest_wrong == pocket.wrong_now or not pocket.best_weights.any():
        return None
    best = model_surface(run.problem, pocket.best_weights, easel.plane, fine=False)
    easel.strokes.append(best.stroke(easel.scale, colors().good, dashed=True))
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
        "The true function", lambda run: _is_curve(run) and bool(run.points.recipe), _truth
    ),
    "parts": Overlay(
        "The parts of the sum",
        lambda run: _is_curve(run) and run.problem.activations[-1].is_identity,
        _parts,
    ),
    "lines": Overlay(
        "The first layer's lines", lambda run: bool(run.settings.hidden), _first_lines
    ),
    "arrow": Overlay(
        "The weight vector",
        lambda run: is_boundary_line(run) and not run.points.measured,
        _arrow,
        over=True,
    ),
    "pocket": Overlay(
        "The pocket's best line", lambda run: run.settings.rule.corrects_mistakes, _pocket
    ),
}
