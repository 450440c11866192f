"""Opening, saving and exporting. The reading and writing happen on the player's thread."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QSettings
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from nnsim._errors import NnsimError
from nnsim.experiment import loading, saving
from nnsim.experiment.document import Document
from nnsim.experiment.export import write_export
from nnsim.teaching.lessons.library import read_lesson
from nnsim.teaching.lessons.schema import Lesson
from nnsim.teaching.worked.update import next_update
from nnsim.teaching.worked.worksheet import Worksheet
from nnsim.ui.desk import Desk
from nnsim.ui.exports import Export
from nnsim.ui.panels.importing.dialog import ImportDialog
from nnsim.ui.worksheet_file import save_worksheet

_EXPERIMENTS = f"nnsim experiments (*{loading.SUFFIX})"
_TABLE_NAMES = "*.csv *.tsv *.tab *.txt *.dat *.data *.dta *.md *.arff *.xlsx *.xls *.ods"
_TABLES = f"Tables ({_TABLE_NAMES});;All files (*)"
_MOST_RECENT = 8


class Files:
    def __init__(
        self, desk: Desk, window: QWidget, preferences: QSettings, teach: Callable[[Lesson], None]
    ) -> None:
        self._teach = teach
        self._desk, self._window, self._preferences = desk, window, preferences

    @property
    def recent(self) -> list[Path]:
        stored = self._preferences.value("recent", [], list)
        return [Path(each) for each in stored] if isinstance(stored, list) else []

    def choose_and_open(self) -> None:
        both = f"Experiments and tables (*{loading.SUFFIX} {_TABLE_NAMES})"
        self._choose("Open", f"{both};;{_EXPERIMENTS};;{_TABLES}")

    def choose_and_import(self) -> None:
        self._choose("Import a table", _TABLES)

    def open(self, path: Path) -> None:
        """What was open stays one Undo away, so there is nothing to confirm."""
        desk = self._desk
        if not loading.is_experiment(path):
            ImportDialog(desk, self._window, path, lambda: self._remember(path)).begin()
            return

        lessons: list[Lesson] = []

        def command(document: Document) -> Document:
            try:
                return document.opened(loading.load(path), path)
            except loading.LessonError:
                lessons.append(read_lesson(path))
                return document

        def opened() -> None:
            self._remember(path)
            if lessons:
                self._teach(lessons[0])
            else:
                desk.start_afresh()
                desk.say(f"Opened {path.name}." + " Undo brings back your unsaved work." * unsaved)

        unsaved = desk.player.document.modified
        desk.player.pause()
        desk.player.submit(command, then=opened)

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData())

    def take(self, offered: QMimeData | None) -> None:
        """Opens the file or the cells that were pasted or dropped."""
        if offered and (path := dropped_file(offered)):
            self.open(path)
        elif offered and offered.text().strip():
            ImportDialog(self._desk, self._window, offered.text()).begin()
        else:
            self._desk.refuse("There is no table to paste. Copy some cells or text first.")

    def export(self, kind: Export) -> None:
        desk, path = self._desk, self._desk.player.document.path
        suggested = self.folder() / f"{path.stem + '-' if path else ''}{kind.file_name}"
        run = desk.run  # training may go on while a name is chosen
        target = self.choose_target(f"Export {kind.title.lower()}", suggested, kind.kinds)
        if target is None:
            return

        message = f"Exported {target.name}, as of step {run.state.step:,}."
        desk.player.run_errand(
            lambda: write_export(target, kind.text(run)), lambda: desk.say(message)
        )

    def save(self) -> None:
        if path := self._desk.player.document.path:
            self.save_to(path)
        else:
            self.save_as()

    def save_as(self) -> None:
        current = self._desk.player.document.path or self.folder() / f"experiment{loading.SUFFIX}"
        if path := self.choose_target("Save as", current, _EXPERIMENTS):
            self.save_to(path)

    def save_to(self, path: Path) -> None:
        def command(document: Document) -> Document:
            saving.save(document.work, path)
            return document.saved_as(path)

        def saved() -> None:
            self._remember(path)
            self._desk.say(f"Saved {path.name}.")

        self._desk.player.submit(command, then=saved)

    def save_worksheet(self) -> None:
        desk, selection = self._desk, self._desk.focus.selection
        kinds = "PDF (*.pdf);;LaTeX (*.tex);;Markdown (*.md)"
        try:
            update = next_update(desk.run, selection[-1] if selection else None)
        except NnsimError as error:
            desk.refuse(str(error))
            return
        decimals = desk.focus.decimals
        if path := self.choose_target("Save a worksheet", self.folder() / "worksheet", kinds):
            desk.player.run_errand(
                lambda: save_worksheet(Worksheet(update, decimals), path),
                lambda: desk.say(f"Saved {path.name}."),
            )

    def choose_target(self, title: str, suggested: Path, kinds: str) -> Path | None:
        """Asks where to save. A name with no suffix of these kinds gets the chosen kind's."""
        name, kind = QFileDialog.getSaveFileName(self._window, title, str(suggested), kinds)
        suffixes = re.findall(r"\*(\.\w+)", f"{kind} {kinds}")
        if not name or Path(name).suffix.lower() in suffixes:
            return Path(name) if name else None
        path = Path(name + suffixes[0])
        if path.exists():  # the dialog asked about another name than this
            self._desk.refuse(f"Nothing was saved: {path.name} exists. Choose it to replace it.")
            return None
        return path

    def may_close(self) -> bool:
        player, buttons = self._desk.player, QMessageBox.StandardButton
        player.pause()
        player.halt()  # any long move, such as an epoch of a large table
        player.flush()
        if not player.document.modified:
            return True
        choices = buttons.Save | buttons.Discard | buttons.Cancel
        question = "Save this experiment before closing?"
        answer = QMessageBox.question(self._window, "nnsim", question, choices, buttons.Save)
        if answer == buttons.Save:
            self.save()
            player.flush()
        return answer == buttons.Discard or not player.document.modified

    def _choose(self, title: str, kinds: str) -> None:
        name, _ = QFileDialog.getOpenFileName(self._window, title, str(self.folder()), kinds)
        if name:
            self.open(Path(name))

    def folder(self) -> Path:
        return self.recent[0].parent if self.recent else Path.cwd()

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        self._preferences.setValue("recent", [str(each) for each in paths][:_MOST_RECENT])


def dropped_file(dropped: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()), None)
