"""A lesson while it is edited: its stages, their presses, and the one that is chosen."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from nnsim._errors import NnsimError
from nnsim.teaching.lessons.authoring.recording import MAX_PRESSES
from nnsim.teaching.lessons.schema import MAX_STAGES, Action, Lesson, Stage


@dataclass(eq=False)
class _Slot:
    """A stage is a value that each edit replaces. Its slot stays the same wherever it is moved."""

    stage: Stage


class LessonDraft:
    """An edit replaces only the keys that it is about, so whatever else a file holds is kept."""

    def __init__(self, lesson: Lesson, index: int = 0) -> None:
        self._lesson, self.title = lesson, lesson.title
        self._slots = [_Slot(stage) for stage in lesson.stages]
        self._cover = dict(enumerate(self._slots, start=1)).get(lesson.cover)
        self._removed: list[tuple[_Slot, int, Action | None]] = []
        """The stage, the place, and the press if that was what was removed."""
        self.index = min(index, len(self._slots) - 1)
        """Of the chosen stage, or −1 while there is none."""
        self.press = 0
        """The chosen press, from 1, or 0 for the stage's start."""

    @property
    def stages(self) -> list[Stage]:
        return [slot.stage for slot in self._slots]

    @property
    def lesson(self) -> Lesson:
        cover = self._slots.index(self._cover) + 1 if self._cover in self._slots else 1
        cover = cover if self._cover else self._lesson.cover
        return replace(self._lesson, title=self.title, stages=self.stages, cover=cover)

    @property
    def stage(self) -> Stage:
        return self._slots[self.index].stage

    @property
    def action(self) -> Action | None:
        return self.stage.actions[self.press - 1] if self.press else None

    @property
    def can_put_back(self) -> bool:
        return bool(self._removed)

    def can_move(self, by: int) -> bool:
        if self.press:
            return 1 <= self.press + by <= len(self.stage.actions)
        return self.index >= 0 and 0 <= self.index + by < len(self._slots)

    def replace_stage(self, stage: Stage) -> None:
        self._slots[self.index].stage = stage

    def change_stage(self, **changed: Any) -> None:
        self.replace_stage(replace(self.stage, **changed))

    def change_action(self, action: Action) -> None:
        actions = list(self.stage.actions)
        actions[self.press - 1] = action
        self.change_stage(actions=actions)

    def add_stage(self, stage: Stage) -> None:
        """After the chosen one."""
        self._insert_slot(_Slot(stage), self.index + 1)

    def add_presses(self, actions: list[Action], place: int) -> None:
        """After so many presses of the chosen stage. The last becomes the chosen press."""
        old = self.stage.actions
        if len(old) + len(actions) > MAX_PRESSES:
            raise NnsimError(f"A stage has at most {MAX_PRESSES} presses. Capture another stage.")
        self.change_stage(actions=[*old[:place], *actions, *old[place:]])
        self.press = min(place, len(old)) + len(actions)

    def move(self, by: int) -> None:
        if not self.can_move(by):
            return
        if self.press:
            actions = list(self.stage.actions)
            actions.insert(self.press - 1 + by, actions.pop(self.press - 1))
            self.change_stage(actions=actions)
            self.press += by
        else:
            self._slots.insert(self.index + by, self._slots.pop(self.index))
            self.index += by

    def remove(self) -> None:
        if self.press:
            actions, place = list(self.stage.actions), self.press - 1
            self._removed.append((self._slots[self.index], place, actions.pop(place)))
            self.change_stage(actions=actions)
            self.press = min(self.press, len(actions))
        else:
            self._removed.append((self._slots.pop(self.index), self.index, None))
            self.index = min(self.index, len(self._slots) - 1)

    def put_back(self) -> None:
        """The last removed comes first, so a stage is always back before its presses."""
        slot, place, action = self._removed[-1]
        if action is None:
            self._insert_slot(slot, place)
        else:
            self.index, self.press = self._slots.index(slot), 0
            self.add_presses([action], place)
        self._removed.pop()

    def _insert_slot(self, slot: _Slot, place: int) -> None:
        if len(self._slots) >= MAX_STAGES:
            raise NnsimError(f"A lesson has at most {MAX_STAGES} stages.")
        self._slots.insert(place, slot)
        self.index, self.press = self._slots.index(slot), 0
