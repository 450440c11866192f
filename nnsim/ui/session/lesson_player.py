"""Playing a lesson: which stage is on, and what each press of the clicker does."""

import math
from collections import deque
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject

from nnsim._errors import NnsimError
from nnsim.experiment.document import Document
from nnsim.experiment.playback import Goal
from nnsim.teaching.lessons import library, schema, staging
from nnsim.teaching.lessons.schema import Action, Lesson, Stage
from nnsim.teaching.lessons.view import View
from nnsim.teaching.lessons.words import Words, closing_words, words_at
from nnsim.ui.session import commands
from nnsim.ui.session.lesson_position import Position, Snapshot
from nnsim.ui.session.lesson_views import show_view
from nnsim.ui.session.session import Session
from nnsim.ui.session.transport import USUAL_SPEED
from nnsim.ui.session.view_state import ViewState
from nnsim.viewmodels.canvas.overlay_names import POINTS_ONLY

_REMEMBERED_PRESSES = 500
_KEPT_ON_LEAVING = (
    *("plane", "tab", "enlarged", "tool", "measure", "thresholds", "selection"),
    *("spotlight", "preview", "decimals"),
)


class LessonPlayer(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._at: Position | None = None
        self._history = deque[Snapshot](maxlen=_REMEMBERED_PRESSES)
        session.changed.connect(self._check_if_action_ended)
        session.trained.connect(self._check_if_action_ended)
        session.work_replaced.connect(self.leave)

    @property
    def lesson(self) -> Lesson | None:
        return self._at.lesson if self._at else None

    @property
    def number(self) -> int:
        return self._at.number if self._at else 0

    @property
    def done(self) -> int:
        return self._at.done if self._at else 0

    @property
    def stage(self) -> Stage | None:
        return self._at.stage if self._at else None

    @property
    def enlarged(self) -> str:
        return self._at.enlarged if self._at else ""

    @property
    def words(self) -> Words | None:
        at = self._at
        if at and at.closed:
            return closing_words(at.lesson, library.next_after(at.lesson))
        return words_at(at.stage, at.done, at.running) if at else None

    @property
    def finished(self) -> bool:
        """Whether the last stage has played out."""
        at = self._at
        return at is not None and at.number == len(at.lesson.stages) and at.action is None

    @property
    def can_go_on(self) -> bool:
        at = self._at
        return at is not None and not (at.closed and library.next_after(at.lesson) is None)

    def open(self, lesson: Lesson, number: int = 1) -> None:
        self._history.clear()
        self._open(lesson, number)

    def begin(self, lesson: Lesson, number: int) -> None:
        """Shows a stage whose run is already in place."""
        session, stage = self._session, lesson.stages[number - 1]
        self._at = Position(lesson, number)
        session.reset_view()
        controls = None if stage.controls is None else tuple(stage.controls)
        self._replace_view(ViewState(session.view.plane, controls=controls))
        session.transport.speed, session.transport.stop_at = USUAL_SPEED, None
        self._look(stage.view)
        session.redraws.notify()

    def leave(self) -> None:
        """The run stays. What the lesson hid or marked for its own questions does not."""
        view_state, was_playing = self._session.view, self._at is not None
        self._at = None
        self._history.clear()
        if was_playing:
            kept = {name: getattr(view_state, name) for name in _KEPT_ON_LEAVING}
            self._replace_view(ViewState(**kept, overlays=view_state.overlays - {POINTS_ONLY}))
        self._session.set_view(controls=None, probe=None, views=())
        self._session.redraws.notify()

    def page(self, by: int) -> None:
        """One press on (1) or back (−1). With no lesson, a clicker steps the run."""
        self._session.queue.when_idle(lambda: self._page(by))

    def _page(self, by: int) -> None:
        if self._at is None:
            commands.step(self._session, by)
        elif by > 0:
            self._forward(self._at)
        else:
            self._back(self._at)

    def _forward(self, at: Position) -> None:
        session, action = self._session, at.action
        if at.running and isinstance(action, schema.Train):
            # This is no press of its own: it hurries the training, or resumes it after a pause.
            if session.transport.playing:
                session.transport.speed = math.inf
            else:
                self._train(action, at.goal)
            return
        if at.running and isinstance(action, schema.RunStudy):
            (session.studies.hurry if session.studies.running else session.studies.resume)()
            return
        if not self.can_go_on:
            return
        before = self._snapshot(at)
        if action is None and at.number < len(at.lesson.stages):
            self._open(at.lesson, at.number + 1, before)
        elif at.closed:
            self._open(library.next_after(at.lesson) or at.lesson, 1, before)
        elif action is None:
            self._history.append(before)
            self._move_to(replace(at, closed=True))
        elif isinstance(action, schema.RunStudy):
            self._study(action, before)
        elif isinstance(action, schema.Walk):
            self._history.append(before)
            self._walk(action)
        elif (
            isinstance(action, schema.Train) and session.transport.leader.settings.rule.takes_steps
        ):
            self._history.append(before)
            session.transport.pause()
            self._look(action.view)
            goal = staging.goal_of(action, session.transport.leader)
            self._train(action, goal)
            self._update(running=True, goal=goal)
        else:
            self._apply(action, before)

    def _back(self, at: Position) -> None:
        session = self._session
        if not self._history:
            # The lesson was opened here, so there is no press to undo.
            self._open(at.lesson, at.number if at.done or at.running else max(1, at.number - 1))
            return
        snapshot = self._history.pop()

        def show() -> None:
            self._at = replace(snapshot.position, running=False)
            session.reset_view()
            self._replace_view(snapshot.view_state)
            session.transport.speed = USUAL_SPEED
            session.redraws.notify()
            if session.debugger:
                session.debugger.go_to(snapshot.debugger_step)
            self._move_to(snapshot.position)

        self._halt()
        session.queue.submit(snapshot.restore, then=show)

    def _snapshot(self, at: Position) -> Snapshot:
        session, document = self._session, self._session.document
        step = session.debugger.index if session.debugger else 0
        return Snapshot(at, document.work, document.source, document.modified, session.view, step)

    def _open(self, lesson: Lesson, number: int, before: Snapshot | None = None) -> None:
        stage, session = staging.stage_of(lesson, number), self._session

        def begin() -> None:
            self._history.extend([before] if before else [])
            self.begin(lesson, number)

        self._halt()
        session.queue.submit(
            lambda document: document.opened(staging.load_stage(stage), None), then=begin
        )

    def _halt(self) -> None:
        """Stops whatever is running, without counting it as played out."""
        self._at = self._at and replace(self._at, running=False)
        self._session.transport.pause()
        self._session.studies.stop()

    def _study(self, action: schema.RunStudy, before: Snapshot) -> None:
        session = self._session
        try:
            plan = staging.study_plan(action.plan)
        except NnsimError:
            self._apply(action, before)  # which says what is wrong, and goes on
            return

        def count_as_saved() -> None:
            if not (before.modified or before.source.path):
                session.queue.submit(lambda document: document.saved_as(None))

        self._history.append(before)
        session.studies.start(plan, then=count_as_saved)
        self._look(action.view)
        self._update(running=True, study_before=before.work.study)

    def _train(self, action: schema.Train, goal: Goal) -> None:
        self._session.transport.speed = action.speed
        self._session.transport.play(goal)

    def _walk(self, action: schema.Walk) -> None:
        """The press that opens the debugger shows its first step, and each further one the next."""
        session, was_open = self._session, self._session.debugger is not None
        if self._at and not self._at.running:
            session.transport.pause()
            self._look(action.view)
            if session.debugger is None:
                session.show_tab("backprop")
            self._update(running=True, goal=Goal(session.run.state.step + 1), presses=0)
        if was_open and self._at:
            commands.step(session, 1)
            self._update(presses=self._at.presses + 1)

    def _apply(self, action: Action, before: Snapshot) -> None:
        """An action that is not animated. If it is stopped, the next press tries it again."""
        session, errors = self._session, list[NnsimError]()

        def command(document: Document) -> Document:
            try:
                changed = document.changed("Lesson", lambda w: staging.apply_action(w, action))
            except NnsimError as error:
                errors.append(error)  # the lesson goes on, as after any press
                return document
            # What the lesson itself does is no unsaved work.
            return changed if document.modified or document.path else changed.saved_as(None)

        def finish() -> None:
            if self._at is before.position:
                self._history.append(before)
                self._look(action.view)
                self._update(done=before.position.done + 1)
            for error in errors:
                session.show_error(str(error))

        session.transport.pause()
        session.queue.submit(command, then=finish)

    def _look(self, view: View | None) -> None:
        if view and self._at:
            if view.enlarged is not None:
                self._at = replace(self._at, enlarged=view.enlarged)
            show_view(self._session, view)

    def _replace_view(self, view_state: ViewState) -> None:
        now = self._session.view
        self._session.view = replace(
            view_state, presenting=now.presenting, pointing=now.pointing, notation=now.notation
        )

    def _update(self, **changed: Any) -> None:
        if self._at:
            self._move_to(replace(self._at, **changed))

    def _move_to(self, position: Position) -> None:
        self._at = position
        self._session.redraws.notify()

    def _check_if_action_ended(self) -> None:
        at, session = self._at, self._session
        if at is None or not at.running:
            return
        if isinstance(at.action, schema.Walk):
            over = (
                at.goal.reached(session.run.state)
                or 0 < at.action.presses <= at.presses
                or "backprop" not in (session.view.tab, *session.view.views)
                or not session.run.settings.rule.takes_steps
            )
        elif isinstance(at.action, schema.RunStudy):
            study = session.studies.study
            refused = study is at.study_before
            over = not session.studies.running and (refused or study is None or study.finished)
        else:
            leader = session.transport.leader
            stuck = leader.status != "stopped" or not leader.problem.training_count
            over = not session.transport.playing and (stuck or at.goal.reached(leader.state))
        if over:
            session.transport.speed = USUAL_SPEED
            self._update(running=False, done=at.done + 1)
