"""The file of the lesson that is being edited."""

from pathlib import Path
from typing import Protocol

from PySide6.QtWidgets import QFileDialog, QWidget

from nnsim._errors import NnsimError
from nnsim.experiment.document import FileState
from nnsim.experiment.io import loading
from nnsim.teaching.lessons.library import is_lesson, read_lesson, write_lesson
from nnsim.teaching.lessons.schema import Lesson

_KINDS = f"nnsim lessons (*{loading.SUFFIX})"


class FileDialogs(Protocol):
    """What the editor needs of the window's file dialogs."""

    def folder(self) -> Path: ...

    def choose_target(self, title: str, suggested: Path, kinds: str) -> Path | None: ...

    def confirm_overwrite(self, path: Path, kinds: str) -> Path | None: ...

    def remember_lesson(self, lesson: Lesson, path: Path) -> None: ...

    def source_of_lesson(self, lesson: Lesson) -> FileState: ...


def save_lesson(lesson: Lesson, source: FileState, files: FileDialogs) -> Path | None:
    """Asks where. Returns None if the user thinks better of it."""
    words = "".join(c if c.isalnum() else " " for c in lesson.title.lower()).split()
    name = "-".join(words)[:50] or "lesson"
    suggested = source.path or files.folder() / f"{name}{loading.SUFFIX}"
    path = files.choose_target("Save the lesson", suggested, _KINDS)
    if path and source.changed_on_disk(path):
        path = files.confirm_overwrite(path, _KINDS)
    if path:
        write_lesson(lesson, path)
        files.remember_lesson(lesson, path)
    return path


def choose_lesson(parent: QWidget, files: FileDialogs) -> tuple[Lesson, Path] | None:
    name, _ = QFileDialog.getOpenFileName(parent, "Edit a lesson", str(files.folder()), _KINDS)
    if not name:
        return None
    if not is_lesson(path := Path(name)):
        raise NnsimError(f"{path.name} is not a lesson.")
    return read_lesson(path), path
