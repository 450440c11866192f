"""The words of the chosen press as the class will see them, and what is wrong with any words."""

from functools import lru_cache

from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter, QResizeEvent

from nnsim.teaching.lessons.schema import Stage
from nnsim.teaching.lessons.words import Words, words_at
from nnsim.teaching.numbers import counted
from nnsim.ui.plotting.lesson_words import BANNER_ROOM, WordsLayout
from nnsim.ui.plotting.typeset import TextBlock
from nnsim.ui.theme import LIGHT, colors, text_scale
from nnsim.ui.widgets.painted import PaintedWidget

MAX_LETTERS = 2000

_BANNER_WIDTH, _SIZE, _MARGIN = 920, 14, 8


class WordsPreview(PaintedWidget):
    """It wraps at its own width, so its lines are the banner's only if it is made as wide."""

    def __init__(self) -> None:
        super().__init__("Preview", "The words as the class will see them after this press.")
        self._words = Words("", "", "")
        self._blocks: list[TextBlock] = []

    def show_words(self, words: Words) -> None:
        self._words, scale = words, text_scale()
        width = min(_BANNER_WIDTH, max(100, int(self.width() / scale) - 2 * _MARGIN))
        title = TextBlock(width, colors())
        title.prose(words.title, _SIZE + 1, colors().ink, bold=True)
        self._blocks = [title, WordsLayout(width, _SIZE, in_column=False).block(words)]
        self.setAccessibleDescription("".join(block.text for block in self._blocks))
        self.setMinimumHeight(round(scale * (sum(b.height for b in self._blocks) + _MARGIN)))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.show_words(self._words)

    def draw(self, painter: QPainter) -> None:
        painter.scale(text_scale(), text_scale())
        painter.translate(_MARGIN, _MARGIN / 2)
        for block in self._blocks:
            block.draw(painter)
            painter.translate(0, block.height)


def excess_letters(stage: Stage, press: int) -> list[str]:
    """What keeps the press's own words from being saved."""
    return [
        f"The {name} is {counted(len(text) - MAX_LETTERS, 'character')} too long to save."
        for name, text in _own_words(stage, press).items()
        if len(text) > MAX_LETTERS
    ]


def faults_in_words(stage: Stage, press: int) -> list[str]:
    texts = _own_words(stage, press).values()
    faults = [fault for text in texts if len(text) <= MAX_LETTERS for fault in _problems_in(text)]
    return excess_letters(stage, press) + list(dict.fromkeys(faults))


def length_note(stage: Stage, press: int) -> str:
    layout = WordsLayout(_BANNER_WIDTH, _SIZE, in_column=False, run_on=True)
    over = layout.block(words_at(stage, press)).height - BANNER_ROOM
    if over <= 0:
        return ""
    lines = counted(int(over // (1.42 * _SIZE)) + 1, "line")
    return f"These words are about {lines} too long for the banner, and will be presented small."


def _own_words(stage: Stage, press: int) -> dict[str, str]:
    if not press:
        return {"text": stage.text, "question": stage.question}
    action = stage.actions[press - 1]
    return {"answer": action.say, "text": action.text or "", "question": action.question or ""}


@lru_cache(maxsize=4096)
def _problems_in(text: str) -> tuple[str, ...]:
    block = TextBlock(_BANNER_WIDTH, LIGHT)
    block.rich(text, _SIZE, LIGHT.ink)
    return tuple(block.problems)
