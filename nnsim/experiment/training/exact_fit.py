"""The exact solver: poses a problem as least squares."""

import numpy as np

from nnsim import _progress as progress
from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats
from nnsim.learning.exact.double_double import product_error
from nnsim.learning.exact.least_squares import ACTIVITY, Fit, least_squares

_ROWS_PER_CHUNK = 4096


def solve(problem: Problem, biases: Floats) -> Fit:
    """The best weights, flat. `biases` are kept if the settings do not let them move."""
    settings, loss = problem.settings, problem.loss
    assert loss.is_squared
    a, y = problem.training.x, problem.training.y
    a_low = np.zeros_like(a)
    if problem.scaling is None:
        inputs = problem.points.x[~problem.points.held_out]
        with progress.part(0, 0.4):
            for start in progress.tracked(ACTIVITY, range(0, len(a), _ROWS_PER_CHUNK)):
                rows = slice(start, start + _ROWS_PER_CHUNK)
                for column, term in enumerate(problem.terms, start=1):
                    if term.factors:
                        a_low[rows, column] = product_error(inputs[rows], term.factors)
    # factor · Σ(h − y)² / n + λ₂ Σw² is least where Σ(h − y)² + (n λ₂ / factor) Σw² is.
    ridge = np.full(a.shape[1], len(a) * settings.l2 / loss.factor)
    ridge[0] = 0
    with np.errstate(all="ignore"), progress.part(0.4, 1):
        if settings.trains_biases:
            fit = least_squares(a, y, ridge, a_low)
            return Fit(fit.weights.ravel(), fit.unique)
        fit = least_squares(a[:, 1:], y - biases, ridge[1:], a_low[:, 1:])
    return Fit(np.vstack([biases, fit.weights]).ravel(), fit.unique)
