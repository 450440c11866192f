"""Files as teachers and students really have them, with readings worked out elsewhere."""

import json

import numpy as np
import pytest
from support import reference

from nnsim.data.tables.from_table import select
from nnsim.data.tables.table import read_table
from nnsim.data.targets import ColumnOptions
from nnsim.experiment.io.options import prepare
from nnsim.experiment.io.report import figures


@pytest.fixture(scope="module")
def cases():
    folder = reference("tables")
    return [(folder / c["file"], c) for c in json.loads((folder / "expected.json").read_text())]


def name_of(label):
    return label if label[0].isalpha() else str(int(float(label)))


def test_every_reference_table_gives_its_expected_reading(cases):
    assert cases
    for path, case in cases:
        options = {"inputs": case["inputs"], "target": case["target"]}
        found = figures(prepare(path, options).work.run)
        assert (found["task"], found["rows"]) == (case["task"], case["rows"]), path.name
        if "class_counts" in case:
            assert found["classes"] == {name_of(k): n for k, n in case["class_counts"].items()}
        else:
            weights = np.ravel(found["weights"])
            np.testing.assert_allclose(weights, case["least_squares"], 1e-7, err_msg=path.name)


def test_a_table_with_its_target_last_needs_no_options(cases):
    tables = [(read_table(path), case) for path, case in cases]
    usual = [(table, case) for table, case in tables if case["target"] == len(table.columns)]
    assert usual
    for table, case in usual:
        chosen = select(table, ColumnOptions())
        assert ([j + 1 for j in chosen.inputs], chosen.task) == (case["inputs"], case["task"])
