"""What the model on screen predicts, for any inputs."""

import numpy as np

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.network import forward


def forward_pass(run: Run, x: Floats) -> tuple[list[Floats], list[Floats]]:
    """Each layer's s and x, in scaled units, for rows of inputs in the data's units."""
    with np.errstate(all="ignore"):
        return forward(run.problem.network(run.state.weights), run.problem.scaled_terms(x))


def outputs_at(run: Run, x: Floats) -> Floats:
    """h for rows of inputs, both in the data's units."""
    return run.problem.outputs(run.problem.output_sums(run.state.weights, x))


def misclassified_ids(run: Run) -> Ints:
    """Those of held-out points come first."""
    scores = filter(None, (run.scores.held_out, run.scores.training))
    wrong = [score.wrong for score in scores if score.wrong is not None]
    return np.concatenate([run.points.ids[:0], *wrong])
