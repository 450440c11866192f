"""A study is saved with its work, and reopens with its results."""

import json
import os
import random
from dataclasses import fields

import msgspec
import numpy as np
import pytest
from support import mutations

from nnsim import NnsimError
from nnsim.experiment import changes
from nnsim.experiment.document import Document
from nnsim.experiment.io import saving
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.options import prepare
from nnsim.experiment.io.studies import report
from nnsim.experiment.playback import Goal
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.studies.study import Study
from nnsim.experiment.training.stepper import Stepper
from nnsim.teaching.lessons.schema import Stage
from nnsim.teaching.lessons.staging import capture_work, load_stage

STUDIES = {
    "grid": (
        {"dataset": "moons", "points": 8, "hidden": 2, "scale": "standard"},
        {"vary": {"hidden": "1 2,1", "no_bias": [True]}, "folds": 3, "epochs": 2},
    ),
    "resamples": ({"dataset": "sine", "points": 6}, {"vary": {"degree": "0 2"}, "resamples": 3}),
    "bootstraps": ({"dataset": "iris", "model": "linear", "test": 0.8}, {"resamples": 3}),
    "failures": (
        {"dataset": "line", "points": 4, "terms": "log(x1 + 4.5)", "solver": "gradient"},
        {"vary": {"learning_rate": "0.01 1e9"}, "resamples": 6, "epochs": 2},
    ),
}


def planned(name):
    options, plan = STUDIES[name]
    work = prepare(None, options).work
    return work.with_study(Study.of(work.run, StudyPlan.of(**plan)))


def finished(name):
    work = planned(name)
    return work.with_study(work.study.advanced())


def printed(study):
    return "".join(report.json_pieces(study))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.nnsim"


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_reopens_with_every_result_and_without_training(name, path, monkeypatch):
    work = finished(name).with_study_run(2).with_comparison_toggled()
    saving.save(work, path)
    monkeypatch.delattr(Stepper, "advance")
    opened = load(path)
    study = opened.study
    assert json.loads(path.read_text())["format"] == 2
    assert (study.finished, study.plan, study.loaded) == (True, work.study.plan, 2)
    assert printed(study) == printed(work.study)
    assert study.mismatch(opened.run) is None
    for ours, theirs in zip(study.runs, work.study.runs, strict=True):
        for field in fields(ours):
            if field.name != "scaling":
                np.testing.assert_equal(getattr(ours, field.name), getattr(theirs, field.name))


def test_a_captured_stage_holds_its_study():
    work = finished("resamples")
    stage = msgspec.json.encode(Stage("Fits", saved=capture_work(work)))
    assert printed(load_stage(msgspec.json.decode(stage, type=Stage)).study) == printed(work.study)


def test_a_study_that_was_saved_midway_goes_on_to_the_same_end(path):
    work = planned("grid")
    while work.study.runs[0].epochs < 1:
        work = work.with_study(work.study.advanced(lambda: False))
    saving.save(work, path)
    study = load(path).study
    assert (study.runs[0].status, study.runs[0].loss) == ("training", work.study.runs[0].loss)
    assert printed(study.advanced()) == printed(work.study.advanced())


def test_runs_that_a_file_has_no_room_for_open_as_not_yet_trained(path, monkeypatch):
    monkeypatch.setattr(saving, "_STUDY_NUMBERS", 7)
    work = finished("resamples")
    saving.save(work, path)
    opened = load(path)
    assert [run.finished for run in opened.study.runs] == [True] * 4 + [False] * 2
    assert opened.study.advanced().cells[1].bias2 == pytest.approx(work.study.cells[1].bias2)


def test_a_study_outlasts_training_edits_and_the_loading_of_its_runs():
    work = finished("grid")
    later = work.with_study_run(4).advanced(Goal(epoch=5))
    assert later.run.settings.hidden == (2, 1)
    assert later.study.mismatch(later.run) is None
    later = later.with_run(changes.add_points(later.run, [[0, 0]], [1]))
    assert later.study.runs is work.study.runs
    assert later.study.mismatch(later.run) == "data"


def test_starting_a_study_can_be_undone_and_its_progress_is_unsaved_work(path):
    work = planned("resamples")
    started = Document.of(work.with_study(None)).changed("Study", lambda _: work)
    assert started.modified
    assert started.undone().work.study is None
    saving.save(work, path)
    saved = started.saved_as(path)
    assert not saved.modified
    assert saved.at(work.with_study(work.study.advanced())).modified


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda study: study["plan"].update(repeats=10**6), "6,000,000 runs"),
        (lambda study: study["plan"].update(folds=2), "runs do not fit its plan"),
        (lambda study: study["plan"].update(code="x"), "unknown option"),
        (lambda study: study.update(loaded=6), "runs do not fit its plan"),
        (lambda study: study["runs"][0]["weights"].pop(), "does not fit its model"),
        (lambda study: study["runs"][0].pop("scaling"), "does not fit its model"),
        (lambda study: study["runs"][0].pop("loss"), "lacks a score"),
        (lambda study: study["runs"][0]["curve"].reverse(), "curve of its study is out of order"),
        (lambda study: study["base"].update(study=json.loads(json.dumps(study))), "where none can"),
    ],
)
def test_a_damaged_study_is_refused_with_its_fault(path, damage, message):
    saving.save(finished("grid"), path)
    content = json.loads(path.read_text())
    damage(content["study"])
    path.write_text(json.dumps(content))
    with pytest.raises(NnsimError, match=f"is damaged.*{message}"):
        load(path)


def test_a_randomly_damaged_study_is_refused_or_can_be_used(path):
    samples = [msgspec.to_builtins(saving.saved_work(finished(name))) for name in STUDIES]
    opened = 0
    for seed in range(100 * int(os.environ.get("NNSIM_FUZZ", "1"))):
        chance = random.Random(seed)
        sample = chance.choice(samples)
        parts = {name: sample["study"][name] for name in ("plan", "runs")} | {"loaded": 0}
        damaged = mutations.of_json(json.dumps(parts).encode(), chance)
        study = json.dumps({"base": sample["study"]["base"]}).encode()[:-1] + b"," + damaged[1:]
        path.write_bytes(json.dumps(sample | {"study": "?"}).encode().replace(b'"?"', study))
        try:
            study = load(path).study
        except NnsimError:
            continue
        opened += 1
        study = study.advanced(lambda: False)
        study.predict(range(len(study.runs)), study.base.points.x)
        json.loads(printed(study), parse_constant=pytest.fail)
    assert opened
