"""Measuring a workbook before calamine opens it.

calamine sets aside memory for the whole rectangle that a sheet's cells span, and for each use of a
shared string. If that fails it ends the process, and a file of kilobytes can ask for terabytes.
"""

import io
import re
import struct
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from xml.parsers import expat

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.tables.rows import report_reading

DAMAGED = "The file is damaged, or is no xlsx, xls or ods spreadsheet. Save the table as CSV."

_BLOCK_SIZE = 1 << 20
_SHEET_DATA = re.compile(rb"<(\w+:)?sheetData")
_ODS_VALUES = frozenset(
    ["office:value-type", "office:value", "office:string-value", "table:formula"]
)
# A cell with one plain number. No comment can start or end within it.
_ODS_NUMBER = (
    rb'<table:table-cell (?:table:style-name="\w++" )?'
    rb'office:value-type="float" office:value="[-+.\deE]++"(?: calcext:value-type="float")?>'
    rb"<text:p>[^<>]*+</text:p></table:table-cell>"
)
_ODS_NUMBERS = re.compile(rb"%b(?:%b)*+" % (_ODS_NUMBER, _ODS_NUMBER))
# The number and the size of a BIFF8 DIMENSIONS record, and the five fields that follow.
_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(.{12})\x00\x00", re.DOTALL)


def check_zipped(content: bytes) -> None:
    """For xlsx and ods, which are zip archives of XML."""
    lengths, uses = list[int](), Counter[bytes]()  # of each shared string
    for name, xml, share in _parts(content):
        if name.endswith("workbook.bin"):
            raise NnsimError("A binary xlsb workbook cannot be read. Save it as xlsx.")
        if name == "content.xml":
            _OdsSizeChecker().measure(xml)
        elif name.endswith("sharedstrings.xml"):
            lengths = _string_lengths(xml)
        elif found := _SHEET_DATA.search(xml):
            _measure_xlsx(xml, found[1] or b"", uses)
            report_reading(share)
    _check_unpacked(sum(lengths[int(i)] * n for i, n in uses.items() if int(i) < len(lengths)))


def check_xls(content: bytes) -> None:
    """An xls sheet has at most 65,536 rows and 256 columns, unless it claims otherwise."""
    for found in _DIMENSIONS.finditer(content):
        first_row, rows, first_column, columns = struct.unpack("<IIHH", found[1])
        if first_row == first_column == 0:  # else these bytes may be no such record
            _check_span(rows, columns)


def _parts(content: bytes) -> Iterator[tuple[str, bytes, float]]:
    """Each part's name and content, and the share of the archive that it completes."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            total, done = sum(part.file_size for part in archive.infolist()), 0
            _check_unpacked(total)
            for part in archive.infolist():
                part.file_size += 1  # so that a part that understates its size shows
                with archive.open(part) as packed:
                    xml = packed.read(part.file_size)
                if len(xml) == part.file_size:
                    raise NnsimError(DAMAGED)
                done += len(xml)
                yield part.filename.lower(), xml, done / max(1, total)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise NnsimError(DAMAGED) from error


def _check_unpacked(size: int) -> None:
    limits.require_file_size(size, "Unpacked, the workbook")


def _check_span(rows: int, columns: int) -> None:
    if rows * columns > limits.SHEET_CELLS:
        raise NnsimError(
            f"A sheet spans {rows:,} rows and {columns:,} columns, and the limits are "
            f"{limits.ROWS:,} rows, {limits.COLUMNS:,} columns and {limits.SHEET_CELLS:,} cells."
        )


def _string_lengths(xml: bytes) -> list[int]:
    claimed = re.search(rb"uniqueCount\s*=\s*.(\d{1,30})", xml[:_BLOCK_SIZE])
    limits.require_room(int(claimed[1]) if claimed else 0)
    starts = [found.start() for found in re.finditer(rb"<(?:\w+:)?si[\s/>]", xml)]
    # The tags around a text are left out, so that many uses of a short one count for little.
    return [max(0, b - a - len("<si><t></t></si>")) for a, b in pairwise([*starts, len(xml)])]


def _measure_xlsx(xml: bytes, prefix: bytes, string_uses: Counter[bytes]) -> None:
    """Uses regular expressions, as an XML parser would take longer than reading the sheet."""
    cell, row_end = b"<" + prefix + b"c", b"</" + prefix + b"row>"
    # A cell that closes itself has only a style, and takes no room.
    with_address = re.compile(cell + rb"\s[^>]*?\br\s*=\s*.([A-Za-z]{1,9})(\d{1,12})[^>]*+(?<!/)>")
    shared = re.compile(rb"t=.s.[^>]*+>\s*<" + prefix + rb"v>(\d{1,12})")
    without_address = re.compile(cell + rb"(?:>|\s(?!r=|[^>]*\sr=))")
    rows = columns = start = 0
    while start < len(xml):
        stop = xml.find(row_end, start + _BLOCK_SIZE) + 1 or len(xml)
        block, start = xml[start:stop], stop
        if addresses := with_address.findall(block):
            letters, numbers = zip(*addresses, strict=True)
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, set(letters)))
        if without_address.search(block):  # a cell without an address follows the one before it
            numbered = re.findall(rb"row\s[^>]*?\br=.(\d{1,12})", block)
            rows = max([rows + block.count(b"<" + prefix + b"row"), *map(int, numbered)])
            columns = max(columns, *(row.count(cell) for row in block.split(row_end)))
        _check_span(rows, columns)
        string_uses.update(shared.findall(block))


def _column_number(letters: bytes) -> int:
    return sum((code - ord("A") + 1) * 26**i for i, code in enumerate(letters.upper()[::-1]))


def _with_numbers_counted(xml: bytes) -> bytes:
    """Replaces each run of number cells by one element, since parsing them all is slow."""
    if b"\0" in xml:  # UTF-16, in which the pattern's bytes would mean something else
        return xml
    return _ODS_NUMBERS.sub(lambda run: b'<numbers count="%d"/>' % run[0].count(b"<text:p>"), xml)


class _OdsSizeChecker:
    """Measures an ods file with its repeats expanded. All its sheets load at once, and add up."""

    def __init__(self) -> None:
        self.earlier_cells = self.text = 0
        self.rows = self.columns = self.row = self.column = 0
        self.row_repeats = self.copies = 1

    def measure(self, xml: bytes) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = self._element, self._characters
        for start in range(0, len(xml), _BLOCK_SIZE):
            report_reading(start / len(xml))
            try:
                parser.Parse(_with_numbers_counted(xml[start : start + _BLOCK_SIZE]))
            except (expat.ExpatError, ValueError, LookupError) as error:
                raise NnsimError(DAMAGED) from error
            _check_span(self.rows, self.columns)
            cells = self.earlier_cells + self.rows * self.columns
            limits.require_at_most(limits.SHEET_CELLS, cells, "cells in the workbook")
            _check_unpacked(self.text)

    def _element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            repeats = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self.column += repeats
            self.copies = repeats * self.row_repeats
            if not _ODS_VALUES.isdisjoint(attributes):
                self.rows, self.columns = self.row, max(self.columns, self.column)
                self._characters(attributes.get("office:string-value", ""))
        elif tag == "numbers":
            self.column += abs(int(attributes.get("count", 0)))
            self.rows, self.columns = self.row, max(self.columns, self.column)
        elif tag == "table:table-row":
            self.row_repeats = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column, self.copies = self.row + self.row_repeats, 0, 1
        elif tag == "text:s":
            self.text += self.copies * abs(int(attributes.get("text:c", 1)))
        elif tag == "table:table":
            _check_span(self.rows, self.columns)
            self.earlier_cells += self.rows * self.columns
            self.rows = self.columns = self.row = 0

    def _characters(self, text: str) -> None:
        self.text += self.copies * len(text.strip())
