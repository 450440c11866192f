"""Points and weights as a lecturer types them: a line for each point, or for each neuron."""

import math
from itertools import groupby

from nnsim._errors import NnsimError
from nnsim.data.cells import to_number
from nnsim.data.messages import excerpt
from nnsim.data.points import Columns
from nnsim.data.typed_numbers import read_number, split_numbers
from nnsim.teaching.lessons.schema import Add
from nnsim.teaching.numbers import counted

Matrices = list[list[list[float]]]


def points_text(action: Add, columns: Columns) -> str:
    return "\n".join(_point_line(x, y, columns) for x, y in zip(action.x, action.y, strict=False))


def read_points(text: str, old: Add, columns: Columns) -> tuple[list[list[float]], list[float]]:
    """Numbers are shown rounded, so a line that was not touched keeps its `old` values."""
    kept = {_point_line(x, y, columns): (x, y) for x, y in zip(old.x, old.y, strict=False)}
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if not lines:
        raise NnsimError("Type at least one point.")
    points = [kept.get(line) or _read_point(line, columns) for line in lines]
    return [x for x, _ in points], [y for _, y in points]


def weights_text(weights: Matrices) -> str:
    return "\n\n".join("\n".join(map(_line, _transposed(layer))) for layer in weights)


def read_weights(text: str, old: Matrices) -> Matrices:
    """An empty line parts two layers. A line that was not touched keeps its `old` values."""
    kept = {_line(neuron): neuron for layer in old for neuron in _transposed(layer)}
    layers: Matrices = []
    for filled, lines in groupby(map(str.strip, text.splitlines()), key=bool):
        if filled:
            neurons = [kept.get(line) or list(map(_finite, split_numbers(line))) for line in lines]
            if len(set(map(len, neurons))) > 1:
                raise NnsimError(f"The lines of layer {len(layers) + 1} differ in length.")
            layers.append(_transposed(neurons))
    if not layers:
        raise NnsimError("Type the weights, with a line for each neuron.")
    return layers


def _point_line(x: list[float], y: float, columns: Columns) -> str:
    names = dict[float, str](enumerate(columns.classes))
    return f"{_line(x)}  {names.get(y) or _line([y])}"


def _read_point(line: str, columns: Columns) -> tuple[list[float], float]:
    inputs = len(columns.inputs)
    spaced = next((n for n in columns.classes if " " in n and line.endswith(f" {n}")), None)
    if spaced:
        words = [*split_numbers(line.removesuffix(spaced), inputs), spaced]
    else:
        words = split_numbers(line, inputs + 1)
    if len(words) != inputs + 1:
        last = "class" if columns.classes else "target"
        raise NnsimError(f"“{excerpt(line)}” needs {counted(inputs, 'input')} and then a {last}.")
    y = _class_of(words[-1], columns.classes) if columns.classes else _finite(words[-1])
    return list(map(_finite, words[:-1])), y


def _class_of(typed: str, classes: tuple[str, ...]) -> float:
    for label, name in enumerate(classes):
        if name.casefold() == typed.casefold() or to_number(name) == to_number(typed):
            return float(label)
    raise NnsimError(f"“{excerpt(typed)}” is none of the classes {', '.join(classes[:10])}.")


def _finite(text: str) -> float:
    if not math.isfinite(number := read_number(text)):
        raise NnsimError(f"“{excerpt(text)}” is too large.")
    return number


def _line(numbers: list[float]) -> str:
    return "  ".join(f"{number:z.6g}" for number in numbers)


def _transposed(rows: list[list[float]]) -> list[list[float]]:
    return [list(column) for column in zip(*rows, strict=False)]
