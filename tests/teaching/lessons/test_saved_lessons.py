import pytest
from support import TESTS

from nnsim import NnsimError
from nnsim.teaching.lessons.library import read_lesson
from nnsim.teaching.lessons.schema import AssignWeights, Stage
from nnsim.teaching.lessons.staging import capture_work, load_stage, played_out


def test_a_lesson_of_format_1_plays_as_it_was_written():
    lesson = read_lesson(TESTS / "saved" / "format-1" / "lessons" / "every-action.nnsim")
    wired, compared, fitted, captured = (played_out(stage)[-1] for stage in lesson.stages)
    for gate in (wired.run, captured.run):
        assert gate.state.weights.tolist() == [-1, 1, 1] and len(gate.points) == 5
    assert compared.run.settings.optimizer == "adam"
    assert compared.rival.settings.learning_rate == 0.1
    assert fitted.run.state.weights.tolist() == pytest.approx([1, 2])


def test_a_slip_in_a_typed_lesson_is_placed_by_its_line(tmp_path):
    (path := tmp_path / "typed.nnsim").write_text(
        '{\n"format": 1,\n"kind": "lesson",\n"title": "A" "topic": "B"\n}\n'
    )
    with pytest.raises(NnsimError, match=r"\(line 4\)"):
        read_lesson(path)


def test_a_captured_stage_leaves_out_a_study_of_points_that_are_gone():
    work = load_stage(Stage("Grades", options={"dataset": "grades"}, study={"folds": 2}))
    other = work.with_points(load_stage(Stage("Line", options={"dataset": "line"})).run.points)
    reopened = [load_stage(Stage("Again", saved=capture_work(each))) for each in (work, other)]
    assert reopened[0].study.finished and other.study and reopened[1].study is None


def test_weights_in_another_layout_are_told_so():
    options = {"dataset": "circle", "hidden": []}
    stage = Stage("Turned", options=options, actions=[AssignWeights([[[0.1, 0.2, 0.3]]])])
    with pytest.raises(NnsimError, match="transpose"):
        played_out(stage)
