"""Whatever nnsim can save, it can open, and it refuses counts that no run could have."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support import assert_same_points, assert_same_state, forward_by, run_on
from support.random_work import RandomUser

from nnsim import NnsimError
from nnsim import _limits as limits
from nnsim.experiment import changes
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.saving import save
from nnsim.experiment.io.schema import FORMAT
from nnsim.experiment.playback import Goal, seek
from nnsim.experiment.training.checkpoints import Checkpoints
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.library import read_lesson, write_lesson
from nnsim.teaching.lessons.schema import Lesson, Stage
from nnsim.teaching.lessons.staging import capture_work, load_stage


def assert_same_work(reopened, work):
    assert not reopened.notice and (reopened.rival is None) == (work.rival is None)
    for ours, theirs in ((reopened.run, work.run), (reopened.rival, work.rival))[
        : 1 + bool(work.rival)
    ]:
        assert_same_state(ours.state, theirs.state)
        assert_same_state(ours.end, theirs.end)
        assert_same_points(ours.points, theirs.points)
        assert_same_points(ours.end_problem.points, theirs.end_problem.points)
        assert ours.settings == theirs.settings


def assert_replays(run):
    """From step 0 alone, up to the step before the end, since the stored end would win there."""
    step = max(0, run.end.step - 1)
    bare = replace(seek(run, 0), checkpoints=Checkpoints(run.checkpoints.states[:1]))
    assert_same_state(seek(bare, step).state, seek(run, step).state)


@pytest.mark.parametrize("seed", range(24))
def test_any_sequence_of_actions_saves_and_opens_as_a_run_and_as_a_lesson(seed, tmp_path):
    user, path, captured = RandomUser(seed), tmp_path / "work.nnsim", []
    for count in range(50):
        user.act()
        work = user.work
        if work.rival:
            ours, theirs = work.run.end_problem.points, work.rival.end_problem.points
            assert_same_points(ours, replace(theirs, clicked=ours.clicked))
            if not work.leader.rewound:
                shown = replace(work.rival.points, clicked=work.run.points.clicked)
                assert_same_points(work.run.points, shown)
        save(work, path)
        assert_same_work(reopened := load(path), work)
        if count % 10 == 9:
            assert_replays(work.rival or work.run)
            captured.append(work)
            user.document = user.document.at(reopened)
    stages = [Stage("A stage", saved=capture_work(work)) for work in captured]
    write_lesson(Lesson(FORMAT, "lesson", "A lesson", stages), path)
    for stage, work in zip(read_lesson(path).stages, captured, strict=True):
        assert_same_work(load_stage(stage), work)


@pytest.fixture
def edit_file(tmp_path):
    """Saves a comparison, changes its left run's JSON, and opens it."""
    run = forward_by(changes.add_points(run_on("circle", 100), [[1, 2]], [[0]]), 100)

    def edit_file(*changed):
        save(Work(run, rival=run), path := tmp_path / "edited.nnsim")
        saved = json.loads(path.read_text())
        for *keys, last, value in changed:
            node = saved["run"]
            for key in keys:
                node = node[key]
            node[last] = value
        path.write_text(json.dumps(saved))
        return load(path)

    return edit_file


@pytest.mark.parametrize(
    "changed",
    [
        [("shown", "epoch", 0)],
        [("shown", "epoch", 10**9)],
        [("shown", "epoch", 10**9), ("end", "epoch", 10**9)],
        [("checkpoints", 1, "epoch", 10**9)],
        [("shown", "step", 10**9), ("end", "step", 10**9)],
        [("shown", "step", 2**53), ("end", "step", 2**53)],
        [("shown", "updates", 2**53)],
        [("shown", "updates", 201)],
        [("points", "next_id", 2**53)],
        [("log", 0, "change", "ids", [2**53])],
        [("checkpoint_spacing", 2**53)],
        [("checkpoint_spacing", 1)],
        [("format", FORMAT + 1)],
    ],
    ids=str,
)
def test_a_count_that_no_run_could_have_is_refused(edit_file, changed):
    assert edit_file().run.state.step == 200
    with pytest.raises(NnsimError, match="damaged"):
        edit_file(*changed)


def test_no_count_grows_past_what_a_file_may_hold(tmp_path):
    run = run_on("circle")
    full = changes.restart(run, replace(run.points, next_id=limits.COUNT))
    save(Work(full), tmp_path / "full.nnsim")
    with pytest.raises(NnsimError, match="limit"):
        changes.add_points(load(tmp_path / "full.nnsim").run, [[0, 0]], [[1]])
    late = replace(run.state, step=limits.COUNT - 2)
    last = Work(replace(run, state=late, end=late)).advanced(Goal(epoch=1))
    assert last.run.state.step == limits.COUNT and np.isfinite(last.run.state.weights).all()
    with pytest.raises(NnsimError, match="limit"):
        last.advanced(Goal(epoch=1))
