"""A fitted curve, taken apart and set beside other curves."""

from dataclasses import replace

import numpy as np

from nnsim.data.generators import generate
from nnsim.data.points import Points
from nnsim.experiment.run import Run
from nnsim.experiment.training import exact_fit
from nnsim.learning.arrays import Floats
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


def true_curve(points: Points) -> Floats:
    """Rows (x, y) of the curve that generated the points."""
    assert points.recipe is not None
    clean = generate(replace(points.recipe, count=300, noise=0.0))
    return np.column_stack([clean.x[:, 0], clean.y[:, 0]])


def has_exact_optimum(run: Run) -> bool:
    s = run.settings
    quadratic = run.problem.loss.is_squared and run.problem.activations[-1].is_identity
    return quadratic and not s.hidden and not s.l1 and run.problem.training_count > 0


def optimum(run: Run) -> Floats:
    return exact_fit.solve(
        run.problem, run.problem.network(run.state.weights).weights[0][0]
    ).weights
