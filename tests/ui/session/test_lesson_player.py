"""Lessons in the window: the gallery, the clicker and the text."""

import re

import pytest
from PySide6.QtWidgets import QApplication, QScrollArea, QToolButton
from support import TESTS

from nnsim.teaching.lessons.library import built_in, named, read_lesson
from nnsim.teaching.lessons.staging import played_out


def words(hands):
    text = hands.window.lesson_panel.text
    text.repaint()
    return text.accessibleDescription()


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720)])
def test_the_gallery_shows_every_lesson_with_a_picture_and_opens_one(start, size):
    hands = start(size=size)
    hands.press("Ctrl+L")
    gallery = QApplication.activeModalWidget()
    tiles = gallery.findChildren(QToolButton)
    assert [tile.accessibleName() for tile in tiles] == [e.title for e in built_in().values()]
    assert not any(tile.icon().isNull() for tile in tiles)
    assert gallery.findChild(QScrollArea).horizontalScrollBar().maximum() == 0
    hands.push("AND and OR")
    assert hands.window.lesson_player.lesson is named("and-or") and not gallery.isVisible()


def test_page_down_alone_plays_a_lesson_to_its_end(start):
    hands, lesson = start(), named("learning-rule")
    lesson_player = hands.window.lesson_player
    lesson_player.open(lesson)
    hands.settle()
    for number, stage in enumerate(lesson.stages, 1):
        for done, work in enumerate(played_out(stage)):
            if done:
                hands.press("PgDown")
                if hands.transport.playing:
                    hands.transport.set_speed(float("inf"))
                hands.until(lambda done=done: lesson_player.done == done)
                hands.settle()
            assert lesson_player.number == number
            assert hands.run.state.weights.tolist() == work.run.state.weights.tolist()
        hands.press("PgDown")
    assert lesson_player.finished and not hands.session.document.modified


def test_the_answer_replaces_the_question_and_page_up_brings_it_back(start):
    hands = start()
    hands.window.lesson_player.open(named("and-or"), 2)
    hands.settle()
    assert "Can you mend it" in words(hands) and "Lower the threshold" not in words(hands)
    hands.press("PgDown")
    assert "Can you mend it" not in words(hands) and "Lower the threshold" in words(hands)
    hands.press("PgUp")
    assert "Can you mend it" in words(hands) and len(hands.run.scores.training.wrong) == 2
    hands.press("PgUp")
    assert hands.window.lesson_player.number == 1


def test_every_stages_words_fit_in_large_type_at_1280_by_720(start):
    hands = start()
    lesson_player, text = hands.window.lesson_player, hands.window.lesson_panel.text
    lesson_player.open(named("overfitting"))  # a stage with a slider under its words
    hands.settle()
    for lesson in built_in().values():
        for number, stage in enumerate(lesson.stages, 1):
            lesson_player.lesson, lesson_player.number = lesson, number
            assert text.height_at(18) <= text.height(), stage.title


def test_the_manuals_example_plays(tmp_path):
    manual = (TESTS.parent / "docs" / "lessons.md").read_text(encoding="utf-8")
    assert all(f"`{name}`" in manual for name in built_in())
    path = tmp_path / "moons.nnsim"
    path.write_text(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    end = played_out(read_lesson(path).stages[0])[-1]
    assert (end.run.state.epoch, end.rival.settings.hidden) == (100, (6,))
