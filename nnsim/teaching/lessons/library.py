"""Reading and writing lessons, and the ones that come with nnsim."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import groupby, pairwise
from pathlib import Path

import msgspec
from msgspec.structs import replace

from nnsim._errors import NnsimError
from nnsim.experiment.io import loading, saving
from nnsim.experiment.io.schema import Saved, SavedComparison
from nnsim.teaching.lessons.formats import format_needed
from nnsim.teaching.lessons.schema import Lesson


@cache
def built_in() -> dict[str, Lesson]:
    """By name, in the order of teaching, which the numbers before the files' names give."""
    folder = files("nnsim_resources") / "lessons"
    return {
        each.name.removesuffix(loading.SUFFIX).partition("-")[2]: msgspec.json.decode(
            each.read_bytes(), type=Lesson
        )
        for each in sorted(folder.iterdir(), key=lambda each: each.name)
        if each.name.endswith(loading.SUFFIX)
    }


@dataclass(frozen=True)
class Week:
    heading: str
    lessons: dict[str, Lesson]
    """By name."""


def weeks() -> list[Week]:
    """The built-in lessons as a course. A new week begins wherever the topic changes."""
    topics = groupby(built_in().items(), key=lambda each: each[1].topic)
    return [
        Week(f"Week {number} · {topic}", dict(lessons))
        for number, (topic, lessons) in enumerate(topics, start=1)
    ]


def named(name: str) -> Lesson:
    key = name.strip().lower().replace("_", "-")
    if key not in built_in():
        raise NnsimError(f"There is no lesson “{name[:60]}”. “nnsim lessons” lists them.")
    return built_in()[key]


def next_after(lesson: Lesson) -> Lesson | None:
    """The built-in lesson that is taught next. None after the last, or after one's own lesson."""
    return next((later for each, later in pairwise(built_in().values()) if each == lesson), None)


def is_lesson(path: Path) -> bool:
    return loading.is_experiment(path) and loading.read(path, lambda kind, _: kind == "lesson")


def read_lesson(path: Path) -> Lesson:
    return loading.read(path, lambda _, content: msgspec.json.decode(content, type=Lesson))


def write_lesson(lesson: Lesson, path: Path) -> None:
    stages = [replace(stage, saved=_without_spare_points(stage.saved)) for stage in lesson.stages]
    content = msgspec.json.encode(replace(lesson, format=format_needed(lesson), stages=stages))
    try:
        msgspec.json.decode(content, type=Lesson)
    except msgspec.ValidationError as error:
        raise NnsimError(f"This lesson cannot be saved: {error}.") from error
    saving.write(path, content)


def _without_spare_points(saved: Saved | None) -> Saved | None:
    """A lesson is shared, and the points kept for the other task may be private, such as grades."""
    if isinstance(saved, SavedComparison):
        run, rival = (replace(each, spare_points=None) for each in (saved.run, saved.rival))
        return replace(saved, run=run, rival=rival)
    return saved and replace(saved, spare_points=None)
