"""The built-in data sets. Their points lie within about ±5, where the defaults learn well."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.points import SIGNED_CLASSES, Columns, Points, Recipe, numbered_inputs

Array = NDArray[np.float64]
Sampler = Callable[[int, Generator], tuple[Array, Array]]

_RANDOM_STREAM = 3  # joined to the seed, so that other uses of the seed get other numbers
# The standard deviation of the noise when the noise setting is 1.
_NOISE_STD = 2.0
_TWO_CLASSES = Columns(numbered_inputs(2), classes=SIGNED_CLASSES)


@dataclass(frozen=True)
class DataSet:
    title: str
    columns: Columns
    sample: Sampler
    """Returns inputs and targets without noise."""
    count: int = 200
    noise: float = 0.05
    is_gate: bool = False


def _polar(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _alternating_labels(count: int, classes: int) -> Array:
    """0, 1, …, 0, 1, …, so that the classes are of equal size."""
    return np.arange(count, dtype=np.float64) % classes


def _circle(count: int, rng: Generator) -> tuple[Array, Array]:
    inside = _alternating_labels(count, 2)
    radius = np.where(inside, 2.3 * np.sqrt(rng.uniform(0, 1, count)), rng.uniform(3.4, 4.9, count))
    return _polar(radius, rng.uniform(0, 2 * np.pi, count)), inside


def _xor(count: int, rng: Generator) -> tuple[Array, Array]:
    signs = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])[np.arange(count) % 4]
    return signs * rng.uniform(0.5, 4.9, (count, 2)), _alternating_labels(count, 2)


def _blobs(centers: list[tuple[float, float]]) -> Sampler:
    def sample(count: int, rng: Generator) -> tuple[Array, Array]:
        label = _alternating_labels(count, len(centers))
        radius = 2.1 * rng.uniform(0, 1, count) ** 0.65
        offset = _polar(radius, rng.uniform(0, 2 * np.pi, count))
        return np.array(centers)[label.astype(int)] + offset, label

    return sample


def _moons(count: int, rng: Generator) -> tuple[Array, Array]:
    upper = _alternating_labels(count, 2)
    arc = _polar(rng.uniform(2.7, 3.3, count), rng.uniform(0, np.pi, count))
    return (arc - [1.5, 0.75]) * (2 * upper[:, None] - 1), upper


def _spiral(count: int, rng: Generator) -> tuple[Array, Array]:
    arm, along = _alternating_labels(count, 2), np.linspace(0.06, 1, count)
    return _polar(5 * along, 1.75 * 2 * np.pi * along + np.pi * arm), arm


def _gate(title: str, truth: tuple[int, int, int, int]) -> DataSet:
    def sample(count: int, rng: Generator) -> tuple[Array, Array]:
        return np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]]), np.array(truth, dtype=np.float64)

    return DataSet(title, _TWO_CLASSES, sample, count=4, noise=0.0, is_gate=True)


def _curve(f: Callable[[Array], Array], low: float = -5, high: float = 5) -> Sampler:
    def sample(count: int, rng: Generator) -> tuple[Array, Array]:
        # One point somewhere in each of `count` strips, so that few points still span the range.
        x = low + (high - low) * (np.arange(count) + rng.uniform(0, 1, count)) / count
        return x[:, None], f(x)

    return sample


def _surface(f: Callable[[Array, Array], Array]) -> Sampler:
    def sample(count: int, rng: Generator) -> tuple[Array, Array]:
        x = rng.uniform(-5, 5, (count, 2))
        return x, f(x[:, 0], x[:, 1])

    return sample


def _bumps(x1: Array, x2: Array) -> Array:
    def bump(a: float, b: float) -> Array:
        return 4 * np.exp(-((x1 - a) ** 2 + (x2 - b) ** 2) / 6)

    return bump(-2.2, 2) - bump(2.2, -2)


_CURVE, _SURFACE = Columns(numbered_inputs(1)), Columns(numbered_inputs(2))

DATA_SETS = {
    "circle": DataSet("Circle", _TWO_CLASSES, _circle),
    "xor": DataSet("XOR quadrants", _TWO_CLASSES, _xor),
    "blobs": DataSet("Two blobs", _TWO_CLASSES, _blobs([(-2.3, -2.1), (2.3, 2.1)])),
    "spiral": DataSet("Spiral", _TWO_CLASSES, _spiral, count=300),
    "moons": DataSet("Moons", _TWO_CLASSES, _moons),
    "four-classes": DataSet(
        "Four classes",
        Columns(numbered_inputs(2), classes=("1", "2", "3", "4")),
        _blobs([(-2.7, 2.7), (2.7, 2.7), (-2.7, -2.7), (2.7, -2.7)]),
    ),
    "and-gate": _gate("AND gate", (0, 0, 0, 1)),
    "or-gate": _gate("OR gate", (0, 1, 1, 1)),
    "nand-gate": _gate("NAND gate", (1, 1, 1, 0)),
    "xor-gate": _gate("XOR gate", (0, 1, 1, 0)),
    "xnor-gate": _gate("XNOR gate", (1, 0, 0, 1)),
    "line": DataSet("Line", _CURVE, _curve(lambda x: 0.7 * x + 1), count=30, noise=0.3),
    "sine": DataSet("Sine wave", _CURVE, _curve(lambda x: 3 * np.sin(0.8 * x)), 40, 0.2),
    "plane": DataSet("Plane", _SURFACE, _surface(lambda a, b: 0.5 * a - 0.3 * b + 0.5), noise=0.1),
    "bumps": DataSet("Hill and hollow", _SURFACE, _surface(_bumps), count=300),
    "grades": DataSet(
        "Study hours and grades",
        Columns(("hours of study",), ("grade",)),
        _curve(lambda hours: 3 + 1.2 * hours, low=0.3, high=5),
        count=20,
        noise=0.25,
    ),
}


def data_set(name: str) -> DataSet:
    if name not in DATA_SETS:
        raise NnsimError(f"There is no data set “{name}”. Choose from {', '.join(DATA_SETS)}.")
    return DATA_SETS[name]


def default_recipe(name: str, seed: int = 0) -> Recipe:
    return Recipe(name, data_set(name).count, data_set(name).noise, seed)


def generate(recipe: Recipe, share: float | None = None) -> Points:
    """Noise is added to the inputs for classification, and to the target for regression."""
    chosen = data_set(recipe.name)
    limits.require_at_most(limits.ROWS, recipe.count, "points")
    rng = np.random.default_rng([recipe.seed, _RANDOM_STREAM])
    x, y = chosen.sample(recipe.count, rng)
    columns = chosen.columns
    if chosen.is_gate:
        if recipe.zero_one:
            x, columns = (x + 1) / 2, replace(columns, classes=("0", "1"))
    elif columns.classes:
        x = x + recipe.noise * _NOISE_STD * rng.normal(size=x.shape)
    else:
        y = y + recipe.noise * _NOISE_STD * rng.normal(size=y.shape)
    if share is None:
        share = 0.0 if chosen.is_gate else 0.2
    return replace(Points.of(columns, x, y), recipe=recipe).split(share, recipe.seed)
