"""The fields of one stage of a lesson: its words, and what the next press does."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QSpinBox

from nnsim.teaching.lessons.schema import Action, Show, Stage, Train
from nnsim.ui.widgets.controls import set_accessible

_FORMULAS = "Put formulas between dollar signs, such as $w_{1}x^{2}$."


class StageForm:
    def __init__(self, change: Callable[[Callable[[Stage], Stage]], None]) -> None:
        """`change` is given each edit, to apply to the stage on show."""
        self._change = change
        self.heading = set_accessible(
            QLineEdit(maxLength=120), "Stage title", "A few words above the text."
        )
        self.text = set_accessible(QPlainTextEdit(tabChangesFocus=True), "Text", _FORMULAS)
        self.text.setPlaceholderText(_FORMULAS)
        self.question = set_accessible(
            QLineEdit(maxLength=2000), "Question", "What the class should predict."
        )
        self.epochs = set_accessible(
            QSpinBox(maximum=100_000), "Then train", "Epochs that the next press trains.", "field"
        )
        self.epochs.setSuffix(" epochs")
        self.epochs.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.answer = set_accessible(
            QLineEdit(maxLength=2000), "Answer", "Shown after the next press."
        )
        self.question.setPlaceholderText("What should the class predict?")
        self.answer.setPlaceholderText("Shown after the next press")
        self.settings = set_accessible(
            QCheckBox("Show them below the text"), "Settings", "Whether the stage shows settings."
        )
        self.fields = (
            self.heading,
            self.text,
            self.question,
            self.epochs,
            self.answer,
            self.settings,
        )
        self.settings.clicked.connect(
            lambda shown: change(lambda stage: replace(stage, controls=None if shown else []))
        )
        for signal in (self.heading.textEdited, self.text.textChanged, self.question.textEdited):
            signal.connect(self._take_words)
        for signal in (self.epochs.valueChanged, self.answer.textEdited):
            signal.connect(self._take_action)

    def show_stage(self, stage: Stage) -> None:
        last = stage.actions[-1] if stage.actions else None
        with QSignalBlocker(self.text), QSignalBlocker(self.epochs):
            self.heading.setText(stage.title)
            self.text.setPlainText(stage.text)
            self.question.setText(stage.question)
            self.epochs.setValue(last.epochs if isinstance(last, Train) else 0)
            self.answer.setText(last.say if last else "")
        for line in (self.heading, self.question, self.answer):
            line.setCursorPosition(0)
        self.settings.setChecked(stage.controls != [])

    def _take_words(self) -> None:
        title, text, question = self.heading.text(), self.text.toPlainText(), self.question.text()
        self._change(lambda stage: replace(stage, title=title, text=text, question=question))

    def _take_action(self) -> None:
        epochs, say = self.epochs.value(), self.answer.text()
        self._change(lambda stage: replace(stage, actions=_ending_in(stage.actions, epochs, say)))


def _ending_in(actions: list[Action], epochs: int, say: str) -> list[Action]:
    """The form stands for a stage's last action. Any before it stay as they are."""
    *earlier, last = actions or [Show()]
    if epochs and isinstance(last, Train):
        return [*earlier, replace(last, epochs=epochs, steps=0, say=say)]
    if epochs:
        kept = [] if isinstance(last, Show) else [last]
        return [*earlier, *kept, Train(epochs, say=say, view=last.view)]
    if isinstance(last, Train) and last.epochs:
        last = Show(view=last.view)
    last = replace(last, say=say)
    return earlier if last == Show() else [*earlier, last]
