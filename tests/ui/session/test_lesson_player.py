"""Lessons in the window: the gallery, the clicker and the text."""

import re
from itertools import pairwise

import msgspec
import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea, QToolButton
from support import TESTS
from support.lesson_claims import weights
from support.presenting import present

from nnsim._errors import NnsimError
from nnsim.teaching.lessons.library import built_in, named, read_lesson
from nnsim.teaching.lessons.schema import Lesson, Stage
from nnsim.teaching.lessons.staging import load_stage, played_out
from nnsim.teaching.lessons.view import View
from nnsim.ui.session.lesson_views import show_view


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


LESSON = {
    "format": 2,
    "kind": "lesson",
    "title": "Moons",
    "stages": [
        {
            "title": "One",
            "text": "The boundary is straight.",
            "question": "Will it bend?",
            "options": {"dataset": "moons", "hidden": [2], "points": 20},
            "view": {"views": ["canvas", "loss"]},
            "controls": ["learning_rate"],
            "actions": [
                {"do": "train", "epochs": 3, "speed": 1e5, "text": "", "say": "It does."},
                {"do": "add", "x": [[1, 1]], "y": [1], "question": "And this point?"},
                {"do": "walk", "presses": 2, "view": {"views": ["backprop"]}},
                {"do": "walk", "say": "One update."},
                {"do": "set", "settings": {"hidden": [3]}, "view": {"views": ["table", "network"]}},
            ],
        },
        {
            "title": "Two",
            "options": {"dataset": "xor-gate"},
            "actions": [{"do": "train", "epochs": 100_000, "speed": 1, "say": "At last."}],
        },
    ],
}


@pytest.fixture
def playing(start):
    hands = start()
    hands.window.lesson_player.open(msgspec.convert(LESSON, Lesson))
    hands.settle()
    return hands


def on_screen(hands):
    session, player = hands.session, hands.window.lesson_player
    step = session.debugger and session.debugger.index
    return hands.run.state, player.number, player.words, list(hands.window.area.shown), step


def test_the_question_stays_with_its_answer_and_false_words_go(playing):
    assert "straight" in words(playing) and "It does" not in words(playing)
    playing.press("PgDown")
    playing.until(lambda: "It does" in words(playing))
    assert "Will it bend?" in words(playing) and "straight" not in words(playing)
    playing.press("PgDown")
    assert words(playing).split() == ["One", "And", "this", "point?"]


def test_page_up_undoes_exactly_one_page_down_and_trains_nothing(playing):
    seen = [on_screen(playing)]
    while playing.window.lesson_player.number == 1:
        playing.press("PgDown")
        playing.until(lambda: not playing.transport.playing)
        playing.settle()
        seen.append(on_screen(playing))
    assert len(seen) > 10 and all(a != b for a, b in pairwise(seen))
    for before in reversed(seen[:-1]):  # states are equal only if they are the very same
        playing.press("PgUp")
        assert on_screen(playing) == before
        assert not playing.session.document.modified


def test_page_up_during_training_returns_to_before_the_press(playing):
    player = playing.window.lesson_player
    player.open(player.lesson, 2)
    playing.settle()
    before = on_screen(playing)
    playing.press("PgDown")
    playing.until(lambda: playing.run.state.step > 0)
    playing.press("PgUp")
    assert on_screen(playing) == before and not playing.transport.playing
    playing.press("PgUp")  # the lesson was opened at this stage
    assert (player.number, player.done) == (1, 0)


def test_training_that_is_paused_keeps_its_answer_back_and_the_next_press_resumes_it(playing):
    playing.window.lesson_player.open(playing.window.lesson_player.lesson, 2)
    playing.press("PgDown", "Space")
    assert not playing.transport.playing and "At last" not in words(playing)
    playing.press("PgDown")
    assert playing.transport.playing


def test_page_up_loses_none_of_the_lecturers_own_changes(playing):
    playing.press("PgDown")
    playing.until(lambda: not playing.transport.playing)
    playing.click(0, 4)
    playing.press("PgDown", "PgUp")
    assert len(playing.run.points) == 21 and playing.session.document.modified
    playing.press("PgUp")
    assert len(playing.run.points) == 20
    assert [len(each.work.run.points) for each in playing.session.document.set_aside] == [21]


def test_the_last_press_offers_the_next_lesson_and_another_opens_it(start):
    hands, (first, second, *_) = start(), built_in().values()
    player = hands.window.lesson_player
    player.open(first, len(first.stages))
    while not player.finished:
        hands.press("PgDown")
    hands.press("PgDown")
    assert player.lesson is first and second.title in words(hands)
    hands.press("PgDown")
    assert (player.lesson, player.number) == (second, 1)
    hands.press("PgUp", "PgUp")
    assert player.lesson is first and player.finished and second.title not in words(hands)


def test_presses_run_a_study_load_a_run_draw_a_sample_and_reveal_the_test_set(start):
    stage = {
        "title": "Degrees",
        "options": {"dataset": "sine", "model": "polynomial", "test": 0.2},
        "actions": [
            {"do": "study", "plan": {"repeats": 20_000}},
            {"do": "study", "plan": {"vary": {"degree": [1, 5]}, "folds": 3}, "say": "Five."},
            {"do": "load", "run": 4},
            {"do": "sample"},
            {"do": "reveal"},
        ],
    }
    hands, lesson = start(), msgspec.convert(LESSON | {"stages": [stage]}, Lesson)
    player, works = hands.window.lesson_player, []
    player.open(lesson)
    for done in range(1, 6):
        hands.press("PgDown")
        hands.until(lambda done=done: player.done == done)
        hands.settle()
        works.append(hands.session.document.work)
        assert not hands.session.document.modified and (done > 1 or "20,000" in hands.status)
    refused, studied, loaded, sampled, revealed = works
    assert refused.study is None and studied.study.finished and loaded.run.settings.degree == 5
    assert set(sampled.run.points.x.flat).isdisjoint(loaded.run.points.x.flat)
    assert revealed.revealed and not sampled.revealed
    hands.press("PgUp", "PgUp", "PgUp")
    assert hands.session.document.work.study is studied.study and "Five." in words(hands)
    hands.press("PgUp")
    assert hands.session.document.work.study is None


def test_a_rival_may_have_starting_weights_of_its_own():
    options = {"dataset": "line", "solver": "gradient", "weights": [[[1], [2]]]}
    work = load_stage(Stage("Two starts", options=options, rival={"weights": [[[3], [4]]]}))
    assert (weights(work.run), weights(work.rival)) == ([1, 2], [3, 4])
    with pytest.raises(NnsimError, match="cannot load them from a file"):
        load_stage(Stage("Two starts", options=options, rival={"weights": "start.json"}))


def test_a_stages_views_take_all_the_room_until_escape(playing):
    area = playing.window.area
    assert list(area.shown) == ["canvas", "loss"]
    assert area.loss_card.height() == area.canvas_card.height() == area.height()
    playing.choose("View", "Table")
    assert list(area.shown) == ["canvas", "loss", "table"]
    playing.choose("View", "Confusion")
    assert list(area.shown) == ["canvas", "loss", "confusion"]
    playing.press("Esc")
    assert list(area.shown) == ["canvas", "loss", "confusion", "weights"]


def test_named_views_have_captions_in_the_window_too_and_a_hidden_model_has_no_score(playing):
    caption = playing.window.canvas_card.caption_line
    assert caption.isVisible() and caption.visible_parts()[0] == "Network 2-2-1"
    playing.session.set_view(overlays=frozenset({"points-only"}))
    assert caption.visible_parts() == ["20 points"]
    playing.push("Leave")
    assert not caption.isVisible() and not playing.session.view.overlays


def test_controls_appear_over_the_views_when_the_pointer_moves(playing):
    window, rate = playing.window, playing.window.settings.fields["learning_rate"]
    present(playing, (1280, 720))
    controls = window.top_bar, window.status, window.canvas_card.tools, rate
    place = playing.canvas.mapTo(window.magnifier.content, QPoint()), playing.canvas.size()
    assert not any(each.isVisible() for each in controls)
    for x in (300, 340):
        QTest.mouseMove(window.windowHandle(), QPoint(x, 300))
    playing.settle()
    assert all(each.isVisible() for each in controls)
    assert place == (
        playing.canvas.mapTo(window.magnifier.content, QPoint()),
        playing.canvas.size(),
    )
    playing.press("Right")
    assert not any(each.isVisible() for each in controls)
    playing.until(lambda: window.lesson_player.done == 1)


def test_the_manuals_example_plays(tmp_path):
    pages = (TESTS.parent / "docs" / name for name in ("lessons.md", "writing-lessons.md"))
    listing, manual = (page.read_text(encoding="utf-8") for page in pages)
    assert re.findall(r"\| `([a-z-]+)` \|", listing) == list(built_in())
    assert [key for key in View.__struct_fields__ if f"`{key}`" not in manual] == []
    path = tmp_path / "moons.nnsim"
    path.write_text(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    end = played_out(read_lesson(path).stages[0])[-1]
    assert (end.run.state.epoch, end.rival.settings.hidden) == (100, (6,))


@pytest.mark.parametrize(
    ("field", "written", "marked"), [("weight", [2, 1, 1], (1, 1, 0)), ("neuron", [1, 2], (1, 1))]
)
def test_what_a_lesson_marks_outlasts_the_pointer_until_a_click(start, field, written, marked):
    hands = start()
    show_view(hands.session, View(**{field: written}))
    hands.settle()
    diagram, nowhere = hands.view("network"), QPoint(3, 60)
    others = {"weight": diagram.plan.middle_of((2, 4, 0)), "neuron": diagram.plan.boxes[0].center()}
    hands.hover(diagram, others[field])
    assert getattr(hands.session.view, field) == {"weight": (2, 4, 0), "neuron": (0, 0)}[field]
    for view in (diagram, hands.view("weights")):
        hands.hover(view, QPoint(3, 3))
        QApplication.sendEvent(view, QEvent(QEvent.Leave))
        assert getattr(hands.session.view, field) == marked
    hands.click_in(diagram, nowhere)
    assert getattr(hands.session.view, field) is None
