"""Gathering a stream of rows into columns, without the titles, comments and totals around them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.cells import is_missing, is_missing_label, is_number
from nnsim.data.messages import excerpt, lines_are
from nnsim.data.tables.column import JOINT
from nnsim.data.tables.heading import Heading, find_heading
from nnsim.data.tables.parse_options import GAP, SPACE, AmbiguityError
from nnsim.data.tables.rows import (
    CODE_FENCE,
    COMMENT_MARKS,
    MAYBE_NOT_DATA,
    Row,
    is_comment,
    is_rule,
    reach,
)

_HEAD_ROWS, _HEAD_CELLS = 200, 400_000
_CHUNK_CELLS = 100_000
_FOOT_ROWS = 20
_SUMMARY = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|mean|average|avg|median"
    r"|mittelwert|moyenne|std\.?|st\.? ?dev\.?|sd|min|max|count)( ?\(.*\))? ?:?",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Gathered:
    heading: Heading
    columns: list[str]
    """Each has its cells joined by JOINT."""
    lines: list[int]
    notes: list[str]


def gather(
    rows: Iterable[Row], header: int | None, separator: str | None, heading: Heading | None = None
) -> Gathered:
    """`heading` is given by a format that declares its columns."""
    filled = (row for row in rows if "".join(row[1]).strip())
    head = _head(filled, header or 0)
    if not head:
        raise NnsimError("The table has no points: it is empty.")
    heading = heading or find_heading(head, header, separator)
    store = _Store(heading, separator)
    width, waiting = len(heading.names), list[Row]()
    limits.require_at_most(limits.COLUMNS, width, "columns")
    chunk = _FOOT_ROWS + _CHUNK_CELLS // max(1, width)
    for row in chain((row for row in head if row[0] >= heading.start), filled):
        cells = row[1]
        if (MAYBE_NOT_DATA.match(cells[0]) and store.passes_over(row)) or cells == heading.names:
            continue
        waiting.append(row)
        if len(waiting) > chunk or (len(cells) > limits.COLUMNS and len(waiting) > _FOOT_ROWS):
            store.add(waiting[:-_FOOT_ROWS])
            del waiting[:-_FOOT_ROWS]
    foot = _foot(waiting, heading)
    store.add(waiting[: len(waiting) - len(foot)])
    if not store.lines:
        raise NnsimError("The table has no points: there are no rows below its header.")
    notes = list(heading.notes)
    for lines, what in (
        (store.commented, "passed over as a comment"),
        (store.short, "too short, so the last cells count as missing"),
        ([line for line, _ in foot], "passed over as a total or a note below the table"),
    ):
        if lines:
            notes.append(f"{lines_are(lines)} {what}.")
    return Gathered(heading, [JOINT.join(parts) for parts in store.parts], store.lines, notes)


class _Store:
    def __init__(self, heading: Heading, separator: str | None) -> None:
        self.heading, self.separator, self.width = heading, separator, len(heading.names)
        self.parts: list[list[str]] = [[] for _ in heading.names]
        self.lines: list[int] = []
        self.short: list[int] = []
        self.commented: list[int] = []

    def passes_over(self, row: Row) -> bool:
        """Whether it is a comment or a ruled line."""
        cells = [cell.strip() for cell in row[1]]
        if not cells[0].startswith((*COMMENT_MARKS, CODE_FENCE)) or is_missing_label(cells[0]):
            return is_rule(cells)
        even = len(cells) == self.width
        comment = is_comment(cells) or not even or 0 in self.heading.numeric
        if comment and even and any(map(is_number, cells)):
            self.commented.append(row[0])
        return comment

    def add(self, rows: list[Row]) -> None:
        if not rows:
            return
        self.lines += [line for line, _ in rows]
        if len(self.lines) > limits.ROWS:
            raise limits.too_many_rows()
        limits.require_room(len(self.lines) * self.width)
        even = [row[1] if len(row[1]) == self.width else self._evened(row) for row in rows]
        for parts, cells in zip(self.parts, zip(*even, strict=True), strict=True):
            parts.append(JOINT.join(map(str.strip, cells)))

    def _evened(self, row: Row) -> list[str]:
        line, cells = row
        # Between blanks an empty cell leaves no trace, so there is no telling which one it was.
        if reach(cells) > self.width or self.separator in (SPACE, GAP):
            advice = (
                "write NA for an empty cell"
                if len(cells) < self.width
                else "quote cells that hold the separator"
            )
            raise AmbiguityError(
                f"Line {line} (“{excerpt(cells[0])}”…) has {reach(cells)} values, but the table "
                f"has {self.width} columns: {advice}, or give --separator or --header.",
                "separator",
            )
        if len(cells) < (reach(self.heading.names) or self.width):
            self.short.append(line)
        return (cells + [""] * self.width)[: self.width]


def _head(rows: Iterator[Row], header: int) -> list[Row]:
    head, count, size = list[Row](), 0, 0
    for line, raw in rows:
        cells = [cell.strip() for cell in raw]
        if line < header or is_rule(cells):
            continue
        head.append((line, cells))
        count, size = count + (not is_comment(cells)), size + len(cells)
        if count == _HEAD_ROWS or size > _HEAD_CELLS:
            break
    return head


def _foot(rows: list[Row], heading: Heading) -> list[Row]:
    """The last rows, if they sum up the table or remark on it."""
    width, start = len(heading.names), len(rows)
    # Alone, either is more likely someone's name.
    extremes = {"min", "max"}
    paired = extremes <= {cell.strip().casefold() for _, row in rows[-_FOOT_ROWS:] for cell in row}
    while start > max(1, len(rows) - _FOOT_ROWS):
        cells = [cell.strip() for cell in rows[start - 1][1]]
        words = [(j, c) for j, c in enumerate(cells) if not (is_missing(c) or is_number(c))]
        if not words or width == 1 or (words[0][1].casefold() in extremes and not paired):
            break
        j, word = words[0]
        if any(other[j : j + 1] == [word] for _, other in rows[: start - 1]):
            break  # a label like any other
        leads = not any(cells[:j])
        lone = sum(map(bool, cells)) == 1 or (len(cells) != width and j in heading.numeric)
        uneven_prose = len(cells) != width and not any(map(is_number, cells))
        summary = _SUMMARY.fullmatch(word) and (leads or word.casefold().startswith("total"))
        if not (summary or (leads and (lone or uneven_prose))):
            break
        start -= 1
    return rows[start:]
