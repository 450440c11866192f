"""Truth tables, and networks of hard thresholds that are wired by hand."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from nnsim.data.generators import default_recipe, generate
from nnsim.data.points import SIGNED_CLASSES, Columns, Points, numbered_inputs
from nnsim.experiment import changes
from nnsim.experiment.io.initial_weights import start_from
from nnsim.experiment.run import Run
from nnsim.learning.weights import layers_of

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


def is_zero_one(points: Points) -> bool:
    """Whether a truth table writes false as 0, and not as −1."""
    return bool(points.x.min() == 0)


def is_wired_gate(run: Run) -> bool:
    """Whether hard thresholds with given weights take a truth table's inputs as they are."""
    settings, problem = run.settings, run.problem
    plain = [term.text for term in problem.terms] == list(numbered_inputs(run.points.x.shape[1]))
    hard = all(theta.is_threshold for theta in problem.activations)
    given = settings.init == "given" and not settings.no_bias and not problem.scaling
    return given and hard and plain and is_truth_table(run.points)


def change_gate(run: Run, inputs: int, zero_one: bool) -> Run:
    """The same gate with that many inputs, in that coding. Wired weights are carried over."""
    if not is_truth_table(run.points):
        return run  # an earlier edit in the queue has added or moved a point
    points = with_gate_inputs(run.points, inputs, zero_one)
    if inputs == run.points.x.shape[1] and is_wired_gate(run):
        return _recoded(run, points)
    changed = changes.replace_points(run, points)
    if run.settings.model != "perceptron":
        return changed
    return changes.change_settings(changed, output_activation="step" if zero_one else "sign")


def _recoded(run: Run, points: Points) -> Run:
    """Every neuron answers as before, in the coding of `points`. Only biases change.

    A bit b is the signed value 2b − 1, so w₀ + Σ w b has the sign of (2w₀ + Σ w) + Σ w (2b − 1).
    """
    zero_one, problem = is_zero_one(points), run.problem
    layers = layers_of(run.state.weights.copy(), problem.shape)
    fed_bits = [is_zero_one(run.points), *(theta.low == 0 for theta in problem.activations)]
    for w, bits in zip(layers, fed_bits, strict=False):
        if bits != zero_one:
            total = w[1:].sum(axis=0)
            w[0] = (w[0] - total) / 2 if zero_one else 2 * w[0] + total
    name = "step" if zero_one else "sign"
    choices: dict[str, object] = {each: getattr(run.settings, each) for each in run.settings.chosen}
    choices.pop("init", None)
    choices |= {"model": run.settings.model, "output_activation": name}
    if run.settings.hidden:
        choices["activation"] = name
    return start_from(layers, points, choices)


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
    "XOR from OR and AND, in ±1": lambda: change_gate(_xor(), 2, zero_one=False),
    **{f"A circle closed in by {lines} lines": partial(_polygon, lines) for lines in (4, 8, 16)},
}
