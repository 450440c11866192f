"""Playing a lesson: which stage is on, and what the next press of the clicker does."""

import math

from PySide6.QtCore import QObject

from nnsim.experiment.document import Document
from nnsim.teaching.lessons import schema, staging
from nnsim.teaching.lessons.schema import Action, Lesson, Stage
from nnsim.ui.session import commands
from nnsim.ui.session.lesson_views import show_view
from nnsim.ui.session.session import Session
from nnsim.ui.session.transport import USUAL_SPEED
from nnsim.ui.session.view_state import ViewState


class LessonPlayer(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.lesson: Lesson | None = None
        self.number = 0
        """Of the stage, from 1."""
        self.done = 0
        """How many of the stage's actions have played out."""
        self._running_action: Action | None = None
        self._walk_began = self._presses = 0
        session.changed.connect(self._check_if_action_ended)
        session.trained.connect(self._check_if_action_ended)
        session.work_replaced.connect(self.leave)

    @property
    def stage(self) -> Stage | None:
        return self.lesson.stages[self.number - 1] if self.lesson else None

    @property
    def finished(self) -> bool:
        lesson, stage = self.lesson, self.stage
        return bool(
            lesson
            and stage
            and self.number == len(lesson.stages)
            and self.done == len(stage.actions)
        )

    def open(self, lesson: Lesson, number: int = 1) -> None:
        stage, session = staging.stage_of(lesson, number), self._session
        self._running_action = None
        session.transport.pause()
        session.queue.submit(
            lambda document: document.opened(staging.load_stage(stage), None),
            then=lambda: self.begin(lesson, number),
        )

    def begin(self, lesson: Lesson, number: int) -> None:
        """Shows a stage whose run is already in place."""
        session, stage = self._session, lesson.stages[number - 1]
        self.lesson, self.number, self.done = lesson, number, 0
        session.reset_view()
        controls = None if stage.controls is None else tuple(stage.controls)
        session.view = ViewState(
            session.view.plane, controls=controls, presenting=session.view.presenting
        )
        session.transport.speed, session.transport.stop_at = USUAL_SPEED, None
        show_view(session, stage.view)
        session.redraws.notify()

    def leave(self) -> None:
        self.lesson = self._running_action = None
        self._session.set_view(controls=None, probe=None)
        self._session.redraws.notify()

    def page(self, by: int) -> None:
        """With no lesson, a clicker does what the arrow keys do."""
        self._session.queue.when_idle(lambda: self._page(by))

    def _page(self, by: int) -> None:
        session, lesson, stage = self._session, self.lesson, self.stage
        if lesson is None or stage is None:
            commands.step(session, by)
        elif isinstance(self._running_action, schema.Walk) and session.debugger:
            if by < 0 and session.debugger.index == 0:
                self.open(lesson, self.number)
            else:
                self._walk(by)
        elif by < 0:
            begun = self.done or self._running_action
            self.open(lesson, self.number if begun else max(1, self.number - 1))
        elif self._running_action:
            session.transport.speed = math.inf  # a second press hurries the training
            self._check_if_action_ended()
        elif self.done < len(stage.actions):
            self._act(stage.actions[self.done])
        elif self.number < len(lesson.stages):
            self.open(lesson, self.number + 1)
        else:
            session.show_message(
                "That was the last stage. Everything stays live: try your own changes."
            )

    def _act(self, action: Action) -> None:
        session, transport = self._session, self._session.transport
        transport.pause()
        if action.view:
            show_view(session, action.view)
        if isinstance(action, schema.Train) and transport.leader.settings.rule.takes_steps:
            transport.speed = action.speed
            transport.play(staging.goal_of(action, transport.leader))
            self._running_action = action
        elif isinstance(action, schema.Walk):
            walking = session.debugger is not None
            if not walking:
                session.show_tab("backprop")
            self._running_action, self._walk_began, self._presses = (
                action,
                session.run.state.step,
                0,
            )
            if walking:
                self._walk(1)
        else:

            def command(document: Document) -> Document:
                changed = document.changed(
                    "Lesson", lambda work: staging.apply_action(work, action)
                )
                # What the lesson itself does is no unsaved work.
                return changed if document.modified or document.path else changed.saved_as(None)

            self.done += 1
            session.queue.submit(command)

    def _walk(self, by: int) -> None:
        self._presses += by
        commands.step(self._session, by)
        self._check_if_action_ended()

    def _check_if_action_ended(self) -> None:
        action, session = self._running_action, self._session
        if isinstance(action, schema.Walk):
            over = (
                session.run.state.step > self._walk_began
                or 0 < action.presses <= self._presses
                or session.view.tab != "backprop"
                or not session.run.settings.rule.takes_steps
            )
        else:
            over = action is not None and not session.transport.playing
        if over:
            self._running_action, self.done = None, self.done + 1
            session.transport.speed = USUAL_SPEED
            session.redraws.notify()
