import json

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox
from support import TESTS, assert_same_points, assert_same_state
from support.file_dialogs import answer_with

from nnsim.teaching.lessons.library import read_lesson

SAVED = TESTS / "saved" / "format-1" / "lessons" / "made-in-the-app.nnsim"


def to_window(hands):
    hands.window.activateWindow()
    hands.until(hands.window.isActiveWindow)


def capture(hands, title):
    to_window(hands)
    hands.press("Ctrl+K")
    editor = hands.window.lesson_editor
    QTest.keyClicks(editor.form.heading, title)
    return editor


def titles(editor):
    return [editor.list.item(row).text() for row in range(editor.list.count())]


def on_screen(hands):
    text = hands.window.lesson_panel.text
    text.repaint()
    return text.accessibleDescription()


def test_a_student_pages_through_what_the_lecturer_captured(start, monkeypatch, tmp_path):
    hands = start(steps=9)
    hands.click(5.5, 5.5)
    hands.choose("View", "Hidden space")
    alone = hands.run
    editor = capture(hands, "Alone")
    QTest.keyClicks(editor.form.text, "One network.")
    to_window(hands)
    hands.press("Ctrl+D", "Ctrl+4")
    capture(hands, "Both")
    QTest.keyClicks(editor.form.question, "Which wins?")
    hands.type(editor.form.epochs, "1")
    QTest.keyClicks(editor.form.answer, "The network.")
    hands.push("Up", editor)
    answer_with(monkeypatch, tmp_path / "mine.nnsim")
    hands.push("Save…", editor)
    assert not editor.modified
    editor.close()

    student = start("moons")
    student.press("Ctrl+O")
    assert "Which wins?" in on_screen(student) and student.view("compare").isVisible()
    student.press("PgDown")
    student.until(lambda: "The network." in on_screen(student))
    assert student.run.state.epoch == student.session.rival.state.epoch == 1
    student.press("PgDown")
    assert "One network." in on_screen(student) and student.view("hidden-space").isVisible()
    assert_same_state(student.run.state, alone.state)
    assert_same_points(student.run.points, alone.points)


def test_edits_saved_after_a_trial_are_not_lost_to_the_trial(start, monkeypatch, tmp_path):
    hands = start("xor-gate", model="perceptron")
    editor = capture(hands, "Draft")
    hands.push("Try it", editor)
    hands.type(editor.form.heading, "Final")
    answer_with(monkeypatch, tmp_path / "mine.nnsim")
    hands.push("Save…", editor)
    capture(hands, "Next")
    assert titles(editor) == ["Final", "Next"]


def test_a_stage_can_be_put_back_and_captured_again(start):
    hands = start("xor-gate", model="perceptron")
    capture(hands, "A")
    editor = capture(hands, "B")
    hands.push("Remove", editor)
    hands.push("Remove", editor)
    assert titles(editor) == []
    hands.push("Put back", editor)
    hands.push("Put back", editor)
    to_window(hands)
    hands.press("Ctrl+4", "Right")
    hands.push("Capture again", editor)
    hands.press("R")
    hands.push("Try it", editor)
    assert titles(editor) == ["A", "B"]
    assert (hands.run.settings.model, hands.run.state.step) == ("neuron", 1)


def test_unsaved_stages_are_not_dropped_unasked(start, monkeypatch):
    hands = start("xor-gate", model="perceptron")
    editor = capture(hands, "Mine")
    answer_with(monkeypatch, SAVED)
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.Cancel)
    hands.push("New", editor)
    hands.push("Open…", editor)
    assert not hands.window.close()
    assert titles(editor) == ["Mine"]
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.Discard)
    hands.push("Open…", editor)
    assert editor.lesson == read_lesson(SAVED)


def test_the_editor_says_what_it_cannot_save_or_open(start, monkeypatch, tmp_path):
    hands = start("xor-gate", model="perceptron")
    editor = capture(hands, "Long")
    editor.form.text.setPlainText("a" * 2005)
    capture(hands, "Short")
    answer_with(monkeypatch, tmp_path / "mine.nnsim")
    hands.push("Save…", editor)
    assert editor.list.currentRow() == 0 and "5 characters too long" in editor.fault.text()
    assert not (tmp_path / "mine.nnsim").exists()
    answer_with(monkeypatch, TESTS / "saved" / "format-1" / "perceptron.nnsim")
    hands.push("Open…", editor)
    assert editor.fault.text() == "perceptron.nnsim is not a lesson."
    assert titles(editor) == ["Long", "Short"]


def test_a_lessons_text_stays_text(start):
    hands = start("xor-gate", model="perceptron")
    markup = '<b>R&D</b> <img src="a.png">'
    editor = capture(hands, markup)
    hands.type(editor.title, markup)
    editor.form.text.setPlainText(f"{markup}\nHalf a formula: $x^{{ and $_$ and $")
    hands.push("Try it", editor)
    hands.window.grab()
    assert titles(editor) == [markup] and on_screen(hands).count(markup) == 2
    assert "Half a formula" in on_screen(hands)


@pytest.mark.parametrize(
    ("stage", "reason"),
    [
        ({"options": {"dataset": "xor", "weights": "weights.json"}}, "cannot load"),
        ({"options": {"dataset": "table.csv"}}, "dataset must be"),
        ({"options": {"source": "table.csv"}}, "no option"),
        ({"options": {"dataset": "xor", "terms": "open('ran', 'w')"}}, "open"),
        ({"options": {"dataset": "xor"}, "rival": {"weights": "weights.json"}}, "no setting"),
        ({"saved": str(SAVED)}, "saved"),
        ({"actions": [{"do": "run", "code": "open('ran', 'w')"}]}, "do"),
    ],
)
def test_a_lesson_neither_runs_code_nor_loads_files(start, monkeypatch, tmp_path, stage, reason):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights.json").write_text("[[[0], [1], [1]]]")
    (tmp_path / "table.csv").write_text("x,y\n1,2\n2,3\n")
    lesson = {"format": 1, "kind": "lesson", "title": "T", "stages": [{"title": "S", **stage}]}
    (tmp_path / "a.nnsim").write_text(json.dumps(lesson))
    hands = start("xor-gate", model="perceptron")
    before = hands.run
    answer_with(monkeypatch, tmp_path / "a.nnsim")
    hands.press("Ctrl+O")
    assert reason in hands.status and hands.window.status.sentence.property("variant") == "bad"
    assert hands.run is before and hands.window.lesson_player.lesson is None
    assert not (tmp_path / "ran").exists()


def test_a_lesson_of_format_1_opens_whole(start, monkeypatch):
    hands = start("xor-gate", model="perceptron")
    answer_with(monkeypatch, SAVED)
    hands.press("Ctrl+O")
    for expected in json.loads(SAVED.with_suffix(".json").read_text()):
        hands.until(lambda: not hands.transport.playing)
        hands.settle()
        runs = [run for run in (hands.run, hands.session.rival) if run]
        assert all(words in on_screen(hands) for words in expected["words"])
        assert hands.view(expected["tab"]).isVisible()
        assert [run.scores.training.loss for run in runs] == pytest.approx(expected["losses"])
        hands.press("PgDown")
    assert hands.window.lesson_player.finished
