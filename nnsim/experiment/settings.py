"""Every setting, declared once. The panel, the command line, the API and files derive from this."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from nnsim import _limits as limits
from nnsim.experiment.kinds import Choice, Flag, Kind, Number, Several, Text
from nnsim.learning.activations import ACTIVATIONS
from nnsim.learning.losses import LOSSES
from nnsim.learning.optimizers import OPTIMIZERS
from nnsim.learning.order import ORDERS

T = TypeVar("T")
Applies = Callable[["Settings"], bool]

MODELS = ("linear", "polynomial", "perceptron", "neuron", "mlp")
CLASSIFIERS = ("perceptron", "neuron")
HIDDEN_ACTIVATIONS = tuple(name for name in ACTIVATIONS if name != "softmax")


@dataclass(frozen=True)
class Spec:
    kind: Kind
    label: str
    help: str
    live: bool
    """Whether a change applies at the step on screen. Any other change restarts the run."""
    applies: Applies


def _setting(
    default: T,
    kind: Kind,
    label: str,
    help: str,
    live: bool = False,
    applies: Applies = lambda settings: True,
) -> T:
    return field(default=default, metadata={"spec": Spec(kind, label, help, live, applies)})


def _descends(settings: "Settings") -> bool:
    return settings.rule == "gradient"


def _takes_steps(settings: "Settings") -> bool:
    return settings.rule != "exact"


@dataclass(frozen=True)
class Settings:
    """The defaults here are the MLP's. presets.py adapts them to each model and to the data."""

    model: str = _setting(
        "mlp", Choice(MODELS), "Model", "What to fit: linear for regression, else mlp, by default."
    )
    degree: int = _setting(
        1,
        Number(0, limits.DEGREE, whole=True),
        "Degree",
        "The terms φ(x) are all products of up to k inputs.",
        applies=lambda settings: not settings.terms,
    )
    terms: tuple[str, ...] = _setting(
        (),
        Several(Text(), limits.TERMS),
        "Terms",
        "The terms φ(x) that feed the model, such as x1, x1*x2, sqrt(x2).",
    )
    hidden: tuple[int, ...] = _setting(
        (6, 4),
        Several(Number(1, limits.NEURONS, whole=True), limits.HIDDEN_LAYERS),
        "Hidden layers",
        "The number of neurons d in each hidden layer, such as 6,4.",
        applies=lambda settings: settings.model == "mlp",
    )
    activation: tuple[str, ...] = _setting(
        ("tanh",),
        Several(Choice(HIDDEN_ACTIVATIONS), limits.HIDDEN_LAYERS),
        "Activation",
        "θ in x = θ(s): one for all hidden layers, or one for each.",
        applies=lambda settings: bool(settings.hidden),
    )
    output_activation: str = _setting(
        "tanh",
        Choice(tuple(ACTIVATIONS)),
        "Output",
        "θ of the output layer. It also decides whether the classes are coded ±1 or 0/1.",
        applies=lambda settings: not settings.is_linear,
    )
    steepness: float = _setting(
        1.0,
        Number(0.001, 1000),
        "Steepness k",
        "Each sigmoid is σ(k·s). A large k makes it nearly a step.",
        live=True,
        applies=lambda settings: "sigmoid" in settings.layer_activations,
    )
    solver: str = _setting(
        "gradient",
        Choice(("exact", "gradient")),
        "Learns by",
        "Solve least squares for w at once, or descend the gradient step by step.",
        applies=lambda settings: settings.is_linear,
    )
    learning_rate: float = _setting(
        0.03,
        Number(0, 1e12, above=True),
        "Rate η",
        "The size of each update: w ← w − η · gradient.",
        live=True,
        applies=_takes_steps,
    )
    batch_size: int | Literal["all"] = _setting(
        10,
        Number(1, 10**9, whole=True, word="all"),
        "Batch",
        "The points whose mean gradient makes one update: 1 is SGD, all is batch descent.",
        live=True,
        applies=_descends,
    )
    loss: str = _setting(
        "squared",
        Choice(tuple(LOSSES)),
        "Error",
        "The error e on one point. The loss is its mean over the points.",
        live=True,
        applies=lambda settings: settings.rule != "perceptron",
    )
    optimizer: str = _setting(
        "sgd",
        Choice(tuple(OPTIMIZERS)),
        "Optimizer",
        "How a gradient becomes a change in w: directly, through a velocity v, or by Adam.",
        live=True,
        applies=_descends,
    )
    init: str = _setting(
        "random",
        Choice(("random", "zero", "given")),
        "Start from",
        "The weights w at step 0.",
        applies=_takes_steps,
    )
    order: str = _setting(
        "shuffle",
        Choice(ORDERS),
        "Order",
        "Shuffle the points each epoch, take them in order, or draw each pick afresh.",
        live=True,
        applies=_takes_steps,
    )
    l2: float = _setting(
        0.0,
        Number(0, 1e12),
        "Penalty λ₂",
        "Adds λ₂ Σw² to what is minimized, which keeps weights small. Biases are spared.",
        live=True,
        applies=lambda settings: settings.rule != "perceptron",
    )
    l1: float = _setting(
        0.0,
        Number(0, 1e12),
        "Penalty λ₁",
        "Adds λ₁ Σ|w| to what is minimized, which drives weights to 0. Biases are spared.",
        live=True,
        applies=_descends,
    )
    scale: str = _setting(
        "none",
        Choice(("none", "standard")),
        "Scaling",
        "Standard scaling feeds in (φ − mean) / spread, and treats a regression target alike.",
    )
    no_bias: bool = _setting(False, Flag(), "No biases", "Every bias w₀ stays 0.")
    freeze_biases: bool = _setting(
        False,
        Flag(),
        "Freeze biases",
        "Every bias w₀ keeps its starting value.",
        applies=lambda settings: not settings.no_bias,
    )
    seed: int = _setting(
        0,
        Number(0, 2**32 - 1, whole=True),
        "Seed",
        "Decides the random starting weights w and the order of the points.",
    )
    chosen: tuple[str, ...] = ()
    """The settings that the user picked. The others follow the model and the data."""
    rounds_ties: bool = True
    """Whether a perceptron's s counts as 0 within rounding error. Format 1 trained without that,
    so it is False for the steps that a file of that format holds."""

    @property
    def rule(self) -> str:
        """How the model learns: exact, perceptron or gradient."""
        return "perceptron" if self.model == "perceptron" else self.solver

    @property
    def is_linear(self) -> bool:
        """Whether the model is always a weighted sum of its terms, which least squares can fit."""
        return self.model in ("linear", "polynomial")

    @property
    def layer_activations(self) -> tuple[str, ...]:
        hidden = (
            self.activation * len(self.hidden) if len(self.activation) == 1 else self.activation
        )
        return (*hidden, self.output_activation)

    @property
    def trains_biases(self) -> bool:
        return not (self.no_bias or self.freeze_biases)

    def choices(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.chosen}

    def restarts_from(self, other: "Settings") -> bool:
        return any(
            not spec.live and getattr(self, name) != getattr(other, name)
            for name, spec in SPECS.items()
        )


SPECS: dict[str, Spec] = {f.name: f.metadata["spec"] for f in fields(Settings) if f.metadata}
