"""Copies of unsaved work, and getting them back after the app was killed."""

import errno
import os
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QLockFile
from PySide6.QtWidgets import QMenu, QMessageBox
from support import assert_same_points, assert_same_state, run_on
from support.file_dialogs import answer_with

from nnsim.experiment.io.loading import load
from nnsim.experiment.io.saving import save
from nnsim.experiment.work import Work
from nnsim.ui.files import recovery

APP_WITH_ONE_MORE_POINT = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from nnsim.data.generators import default_recipe, generate
from nnsim.experiment.changes import add_points, new_run
from nnsim.experiment.document import Document
from nnsim.experiment.work import Work
from nnsim.ui.app.main import application, make_window

folder, x = Path(sys.argv[1]), float(sys.argv[2])
document = Document.of(Work(new_run(generate(default_recipe("circle")))))
preferences = QSettings(str(folder.parent / "other.ini"), QSettings.IniFormat)
window = make_window(document, preferences, recovery=folder)
window.session.queue.edit_points("Add", lambda run: add_points(run, [[x, 0]], [[1]]))
application().exec()
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "recovery"


@pytest.fixture
def other_app(folder):
    started = []

    def start(x):
        command = [sys.executable, "-c", APP_WITH_ONE_MORE_POINT, str(folder), str(x)]
        started.append(subprocess.Popen(command))
        return started[-1]

    yield start
    for process in started:
        kill(process)


def kill(process):
    process.kill()
    process.wait()


def copies(folder):
    return sorted(folder.glob("*.nnsim"))


def copy_now(hands):
    hands.window.recovery.copy()
    hands.settle()


def leave_behind(folder):
    folder.mkdir()
    save(Work(run := run_on("xor", steps=7)), folder / "lost.nnsim")
    return run


def on_offer(hands):
    menus = {menu.title().replace("&", ""): menu for menu in hands.window.findChildren(QMenu)}
    menus["File"].aboutToShow.emit()
    shown = menus["Recover"].menuAction().isVisible()
    return shown * sum(a.text().startswith("Unsaved") for a in menus["Recover"].actions())


def disk_full(descriptor):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_change_is_copied_unasked_even_at_top_speed_and_not_into_the_users_file(
    start, folder, tmp_path
):
    assert recovery._LOOK_MILLISECONDS <= 2500  # which leaves half of five seconds for writing
    hands = start(recovery=folder)
    hands.window.files.save_to(own := tmp_path / "own.nnsim")
    hands.settle()
    before = own.read_bytes()
    hands.transport.set_speed(float("inf"))
    hands.press("Space")
    hands.click(5.5, 5.5)
    hands.until(lambda: [len(load(c).run.end_problem.points) for c in copies(folder)] == [201])
    assert (
        hands.transport.playing and own.read_bytes() == before and hands.window.isWindowModified()
    )


def test_a_copy_that_gave_way_to_the_user_is_made_at_a_later_look(start, folder, monkeypatch):
    monkeypatch.setattr(recovery, "_LOOK_MILLISECONDS", 600_000)
    monkeypatch.setattr("nnsim.experiment.io.saving._NUMBERS_PER_PIECE", 100)
    hands, go_on = start(recovery=folder), threading.Event()
    hands.click(5.5, 5.5)
    hands.queue.run_task(lambda: go_on.wait(20))
    hands.window.recovery.copy()
    hands.queue.run_task(lambda: None)
    go_on.set()
    hands.settle()
    assert not copies(folder)
    copy_now(hands)
    assert_same_points(load(*copies(folder)).run.points, hands.run.points)


def test_the_copy_follows_edits_and_training_and_goes_once_the_work_is_saved(
    start, folder, tmp_path
):
    hands = start(recovery=folder)
    copy_now(hands)
    assert not copies(folder)
    hands.click(5.5, 5.5)
    copy_now(hands)
    hands.press("Right", "Right")
    hands.until(lambda: load(*copies(folder)).run.state.step == 2)
    assert_same_state(load(*copies(folder)).run.state, hands.run.state)
    hands.window.files.save_to(tmp_path / "own.nnsim")
    hands.settle()
    copy_now(hands)
    assert not list(folder.iterdir())


@pytest.mark.parametrize(("answer", "kept"), [("Discard", 0), ("Cancel", 1), ("Save", 1)])
def test_closing_removes_the_copy_unless_it_is_called_off_or_the_save_fails(
    start, folder, monkeypatch, answer, kept
):
    hands = start(recovery=folder)
    hands.click(5.5, 5.5)
    copy_now(hands)
    monkeypatch.setattr(QMessageBox, "question", lambda *_: getattr(QMessageBox, answer))
    answer_with(monkeypatch, folder / "no such folder" / "own.nnsim")
    hands.window.close()
    assert len(copies(folder)) == hands.window.isVisible() == kept


def test_the_work_of_two_killed_apps_is_offered_and_that_of_a_living_one_is_not(
    start, folder, other_app
):
    first, second = other_app(1.25), other_app(2.5)
    hands = start("line", recovery=folder)
    hands.until(lambda: len(copies(folder)) == 2)
    hands.window.recovery.offer()
    assert on_offer(hands) == 0 and "unsaved" not in hands.status
    kill(first)
    assert on_offer(hands) == 1
    kill(second)
    hands.window.recovery.offer()
    assert on_offer(hands) == 2 and "File > Recover has more" in hands.status
    hands.push("Bring it back")
    found = [hands.run.points.x[-1, 0]]
    assert hands.window.isWindowModified() and hands.session.document.path is None

    later = start("line", recovery=folder)
    assert on_offer(later) == 1
    later.choose("File", "Recover", "Unsaved")
    assert sorted([*found, later.run.points.x[-1, 0]]) == [1.25, 2.5]
    assert on_offer(later) == 0 and len(copies(folder)) == 2


@pytest.mark.parametrize("same_host", [True, False])
def test_work_is_offered_though_the_process_number_is_reused_or_the_computer_renamed(
    start, folder, same_host
):
    run, lock = leave_behind(folder), QLockFile(str(folder / "lost.lock"))
    lock.lock()
    number, program, *rest = (folder / "lost.lock").read_text().splitlines()
    lock.unlock()
    host = rest if same_host else ["an-earlier-name"]
    (folder / "lost.lock").write_text("\n".join([number, program, *host, ""]))
    hands = start(recovery=folder)
    hands.choose("File", "Recover", "Unsaved")
    assert_same_state(hands.run.state, run.state)
    assert not list(folder.glob("lost.*"))


def test_discarding_spares_the_copy_of_an_open_window(start, folder):
    leave_behind(folder)
    working, other = start(recovery=folder), start(recovery=folder)
    working.click(5.5, 5.5)
    copy_now(working)
    (own,) = set(copies(folder)) - {folder / "lost.nnsim"}
    other.choose("File", "Recover", "Discard")
    assert copies(folder) == [own]


def test_work_comes_back_on_a_full_disk_and_undo_returns_to_what_was_open(
    start, folder, monkeypatch
):
    lost, hands = leave_behind(folder), start(recovery=folder)
    before = hands.run
    monkeypatch.setattr(os, "fsync", disk_full)
    hands.choose("File", "Recover", "Unsaved")
    assert_same_state(hands.run.state, lost.state)
    assert_same_points(load(*copies(folder)).run.points, lost.points)
    hands.press("Ctrl+Z")
    assert_same_points(hands.run.points, before.points)


def test_an_offer_that_another_window_took_says_so(start, folder):
    leave_behind(folder)
    slow = start(recovery=folder)
    slow.window.recovery.offer()
    start(recovery=folder).choose("File", "Recover", "Unsaved")
    slow.push("Bring it back")
    assert "already brought back" in slow.status


def test_a_damaged_copy_is_refused_and_kept(start, folder):
    folder.mkdir()
    (folder / "lost.nnsim").write_text('{"format": 1, "ki')
    hands = start(recovery=folder)
    before = hands.run
    hands.choose("File", "Recover", "Unsaved")
    assert "damaged" in hands.status and hands.run is before and on_offer(hands) == 1


def test_a_failure_to_copy_is_said_once_and_made_good_later(start, folder, monkeypatch):
    hands, said = start(recovery=folder), []
    hands.queue.refused.connect(said.append)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk_full)
        for x in (5.5, -5.5):
            hands.click(x, 5.5)
            copy_now(hands)
    assert len(said) == 1 and said[0].startswith("No recovery copy") and not copies(folder)
    hands.until(lambda: bool(copies(folder)))
    assert len(load(*copies(folder)).run.points) == 202


def test_a_folder_that_cannot_be_made_stops_neither_work_nor_closing(start, folder, monkeypatch):
    folder.write_text("in the way")
    hands = start(recovery=folder)
    hands.window.recovery.offer()
    hands.click(5.5, 5.5)
    copy_now(hands)
    assert "No recovery copy" in hands.status and len(hands.run.points) == 201
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.Discard)
    assert hands.window.close()


def test_a_lesson_in_the_making_is_copied_and_comes_back_unsaved(start, folder, monkeypatch):
    hands = start(recovery=folder)
    editor = hands.window.lesson_editor
    editor.capture()
    editor.title.setText("Kernels")
    editor.form.text.setPlainText("Watch δ.")
    copy_now(hands)
    (copy,) = copies(folder)
    copy.replace(folder / "killed-lesson.nnsim")

    after = start(recovery=folder)
    after.window.recovery.offer()
    assert "an unsaved lesson" in after.status
    after.push("Bring it back")
    again = after.window.lesson_editor
    assert again.isVisible() and again.modified and again.lesson == editor.lesson
    assert on_offer(after) == 0 and len(copies(folder)) == 1

    answer_with(monkeypatch, folder.parent / "kernels.nnsim")
    again.save()
    copy_now(after)
    assert not copies(folder)


def test_copies_from_the_same_minute_can_be_told_apart(start, folder):
    leave_behind(folder)
    save(Work(other := run_on("line")), folder / "other.nnsim")
    for path, seconds in zip(copies(folder), (6e8 + 2, 6e8 + 1), strict=True):
        os.utime(path, (seconds, seconds))
    hands = start(recovery=folder)
    hands.choose("File", "Recover", f"Unsaved work of {recovery.date_and_time(6e8)} (2)")
    assert_same_points(hands.run.points, other.points)
