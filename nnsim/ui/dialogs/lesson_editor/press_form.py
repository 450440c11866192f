"""The fields of a press: those of its kind, then its answer, new words and views."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from nnsim.teaching.lessons.authoring.kinds import KINDS, PressField, PressKind, kind_of
from nnsim.teaching.lessons.authoring.recording import combined
from nnsim.teaching.lessons.schema import Action
from nnsim.teaching.lessons.view import View
from nnsim.teaching.lessons.words import words_at
from nnsim.ui.dialogs.lesson_editor.form import (
    MARKUP,
    EditorForm,
    FormContext,
    named_in,
    with_views,
)
from nnsim.ui.dialogs.lesson_editor.inputs import LineInput, LinesInput
from nnsim.ui.dialogs.lesson_editor.settings_list import SettingsList
from nnsim.ui.widgets.controls import as_widget, button, column, label, row, set_accessible

_NEW_WORDS = {
    "text": ("New text", "Replace the stage's text, if this press makes it false."),
    "question": ("New question", "Replace the question, and take the last answer away."),
}


class PressForm(EditorForm):
    def __init__(self, context: Callable[[], FormContext], take_view: Callable[[], object]) -> None:
        super().__init__(context)
        self.heading = label(bold=True)
        self.settings = SettingsList()
        self.fields: dict[PressField[Any], LineInput | LinesInput] = {}
        self._parts = {kind: self._part_for(kind) for kind in KINDS}
        self.answer = LinesInput(
            "Answer", f"It takes {MARKUP}.", 2, "Shown when the press has played out"
        )
        self.replaces = {
            key: set_accessible(QCheckBox(title), title, tip)
            for key, (title, tip) in _NEW_WORDS.items()
        }
        self.new_words = {
            key: LinesInput(f"The {title.lower()}", tip, 2, f"Empty takes the {key} away")
            for key, (title, tip) in _NEW_WORDS.items()
        }
        self.details = set_accessible(label(variant="muted", size=12), "Other changes of view")
        self.details.setWordWrap(True)
        self._clear = button(
            "Clear", "Let this press leave the view alone.", self._clear_view, "flat"
        )
        take = button(
            "From window",
            "Let this press show the tab, overlays, zoom and selection that the window has now.",
            take_view,
        )
        take.setStyleSheet("padding: 3px 7px")
        views, details = row(label("Views"), self.views, take), row(self.details, self._clear)
        views.setStretchFactor(self.views, 1)
        details.setStretchFactor(self.details, 1)
        layout = column(
            self.heading,
            *self._parts.values(),
            self.settings,
            label("Answer", "muted", 12),
            self.answer,
            row(*self.replaces.values(), None, gap=12),
            *self.new_words.values(),
            views,
            details,
            gap=4,
        )
        layout.setStretchFactor(self.answer, 1)
        self.setLayout(layout)
        self._on_edit(self.answer, lambda text: self._change(say=text))
        for key, field in self.new_words.items():
            self._on_edit(field, partial(self._change_words, key))
            self.replaces[key].clicked.connect(lambda _=False, key=key: self._replace_words(key))
        self.views.chosen.connect(self._choose_views)
        self.settings.edited.connect(
            lambda settings: self._edit(lambda: self._change(settings=settings), self.settings)
        )
        self.settings.refused.connect(self._refuse_setting)

    @property
    def _action(self) -> Action:
        action = self._context().draft.action
        assert action is not None
        return action

    def refresh(self) -> None:
        context, action = self._context(), self._action
        kind, run = kind_of(action), context.before.run
        self.heading.setText(f"Press {context.draft.press}: {kind.title}")
        for each, part in self._parts.items():
            part.setVisible(each is kind and bool(kind.fields))
        for field in kind.fields:
            self._show(self.fields[field], field.text(action, run))
        self.settings.setVisible(kind.has_settings)
        if kind.has_settings:
            typing = self.typing_in is self.settings
            self.settings.show_settings(asdict(action)["settings"], run, typing)
        self._show(self.answer, action.say)
        for key, words in self.new_words.items():
            text = getattr(action, key)
            self.replaces[key].setChecked(text is not None)
            words.setVisible(text is not None)
            self._show(words, text or "")
        view = action.view or View()
        named = named_in(view, combined(self._view_before(), view).tab)
        self.views.show_choice(named, context.views, {"As before": None, "The usual views": []})
        others = [
            key.replace("_", " ").replace("window", "zoom")
            for key, value in asdict(view).items()
            if value is not None and key not in ("views", "enlarged")
        ]
        self.details.setText(f"It also sets: {', '.join(others)}.")
        for each_widget in (self.details, self._clear):
            each_widget.setVisible(bool(others))

    def focus_first_field(self) -> None:
        kind = kind_of(self._action)
        first = [self.fields[field] for field in kind.fields[:1]]
        boxes = list(self.settings.values.values()) * kind.has_settings
        lines = [line for box in boxes if (line := box.lineEdit())]
        field = (first or lines or [self.answer])[0]
        field.setFocus()
        field.selectAll()

    def _part_for(self, kind: PressKind[Any]) -> QWidget:
        """Numbers stand side by side, and anything longer has the whole width."""
        short, long = row(gap=5), QFormLayout()
        long.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        for field in kind.fields:
            if field.lines > 1:
                self.fields[field] = LinesInput(field.label, field.tip, field.lines)
                hint = label(field.tip, "muted", 12)
                hint.setWordWrap(True)
                long.addRow(self.fields[field])
                long.addRow(hint)
            else:
                self.fields[field] = LineInput(field.label, field.tip, most=1000)
                short.addLayout(column(label(field.label, "muted", 12), self.fields[field], gap=1))
            self._on_edit(self.fields[field], partial(self._read, field))
        return as_widget(column(short, long, gap=4))

    def _read(self, field: PressField[Any], text: str) -> None:
        context = self._context()
        context.draft.change_action(field.read(self._action, context.before.run, text))

    def _refuse_setting(self, reason: str) -> None:
        self.typing_in = self.settings
        self.refused.emit(reason)

    def _change(self, **changed: Any) -> None:
        self._context().draft.change_action(replace(self._action, **changed))

    def _change_words(self, key: str, text: str | None) -> None:
        self._change(**{key: text})

    def _replace_words(self, key: str) -> None:
        """The new words begin as the old ones, since often only a number changes."""
        draft, replaces = self._context().draft, self.replaces[key].isChecked()
        old = getattr(words_at(draft.stage, draft.press - 1), key)
        self._edit(lambda: self._change_words(key, old if replaces else None))
        if replaces:
            self.new_words[key].setFocus()
            self.new_words[key].selectAll()

    def _view_before(self) -> View:
        draft = self._context().draft
        earlier = draft.stage.actions[: draft.press - 1]
        return combined(draft.stage.view, *(action.view for action in earlier))

    def _choose_views(self, names: list[str] | None) -> None:
        view = with_views(self._action.view or View(), names, bool(self._view_before().enlarged))
        self._edit(lambda: self._change(view=None if view == View() else view))

    def _clear_view(self) -> None:
        self._edit(lambda: self._change(view=None))
