import csv
import json
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import nnsim
from nnsim.cli.main import commands
from nnsim.experiment.io.options import prepare
from nnsim.experiment.io.saving import save
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.studies.stacked_runs import RunStack
from nnsim.experiment.studies.study import Study

SCORES = ["loss", "accuracy", "validation_loss", "validation_accuracy"]
GRID = 'study --dataset moons --points 20 --epochs 3 --vary hidden "2 3,2" --vary l2 "0 0.1"'


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(commands, line, catch_exceptions=False)


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_the_json_has_the_documented_keys_which_python_has_as_attributes(command):
    first, second = (command(f"{GRID} --folds 3 --json") for _ in range(2))
    assert (first.exit_code, first.stderr, first.stdout) == (0, "", second.stdout)
    printed = strict(first.stdout)
    vary = {"hidden": [2, (3, 2)], "l2": [0, 0.1]}
    result = nnsim.study(dataset="moons", points=20, epochs=3, vary=vary, folds=3)
    result = pickle.loads(pickle.dumps(result))
    assert list(printed) == ["cells", "best"]
    assert printed["best"] == result.best
    assert printed["cells"][2]["settings"] == {"hidden": [3, 2], "l2": 0}
    for keys, cell in zip(printed["cells"], result.cells, strict=True):
        runs = keys.pop("runs")
        assert set(keys) == {
            "settings",
            *SCORES,
            "validation_loss_sd",
            "bias2",
            "variance",
            "noise",
        }
        assert keys == {name: getattr(cell, name) for name in keys}
        for own, run in zip(runs, cell.runs, strict=True):
            assert set(own) == {"seed", "held_out", "weights", "status", *SCORES}
            assert own == {name: getattr(run, name) for name in own}


def test_a_study_of_one_run_is_train_with_its_200_epochs(command):
    options = "--dataset xor --points 12 --json"
    (run,) = strict(command(f"study {options}").stdout)["cells"][0]["runs"]
    assert run["weights"] == json.loads(command(f"train {options}").stdout)["weights"]


def test_the_table_is_for_people_and_marks_the_best(command):
    lines = command('study --dataset sine --vary degree "1 5" --resamples 9').stdout.splitlines()
    assert lines[0] == "18 runs of linear, by exact least squares: 2 cells × 9 fresh draws"
    assert lines[2].split()[-3:] == ["bias²", "variance", "noise"]
    assert [line.split()[0] for line in lines if line.endswith("← best")] == ["5"]


def test_the_export_has_a_row_for_each_run(command):
    printed = strict(command(f"{GRID} --repeats 2 --json --export runs.csv").stdout)
    rows = list(csv.DictReader(Path("runs.csv").read_text().splitlines()))
    assert list(rows[0]) == ["hidden", "l2", "repeat", "seed", "status", *SCORES]
    assert [rows[-1][name] for name in ("hidden", "l2", "repeat")] == ["3,2", "0.1", "2"]
    runs = [run for cell in printed["cells"] for run in cell["runs"]]
    assert [float(row["loss"]) for row in rows] == [run["loss"] for run in runs]


def test_runs_that_diverge_are_marked_and_the_json_stays_json(command):
    rates = '--vary learning-rate "1e9 0.01" --resamples 3 --epochs 5'
    result = command(f"study --dataset line --solver gradient {rates} --json")
    failed, _ = strict(result.stdout)["cells"]
    assert (result.exit_code, strict(result.stdout)["best"]) == (0, 1)
    assert "3 of 6 runs diverged" in result.stderr
    assert [run["status"] for run in failed["runs"]] == ["diverged"] * 3
    assert (failed["loss"], failed["validation_loss_sd"], failed["variance"]) == (None, None, None)


def test_ctrl_c_prints_and_exports_what_is_finished(command, monkeypatch):
    usual = RunStack.advanced

    def interrupted(stack, keep_going):
        if stack.data.numbers[0] > 0:
            signal.raise_signal(signal.SIGINT)
        return usual(stack, keep_going)

    monkeypatch.setattr(RunStack, "advanced", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    result = command(f"{GRID} --repeats 2 --json --export runs.csv")
    signal.signal(signal.SIGINT, before)
    cells = strict(result.stdout)["cells"]
    assert (result.exit_code, result.stderr) == (130, "Interrupted with 4 of 8 runs finished.\n")
    assert [len(cell["runs"]) for cell in cells] == [2, 2, 0, 0]
    assert [cell["loss"] is None for cell in cells] == [False, False, True, True]
    assert len(Path("runs.csv").read_text().splitlines()) == 5


def test_varied_layers_choose_the_mlp_as_they_do_for_train(command):
    result = command('study --dataset sine --vary hidden "2 3" --learning-rate 0.01 --epochs 1')
    assert (result.stdout.split(",")[0], result.stderr) == ("2 runs of mlp", "")


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ('--vary learning-rate "0.1 1"', "learning-rate has no effect here"),
        ('--vary degree "1 2" --batch-size 3', "batch-size has no effect on exact least squares"),
        ("--repeats 2", "An exact fit has no random start"),
    ],
)
def test_what_changes_nothing_gets_a_warning(command, options, warning):
    assert warning in command(f"study --dataset line {options}").stderr


def test_folds_give_patience_the_held_out_points_that_it_needs(command):
    options = "study --dataset xor --points 8 --validation 0 --patience 1 --epochs 1"
    assert "patience has no effect" in command(options).stderr
    assert command(f"{options} --folds 2").stderr == ""


def test_a_saved_study_is_finished_and_printed(command):
    work = prepare(None, {"dataset": "sine"}).work
    save(work.with_study(Study.of(work.run, StudyPlan.of(folds=4))), Path("kept.nnsim"))
    assert command("study kept.nnsim").stdout == command("study --dataset sine --folds 4").stdout
    assert command("study kept.nnsim --folds 2").stdout.startswith("2 runs")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--repeats 10001", "This study has 10,001 runs"),
        ("--steps 5", "Give epochs, not steps"),
        ("--export runs.json", "exported as a .csv file"),
        ("--export table.csv", "would overwrite the table"),
        ("--folds many", "folds must be"),
    ],
)
def test_bad_options_are_refused_before_any_work(command, options, message):
    Path("table.csv").write_text("x,y\n1,1.5\n2,2.5\n3,4.5\n")
    result = command(f"study table.csv {options}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_importing_nnsim_does_not_load_the_engine():
    script = (
        "import nnsim, sys; print([m for m in sys.modules if '.studies' in m or 'stacked' in m])"
    )
    found = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert found.stdout == "[]\n"


@pytest.mark.parametrize(("name", "refused"), [("study", "--steps"), ("homework", "--epochs")])
def test_the_help_offers_no_option_that_is_always_refused(command, name, refused):
    offered = command(f"{name} --help").stdout
    assert f"\n  {refused} " not in offered and "\n  --learning-rate " in offered
    assert f"\n  {refused} " in command("train --help").stdout
