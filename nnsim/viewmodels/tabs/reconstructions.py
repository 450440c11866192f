"""What an autoencoder makes of some of its points: each one's input, code and output."""

from dataclasses import dataclass

import numpy as np

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats, Ints
from nnsim.viewmodels.canvas.predictions import forward_pass, outputs_at


@dataclass(frozen=True, eq=False)
class LayerValues:
    """One layer's values, with a row for each point."""

    title: str
    values: Floats
    shades: Floats
    """The values from 0, the least, to 1."""


@dataclass(frozen=True, eq=False)
class Reconstructions:
    ids: Ints
    layers: list[LayerValues]
    """The input, the narrowest hidden layer if there is one, and the output."""


def reconstructions(run: Run, ids: Ints, x: Floats) -> Reconstructions:
    """Of the points with those ids and inputs."""
    points, hidden = run.points, run.problem.shape[1:-1]
    # Each input has a scale of its own, unless all lie between 0 and 1, as pixels and bits do.
    low, high = points.x.min(axis=0, initial=np.inf), points.x.max(axis=0, initial=-np.inf)
    if low.min() >= 0 and high.max() <= 1:
        low, high = np.zeros_like(low), np.ones_like(high)
    layers = [_shaded("Input", x, low, high), _shaded("Output", outputs_at(run, x), low, high)]
    if hidden:
        layer = int(np.argmin(hidden))
        code, bounds = forward_pass(run, x)[1][layer + 1], run.problem.activations[layer].bounds
        reached, bounds = np.nan_to_num(code), bounds or (-np.inf, np.inf)
        least = bounds[0] if np.isfinite(bounds[0]) else reached.min(initial=0)
        most = bounds[1] if np.isfinite(bounds[1]) else reached.max(initial=1)
        layers.insert(1, _shaded("Code", code, np.array(least), np.array(most)))
    return Reconstructions(ids, layers)


def _shaded(title: str, values: Floats, low: Floats, high: Floats) -> LayerValues:
    with np.errstate(all="ignore"):
        shades = (values - low) / np.where(high > low, high - low, 1)
    return LayerValues(title, values, np.nan_to_num(shades).clip(0, 1))
