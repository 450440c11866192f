"""Unsaved work keeps its copy and its question, and a save never silently replaces another."""

import pytest
from PySide6.QtWidgets import QMessageBox
from support import run_on
from support.file_dialogs import answer_with, drop

from nnsim.experiment import changes
from nnsim.experiment.document import UNDO_LIMIT, Document
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.saving import save
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.library import named, read_lesson


@pytest.fixture
def answer(monkeypatch):
    """Gives these answers in turn, and returns the list of questions that were asked."""

    def answer(*buttons):
        asked = []

        def question(parent, title, text, choices, default):
            asked.append(text)
            chosen = getattr(QMessageBox, buttons[len(asked) - 1])
            assert choices & chosen
            return chosen

        monkeypatch.setattr(QMessageBox, "question", question)
        return asked

    return answer


def copied_points(hands, folder):
    hands.window.recovery.copy()
    hands.settle()
    return sorted(len(load(copy).run.points) for copy in folder.glob("*.nnsim"))


def open_a_lesson(hands, tmp_path):
    hands.window.lesson_player.open(named("xor"))
    hands.settle()


def open_a_file(hands, tmp_path):
    save(Work(run_on("xor-gate")), tmp_path / "other.nnsim")
    drop(hands, tmp_path / "other.nnsim")


@pytest.mark.parametrize("leave", [open_a_lesson, open_a_file])
def test_work_that_was_left_keeps_its_copy_and_is_asked_about(
    start, tmp_path, monkeypatch, answer, leave
):
    hands = start(recovery=(folder := tmp_path / "recovery"))
    hands.click(5.5, 5.5)
    leave(hands, tmp_path)
    assert len(hands.run.points) == 4 and copied_points(hands, folder) == [201]
    asked = answer("Cancel", "Save")
    assert not hands.window.close()
    assert len(hands.run.points) == 201 and copied_points(hands, folder) == [201]
    assert hands.window.lesson_player.lesson is None
    leave(hands, tmp_path)
    answer_with(monkeypatch, tmp_path / "mine.nnsim")
    assert hands.window.close() and len(asked) == 2
    assert len(load(tmp_path / "mine.nnsim").run.points) == 201 and not list(folder.iterdir())


@pytest.mark.parametrize("answers", [("Discard", "Discard", "Discard"), ("NoToAll",)])
def test_each_piece_of_work_has_its_own_copy_and_question(start, tmp_path, answer, answers):
    hands = start(recovery=(folder := tmp_path / "recovery"))
    for count in (1, 2, 3):
        open_a_file(hands, tmp_path)
        hands.queue.edit_points(
            "Add", lambda run, n=count: changes.add_points(run, [[0, 0]] * n, [[0]] * n)
        )
    hands.settle()
    assert copied_points(hands, folder) == [5, 6, 7]
    asked = answer(*answers)
    assert hands.window.close() and len(asked) == len(answers) and "2 others" in asked[0]
    assert not list(folder.iterdir())


def test_the_recover_menu_brings_back_or_drops_work_that_was_left(start, tmp_path, answer):
    hands = start()
    hands.click(5.5, 5.5)
    open_a_file(hands, tmp_path)
    hands.choose("File", "Recover", "Unsaved work")
    assert len(hands.run.points) == 201 and hands.window.isWindowModified()
    open_a_file(hands, tmp_path)
    hands.choose("File", "Recover", "Discard")
    asked = answer()
    assert hands.window.close() and not asked


def test_recovering_a_copy_does_not_replace_the_copy_of_the_work_on_screen(start, tmp_path):
    (folder := tmp_path / "recovery").mkdir()
    save(Work(run_on("xor-gate")), folder / "lost.nnsim")
    hands = start(recovery=folder)
    hands.click(5.5, 5.5)
    hands.choose("File", "Recover", "Unsaved")
    assert copied_points(hands, folder) == [4, 201]


def add_a_point(document):
    return document.edited("Add", lambda run: changes.add_points(run, [[0, 0]], [[0]]))


def test_work_stays_set_aside_when_undo_or_redo_has_forgotten_it():
    first, second = Work(run_on("circle")), Work(run_on("xor-gate"))
    document = add_a_point(Document.of(first)).opened(second, None)
    for _ in range(UNDO_LIMIT + 1):
        document = add_a_point(document)
    assert [len(each.work.run.points) for each in document.set_aside] == [201]

    document = add_a_point(Document.of(first).opened(second, None))
    document = add_a_point(document.opened(first, None).undone().undone().redone())
    assert not document.set_aside and len(document.run.points) == 6
    document = add_a_point(Document.of(first).opened(second, None)).opened(first, None)
    assert len(add_a_point(document).set_aside) == 1 and not document.undone().set_aside


@pytest.mark.parametrize(
    ("button", "in_shared", "in_other"),
    [("Yes", 202, None), ("No", 201, 202), ("Cancel", 201, None)],
)
def test_saving_over_what_another_window_saved_asks_first(
    start, tmp_path, monkeypatch, answer, button, in_shared, in_other
):
    save(Work(run_on("circle")), shared := tmp_path / "shared.nnsim")
    asked, windows = answer(button), []
    for clicks in (1, 2):
        windows.append(hands := start())
        drop(hands, shared)
        for x in (5.5, -5.5)[:clicks]:
            hands.click(x, 5.5)
    answer_with(monkeypatch, other := tmp_path / "other.nnsim")
    for hands in windows:
        hands.window.files.save()
        hands.settle()
    assert len(asked) == 1 and "changed on disk" in asked[0]
    assert len(load(shared).run.points) == in_shared
    assert (len(load(other).run.points) if other.exists() else None) == in_other
    assert hands.window.isWindowModified() == (button == "Cancel")


def test_ones_own_saves_and_a_file_that_is_gone_or_only_touched_ask_nothing(
    start, tmp_path, answer
):
    hands, asked, path = start(), answer(), tmp_path / "own.nnsim"
    for meddle in (lambda: None, path.touch, path.unlink):
        meddle()
        for _ in range(2):
            hands.transport.step(1)
            hands.window.files.save_to(path)
        hands.settle()
    assert not asked and load(path).run.state.step == 6


def test_saving_a_lesson_over_one_that_changed_on_disk_asks_first(
    start, tmp_path, monkeypatch, answer
):
    editor = start().window.lesson_editor
    editor.capture()
    answer_with(monkeypatch, path := tmp_path / "lesson.nnsim")
    editor.save()
    path.write_text(path.read_text().replace("My lesson", "A colleague's"))
    asked = answer("Cancel")
    editor.save()
    assert len(asked) == 1 and read_lesson(path).title == "A colleague's"


def test_a_table_takes_over_neither_the_copy_nor_the_file_of_the_work_before_it(start, tmp_path):
    hands = start(recovery=(folder := tmp_path / "recovery"))
    hands.window.files.save_to(tmp_path / "mine.nnsim")
    hands.click(5.5, 5.5)
    (tmp_path / "marks.csv").write_text("hours,mark\n1,2.5\n2,4.5\n3,7.5\n")
    drop(hands, tmp_path / "marks.csv")
    hands.push("Import")
    assert copied_points(hands, folder) == [3, 201] and hands.session.document.path is None


def test_what_a_lesson_does_itself_is_no_unsaved_work(start, answer):
    hands, asked = start(), answer()
    player = hands.window.lesson_player
    player.open(named("fit-a-line"))
    while not player.finished:
        hands.press("PgDown")
    assert not hands.session.document.set_aside and hands.window.close() and not asked
