"""A lesson's words above the views, while presenting."""

import math

from PySide6.QtCore import QMargins
from PySide6.QtWidgets import QFrame, QSizePolicy

from nnsim.ui.panels.lesson.text import LessonText
from nnsim.ui.plotting.lesson_words import banner_layout
from nnsim.ui.plotting.painting import elided, text_width
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import column, label, row, set_accessible

_MARGINS = QMargins(13, 5, 13, 5)
_TITLE_HEIGHT = 27


class LessonBanner(QFrame):
    def __init__(self, session: Session, player: LessonPlayer) -> None:
        super().__init__()
        set_accessible(self, "Lesson", variant="card")
        self._player = player
        self.title, self.progress = label(size=19, bold=True), label(variant="muted", size=13)
        self.title.setFixedHeight(_TITLE_HEIGHT)
        self.title.setMinimumWidth(1)
        self.text = LessonText(player, lambda stage, room: banner_layout(stage, room.width()))
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout = column(row(self.title, None, self.progress), self.text, gap=0)
        layout.setStretchFactor(self.text, 1)
        layout.setContentsMargins(_MARGINS)
        self.setLayout(layout)
        self._shown: object = None
        self._fitted: tuple[object, int] = None, 0
        ViewUpdater(self, session, self._refresh)

    def height_for(self, width: int) -> int:
        """It holds for the whole stage, so that the views stay where they are."""
        stage = self._player.stage
        if stage and self._fitted[0] != (stage, width):
            frame = _MARGINS + QMargins(*[self.frameWidth()] * 4)
            layout = banner_layout(stage, width - frame.left() - frame.right())
            # A line is kept free for the offer of the next lesson.
            words = max(layout.height(stage), 1.5 * layout.size)
            self._fitted = (
                (stage, width),
                frame.top() + _TITLE_HEIGHT + math.ceil(words) + frame.bottom(),
            )
        return self._fitted[1]

    def _refresh(self) -> None:
        player, words = self._player, self._player.words
        shown = words, player.number, self.width()
        if player.lesson is None or words is None or shown == self._shown:
            return
        self._shown = shown
        progress = f"{player.number} of {len(player.lesson.stages)}"
        room = self.width() - 50 - text_width(words.title, self.title.font())
        named = f"{player.lesson.title} · {progress}"
        fits = text_width(named, self.progress.font()) < room and player.lesson.title != words.title
        self.progress.setText(named if fits else progress)
        self.title.setText(elided(words.title, self.title.font(), self.width() - 110))
        self.text.update()
