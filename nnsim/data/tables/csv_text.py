"""Writing CSV in which text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

from nnsim.data.cells import to_number

_ESCAPED = re.compile(r"'\s*[-=+@]")


def to_csv(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_escape_formula, row) for row in rows)
    return text.getvalue()


def unescape_formula(cell: str) -> str:
    """The text that `to_csv` was given."""
    return cell[1:] if _ESCAPED.match(cell) else cell


def _escape_formula(cell: str) -> str:
    if "\r" in cell:  # the csv module would leave a lone one unquoted, and so start a new row
        cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    risky = len(cell) > 1 and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky and math.isnan(to_number(cell)) else cell
