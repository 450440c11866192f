"""What a study has found so far: for each run, and for each cell of runs."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from nnsim.learning.arrays import Floats
from nnsim.learning.scaling import Scaling

RunStatus = Literal["waiting", "training", "stopped", "converged", "diverged"]
SCORES = ("loss", "accuracy", "validation_loss", "validation_accuracy")

_NO_CURVE = np.empty((0, 3))


@dataclass(frozen=True, eq=False, slots=True)
class StudyRun:
    """One run as far as it is trained. It is the same object for as long as it does not change."""

    number: int
    status: RunStatus = "waiting"
    epochs: int = 0
    weights: Floats | None = None
    """Flat, and in the units of `scaling`. A run that diverged keeps its last good ones."""
    scaling: Scaling | None = None
    loss: float | None = None
    accuracy: float | None = None
    validation_loss: float | None = None
    validation_accuracy: float | None = None
    curve: Floats = field(default_factory=lambda: _NO_CURVE)
    """Rows of epoch, loss and validation loss, which is NaN if nothing is held out."""
    path: Floats | None = None
    """In a study of few runs: rows of the epoch with its fraction, followed by the weights."""
    error: str = ""
    """Why it could not even start. It then counts as diverged, and has no weights."""

    @property
    def finished(self) -> bool:
        return self.status not in ("waiting", "training")

    @property
    def counts(self) -> bool:
        """Whether it is in its cell's means: it has begun, and has not diverged."""
        return self.status not in ("waiting", "diverged")


@dataclass(frozen=True, eq=False)
class Spread:
    """How some fits vary around their mean, on a fixed set of inputs."""

    count: int
    mean: Floats
    """ḡ[input, output]"""
    squares: float
    """Σ over the fits of the mean over the inputs of |g − ḡ|²."""

    @staticmethod
    def of(fits: Floats) -> "Spread":
        mean = fits.mean(axis=0)
        return Spread(len(fits), mean, float(((fits - mean) ** 2).sum()) / len(mean))

    def joined(self, other: "Spread") -> "Spread":
        """The spread of both sets of fits, without going back to either (Chan's formula)."""
        count, gap = self.count + other.count, other.mean - self.mean
        between = float((gap**2).sum()) / len(gap) * self.count * other.count / count
        mean = self.mean + gap * (other.count / count)
        return Spread(count, mean, self.squares + other.squares + between)


@dataclass(frozen=True, eq=False)
class Cell:
    """One combination of the varied values. A figure that does not apply, or not yet, is None."""

    settings: dict[str, Any]
    runs: tuple[StudyRun, ...]
    spread: Spread | None = None
    """With resamples, of the fits that are finished and have not diverged."""
    bias2: float | None = None
    noise: float | None = None
    gathered: int = 0
    """How many of the first runs `spread` has taken account of."""

    @cached_property
    def finished(self) -> bool:
        return all(run.finished for run in self.runs)

    @cached_property
    def diverged(self) -> int:
        return sum(run.status == "diverged" for run in self.runs)

    @cached_property
    def loss(self) -> float | None:
        return self._mean("loss")

    @cached_property
    def accuracy(self) -> float | None:
        return self._mean("accuracy")

    @cached_property
    def validation_loss(self) -> float | None:
        return self._mean("validation_loss")

    @cached_property
    def validation_accuracy(self) -> float | None:
        return self._mean("validation_accuracy")

    @cached_property
    def validation_loss_sd(self) -> float | None:
        return self.sd("validation_loss")

    @property
    def variance(self) -> float | None:
        return finite_or_none(self.spread.squares / self.spread.count) if self.spread else None

    @property
    def mean_fit(self) -> Floats | None:
        """ḡ at the study's `range_inputs`, with a column for each output."""
        return self.spread.mean if self.spread else None

    def values(self, score: str) -> Floats:
        """One of SCORES, for each run that has it and has not diverged."""
        values = (getattr(run, score) for run in self.runs if run.counts)
        return np.array([value for value in values if value is not None])

    def sd(self, score: str) -> float | None:
        """The standard deviation over the runs, with n − 1."""
        if len(values := self.values(score)) < 2:
            return None
        size = float(values.max()) or 1.0  # divided out, since a huge loss has no finite square
        return size * float((values / size).std(ddof=1))

    def _mean(self, score: str) -> float | None:
        values = self.values(score)
        with np.errstate(over="ignore"):
            return finite_or_none(float(values.mean())) if len(values) else None


def finite_or_none(value: float) -> float | None:
    return value if math.isfinite(value) else None
