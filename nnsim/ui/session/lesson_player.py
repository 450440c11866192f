"""Playing a lesson: which stage is on, and what the next press of the clicker does."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject

from nnsim.experiment.document import Document
from nnsim.teaching.lessons import schema, staging
from nnsim.teaching.lessons.schema import Action, Lesson, Stage, View
from nnsim.ui.session import commands
from nnsim.ui.session.session import Desk
from nnsim.ui.session.transport import USUAL_SPEED
from nnsim.ui.session.view_state import Focus
from nnsim.viewmodels.canvas.plane import is_viewable

# The fields that a lesson's view and the desk's focus hold in the same form.
_AS_THEY_ARE = ("tab", "enlarged", "measure", "thresholds", "tool", "decimals")


class Course(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        self.lesson: Lesson | None = None
        self.number = 0
        """Of the stage, from 1."""
        self.done = 0
        """How many of the stage's actions have played out."""
        self._under_way: Action | None = None
        self._walk_began = self._presses = 0
        desk.changed.connect(self._watch)
        desk.trained.connect(self._watch)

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
        stage, desk = staging.stage_of(lesson, number), self._desk
        self._under_way = None
        desk.transport.pause()
        desk.queue.submit(
            lambda document: document.opened(staging.set_stage(stage), None),
            then=lambda: self.begin(lesson, number),
        )

    def begin(self, lesson: Lesson, number: int) -> None:
        """Shows a stage whose run is already in place."""
        desk, stage = self._desk, lesson.stages[number - 1]
        self.lesson, self.number, self.done = lesson, number, 0
        desk.start_afresh()
        controls = None if stage.controls is None else tuple(stage.controls)
        desk.focus = Focus(desk.focus.plane, controls=controls, presenting=desk.focus.presenting)
        desk.transport.speed, desk.transport.stop_at = USUAL_SPEED, None
        show_view(desk, stage.view)
        desk.redraws.notify()

    def leave(self) -> None:
        self.lesson = self._under_way = None
        self._desk.look(controls=None, probe=None)
        self._desk.redraws.notify()

    def page(self, by: int) -> None:
        """With no lesson, a clicker does what the arrow keys do."""
        self._desk.queue.when_idle(lambda: self._page(by))

    def _page(self, by: int) -> None:
        desk, lesson, stage = self._desk, self.lesson, self.stage
        if lesson is None or stage is None:
            commands.step(desk, by)
        elif isinstance(self._under_way, schema.Walk) and desk.walker:
            if by < 0 and desk.at_first_step():
                self.open(lesson, self.number)
            else:
                self._walk(by)
        elif by < 0:
            begun = self.done or self._under_way
            self.open(lesson, self.number if begun else max(1, self.number - 1))
        elif self._under_way:
            desk.transport.speed = math.inf  # a second press hurries the training
            self._watch()
        elif self.done < len(stage.actions):
            self._act(stage.actions[self.done])
        elif self.number < len(lesson.stages):
            self.open(lesson, self.number + 1)
        else:
            desk.say("That was the last stage. Everything stays live: try your own changes.")

    def _act(self, action: Action) -> None:
        desk, transport = self._desk, self._desk.transport
        transport.pause()
        if action.view:
            show_view(desk, action.view)
        if isinstance(action, schema.Train):
            transport.speed = action.speed
            transport.play(staging.goal_of(action, transport.leader))
            self._under_way = action
        elif isinstance(action, schema.Walk):
            walking = desk.walker is not None
            if not walking:
                desk.show_tab("backprop")
            self._under_way, self._walk_began, self._presses = action, desk.run.state.step, 0
            if walking:
                self._walk(1)
        else:

            def command(document: Document) -> Document:
                changed = document.changed("Lesson", lambda work: staging.acted(work, action))
                # What the lesson itself does is no unsaved work.
                return changed if document.modified or document.path else changed.saved_as(None)

            self.done += 1
            desk.queue.submit(command)

    def _walk(self, by: int) -> None:
        self._presses += by
        commands.step(self._desk, by)
        self._watch()

    def _watch(self) -> None:
        action, desk = self._under_way, self._desk
        if isinstance(action, schema.Walk):
            over = (
                desk.run.state.step > self._walk_began
                or 0 < action.presses <= self._presses
                or desk.focus.tab != "backprop"
                or desk.run.settings.rule == "exact"
            )
        else:
            over = action is not None and not desk.transport.playing
        if over:
            self._under_way, self.done = None, self.done + 1
            desk.transport.speed = USUAL_SPEED
            desk.redraws.notify()


def show_view(desk: Desk, view: View) -> None:
    looks: dict[str, Any] = {
        name: getattr(view, name) for name in _AS_THEY_ARE if getattr(view, name) is not None
    }
    if view.overlays is not None:
        looks["overlays"] = frozenset(view.overlays)
    if view.point is not None:
        looks["selection"] = tuple(
            desk.run.points.ids[max(0, view.point - 1) : view.point].tolist()
        )
    if view.probe is not None:
        fits = len(view.probe) == len(desk.run.points.columns.inputs)
        looks["probe"] = tuple(view.probe) if fits else None
    if view.window:
        left, right, bottom, top = view.window
        if is_viewable((left, right)) and is_viewable((bottom, top)):
            looks["plane"] = replace(desk.focus.plane, u=(left, right), v=(bottom, top))
    desk.look(**looks)


def captured_view(desk: Desk) -> View:
    focus, ids = desk.focus, desk.run.points.ids.tolist()
    point = ids.index(focus.selection[-1]) + 1 if focus.selection else None
    return View(
        overlays=sorted(focus.overlays),
        point=point,
        window=(*focus.plane.u, *focus.plane.v),
        probe=list(focus.probe) if focus.probe else None,
        **{name: getattr(focus, name) for name in _AS_THEY_ARE},
    )
