"""A lesson is handed to others, so it holds only what its stages show."""

import json

from support import TESTS
from support.file_dialogs import answer_with

from nnsim.data.from_arrays import points_from_arrays
from nnsim.data.targets import ColumnOptions
from nnsim.experiment import changes
from nnsim.teaching.lessons.library import read_lesson, write_lesson

MARKS = [[61.25, 17], [83.75, 12], [47.125, 9], [90.5, 20]], ["fail", "pass", "fail", "pass"]


def marks_then_sine(start):
    hands = start(changes.new_run(points_from_arrays(*MARKS, ColumnOptions())[0]))
    hands.choose("Data", "Sine")
    return hands


def test_the_other_tasks_points_stay_out_of_a_lesson(start, tmp_path, monkeypatch):
    hands = marks_then_sine(start)
    editor = hands.window.lesson_editor
    editor.capture()
    hands.press("Ctrl+D")
    editor.capture()
    answer_with(monkeypatch, path := tmp_path / "lesson.nnsim")
    editor.save()
    assert len(read_lesson(path).stages) == 2
    assert "83.75" not in path.read_text() and "fail" not in path.read_text()


def test_a_lesson_that_0_1_0_saved_loses_them_when_it_is_saved_again(tmp_path):
    released = TESTS / "releases" / "0.1.0" / "lesson.nnsim"
    write_lesson(read_lesson(released), anew := tmp_path / "anew.nnsim")
    before, after = (json.loads(f.read_text())["stages"][0]["saved"] for f in (released, anew))
    assert before["spare_points"] and after == before | {"spare_points": None}


def test_saving_a_run_says_that_it_holds_a_table_that_is_not_on_screen(start, tmp_path):
    hands = marks_then_sine(start)
    hands.window.files.save_to(tmp_path / "run.nnsim")
    hands.settle()
    assert "also holds the 4 rows imported for classification" in hands.status


def test_capturing_says_that_erased_points_can_be_rewound_to(start):
    hands = start(steps=5)
    hands.queue.edit_points("Erase", lambda run: changes.remove_points(run, [1, 2]))
    hands.window.lesson_editor.capture()
    hands.settle()
    assert "2 points that you erased" in hands.window.lesson_editor.fault.text()
    hands.window.lesson_editor.close()


def test_switching_the_task_says_how_the_model_was_made_to_fit(start):
    hands = start()
    for path in (("Data", "Handwritten"), ("Data", "Sine"), ("Model", "Polynomial")):
        hands.choose(*path)
    hands.push("Classification")
    assert len(hands.run.points) == 1797 and "So the degree is now 1." in hands.status
