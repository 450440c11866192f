"""What the forms of a stage and of a press have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nnsim._errors import NnsimError
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.authoring.draft import LessonDraft
from nnsim.teaching.lessons.view import MAX_VIEWS, View
from nnsim.ui.dialogs.lesson_editor.inputs import ChecksButton, LineInput, LinesInput
from nnsim.ui.session.session import CARD_VIEWS

MARKUP = (
    r"**bold**, *italics*, and LaTeX between dollar signs, such as $\frac{\partial E}{\partial w}$"
)


class TabChoice(Protocol):
    """What the editor needs to know of the window's tabs."""

    @property
    def key(self) -> str: ...

    @property
    def title(self) -> str: ...

    def is_offered(self, work: Work) -> bool: ...


def view_titles(tabs: Sequence[TabChoice], work: Work) -> dict[str, str]:
    """The views that this work has."""
    fixed = {name: name.capitalize() for name in CARD_VIEWS}
    return fixed | {tab.key: tab.title for tab in tabs if tab.is_offered(work)}


@dataclass(frozen=True)
class FormContext:
    draft: LessonDraft
    before: Work
    """The work that the chosen press begins with, though perhaps not trained."""
    views: dict[str, str]
    """The titles of the views that it then has."""


class EditorForm(QWidget):
    edited = Signal()
    refused = Signal(str)
    """Carries why what was typed cannot be used."""

    def __init__(self, context: Callable[[], FormContext]) -> None:
        super().__init__()
        self._context = context
        self.typing_in: QWidget | None = None
        """The field of the last edit. It keeps what was typed, even if that cannot be read yet."""
        self.views = ChecksButton(
            "Views",
            "Up to three views, which fill the screen. The first is the largest.",
            MAX_VIEWS,
        )

    def _on_edit(self, field: LineInput | LinesInput, take: Callable[[str], object]) -> None:
        field.edited.connect(lambda text: self._edit(lambda: take(text), field))

    def _edit(self, change: Callable[[], object], field: QWidget | None = None) -> None:
        self.typing_in = field
        try:
            change()
        except NnsimError as error:
            self.refused.emit(str(error))
        else:
            self.edited.emit()

    def _show(self, field: LineInput | LinesInput, text: str) -> None:
        if field is not self.typing_in:
            field.show_text(text)


def named_in(view: View, tab: str | None) -> list[str] | None:
    """An enlarged card fills the screen as one named view would."""
    if view.enlarged:
        return [(tab or "network") if view.enlarged == "explanation" else view.enlarged]
    return view.views


def with_views(view: View, names: list[str] | None, was_enlarged: bool) -> View:
    """An enlarged card would hide the named views, so it is given up."""
    return replace(view, views=names, enlarged="" if was_enlarged and names is not None else None)
