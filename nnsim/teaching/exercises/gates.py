"""Truth tables, and networks of hard thresholds that are wired by hand."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from nnsim.data.generators import default_recipe, generate
from nnsim.data.points import SIGNED_CLASSES, Columns, Points, numbered_inputs
from nnsim.experiment.io.initial_weights import start_from
from nnsim.experiment.run import Run

INPUTS = range(2, 5)

_GATES: list[Callable[[tuple[int, ...]], object]] = [
    all,
    any,
    lambda bits: not all(bits),
    lambda bits: not any(bits),
    lambda bits: sum(bits) % 2,
    lambda bits: 1 - sum(bits) % 2,
]
_RADIUS = 2.8


def is_truth_table(points: Points) -> bool:
    """Every combination of two to four inputs that are 0/1 or ±1, once each."""
    inputs = points.x.shape[1]
    if inputs not in INPUTS or len(points) != 2**inputs or len(points.columns.classes) != 2:
        return False
    coded = np.unique(points.x).tolist() in ([-1, 1], [0, 1])
    return coded and len(np.unique(points.x, axis=0)) == len(points)


def with_gate_inputs(points: Points, inputs: int, zero_one: bool) -> Points:
    """The same gate with that many inputs. A table of the user's own ignores new inputs."""
    table = {
        tuple(bits): label
        for bits, label in zip(
            (points.x > 0).astype(int).tolist(), points.labels.tolist(), strict=True
        )
    }
    had = points.x.shape[1]

    def own(bits: tuple[int, ...]) -> int:
        return int(table[(*bits, 0, 0)[:had]])

    known = (gate for gate in _GATES if all(bool(gate(bits)) == y for bits, y in table.items()))
    gate, rows = next(known, own), list(product((0, 1), repeat=inputs))
    columns = Columns(numbered_inputs(inputs), classes=("0", "1") if zero_one else SIGNED_CLASSES)
    x = np.array(rows) if zero_one else 2 * np.array(rows) - 1
    return Points.of(columns, x, [bool(gate(bits)) for bits in rows])


def _wired(points: Points, weights: list[list[list[float]]]) -> Run:
    return start_from(
        weights, points, {"model": "mlp", "activation": "step", "output_activation": "step"}
    )


def _xor() -> Run:
    """OR and AND, then the first but not the second."""
    points = generate(replace(default_recipe("xor-gate"), zero_one=True))
    return _wired(points, [[[-0.5, -1.5], [1, 1], [1, 1]], [[-0.5], [1], [-1]]])


def _polygon(lines: int) -> Run:
    """Each neuron is on inside its line, and the output is on where all of them are."""
    angles = 2 * np.pi * np.arange(lines) / lines
    first = [np.full(lines, _RADIUS), -np.cos(angles), -np.sin(angles)]
    points = generate(default_recipe("circle"))
    return _wired(points, [(np.round(first, 2) + 0.0).tolist(), [[0.5 - lines], *[[1.0]] * lines]])


WIRED: dict[str, Callable[[], Run]] = {
    "XOR from OR and AND": _xor,
    **{f"A circle closed in by {lines} lines": partial(_polygon, lines) for lines in (4, 8, 16)},
}
