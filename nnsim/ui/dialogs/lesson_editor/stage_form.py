"""The fields of a stage: its words, its views and the settings that it offers."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout

from nnsim.experiment.config.settings import SPECS
from nnsim.ui.dialogs.lesson_editor.form import (
    MARKUP,
    EditorForm,
    FormContext,
    named_in,
    with_views,
)
from nnsim.ui.dialogs.lesson_editor.inputs import ChecksButton, LineInput, LinesInput
from nnsim.ui.widgets.controls import button, column, label, row


class StageForm(EditorForm):
    def __init__(self, context: Callable[[], FormContext], recapture: Callable[[], object]) -> None:
        super().__init__(context)
        self.heading = LineInput("Stage title", "A few words above the text.")
        self.text = LinesInput("Text", f"What the class reads. It takes {MARKUP}.", 4, MARKUP)
        self.question = LinesInput(
            "Question", "It stays when a press answers it.", 2, "What should the class predict?"
        )
        self.controls = ChecksButton("Settings", "The settings that are at hand on this stage.")
        again = button(
            "Capture again", "Keep the words and presses, and start from the window.", recapture
        )
        choices = QFormLayout(verticalSpacing=5)
        choices.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        choices.addRow("Views", self.views)
        choices.addRow("Settings", self.controls)
        layout = column(
            self.heading,
            label("Text", "muted", 12),
            self.text,
            label("Question", "muted", 12),
            self.question,
            2,
            choices,
            2,
            row(None, again),
            gap=3,
        )
        layout.setStretchFactor(self.text, 3)
        layout.setStretchFactor(self.question, 1)
        self.setLayout(layout)
        self.heading.setPlaceholderText("The stage's title")
        self._on_edit(self.heading, lambda text: context().draft.change_stage(title=text))
        self._on_edit(self.text, lambda text: context().draft.change_stage(text=text))
        self._on_edit(self.question, lambda text: context().draft.change_stage(question=text))
        self.views.chosen.connect(self._choose_views)
        self.controls.chosen.connect(
            lambda names: self._edit(lambda: context().draft.change_stage(controls=names))
        )

    def refresh(self) -> None:
        context = self._context()
        stage, settings = context.draft.stage, context.before.run.settings
        self._show(self.heading, stage.title)
        self._show(self.text, stage.text)
        self._show(self.question, stage.question)
        named = named_in(stage.view, stage.view.tab)
        self.views.show_choice(named, context.views, {"The window's usual views": None})
        offered = {
            name: spec.label
            for name, spec in SPECS.items()
            if spec.section and (spec.applies(settings) or name in (stage.controls or ()))
        }
        self.controls.show_choice(
            stage.controls, {"data": "Data", **offered}, {"All": None, "None": []}
        )

    def _choose_views(self, names: list[str] | None) -> None:
        draft = self._context().draft
        view = with_views(draft.stage.view, names or None, was_enlarged=False)
        self._edit(lambda: draft.change_stage(view=view))
