"""Telling a column that only numbers its rows from one that measures something."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim.data.tables.column import Column

_ID = re.compile(r"(?i:(.*[ _.-])?(id|uuid|identifier)|id[ _.-].*)|.*[a-z]I[dD]")
# These may also name a quantity, as NO does, so the values have to differ too.
_PERHAPS_ID = re.compile(
    r"column \d+|#|idx|index|key|row ?(names?|num(ber)?)?|unnamed: 0(\.\d)?|obs(ervation)?\.?|case"
    r"|(.*[ _.])?(no|nr|n°|nº)\.?|(serial|row|sample|record|case|code|student|patient)[ _]number"
    r"|(passenger|customer|user|student|patient|sample|row)id",
    re.IGNORECASE,
)
_COUNTER = re.compile(
    r"column \d+|n|num(ber)?|nummer|sample|subject|student|patient|participant|record|item",
    re.IGNORECASE,
)
_QUANTITY = re.compile(
    r"[xt]_?\d*|.*(time|second|minute|hour|day|week|month|year|age|degree|level|dose|size|\().*",
    re.IGNORECASE,
)
_LONG_COUNT, _SHORT_COUNT = 10, 4


def with_ids_marked(columns: Sequence[Column], has_header: bool) -> list[Column]:
    numeric = sum(column.kind == "number" for column in columns[:-1])
    return [
        replace(column, kind="id")
        if _is_id(column, first=j == 0, spare=numeric > 1, has_header=has_header)
        else column
        for j, column in enumerate(columns)
    ]


def all_differ(column: Column) -> bool:
    cells = [cell for cell in column.cells() if cell]
    return len(set(cells)) == len(cells)


def _is_id(column: Column, first: bool, spare: bool, has_header: bool) -> bool:
    """`spare` says whether another column could be the input."""
    name = column.name
    if column.numbers is None:
        return column.kind == "text" and bool(_ID.fullmatch(name))
    values = column.numbers[~np.isnan(column.numbers)]
    if (values != values.round()).any():
        return False
    if _ID.fullmatch(name):
        return True
    unnamed = name.startswith("column ")
    if has_header and _PERHAPS_ID.fullmatch(name) and (first or not unnamed):
        return all_differ(column)
    if not (first and spare) or _QUANTITY.fullmatch(name):
        return False
    counts = values[0] in (0, 1) and (values == values[0] + np.arange(len(values))).all()
    return bool(counts) and len(values) >= (
        _SHORT_COUNT if _COUNTER.fullmatch(name) else _LONG_COUNT
    )
