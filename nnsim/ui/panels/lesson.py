"""A lesson's text, beside the views."""

import re

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnsim.teaching.lessons.schema import Stage
from nnsim.ui.plotting.painting import elided, pen
from nnsim.ui.plotting.typeset import TextBlock
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import button, column, label, row, set_accessible

_MAX_FONT_SIZE, _MIN_FONT_SIZE = 22, 14


class LessonText(QWidget):
    """A stage's text, in the largest font that fits."""

    def __init__(self, player: LessonPlayer) -> None:
        super().__init__()
        set_accessible(self, "Lesson text")
        self._player = player
        self.font_size = _MAX_FONT_SIZE
        self._fitted_to: tuple[Stage, QSize] | None = None

    def sizeHint(self) -> QSize:
        return QSize(200, 100)

    def height_at(self, size: int) -> float:
        """The height with the stage's longest remark, so that the font size never changes."""
        stage = self._player.stage
        if stage is None:
            return 0
        remarks = [self._remark(stage, done, size) for done in range(len(stage.actions) + 1)]
        return self._text(stage, size).height + max(remark.height for remark in remarks)

    def _text(self, stage: Stage, size: int) -> TextBlock:
        block = TextBlock(self.width(), colors())
        block.prose(stage.title, min(size + 3, _MAX_FONT_SIZE + 1), colors().ink, bold=True)
        _add_paragraphs(block, stage.text, size, colors().ink, bold=False)
        return block

    def _remark(self, stage: Stage, done: int, size: int) -> TextBlock:
        """Only the latest remark is shown, and once there is one the question has been answered."""
        block, theme = TextBlock(self.width(), colors()), colors()
        block.height = 0.6 * size
        if remarks := [action.say for action in stage.actions[:done] if action.say]:
            _add_paragraphs(block, remarks[-1], size, theme.good, bold=False)
        else:
            _add_paragraphs(block, stage.question, size, theme.accent, bold=True)
        return block

    def paintEvent(self, event: QPaintEvent) -> None:
        if (stage := self._player.stage) is None:
            return
        if self._fitted_to != (stage, self.size()):
            sizes = range(_MAX_FONT_SIZE, _MIN_FONT_SIZE, -1)
            fits = (n for n in sizes if self.height_at(n) <= self.height())
            self._fitted_to, self.font_size = (stage, self.size()), next(fits, _MIN_FONT_SIZE)
        size = self.font_size
        text, remark = self._text(stage, size), self._remark(stage, self._player.done, size)
        self.setAccessibleDescription(text.text + remark.text)
        with QPainter(self) as painter:
            text.draw(painter)
            painter.translate(0, text.height)
            remark.draw(painter)
            if remark.text:
                painter.setPen(pen(colors().line, 2))
                painter.drawLine(0, size // 2, self.width(), size // 2)


def _add_paragraphs(block: TextBlock, text: str, size: int, color: str, bold: bool) -> None:
    for paragraph in filter(str.strip, text.split("\n")):
        block.height += 0.45 * size
        block.rich(paragraph, _one_line_size(paragraph, size, block.width), color, bold)


def _one_line_size(paragraph: str, size: int, width: float) -> int:
    """A formula on a line of its own is set smaller rather than broken, if that is enough."""

    def is_one_line(smaller: int) -> bool:
        trial = TextBlock(width, colors())
        trial.rich(paragraph, smaller, colors().ink)
        return trial.height < 2 * smaller

    alone = re.fullmatch(r"\$[^$]+\$\W?", paragraph.strip())
    return next(filter(is_one_line, range(size, _MIN_FONT_SIZE, -1)), size) if alone else size


class LessonPanel(QWidget):
    def __init__(self, session: Session, player: LessonPlayer) -> None:
        super().__init__()
        self._session, self._player = session, player
        self.progress, self.text = label(variant="muted", size=12), LessonText(player)
        self.progress.setMinimumWidth(1)
        self._leave = button(
            "Leave", "Leave the lesson, and keep what is on screen.", player.leave, "flat"
        )
        self.back = button(
            "← Back",
            "This stage afresh, or the one before (Page Up).",
            lambda: player.page(-1),
        )
        self.next = button(
            "Next →",
            "What the lesson does next (Page Down).",
            lambda: player.page(1),
            "primary",
        )
        self.all = button(
            "All settings",
            "Show every setting, not only this stage's.",
            lambda: session.set_view(controls=None),
            "flat",
        )
        layout = column(
            row(self.progress, None, self._leave),
            self.text,
            row(self.back, self.next, None, self.all),
            gap=3,
        )
        layout.setStretchFactor(self.text, 1)
        self.setLayout(layout)
        self._shown: tuple[object, ...] = ()
        ViewUpdater(self, session, self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # not in the middle of a layout

    def _refresh(self) -> None:
        player, view_state = self._player, self._session.view
        shown = (
            player.lesson,
            player.number,
            player.done,
            view_state.controls,
            view_state.presenting,
            self.width(),
        )
        if player.lesson is None or shown == self._shown:
            return
        self._shown = shown
        progress = f"{player.number} of {len(player.lesson.stages)} · {player.lesson.title}"
        room = self.width() - self._leave.sizeHint().width() - 14
        self.progress.setText(elided(progress, self.progress.font(), room))
        self.next.setEnabled(not player.finished)
        self.all.setVisible(view_state.controls is not None and not view_state.presenting)
        self.text.setMinimumHeight(round(self.text.height_at(_MIN_FONT_SIZE + 1)))
        self.text.update()
