"""The words of the lesson that is playing."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnsim.teaching.lessons.schema import Stage
from nnsim.ui.plotting.lesson_words import WordsLayout
from nnsim.ui.plotting.typeset import TextBlock
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import set_accessible


class LessonText(QWidget):
    def __init__(self, player: LessonPlayer, fit: Callable[[Stage, QSize], WordsLayout]) -> None:
        super().__init__()
        set_accessible(self, "Lesson text")
        self._player, self._fit = player, fit
        self.words_layout: WordsLayout | None = None
        self._fitted_to: object = None
        self._typeset: tuple[object, TextBlock] | None = None
        """Kept, since a banner over a playing canvas may be repainted in every frame."""

    def sizeHint(self) -> QSize:
        return QSize(200, 100)

    def paintEvent(self, event: QPaintEvent) -> None:
        stage, words = self._player.stage, self._player.words
        if stage is None or words is None:
            return
        if self.words_layout is None or self._fitted_to != (stage, self.size()):
            self._fitted_to, self.words_layout = (stage, self.size()), self._fit(stage, self.size())
        key = words, self.words_layout, colors()
        if self._typeset is None or self._typeset[0] != key:
            self._typeset = key, self.words_layout.block(words)
            self.setAccessibleDescription(self._typeset[1].text)
        with QPainter(self) as painter:
            self._typeset[1].draw(painter)
