"""The rows of a spreadsheet: xlsx, xls or ods."""

import contextlib
import datetime
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from nnsim._errors import NnsimError
from nnsim._progress import part
from nnsim.data.cells import is_number
from nnsim.data.messages import comma_list, excerpt
from nnsim.data.tables.formats.spreadsheet_sizes import DAMAGED, check_xls, check_zipped
from nnsim.data.tables.parse_options import AmbiguityError, ParseOptions
from nnsim.data.tables.rows import Row, report_reading, require_width

_ZIP_SIGNATURE, _XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAMPLE_ROWS, _MIN_NUMERIC_ROWS = 200, 3
_DECIMAL = re.compile(r"\d[.,]\d")
_AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    names: tuple[str, ...]
    """The names of all the sheets in its workbook."""
    rows: Iterator[Row]
    notes: tuple[str, ...]


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE))


def names_of_sheets(content: bytes) -> tuple[str, ...]:
    return _names(_open_workbook(content))


def read_sheet(content: bytes, options: ParseOptions) -> Sheet:
    with part(0, 1 / 3):
        book = _open_workbook(content)
    names = _names(book)
    if not names:
        raise NnsimError("The table has no points: the workbook has no sheets.")
    sheet = _load(book, _find(names, options.sheet)) if options.sheet else _first_table(book, names)
    require_width(0 if options.transpose else sheet.width)
    note = f"Of the sheets {comma_list(names)}, “{excerpt(sheet.name)}” is read"
    notes = (f"{note}; --sheet chooses another.",) * (len(names) > 1 and not options.sheet)
    return Sheet(sheet.name, names, _rows(sheet, options.decimal == ","), notes)


@contextlib.contextmanager
def _calamine_errors() -> Iterator[None]:
    """Turns the library's errors into messages for the user."""
    try:
        yield
    except PasswordError as error:
        raise NnsimError("The workbook is locked by a password. Save it without one.") from error
    except BaseException as error:
        # A panic in calamine is no Exception, and its class cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise NnsimError(DAMAGED) from error
        raise


def _open_workbook(content: bytes) -> CalamineWorkbook:
    if content.startswith(_ZIP_SIGNATURE):
        check_zipped(content)
    else:
        check_xls(content)
    with _calamine_errors():
        return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _names(book: CalamineWorkbook) -> tuple[str, ...]:
    return tuple(each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    with _calamine_errors():
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _find(names: tuple[str, ...], wanted: str) -> str:
    found = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    found += [name for i, name in enumerate(names) if str(i + 1) == wanted.strip()]
    if not found:
        raise AmbiguityError(
            f"There is no sheet “{excerpt(wanted)}”. The sheets are {comma_list(names)}.", "sheet"
        )
    return wanted if wanted in names else found[0]


def _first_table(book: CalamineWorkbook, names: tuple[str, ...]) -> CalamineSheet:
    """Skips hidden sheets, and cover sheets with hardly a number."""
    visible = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}
    scores = {}
    for name in [name for name in names if name in visible] or names:
        sheet = _load(book, name)
        top = [list(map(_text, values)) for _, values in islice(_values(sheet), _SAMPLE_ROWS)]
        wide = [cells for cells in top if sum(map(bool, cells)) > 1]
        numeric = sum(any(map(is_number, cells)) for cells in wide)
        if numeric >= _MIN_NUMERIC_ROWS:
            return sheet
        scores[name] = (len(wide), numeric, len(top))
    return _load(book, max(scores, key=lambda name: scores[name]))


def _values(sheet: CalamineSheet) -> Iterator[tuple[int, list[object]]]:
    """The rows that are not empty, numbered as the spreadsheet numbers them."""
    if sheet.start is not None:
        with _calamine_errors():
            for line, values in enumerate(sheet.iter_rows(), start=1):
                if values.count("") < len(values):
                    yield line, list(values)


def _rows(sheet: CalamineSheet, decimal_comma: bool) -> Iterator[Row]:
    texts = (value for _, values in _values(sheet) for value in values if type(value) is str)
    has_text_numbers = decimal_comma or any(map(is_number, filter(_DECIMAL.search, texts)))
    for count, (line, values) in enumerate(_values(sheet)):
        if count % 2048 == 0:
            report_reading(0.5 + 0.5 * line / (sheet.total_height + 1))  # after loading
        cells = list(map(_text, values))
        if has_text_numbers:
            # A text cell may mean 1234 by 1.234, but a number cell cannot. 1.2340 is unambiguous.
            cells = [
                f"{cell}0" if type(value) is float and _AMBIGUOUS.fullmatch(cell) else cell
                for cell, value in zip(cells, values, strict=True)
            ]
        yield line, cells


def _text(value: object) -> str:
    if type(value) is float:
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value).replace("\0", "")
