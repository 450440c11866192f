import json

import msgspec
import pytest
from support import TESTS

from nnsim.teaching.lessons.library import (
    built_in,
    next_after,
    read_lesson,
    weeks,
    write_lesson,
)
from nnsim.teaching.lessons.schema import Lesson


def written_format(lesson, tmp_path):
    write_lesson(lesson, path := tmp_path / "a.nnsim")
    return json.loads(path.read_text())["format"]


def lesson_with(stage):
    whole = {"format": 2, "kind": "lesson", "title": "T", "stages": [{"title": "S", **stage}]}
    return msgspec.convert(whole, Lesson)


@pytest.mark.parametrize(
    "path",
    [TESTS / "releases/0.1.0/lesson.nnsim", *(TESTS / "saved/format-1/lessons").glob("*.nnsim")],
)
def test_what_the_first_release_could_play_stays_format_1(path, tmp_path):
    assert written_format(msgspec.structs.replace(read_lesson(path), format=2), tmp_path) == 1


@pytest.mark.parametrize(
    ("stage", "expected"),
    [
        ({"options": {"dataset": "XOR", "activation": "leaky_relu, tanh"}}, 1),
        ({"view": {"enlarged": ""}, "actions": [{"do": "set", "settings": {"loss": None}}]}, 1),
        ({"view": {"views": ["canvas"]}}, 2),
        ({"view": {"measure": "weights"}}, 2),
        ({"options": {"dropout": 0.5}}, 2),
        ({"rival": {"activation": ["tanh", "gelu"]}}, 2),
        ({"actions": [{"do": "show", "text": ""}]}, 2),
        ({"actions": [{"do": "sample"}]}, 2),
        ({"actions": [{"do": "set", "settings": {"optimizer": "rmsprop"}}]}, 2),
    ],
)
def test_any_new_key_kind_or_choice_needs_format_2(stage, expected, tmp_path):
    assert written_format(lesson_with(stage), tmp_path) == expected


def test_the_weeks_hold_every_lesson_in_order_and_each_leads_to_the_next():
    lessons = [lesson for week in weeks() for lesson in week.lessons.values()]
    assert lessons == list(built_in().values())
    assert weeks()[0].heading == f"Week 1 · {lessons[0].topic}"
    assert [next_after(each) for each in lessons] == [*lessons[1:], None]
    assert next_after(lesson_with({})) is None
