"""The layout of a lesson file. docs/writing-lessons.md describes it.

Nothing in it is run as code, and nothing in it can name another file.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from nnsim.experiment.io.schema import Saved
from nnsim.teaching.lessons.parts import Count, LessonPart, Line
from nnsim.teaching.lessons.view import View

Prose = Annotated[str, Meta(max_length=2000)]
Options = dict[str, Any]
"""Options of `nnsim train`, named as in Python."""

MAX_STAGES = 100


class Clicks(LessonPart, frozen=True):
    """Points as if clicked. For classification each y is 0 or 1, or 0 to 9."""

    x: list[list[float]]
    y: list[float | list[float]]
    """For regression, a point may have a list of targets."""
    task: Literal["classification", "regression"] = "classification"


class _Action(LessonPart, frozen=True, tag_field="do", kw_only=True):
    say: Prose = ""
    """Text that appears when the action has played out."""
    view: View | None = None
    text: Prose | None = None
    """Replaces the stage's text as the action begins, since the action may make that false."""
    question: Prose | None = None
    """Replaces the question as the action begins, and takes the last answer away."""


class Train(_Action, frozen=True, tag="train"):
    """For the exact solver, finds the best fit."""

    epochs: Count = 0
    steps: Count = 0
    speed: Annotated[float, Meta(gt=0, le=1e6)] = 200


class Change(_Action, frozen=True, tag="set"):
    settings: Options


class Add(_Action, frozen=True, tag="add"):
    x: list[list[float]]
    y: list[float]


class AssignWeights(_Action, frozen=True, tag="weights"):
    """Sets every weight, as if by hand."""

    weights: list[list[list[float]]]


class NextMistake(_Action, frozen=True, tag="correct"):
    """Goes to the perceptron's next mistake."""


class Walk(_Action, frozen=True, tag="walk"):
    """Steps through one update in the debugger, a press for each step."""

    presses: Count = 0
    """If given, the action ends after this many presses, and the update is not made."""


class NewSample(_Action, frozen=True, tag="sample"):
    """Draws fresh points from the same source."""


class Reveal(_Action, frozen=True, tag="reveal"):
    """Uncovers the test set."""


class RunStudy(_Action, frozen=True, tag="study"):
    """Trains many runs on the stage's points and settings, while their pictures fill in."""

    plan: Options
    """`vary`, `folds`, `repeats`, `resamples` and `epochs`, as for `nnsim.study`."""


class LoadRun(_Action, frozen=True, tag="load"):
    """Puts one of the study's runs on the canvas, as a click on its picture does."""

    run: Count
    """From 1, in the order of the study's table."""


class Show(_Action, frozen=True, tag="show"):
    pass


Action = (
    Train
    | Change
    | Add
    | AssignWeights
    | NextMistake
    | Walk
    | NewSample
    | Reveal
    | RunStudy
    | LoadRun
    | Show
)


class Stage(LessonPart, frozen=True):
    title: Line
    text: Prose = ""
    question: Prose = ""
    options: Options = field(default_factory=dict)
    points: Clicks | None = None
    saved: Saved | None = None
    """A captured run, in place of options and points."""
    rival: Options | None = None
    """The settings, and perhaps the starting `weights`, in which a second run differs."""
    study: Options | None = None
    """The plan of a study that is finished before the stage shows."""
    view: View = View()
    controls: list[Line] | None = None
    """The settings to show, and "data" for the data panel. Without it, all are shown."""
    actions: Annotated[list[Action], Meta(max_length=50)] = field(default_factory=list)


class Lesson(LessonPart, frozen=True):
    format: int
    kind: Literal["lesson"]
    title: Line
    stages: Annotated[list[Stage], Meta(min_length=1, max_length=MAX_STAGES)]
    topic: Line = ""
    cover: Count = 1
    """The stage whose end is the lesson's picture in the gallery."""
