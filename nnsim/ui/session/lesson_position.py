"""How far a lesson has been played, and what Page Up returns to."""

from dataclasses import dataclass, fields

from nnsim.experiment.document import Document, FileState
from nnsim.experiment.playback import Goal
from nnsim.experiment.studies.study import Study
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.schema import Action, Lesson, Stage
from nnsim.ui.session.view_state import ViewState


@dataclass(frozen=True)
class Position:
    """How far a lesson has been played."""

    lesson: Lesson
    number: int
    """Of the stage, from 1."""
    done: int = 0
    """How many of the stage's actions have played out."""
    running: bool = False
    """Whether the next action has begun, and is training or in the debugger."""
    goal: Goal = Goal()  # noqa: RUF009
    """The step or epoch at which that action ends."""
    presses: int = 0
    """How many steps of the debugger it has walked."""
    study_before: Study | None = None
    """The study that it replaces."""
    closed: bool = False
    """Whether the last press has been made, which offers the next lesson."""
    enlarged: str = ""
    """The card that the lesson itself has enlarged."""

    @property
    def stage(self) -> Stage:
        return self.lesson.stages[self.number - 1]

    @property
    def action(self) -> Action | None:
        """The one that is running, or else the next."""
        return next(iter(self.stage.actions[self.done :]), None)


@dataclass(frozen=True)
class Snapshot:
    """All that was on screen before a press. A run is a value, so going back trains nothing."""

    position: Position
    work: Work
    source: FileState
    modified: bool
    view_state: ViewState
    debugger_step: int

    def restore(self, document: Document) -> Document:
        """Whatever this replaces stays within reach of Undo."""
        if self.modified:
            document = document.brought_back(self.source.key)
        if _is_same(document.work, self.work):
            return document
        if self.modified and document.source.key is self.source.key:
            return document.changed("Lesson", lambda _: self.work)
        return document.switched(self.work, self.source, "Lesson")


def _is_same(one: Work, other: Work) -> bool:
    return all(getattr(one, each.name) is getattr(other, each.name) for each in fields(Work))
