"""Whatever a program passes, it gets a result or an NnsimError, and loses no file."""

import itertools
import os
import random
import shutil
import warnings
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from support import TESTS

import nnsim
from nnsim.experiment.io.options import OPTIONS

TIMES = int(os.environ.get("NNSIM_FUZZ", "1"))
X, Y = [[0, 1], [1, 3], [5, 2], [6, 0]], ["a", "a", "b", "b"]

LOOP, FORK, DEEP = [], [], []
LOOP.append(LOOP)
FORK += [FORK, FORK]
for _ in range(5000):
    DEEP = [DEEP]

ODD = [
    *(10**5000, -(10**400), 2**53 + 1, 2**64, -1, 0, 1, 2, 0.5, 1e308, 1e-320, np.nan, np.inf),
    *(1j, np.complex64(1), Fraction(10**5000, 3), Decimal("sNaN"), Decimal(2), True, np.True_),
    *("", " ", "a\0b", "a\0", "\ud800", "a\udcff.nnsim", "x" * 300, "9" * 5000, "²", "x1", "=1"),
    *(b"", b"\xff", b"a", Path("a\0b"), None, object(), int, {}, {1: 2}, {1}, (), [[]], [None]),
    *(LOOP, FORK, DEEP, [10**5000], ["\ud800"], [[1, 2], [3]], range(10**12), range(10**30)),
    *(np.array(1), np.array("a"), np.zeros((0, 2)), np.zeros((4, 0)), np.ones((4, 1, 1))),
    *(np.zeros(4, "i4,f4"), np.arange(4).astype("M8[D]"), np.ones(4, complex), np.ones(4, "f2")),
    *(np.ma.masked, np.ma.masked_all(4), np.ma.masked_all(4, bool), np.ma.zeros(4, "i4,f4")),
    np.broadcast_to(1.0, (10**6, 10**6)),
]


def spoiled(clean, chance):
    """An odd value in place of the whole, of one item, or of a value inside an item."""
    if not isinstance(clean, list) or chance.random() < 0.25:
        return chance.choice(ODD)
    place = chance.randrange(len(clean))
    return [spoiled(item, chance) if i == place else item for i, item in enumerate(clean)]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def trains_and_reopens(x, y, **options):
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            result = nnsim.train(x, y, **options)
    except nnsim.NnsimError as error:
        assert 10 < len(str(error)) < 1000
        return False
    result.save("run.nnsim")
    again = nnsim.load("run.nnsim")
    assert (again.weights, again.classes) == (result.weights, result.classes)
    return True


@pytest.mark.parametrize("name", OPTIONS)
def test_an_odd_option_is_taken_or_refused(name):
    short = {"epochs" if name == "steps" else "steps": 1}
    trained = [trains_and_reopens(X, Y, **short, **{name: value}) for value in ODD]
    assert any(trained) and not all(trained)
    assert not trains_and_reopens(X, Y, **short, **{name: itertools.repeat([[1]])})


def test_odd_arrays_labels_and_weights_are_taken_or_refused():
    trained = []
    for seed in range(1500 * TIMES):
        chance = random.Random(seed)
        given = {
            "x": chance.choice([X, [[1, "u"], [2, "v"], [3, "u"], [4, "v"]], [1, 2, 3, 4]]),
            "y": chance.choice([Y, [1, 1, 2, 2], [0.5, 1, 2, 3], [[1, 2]] * 4]),
            "weights": chance.choice([None, None, [[[0], [1], [2]]]]),
        }
        name = chance.choice([name for name, value in given.items() if value])
        task = chance.choice([None, "classification", "regression"])
        given[name] = spoiled(given[name], chance)
        trained.append(trains_and_reopens(**given, task=task, steps=1))
    assert any(trained) and not all(trained)


@pytest.mark.parametrize("x", [X, [[1, "u"], [2, "v"], [3, "u"], [4, "v"]]])
def test_odd_rows_get_predictions_or_are_refused(x):
    result, answers = nnsim.train(x, Y, steps=1), set()
    for seed in range(600 * TIMES):
        try:
            answers.update(result.predict(spoiled(x, random.Random(seed))))
        except nnsim.NnsimError:
            answers.add("refused")
    assert {"refused"} < answers <= {"refused", "a", "b"}


@pytest.mark.parametrize("path", ["a\0b", "\ud800", "x" * 300, "", 10**5000, DEEP], ids=range(6))
def test_an_impossible_path_is_refused(path):
    for use in (nnsim.load, nnsim.train(X, Y, steps=1).save):
        with pytest.raises(nnsim.NnsimError, match=r"Cannot|not the path"):
            use(path)


@pytest.mark.parametrize("what", ["a whole lesson", "not one of nnsim's"])
def test_save_warns_before_it_replaces_another_kind_of_file(what):
    path, result = Path("old.nnsim"), nnsim.train(X, Y, steps=1)
    path.write_text("my notes")
    if "lesson" in what:
        shutil.copy(next(TESTS.glob("saved/*/lessons/*.nnsim")), path)
    before = path.read_bytes()
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match=what):
        result.save(path)
    assert path.read_bytes() == before
    with pytest.warns(UserWarning, match=what):
        result.save(path)
    with warnings.catch_warnings(action="error"):
        result.save(path)
    assert nnsim.load(path).weights == result.weights
