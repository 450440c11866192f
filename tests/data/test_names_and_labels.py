"""A value never reaches the wrong input, and two labels never become one."""

import csv
import io
import itertools
import json
from collections import namedtuple

import numpy as np
import pytest
from click.testing import CliRunner

import nnsim
from nnsim.cli.main import commands

X = np.array([[1.0, 5], [2, 3], [4, 4], [7, 1]])
Y = 10 * X[:, 0] - X[:, 1] + 0.5


class Frame:
    """What nnsim uses of a data frame, or of one of its rows."""

    def __init__(self, values, names):
        self.values = np.array(values)
        self.ndim = self.values.ndim
        setattr(self, "columns" if self.ndim == 2 else "index", names)

    def __array__(self, dtype=None, copy=None):
        return self.values.astype(dtype or self.values.dtype)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def on(text, line):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return CliRunner().invoke(commands, line, catch_exceptions=False)

    return on


def predictions(result):
    header, *rows = csv.reader(io.StringIO(result.stdout))
    return [row[header.index("prediction")] for row in rows]


def table(names, values):
    return "\n".join(",".join(map(str, row)) for row in [names, *values])


@pytest.fixture
def houses(run):
    run(table(["area", "age", "price"], np.column_stack([X, Y])), "train t.csv --save m.nnsim")
    return nnsim.load("m.nnsim")


@pytest.mark.parametrize(
    "frame",
    [
        Frame([[2, 3]], ["age", "area"]),
        Frame([[2, 3]], ["AGE", "Area (m²)"]),
        Frame([[2, 9, 3]], ["age", "price", "area"]),
        Frame([2, 3], ["age", "area"]),
        Frame([[3, 2]], ["p", "q"]),
        Frame([[3, 2]], ["area", "years"]),
        Frame([[3, 2]], [0, 1]),
    ],
)
def test_columns_go_by_name_or_else_by_position(houses, frame):
    assert houses.predict(frame) == pytest.approx([28.5])


@pytest.mark.parametrize("names", ["age size", "years area", "area price", "area area", "AGE q"])
def test_a_name_that_contradicts_its_position_is_an_error(houses, run, names):
    for values in ([[2, 3]], [2, 3]):
        with pytest.raises(nnsim.NnsimError, match="stands where"):
            houses.predict(Frame(values, names.split()))
    assert "The model needs" in run(table(names.split(), X), "predict m.nnsim t.csv").stderr


def test_one_column_does_not_serve_two_inputs(run):
    run(table(["t", "T", "y"], np.column_stack([X, Y])), "train t.csv --save m.nnsim")
    assert "no column “T”" in run("t,heat\n1,2\n", "predict m.nnsim t.csv").stderr


@pytest.mark.parametrize("header", ["a,a,a", "a,a,b", "a,b,a"])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
@pytest.mark.parametrize("count", [1, 2])
def test_predict_finds_the_columns_that_trained_though_names_repeat(run, header, order, count):
    values = np.column_stack([X, [3.5, 1.5, 9.5, 2.5]])
    text, inputs = table([header], values), list(order[:count])
    chosen = f"--inputs {','.join(str(j + 1) for j in inputs)} --target {order[2] + 1}"
    run(text, f"train t.csv {chosen} --save m.nnsim")
    a = np.column_stack([np.ones(4), values[:, inputs]])
    fitted = a @ np.linalg.lstsq(a, values[:, order[2]])[0]
    found = predictions(run(text, "predict m.nnsim t.csv"))
    assert list(map(float, found)) == pytest.approx(fitted)


def test_a_frame_with_a_repeated_name_keeps_both_columns():
    frame = Frame(X, ["a", "a"])
    assert nnsim.train(frame, Y).predict(frame) == pytest.approx(Y)


@pytest.mark.parametrize("rows", [lambda masked: masked, list])
def test_masked_values_are_missing(rows):
    x = np.ma.masked_equal([*X, [-999, 1], [1, 1]], -999)
    y = np.ma.masked_invalid([*Y, 7, np.inf])
    with pytest.warns(UserWarning, match="2 rows were left out"):
        result = nnsim.train(rows(x), rows(y))
    assert result.predict(rows(x[:4])) == pytest.approx(Y)
    with pytest.raises(nnsim.NnsimError, match="missing"):
        result.predict(rows(x))
    with pytest.raises(nnsim.NnsimError, match="Every weight"):
        nnsim.train(X, Y, weights=[rows(np.ma.masked_equal([[0], [1], [2]], 1))])


@pytest.mark.parametrize("labels", [["a", "b", "c"], [False, True, True], [3, 4, 5]])
def test_a_masked_label_is_no_class(labels):
    y = np.ma.array([*labels[:2], *labels], mask=[0, 0, 0, 0, 1])
    with pytest.warns(UserWarning, match="left out"):
        result = nnsim.train([0, 5, 1, 6, 9], y, epochs=1)
    assert result.classes == {str(label): 2 for label in labels[:2]}


@pytest.mark.parametrize("low", [2**53, -(2**53) - 1, 2**63 - 1, 10**30])
def test_long_integer_labels_keep_their_digits(run, low):
    x, y = [0, 1, 8, 9], [low, low, low + 1, low + 1]
    nnsim.train(x, y, model="perceptron").save("m.nnsim")
    assert nnsim.load("m.nnsim").predict(x).tolist() == y
    text = table(["x", "y"], zip(x, y, strict=True))
    result = json.loads(run(text, "train t.csv --save m.nnsim --json").stdout)
    assert result["classes"] == {str(low): 2, str(low + 1): 2}
    assert predictions(run(text, "predict m.nnsim t.csv")) == list(map(str, y))
    chosen = nnsim.train(x, y, positive_class=low + 1)
    assert chosen.classes == {f"not {low + 1}": 2, str(low + 1): 2}


def test_long_integers_that_differ_are_still_values_to_fit():
    result = nnsim.train([1, 2, 3], np.array([1, 2, 3]) * 10**18)
    assert result.predict([4]) == pytest.approx([4e18])


@pytest.mark.parametrize("slip", ["CAT", "cat.", "\uff43\uff41\uff54"])
def test_labels_that_differ_by_a_slip_get_a_warning(run, slip):
    result = run(f"x,kind\n1,cat\n2,{slip}\n8,dog\n", "train t.csv --steps 0")
    assert "count as different" in result.stderr


def test_a_list_of_named_rows_is_read_by_their_names():
    result = nnsim.train(Frame([[1, 0], [0, 1], [1, 1], [2, 1]], ["area", "age"]), [3, -1, 2, 5.0])
    swapped = namedtuple("Row", ["age", "area"])(1, 4)
    rows = [swapped, Frame([1, 4], ["age", "area"]), Frame([4, 1], ["area", "age"]), [4, 1]]
    assert result.predict(rows).tolist() == pytest.approx([11] * 4)
    assert result.predict(swapped).tolist() == pytest.approx([11])
