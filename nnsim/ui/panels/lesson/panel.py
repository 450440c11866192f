"""A lesson's text, beside the views."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from nnsim.ui.panels.lesson.text import LessonText
from nnsim.ui.plotting.lesson_words import WordsLayout, column_layout
from nnsim.ui.plotting.painting import elided
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import button, column, label, row

_SMALLEST_TYPE = 15
"""Rather than have smaller words, the settings under them scroll."""


class LessonPanel(QWidget):
    def __init__(self, session: Session, player: LessonPlayer) -> None:
        super().__init__()
        self._session, self._player = session, player
        self.progress = label(variant="muted", size=12, elides=True)
        self.text = LessonText(
            player, lambda stage, room: column_layout(stage, room.width(), room.height())
        )
        self._leave = button(
            "Leave", "Leave the lesson, and keep what is on screen.", player.leave, "flat"
        )
        self.back = button(
            "← Back",
            "Undo the last press (Page Up).",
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
            player.words,
            view_state.controls,
            self.width(),
        )
        if player.lesson is None or player.stage is None or shown == self._shown:
            return
        self._shown = shown
        progress = f"{player.number} of {len(player.lesson.stages)} · {player.lesson.title}"
        room = self.width() - self._leave.sizeHint().width() - 14
        self.progress.setText(elided(progress, self.progress.font(), room))
        self.next.setEnabled(player.can_go_on)
        self.all.setVisible(view_state.controls is not None)
        self.text.setMinimumHeight(
            round(WordsLayout(self.width(), _SMALLEST_TYPE, in_column=True).height(player.stage))
        )
        self.text.update()
