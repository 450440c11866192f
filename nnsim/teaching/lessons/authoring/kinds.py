"""The kinds of press. One entry in `KINDS` gives a kind its menu entry, its form and its checks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.config.value_types import Number, parse
from nnsim.experiment.run import Run
from nnsim.experiment.studies.study import Study
from nnsim.experiment.work import Work
from nnsim.learning.weights import layers_of
from nnsim.teaching.lessons import schema, staging
from nnsim.teaching.lessons.authoring import typed_values
from nnsim.teaching.lessons.authoring.study_plans import plan_text, read_plan
from nnsim.teaching.lessons.schema import Action
from nnsim.teaching.numbers import counted

A = TypeVar("A", bound=Action)

MAX_COUNT = 1_000_000


@dataclass(frozen=True)
class PressField(Generic[A]):
    """A part of an action that is typed. Each function gets the run as it is before the press."""

    label: str
    tip: str
    text: Callable[[A, Run], str]
    read: Callable[[A, Run, str], A]
    """The action with the typed text put in. Raises NnsimError if it cannot be read."""
    lines: int = 1


@dataclass(frozen=True)
class PressKind(Generic[A]):
    action: type[A]
    title: str
    tip: str
    new: Callable[[Run], A]
    summary: Callable[[A], str] | None = None
    """For the list of presses. Without it, the title serves."""
    fields: tuple[PressField[A], ...] = ()
    has_settings: bool = False
    """Whether the action has `settings`, which get a list of names and values."""
    obstacle: Callable[[A, Run], str] = lambda action, run: ""
    """Why it cannot be played on this run, beyond whatever playing it would raise."""
    rehearse: Callable[[Work, A], Work] = staging.apply_action
    """Plays it to check the stage. A slow kind does only what later presses depend on."""


def number_field(key: str, label: str, tip: str, kind: Number, **more: Any) -> PressField[Any]:
    """An empty field means 0, where that is allowed. `more` is also set by any other number."""

    def read(action: Any, run: Run, text: str) -> Any:
        value = parse(label, kind, text.strip() or "0")
        return replace(action, **{key: value}, **(more if value else {}))

    def text(action: Any, run: Run) -> str:
        return f"{getattr(action, key):.10g}" if getattr(action, key) else ""

    return PressField(label, tip, text, read)


def _plan_field(name: str, label: str, tip: str, lines: int = 1) -> PressField[schema.RunStudy]:
    return PressField(
        label,
        tip,
        lambda action, run: plan_text(action.plan, name),
        lambda action, run, text: replace(action, plan=read_plan(action.plan, name, text)),
        lines,
    )


def _skipped(work: Work, action: Action) -> Work:
    return work


def _with_untrained_study(work: Work, action: schema.RunStudy) -> Work:
    return work.with_study(Study.of(work.run, staging.study_plan(action.plan)))


def _training_summary(action: schema.Train) -> str:
    if action.steps:
        return f"Train {counted(action.steps, 'step')}"
    return f"Train {counted(action.epochs, 'epoch')}" if action.epochs else "Find the best fit"


def _training_obstacle(action: schema.Train, run: Run) -> str:
    if not run.problem.training_count:
        return "There are no points to train on."
    idle = run.settings.rule.takes_steps and not (action.epochs or action.steps)
    return "It trains nothing. Give it epochs or steps." * idle


def _new_change(run: Run) -> schema.Change:
    name = "learning_rate" if run.settings.rule.takes_steps else "degree"
    return schema.Change({name: getattr(run.settings, name)})


def _change_summary(action: schema.Change) -> str:
    labels = [SPECS[name].label if name in SPECS else name for name in action.settings]
    match list(action.settings.values()):
        case [str() | int() | float() as value] if not isinstance(value, bool):
            return f"{labels[0]} → {f'{value:g}' if isinstance(value, float) else value}"
    return f"Set {', '.join(labels) or 'nothing'}"


def _new_point(run: Run) -> schema.Add:
    points = run.points
    middle = points.x.mean(axis=0).tolist() if len(points) else [0.0] * points.x.shape[1]
    return schema.Add([[float(f"{value:.2g}") for value in middle]], [1.0])


def _read_points(action: schema.Add, run: Run, text: str) -> schema.Add:
    x, y = typed_values.read_points(text, action, run.points.columns)
    return replace(action, x=x, y=y)


def weights_of(run: Run) -> schema.AssignWeights:
    layers = layers_of(run.state.weights, run.problem.shape)
    return schema.AssignWeights([layer.tolist() for layer in layers])


def _read_weights(action: schema.AssignWeights, run: Run, text: str) -> schema.AssignWeights:
    return replace(action, weights=typed_values.read_weights(text, action.weights))


def _correction_obstacle(action: schema.NextMistake, run: Run) -> str:
    if not run.settings.rule.corrects_mistakes:
        return "Only a perceptron makes corrections."
    return "There are no points to train on." * (not run.problem.training_count)


def _walk_obstacle(action: schema.Walk, run: Run) -> str:
    if not run.settings.rule.takes_steps:
        return "An exact fit has no updates for the debugger to walk through."
    return "There are no points to train on." * (not run.problem.training_count)


_COUNT = Number(0, MAX_COUNT, whole=True)

KINDS: tuple[PressKind[Any], ...] = (
    PressKind(
        schema.Train,
        "Train",
        "Train for some epochs or steps, or find the exact fit.",
        lambda run: schema.Train(epochs=50 * run.settings.rule.takes_steps),
        _training_summary,
        (
            number_field("epochs", "Epochs", "Passes over the points.", _COUNT, steps=0),
            number_field("steps", "Or steps", "Single updates of the weights.", _COUNT, epochs=0),
            number_field("speed", "Speed", "Steps a second.", Number(0, 1e6, above=True)),
        ),
        obstacle=_training_obstacle,
        rehearse=_skipped,
    ),
    PressKind(
        schema.Change,
        "Change settings",
        "Change the rate, the model or any other setting.",
        _new_change,
        _change_summary,
        has_settings=True,
    ),
    PressKind(
        schema.Add,
        "Add points",
        "Add points, as if they were clicked.",
        _new_point,
        lambda action: f"Add {counted(len(action.x), 'point')}",
        (
            PressField(
                "Points",
                "A line for each point: its inputs, then its class or target.",
                lambda action, run: typed_values.points_text(action, run.points.columns),
                _read_points,
                lines=2,
            ),
        ),
    ),
    PressKind(
        schema.AssignWeights,
        "Set the weights",
        "Set every weight, as if by hand.",
        weights_of,
        fields=(
            PressField(
                "Weights",
                "A line for each neuron: its bias, then its weights. An empty line parts layers.",
                lambda action, run: typed_values.weights_text(action.weights),
                _read_weights,
                lines=4,
            ),
        ),
    ),
    PressKind(
        schema.NextMistake,
        "Next correction",
        "Go to the perceptron's next mistake, and correct it.",
        lambda run: schema.NextMistake(),
        obstacle=_correction_obstacle,
        rehearse=_skipped,
    ),
    PressKind(
        schema.Walk,
        "Walk the debugger",
        "Step through one update in the debugger, with a press for each of its steps.",
        lambda run: schema.Walk(),
        lambda action: (
            f"Debugger, {counted(action.presses, 'step')}" if action.presses else "Walk an update"
        ),
        (
            number_field(
                "presses",
                "Stop after",
                "So many of its steps. Empty walks the whole update.",
                _COUNT,
            ),
        ),
        obstacle=_walk_obstacle,
        rehearse=_skipped,
    ),
    PressKind(
        schema.NewSample,
        "New sample",
        "Draw fresh points from the same source, and keep the model.",
        lambda run: schema.NewSample(),
    ),
    PressKind(
        schema.Reveal,
        "Reveal the test set",
        "Uncover the test points and their score.",
        lambda run: schema.Reveal(),
    ),
    PressKind(
        schema.RunStudy,
        "Run a study",
        "Train many runs: with several values of a setting, or over folds, repeats or resamples.",
        lambda run: schema.RunStudy({"folds": 5}),
        fields=(
            _plan_field("folds", "Folds", "For cross-validation: a number, or all."),
            _plan_field("repeats", "Repeats", "Starts from so many sets of random weights."),
            _plan_field("resamples", "Samples", "Fresh samples, for bias and variance."),
            _plan_field("epochs", "Epochs", "For each run. Empty means 200."),
            _plan_field("vary", "Vary", "Up to two settings to vary, as in “degree: 1 2 3”.", 2),
        ),
        rehearse=_with_untrained_study,
    ),
    PressKind(
        schema.LoadRun,
        "Load a study's run",
        "Put one of the study's runs on the canvas.",
        lambda run: schema.LoadRun(1),
        lambda action: f"Load run {action.run}",
        (number_field("run", "Run", "Its number in the study's table, from 1.", _COUNT),),
    ),
    PressKind(
        schema.Show,
        "Switch view or answer",
        "Only change the views or the words.",
        lambda run: schema.Show(),
        lambda action: "Switch view" if action.view else "Answer" if action.say else "New words",
    ),
)


def kind_of(action: Action) -> PressKind[Any]:
    return next(kind for kind in KINDS if isinstance(action, kind.action))


def summary_of(action: Action) -> str:
    kind = kind_of(action)
    return kind.summary(action) if kind.summary else kind.title
