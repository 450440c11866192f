import copy
import errno
import json
import os
import random

import pytest
from support import TESTS, assert_same_points, assert_same_state, forward_by, run_on

from nnsim import NnsimError
from nnsim.data.real import read_real
from nnsim.data.targets import ColumnOptions
from nnsim.experiment import changes
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.report import figures
from nnsim.experiment.io.saving import save
from nnsim.experiment.playback import seek
from nnsim.experiment.work import Work

FORMAT_1 = sorted((TESTS / "saved" / "format-1").glob("*.nnsim"))


@pytest.fixture
def path(tmp_path):
    save(Work(run_on("circle", steps=100, optimizer="adam")), tmp_path / "run.nnsim")
    return tmp_path / "run.nnsim"


def test_a_reopened_run_goes_on_as_if_it_had_never_stopped(path):
    straight = run_on("circle", steps=150, optimizer="adam")
    assert_same_state(forward_by(load(path).run, 50).state, straight.state)


def test_the_other_tasks_points_are_saved_too(path):
    clicked = Work(changes.add_points(run_on("circle"), [[1, 2]], [[0]]))
    save(clicked.with_task("regression"), path)
    assert_same_points(load(path).with_task("classification").run.points, clicked.run.points)


@pytest.mark.parametrize("file", FORMAT_1, ids=lambda file: file.stem)
def test_files_of_format_1_open_whole(file):
    run, expected = load(file).run, json.loads(file.with_suffix(".json").read_text())
    found = figures(run)
    for key, value in expected.items():
        if key == "weights":
            for ours, theirs in zip(found[key], value, strict=True):
                assert ours == [pytest.approx(row) for row in theirs]
        else:
            assert found[key] == (pytest.approx(value) if isinstance(value, float) else value)
    replayed = forward_by(seek(run, max(0, run.state.step - 7)), min(6, run.state.step))
    assert replayed.scores.training.loss == pytest.approx(
        seek(run, replayed.state.step).scores.training.loss
    )


def test_a_newer_file_is_refused_by_name(path):
    path.write_text('{"format": 99, "kind": "hologram"}')
    with pytest.raises(NnsimError, match=r"run\.nnsim was saved by a newer nnsim, in format 99"):
        load(path)


@pytest.mark.parametrize(
    "content", [b"", b"\x89PNG\xff", b"[]", b"{}", b'{"a":' * 100_000], ids=len
)
def test_other_files_are_called_damaged(path, content):
    path.write_bytes(content)
    with pytest.raises(NnsimError, match="damaged"):
        load(path)


def places(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 3)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("file", FORMAT_1, ids=lambda file: file.stem)
def test_a_mutated_file_works_or_is_refused_plainly(file, path):
    original, chance, refused = json.loads(file.read_text()), random.Random(0), 0
    for _ in range(250):
        mutant = copy.deepcopy(original)
        node, key = chance.choice(list(places(mutant)))
        node[key] = chance.choice([None, -1, 0, 3, 10**30, 1e308, "x", [], [[]], {}, True])
        path.write_text(json.dumps(mutant))
        try:
            run = load(path).run
            json.dumps(figures(forward_by(seek(run, 1), 100)), allow_nan=False)
        except NnsimError:
            refused += 1
    assert 100 < refused < 250


def test_a_save_that_fails_leaves_the_earlier_file(path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(NnsimError, match="No space left"):
        save(Work(run_on("xor")), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("fault", [{"first": 1}, {"first": -3}, {"values": []}, {"name": "other"}])
def test_text_inputs_are_saved_and_must_fit_the_inputs(path, fault):
    points, _ = read_real("penguins", ColumnOptions(inputs=("island",)))
    save(Work(changes.new_run(points)), path)
    assert_same_points(load(path).run.points, points)
    saved = json.loads(path.read_text())
    saved["points"]["columns"]["text_inputs"][0] |= fault
    path.write_text(json.dumps(saved))
    with pytest.raises(NnsimError, match="text inputs do not fit"):
        load(path)
