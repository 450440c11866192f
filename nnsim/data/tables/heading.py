"""Finding, among a table's first rows, the one that names the columns and the first of the data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

from nnsim import _limits as limits
from nnsim.data.cells import PLAIN_NUMBER, is_missing, parse_formatted, to_number
from nnsim.data.messages import lines_are
from nnsim.data.tables.parse_options import SPACE, AmbiguityError
from nnsim.data.tables.rows import (
    COMMENT_MARKS,
    Row,
    count_filled,
    is_comment,
    may_be_markdown_rule,
    reach,
    usual_width,
)

_UNIT = re.compile(
    r"|[(\[].*[)\]]|in .{1,8}|[-%‰$€£]|°[cfk]?|\w{1,3}/\w{1,3}"
    r"|[kmcµμnd]?(m|g|s|l|v|a|w|j|n|pa|hz)[²³23]?"
    r"|k|h|min|sec|(year|month|day|hour|unit|point)s?|usd|eur|gbp|ppm|lbs?|in|ft|mph|kwh|kcal|deg",
    re.IGNORECASE,
)
_MOST_ROWS_ABOVE = 25
_ADVICE: dict[str | None, str] = {
    ",": "quote numbers that hold commas",
    SPACE: "quote names that hold blanks",
}


@dataclass(frozen=True)
class Heading:
    names: list[str]
    """One for each column. A column without a name has an empty one."""
    line: int
    """0 if no line names the columns."""
    start: int
    """The line from which on rows are data."""
    numeric: frozenset[int] = frozenset()
    notes: tuple[str, ...] = ()


class _Body:
    """What a row of data looks like, judging by the lower half of the first rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.width = usual_width([cells for _, cells in rows[len(rows) // 4 :]])
        limits.require_at_most(limits.COLUMNS, self.width, "columns")
        even = [cells for _, cells in rows if len(cells) == self.width]
        self.rows = even[len(even) // 2 :][-40:]
        self.widest = max((len(cells) for _, cells in rows[len(rows) // 2 :]), default=0)
        self.reach = max(map(reach, self.rows), default=0)
        self.filled = median_low([count_filled(cells) for cells in self.rows] or [0])
        self.values = [Counter(column) for column in zip(*even, strict=True)]
        self.repeats = Counter(map(tuple, even))
        self.units: dict[int, str] = {}
        for j, column in enumerate(zip(*self.rows, strict=True)):
            units = Counter(_unit(cell) for cell in column if not is_missing(cell))
            words = units.pop(None, 0)
            for unit, count in units.most_common(1):
                if unit is not None and count >= words:
                    self.units[j] = unit

    def numbers(self, cells: list[str]) -> int:
        return sum(_unit(cells[j]) == unit for j, unit in self.units.items() if j < len(cells))

    def words(self, cells: list[str]) -> int:
        """How many cells hold text where the data has numbers."""
        present = sum(not is_missing(cells[j]) for j in self.units if j < len(cells))
        return present - self.numbers(cells)

    def has_known_label(self, cells: list[str]) -> bool:
        """Whether it shares a label with a row that is not just a repeat of it."""
        repeats = self.repeats[tuple(cells)]
        return len(cells) == self.width and any(
            j not in self.units and cell and self.values[j][cell] > repeats
            for j, cell in enumerate(cells)
        )

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.reach and reach(cells) <= max(self.width, self.widest)

    def is_full(self, cells: list[str]) -> bool:
        return self.fits(cells) and count_filled(cells) >= self.filled

    def is_whole_row(self, cells: list[str]) -> bool:
        numeric = self.numbers(cells) > 0 or not self.units
        return self.is_full(cells) and numeric and not self.words(cells)

    def lacks_numbers(self, cells: list[str]) -> bool:
        """Whether it says NA or the like for every number, as no title would."""
        return all(j < len(cells) and cells[j] and is_missing(cells[j]) for j in self.units)

    def could_be_names(self, cells: list[str]) -> bool:
        filled = count_filled(cells) + (not cells[0] and self.width == 2)
        enough = filled >= min(2, self.filled) and 2 * filled >= self.filled
        wordy = self.words(cells) > self.numbers(cells) and not self.has_known_label(cells)
        return self.fits(cells) and enough and wordy

    def is_surely_names(self, cells: list[str]) -> bool:
        full = self.is_full(cells) and self.words(cells) == len(self.units)
        return full and self.could_be_names(cells)


def find_heading(head: list[Row], header: int | None, separator: str | None) -> Heading:
    """`head` holds the first rows that are not blank, with their cells stripped."""
    rows = [row for row in head if row[0] > (header or 0) and not is_comment(row[1])]
    body = _Body(rows)
    first = next((i for i, (_, cells) in enumerate(rows) if body.is_whole_row(cells)), None)
    top = rows[:_MOST_ROWS_ABOVE] if first is None else rows[: first + 1]
    if header:
        named = next((row for row in head if row[0] == header), None)
        if named is None:
            raise AmbiguityError(f"Line {header} is empty, so it cannot be the header.", "header")
    elif header is None:
        named = _names_row(rows, top, body) or _row_just_above(head, top, body, separator)
    else:
        named = None
    heading = _named(named, rows, body, separator) if named else _nameless(top, body, header)
    above = [row for row in rows if row[0] < (heading.line or heading.start)]
    if doubted := [line for line, cells in above if not named or body.is_full(cells)]:
        note = f"{lines_are(doubted)} taken for a title above the table; --header settles it."
        heading = replace(heading, notes=(note, *heading.notes))
    if header is None and named and body.is_whole_row(named[1]) and body.units:
        note = f"Line {heading.line} is taken for column names; --header 0 takes it for data."
        heading = replace(heading, notes=(note, *heading.notes))
    return replace(heading, numeric=frozenset(body.units))


def _names_row(rows: list[Row], top: list[Row], body: _Body) -> Row | None:
    if not body.units:
        # Among nothing but text, names are the values that do not come again.
        full = (
            row for row in rows if body.fits(row[1]) and count_filled(row[1]) >= body.filled - 1
        )
        row = next((row for row in full if count_filled(row[1]) >= min(2, body.filled)), None)
        return None if row is None or body.has_known_label(row[1]) else row
    found = [row for row in top if body.could_be_names(row[1]) or _counts_columns(row, body)]
    if later := _names_after_details(rows, len(top), found, body):
        return later
    if not found:
        return _names_like_a_label(top, body)
    best = None
    for row in found:
        units = best and row[0] == best[0] + 1 and all(map(_UNIT.fullmatch, row[1]))
        if best is None or (not units and len({*row[1], ""}) >= len({*best[1], ""})):
            best = row
    return best


def _names_like_a_label(top: list[Row], body: _Body) -> Row | None:
    """A column may be named after one of its values, as “spam” is."""
    for line, cells in top:
        if body.is_full(cells) and body.words(cells) == len(body.units):
            if len(body.units) == 1:
                raise _names_or_data(line)
            return line, cells
    return None


def _names_after_details(rows: list[Row], start: int, found: list[Row], body: _Body) -> Row | None:
    """Details such as “Samples, 150” above a narrow table look just like its data."""
    for i in range(start, min(len(rows) - 1, _MOST_ROWS_ABOVE)):
        line, cells = rows[i]
        if not body.is_surely_names(cells) or any(cells == names for _, names in found):
            continue
        apart = rows[i - 1][0] < line - 1 and rows[i + 1][0] == line + 1
        if apart and sum(body.is_whole_row(above) for _, above in rows[:i]) < 3:
            return rows[i]
        if apart or not found:
            raise AmbiguityError(
                f"Line {line} looks like column names, but there are numbers above it: give "
                f"--header {line} to start there, or --header {found[-1][0] if found else 0}.",
                "header",
            )
    return None


def _counts_columns(row: Row, body: _Body) -> bool:
    """Whether its numbers name the columns: 0, 1, 2, … as pandas does, or years."""

    def counting(cells: list[str]) -> list[float]:
        numbers = [to_number(cell) for cell in cells if cell.isdecimal()]
        whole = len(numbers) >= max(2, body.numbers(cells))
        return numbers if whole and all(b == a + 1 for a, b in pairwise(numbers)) else []

    line, cells = row
    numbers = counting(cells)
    if not numbers or not body.fits(cells) or body.has_known_label(cells):
        return False
    if any(counting(other) for other in body.rows if other is not cells):
        return False
    others = len(numbers) < reach(cells)
    if 1800 <= numbers[0] <= 2200:
        return others or len(numbers) > 2
    if numbers[0] != 0 or others or len(numbers) > 4:
        labels = [counts for j, counts in enumerate(body.values) if j not in body.units]
        classes = any(max(counts.values()) > 1 for counts in labels)
        wordy = body.words(cells) > 0 or not cells[0] or classes
        return numbers[0] == 0 and (len(numbers) > 2 or wordy)
    if len(numbers) > 2 and not any(cell.isdecimal() for cell in body.rows[-1][:2]):
        raise _names_or_data(line)
    return False


def _row_just_above(
    head: list[Row], top: list[Row], body: _Body, separator: str | None
) -> Row | None:
    """Names that are in a comment, or too few or too many for the data."""
    data = next((line for line, cells in top if body.fits(cells) and body.numbers(cells)), 0)
    row = next((row for row in reversed(head) if row[0] < data), None)
    if row is None or any(_unit(cell) == "" for cell in row[1]) or body.lacks_numbers(row[1]):
        return None
    if is_comment(row[1]) or row[1][0].startswith(("#", "%")):
        names = _uncommented(row[1], body)
        return row if body.fits(names) and count_filled(names) >= max(2, body.filled) else None
    padded = separator is None or body.fits(row[1])
    return row if row[0] == data - 1 and count_filled(row[1]) > 1 and not padded else None


def _uncommented(cells: list[str], body: _Body) -> list[str]:
    if cells[0] in COMMENT_MARKS and reach(cells) > body.reach:
        return cells[1:]
    return [re.sub(r"^(#|//)\s*(?=\S)(?!of )", "", cells[0]), *cells[1:]]


def _named(row: Row, rows: list[Row], body: _Body, separator: str | None) -> Heading:
    line, names = row[0], _uncommented(row[1], body)
    below = [row for row in rows if row[0] > line]
    if len(names) == body.reach - 1 and separator != "," and _are_row_names(below):
        names = ["", *names]  # as R's write.table does
    if below and not body.fits(names):
        advice = _ADVICE.get(separator, "mend the names")
        raise AmbiguityError(
            f"Line {line} names {reach(names)} columns, but the rows below have {body.reach} "
            f"values: {advice}, or give --separator, or --header 0 to go without names.",
            "header",
        )
    names = (names + [""] * body.width)[: max(body.width, reach(names))]
    if below and below[0][0] == line + 1:
        if separator == "|" and may_be_markdown_rule(below[0][1]):
            return Heading(names, line, line + 2)
        if len(below) > 1 and _are_units(below[0][1], body):
            return Heading(names, line, line + 2, notes=(f"Line {line + 1} is taken for units.",))
    return Heading(names, line, line + 1)


def _are_units(cells: list[str], body: _Body) -> bool:
    worded = body.words(cells) > 0 or set(cells) <= {"-", ""}
    if not worded or body.numbers(cells) or body.has_known_label(cells):
        return False
    return any(cell and _UNIT.fullmatch(cell) for cell in cells)


def _are_row_names(rows: list[Row]) -> bool:
    firsts = [cells[0] for _, cells in rows]
    counting = firsts == [str(i + 1) for i in range(len(firsts))]
    return counting or (len(set(firsts)) == len(firsts) and not any(map(parse_formatted, firsts)))


def _nameless(top: list[Row], body: _Body, header: int | None) -> Heading:
    for line, cells in top:
        full = count_filled(cells) >= body.filled
        known = body.has_known_label(cells)
        if body.fits(cells) and (known or body.numbers(cells) or not body.units):
            if not body.words(cells) or known or (full and header == 0):
                return Heading([""] * body.width, 0, line)
            if full:
                raise _names_or_data(line)
        elif body.fits(cells) and (all(map(is_missing, cells)) or body.lacks_numbers(cells)):
            return Heading([""] * body.width, 0, line)
    return Heading([""] * body.width, 0, 1)


def _names_or_data(line: int) -> AmbiguityError:
    return AmbiguityError(
        f"Line {line} may hold column names or data: give --header {line} for names, "
        "or --header 0 for data.",
        "header",
    )


def _unit(cell: str) -> str | None:
    """Empty for a bare number, and None for what is no number."""
    if PLAIN_NUMBER.fullmatch(cell):
        return ""
    found = parse_formatted(cell)
    return found.unit if found else None
