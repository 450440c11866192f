"""Cutting text into rows of cells, and finding the separator to cut at."""

import contextlib
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.cells import is_missing, is_number, parse_formatted
from nnsim.data.tables.parse_options import GAP, SEPARATORS, SPACE, AmbiguityError, ParseOptions
from nnsim.data.tables.rows import Row, is_comment_line, report_reading, usual_width

_BLOCK = 1 << 18
_LONGEST_LINE = 2_000_000
# A spreadsheet may write out all of its 1,048,576 rows, empty or not.
_MOST_LINES = 1_100_000
_SAMPLE_LINES, _SAMPLE_LENGTH = 120, 60_000
_DECLARED = re.compile(r'\A"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_GAPS = re.compile(r" *\t\s*|  +")
_QUOTED = re.compile(r'"[^"]*"')
_STRAY = re.compile(r"[,;|]")


class _Fit(NamedTuple):
    """How well a separator cuts a sample. Earlier fields weigh more."""

    numbers: int
    rows: int
    tidiness: int


def lines_of(text: str) -> Iterator[str]:
    """Works a block at a time, since StringIO takes four bytes for each character."""
    if text.count("\n") > _MOST_LINES:
        raise limits.too_many_rows()
    start = 0
    while start < len(text):
        report_reading(start / len(text))
        stop = text.find("\n", start + _BLOCK) + 1 or len(text)
        if stop - start > _LONGEST_LINE:
            raise NnsimError(
                f"A line is too long for a table, whose limit is {limits.COLUMNS:,} columns."
            )
        yield from io.StringIO(text[start:stop])
        start = stop


def split_text(text: str, options: ParseOptions) -> tuple[Iterator[Row], str]:
    """Returns the rows, and the separator. Lines must end in a line feed."""
    separator = options.separator
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], separator or declared[1]
    separator = separator or _best_separator(_sample(text, options.header), options.decimal)
    if separator not in (SPACE, GAP):
        limits.require_room(text.count(separator))
    return _rows(lines_of(text), separator), separator


def _rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    if separator == SPACE:
        lines = (line.replace("\t", " ").replace("\xa0", " ").strip() + "\n" for line in lines)
    elif separator == GAP:
        lines = (_GAPS.sub("\t", line.strip()) + "\n" for line in lines)
    delimiter, latest, start = "\t" if separator == GAP else separator, "", 1

    def fed() -> Iterator[str]:
        nonlocal latest
        for number, latest in enumerate(lines, start=1):
            # A lone quote in a comment must not swallow the lines below it.
            lone = '"' in latest and number == start and latest.count('"') % 2
            yield latest.replace('"', "") if lone and is_comment_line(latest) else latest

    reader = csv.reader(fed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
            return
        except csv.Error as error:
            if reader.line_num > start or "expected after" not in str(error):
                raise NnsimError(
                    f"Line {start} has a quote that is not closed, or a cell that is far too long."
                ) from error
        # Something follows a closing quote, as in a title, which does no harm within one line.
        yield start, next(csv.reader([latest], delimiter=delimiter, skipinitialspace=True))
        start += 1


def _sample(text: str, header: int | None) -> list[str]:
    sample, length = list[str](), 0
    for line in islice(lines_of(text), max(0, (header or 0) - 1), None):
        if line.strip(" \t\n,;") and not is_comment_line(line):
            sample.append(line)
            length += len(line)
        if len(sample) == _SAMPLE_LINES or (length > _SAMPLE_LENGTH and len(sample) > 8):
            break
    return sample


def _best_separator(sample: list[str], decimal: str | None) -> str:
    """The one that yields the most numbers in rows of equal width."""
    cuts = {mark: _even_rows(sample, mark) for mark in SEPARATORS.values()}
    if decimal == "," and not any('"' in line for line in sample):
        del cuts[","]
    # Blanks also occur within cells, as in “Class 1”, so they separate only if nothing else does.
    # A mark within quotes is no sign of another separator.
    unquoted = [_QUOTED.sub("text", line) for line in sample]
    for weak in (SPACE, GAP):
        rows = cuts[weak] if unquoted == sample else _even_rows(unquoted, weak)
        if 2 * sum(any(map(_has_stray, row)) for row in rows) > len(rows):
            cuts[weak] = []
    for strong, weak in (("\t", GAP), ("\t", SPACE), (GAP, SPACE)):
        rows = cuts[strong]
        even = rows and len(rows[0]) > 1 and len(rows) >= len(cuts[weak])
        # A gap may be mere alignment, as when “20 b” stands in what it takes for one cell.
        wary = strong == GAP and len(rows) == len(cuts[weak])
        if even and not any(_holds_several(c, wary) for row in rows[1:] or rows for c in row):
            cuts[weak] = []
    fits = {mark: _fit(rows) for mark, rows in cuts.items()}
    best, *others = sorted(fits, key=lambda mark: fits[mark], reverse=True)
    for other in others:
        if fits[best].rows and fits[other] == fits[best] and cuts[other] != cuts[best]:
            one, two = (name for name, mark in SEPARATORS.items() if mark in (best, other))
            raise AmbiguityError(
                f"The columns may be separated by a {one} or by a {two}: "
                f"give --separator {one} or --separator {two}.",
                "separator",
            )
    return best


def _even_rows(sample: list[str], separator: str) -> list[list[str]]:
    rows = []
    with contextlib.suppress(NnsimError):  # the sample may end within quotes
        for _, cells in _rows(iter(sample), separator):
            rows.append([cell.strip() for cell in cells[: limits.COLUMNS + 1]])
    width = usual_width(rows)
    return [cells for cells in rows if len(cells) == width]


def _fit(rows: list[list[str]]) -> _Fit:
    cells = [cell for row in rows for cell in row]
    words = [cell for cell in cells if not is_number(cell)]
    numbers = len(cells) - len(words)
    untidy = len(words) + sum(bool(_STRAY.search(word)) for word in words)
    return _Fit(numbers, len(rows), -untidy) if len(cells) > len(rows) else _Fit(numbers, 0, 0)


def _has_stray(cell: str) -> bool:
    return bool(_STRAY.search(cell)) and " " not in cell and not parse_formatted(cell)


def _holds_several(cell: str, wary: bool) -> bool:
    """Whether blanks separate numbers within it."""
    parts = cell.split()[:2]
    if len(parts) < 2 or is_number(cell):
        return False
    first, second = (is_number(part) or is_missing(part) for part in parts)
    return (first or (second and not parts[1].isdecimal())) if wary else first and second
