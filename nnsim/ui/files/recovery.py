"""Copies of unsaved work, kept apart from the user's files in case the app is killed.

Each running app holds a lock beside each of its copies. One whose lock is free was left behind.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QLockFile, QObject, QTimer

from nnsim._errors import NnsimError
from nnsim.experiment.document import Document, FileState
from nnsim.experiment.io import loading, saving
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.library import read_lesson, write_lesson
from nnsim.teaching.lessons.schema import Lesson
from nnsim.ui.session.command_queue import Priority
from nnsim.ui.session.session import Session

_LOOK_MILLISECONDS = 1500
# While only training goes on, copying takes at most this share of the time.
_SHARE_OF_TIME = 0.01
_OF_A_LESSON = "-lesson"


class LessonDrafts(Protocol):
    """Whatever holds the lesson that is being made."""

    @property
    def unsaved_lesson(self) -> Lesson | None: ...

    def resume_lesson(self, lesson: Lesson) -> bool:
        """False if the user would rather keep the one that is there."""


@dataclass(frozen=True)
class RecoveryCopy:
    path: Path
    time: float

    @property
    def is_lesson(self) -> bool:
        return self.path.stem.endswith(_OF_A_LESSON)

    @property
    def what(self) -> str:
        return "lesson" if self.is_lesson else "work"


def date_and_time(seconds: float) -> str:
    return time.strftime("%d %B at %H:%M", time.localtime(seconds)).lstrip("0")


class _OwnCopy:
    def __init__(self, folder: Path, ending: str = "") -> None:
        self.path = folder / f"{secrets.token_hex(6)}{ending}{loading.SUFFIX}"
        self.content: object = None
        """Tells what was last written, so that the same is not written again."""
        self._lock, self._failing = _lock_of(self.path), False

    def update(self, content: object, write: Callable[[Path], None]) -> None:
        """Of failures in a row, only the first is raised."""
        if content == self.content:
            return
        try:
            self._hold_lock()
            write(self.path)
        except NnsimError as error:
            known, self._failing = self._failing, True
            if not known:
                raise NnsimError(f"No recovery copy can be kept. {error}") from error
        else:
            self.content, self._failing = content, False

    def take_over(self, copy: RecoveryCopy, content: object = None) -> None:
        with suppress(OSError, NnsimError):  # unlike a new copy, this needs no room on the disk
            self._hold_lock()
            copy.path.replace(self.path)
            self.content = content

    def remove(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self._lock.unlock()
        self.content = None

    def _hold_lock(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise NnsimError(f"Cannot use {self.path.parent}: {error.strerror}.") from error
        if not self._lock.isLocked():
            self._lock.tryLock(0)


class Recovery(QObject):
    def __init__(self, session: Session, folder: Path, drafts: LessonDrafts) -> None:
        super().__init__(session)
        self._session, self._folder, self._drafts = session, folder, drafts
        self._of_work: dict[object, _OwnCopy] = {}
        """By the key of the work's source. Only the worker changes it."""
        self._of_lesson = _OwnCopy(folder, _OF_A_LESSON)
        self._tried: object = None
        """The versions of the unsaved work when it was last copied, or failed to be."""
        self._complete: object = None
        """What the copies hold, in the form that `_contents` gives."""
        self._due = 0.0
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self.copy)
        self._timer.start()

    @property
    def _own_copies(self) -> list[_OwnCopy]:
        return [*self._of_work.values(), self._of_lesson]

    def left_behind(self) -> list[RecoveryCopy]:
        """The newest first."""
        copies, own = [], [each.path for each in self._own_copies]
        with suppress(OSError):
            for path in self._folder.glob(f"*{loading.SUFFIX}"):
                with suppress(OSError):  # another app may have taken it meanwhile
                    if path not in own and not _is_in_use(path):
                        copies.append(RecoveryCopy(path, path.stat().st_mtime))
        return sorted(copies, key=lambda copy: -copy.time)

    def offer(self) -> None:
        if copies := self.left_behind():
            newest, more = copies[0], " File > Recover has more." * (len(copies) > 1)
            what = "an unsaved lesson" if newest.is_lesson else "unsaved work"
            message = f"nnsim stopped with {what} on {date_and_time(newest.time)}.{more}"
            self._session.action_offered.emit(
                message, "Bring it back", lambda: self.recover(newest)
            )

    def recover(self, copy: RecoveryCopy) -> None:
        lessons: list[Lesson] = []

        def command(document: Document) -> Document:
            if not copy.path.exists():
                raise NnsimError("That work was already brought back, or discarded.")
            if copy.is_lesson:
                lessons.append(read_lesson(copy.path))
                return document
            document = document.switched(loading.load(copy.path), FileState())
            self._copy_for(document.source.key).take_over(copy)
            return document

        def recovered() -> None:
            if not lessons:
                self._session.work_replaced.emit()
            elif self._drafts.resume_lesson(lessons[0]):
                self._session.queue.run_task(lambda: self._of_lesson.take_over(copy, lessons[0]))
            else:
                return
            more = " File > Recover has more." * any(c != copy for c in self.left_behind())
            self._session.show_message(f"Your {copy.what} is back. Save it to keep it.{more}")

        self._session.transport.pause()
        self._session.queue.submit(command, then=recovered)

    def discard_left_behind(self) -> None:
        for copy in self.left_behind():
            try:
                copy.path.unlink(missing_ok=True)
            except OSError as error:
                self._session.show_error(f"Cannot discard {copy.path}: {error.strerror}.")

    def copy(self) -> None:
        """An edit is copied at once. Mere training, or a copy that failed, waits until due."""
        queue, lesson = self._session.queue, self._drafts.unsaved_lesson
        works = _unsaved(queue.document)
        incomplete = _contents(works) != self._complete and time.monotonic() >= self._due
        if _versions(works) != self._tried or incomplete:
            queue.submit(self._copy_work, key=self, priority=Priority.BACKGROUND)
        if lesson != self._of_lesson.content:
            queue.submit(partial(self._copy_lesson, lesson), priority=Priority.BACKGROUND)

    def close(self) -> None:
        self._timer.stop()
        for each in self._own_copies:
            each.remove()

    def _copy_for(self, key: object) -> _OwnCopy:
        if key not in self._of_work:
            self._of_work[key] = _OwnCopy(self._folder)
        return self._of_work[key]

    def _copy_work(self, document: Document) -> Document:
        began, works = time.monotonic(), _unsaved(document)
        for work in works.values():
            saving.encode_ahead(work)  # if the user cuts this short, the next look takes it up
        self._tried, contents = _versions(works), _contents(works)
        try:
            for key, work in works.items():
                self._copy_for(key).update(contents[key], partial(saving.save, work))
        finally:
            self._due = began + (time.monotonic() - began) / _SHARE_OF_TIME
            for key in self._of_work.keys() - works.keys():
                self._of_work.pop(key).remove()
            self._complete = {key: each.content for key, each in self._of_work.items()}
        return document

    def _copy_lesson(self, lesson: Lesson | None, document: Document) -> Document:
        if lesson:
            self._of_lesson.update(lesson, partial(write_lesson, lesson))
        else:
            self._of_lesson.remove()
        return document


def _unsaved(document: Document) -> dict[object, Work]:
    """The work on screen if it is unsaved, and any that was set aside, by its source's key."""
    on_screen = {document.source.key: document.work} if document.modified else {}
    return on_screen | {each.source.key: each.work for each in document.set_aside}


def _versions(works: dict[object, Work]) -> dict[object, object]:
    return {key: work.version for key, work in works.items()}


def _contents(works: dict[object, Work]) -> dict[object, object]:
    return {key: (work.version, work.run.end.step) for key, work in works.items()}


def _is_in_use(path: Path) -> bool:
    """A full disk also fails to give a lock, but that is no reason to withhold the work."""
    lock = _lock_of(path)
    refused = not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError
    lock.unlock()
    # Qt goes by the process number and computer name in the lock file, but numbers are reused and
    # computers renamed. Removing the file is the sure test: that fails while its owner lives.
    return refused and not lock.removeStaleLockFile()


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only its process's end frees it, however old it is
    return lock
