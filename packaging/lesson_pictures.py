"""Redraws the gallery's pictures: python packaging/lesson_pictures.py [NAME ...]"""

import io
import os
import sys
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from nnsim.teaching.lessons import staging
from nnsim.teaching.lessons.library import built_in, named
from nnsim.teaching.lessons.schema import Lesson
from nnsim.ui.app import rendering
from nnsim.ui.dialogs.gallery import PICTURE
from nnsim.ui.qt.application import application
from nnsim.ui.session.lesson_views import show_view
from nnsim.ui.window.main_window import MainWindow

LESSONS = Path(__file__).resolve().parent.parent / "resources" / "nnsim_resources" / "lessons"
SIZE = 2 * PICTURE.width(), 2 * PICTURE.height()
"""Twice the size in the gallery, for dense screens."""
_TELLING_TABS = ("landscape", "hidden-space", "3d", "digits")


def picture_of(lesson: Lesson) -> Image.Image:
    """The end of the cover stage: an enlarged or telling view if it has one, or else its canvas."""
    stage = staging.stage_of(lesson, lesson.cover)
    views = [stage.view, *(action.view for action in stage.actions if action.view)]
    tab = next((view.tab for view in reversed(views) if view.tab), "network")
    card = next((view.enlarged for view in reversed(views) if view.enlarged is not None), "")

    def set_up(window: MainWindow) -> None:
        for view in views:
            show_view(window.session, replace(view, point=0))

    card = card or ("explanation" if tab in _TELLING_TABS else "canvas")
    shown = tab if card == "explanation" else card
    drawn = rendering.render(staging.played_out(stage)[-1], shown, (420, 300), ".png", set_up)
    small = Image.open(io.BytesIO(drawn)).convert("RGB").resize(SIZE, Image.Resampling.LANCZOS)
    return small.quantize(128, Image.Quantize.FASTOCTREE)


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    for name in sys.argv[1:] or built_in():
        picture_of(named(name)).save(LESSONS / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
