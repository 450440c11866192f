"""What can be drawn over the model, on request. Each says when it applies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF

from nnsim.experiment.run import Run
from nnsim.teaching.numbers import counted, significant
from nnsim.ui.plotting.decision_surface import DecisionSurface, model_surface
from nnsim.ui.plotting.painting import draw_arrow, draw_box, draw_pill, pen, pill_box, stroke
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.theme import colors, faded, font
from nnsim.ui.views.canvas.handles import arrow_scale
from nnsim.viewmodels.canvas import curve_parts
from nnsim.viewmodels.canvas.model_grid import zero_lines
from nnsim.viewmodels.canvas.plane import Plane
from nnsim.viewmodels.canvas.straight_line import before_correction, is_boundary_line, line_of

_MOST_RESIDUALS, _MOST_CURVES = 500, 32


@dataclass(frozen=True)
class Easel:
    painter: QPainter
    scale: Scale
    run: Run
    plane: Plane
    playing_fast: bool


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


def _misses(easel: Easel) -> list[QLineF]:
    problem, points = easel.run.problem, easel.run.points
    points = points.only(np.flatnonzero(~points.held_out)[:_MOST_RESIDUALS])
    h = problem.outputs(problem.output_sums(easel.run.state.weights, points.x))[:, 0]
    ends = zip(points.x[:, 0].tolist(), points.y[:, 0].tolist(), h.tolist(), strict=True)
    return [QLineF(easel.scale.point(x, y), easel.scale.point(x, fit)) for x, y, fit in ends]


def _sum_of_squares(run: Run) -> Key | None:
    score = run.scores.training
    return (f"Σ (h − y)² = {significant(score.sse or 0, 4)}", colors().bad) if score else None


def _residuals(easel: Easel) -> Key | None:
    easel.painter.setPen(pen(colors().bad, 2))
    easel.painter.drawLines(_misses(easel))
    return _sum_of_squares(easel.run)


def _squares(easel: Easel) -> Key | None:
    for miss in _misses(easel):
        square = QRectF(miss.p1(), miss.p2() + QPointF(miss.dy(), 0)).normalized()
        draw_box(easel.painter, square, faded(colors().bad, 0.13), faded(colors().bad, 0.7), 1.5, 0)
    return _sum_of_squares(easel.run)


@lru_cache(maxsize=1)
def _best_surface(run: Run, plane: Plane) -> DecisionSurface:
    return model_surface(run.problem, curve_parts.optimum(run), plane, fine=False)


def _best_fit(easel: Easel) -> Key:
    _best_surface(easel.run, easel.plane).draw_lines(
        easel.painter, easel.scale, colors().good, dashed=True
    )
    return "the best fit", colors().good


def _truth(easel: Easel) -> Key:
    curve = curve_parts.true_curve(easel.run.points)
    stroke(easel.painter, easel.scale.curves(*curve.T), colors().negative, 2.5, dashed=True)
    return "the true function", colors().negative_text


def _parts(easel: Easel) -> Key:
    us, _, x = easel.plane.grid(160)
    curves, bias = curve_parts.weighted_parts(easel.run, x)
    for index, curve in enumerate(curves.T[:_MOST_CURVES]):
        stroke(
            easel.painter, easel.scale.curves(us, curve), faded(colors().of_class(index), 0.8), 2
        )
    stroke(
        easel.painter,
        easel.scale.curves(us, np.full(len(us), bias)),
        colors().muted,
        2,
        dashed=True,
    )
    each = "neuron" if easel.run.settings.hidden else "term"
    return f"each {each} times its weight, and the bias", colors().muted


def _first_lines(easel: Easel) -> Key:
    run, (us, vs, x) = easel.run, easel.plane.grid(48)
    w = run.problem.network(run.state.weights).weights[0][:, :_MOST_CURVES]
    with np.errstate(all="ignore"):
        sums = (w[0] + run.problem.scaled_terms(x) @ w[1:]).reshape(len(vs), len(us), -1)
    for s in np.moveaxis(sums, 2, 0):
        for line in zero_lines(us, vs, s):
            stroke(
                easel.painter,
                easel.scale.curves(*line.T),
                faded(colors().focus, 0.7),
                2,
                dashed=True,
            )
    return "s = 0 for each neuron of layer 1", colors().focus


def _arrow(easel: Easel) -> Key | None:
    run, scale, painter, theme = easel.run, easel.scale, easel.painter, colors()
    w, origin = line_of(run)[1:], scale.point(0, 0)
    factor, key = arrow_scale(w, scale), None
    tip, face = scale.point(*(w * factor)), font(15, bold=True)
    # Replaying a step for every frame would slow fast play, in which no one could follow it.
    before = None if easel.playing_fast else before_correction(run)
    if before is not None:
        old = scale.point(*(line_of(run, before)[1:] * factor))
        ghost = model_surface(run.problem, before, easel.plane, fine=False)
        ghost.draw_lines(painter, scale, theme.muted, dashed=True)
        draw_arrow(painter, origin, old, theme.muted, 2.5)
        draw_arrow(painter, old, tip, theme.focus, 3.5)
        key = "η y x of the wrong point, added to the old w", theme.focus
    stroke(painter, [QPolygonF([origin, tip])], faded(theme.card, 0.8), 7)
    draw_arrow(painter, origin, tip, theme.ink, 3.5)
    if w.any():
        beyond = QLineF(origin, tip)
        beyond.setLength(beyond.length() + 28)
        name = "w" if factor == 1 else f"{factor:g} w" if factor > 1 else f"w / {1 / factor:g}"
        draw_pill(painter, pill_box(beyond.p2(), name, face), name, face)
    return key


def _pocket(easel: Easel) -> Key | None:
    run, pocket = easel.run, easel.run.state.pocket
    if pocket is None or pocket.fewest_wrong == pocket.wrong_now or not pocket.best_weights.any():
        return None
    best = model_surface(run.problem, pocket.best_weights, easel.plane, fine=False)
    best.draw_lines(easel.painter, easel.scale, colors().good, dashed=True)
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
        lambda run: _is_curve(run) and run.settings.output_activation == "identity",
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
        "The pocket's best line", lambda run: run.settings.rule == "perceptron", _pocket
    ),
}
