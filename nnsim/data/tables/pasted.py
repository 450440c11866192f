"""Pasted text as a block of cells, to be written over others as a spreadsheet does."""

from collections.abc import Sequence
from dataclasses import dataclass

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim._progress import monitored
from nnsim.data.cells import is_missing, is_number, parse_formatted
from nnsim.data.tables.formats.delimited import split_text
from nnsim.data.tables.parse_options import ParseOptions


@dataclass(frozen=True)
class PasteTarget:
    """Where the cells are to go."""

    titles: Sequence[str]
    """The titles of the columns, from the first that is written to."""
    numeric_columns: int
    """How many of those, from the first, hold numbers."""
    appends: bool
    """Whether they make new rows, rather than overwrite old ones."""


def pasted_cells(text: str, target: PasteTarget, from_sheet: bool) -> tuple[list[list[str]], bool]:
    """Returns rows of equal width, and whether a header was skipped."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").rstrip("\n")
    if not text.strip():
        raise NnsimError("There are no cells to paste. Copy some first.")
    tabbed = from_sheet or "\t" in text or _is_one_column(text, target)
    with monitored(None):  # a paste is a quick edit, which a stop request must not drop
        rows = list(split_text(text, ParseOptions(separator="\t" if tabbed else None))[0])
    # When overwriting, a blank line is kept, or the lines below would land on the wrong points.
    rows = [(n, cells or [""]) for n, cells in rows if "".join(cells).strip() or not target.appends]
    limits.require_at_most(limits.ROWS + 1, len(rows), "rows")
    has_header = len(rows) > 1 and _is_header([cell.strip() for cell in rows[0][1]], target)
    rows = rows[has_header:]
    for line, cells in rows:
        if len(cells) != len(rows[0][1]):
            raise NnsimError(
                f"Nothing was pasted: line {line} has {len(cells)} values, but line {rows[0][0]} "
                f"has {len(rows[0][1])}."
            )
    if not rows:
        raise NnsimError("There are no cells to paste: they are all empty.")
    return [cells for _, cells in rows], has_header


def _is_one_column(text: str, target: PasteTarget) -> bool:
    """Whether each line is one cell, as labels are, which may hold blanks.

    1,5 is one number when it overwrites a cell, and two numbers when it makes a new point.
    """
    lines = text.split("\n", 100)[:100]
    return target.numeric_columns < 1 or (
        not target.appends and all(map(is_number, filter(None, lines)))
    )


def _is_header(cells: list[str], target: PasteTarget) -> bool:
    if target.numeric_columns < 1:
        return cells[0].casefold() == target.titles[0].casefold()
    return not any(
        parse_formatted(cell) or is_missing(cell) for cell in cells[: target.numeric_columns]
    )
