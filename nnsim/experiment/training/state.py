"""Where training stands after some step."""

from dataclasses import dataclass

from nnsim.learning.arrays import Floats


@dataclass(frozen=True, eq=False)
class Pocket:
    """The pocket algorithm's record, since the points or weights were last edited."""

    wrong_now: int
    fewest_wrong: int
    best_weights: Floats

    def updated(self, wrong: int, weights: Floats) -> "Pocket":
        if wrong < self.fewest_wrong:
            return Pocket(wrong, wrong, weights.copy())
        return Pocket(wrong, self.fewest_wrong, self.best_weights)


@dataclass(frozen=True, eq=False)
class State:
    """Its arrays are never written to, so states can be shared between threads."""

    weights: Floats
    memory: Floats
    """The optimizer's velocity or moments."""
    step: int = 0
    epoch: int = 0
    visited: int = 0
    """How many points of this epoch have been trained on."""
    updates: int = 0
    """Updates made by this optimizer, which is Adam's t. For a PointRule, steps that changed w."""
    latest: int | None = None
    """The id of the point that was trained on last."""
    pocket: Pocket | None = None

    @property
    def converged(self) -> bool:
        """Whether this is a perceptron with every point right, which nothing changes any more."""
        return self.pocket is not None and self.pocket.wrong_now == 0

    @property
    def size(self) -> int:
        """How many numbers it holds."""
        return self.weights.size * (2 if self.pocket else 1) + self.memory.size
