"""One column of a table: whether it holds numbers or text, and which numbers."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from nnsim.data.cells import (
    PLAIN_NUMBER,
    FormattedNumber,
    is_missing,
    is_missing_label,
    parse_formatted,
)
from nnsim.data.messages import excerpt
from nnsim.data.tables.csv_text import unescape_formula

Kind = Literal["number", "text", "id", "empty"]

JOINT = "\0"
"""Joins a column's cells. One long string takes a tenth of the memory of many short ones."""

_CURRENCIES = frozenset("$€£¥₹")
_FEW_CODES = 12
_CELLS_JUDGED = 100
_NOT_PLAIN = re.compile(r"[^0-9.eE+\-\0]")
_TWO_WAY = re.compile(r"\0[-+]?[1-9]\d{0,2}\.\d{3}(?=\0)")
_GROUPED = {
    ".": re.compile(r"-?[1-9]\d{0,2}(,\d{3})+\.\d+", re.ASCII),
    ",": re.compile(r"-?([1-9]\d{0,2}(\.\d{3})+,\d+|\d+,(?!\d{3}$)\d+)", re.ASCII),
}
_UNGROUPED = {".": str.maketrans("", "", ","), ",": str.maketrans(",", ".", ".")}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    joined: str
    kind: Kind
    numbers: NDArray[np.float64] | None = None
    """NaN stands for a cell that is missing or unreadable. None unless it holds numbers."""
    notes: tuple[str, ...] = ()
    """How its numbers were understood, for a user who makes use of them."""
    ambiguity: str | None = None
    """Why its numbers cannot be used until the decimal mark is given."""
    nominal: bool = False
    """Whether the file declares that its values are classes."""

    def cells(self, most: int | None = None) -> list[str]:
        return self.joined.split(JOINT, -1 if most is None else most)[:most]

    def labels(self) -> list[str]:
        """The cells as labels. One that is missing is empty."""
        cells = self.cells()
        # An export puts an apostrophe before =, and a Mac may write é as two characters.
        label = {c: normalize("NFC", unescape_formula(c)) for c in set(cells)}
        signs = {"-", "–"} if "+" in label else set()
        label |= {c: "" for c in label if is_missing_label(c) and c not in signs}
        return [label[cell] for cell in cells]


@dataclass(frozen=True)
class DecimalHints:
    """What is known of the decimal mark from outside a column."""

    given: str | None
    seen: str
    """The marks that the table's numbers can only have been written with."""
    continental: bool
    """Whether the separator is one that goes with points between thousands."""


def marks_seen(columns: Sequence[str]) -> str:
    """Judges by the first cells of each column that mostly holds numbers."""
    seen = set()
    for joined in columns:
        cells = set(joined.split(JOINT, _CELLS_JUDGED)[:_CELLS_JUDGED])
        marked = [parse_formatted(c) for c in cells if ("." in c or "," in c) and not is_missing(c)]
        if 2 * marked.count(None) < len(marked):
            seen |= {found.marks for found in marked if found}
    return "".join(mark for mark in ".," if mark in seen)


def read_column(name: str, joined: str, lines: Sequence[int], marks: DecimalHints) -> Column:
    cells = joined.split(JOINT)
    numbers = _plain_numbers(joined, cells, marks)
    unread = np.flatnonzero(np.isnan(numbers)).tolist()
    odd = {cell: n for cell, n in Counter(cells[i] for i in unread).items() if not is_missing(cell)}
    plain = len(cells) - len(unread)
    if not odd and not plain:
        labelled = not all(map(is_missing_label, set(cells)))
        return Column(name, joined, "text" if labelled else "empty")
    written = {cell: found for cell in odd if (found := parse_formatted(cell))}
    written, unit = _of_one_unit(written, plain)
    words = {cell: count for cell, count in odd.items() if cell not in written}
    if words and _is_text(cells, words):
        return Column(name, joined, "text")
    column = Column(name, joined, "number", numbers)
    if unit:
        column = replace(column, notes=(f"“{excerpt(name)}” is read as a number of {unit}.",))
    if not written:
        return column
    mark, column = _settled(column, cells, written, lines, marks)
    with_comma = (",", ".,") if mark == "," else (",",)
    value = {
        cell: found.with_comma if found.marks in with_comma else found.with_point
        for cell, found in written.items()
    }
    numbers[unread] = [value.get(cells[i], math.nan) for i in unread]
    return column


def _plain_numbers(joined: str, cells: list[str], marks: DecimalHints) -> NDArray[np.float64]:
    """The quick way, for the cells whose reading needs no thought. The others are NaN."""
    mark = marks.given or marks.seen or ("" if marks.continental else ".")
    if mark == marks.seen == "," and "." not in joined:
        joined = joined.replace(",", ".")
        cells = joined.split(JOINT)
    elif mark != "." or "," in joined:
        joined = _TWO_WAY.sub(f"{JOINT}?", f"{JOINT}{joined}{JOINT}")[1:-1]
        cells = joined.split(JOINT)
    try:
        if _NOT_PLAIN.search(joined):
            raise ValueError("float() would take 1_000 and nan")
        numbers = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        numbers = np.array([float(c) if PLAIN_NUMBER.fullmatch(c) else math.nan for c in cells])
    if grouped := _GROUPED.get(mark):
        for i in np.flatnonzero(np.isnan(numbers)).tolist():
            if grouped.fullmatch(cells[i]):
                numbers[i] = float(cells[i].translate(_UNGROUPED[mark]))
    numbers[np.isinf(numbers)] = math.nan
    return numbers


def _of_one_unit(
    written: dict[str, FormattedNumber], plain: int
) -> tuple[dict[str, FormattedNumber], str]:
    """12 kg is a number only if the whole column is in kg. Else 2nd and 5k would be too."""
    units = {found.unit for found in written.values()} | ({""} if plain else set())
    named = units - {""}
    if len(named) == 1 and (units == named or named <= _CURRENCIES):
        return written, named.pop()
    return {cell: found for cell, found in written.items() if not found.unit}, ""


def _is_text(cells: list[str], words: dict[str, int]) -> bool:
    """Whether the words are the column's values, rather than slips among its numbers."""
    numeric = Counter(cell for cell in cells if cell not in words)
    numeric = Counter({cell: count for cell, count in numeric.items() if not is_missing(cell)})
    count = sum(words.values())
    if count >= numeric.total() and len(words) >= len(numeric):
        return True
    # 2, 3, 4 and “5 or more” are the codes of classes.
    codes = len(numeric) + len(words) <= _FEW_CODES and all(map(str.isdecimal, numeric))
    return codes and min([*words.values(), *numeric.values()]) > 1 and 10 * count > len(cells)


def _settled(
    column: Column,
    cells: list[str],
    written: dict[str, FormattedNumber],
    lines: Sequence[int],
    marks: DecimalHints,
) -> tuple[str, Column]:
    """The mark for cells with two readings, and the column with a note or a doubt about it."""
    cell = next((cell for cell, found in written.items() if found.marks == ".,"), None)
    if cell is None or marks.given:
        return marks.given or ".", column
    own = {found.marks for found in written.values()}
    if any("." in each and each not in written and PLAIN_NUMBER.fullmatch(each) for each in cells):
        own.add(".")
    mark = "".join(mark for mark in ".," if mark in own) or marks.seen
    # 1.250 beside 950 is likely to be 1250. Beside nothing but its like, it is 1.25.
    beside_hundreds = any(len(each) > 1 and each.isdecimal() for each in cells)
    sure = len(mark) == 1 and mark in cell
    if not mark and "." in cell and not (marks.continental and beside_hundreds):
        mark = "."
    where = f"“{excerpt(cell)}” under “{excerpt(column.name)}”"
    where += f", on line {lines[cells.index(cell)]},"
    point, comma = f"{written[cell].with_point:.12g}", f"{written[cell].with_comma:.12g}"
    if len(mark) != 1:
        ambiguity = f"{where} may be {point} or {comma}: give --decimal point or --decimal comma."
        return ".", replace(column, ambiguity=ambiguity)
    if sure:
        return mark, column
    read, other, option = (point, comma, "comma") if mark == "." else (comma, point, "point")
    note = f"{where} is read as {read}. If it is {other}, give --decimal {option}."
    return mark, replace(column, notes=(*column.notes, note))
