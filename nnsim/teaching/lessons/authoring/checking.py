"""Finds the presses that cannot be played on their stage, without waiting for any training."""

from dataclasses import dataclass

from msgspec.structs import replace

from nnsim._errors import NnsimError
from nnsim.experiment.work import Work
from nnsim.teaching.lessons import staging
from nnsim.teaching.lessons.authoring.kinds import kind_of
from nnsim.teaching.lessons.schema import Stage
from nnsim.teaching.lessons.view import View


@dataclass(frozen=True)
class StageCheck:
    works: list[Work]
    """At the start and after each press, though untrained. Empty if the stage cannot start."""
    obstacles: dict[int, str]
    """By the number of the press, where 0 is the stage's start."""


def without_words(stage: Stage) -> Stage:
    """All that a check depends on."""
    actions = [replace(a, say="", text=None, question=None, view=None) for a in stage.actions]
    return replace(stage, title="", text="", question="", view=View(), actions=actions)


def check_stage(stage: Stage) -> StageCheck:
    try:
        works = [staging.load_stage(stage, keep_going=lambda: False)]
    except NnsimError as error:
        return StageCheck([], {0: str(error)})
    obstacles = {}
    for number, action in enumerate(stage.actions, start=1):
        kind, work = kind_of(action), works[-1]
        try:
            if obstacle := kind.obstacle(action, work.leader):
                obstacles[number] = obstacle
            else:
                work = kind.rehearse(work, action)
        except NnsimError as error:
            obstacles[number] = str(error)
        works.append(work)
    return StageCheck(works, obstacles)
