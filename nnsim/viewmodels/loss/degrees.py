"""The exact fit's losses at each degree."""

import math
from dataclasses import replace

import numpy as np

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.experiment.experiment import set_up
from nnsim.experiment.training.problem import Problem
from nnsim.experiment.training.scores import measure
from nnsim.learning.arrays import Floats

_MAX_WORK = 3e7
"""Points times the square of the terms, which is what a fit costs."""


def losses_by_degree(problem: Problem) -> Floats:
    """Rows of degree, training loss and held-out loss, up to where every point is hit."""
    points, count, rows = problem.points, problem.training_count, []
    for degree in range(limits.DEGREE + 1 if count else 0):
        terms = math.comb(points.x.shape[1] + degree, degree)
        if (terms > count and degree > problem.settings.degree) or count * terms**2 > _MAX_WORK:
            break
        settings = replace(problem.settings, degree=degree, terms=(), solver="exact", init="zero")
        try:
            fitted = set_up(points, settings)
            scores = measure(fitted.problem_at(0), fitted.weights)
        except NnsimError:
            break  # the powers have outgrown the numbers
        rows.append(
            [degree, *(s.loss if s else np.nan for s in (scores.training, scores.held_out))]
        )
    return np.array(rows).reshape(-1, 3)
