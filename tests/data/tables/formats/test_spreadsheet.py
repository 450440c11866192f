import datetime
import io
import random
import struct
import zipfile

import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from nnsim import NnsimError
from nnsim.data.tables.from_table import points_from_table
from nnsim.data.tables.parse_options import ParseOptions
from nnsim.data.tables.table import read_table, sheet_names
from nnsim.data.targets import ColumnOptions

ROWS = [["größe", "weight", "kind"], [1.234, 20, "b"], [-0.1, 3e21, "a"], [3.5, 10, "b"]]
X = [row[:2] for row in ROWS[1:]]


def xlsx(sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def xls(sheets):
    book, content = xlwt.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for i, row in enumerate(rows):
            for j, value in enumerate(row):
                sheet.write(i, j, value)
    book.save(content)
    return content.getvalue()


def ods(sheets):
    book, content = opendocument.OpenDocumentSpreadsheet(), io.BytesIO()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for row in rows:
            sheet.addElement(line := table.TableRow())
            for value in row or [None]:
                if isinstance(value, str):
                    cell = table.TableCell(valuetype="string")
                    cell.addElement(text.P(text=value))
                else:
                    number = {} if value is None else {"valuetype": "float", "value": value}
                    cell = table.TableCell(**number)
                line.addElement(cell)
        # LibreOffice pads a sheet to its full size like this.
        sheet.addElement(padding := table.TableRow(numberrowsrepeated=1_048_000))
        padding.addElement(table.TableCell(numbercolumnsrepeated=16_384))
    book.write(content)
    return content.getvalue()


def altered(content, part, *changes):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w", 8) as new:
        for name in old.namelist():
            xml = old.read(name)
            for before, after in changes if name.endswith(part) else ():
                assert before in xml
                xml = xml.replace(before, after, 1)
            new.writestr(name, xml)
    return result.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, **parse_options):
        (tmp_path / "book").write_bytes(content)
        return read_table(tmp_path / "book", ParseOptions(**parse_options))

    return read


def x_of(table):
    return points_from_table(table, ColumnOptions())[0].x.tolist()


every_format = pytest.mark.parametrize("book", [xlsx, xls, ods])


@every_format
def test_a_table_is_found_below_a_title_and_rows_keep_their_numbers(read, book):
    found = read(book({"data": [[], [None, "Plants"], [], *([None, None, *row] for row in ROWS)]}))
    assert (found.names, found.lines, x_of(found)) == (ROWS[0], [5, 6, 7], X)
    assert (found.parse_options, found.notes) == (ParseOptions("data", 4, None, "."), ())


@every_format
def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen(read, book, tmp_path):
    content = book({"About": [["Version", 2]], "Empty": [], "A": ROWS, "B": ROWS[:3]})
    found = read(content)
    assert found.sheets == sheet_names(tmp_path / "book") == ("About", "Empty", "A", "B")
    assert (x_of(found), "“A” is read; --sheet" in found.notes[0]) == (X, True)
    assert x_of(read(content, sheet=" b")) == x_of(read(content, sheet="4")) == X[:2]
    with pytest.raises(NnsimError, match=r"no sheet “C”\. The sheets are About, Empty, A, B"):
        read(content, sheet="C")
    with pytest.raises(NnsimError, match="empty"):
        read(content, sheet="Empty")


def test_a_hidden_sheet_is_passed_over(read):
    assert (
        read(xlsx({"note": [["hi"]], "hidden": ROWS, "shown": ROWS})).parse_options.sheet == "shown"
    )


@every_format
def test_numbers_typed_as_text_do_not_change_true_numbers(read, book):
    content = book({"data": [*ROWS, ["4,5", "7,25", "a"], ["5,5", "1,5", "a"]]})
    expected = [*X, [4.5, 7.25], [5.5, 1.5]]
    assert x_of(read(content)) == x_of(read(content, decimal=",")) == expected


def test_dates_and_truth_values_are_text_and_errors_are_missing(read):
    day = datetime.date(2024, 1, 31)
    found = read(xlsx({"s": [["day", "x", "y"], [day, 1, True], [day, "#DIV/0!", False]]}))
    assert found.first_rows(1) == [("2024-01-31", "1", "TRUE")]
    assert x_of(found) == [[1]]


FAR_CELL = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
UNPLACED_CELLS = b'<row r="1048576">' + b"<c><v>1</v></c>" * 16_000 + b"</row></sheetData>"
REPEATED_ROW = b'<table:table-row table:number-rows-repeated="1000000">'
REPEATED_CELL = b'<table:table-cell table:number-columns-repeated="16000" '
NUMBER = (
    b'<table:table-cell office:value-type="float" office:value="1">'
    b"<text:p>1</text:p></table:table-cell>"
)
MANY_SPACES = b'<text:p><text:s text:c="2000000000"/>'


@pytest.mark.parametrize(
    ("book", "part", "changes", "cause"),
    [
        (xlsx, "sheet1.xml", [(b"</sheetData>", FAR_CELL)], "1,048,576 rows and 16,384 columns"),
        (xlsx, "sheet1.xml", [(b"</sheetData>", UNPLACED_CELLS)], "spans"),
        (ods, "content.xml", [(b"<text:p>", MANY_SPACES)], "200 MB"),
        (
            ods,
            "content.xml",
            [(b"<table:table-row>", REPEATED_ROW), (b"<table:table-cell ", REPEATED_CELL)],
            "spans",
        ),
        (
            ods,
            "content.xml",
            [
                (
                    b"<table:table-row>",
                    REPEATED_ROW + NUMBER * 500 + b"</table:table-row><table:table-row>",
                )
            ],
            "rows and 500 columns",
        ),
    ],
    ids=["far cell", "unplaced cells", "repeated spaces", "repeated cells", "repeated numbers"],
)
def test_a_small_file_that_asks_for_gigabytes_is_refused(read, book, part, changes, cause):
    with pytest.raises(NnsimError, match=cause):
        read(altered(book({"s": ROWS}), part, *changes))


def test_a_long_text_used_by_many_cells_counts_each_time(read):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 10**6}</t></si></sst>")
        cells = "".join(f'<row><c r="A{i}" t="s"><v>0</v></c></row>' for i in range(1, 300))
        archive.writestr("xl/worksheets/sheet1.xml", f"<sheetData>{cells}</sheetData>")
    with pytest.raises(NnsimError, match="Unpacked, the workbook is past the limit of 200 MB"):
        read(content.getvalue())


@pytest.mark.parametrize(("size", "cause"), [(2**31, "200 MB"), (10, "damaged")])
def test_a_part_is_held_to_the_size_that_it_declares(read, size, cause):
    content = bytearray(xlsx({"s": ROWS}))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, size)
    with pytest.raises(NnsimError, match=cause):
        read(bytes(content))


def test_an_xls_sheet_that_claims_a_huge_size_is_refused(read):
    honest, huge = (struct.pack("<HHIIHH", 0x200, 14, 0, n, 0, 3) for n in (4, 2**31))
    with pytest.raises(NnsimError, match="spans"):
        read(xls({"s": ROWS}).replace(honest, huge))


def test_styled_empty_cells_far_away_do_no_harm(read):
    styled = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    assert x_of(read(altered(xlsx({"s": ROWS}), "sheet1.xml", (b"</sheetData>", styled)))) == X


@every_format
def test_a_file_that_was_cut_short_is_called_damaged(read, book):
    content = book({"s": ROWS})
    for length in random.Random(0).sample(range(8, len(content) // 4), 5):
        with pytest.raises(NnsimError, match="damaged"):
            read(content[:length])
