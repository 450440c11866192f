"""The points as cells of text: the inputs, the targets, the held-out flag and the predictions."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.cells import is_missing_label, to_number
from nnsim.data.messages import excerpt
from nnsim.data.points import Points
from nnsim.data.tables.csv_text import unescape_formula
from nnsim.data.targets import number_name
from nnsim.data.typed_numbers import read_number
from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats, Ints
from nnsim.teaching.names import class_names, input_name

_FLAGS = dict.fromkeys(("yes", "y", "true", "1"), True)
_FLAGS |= dict.fromkeys(("no", "n", "false", "0", ""), False)


def flag_column(points: Points) -> int:
    """The inputs and targets stand before it, and the predictions after it."""
    return len(points.columns.inputs) + len(points.columns.targets)


def titles(points: Points) -> list[str]:
    targets = points.columns.targets
    inputs = [input_name(points, i) for i in range(points.x.shape[1])]
    predicted = ["Prediction"] if len(targets) == 1 else [f"Predicted {name}" for name in targets]
    return [*inputs, *targets, "Held out", *predicted]


def predictions(run: Run, rows: Ints | slice) -> Floats:
    """Shaped like the targets. NaN stands where a term has no value."""
    s = run.problem.output_sums(run.state.weights, run.points.x[rows])
    if run.points.columns.classes:
        return np.where(np.isnan(s).any(axis=1), np.nan, run.problem.labels(s))[:, None]
    return run.problem.outputs(s)


def cells_of(run: Run, rows: Ints, columns: Sequence[int]) -> list[tuple[str, ...]]:
    """In full precision, for other programs to read."""
    points, flag = run.points, flag_column(run.points)
    values = np.column_stack(
        [points.x[rows], points.y[rows], points.held_out[rows], predictions(run, rows)]
    )
    classes = points.columns.classes
    texts = []
    for j in columns:
        names = ("no", "yes") if j == flag else classes if j >= points.x.shape[1] else ()
        texts.append(
            [
                "" if math.isnan(value) else names[int(value)] if names else number_name(value)
                for value in values[:, j].tolist()
            ]
        )
    return list(zip(*texts, strict=True))


def write_cells(
    run: Run, top: int, left: int, cells: Sequence[Sequence[str]], defaults: Sequence[float]
) -> Run:
    """Writes a block of cells, all or none. Rows past the end become points, and take from
    `defaults` the inputs and targets that they lack. Predictions in the block are passed over."""
    points, flag = run.points, flag_column(run.points)
    inputs, names, width = points.x.shape[1], titles(points), len(cells[0])
    if left > flag:
        raise NnsimError("A prediction is the model's answer, and cannot be changed.")
    if left + width > len(names):
        raise NnsimError(f"The cells span {width} columns, and {len(names) - left} fit from here.")
    old = points.only(np.arange(min(top, len(points)), min(top + len(cells), len(points))))
    values = np.tile([*defaults, 0.0], (len(cells), 1))
    values[: len(old)] = np.column_stack([old.x, old.y, old.held_out])
    before, classes = values[: len(old)].copy(), _Classes(run)
    for j in range(left, min(left + width, flag + 1)):
        is_class = j == inputs and points.columns.classes
        read = _read_flag if j == flag else classes.read if is_class else read_number
        for i, row in enumerate(cells):
            try:
                values[i, j] = read(row[j - left].strip())
            except NnsimError as error:
                place = f"Row {top + i + 1:,}, {excerpt(names[j])}"
                raise NnsimError(f"{place}: {error} Nothing was changed.") from error
    return _with_values(classes.added_to(run), old, before, values)


def _with_values(run: Run, old: Points, before: Floats, values: Floats) -> Run:
    count, inputs, first_new = len(old), old.x.shape[1], run.end_problem.points.next_id
    x, y, held = values[:, :inputs], values[:, inputs:-1], values[:, -1] > 0
    if len(moved := np.flatnonzero((values[:count] != before)[:, :-1].any(axis=1))):
        run = changes.move_points(run, old.ids[moved].tolist(), x[moved], y[moved])
    if len(values) > count:
        run = changes.add_points(run, x[count:], y[count:])
    ids = np.append(old.ids, np.arange(first_new, first_new + len(values) - count))
    flipped = held != np.append(old.held_out, np.zeros(len(values) - count, dtype=bool))
    for state in (True, False):
        if chosen := ids[flipped & (held == state)].tolist():
            run = changes.hold_out_points(run, chosen, state)
    return run


def _read_flag(text: str) -> float:
    if text.casefold() not in _FLAGS:
        raise NnsimError(f"“{excerpt(text)}” is neither yes nor no.")
    return _FLAGS[text.casefold()]


class _Classes:
    """Finds a class by its name, as shown or as stored. A name that is not known is a new class."""

    def __init__(self, run: Run) -> None:
        self._names = list(run.points.columns.classes)
        self._labels = {
            n: i for each in (self._names, class_names(run)) for i, n in enumerate(each)
        }

    def read(self, text: str) -> float:
        if text not in self._labels:
            self._labels[text] = self._find(unescape_formula(text))
        return self._labels[text]

    def _find(self, text: str) -> int:
        number = to_number(text)
        for name, label in self._labels.items():
            if name.casefold() == text.casefold() or to_number(name) == number:
                return label
        if is_missing_label(text):
            raise NnsimError("The class is missing.")
        self._names.append(text if math.isnan(number) else number_name(number))
        limits.require_at_most(limits.CLASSES, len(self._names), "classes")
        return len(self._names) - 1

    def added_to(self, run: Run) -> Run:
        points = run.end_problem.points
        added = self._names[len(points.columns.classes) :]
        if not added:
            return run
        columns = replace(points.columns, classes=tuple(self._names))
        if columns.label_type != "number" or any(math.isnan(to_number(name)) for name in added):
            columns = replace(columns, label_type="text")
        return changes.restart(run, replace(points, columns=columns))
