"""Opening, saving and exporting. The reading and writing happen in the command queue."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QSettings, QStandardPaths
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from nnsim._errors import NnsimError
from nnsim.data.real import source_of
from nnsim.experiment.document import Document, FileState
from nnsim.experiment.io import loading, saving
from nnsim.experiment.io.export import write_export
from nnsim.experiment.io.playground.like_experiment import prepare_link
from nnsim.experiment.io.playground.link import PlaygroundLink
from nnsim.experiment.io.playground.link_text import find_link
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.library import read_lesson
from nnsim.teaching.lessons.schema import Lesson
from nnsim.teaching.numbers import counted
from nnsim.ui.files.exports import Export
from nnsim.ui.files.own_lessons import OwnLessons
from nnsim.ui.session.commands import show_opened_work
from nnsim.ui.session.session import Session
from nnsim.viewmodels.panels.import_messages import TABLE_NAMES

_EXPERIMENTS = f"nnsim experiments (*{loading.SUFFIX})"
_TABLES = f"Tables ({TABLE_NAMES});;All files (*)"
_MAX_RECENT = 8
_Button = QMessageBox.StandardButton


class FileActions:
    def __init__(
        self,
        session: Session,
        window: QWidget,
        preferences: QSettings,
        open_lesson: Callable[[Lesson], None],
    ) -> None:
        self._open_lesson = open_lesson
        self._session, self._window, self._preferences = session, window, preferences
        self.own_lessons = OwnLessons(session, preferences, self.open)
        self._last_lesson: tuple[Lesson, FileState] | None = None
        self._last_used: Path | None = None
        """The latest file of any kind, since figures and exports are not listed as recent."""
        session.dialog_folder = self.folder

    @property
    def recent(self) -> list[Path]:
        stored = self._preferences.value("recent", [], list)
        return [Path(each) for each in stored] if isinstance(stored, list) else []

    def choose_and_open(self) -> None:
        both = f"Experiments and tables (*{loading.SUFFIX} {TABLE_NAMES})"
        self._choose("Open", f"{both};;{_EXPERIMENTS};;{_TABLES}")

    def choose_and_import(self) -> None:
        self._choose("Import a table", _TABLES)

    def open(self, path: Path) -> None:
        """What was open stays one Undo away, so there is nothing to confirm."""
        session = self._session
        if not loading.is_experiment(path):
            self._import(path, lambda: self.remember(path))
            return

        lessons: list[Lesson] = []

        def command(document: Document) -> Document:
            try:
                return document.opened(loading.load(path), path)
            except loading.LessonError:
                lessons.append(read_lesson(path))
                return document

        def opened() -> None:
            if lessons:
                self.remember_lesson(lessons[0], path)
                self._open_lesson(lessons[0])
            else:
                self.remember(path)
                session.work_replaced.emit()
                show_opened_work(session)
                session.show_message(
                    f"Opened {path.name}." + " Undo brings back your unsaved work." * unsaved
                )

        unsaved = session.document.modified
        session.transport.pause()
        session.queue.submit(command, then=opened)

    def _import(self, table: Path | str, then: Callable[[], object] = lambda: None) -> None:
        from nnsim.ui.dialogs.importing.dialog import ImportDialog

        ImportDialog(self._session, self._window, table, then).begin()

    def paste(self) -> None:
        self.open_mime_data(QApplication.clipboard().mimeData())

    def open_mime_data(self, offered: QMimeData | None) -> None:
        """Opens the file, the Playground link or the cells that were pasted or dropped."""
        if offered and (path := dropped_file(offered)):
            self.open(path)
            return
        try:
            link = _offered_link(offered) if offered else None
        except NnsimError as error:
            self._session.show_error(str(error))
            return
        if link:
            self.open_link(link)
        elif offered and offered.text().strip():
            self._import(offered.text())
        else:
            self._session.show_error("There is no table to paste. Copy some cells or text first.")

    def ask_for_link(self) -> None:
        from nnsim.ui.dialogs.playground_link import LinkDialog

        LinkDialog(self._window, self.open_link).open()

    def open_link(self, link: PlaygroundLink) -> None:
        """As with a file, what was open stays one Undo away."""
        session, unsaved = self._session, self._session.document.modified

        def opened() -> None:
            session.work_replaced.emit()
            show_opened_work(session)
            session.show_message(
                " ".join(["Opened the link.", *link.notices])
                + " Undo brings back your unsaved work." * unsaved
            )

        session.transport.pause()
        session.queue.submit(
            lambda document: document.opened(prepare_link(link, {}).work, None), then=opened
        )

    def export(self, kind: Export) -> None:
        session, path = self._session, self._session.document.path
        suggested = self.folder() / f"{path.stem + '-' if path else ''}{kind.file_name}"
        run = session.run  # training may go on while a name is chosen
        target = self.choose_target(f"Export {kind.title.lower()}", suggested, kind.kinds)
        if target is None:
            return

        message = f"Exported {target.name}, as of step {run.state.step:,}."
        session.queue.run_task(
            lambda: write_export(target, kind.text(run)), lambda: session.show_message(message)
        )

    def save(self) -> None:
        if path := self._session.document.path:
            self.save_to(path)
        else:
            self.save_as()

    def save_as(self) -> None:
        current = self._session.document.path or self.folder() / f"experiment{loading.SUFFIX}"
        if path := self.choose_target("Save as", current, _EXPERIMENTS):
            self.save_to(path)

    def save_to(self, path: Path, overwrite: bool = False) -> None:
        """Unless told to `overwrite`, it asks before replacing what someone else has saved."""
        session, conflicts = self._session, list[FileState]()

        def command(document: Document) -> Document:
            if not overwrite and document.source.changed_on_disk(path):
                conflicts.append(document.source)
                return document
            saving.save(document.work, path)
            return document.saved_as(path)

        def resolve_conflict() -> None:
            if session.document.source is not conflicts[0]:
                session.show_error(f"{path.name} was not saved, since it has changed on disk.")
            elif target := self.confirm_overwrite(path, _EXPERIMENTS):
                self.save_to(target, overwrite=True)

        def done() -> None:
            if conflicts:
                session.queue.when_idle(resolve_conflict)
            else:
                self.remember(path)
                session.show_message(
                    f"Saved {path.name}.{_about_spare_points(session.document.work)}"
                )

        session.queue.submit(command, then=done)

    def confirm_overwrite(self, path: Path, filters: str) -> Path | None:
        """Where to save, if at all, now that `path` has changed on disk."""
        question = (
            "This file has changed on disk since you opened or saved it, perhaps in another "
            "window. Replace it all the same?\n\nNo lets you save under another name."
        )
        choices = _Button.Yes | _Button.No | _Button.Cancel
        answer = QMessageBox.question(self._window, path.name, question, choices, _Button.No)
        if answer == _Button.No:
            return self.choose_target("Save as", path.with_stem(f"{path.stem} (mine)"), filters)
        return path if answer == _Button.Yes else None

    def save_worksheet(self) -> None:
        from nnsim.ui.files.worksheet_saving import offer_worksheet

        offer_worksheet(self._session, self._window, self.folder(), self.choose_target)

    def choose_target(self, title: str, suggested: Path, filters: str) -> Path | None:
        """Asks where to save. A name with no suffix of these filters gets the chosen filter's."""
        name, kind = QFileDialog.getSaveFileName(self._window, title, str(suggested), filters)
        if not name:
            return None
        self._last_used = Path(name)
        suffixes = re.findall(r"\*(\.\w+)", f"{kind} {filters}")
        if Path(name).suffix.lower() in suffixes:
            return Path(name)
        path = Path(name + suffixes[0])
        if path.exists():  # the dialog asked about another name than this
            self._session.show_error(
                f"Nothing was saved: {path.name} exists. Choose it to replace it."
            )
            return None
        return path

    def _choose(self, title: str, filters: str) -> None:
        name, _ = QFileDialog.getOpenFileName(self._window, title, str(self.folder()), filters)
        if name:
            self.open(Path(name))

    def folder(self) -> Path:
        """Where file dialogs start: beside the latest file, else where nnsim was started from."""
        if latest := self._last_used or next(iter(self.recent), None):
            return latest.parent
        here = Path.cwd()
        if here != here.parent and os.access(here, os.W_OK):  # the Finder starts programs in /
            return here
        documents = QStandardPaths.standardLocations(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        return next(filter(Path.is_dir, map(Path, documents)), Path.home())

    def remember_lesson(self, lesson: Lesson, path: Path) -> None:
        """Lists a lesson that was just opened or saved in the gallery and under Open recent."""
        self.remember(path)
        self.own_lessons.remember(path)
        self._last_lesson = lesson, FileState.of(path)

    def source_of_lesson(self, lesson: Lesson) -> FileState:
        """The file that it was opened from, if it is the lesson that was last opened."""
        last = self._last_lesson
        return last[1] if last and last[0] is lesson else FileState()

    def remember(self, path: Path) -> None:
        """Lists a file under Open recent."""
        self._last_used = path.absolute()
        paths = dict.fromkeys([self._last_used, *self.recent])
        self._preferences.setValue("recent", [str(each) for each in paths][:_MAX_RECENT])


def _about_spare_points(work: Work) -> str:
    """They are not on screen, so whoever hands the file on should know that they are in it."""
    spare = work.spare
    if spare is None or not spare.measured or source_of(spare):
        return ""
    return f" It also holds the {counted(len(spare), 'row')} imported for {spare.task}."


def _offered_link(offered: QMimeData) -> PlaygroundLink | None:
    """A link that is copied from a page or a slide may show other words than its address."""
    text = offered.text()
    anchors = re.findall(r'<a\s[^<>]*?href="([^"]*)"', offered.html())
    if len(anchors) == 1 and "networkShape=" in anchors[0] and len(text.strip().splitlines()) < 2:
        text = anchors[0]
    return find_link(text)


def dropped_file(dropped: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()), None)
