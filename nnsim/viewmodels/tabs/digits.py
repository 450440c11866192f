"""What a model makes of 8 × 8 images."""

from dataclasses import dataclass

import numpy as np

from nnsim.data.points import Points
from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.weights import layers_of
from nnsim.teaching.names import class_names
from nnsim.viewmodels.canvas.plane import subsample
from nnsim.viewmodels.canvas.predictions import misclassified_ids
from nnsim.viewmodels.tabs.handwriting import FULL, SIDE

_ROWS_CHECKED = 100
FAVORITES = 30


def are_digits(points: Points) -> bool:
    """Whether the inputs are 64 pixels in 16 steps of ink. A few may have been edited."""
    if len(points.columns.inputs) != SIDE * SIDE or not len(points):
        return False
    if not (points.columns.classes or points.are_own_targets):
        return False
    x = points.x[:_ROWS_CHECKED] * ink_scale(points)
    return bool(((x >= 0) & (x <= FULL) & (x == x.round())).mean() > 0.95 and x.max() > FULL / 2)


def ink_scale(points: Points) -> float:
    """The factor that takes a pixel to 0…16. An autoencoder's pixels may run from 0 to 1."""
    return FULL if points.are_own_targets and points.x[:_ROWS_CHECKED].max() <= 1 else 1


def has_random_start(run: Run) -> bool:
    """Whether the weights of layer 1 hold more than what training has put there.

    Training only adds to the start. It soon fits the examples, and then stops, long before it has
    outgrown random weights. So their image is mostly speckle, and that of their change is not.
    """
    start = layers_of(run.experiment.weights, run.problem.shape)[0][1:]
    return run.settings.rule.takes_steps and bool(start.any())


def favorite_images(run: Run) -> Floats:
    """For each neuron of layer 1, the mean of the training examples with the largest sums s."""
    x = subsample(run.points.only(~run.points.held_out), 2000).x
    with np.errstate(all="ignore"):
        s = run.problem.scaled_terms(x) @ layers_of(run.state.weights, run.problem.shape)[0][1:]
    if not len(x):
        return np.zeros((s.shape[1], SIDE * SIDE))
    images: Floats = x[np.argsort(-s, axis=0, kind="stable")[:FAVORITES]].mean(axis=0)
    images[np.ptp(s, axis=0) == 0] = 0  # with equal sums, none is a favorite
    return images


def weight_images(run: Run, learned_only: bool = False) -> Floats:
    """For each neuron of layer 1, its weight from each pixel, or that weight's change since step 0.

    They are in scaled units: in the data's, pixels that are almost always blank would drown the
    rest. A pixel that is no term of the model has weight 0.
    """
    weights = run.state.weights - run.experiment.weights if learned_only else run.state.weights
    layer = layers_of(weights, run.problem.shape)[0]
    rows = {term.text: i for i, term in enumerate(run.problem.terms, start=1)}
    padded = np.vstack([layer, np.zeros(layer.shape[1])])
    return padded[[rows.get(f"x{i + 1}", -1) for i in range(SIDE * SIDE)]].T.reshape(-1, SIDE, SIDE)


def misread_rows(run: Run) -> Ints:
    """The rows of the points that the model gets wrong, held-out ones first."""
    return np.searchsorted(run.points.ids, misclassified_ids(run))


@dataclass(frozen=True, eq=False)
class DigitPrediction:
    label: int
    outputs: Floats
    shares: Floats
    """How far each output is on the way from its low target to its high one."""


def predict_digit(run: Run, pixels: Floats) -> DigitPrediction | None:
    """None if a term has no value for these pixels."""
    s = run.problem.output_sums(run.state.weights, pixels[None])
    if not np.isfinite(s).all():
        return None
    h, low = run.problem.outputs(s)[0], run.problem.activations[-1].low
    return DigitPrediction(int(run.problem.labels(s)[0]), h, ((h - low) / (1 - low)).clip(0, 1))


def output_names(run: Run) -> list[str]:
    """A single output stands for the high class."""
    return class_names(run)[-run.points.outputs :]
