"""What an import would give, or why it would fail, worked out before anything is changed."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from nnsim._errors import NnsimError
from nnsim.data.points import Points, Task
from nnsim.data.tables.column import Column
from nnsim.data.tables.from_table import Selection, points_from_table, select
from nnsim.data.tables.parse_options import AmbiguityError, ParseOptions
from nnsim.data.tables.rows import Row
from nnsim.data.tables.table import Table, first_lines, read_table, sheet_names, table_from_text
from nnsim.data.targets import ColumnOptions, number_name

ROWS_SHOWN = 200

Source = Path | str
"""A file, or pasted text."""


@dataclass(frozen=True)
class ImportOptions:
    """What the user has chosen so far. What is None is worked out. Columns count from 0."""

    parse_options: ParseOptions = field(default_factory=ParseOptions)
    inputs: tuple[int, ...] | None = None
    target: int | None = None
    task: Task | None = None


@dataclass(frozen=True, eq=False)
class Preview:
    wishes: ImportOptions
    sheets: tuple[str, ...] = ()
    table: Table | None = None
    selection: Selection | None = None
    points: Points | None = None
    rows: Sequence[Row] = ()
    """The first rows as they were understood, or as they are written if there is no table."""
    left_out: Sequence[Row] = ()
    notes: Sequence[str] = ()
    fault: str = ""
    unclear: str = ""
    """The field of Layout that would settle the fault."""


def preview(source: Source, wishes: ImportOptions, earlier: Preview | None = None) -> Preview:
    """The table of an `earlier` preview is used again, if it was cut in the same way."""
    table = (
        earlier.table if earlier and earlier.wishes.parse_options == wishes.parse_options else None
    )
    try:
        if table is None and isinstance(source, Path):
            table = read_table(source, wishes.parse_options)
        elif table is None:
            table = table_from_text(str(source), wishes.parse_options)
    except NnsimError as error:
        return _unread(source, _failed(Preview(wishes), error))
    if max(*(wishes.inputs or ()), wishes.target or 0, 0) >= len(table.columns):
        # They were chosen among the columns of an earlier cut.
        wishes = ImportOptions(wishes.parse_options)
    target = () if wishes.target is None else (wishes.target,)
    column_options = ColumnOptions(wishes.task, wishes.inputs or (), target)
    selection = select(table, column_options)
    if wishes.inputs == ():
        selection = replace(selection, inputs=(), left_out=())
    missing = np.searchsorted(table.lines, selection.left_out[:ROWS_SHOWN]).tolist()
    shown = Preview(
        wishes,
        table.sheets,
        table,
        selection,
        rows=_understood(table, range(min(ROWS_SHOWN, len(table.lines)))),
        left_out=_understood(table, missing),
        notes=table.notes,
    )
    if wishes.inputs == ():
        return replace(shown, fault="Tick at least one input.")
    try:
        points, notes = points_from_table(table, column_options)
    except NnsimError as error:
        return _failed(shown, error)
    return replace(shown, points=points, notes=notes)


def _failed(shown: Preview, error: NnsimError) -> Preview:
    unclear = error.option if isinstance(error, AmbiguityError) else ""
    return replace(shown, fault=str(error), unclear=unclear)


def _unread(source: Source, shown: Preview) -> Preview:
    with contextlib.suppress(NnsimError):  # the fault is known already
        if isinstance(source, Path):
            shown = replace(shown, sheets=sheet_names(source))
        if shown.unclear:
            shown = replace(
                shown, rows=first_lines(source, shown.wishes.parse_options.sheet, ROWS_SHOWN)
            )
    return shown


def _understood(table: Table, rows: Sequence[int]) -> list[Row]:
    if not rows:
        return []
    columns = [_cells(column, rows) for column in table.columns]
    return [(table.lines[row], [cells[i] for cells in columns]) for i, row in enumerate(rows)]


def _cells(column: Column, rows: Sequence[int]) -> list[str]:
    """Numbers are shown as they were read, so that a misread one can be seen."""
    numbers = [math.nan] * len(rows)
    if column.numbers is not None and not column.ambiguity:
        numbers = column.numbers[list(rows)].tolist()
    written = column.cells(rows[-1] + 1) if any(map(math.isnan, numbers)) else []
    return [
        written[row] if math.isnan(number) else number_name(number)
        for row, number in zip(rows, numbers, strict=True)
    ]
