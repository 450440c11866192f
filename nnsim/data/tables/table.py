"""Reading a file or pasted text as a table, with an account of how it was understood."""

import math
import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import charset_normalizer

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim._progress import part
from nnsim.data.files import read_bytes
from nnsim.data.messages import comma_list, excerpt
from nnsim.data.tables.collect import RawColumns, collect_columns
from nnsim.data.tables.column import NUL, Column, DecimalHints, decimal_marks_seen, read_column
from nnsim.data.tables.formats.arff import is_arff, read_arff
from nnsim.data.tables.formats.delimited import split_text
from nnsim.data.tables.formats.spreadsheet import is_workbook, names_of_sheets, read_sheet
from nnsim.data.tables.parse_options import AmbiguityError, ParseOptions
from nnsim.data.tables.row_ids import with_ids_marked
from nnsim.data.tables.rows import Row, report_reading

_DETECT_ALL = ParseOptions()
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Splitting rows takes about this share of the time, and reading the columns' numbers the rest.
_SPLITTING_SHARE = 0.6
_PREVIEW_CHARACTERS = 100_000
_OTHER_FORMAT = re.compile(
    r'\s*(\{\s*"|\[\s*[\[{]|<(!doctype|html|\?xml|table)|%PDF-|\{\\rtf)', re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Table:
    columns: list[Column]
    lines: list[int]
    """The line of the file, or the row of the sheet, on which each row starts."""
    parse_options: ParseOptions
    """Those that were used, given or detected. Those that the format lacks are None."""
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Warnings for the user about what was skipped or assumed."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def first_rows(self, count: int) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells(count) for column in self.columns), strict=True))


def read_table(path: Path, options: ParseOptions = _DETECT_ALL) -> Table:
    """The content decides the format, since a name such as .xls or .dta often misleads."""
    content = read_bytes(path)
    if is_workbook(content):
        return _from_workbook(content, options)
    text = _decode(content, path)
    del content
    return table_from_text(text, options)


def first_lines(source: Path | str, sheet: str | None, count: int) -> list[Row]:
    """The top of a file or of pasted text, not split, for a user who must say how to read it."""
    if isinstance(source, Path):
        content = read_bytes(source)
        if is_workbook(content):
            return list(islice(read_sheet(content, ParseOptions(sheet)).rows, count))
        source = _decode(content, source)
    lines = re.split(r"\r\n?|\n", source[:_PREVIEW_CHARACTERS], maxsplit=count)[:count]
    return [(number, [line]) for number, line in enumerate(lines, start=1)]


def _decode(content: bytes, path: Path) -> str:
    # The library scores text as prose, which a table is not: it would read °C as Â°C. With next to
    # nothing to score, it takes the first of these encodings in which all the bytes are valid.
    decoded = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, steps=1, chunk_size=1
    ).best()
    if decoded is None or NUL in (text := str(decoded)):
        raise NnsimError(f"{path.name} is not a text file or a spreadsheet. Save the table as CSV.")
    return text


def table_from_text(text: str, options: ParseOptions = _DETECT_ALL) -> Table:
    limits.require_file_size(len(text), "The text")
    # Old Windows programs end a file with Ctrl-Z, and joined files have a byte order mark each.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a\0")
    if _OTHER_FORMAT.match(text) or NUL in text:
        raise NnsimError("This is no table, but JSON, markup or the like. Save the table as CSV.")
    if options.sheet:
        raise AmbiguityError("sheet applies only to a spreadsheet, and this is text.", "sheet")
    if is_arff(text):
        if options.header is not None or options.separator:
            raise AmbiguityError("An ARFF file settles its own header and separator.", "header")
        with part(0, _SPLITTING_SHARE):
            arff = read_arff(text)
            raw = collect_columns(arff.rows, None, ",", arff.header)
        table = _parse_columns(raw, ParseOptions(decimal="."))
        declared = zip(table.columns, arff.nominal, strict=True)
        columns = [replace(column, nominal=nominal) for column, nominal in declared]
        return replace(table, columns=columns, parse_options=ParseOptions(decimal="."))
    with part(0, _SPLITTING_SHARE):
        rows, separator = split_text(text, options)
        raw = collect_columns(rows, options.header, separator)
    return _parse_columns(raw, replace(options, separator=separator))


def sheet_names(path: Path) -> tuple[str, ...]:
    """For offering other sheets when one cannot be read. Text has none."""
    content = read_bytes(path)
    return names_of_sheets(content) if is_workbook(content) else ()


def _from_workbook(content: bytes, options: ParseOptions) -> Table:
    if options.separator:
        raise AmbiguityError("separator applies only to text, not to a spreadsheet.", "separator")
    with part(0, _SPLITTING_SHARE):
        sheet = read_sheet(content, options)
        raw = collect_columns(sheet.rows, options.header, None)
    table = _parse_columns(raw, replace(options, sheet=sheet.name))
    notes = table.notes
    if len(sheet.names) > 1 and not options.sheet:
        used = f"Of the sheets {comma_list(sheet.names)}, “{excerpt(sheet.name)}” is read"
        notes = (f"{used}; --sheet chooses another.", *notes)
    return replace(table, sheets=sheet.names, notes=notes)


def _parse_columns(raw: RawColumns, options: ParseOptions) -> Table:
    header = raw.header
    kept = [
        (" ".join(name.split()), joined)
        for name, joined in zip(header.names, raw.columns, strict=True)
        if name or joined.strip(NUL)
    ]
    seen = decimal_marks_seen([joined for _, joined in kept])
    hints = DecimalHints(options.decimal, seen, european=options.separator in (";", "\t"))
    columns = []
    for j, (name, joined) in enumerate(kept):
        report_reading(_SPLITTING_SHARE + (1 - _SPLITTING_SHARE) * j / len(kept))
        columns.append(read_column(name or f"column {j + 1}", joined, raw.lines, hints))
    report_reading(1.0)
    return Table(
        with_ids_marked(columns, has_header=any(header.names)),
        raw.lines,
        replace(options, header=header.line, decimal=options.decimal or seen[:1] or "."),
        notes=tuple(raw.notes),
    )
