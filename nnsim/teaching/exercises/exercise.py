"""A textbook exercise, from the text that a user types: a network, its weights and one point."""

import re
from dataclasses import dataclass
from itertools import pairwise

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.points import Columns, Points, numbered_inputs, numbered_targets
from nnsim.data.typed_numbers import AmbiguousNumberError, split_numbers
from nnsim.experiment.config.value_types import Number, parse
from nnsim.experiment.io.initial_weights import start_from
from nnsim.experiment.run import Run
from nnsim.teaching.numbers import counted

_ANY = Number(-limits.MAGNITUDE, limits.MAGNITUDE)


@dataclass(frozen=True)
class Exercise:
    shape: str
    weights: tuple[str, ...]
    """A matrix for each layer, with a line or a semicolon for each row."""
    x: str
    y: str
    settings: dict[str, object]

    def run(self) -> Run:
        shape = read_shape(self.shape)
        x, y = _row("x", self.x, shape[0]), _row("y", self.y, shape[-1])
        has_biases = not self.settings.get("no_bias")
        layers = [
            _matrix(f"Layer {number}", text, inputs, neurons, has_biases)
            for number, (text, (inputs, neurons)) in enumerate(
                zip(self.weights, pairwise(shape), strict=True), start=1
            )
        ]
        points = Points.of(Columns(numbered_inputs(len(x)), numbered_targets(len(y))), [x], [y])
        return start_from(layers, points, {"model": "mlp", **self.settings})


def read_shape(text: str) -> tuple[int, ...]:
    sizes = [each for each in re.split(r"[\s,;×x→>–−-]+", text) if each]
    if not 2 <= len(sizes) <= limits.HIDDEN_LAYERS + 2:
        raise NnsimError("Give the shape as inputs, then each layer's neurons, such as 2-3-1.")
    return tuple(parse("Each size", Number(1, limits.NEURONS, whole=True), each) for each in sizes)


def _row(name: str, text: str, count: int) -> list[float]:
    try:
        cells = split_numbers(re.sub(r"[&\[\]()]", " ", text), count)
    except AmbiguousNumberError as error:
        raise NnsimError(f"{name.rstrip(',')}: {error}") from None
    if len(cells) != count:
        raise NnsimError(f"{name} needs {counted(count, 'number')}, not {len(cells)}.")
    return [parse(f"Each number of {name[0].lower()}{name[1:]}", _ANY, cell) for cell in cells]


def _matrix(name: str, text: str, inputs: int, neurons: int, has_biases: bool) -> list[list[float]]:
    lines = [line for line in re.split(r"[\n;\]]|\\\\", text) if line.strip(" \t\r,[")]
    if len(lines) != inputs + has_biases:
        first = "the biases, then " * has_biases
        raise NnsimError(
            f"{name} needs {counted(inputs + has_biases, 'row')}, not {len(lines)}: "
            f"{first}one for each of its inputs."
        )
    rows = [
        _row(f"{name}, row {number},", line, neurons) for number, line in enumerate(lines, start=1)
    ]
    return rows if has_biases else [[0.0] * neurons, *rows]
