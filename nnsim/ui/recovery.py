"""Copies of unsaved work, kept apart from the user's files in case the app is killed.

Each running app holds a lock beside each of its copies. One whose lock is free was left behind.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QLockFile, QObject, QTimer

from nnsim._errors import NnsimError
from nnsim.experiment import loading, saving
from nnsim.experiment.document import Document
from nnsim.teaching.lessons.library import read_lesson, write_lesson
from nnsim.teaching.lessons.schema import Lesson
from nnsim.ui.desk import Desk

_LOOK_MILLISECONDS = 1500
# While only training goes on, copying takes at most this share of the time.
_SHARE_OF_TIME = 0.01
_OF_A_LESSON = "-lesson"


class Drafts(Protocol):
    """Whatever holds the lesson that is being made."""

    @property
    def unsaved_lesson(self) -> Lesson | None: ...

    def resume_lesson(self, lesson: Lesson) -> bool:
        """False if the user would rather keep the one that is there."""


@dataclass(frozen=True)
class Copy:
    path: Path
    time: float

    @property
    def is_lesson(self) -> bool:
        return self.path.stem.endswith(_OF_A_LESSON)

    @property
    def what(self) -> str:
        return "lesson" if self.is_lesson else "work"

    @property
    def when(self) -> str:
        return time.strftime("%d %B at %H:%M", time.localtime(self.time)).lstrip("0")


class _OwnCopy:
    def __init__(self, path: Path) -> None:
        self.path, self._lock, self._failing = path, _lock_of(path), False

    def update(self, write: Callable[[Path], None] | None) -> bool:
        """Writes it, or with None removes it. Of failures in a row, only the first is raised."""
        try:
            if write:
                self._hold_lock()
                write(self.path)
            else:
                self.remove()
        except NnsimError as error:
            known, self._failing = self._failing, True
            if not known:
                raise NnsimError(f"No recovery copy can be kept. {error}") from error
        else:
            self._failing = False
        return not self._failing

    def take_over(self, copy: Copy) -> None:
        with suppress(OSError, NnsimError):  # unlike a new copy, this needs no room on the disk
            self._hold_lock()
            copy.path.replace(self.path)

    def remove(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self._lock.unlock()

    def _hold_lock(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise NnsimError(f"Cannot use {self.path.parent}: {error.strerror}.") from error
        if not self._lock.isLocked():
            self._lock.tryLock(0)


class Recovery(QObject):
    def __init__(self, desk: Desk, folder: Path, drafts: Drafts) -> None:
        super().__init__(desk)
        self._desk, self._folder, self._drafts = desk, folder, drafts
        name = secrets.token_hex(6)
        self.path = folder / f"{name}{loading.SUFFIX}"
        self._of_work = _OwnCopy(self.path)
        self._of_lesson = _OwnCopy(self.path.with_stem(name + _OF_A_LESSON))
        self._copied: tuple[object, ...] = ()
        self._copied_step: int | None = None
        self._copied_lesson: Lesson | None = None
        self._due = 0.0
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self.copy)
        self._timer.start()

    def left_behind(self) -> list[Copy]:
        """The newest first."""
        copies, own = [], (self._of_work.path, self._of_lesson.path)
        with suppress(OSError):
            for path in self._folder.glob(f"*{loading.SUFFIX}"):
                with suppress(OSError):  # another app may have taken it meanwhile
                    if path not in own and not _is_in_use(path):
                        copies.append(Copy(path, path.stat().st_mtime))
        return sorted(copies, key=lambda copy: -copy.time)

    def offer(self) -> None:
        if copies := self.left_behind():
            newest, more = copies[0], " File > Recover has more." * (len(copies) > 1)
            what = "an unsaved lesson" if newest.is_lesson else "unsaved work"
            message = f"nnsim stopped with {what} on {newest.when}.{more}"
            self._desk.offered.emit(message, "Bring it back", lambda: self.recover(newest))

    def recover(self, copy: Copy) -> None:
        lessons: list[Lesson] = []

        def command(document: Document) -> Document:
            if not copy.path.exists():
                raise NnsimError("That work was already brought back, or discarded.")
            if copy.is_lesson:
                lessons.append(read_lesson(copy.path))
                return document
            work = loading.load(copy.path)
            self._of_work.take_over(copy)
            return replace(document.opened(work, None), saved=None)

        def recovered() -> None:
            if not lessons:
                self._desk.start_afresh()
            elif self._drafts.resume_lesson(lessons[0]):
                self._copied_lesson = lessons[0]
                self._desk.player.run_errand(lambda: self._of_lesson.take_over(copy))
            else:
                return
            more = " File > Recover has more." * any(c != copy for c in self.left_behind())
            self._desk.say(f"Your {copy.what} is back. Save it to keep it.{more}")

        self._desk.player.pause()
        self._desk.player.submit(command, then=recovered)

    def discard_left_behind(self) -> None:
        for copy in self.left_behind():
            try:
                copy.path.unlink(missing_ok=True)
            except OSError as error:
                self._desk.refuse(f"Cannot discard {copy.path}: {error.strerror}.")

    def copy(self) -> None:
        player, lesson = self._desk.player, self._drafts.unsaved_lesson
        trained = player.document.modified and player.run.end.step != self._copied_step
        if _edits(player.document) != self._copied or (trained and time.monotonic() >= self._due):
            player.submit(self._copy_work, key=self)
        if lesson != self._copied_lesson:
            player.run_errand(partial(self._copy_lesson, lesson))

    def close(self) -> None:
        self._timer.stop()
        self._of_work.remove()
        self._of_lesson.remove()

    def _copy_work(self, document: Document) -> Document:
        began = time.monotonic()
        self._copied, self._copied_step = _edits(document), None
        try:
            write = partial(saving.save, document.work) if document.modified else None
            if self._of_work.update(write):
                self._copied_step = document.run.end.step
        finally:
            self._due = began + (time.monotonic() - began) / _SHARE_OF_TIME
        return document

    def _copy_lesson(self, lesson: Lesson | None) -> None:
        if self._of_lesson.update(partial(write_lesson, lesson) if lesson else None):
            self._copied_lesson = lesson


def _edits(document: Document) -> tuple[object, ...]:
    rival = document.work.rival
    return document.run.experiment, rival and rival.experiment, document.modified


def _is_in_use(path: Path) -> bool:
    """A full disk also fails to give a lock, but that is no reason to withhold the work."""
    lock = _lock_of(path)
    held = not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError
    lock.unlock()
    return held


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only its process's end frees it, however old it is
    return lock
