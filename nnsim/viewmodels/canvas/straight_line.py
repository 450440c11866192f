"""Models that are one line on the canvas, and so can be set by dragging it."""

import numpy as np

from nnsim.experiment.playback import seek
from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats

_MAX_REPLAYED_POINTS = 5000


def is_single_neuron(run: Run, inputs: int) -> bool:
    """One neuron, fed by that many inputs as they are."""
    terms = [term.text for term in run.problem.terms]
    named = [f"x{i + 1}" for i in range(inputs)]
    return run.points.x.shape[1] == inputs and terms == named and run.problem.shape[1:] == (1,)


def is_fitted_line(run: Run) -> bool:
    straight = run.problem.activations[-1].is_identity
    return run.points.task == "regression" and straight and is_single_neuron(run, 1)


def is_boundary_line(run: Run) -> bool:
    return run.points.task == "classification" and is_single_neuron(run, 2)


def line_of(run: Run, weights: Floats | None = None) -> Floats:
    """The bias, then the other weights, in the data's units."""
    chosen = run.state.weights if weights is None else weights
    return run.problem.weights_in_data_units(chosen)[0][:, 0]


def weights_for(run: Run, line: Floats) -> Floats:
    """The reverse of `line_of`."""
    scaling, layers = run.problem.scaling, [np.array(line, dtype=np.float64)[:, None]]
    return (scaling.from_data_units(layers) if scaling else layers)[0].ravel()


def before_correction(run: Run) -> Floats | None:
    """The perceptron's weights before the step on screen, if that step was a correction."""
    step, entries_until = run.state.step, run.experiment.entries_until
    edited = entries_until(step) != entries_until(step - 1)
    if not run.settings.rule.corrects_mistakes or not step or edited:
        return None
    if len(run.points) > _MAX_REPLAYED_POINTS:
        return None
    before = seek(run, step - 1).state
    return before.weights if before.updates < run.state.updates else None
