import shutil

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel
from support import TESTS
from support.file_dialogs import answer_with

from nnsim.teaching.lessons.library import built_in, named, read_lesson, weeks

SAVED = TESTS / "saved" / "format-1" / "lessons" / "made-in-the-app.nnsim"


def gallery_of(hands):
    hands.window.activateWindow()
    hands.until(hands.window.isActiveWindow)
    hands.press("Ctrl+L")
    gallery = QApplication.activeModalWidget()
    hands.until(gallery.isActiveWindow)
    return gallery


def test_the_weeks_fit_the_width_and_the_keyboard_finds_and_opens_a_lesson(start):
    hands = start("xor-gate", model="perceptron")
    gallery = gallery_of(hands)
    headings = [each.text() for each in gallery.shelves.findChildren(QLabel) if each.isVisible()]
    assert headings == [week.heading for week in weeks()]
    tiles = gallery.shelves.shown
    assert all(gallery.shelves.rect().contains(tile.geometry()) for tile in tiles)
    assert not any(
        a.geometry().intersects(b.geometry()) for a in tiles for b in tiles if a is not b
    )
    hands.press("Right", "Down")
    assert gallery.focusWidget().y() > tiles[1].y()
    hands.press("Home", "Right", "Return")
    assert hands.window.lesson_player.lesson is list(built_in().values())[1]
    gallery_of(hands)
    assert gallery.focusWidget() is tiles[1]
    for letter in "anscombe":
        QTest.keyClicks(gallery.focusWidget(), letter)
    hands.press("Return")
    assert hands.window.lesson_player.lesson is named("outliers")


def test_a_match_in_the_title_comes_first_and_is_highlighted(start):
    hands = start("xor-gate", model="perceptron")
    gallery = gallery_of(hands)
    for letter in "learning rate":
        QTest.keyClicks(gallery.focusWidget(), letter)
    best, *others = gallery.shelves.shown
    assert others and best.property("highlighted")
    assert not any(tile.property("highlighted") for tile in others)
    hands.press("Return")
    assert hands.window.lesson_player.lesson is named("learning-rate")


def test_a_saved_lesson_is_in_the_gallery_and_under_open_recent(start, monkeypatch, tmp_path):
    hands = start()
    hands.press("Ctrl+K")
    editor = hands.window.lesson_editor
    hands.type(editor.title, "R&D rings")
    answer_with(monkeypatch, path := tmp_path / "rings.nnsim")
    hands.push("Save…", editor)
    editor.close()

    later = start("xor-gate", model="perceptron")
    tile = gallery_of(later).shelves.shown[0]
    picture = tile.cover.picture.toImage()
    assert len({picture.pixel(x, 100) for x in range(picture.width())}) > 10
    later.push("R&D rings")
    assert later.window.lesson_player.lesson == read_lesson(path)
    later.window.lesson_player.leave()
    later.choose("File", "Open recent", "rings.nnsim")
    assert later.window.lesson_player.lesson == read_lesson(path)


def test_missing_and_damaged_lessons_say_so_and_can_be_taken_out(start, tmp_path):
    hands = start("xor-gate", model="perceptron")
    for name in ("gone", "torn"):
        hands.window.files.open(shutil.copy(SAVED, tmp_path / f"{name}.nnsim"))
        hands.settle()
    hands.window.lesson_player.leave()
    (tmp_path / "gone.nnsim").unlink()
    (tmp_path / "torn.nnsim").write_text('{"format": 1, "kind": "les')
    gallery = gallery_of(hands)
    hands.push("torn")
    assert "torn.nnsim is damaged" in gallery.about.text() and gallery.isVisible()
    hands.press("Delete")
    assert "gone.nnsim is not in" in gallery.about.text()
    assert hands.window.files.own_lessons.paths == [tmp_path / "gone.nnsim"]
    assert (tmp_path / "torn.nnsim").exists()
    shutil.copy(SAVED, tmp_path / "gone.nnsim")
    hands.push("gone")
    hands.push(read_lesson(SAVED).title)
    assert hands.window.lesson_player.lesson == read_lesson(SAVED)
