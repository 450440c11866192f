"""Saving and opening from the window, and bad input of every kind."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox
from support import assert_same_points, assert_same_state
from support.file_dialogs import answer_with, drop

from nnsim import NnsimError
from nnsim.ui.dialogs.importing.dialog import ImportDialog
from nnsim.ui.qt import requirements, system_libraries

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks Qt's libraries")


def test_a_saved_run_comes_back_by_the_recent_list_and_by_a_drop(start, tmp_path, monkeypatch):
    hands = start(steps=40)
    hands.click(5.5, 5.5)
    assert hands.window.isWindowModified()
    answer_with(monkeypatch, tmp_path / "week 1.2 & δ")
    hands.press("Ctrl+S")
    saved, path = hands.run, tmp_path / "week 1.2 & δ.nnsim"
    assert path.exists() and not hands.window.isWindowModified()
    for reopen in (lambda h: h.choose("File", "Open recent", "week"), lambda h: drop(h, path)):
        other = start("line")
        reopen(other)
        assert_same_state(other.run.state, saved.state)
        assert_same_points(other.run.points, saved.points)
        assert other.window.windowTitle().startswith(path.name)


def test_undoing_an_open_returns_to_the_earlier_work_and_its_own_file(start, tmp_path):
    hands = start("line")
    hands.window.files.save_to(tmp_path / "line.nnsim")
    hands.push("Classification")
    hands.window.files.save_to(tmp_path / "circle.nnsim")
    hands.click(5.5, 5.5)
    drop(hands, tmp_path / "line.nnsim")
    hands.press("Ctrl+Z")
    assert (hands.session.document.path.name, len(hands.run.points)) == ("circle.nnsim", 201)
    assert hands.window.isWindowModified()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{"format": 1, "kind": "exper', "damaged"), (b'{"format": 99, "kind": "x"}', "newer")],
)
def test_a_bad_file_gets_a_message_and_changes_nothing(start, tmp_path, content, cause):
    hands = start(steps=5)
    before = hands.run
    (tmp_path / "bad.nnsim").write_bytes(content)
    drop(hands, tmp_path / "bad.nnsim")
    assert cause in hands.status and hands.run is before and not hands.window.files.recent


def test_a_save_that_fails_says_so_and_keeps_the_window_open(start, tmp_path, monkeypatch):
    hands = start()
    hands.click(5.5, 5.5)
    answer_with(monkeypatch, tmp_path / "missing" / "run.nnsim")
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.Save)
    assert not hands.window.close()
    assert "Cannot save" in hands.status and len(hands.run.points) == 201


def test_closing_asks_only_about_unsaved_work(start, monkeypatch):
    asked = []
    monkeypatch.setattr(QMessageBox, "question", lambda *_: asked.append(1) or QMessageBox.Cancel)
    hands = start()
    hands.click(5.5, 5.5)
    assert not hands.window.close() and asked
    hands = start()
    hands.press("Space")
    assert hands.window.close() and len(asked) == 1


def test_space_on_an_empty_canvas_says_that_there_are_no_points(start):
    hands = start()
    hands.push("Clear")
    hands.press("Space")
    hands.until(lambda: not hands.transport.playing)
    assert hands.status == "There are no points to train on."


def test_an_impossible_setting_is_refused_and_the_field_shows_the_old_value(start):
    hands = start(steps=5)
    field, before = hands.window.settings.fields["learning_rate"].text, hands.run
    hands.type(field, "-1")
    assert "must be a number above 0" in hands.status
    assert hands.run is before and field.text() == "0.03"


def test_one_class_still_trains_with_a_warning(start):
    hands = start()
    hands.push("Clear")
    hands.click(1, 1)
    hands.click(2, 2)
    hands.train_to(5)
    assert hands.run.state.step == 5 and "of one class" in hands.status


def test_a_diverging_run_stops_on_its_last_good_state(start):
    hands = start("line", solver="gradient", learning_rate=5)
    hands.train_to(1000)
    assert "Diverged" in hands.status and np.isfinite(hands.run.state.weights).all()
    assert np.isfinite(np.vstack(hands.canvas.surface.lines)).all()


def nnsim(*arguments, **environment):
    quiet = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    command = [sys.executable, "-m", "nnsim", *arguments]
    return subprocess.run(command, env=quiet | environment, capture_output=True, encoding="utf-8")


def test_the_selftest_passes_without_a_display():
    done = nnsim("selftest")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "FAILED" not in done.stdout and "saves and reopens" in done.stdout


@linux_only
@pytest.mark.parametrize("environment", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_a_window_that_cannot_open_gets_a_message_rather_than_an_abort(environment):
    done = nnsim(**environment)
    assert done.returncode == 2 and "“nnsim train” works without one" in done.stderr


@linux_only
def test_a_missing_library_is_named_with_its_package(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(system_libraries, "_loads", lambda name: name != "libxcb-cursor.so.0")
    with pytest.raises(NnsimError, match=r"install (libxcb-cursor0|xcb-util-cursor)$"):
        requirements.require_qt()


def test_every_file_dialog_starts_beside_the_latest_file_of_any_kind(start, monkeypatch, tmp_path):
    hands, slides, began_in = start(), tmp_path / "slides", []
    slides.mkdir()
    hands.window.files.save_to(tmp_path / "run.nnsim")
    hands.settle()
    answer_with(monkeypatch, slides / "figure.png")
    hands.choose("View", "Save a figure", "")

    def cancel(parent, title, place, *_):
        began_in.append(Path(place))
        return "", ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", cancel)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", cancel)
    hands.choose("View", "Save a figure", "")
    assert began_in.pop().parent == slides
    hands.choose("File", "Open…")
    hands.choose("Data", "Test set", "Test points from")
    QApplication.clipboard().setText("a,b\n1,2\n3,5\n4,4")
    hands.choose("File", "Paste a table")
    hands.push("Targets from a file…", hands.window.findChild(ImportDialog))
    assert began_in == [slides] * 3
