"""No command destroys a file of another kind, and none is silent about scaling."""

import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import TESTS

from nnsim import NnsimError
from nnsim.cli.main import commands
from nnsim.experiment.io import saving
from nnsim.experiment.io.loading import load

TABLE = "x,y\n1,2.5\n2,3.5\n4,8.5\n"
PENCIL = "t.csv --solver gradient --init zero --learning-rate 0.1 --batch-size all"
PENCIL += " --loss half-squared"


def nnsim(line):
    return CliRunner().invoke(commands, line, catch_exceptions=False)


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("t.csv", "t.md", "t.json", "t.svg"):
        Path(name).write_text(TABLE)
    saved = TESTS / "saved" / "format-1"
    shutil.copy(next(saved.glob("lessons/*.nnsim")), "lesson.nnsim")
    shutil.copy(saved / "comparisons" / "two-activations.nnsim", "two.nnsim")
    nnsim(f"train {PENCIL} --steps 1 --save run.nnsim --export w.json")


@pytest.mark.parametrize(
    ("line", "lost"),
    [
        ("explain t.md --output t.md", "table"),
        ("render t.svg --output t.svg", "table"),
        ("train t.json --export t.json", "table"),
        ("train lesson.nnsim --save lesson.nnsim", "lesson"),
        ("train t.csv --save lesson.nnsim", "lesson"),
        ("train t.csv --weights two.nnsim --save two.nnsim", "comparison"),
    ],
)
def test_a_file_is_not_replaced_by_another_kind(line, lost):
    before, result = contents(), nnsim(line)
    assert (result.exit_code, contents()) == (2, before)
    assert f"would overwrite the {lost}" in result.stderr


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("target", "line"),
    [
        ("t.csv", "train t.csv --save link.nnsim"),
        ("run.nnsim", "train run.nnsim --export link.json"),
        ("w.json", "train t.csv --weights w.json --export link.py"),
        ("w.json", "explain t.csv --weights w.json --output link.tex"),
        ("lesson.nnsim", "render lesson.nnsim --output link.png"),
        ("run.nnsim", "train t.csv --save run.nnsim --export link.csv"),
    ],
)
def test_a_link_counts_as_its_file(link, target, line):
    link(target, line.split()[-1])
    before, result = contents(), nnsim(line)
    assert (result.exit_code, contents()) == (2, before)
    assert "Choose another name" in result.stderr


def test_two_outputs_cannot_be_one_new_file():
    Path("link.py").symlink_to("new.json")
    assert "same file" in nnsim("train t.csv --export new.json --export link.py").stderr


@pytest.mark.parametrize(
    "line",
    [
        "train run.nnsim --save run.nnsim",
        "train two.nnsim --save two.nnsim",
        "train t.csv --weights run.nnsim --save run.nnsim",
        "train t.csv --solver gradient --weights w.json --export w.json",
    ],
)
def test_an_input_is_replaced_by_its_own_kind(line):
    before, result = contents(), nnsim(f"{line} --steps 3")
    changed = [str(path) for path, content in contents().items() if content != before[path]]
    assert (result.exit_code, changed) == (0, line.split()[-1:])
    assert "Warning" not in result.stderr


def test_saving_over_a_foreign_file_says_so():
    Path("notes.nnsim").write_text("my notes")
    assert "not one of nnsim's runs" in nnsim("train t.csv --save notes.nnsim").stderr
    assert len(load(Path("notes.nnsim")).run.points) == 3


def test_one_failed_file_costs_neither_the_others_nor_the_result(monkeypatch):
    def fail(work, path):
        raise NnsimError("Cannot save it: the disk is full.")

    monkeypatch.setattr(saving, "save", fail)
    result = nnsim("train t.csv --save new.nnsim --export new.json --json")
    assert (result.exit_code, result.stderr) == (2, "Error: Cannot save it: the disk is full.\n")
    assert json.loads(Path("new.json").read_text()) == json.loads(result.stdout)["weights"]


@pytest.mark.parametrize("name", ["a" * 300, "a" * 300 + "/b", "loop/a", "t.csv/a", "\udcff/a"])
@pytest.mark.parametrize(
    "line",
    [
        "train {}.csv --export h.csv",
        "train {}.nnsim --save run.nnsim",
        "train t.csv --weights {}.json --export w.json",
        "train t.csv --save {}.nnsim",
        "train t.csv --export {}.py",
        "explain t.csv --output {}.md",
        "render t.csv --output {}.png",
        "predict {}.nnsim t.csv",
        "predict run.nnsim {}.csv",
        "{}.nnsim",
    ],
)
def test_an_impossible_path_gets_a_message(line, name):
    Path("loop").symlink_to("loop")
    result = nnsim(line.format(name))
    assert (result.exit_code, result.stderr[:13]) == (2, "Error: Cannot")


def test_the_summary_names_scaling_and_without_it_a_step_agrees_with_a_pencil():
    summary = nnsim(f"train {PENCIL} --steps 1").stdout
    assert "standardized inputs and targets. --scale none" in summary
    plain = nnsim(f"train {PENCIL} --steps 1 --scale none")
    assert "1.45 x + 0.483333" in plain.stdout and "cal" not in plain.output


@pytest.mark.parametrize("command", ["train --json", "explain", "explain --json"])
def test_other_output_gets_a_note_on_scaling_that_was_not_asked_for(command):
    assert "--scale none" in nnsim(f"{command} {PENCIL}").stderr
    assert not nnsim(f"{command} {PENCIL} --scale standard").stderr
