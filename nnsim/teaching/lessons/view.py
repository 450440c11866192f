"""What a stage of a lesson, or one of its actions, says to look at."""

from typing import Annotated, Literal

from msgspec import Meta

from nnsim.teaching.lessons.parts import Count, LessonPart, Line

MAX_VIEWS = 3


class View(LessonPart, frozen=True):
    """What is left out stays as it is, which at the start of a stage is the default."""

    views: Annotated[list[Line], Meta(max_length=MAX_VIEWS)] | None = None
    """What the words are about: canvas, loss, weights or any tab. These take all the room."""
    tab: Line | None = None
    enlarged: Literal["", "canvas", "loss", "explanation", "weights"] | None = None
    overlays: list[Line] | None = None
    measure: Literal["loss", "accuracy", "deltas", "weights"] | None = None
    thresholds: bool | None = None
    tool: Literal["add", "brush", "move", "erase", "probe"] | None = None
    decimals: Annotated[int, Meta(ge=1, le=10)] | None = None
    unfolded: bool | None = None
    point: Count | None = None
    """The point to select, from 1, or 0 for none."""
    window: tuple[float, float, float, float] | None = None
    """The canvas's left, right, bottom and top."""
    probe: list[float] | None = None
    """A value for each input, which the network's diagram follows through its layers."""
