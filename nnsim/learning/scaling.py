"""Standard scaling of terms and targets, and folding it into the weights."""

from dataclasses import dataclass

import numpy as np

from nnsim.learning.arrays import Floats


@dataclass(frozen=True, eq=False)
class Standardizer:
    """Maps each column v to (v − center) / spread."""

    center: Floats
    spread: Floats

    @staticmethod
    def of(values: Floats, centered: bool) -> "Standardizer":
        if len(values) == 0:
            return Standardizer.unit(values.shape[1])
        mean, spread = values.mean(axis=0), values.std(axis=0)
        # A constant column has no spread, apart from rounding. It is divided by its size instead.
        constant = spread <= 1e-13 * np.abs(mean)
        spread = np.where(constant, np.maximum(1.0, np.abs(mean)), spread)
        return Standardizer(mean if centered else np.zeros_like(mean), spread)

    @staticmethod
    def unit(columns: int) -> "Standardizer":
        return Standardizer(np.zeros(columns), np.ones(columns))

    def apply(self, values: Floats) -> Floats:
        return (values - self.center) / self.spread

    def undo(self, values: Floats) -> Floats:
        return values * self.spread + self.center


@dataclass(frozen=True, eq=False)
class Scaling:
    terms: Standardizer
    targets: Standardizer

    def to_data_units(self, weights: list[Floats]) -> list[Floats]:
        """Weights that compute from raw terms what these compute from scaled ones."""
        weights = [w.copy() for w in weights]
        first, last = weights[0], weights[-1]
        first[1:] /= self.terms.spread[:, None]
        first[0] -= self.terms.center @ first[1:]
        last *= self.targets.spread
        last[0] += self.targets.center
        return weights

    def from_data_units(self, weights: list[Floats]) -> list[Floats]:
        weights = [w.copy() for w in weights]
        first, last = weights[0], weights[-1]
        last[0] -= self.targets.center
        last /= self.targets.spread
        first[0] += self.terms.center @ first[1:]
        first[1:] *= self.terms.spread[:, None]
        return weights
