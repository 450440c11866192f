"""The ways in which a model can learn. Other code asks a rule what it does, never for its name."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class LearningRule:
    name: str
    label: str
    """In the panel."""
    words: str
    """In a sentence."""
    takes_steps: bool = True
    """False if the weights are solved for at once."""
    uses_gradient: bool = False
    """Whether a step goes down the loss's gradient, on a batch and through an optimizer."""
    corrects_mistakes: bool = False
    """Whether a step takes one point, and changes the weights only if that point is wrong."""


_ENTRIES = (
    LearningRule("exact", "Exact fit", "exact least squares", takes_steps=False),
    LearningRule("gradient", "Gradient", "this model", uses_gradient=True),
    LearningRule("perceptron", "Perceptron", "the perceptron rule", corrects_mistakes=True),
)
RULES = {each.name: each for each in _ENTRIES}
