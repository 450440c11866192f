"""A fitted curve, taken apart and set beside other curves."""

from collections.abc import Callable

import numpy as np

from nnsim.data.generators import data_set_of
from nnsim.data.points import Points
from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.experiment.training import exact_fit
from nnsim.learning.arrays import Floats
from nnsim.viewmodels.canvas.model_grid import zero_lines
from nnsim.viewmodels.canvas.plane import Plane
from nnsim.viewmodels.canvas.predictions import forward_pass


def weighted_parts(run: Run, x: Floats) -> tuple[Floats, float]:
    """A column for each term or last hidden neuron times its weight, and the bias.

    They are in the data's units, and add up to the output's s.
    """
    problem, weights = run.problem, run.state.weights
    last = problem.weights_in_data_units(weights)[-1][:, 0]
    last_inputs = forward_pass(run, x)[1][-2]
    with np.errstate(all="ignore"):
        if problem.scaling and not run.settings.hidden:
            last_inputs = problem.scaling.terms.undo(last_inputs)
        return last_inputs * last[1:], float(last[0])


def true_function(points: Points) -> Callable[[Floats], Floats] | None:
    """What generated the points, for rows of any inputs. For classes, its sign is the class."""
    truth = data_set_of(points.recipe).truth if points.recipe else None
    return truth.f if truth else None


def true_lines(points: Points, plane: Plane) -> list[Floats]:
    """Its curve across the plane. With classes or more inputs, the lines on which it is 0."""
    f = true_function(points)
    assert f is not None
    us, vs, x = plane.grid(400 if plane.up is None else 120)
    with np.errstate(all="ignore"):
        y = f(x)
    if plane.up is None and points.task == "regression":
        return [np.column_stack([us, np.where(np.isfinite(y), y, np.nan)])]
    return zero_lines(us, vs, y.reshape(len(vs), len(us)))


def without_last_point(run: Run) -> Run:
    """The exact fit to all but the newest point, which shows how far that point has moved it."""
    fewer = changes.restart(run, run.points.only(np.arange(len(run.points) - 1)))
    return changes.set_weights(fewer, optimum(fewer))


def has_exact_optimum(run: Run) -> bool:
    s = run.settings
    quadratic = run.problem.loss.is_squared and run.problem.activations[-1].is_identity
    return quadratic and not s.hidden and not s.l1 and run.problem.training_count > 0


def optimum(run: Run) -> Floats:
    return exact_fit.solve(
        run.problem, run.problem.network(run.state.weights).weights[0][0]
    ).weights
