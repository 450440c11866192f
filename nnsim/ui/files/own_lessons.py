"""The lessons that the user has saved or opened, for the gallery.

Only their paths are kept. Titles and pictures are read from the files, so they are never stale.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QPixmap

from nnsim._errors import NnsimError
from nnsim.experiment.document import Document
from nnsim.experiment.work import Work
from nnsim.teaching.lessons import staging
from nnsim.teaching.lessons.library import is_lesson, read_lesson
from nnsim.teaching.lessons.schema import Lesson, Stage
from nnsim.ui.dialogs.gallery.tile import PICTURE, LessonCover
from nnsim.ui.files import figures
from nnsim.ui.session.lesson_views import show_view
from nnsim.ui.session.session import Session
from nnsim.ui.views.canvas.plot import Canvas

_MAX_LESSONS = 24
_PLAYING_SECONDS = 0.4  # a longer training is pictured as far as it has come by then
_CANVAS = QSize(420, 300)


class OwnLessons:
    def __init__(
        self, session: Session, preferences: QSettings, open_file: Callable[[Path], None]
    ) -> None:
        self._session, self._preferences, self._open_file = session, preferences, open_file
        self._covers: dict[Path, tuple[object, LessonCover]] = {}
        """With the size and time of the file that each was made from."""

    @property
    def paths(self) -> list[Path]:
        """The newest first."""
        stored = self._preferences.value("lessons", [], list)
        return [Path(str(each)) for each in stored] if isinstance(stored, list) else []

    def remember(self, path: Path) -> None:
        self._store([path.absolute(), *self.paths])

    def forget(self, path: Path) -> None:
        self._store([each for each in self.paths if each != path])

    def open(self, path: Path) -> None:
        self._open_file(path)

    def last_cover(self, path: Path) -> LessonCover:
        """What to show until `read_cover` has looked at the file."""
        known = self._covers.get(path)
        return known[1] if known else LessonCover(path.stem, str(path))

    def read_cover(self, path: Path, then: Callable[[LessonCover], None]) -> None:
        """Reads on the worker, since a lesson can be large and its disk slow."""
        stamp: object = None
        lesson: Lesson | None = None
        pictured: tuple[Stage, Work] | None = None
        fault = ""

        def read() -> None:
            nonlocal stamp, lesson, pictured, fault
            try:
                found = path.stat()
                stamp = found.st_size, found.st_mtime_ns
                if path in self._covers and self._covers[path][0] == stamp:
                    return
                if not is_lesson(path):
                    raise NnsimError(f"{path.name} is no longer a lesson.")
                lesson = read_lesson(path)
                pictured = _end_of_cover_stage(lesson)
            except (OSError, ValueError):
                fault = f"{path.name} is not in {path.parent} now. Is its drive connected?"
            except NnsimError as error:
                fault, stamp = str(error), None

        def show() -> None:
            title = self.last_cover(path).title
            if fault:
                self._covers[path] = None, LessonCover(title, fault, is_broken=True)
            elif lesson:
                picture = _picture(*pictured) if pictured else None
                self._covers[path] = stamp, LessonCover.of(lesson, picture, path.name)
            then(self.last_cover(path))

        self._session.queue.run_task(read, show)

    def _store(self, paths: list[Path]) -> None:
        self._preferences.setValue("lessons", list(map(str, dict.fromkeys(paths)))[:_MAX_LESSONS])


def _end_of_cover_stage(lesson: Lesson) -> tuple[Stage, Work] | None:
    """None if that stage cannot be played. The lesson's other stages may still be."""
    stage = lesson.stages[min(max(1, lesson.cover), len(lesson.stages)) - 1]
    deadline, work = time.monotonic() + _PLAYING_SECONDS, None

    def in_time() -> bool:
        return time.monotonic() < deadline

    with suppress(NnsimError):
        work = staging.load_stage(stage, in_time)
        for action in stage.actions:
            if in_time():
                work = staging.apply_action(work, action, in_time)
    return (stage, work) if work else None


def _picture(stage: Stage, work: Work) -> QPixmap:
    session = Session(Document.of(work), threaded=False)
    canvas = Canvas(session)
    try:
        for view in (stage.view, *(action.view for action in stage.actions if action.view)):
            show_view(session, view)
        canvas.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        canvas.setFixedSize(_CANVAS)
        canvas.show()
        figures.settle(session)
        return QPixmap.fromImage(figures.image_of(canvas, PICTURE * 2))
    finally:
        session.close()
        canvas.hide()
        canvas.deleteLater()
