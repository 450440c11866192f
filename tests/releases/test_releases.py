"""What a release saved still opens, and a program written against it still works."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import TESTS

from nnsim.experiment.io.loading import load
from nnsim.experiment.io.saving import save
from nnsim.experiment.playback import seek
from nnsim.experiment.training.checkpoints import Checkpoints
from nnsim.teaching.lessons.library import named, read_lesson, write_lesson
from nnsim.teaching.lessons.staging import load_stage, played_out

RELEASE = TESTS / "releases" / "0.1.0"
WEIGHTS = json.loads((RELEASE / "weights.json").read_text())
STAGES = json.loads((RELEASE / "stages.json").read_text())


def assert_includes(found, released, where="found"):
    """Keys may have been added since. Another processor may round the last digits differently."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in found, f"{where} lacks {key}"
            assert_includes(found[key], value, f"{where}[{key!r}]")
    elif isinstance(released, list):
        for index, pair in enumerate(zip(found, released, strict=True)):
            assert_includes(*pair, f"{where}[{index}]")
    elif isinstance(released, float):
        assert found == pytest.approx(released, rel=1e-7, abs=1e-10), where
    else:
        assert found == released, where


def assert_replays(work, released):
    for run, wanted in zip(filter(None, (work.run, work.rival)), released, strict=True):
        assert (run.state.step, len(run.points)) == (wanted["shown"], wanted["points"])
        # Stored states take the place of replayed ones, and would hide a change in the arithmetic.
        only_the_first = Checkpoints(run.checkpoints.states[:1])
        bare = replace(seek(run, 0), checkpoints=only_the_first)
        for step, weights in wanted["weights"].items():
            np.testing.assert_allclose(seek(bare, int(step)).state.weights, weights, 1e-11, 1e-13)


@pytest.mark.parametrize("name", ["run", "perceptron", "comparison"])
def test_a_saved_run_replays_to_its_weights_and_again_once_saved_anew(name, tmp_path):
    work = load(RELEASE / f"{name}.nnsim")
    assert_replays(work, WEIGHTS[name])
    save(work, tmp_path / "anew.nnsim")
    assert_replays(load(tmp_path / "anew.nnsim"), WEIGHTS[name])


def test_a_saved_lesson_plays_to_its_weights_and_again_once_saved_anew(tmp_path):
    lesson = read_lesson(RELEASE / "lesson.nnsim")
    write_lesson(lesson, tmp_path / "anew.nnsim")
    for each in (lesson, read_lesson(tmp_path / "anew.nnsim")):
        first = each.stages[0]
        assert (first.question, first.view.window) == ("Does it fall?", (-4, 4, -3, 3))
        for stage, released in zip(each.stages, WEIGHTS["lesson"], strict=True):
            assert_replays(played_out(stage)[-1], released)


@pytest.mark.parametrize("name", STAGES)
def test_a_built_in_lesson_keeps_the_runs_of_its_stages(name):
    runs = [load_stage(stage).run for stage in named(name).stages]
    found = [
        [r.state.step, len(r.points), r.scores.training and r.scores.training.loss] for r in runs
    ]
    # Commands name a stage by its number, so new stages come after the released ones.
    for number, released in enumerate(STAGES[name]):
        assert found[number] == pytest.approx(released, rel=1e-6, abs=1e-10)


def test_a_program_prints_what_it_printed_then(tmp_path):
    command = [sys.executable, RELEASE / "program.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert_includes(json.loads(done.stdout), json.loads((RELEASE / "program.json").read_text()))
