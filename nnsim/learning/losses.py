"""The error e on one point, and the output layer's δ = ∂e/∂s that follows from it.

Arrays have a row for each point and a column for each output.
"""

from dataclasses import dataclass

import numpy as np

from nnsim.learning.activations import Activation
from nnsim.learning.arrays import Floats


@dataclass(frozen=True)
class SquaredError:
    """e = factor · Σⱼ (hⱼ − yⱼ)²."""

    factor: float

    def errors(self, theta: Activation, s: Floats, y: Floats) -> Floats:
        miss = theta(s) - y
        miss *= miss
        errors: Floats = self.factor * (miss[:, 0] if miss.shape[1] == 1 else miss.sum(axis=1))
        return errors

    def delta(self, theta: Activation, h: Floats, y: Floats) -> Floats:
        by_h = 2 * self.factor * (h - y)
        if theta.name == "softmax":
            # Every output moves with every s: ∂hₖ/∂sⱼ = hₖ ([j = k] − hⱼ).
            delta: Floats = h * (by_h - (by_h * h).sum(axis=1, keepdims=True))
            return delta
        return by_h * theta.slope(h)


@dataclass(frozen=True)
class CrossEntropy:
    """e = −Σⱼ yⱼ ln hⱼ for softmax; each sigmoid also adds −(1 − yⱼ) ln(1 − hⱼ)."""

    def errors(self, theta: Activation, s: Floats, y: Floats) -> Floats:
        # The logarithms are taken from s, because h rounds to 0 or 1 long before they overflow.
        if theta.name == "softmax":
            gap = s - s.max(axis=1, keepdims=True)
            parts = y * (np.log(np.exp(gap).sum(axis=1, keepdims=True)) - gap)
        else:
            ks = theta.steepness * s
            parts = y * np.logaddexp(0, -ks) + (1 - y) * np.logaddexp(0, ks)
        errors: Floats = parts.sum(axis=1)
        return errors

    def delta(self, theta: Activation, h: Floats, y: Floats) -> Floats:
        """The slope of θ cancels against the slope of the logarithm."""
        return theta.steepness * (h - y)


Loss = SquaredError | CrossEntropy

LOSSES: dict[str, Loss] = {
    "squared": SquaredError(1.0),
    "half-squared": SquaredError(0.5),
    "cross-entropy": CrossEntropy(),
}
