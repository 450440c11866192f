"""How a gradient g becomes a change of weights.

An optimizer first updates what it remembers for each weight, and then takes a step. To add one,
add an entry to _ENTRIES. Its texts are written as in activations.py, in terms of $g, the
letters of its memory, $ε, and ^{$t} for a power of the update's number t.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnsim.learning.arrays import Floats

MOMENTUM = 0.9
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


@dataclass(frozen=True)
class Memory:
    """A number that is kept for each weight. It starts at 0."""

    letter: str
    label: str
    """The heading of its table in a worksheet."""
    update: Callable[[Floats, Floats], Floats]
    """Its new value, from the old one and g."""
    text: str


@dataclass(frozen=True, eq=False)
class Optimizer:
    name: str
    label: str
    step: Callable[..., Floats]
    """What a weight loses, from η, g, the update's number t from 1, and each new memory."""
    step_text: str
    """The step without its factor η."""
    step_words: str
    memory: tuple[Memory, ...] = ()
    memory_title: str = "The memory of"
    """The debugger's heading, which the name of a weight completes."""
    memory_words: str = ""
    memory_caption: str = "the optimizer's memory"
    """What the links of the debugger's diagram show: the first memory of each weight."""
    usual_rate: float = 0.01
    """The largest rate that a remedy suggests for it. It is not the setting's default."""
    normalizes: bool = False
    """Whether it divides the gradient's size out, so that a steep loss needs no lower rate."""

    @property
    def counts_updates(self) -> bool:
        return "$t" in self.step_text

    def initial_memory(self, weights: int) -> Floats:
        return np.zeros((len(self.memory), weights))

    def update(self, w: Floats, g: Floats, memory: Floats, rate: float, t: int) -> None:
        """Changes the flat weights, and `memory` with its row for each Memory, in place."""
        for row, each in enumerate(self.memory):
            memory[row] = each.update(memory[row], g)
        w -= self.step(rate, g, t, *memory)


def _adam_step(rate: float, g: Floats, t: int, m: Floats, v: Floats) -> Floats:
    """A running mean that starts at 0 is too small by the factor 1 − βᵗ, which is divided out."""
    mean, mean_square = m / (1 - BETA_1**t), v / (1 - BETA_2**t)
    step: Floats = rate * mean / (np.sqrt(mean_square) + EPSILON)
    return step


_ENTRIES = (
    Optimizer(
        "sgd",
        "Plain SGD",
        lambda rate, g, t: rate * g,
        step_text="$g",
        step_words="Each weight moves downhill: against its gradient, by the rate η.",
        usual_rate=0.03,
    ),
    Optimizer(
        "momentum",
        "Momentum",
        lambda rate, g, t, v: rate * v,
        step_text="$v",
        step_words="Each weight moves against its velocity.",
        memory=(Memory("v", "velocity", lambda v, g: MOMENTUM * v + g, f"{MOMENTUM} * $v + $g"),),
        memory_title="The velocity of",
        memory_words="Momentum keeps most of the last velocity, and adds the gradient g.",
        memory_caption="the velocities v",
    ),
    Optimizer(
        "adam",
        "Adam",
        _adam_step,
        step_text=f"($m / (1 − ({BETA_1})^{{$t}})) / (√($v / (1 − ({BETA_2})^{{$t}})) + $ε)",
        step_words="Each weight moves by its mean gradient over that gradient's usual size.",
        memory=(
            Memory(
                "m",
                "Adam's m",
                lambda m, g: BETA_1 * m + (1 - BETA_1) * g,
                f"{BETA_1} * $m + {1 - BETA_1:g} * $g",
            ),
            Memory(
                "v",
                "Adam's v",
                lambda v, g: BETA_2 * v + (1 - BETA_2) * g * g,
                f"{BETA_2} * $v + {1 - BETA_2:g} * $g^{{2}}",
            ),
        ),
        memory_title="Adam's moments for",
        memory_words="Adam keeps running means of the gradient g and of its square.",
        memory_caption="Adam's means m",
        normalizes=True,
    ),
)
OPTIMIZERS = {each.name: each for each in _ENTRIES}
