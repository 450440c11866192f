"""Reading a second table, such as a test set, with the columns and classes of the first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nnsim._errors import NnsimError
from nnsim.data import text_inputs
from nnsim.data.cells import exact_integer
from nnsim.data.column_names import columns_named
from nnsim.data.messages import comma_list, excerpt
from nnsim.data.points import Columns, Points, numbered_inputs, numbered_targets
from nnsim.data.tables.column import Column
from nnsim.data.tables.from_table import column_numbers, is_unnamed, match_inputs
from nnsim.data.tables.table import Table
from nnsim.data.targets import class_index, number_name
from nnsim.data.text_inputs import Values


def points_like(table: Table, columns: Columns) -> tuple[Points, list[str]]:
    """Returns the table's points, encoded as `columns` says, and warnings."""
    sources = text_inputs.sources(columns)
    inputs, targets = _matching_columns(table, [name for name, _ in sources], columns.targets)
    values: list[Values] = [
        column.labels() if text else column_numbers(column)
        for (_, text), column in zip(sources, inputs, strict=True)
    ]
    if columns.classes:
        y = _class_indices(targets[0], columns.classes, table.lines)[:, None]
    else:
        y = np.column_stack([column_numbers(column) for column in targets])
    x = text_inputs.encoded(columns, values)
    complete = text_inputs.complete_rows([*values, *y.T])
    for (_, text), labels in zip(sources, values, strict=True):
        if text and (unseen := complete & np.isnan(x[:, text.first])).any():
            row = int(unseen.argmax())
            raise NnsimError(
                f"Line {table.lines[row]} has “{excerpt(str(labels[row]))}” under "
                f"“{excerpt(text.name)}”, but the training points have only "
                f"{comma_list(text.values)}."
            )
    if not complete.any():
        raise NnsimError("There are no points: every row misses a value in a column that is used.")
    notes = [*table.notes, *(note for column in (*inputs, *targets) for note in column.notes)]
    if left_out := np.array(table.lines)[~complete].tolist():
        notes.append(
            f"{len(left_out):,} of {len(complete):,} rows were left out for a missing or "
            f"unreadable value, on line {comma_list(left_out)}."
        )
    points = Points.of(columns, x[complete], y[complete])
    return replace(points, skipped_rows=len(left_out)), list(dict.fromkeys(notes))


def _matching_columns(
    table: Table, inputs: list[str], targets: Sequence[str]
) -> tuple[list[Column], list[Column]]:
    """By name. If one of the tables has no names, the inputs come first and the targets last."""
    names, wanted = table.names, [*inputs, *targets]
    made_up = wanted == [*numbered_inputs(len(inputs)), *numbered_targets(len(targets))]
    unknown = made_up and not any(columns_named(names, name) for name in inputs)
    only_one_is_named = all(map(is_unnamed, names)) != all(map(is_unnamed, wanted))
    if unknown or only_one_is_named:
        numbers = [int(name.split()[1]) - 1 for name in wanted if is_unnamed(name)]
        found = numbers if len(numbers) == len(wanted) else list(range(len(wanted)))
        if max(found) >= len(names) or (not numbers and len(names) != len(wanted)):
            raise NnsimError(
                f"Its columns {comma_list(names)} do not match {comma_list(wanted)}. "
                "Give both tables the same header."
            )
    else:
        found = match_inputs(table, inputs, targets)
        for name in targets:
            if not (matches := columns_named(names, name)):
                raise NnsimError(
                    f"It has no target column “{excerpt(name)}” among {comma_list(names)}."
                )
            found.append(matches[-1])
    chosen = [table.columns[j] for j in found]
    return chosen[: len(inputs)], chosen[len(inputs) :]


def _class_indices(
    column: Column, classes: tuple[str, ...], lines: list[int]
) -> NDArray[np.float64]:
    """NaN where the label is missing."""
    labels = column.labels()
    if column.numbers is not None:
        labels = [
            "" if np.isnan(value) else _number_label(cell, value)
            for cell, value in zip(column.cells(), column_numbers(column).tolist(), strict=True)
        ]
    index_of: dict[str, float] = {"": np.nan}
    for label, line in zip(labels, lines, strict=True):
        if label not in index_of:
            index = class_index(classes, label)
            if index is None and classes == (f"not {classes[-1]}", classes[-1]):
                index = 0  # one class was set against the rest, and this is of the rest
            if index is None:
                raise NnsimError(
                    f"Line {line} has the class “{excerpt(label)}”, but the training points have "
                    f"only {comma_list(classes)}."
                )
            index_of[label] = index
    return np.array([index_of[label] for label in labels], dtype=np.float64)


def _number_label(cell: str, value: float) -> str:
    exact = exact_integer(cell, value) if value.is_integer() else value
    return number_name(exact) if isinstance(exact, float) else str(exact)
