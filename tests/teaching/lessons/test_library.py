"""What must hold of every built-in lesson."""

import io
import re
from importlib.resources import files

import pytest
from msgspec.structs import replace
from PIL import Image
from support.lesson_claims import texts_of

from nnsim.experiment.config.settings import SPECS
from nnsim.teaching.lessons.library import built_in, read_lesson, write_lesson
from nnsim.teaching.lessons.schema import RunStudy, Train, Walk
from nnsim.teaching.lessons.staging import played_out
from nnsim.teaching.lessons.words import words_at
from nnsim.ui.plotting.lesson_words import BANNER_ROOM, banner_layout
from nnsim.ui.plotting.typeset import TextBlock
from nnsim.ui.theme import LIGHT
from nnsim.ui.views.canvas.overlays import OVERLAYS
from nnsim.ui.window.tabs import TABS

pytestmark = pytest.mark.parametrize("name", built_in())


def cut_short(stage):
    """The tests of each lesson's claims do the long training."""
    options = stage.options | {key: 1 for key in ("epochs", "steps") if stage.options.get(key)}
    actions = [
        replace(a, epochs=min(a.epochs, 1), steps=min(a.steps, 1)) if isinstance(a, Train) else a
        for a in stage.actions
    ]
    actions = [replace(a, plan=_brief(a.plan)) if isinstance(a, RunStudy) else a for a in actions]
    return replace(
        stage, options=options, actions=actions, study=stage.study and _brief(stage.study)
    )


def _brief(plan):
    return plan | {"epochs": 1}


def test_it_is_a_few_stages_and_survives_saving(name, tmp_path):
    lesson = built_in()[name]
    assert lesson.topic and 3 <= len(lesson.stages) <= 7
    assert 1 <= lesson.cover <= len(lesson.stages)
    assert any(stage.question for stage in lesson.stages)
    write_lesson(lesson, tmp_path / "copy.nnsim")
    assert read_lesson(tmp_path / "copy.nnsim") == lesson


def test_every_question_is_answered_and_every_formula_is_understood(name, qapp):
    for stage in built_in()[name].stages:
        words = [words_at(stage, done) for done in range(len(stage.actions) + 1)]
        asked = {each.question for each in words if each.question}
        assert stage.text and asked == {each.question for each in words if each.answer} - {""}
        for text in texts_of(stage):
            block = TextBlock(900, LIGHT)
            block.rich(text, 16, LIGHT.ink)
            assert not block.problems, text


def test_no_question_comes_on_the_same_press_as_its_answer(name):
    """A walk takes several presses: it asks on the first, and answers on the last."""
    for stage in built_in()[name].stages:
        for action in stage.actions:
            assert isinstance(action, Walk) or not (action.question and action.say), stage.title


def test_the_words_fit_the_banner_in_large_type(name, qapp):
    for stage in built_in()[name].stages:
        layout = banner_layout(stage, 920)
        assert layout.size >= 15 and layout.height(stage) <= BANNER_ROOM, stage.title


def test_every_stage_plays_and_its_views_apply(name):
    tabs = {tab.key: tab for tab in TABS}
    for stage in built_in()[name].stages:
        works = played_out(cut_short(stage))
        for control in set(stage.controls or ()) - {"data"}:
            assert any(SPECS[control].applies(work.run.settings) for work in works), stage.title
        for view, work in zip([stage.view, *(a.view for a in stage.actions)], works, strict=True):
            if view is None:
                continue
            points = work.run.points
            assert not view.tab or tabs[view.tab].is_offered(work), stage.title
            assert all(OVERLAYS[key].applies(work.run) for key in view.overlays or ()), stage.title
            assert (view.point or 0) <= len(points)
            assert not view.probe or len(view.probe) == points.x.shape[1]


def test_it_has_a_small_picture(name):
    content = (files("nnsim_resources") / "lessons" / f"{name}.png").read_bytes()
    picture = Image.open(io.BytesIO(content))
    assert picture.size == (280, 200) and len(content) < 30_000
    assert len(picture.convert("RGB").getcolors(280 * 200)) > 10


def test_its_words_are_true_in_the_dark_theme_too(name):
    lightness = re.compile(r"\b(dark|pale|white|black|bright)(e?r|e?st)?\b", re.IGNORECASE)
    texts = [text for stage in built_in()[name].stages for text in texts_of(stage)]
    assert not list(filter(lightness.search, texts))
