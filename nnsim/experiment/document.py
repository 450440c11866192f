"""What one window holds: the work on screen, its file, undo, and unsaved work that was left."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnsim.data.files import fingerprint
from nnsim.experiment.run import Run
from nnsim.experiment.work import Work

UNDO_LIMIT = 100


@dataclass(frozen=True, eq=False)
class FileState:
    """Where some work came from, and how it stood when it was opened or last saved."""

    path: Path | None = None
    version: object = None
    """`Work.version` at that time. None for work that was recovered or imported."""
    last_step: int = 0
    study_progress: float = 0.0
    fingerprint: bytes | None = None
    """Of the file's content at that time."""
    key: object = field(default_factory=object)
    """Tells this work from any other that is opened. Edits and saves leave it as it is."""

    @staticmethod
    def of(path: Path | None) -> "FileState":
        """Call it just after reading or writing the file."""
        return FileState(path, fingerprint=fingerprint(path) if path else None)

    def changed_on_disk(self, path: Path) -> bool:
        """Whether `path` is this very file, and someone else has written to it since."""
        is_own = self.path is not None and os.path.realpath(path) == os.path.realpath(self.path)
        return is_own and fingerprint(path) not in (self.fingerprint, None)


@dataclass(frozen=True, eq=False)
class Unsaved:
    """Work with unsaved changes, which other work has replaced on screen."""

    work: Work
    source: FileState
    time: float


@dataclass(frozen=True, eq=False)
class _UndoEntry:
    label: str
    work: Work
    source: FileState | None = None
    """Where to return to, if this entry crosses from one file to another."""


@dataclass(frozen=True, eq=False)
class Document:
    work: Work
    source: FileState = field(default_factory=FileState)
    undos: tuple[_UndoEntry, ...] = ()
    redos: tuple[_UndoEntry, ...] = ()
    gesture: object = None
    """The drag that made the latest change. Its further changes share one undo entry."""
    set_aside: tuple[Unsaved, ...] = ()
    """Oldest first. Undo forgets in time, but these stay until they are saved or dropped."""

    @staticmethod
    def of(work: Work, path: Path | None = None) -> "Document":
        return Document(work).saved_as(path)

    @property
    def run(self) -> Run:
        return self.work.run

    @property
    def path(self) -> Path | None:
        return self.source.path

    @property
    def modified(self) -> bool:
        """Training alone is no unsaved work until the run has a file."""
        saved = self.source.last_step, self.source.study_progress
        trained_on = self.path is not None and (self.run.end.step, self._study_progress) != saved
        return self.work.version != self.source.version or trained_on

    @property
    def _study_progress(self) -> float:
        return self.work.study.progress if self.work.study else 0.0

    def saved_as(self, path: Path | None) -> "Document":
        version, last_step, key = self.work.version, self.run.end.step, self.source.key
        source = replace(FileState.of(path), version=version, last_step=last_step, key=key)
        return replace(self, source=replace(source, study_progress=self._study_progress))

    def at(self, work: Work) -> "Document":
        """After playing or seeking, which undo does not count."""
        return replace(self, work=work)

    def changed(
        self, label: str, change: Callable[[Work], Work], gesture: object = None
    ) -> "Document":
        work = change(self.work)
        same_runs = work.run is self.run and work.rival is self.work.rival
        if same_runs and (work.revealed, work.study) == (self.work.revealed, self.work.study):
            return self
        undos = self.undos
        if gesture is None or gesture is not self.gesture:
            undos = (*undos, _UndoEntry(label, _without_caches(self.work)))[-UNDO_LIMIT:]
        return replace(self, work=work, undos=undos, redos=(), gesture=gesture)

    def edited(
        self, label: str, change: Callable[[Run], Run], gesture: object = None
    ) -> "Document":
        return self.changed(label, lambda work: work.with_run(change(work.run)), gesture)

    def opened(self, work: Work, path: Path | None) -> "Document":
        return self.switched(work, FileState()).saved_as(path)

    def switched(self, work: Work, source: FileState, label: str = "Open") -> "Document":
        """Undo returns to the earlier work, and to its own file, so Save never mixes the two."""
        document, back = self._swapped(_UndoEntry(label, work, source))
        return replace(document, undos=(*self.undos, back)[-UNDO_LIMIT:], redos=())

    def brought_back(self, key: object) -> "Document":
        """Shows the work with that key again, if it is still set aside."""
        found = [each for each in self.set_aside if each.source.key is key]
        return self.switched(found[0].work, found[0].source) if found else self

    def undone(self) -> "Document":
        if not self.undos:
            return self
        *undos, entry = self.undos
        document, reverse = self._swapped(entry)
        return replace(document, undos=tuple(undos), redos=(*self.redos, reverse))

    def redone(self) -> "Document":
        if not self.redos:
            return self
        *redos, entry = self.redos
        document, reverse = self._swapped(entry)
        return replace(document, undos=(*self.undos, reverse), redos=tuple(redos))

    def _swapped(self, entry: _UndoEntry) -> tuple["Document", _UndoEntry]:
        """The document as the entry has it, and the entry that leads back."""
        here, document = _without_caches(self.work), replace(self, work=entry.work, gesture=None)
        if entry.source is None:
            return document, _UndoEntry(entry.label, here)
        # The same work may have been brought back and edited since the entry was made. Those edits
        # stay set aside, and the entry's older state goes on as work of its own.
        taken = [each for each in self.set_aside if each.work is entry.work]
        source = taken[0].source if taken else replace(entry.source, key=object())
        others = tuple(each for each in self.set_aside if each not in taken)
        left = (Unsaved(here, self.source, time.time()),) if self.modified else ()
        document = replace(document, source=source, set_aside=others + left)
        return document, _UndoEntry(entry.label, here, self.source)


def _without_caches(work: Work) -> Work:
    return replace(
        work, run=work.run.without_caches(), rival=work.rival and work.rival.without_caches()
    )
