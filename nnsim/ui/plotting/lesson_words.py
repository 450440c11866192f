"""Sets a stage's words in the largest type that fits, and keeps it for all the stage's presses."""

from dataclasses import dataclass

from nnsim.teaching.lessons.schema import Stage
from nnsim.teaching.lessons.words import Words, words_at
from nnsim.ui.plotting.typeset import TextBlock
from nnsim.ui.theme import colors

BANNER_ROOM = 98
"""The height for a presented stage's words. More would take too much from the views."""

_BANNER_SIZES, _COLUMN_SIZES = range(17, 11, -1), range(22, 13, -1)


@dataclass(frozen=True)
class WordsLayout:
    width: int
    size: int
    in_column: bool
    """A column has the stage's title, and space between paragraphs. A banner has neither."""
    run_on: bool = False
    """Whether the paragraphs of one text are run together, to save lines."""

    def block(self, words: Words) -> TextBlock:
        """The text, then the question in violet, then the answer."""
        theme = colors()
        block = TextBlock(self.width, theme)
        if self.in_column:
            block.prose(words.title, min(self.size + 3, 23), theme.ink, bold=True)
        parts = (words.text, theme.ink), (words.question, theme.accent), (words.answer, theme.ink)
        for text, color in parts:
            if text.strip():
                block.height += 0.6 * self.size * self.in_column
                block.rich(text.replace("\n", " ") if self.run_on else text, self.size, color)
        return block

    def height(self, stage: Stage) -> float:
        """Of the stage's longest words."""
        presses = {words_at(stage, done) for done in range(len(stage.actions) + 1)}
        return max(self.block(words).height for words in presses)


def banner_layout(stage: Stage, width: int) -> WordsLayout:
    """Paragraphs are run together before the type is made smaller."""
    layouts = [WordsLayout(width, n, False, on) for n in _BANNER_SIZES for on in (False, True)]
    return _first_that_fits(layouts, stage, BANNER_ROOM)


def column_layout(stage: Stage, width: int, height: float) -> WordsLayout:
    return _first_that_fits([WordsLayout(width, n, True) for n in _COLUMN_SIZES], stage, height)


def _first_that_fits(layouts: list[WordsLayout], stage: Stage, height: float) -> WordsLayout:
    return next((each for each in layouts if each.height(stage) <= height), layouts[-1])
