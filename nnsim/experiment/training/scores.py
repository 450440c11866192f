"""How well some weights fit the points. Losses are in the data's units, without penalties."""

import math
from dataclasses import dataclass

import numpy as np

from nnsim._errors import NnsimError
from nnsim.experiment.training.metrics import auc
from nnsim.experiment.training.problem import Problem, Sample
from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.fast.passes import backward, forward, output_sums
from nnsim.learning.network import Network
from nnsim.learning.rules import PointRule

# The size of δ is measured on at most this many training points, evenly spread.
_DELTA_POINTS = 256


@dataclass(frozen=True, eq=False)
class Score:
    count: int
    loss: float
    wrong: Ints | None
    """The ids of the points on the wrong side, for classification."""
    sse: float | None

    @property
    def accuracy(self) -> float | None:
        return None if self.wrong is None else (self.count - len(self.wrong)) / self.count


@dataclass(frozen=True, eq=False)
class Scores:
    training: Score | None
    held_out: Score | None
    delta_sizes: list[float] | None = None
    """Each layer's root mean square δ, if scoring could reuse its forward pass for it."""

    def below(self, ceiling: float) -> bool:
        if self.held_out and not math.isfinite(self.held_out.loss):
            return False
        return not self.training or (
            math.isfinite(self.training.loss) and self.training.loss < ceiling
        )


def measure(problem: Problem, weights: Floats, for_history: bool = False) -> Scores:
    """The history also wants the size of δ. For few points, one forward pass serves both."""
    network, training = problem.network(weights), problem.training
    with np.errstate(all="ignore"):
        held_out = _score(problem, network, problem.held_out)
        few = 0 < len(training) <= _DELTA_POINTS and problem.settings.rule.minimizes_loss
        if not (for_history and few):
            return Scores(_score(problem, network, training), held_out)
        s, x = forward(network, training.x[:, 1:])
        sizes = _sizes(backward(network, problem.loss, s, x, training.y))
        return Scores(_score(problem, network, training, s[-1]), held_out, sizes)


def _score(
    problem: Problem, network: Network, sample: Sample, sums: Floats | None = None
) -> Score | None:
    count = len(sample)
    if count == 0:
        return None
    s = output_sums(network, sample.x[:, 1:]) if sums is None else sums
    theta, y = network.activations[-1], sample.y
    if problem.points.columns.classes:
        loss = float(problem.loss.errors(theta, s, y).sum()) / count
        return Score(count, loss, sample.ids[problem.decisions(s) != sample.labels], None)
    if problem.scaling:
        # Only a target with an identity output is scaled, and there s is h.
        s, y = s * problem.scaling.targets.spread, y * problem.scaling.targets.spread
    miss = theta(s) - y
    loss = float(problem.loss.errors(theta, s, y).sum()) / count
    return Score(count, loss, None, float((miss * miss).sum()))


def score_of_test(problem: Problem, weights: Floats) -> Score | None:
    """None without a test set, or if the model has no finite value at one of its points.

    It is no part of `Scores`, which training, diagnoses and views go by.
    """
    sample = sample_of_test(problem)
    with np.errstate(all="ignore"):
        score = _score(problem, problem.network(weights), sample) if sample else None
    return score if score and math.isfinite(score.loss) else None


def sample_of_test(problem: Problem) -> Sample | None:
    try:
        return None if problem.points.test is None else problem.sample(problem.points.test)
    except NnsimError:  # refusing the model for this would let the test set choose it
        return None


def sums_of(problem: Problem, weights: Floats, sample: Sample) -> Floats:
    """The output layer's s, with a row for each point."""
    with np.errstate(all="ignore"):
        return output_sums(problem.network(weights), sample.x[:, 1:])


def auc_of(problem: Problem, weights: Floats, sample: Sample | None) -> float | None:
    """None unless there are two classes, and the sample has points of both."""
    if not sample or problem.cutoff is None:
        return None
    return auc(sums_of(problem, weights, sample)[:, 0], sample.labels == 1)


def r_squared(problem: Problem, sse: float) -> float | None:
    """The share of the training targets' variance that is explained, if they vary at all."""
    y = problem.points.y[~problem.points.held_out]
    total = float(((y - y.mean(axis=0)) ** 2).sum())
    return 1 - sse / total if np.ptp(y, axis=0).any() and total > 0 else None


def deltas_of(problem: Problem, weights: Floats, sample: Sample) -> list[Floats]:
    """δ for each layer, with a row for each point."""
    network, rule = problem.network(weights), problem.settings.rule
    with np.errstate(all="ignore"):
        s, x = forward(network, sample.x[:, 1:])
        if isinstance(rule, PointRule):
            return [rule.delta(s[0], sample.labels)]
        return backward(network, problem.loss, s, x, sample.y)


def delta_sizes(problem: Problem, weights: Floats) -> list[float]:
    """The root mean square of δ in each layer."""
    stride = -(-len(problem.training) // _DELTA_POINTS)
    sample = problem.training if stride == 1 else problem.training.take(slice(None, None, stride))
    with np.errstate(all="ignore"):
        return _sizes(deltas_of(problem, weights, sample))


def _sizes(deltas: list[Floats]) -> list[float]:
    flat = (d.ravel("K") for d in deltas)
    return [math.sqrt(d.dot(d) / d.size) for d in flat]
