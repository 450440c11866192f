import csv
import io
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support import TESTS

from nnsim import load as load_result
from nnsim.cli.main import commands

KEYS = (
    "task model inputs terms rows skipped_rows classes weights steps epochs status loss accuracy "
    "sse validation_loss validation_accuracy test_loss test_accuracy auc validation_auc test_auc "
    "best_epoch diagnoses"
)


@pytest.fixture
def nnsim(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pets.csv").write_text("size,fur,kind\n1,5,=cat\n2,6,=cat\n8,1,dog\n9,2,dog\n")
    return lambda line: CliRunner().invoke(commands, line, catch_exceptions=False)


def test_train_prints_the_documented_keys_and_the_same_bits_each_time(nnsim):
    first, second = (nnsim("train --dataset moons --seed 3 --json") for _ in range(2))
    assert (first.exit_code, first.stderr, first.stdout) == (0, "", second.stdout)
    result = json.loads(first.stdout)
    assert list(result) == KEYS.split()
    assert (result["epochs"], result["steps"], result["classes"]) == (
        200,
        3200,
        {"-1": 100, "1": 100},
    )


def test_the_summary_is_for_people(nnsim):
    assert "4 of 4 points are on the right side" in nnsim("train pets.csv").stdout


def test_a_saved_run_goes_on_from_where_it_was_saved(nnsim):
    saved = nnsim(
        "train --dataset xor --optimizer momentum --steps 37 --save a.nnsim --json"
    ).stdout
    assert nnsim("train a.nnsim --steps 0 --json").stdout == saved
    straight = nnsim("train --dataset xor --optimizer momentum --steps 60 --json").stdout
    assert nnsim("train a.nnsim --steps 23 --json").stdout == straight
    assert nnsim("train a.nnsim --from-step 10 --steps 50 --json").stdout == straight


def test_predict_adds_labels_and_probabilities(nnsim, tmp_path):
    nnsim("train pets.csv --model neuron --save a.nnsim")
    (tmp_path / "new.csv").write_text("note,FUR,size\nx,6,1\ny,1,9\nz,,3\n")
    result = nnsim("predict a.nnsim new.csv")
    header, cat, dog, unknown = csv.reader(io.StringIO(result.stdout))
    assert header == ["note", "FUR", "size", "prediction", "p_=cat", "p_dog"]
    assert (cat[3], dog[3], unknown[3]) == ("'=cat", "dog", "")
    assert float(dog[5]) == pytest.approx(1 - float(dog[4]))
    assert float(dog[5]) > 0.8
    assert "line 4" in result.stderr


def test_divergence_exits_with_3_and_reports_the_last_finite_state(nnsim):
    result = nnsim("train --dataset line --solver gradient --learning-rate 5 --json")
    assert (result.exit_code, json.loads(result.stdout)["status"]) == (3, "diverged")
    assert "Diverged" in result.stderr
    assert "Infinity" not in result.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train", "one source"),
        ("train nowhere.csv", "Cannot read nowhere.csv"),
        ("train pets.csv --target color", "no column “color”"),
        ("train pets.csv --epochs -1", "epochs must be"),
        ("train pets.csv --noise 1", "generated"),
        ("train pets.csv --save pets.csv", "must end in .nnsim"),
        ("train pets.csv --save nowhere/a.nnsim", "Cannot save"),
        ("train --dataset line --model perceptron", "not classes"),
        ("train --dataset anscombe-1 --model neuron", "not classes"),
        ("train --dataset iris --noise 1", "generated"),
        ("train --dataset iris --header 1", "a table in a file"),
        ("train pets.csv --separator ab", "separator must be one of tab"),
        ("train pets.csv --sheet 1", "only to a spreadsheet"),
        ("train pets.csv --export a.txt", "must end in .json"),
        ("train pets.csv --export ./pets.csv", "would overwrite the table"),
        ("predict pets.csv pets.csv", "was not saved by nnsim"),
        ("nowhere.nnsim", "Cannot read"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(nnsim, line, message):
    result = nnsim(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_train_never_imports_qt():
    command = [sys.executable, "-X", "importtime", "-m", "nnsim", "train", "--dataset", "line"]
    imports = subprocess.run(command, capture_output=True, check=True).stderr.decode()
    assert "numpy" in imports
    assert "PySide6" not in imports


def test_options_settle_an_ambiguous_table_for_train_and_predict(nnsim, tmp_path):
    (tmp_path / "t.txt").write_text("1:2\nx:7\n1,250:2\n2,250:4\n")
    options = "--separator : --header 2 --decimal comma"
    result = json.loads(nnsim(f"train t.txt {options} --save a.nnsim --json").stdout)
    assert result["weights"] == [[[pytest.approx(-0.5)], [pytest.approx(2)]]]
    header, first, _ = csv.reader(io.StringIO(nnsim(f"predict a.nnsim t.txt {options}").stdout))
    assert (header, first[:2]) == (["x", "7", "prediction"], ["1.25", "2"])
    assert float(first[2]) == pytest.approx(2)


def test_a_saved_model_predicts_from_the_text_it_was_trained_on(nnsim, tmp_path):
    nnsim("train pets.csv --inputs kind --target size --save a.nnsim")
    (tmp_path / "new.csv").write_text("Kind,n\nDOG,1\n=cat,2\nfish,3\n")
    result = nnsim("predict a.nnsim new.csv")
    dog, cat, fish = (row["prediction"] for row in csv.DictReader(io.StringIO(result.stdout)))
    assert (float(dog), float(cat), fish) == (pytest.approx(8.5), pytest.approx(1.5), "")
    assert "new to the model, so there is no prediction, on line 4" in result.stderr


@pytest.mark.parametrize(
    ("trained_on", "table"),
    [
        ("x,y\n1,3\n2,5\n", "10\n"),
        ("1,3\n2,5\n", "10,0\n"),
        ("1,3\n2,5\n", "size\n10\n"),
        ("x,y\n1,3\n2,5\n", "y;X\n;10,0\n"),
    ],
)
def test_predict_finds_its_inputs_with_or_without_names(nnsim, tmp_path, trained_on, table):
    (tmp_path / "old.csv").write_text(trained_on)
    (tmp_path / "new.csv").write_text(table)
    nnsim("train old.csv --save a.nnsim")
    (row,) = csv.DictReader(io.StringIO(nnsim("predict a.nnsim new.csv").stdout))
    assert float(row["prediction"]) == pytest.approx(21)


def test_export_writes_what_each_name_asks_for(nnsim, tmp_path):
    line = "train --dataset iris --epochs 3 --json --export w.json --export m.py --export h.CSV"
    first = json.loads(nnsim(line).stdout)
    again = json.loads(nnsim("train --dataset iris --weights w.json --steps 0 --json").stdout)
    assert again["weights"] == first["weights"]
    assert "def predict(rows)" in (tmp_path / "m.py").read_text()
    assert (tmp_path / "h.CSV").read_text().splitlines()[-1].startswith(f"45,3,{first['loss']}")


def test_a_comparison_that_had_to_be_mended_says_so_to_commands_and_to_python():
    file = TESTS / "releases" / "0.1.0" / "comparison-refused.nnsim"
    done = CliRunner().invoke(commands, ["train", str(file), "--steps=0", "--json"])
    assert "different points" in done.stderr and json.loads(done.stdout)["steps"] == 16
    with pytest.warns(UserWarning, match="different points"):
        assert load_result(file).rows == 20


def test_a_formula_takes_a_negative_range_and_the_summary_has_the_test_score(nnsim):
    line = "train --dataset formula --formula 2x-1 --range -3,-1 --noise 0 --test 0.2"
    result = json.loads(nnsim(f"{line} --json").stdout)
    assert result["weights"] == [[[pytest.approx(-1)], [pytest.approx(2)]]]
    assert (result["test_loss"], result["diagnoses"]) == (pytest.approx(0), [])
    assert "\nTest      loss " in nnsim(line).stdout


def test_opening_a_lesson_brings_no_warning_about_its_own_points(monkeypatch):
    monkeypatch.setattr("nnsim.ui.app.launch.open_window", lambda *_: None)
    opened, trained = (
        CliRunner().invoke(commands, f"{name} --lesson backpropagation")
        for name in ("open", "train")
    )
    assert (opened.exit_code, opened.stderr) == (0, "") and "only one point" in trained.stderr
