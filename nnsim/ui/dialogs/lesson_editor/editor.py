"""Making a lesson: capture what is on screen as a stage, add words, and save."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QWidget,
)

from nnsim._errors import NnsimError
from nnsim.experiment.document import FileState
from nnsim.experiment.io import loading
from nnsim.experiment.io.schema import FORMAT
from nnsim.teaching.lessons.library import is_lesson, read_lesson, write_lesson
from nnsim.teaching.lessons.schema import MAX_STAGES, Lesson, Stage
from nnsim.teaching.lessons.staging import capture_work, erased_points
from nnsim.teaching.numbers import counted
from nnsim.ui.dialogs.lesson_editor.stage_form import StageForm
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.session.lesson_views import captured_view
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import button, column, label, row, set_accessible

_MAX_LETTERS = 2000
_KINDS = f"nnsim lessons (*{loading.SUFFIX})"
_BLANK = Lesson(FORMAT, "lesson", "My lesson", [])


class FileDialogs(Protocol):
    """What the editor needs of the window's file dialogs."""

    def folder(self) -> Path: ...

    def choose_target(self, title: str, suggested: Path, kinds: str) -> Path | None: ...

    def confirm_overwrite(self, path: Path, kinds: str) -> Path | None: ...


class LessonEditor(QDialog):
    """It floats beside the window, which stays usable. Closing it loses nothing."""

    def __init__(
        self,
        session: Session,
        lesson_player: LessonPlayer,
        files: FileDialogs,
        parent: QWidget,
        tabs: Sequence[object] = (),
    ) -> None:
        super().__init__(parent)
        self._session, self._lesson_player, self._files = session, lesson_player, files
        self.stages: list[Stage] = []
        self._saved = _BLANK
        self._source = FileState()
        self._played: Lesson | None = None
        """The lesson on screen, once it has been taken up or was made here."""
        self._removed: list[tuple[int, Stage]] = []
        self.setWindowTitle("Make a lesson")
        self.title = set_accessible(
            QLineEdit(_BLANK.title, maxLength=120), "Lesson title", "The lesson's name."
        )
        self.list = set_accessible(
            QListWidget(), "Stages", "The stages, in the order of teaching.", "field"
        )
        self.form = StageForm(self._change)
        rows = QFormLayout()
        for field in (self.title, *self.form.fields):
            rows.addRow(field.accessibleName(), field)
        capture = button(
            "Capture a stage",
            "Add what the window shows now, after the chosen stage.",
            self.capture,
            "primary",
        )
        arranging = [
            button("Up", "Move this stage earlier.", lambda: self._move(-1)),
            button("Down", "Move this stage later.", lambda: self._move(1)),
            button("Remove", "Remove this stage.", self._remove),
        ]
        self._put_back = button("Put back", "Bring back the stage last removed.", self._restore)
        again = button(
            "Capture again",
            "Keep the words, and take what the window shows now.",
            lambda: session.queue.when_idle(self._recapture),
        )
        finishing = [
            button("Try it", "Play the lesson from this stage.", self._try),
            button("Save…", "Save the lesson as a file for students.", self.save),
        ]
        self._need_a_stage = [*arranging, again, *finishing]
        new = button("New", "Start another lesson.", self._start_anew)
        reopen = button("Open…", "Edit a lesson that was saved.", self._open)
        self.fault = set_accessible(label(variant="bad"), "Problem")
        self.fault.setWordWrap(True)
        left = column(capture, self.list, row(*arranging), row(again, self._put_back))
        right = column(rows, self.fault, row(new, reopen, None, *finishing))
        body = row(left, right, gap=16)
        body.setStretch(1, 1)
        body.setContentsMargins(14, 14, 14, 12)
        self.setLayout(body)
        self.list.setMaximumWidth(230)
        self.resize(720, 370)
        order = [
            capture,
            self.list,
            *arranging,
            again,
            self._put_back,
            self.title,
            *self.form.fields,
        ]
        for first, second in pairwise([*order, new, reopen, *finishing]):
            self.setTabOrder(first, second)
        self.list.currentRowChanged.connect(self._show_stage)
        self._list_stages(-1)

    @property
    def lesson(self) -> Lesson:
        return replace(
            self._saved,
            title=self.title.text(),
            stages=list(self.stages),
            cover=max(1, min(self._saved.cover, len(self.stages))),
        )

    @property
    def modified(self) -> bool:
        return bool(self.stages) and (self.title.text(), self.stages) != (
            self._saved.title,
            self._saved.stages,
        )

    def follow_player(self) -> None:
        """Takes up the lesson that is playing, unless that would lose anything."""
        playing = self._lesson_player.lesson
        if playing and playing is not self._played and not self.modified:
            self._played = playing
            self._take_up(playing, None, self._lesson_player.number - 1)

    def resume(self, lesson: Lesson) -> bool:
        """Shows a lesson that has no file, as unsaved, unless the user keeps the one here."""
        if not self.may_close():
            return False
        self._played = self._lesson_player.lesson
        self._take_up(lesson, None, 0)
        self._saved = replace(lesson, stages=[])
        self.show()
        return True

    def capture(self) -> None:
        self._session.queue.when_idle(self._capture)

    def _capture(self) -> None:
        if self._has_room():
            stage = self._as_on_screen(Stage(f"Stage {len(self.stages) + 1}"))
            controls = self._session.view.controls
            place = self.list.currentRow() + 1
            self.stages.insert(
                place, replace(stage, controls=None if controls is None else list(controls))
            )
            self._list_stages(place)
            self._warn_of_erased_points()
            self.form.heading.setFocus()
            self.form.heading.selectAll()

    def save(self) -> None:
        for index, stage in enumerate(self.stages):
            if len(stage.text) > _MAX_LETTERS:
                self._list_stages(index)  # which says what is wrong with it
                return
        suggested = self._source.path or self._files.folder() / f"lesson{loading.SUFFIX}"
        path = self._files.choose_target("Save the lesson", suggested, _KINDS)
        if path and self._source.changed_on_disk(path):
            path = self._files.confirm_overwrite(path, _KINDS)
        if path:
            try:
                write_lesson(self.lesson, path)
            except NnsimError as error:
                self._complain(str(error))
            else:
                self._saved, self._source = self.lesson, FileState.of(path)
                self._complain("")
                self._session.show_message(f"Saved {path.name}.")

    def may_close(self) -> bool:
        if self.modified:
            buttons = QMessageBox.StandardButton
            choices = buttons.Save | buttons.Discard | buttons.Cancel
            answer = QMessageBox.question(
                self, "nnsim", "Save this lesson first?", choices, buttons.Save
            )
            if answer == buttons.Discard:
                return True
            if answer == buttons.Save:
                self.save()
        return not self.modified

    def _take_up(self, lesson: Lesson, path: Path | None, chosen: int) -> None:
        self._saved, self._source, self._removed = lesson, FileState.of(path), []
        self.title.setText(lesson.title)
        self.stages = list(lesson.stages)
        self._list_stages(chosen)

    def _start_anew(self) -> None:
        if self.may_close():
            self._played = self._lesson_player.lesson
            self._take_up(_BLANK, None, -1)

    def _open(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self, "Edit a lesson", str(self._files.folder()), _KINDS
        )
        if not name:
            return
        path = Path(name)
        try:
            if not is_lesson(path):
                raise NnsimError(f"{path.name} is not a lesson.")
            lesson = read_lesson(path)
            if self.may_close():
                self._played = self._lesson_player.lesson
                # Saving first may have written this very file.
                self._take_up(read_lesson(path) if path == self._source.path else lesson, path, 0)
        except NnsimError as error:
            self._complain(str(error))

    def _try(self) -> None:
        self._played = self.lesson
        self._lesson_player.open(self._played, self.list.currentRow() + 1)

    def _as_on_screen(self, stage: Stage) -> Stage:
        session = self._session
        saved, view = capture_work(session.document.work), captured_view(session)
        return replace(stage, saved=saved, view=view, options={}, points=None, rival=None)

    def _recapture(self) -> None:
        self._change(self._as_on_screen)
        self._warn_of_erased_points()
        self._session.show_message(
            f"Stage {self.list.currentRow() + 1} now starts from what is on screen."
        )

    def _warn_of_erased_points(self) -> None:
        if erased := erased_points(self._session.run):
            self._complain(
                f"Students can rewind this stage to {counted(erased, 'point')} that you erased. "
                "To leave those out, restart with R and capture again."
            )

    def _has_room(self) -> bool:
        if len(self.stages) >= MAX_STAGES:
            self._complain(f"A lesson has at most {MAX_STAGES} stages.")
        return len(self.stages) < MAX_STAGES

    def _complain(self, message: str) -> None:
        self.fault.setText(message)
        self.fault.setVisible(bool(message))

    def _check_length(self) -> None:
        over = len(self.form.text.toPlainText()) - _MAX_LETTERS
        self._complain(f"The text is {counted(over, 'character')} too long to save." * (over > 0))

    def _restore(self) -> None:
        if self._has_room():
            index, stage = self._removed.pop()
            self.stages.insert(index, stage)
            self._list_stages(min(index, len(self.stages) - 1))

    def _move(self, by: int) -> None:
        index = self.list.currentRow()
        if 0 <= index + by < len(self.stages):
            self.stages.insert(index + by, self.stages.pop(index))
            self._list_stages(index + by)

    def _remove(self) -> None:
        index = self.list.currentRow()
        self._removed.append((index, self.stages.pop(index)))
        self._list_stages(min(index, len(self.stages) - 1))

    def _list_stages(self, chosen: int) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([stage.title for stage in self.stages])
            self.list.setCurrentRow(chosen)
        for each in (*self._need_a_stage, *self.form.fields):
            each.setEnabled(bool(self.stages))
        self._put_back.setEnabled(bool(self._removed))
        self._show_stage(chosen)

    def _show_stage(self, index: int) -> None:
        self.form.show_stage(self.stages[index] if index >= 0 else Stage(""))
        self._check_length()

    def _change(self, change: Callable[[Stage], Stage]) -> None:
        if (index := self.list.currentRow()) >= 0:
            self.stages[index] = change(self.stages[index])
            self.list.item(index).setText(self.stages[index].title)
            self._check_length()
