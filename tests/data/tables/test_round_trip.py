"""Any table, saved in any way, is read back exactly or refused with the option that settles it."""

import csv
import io
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from nnsim.data.tables.from_table import points_from_table
from nnsim.data.tables.parse_options import AmbiguityError, ParseOptions
from nnsim.data.tables.table import read_table
from nnsim.data.targets import ColumnOptions

NAMES = ["größe", "mass (g)", "x", "T", "price €", "a,b", "it's", "width 2", "naïve; rough"]
LABELS = ["a", "Iris setosa", "Class 1", "élevé", 'say "hi"', "x,y", "p;q", "=1+1", "<b>", "None"]
NUMBERS = st.one_of(
    st.integers(-2000, 2000).map(float),
    st.integers(-(10**6), 10**6).map(lambda n: n / 1000),
    st.floats(-1e30, 1e30),
)


@st.composite
def tables(draw):
    width = draw(st.integers(1, 4))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=width, max_size=width, unique=True))
    row = st.tuples(st.lists(NUMBERS, min_size=width, max_size=width), st.sampled_from(LABELS))
    rows = draw(st.lists(row, min_size=3, max_size=12))
    return [*names, "kind"], rows, draw(st.none() | st.integers(0, len(rows) - 1))


WAYS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t| "),
        "decimal": st.sampled_from(".,"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "header": st.booleans(),
        "above": st.sampled_from(["", "Measurements\n\n", "# made by hand, 2024\n#\n", "\n\n"]),
        "end": st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "gap": st.sampled_from(["NA", "?", "nan", "#N/A"]),
    }
)


def written(names, rows, gap_row, way):
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=way["separator"], quoting=way["quoting"], lineterminator="\n"
    )
    if way["header"]:
        writer.writerow(names)
    for i, (numbers, label) in enumerate(rows):
        cells = [repr(n).removesuffix(".0").replace(".", way["decimal"]) for n in numbers]
        writer.writerow([way["gap"] if i == gap_row else cells[0], *cells[1:], label])
    return (way["above"] + text.getvalue()).replace("\n", way["end"]).encode(way["encoding"])


@settings(max_examples=300)
@given(tables(), WAYS)
def test_a_generated_table_survives_being_saved(tmp_path_factory, table, way):
    names, rows, gap_row = table
    path = tmp_path_factory.getbasetemp() / "generated.txt"
    path.write_bytes(written(*table, way))
    column_options = ColumnOptions(inputs=tuple(range(len(names) - 1)))
    try:
        points, _ = points_from_table(read_table(path), column_options)
    except AmbiguityError as unclear:
        assert unclear.option in ("decimal", "separator")
        parse_options = replace(ParseOptions(), **{unclear.option: way[unclear.option]})
        points, _ = points_from_table(read_table(path, parse_options), column_options)
    kept = [row for i, row in enumerate(rows) if i != gap_row]
    assert points.x.tolist() == [numbers for numbers, _ in kept]
    assert [points.columns.classes[i] for i in points.labels] == [label for _, label in kept]
    assert points.skipped_rows == len(rows) - len(kept)
    assert not way["header"] or points.columns.inputs == tuple(names[:-1])
