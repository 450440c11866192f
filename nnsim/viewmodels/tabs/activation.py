"""Which neurons the Activation tab shows, and the sums that they have."""

from dataclasses import dataclass

import numpy as np

from nnsim.data.points import Points
from nnsim.experiment.run import Run
from nnsim.experiment.training.problem import Problem
from nnsim.learning.activations import Activation
from nnsim.learning.arrays import Floats
from nnsim.viewmodels.canvas.plane import subsample
from nnsim.viewmodels.canvas.predictions import forward_pass

_MAX_DOTS = 300


@dataclass(frozen=True, eq=False)
class ShownNeurons:
    layer: int
    neuron: int
    """Both from 1. Neuron 0 is all of the layer's."""
    title: str
    theta: Activation
    points: Points
    sums: Floats
    outputs: Floats
    """One of each for each of the points."""


def curved_layers(problem: Problem) -> list[int]:
    """The layers, from 1, whose θ can be drawn as a curve. Those that bend come first."""
    layers = [n for n, theta in enumerate(problem.activations, start=1) if theta.elementwise]
    return sorted(layers, key=lambda n: problem.activations[n - 1].is_identity)


def layer_title(problem: Problem, layer: int) -> str:
    return "Output" if layer == len(problem.activations) else f"Layer {layer}"


def shown_neurons(run: Run, layer: int, neuron: int) -> ShownNeurons | None:
    """A layer that the run lacks becomes its first, and a neuron all of them."""
    problem, usable = run.problem, curved_layers(run.problem)
    if not usable:
        return None
    layer = layer if layer in usable else usable[0]
    width = problem.shape[layer]
    neuron = neuron if neuron <= width and width > 1 else 0
    points = subsample(run.points, _MAX_DOTS)
    sums, outputs = forward_pass(run, points.x)
    # With all neurons, the points take them in turn: every pair would be too many dots.
    rows = np.arange(len(points))
    if not neuron and len(points) * width <= _MAX_DOTS:
        rows = np.repeat(rows, width)
    columns = np.full(len(rows), neuron - 1) if neuron else np.arange(len(rows)) % width
    which = f", neuron {neuron}" if neuron else f", all {width} neurons" * (width > 1)
    return ShownNeurons(
        layer,
        neuron,
        layer_title(problem, layer) + which,
        problem.activations[layer - 1],
        points.only(rows),
        sums[layer - 1][rows, columns],
        outputs[layer][rows, columns],
    )


def steepest_slope(theta: Activation) -> float:
    s = np.linspace(-40, 40, 801)
    with np.errstate(all="ignore"):
        return float(np.nanmax(theta.slope(s, theta(s))))
