"""Warnings about data that is thin or unsuited."""

import numpy as np

from nnsim.experiment.run import Run
from nnsim.experiment.training.problem import Problem
from nnsim.teaching.diagnostics.separability import POOR_ERROR_RATE, needs_more_than_a_line


def data_warning(run: Run) -> str | None:
    points, problem = run.points, run.problem
    count = problem.training_count
    if count == 0:
        return None
    x, y = points.x[~points.held_out], points.y[~points.held_out]
    if count == 1:
        return "There is only one point to train on, so many fits are equally good."
    if not np.ptp(x, axis=0).any():
        return "All the training points have the same inputs, so the model cannot tell them apart."
    if points.task == "classification" and not np.ptp(y):
        return "All the training points are of one class, so there is no boundary to learn."
    weights = len(problem.terms) + run.settings.trains_biases
    if not run.settings.rule.takes_steps and not run.experiment.unique:
        return (
            f"These {count:,} points do not settle all {weights:,} weights. The fit is not unique: "
            "this is the one with the smallest weights."
        )
    if weights > count and not (run.settings.hidden or run.settings.l2):
        return f"There are {weights:,} weights but only {count:,} points, so the fit is not unique."
    return _beyond_an_exact_line(run)


def _beyond_an_exact_line(run: Run) -> str | None:
    """For an exact fit. A model that trains by steps gets this as a diagnosis, after training."""
    score = run.scores.training
    solved = not run.settings.rule.takes_steps and run.status == "converged"
    if not (solved and score and score.wrong is not None):
        return None
    if len(score.wrong) <= POOR_ERROR_RATE * score.count or not needs_more_than_a_line(run.problem):
        return None
    return (
        f"{no_line_sentence(run.problem)}: {len(score.wrong):,} of {score.count:,} are on the "
        "wrong side. Add terms, or choose mlp."
    )


def no_line_sentence(problem: Problem) -> str:
    """With other terms than the inputs, the model's line is a curve on the canvas."""
    plain = not problem.settings.terms and problem.settings.degree == 1
    return "No line separates these points" + ("" if plain else " in the model's terms")
