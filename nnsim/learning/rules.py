"""The ways in which a model can learn. Other code asks a rule what it does, never for its name.

Least squares is in exact/, and gradient descent in network.py. Every other rule is a PointRule,
as the perceptron's is. To add one, add an entry to _ENTRIES.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.exact.ties import add_as_decimals
from nnsim.learning.network import predicted_classes


@dataclass(frozen=True, eq=False)
class LearningRule:
    name: str
    label: str
    """In the panel."""
    words: str
    """What follows "has no effect on" in a warning, or stands for it in another sentence."""
    takes_steps: bool = True
    """False if the weights are solved for at once."""
    uses_gradient: bool = False
    """Whether a step goes down the loss's gradient, on a batch and through an optimizer."""
    corrects_mistakes: bool = False
    """Whether only a wrong point changes the weights. Such a rule stops once every point is right,
    keeps its best weights so far in a pocket, and rounds ties."""

    @property
    def minimizes_loss(self) -> bool:
        return self.uses_gradient or not self.takes_steps


@dataclass(frozen=True, eq=False, kw_only=True)
class PointRule(LearningRule):
    """Trains one layer on classes, a point at a time: wᵢⱼ ← wᵢⱼ + η dⱼ xᵢ."""

    direction: Callable[[Floats, Floats], Floats]
    """d, from the sums s and the targets y = ±1. Each has a row per point, a column per output."""
    text: str = ""
    """d in terms of $s and $y, with brackets around a sum, and written as in activations.py."""
    letter: str = "d"
    """Without a text, d is shown as one number of this name."""
    update_words: str
    """What the debugger says of an update."""
    multiclass_words: str = ""
    """What it says instead if there are several outputs."""
    no_update_words: str = "This point changes nothing."
    delta_words: str = "This rule follows no slope. Its δ is the one that makes w − η x δ its step."

    def learn(
        self, w: Floats, x: Floats, s: Floats, label: int, rate: float, first: int, decimal: bool
    ) -> bool:
        """Updates w in place from one point's x and row of sums s. Returns whether it did.

        x begins with the bias input 1, so `first` = 1 leaves the biases alone. With `decimal`,
        the weights stay the short decimals that they would be on paper.
        """
        if self.corrects_mistakes and predicted_classes(s)[0] == label:
            return False
        d = self.direction(s, _signs(s.shape[1])[label : label + 1])
        change = rate * x[first:, None] * d
        w[first:] = add_as_decimals(w[first:], change) if decimal else w[first:] + change
        return self.corrects_mistakes or bool(d.any())

    def delta(self, s: Floats, labels: Ints) -> Floats:
        """δ = −d, which makes the update w ← w − η x δ, as in gradient descent."""
        d = self.direction(s, signed_targets(labels, s.shape[1]))
        if self.corrects_mistakes:
            d = np.where((predicted_classes(s) != labels)[:, None], d, 0.0)
        return 0.0 - d  # −d would turn 0 into −0


def signed_targets(labels: Ints, outputs: int) -> Floats:
    """y = 1 at the output of each point's class, else −1. A single output stands for class 1."""
    return _signs(outputs)[labels]


@lru_cache(maxsize=4)
def _signs(outputs: int) -> Floats:
    return np.array([[-1.0], [1.0]]) if outputs == 1 else 2 * np.eye(outputs) - 1


def _perceptron(s: Floats, y: Floats) -> Floats:
    """A wrong point adds η y x to w. That changes its s = w·x by η y |x|², towards its class.

    Of several outputs, the point's own class gains η x, and the class that won loses it.
    """
    return y if s.shape[1] == 1 else (y - signed_targets(predicted_classes(s), s.shape[1])) / 2


_ENTRIES = (
    LearningRule("exact", "Exact fit", "exact least squares", takes_steps=False),
    LearningRule("gradient", "Gradient", "this model", uses_gradient=True),
    PointRule(
        "perceptron",
        "Perceptron",
        "the perceptron rule",
        corrects_mistakes=True,
        direction=_perceptron,
        letter="y",
        update_words="A wrong point adds η y x to the weights, with y = ±1. "
        "That moves s towards y.",
        multiclass_words="Here y is 1 for the point's own class, −1 for the class that won, "
        "and else 0.",
        no_update_words="A right point changes nothing.",
        delta_words="A threshold has no slope. The rule acts as if δ were −y on a wrong point, "
        "and 0 on a right one.",
    ),
)
RULES = {each.name: each for each in _ENTRIES}
