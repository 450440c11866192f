"""The options of the command line and the Python API, and the run that they describe."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim._progress import not_stopped
from nnsim.data.from_arrays import points_from_arrays
from nnsim.data.generators import DATA_SETS, default_recipe, generate
from nnsim.data.messages import value_excerpt
from nnsim.data.points import TASKS, Points, Task
from nnsim.data.real import REAL_DATA, read_real, real_points
from nnsim.data.tables.from_table import points_from_table
from nnsim.data.tables.parse_options import DECIMALS, SEPARATORS, ParseOptions
from nnsim.data.tables.table import read_table
from nnsim.data.targets import ColumnOptions, class_values, one_against_rest
from nnsim.experiment import changes
from nnsim.experiment.config.presets import resolve
from nnsim.experiment.config.settings import CLASSIFIERS, SPECS, Settings
from nnsim.experiment.config.value_types import Choice, Kind, Number, Several, Text, parse
from nnsim.experiment.io.initial_weights import start_from
from nnsim.experiment.io.loading import is_experiment, load
from nnsim.experiment.playback import Goal, seek
from nnsim.experiment.work import Work

Source = Path | Work | Points | tuple[ArrayLike, ArrayLike] | None

DEFAULT_EPOCHS = 200

_COUNT = Number(0, 10**15, whole=True)
_NAMES = Several(Text(), limits.COLUMNS)
_OTHER_NAMES = {"dot": "point", "period": "point", "pipe": "bar", "spaces": "space"}


@dataclass(frozen=True)
class Option:
    kind: Kind | None
    help: str


@dataclass(frozen=True)
class _Mark:
    """A character, typed as it is or by its name."""

    names: Mapping[str, str]
    any_sign: bool = False

    @property
    def expects(self) -> str:
        return "one of " + ", ".join(self.names) + ", or the character itself"

    def parse(self, value: object) -> str:
        text = str(value).replace("\\t", "\t")
        mark = self.names.get(_OTHER_NAMES.get(name := text.lower(), name), text)
        sign = len(mark) == 1 and mark.isprintable() and not mark.isalnum() and mark != '"'
        if mark not in self.names.values() and not (self.any_sign and sign):
            raise ValueError(value)
        return mark


OPTIONS = {
    "dataset": Option(Choice((*DATA_SETS, *REAL_DATA)), "A built-in data set."),
    "points": Option(Number(1, limits.ROWS, whole=True), "How many points to generate."),
    "noise": Option(Number(0, 1000), "Noise in generated points; 1 is a spread of 2."),
    "coding": Option(Choice(("plus-minus", "zero-one")), "Whether a gate uses ±1 or 0/1."),
    "task": Option(Choice(TASKS), "By default, what the model and the target suggest."),
    "inputs": Option(_NAMES, "Input columns, by name or by number from 1."),
    "target": Option(_NAMES, "Target columns. By default, the last."),
    "sheet": Option(Text(), "A spreadsheet's sheet, by name or by number from 1."),
    "separator": Option(_Mark(SEPARATORS, True), f"Between columns: {', '.join(SEPARATORS)}."),
    "decimal": Option(
        _Mark(DECIMALS), "The decimal mark, point or comma, for a number like 1,234."
    ),
    "header": Option(Number(0, 10**7, whole=True), "The line that names the columns; 0 for none."),
    "positive_class": Option(Text(), "Set this class against all the rest."),
    "validation": Option(Number(0, 0.99), "The share of the points to hold out."),
    **{name: Option(spec.kind, spec.help) for name, spec in SPECS.items()},
    "init": Option(Choice(("random", "zero")), SPECS["init"].help),
    "weights": Option(None, "Start from a JSON list W[l][i][j], or from a .nnsim file."),
    "from_step": Option(_COUNT, "Rewind a saved run to this step first."),
    "epochs": Option(_COUNT, "How many more epochs to train."),
    "steps": Option(_COUNT, "How many more updates to make."),
}
_OF_GENERATED, _OF_TABLES = ("points", "noise", "coding"), ("inputs", "target")
OF_FILES = ("sheet", "separator", "decimal", "header")


@dataclass(frozen=True, eq=False)
class Job:
    """Work that is ready to train, and how far."""

    work: Work
    goal: Goal
    warnings: list[str]

    def trained(self) -> Work:
        """As far as the goal, or as far as it came before the user stopped it."""
        return self.work.advanced(self.goal, not_stopped)


def parsed(given: Mapping[str, object]) -> dict[str, Any]:
    """An option that is None counts as not given."""
    if unknown := [name for name in given if name not in OPTIONS]:
        raise NnsimError(
            f"There is no option “{value_excerpt(unknown[0])}”. Choose from {', '.join(OPTIONS)}."
        )
    return {
        name: parse(name, kind, value) if (kind := OPTIONS[name].kind) else value
        for name, value in given.items()
        if value is not None
    }


def parse_options_of(options: Mapping[str, Any]) -> ParseOptions:
    return ParseOptions(**{name: options.get(name) for name in OF_FILES})


def prepare(source: Source, given: Mapping[str, object], default_epochs: int = 0) -> Job:
    options = parsed(given)
    if not isinstance(source, Path) or is_experiment(source):
        _refuse(options, OF_FILES, "a table in a file")
    if (source is None) == ("dataset" not in options):
        raise NnsimError("Give one source of points: a table, a .nnsim file or a data set.")
    choices = {name: value for name, value in options.items() if name in SPECS}
    if isinstance(source, Path) and is_experiment(source):
        source = load(source)
    if isinstance(source, Work):
        work, warnings = _resumed(source, options, choices), [source.notice] * bool(source.notice)
    else:
        _refuse(options, ("from_step",), "a saved run")
        points, warnings = _points(source, options)
        if "weights" in options:
            work = Work(start_from(options["weights"], points, choices))
        else:
            work = Work(changes.new_run(points, **choices))
    warnings += _idle_choices(replace(work.run.settings, chosen=tuple(choices)))
    if "epochs" not in options and "steps" not in options:
        options["epochs"] = default_epochs
    goal, state = Goal(), work.leader.state
    if "steps" in options:
        goal = replace(goal, step=state.step + options["steps"])
    if "epochs" in options:
        goal = replace(goal, epoch=state.epoch + options["epochs"])
    return Job(work, goal, warnings)


def _idle_choices(settings: Settings) -> list[str]:
    """A warning for each chosen setting that the model does not use."""
    hint = (
        " Choose the gradient solver to train step by step."
        if not settings.rule.takes_steps
        else ""
    )
    return [
        f"{name.replace('_', '-')} has no effect on {settings.rule.words}.{hint}"
        for name in settings.chosen
        if SPECS[name].live and not SPECS[name].applies(settings)
    ]


def _refuse(options: Mapping[str, object], names: tuple[str, ...], needs: str) -> None:
    for name in names:
        if name in options:
            raise NnsimError(f"{name.replace('_', '-')} applies only to {needs}.")


def _points(
    source: Path | Points | tuple[ArrayLike, ArrayLike] | None, options: dict[str, Any]
) -> tuple[Points, list[str]]:
    classifies = options.get("model") in CLASSIFIERS or "positive_class" in options
    task = options.get("task", "classification" if classifies else None)
    if options.get("dataset") in DATA_SETS:
        _refuse(options, _OF_TABLES, "a table or real data")
        points, warnings = _generated(options, task), list[str]()
    else:
        _refuse(options, _OF_GENERATED, "a generated data set")
        column_options = ColumnOptions(task, options.get("inputs", ()), options.get("target", ()))
        if source is None:
            if "target" not in options:
                _require_classes(options["dataset"], real_points(options["dataset"]), task)
            points, warnings = read_real(options["dataset"], column_options)
        elif isinstance(source, Points):
            points, warnings = source, []
        elif isinstance(source, Path):
            points, warnings = points_from_table(
                read_table(source, parse_options_of(options)), column_options
            )
        else:
            points, warnings = points_from_arrays(*source, column_options)
    if "positive_class" in options:
        points = one_against_rest(points, options["positive_class"])
    if "validation" in options:
        points = points.split(options["validation"], options.get("seed", 0))
    return points, warnings


def _generated(options: dict[str, Any], task: Task | None) -> Points:
    name = options["dataset"]
    if DATA_SETS[name].is_gate:
        _refuse(options, ("points", "noise"), "clouds and curves; a gate has its four points")
    else:
        _refuse(options, ("coding",), "a logic gate")
    recipe = default_recipe(name, options.get("seed", 0))
    points = generate(
        replace(
            recipe,
            count=options.get("points", recipe.count),
            noise=options.get("noise", recipe.noise),
            zero_one=options.get("coding") == "zero-one",
        )
    )
    _require_classes(name, points, task)
    if task == "regression" and points.task == "classification":
        values = class_values(points.columns)[points.labels][:, None].astype(float)
        columns = replace(points.columns, classes=())
        return replace(points, columns=columns, y=values, recipe=None)
    return points


def _require_classes(name: str, points: Points, task: Task | None) -> None:
    if task == "classification" and points.task == "regression":
        raise NnsimError(
            f"“{name}” has values to fit, not classes. Choose linear, polynomial or mlp."
        )


def _resumed(work: Work, options: dict[str, Any], choices: dict[str, Any]) -> Work:
    fixed = (*_OF_GENERATED, *_OF_TABLES, "task", "positive_class")
    _refuse(options, fixed, "new data; a saved run has its points")
    if options.get("from_step", 0) > work.leader.end.step:
        raise NnsimError(
            f"from-step is past the end of this run, at step {work.leader.end.step:,}."
        )
    if "from_step" in options:
        work = work.moved(lambda run: seek(run, options["from_step"]))
    run = work.run
    if "validation" in options:
        run = changes.hold_out_share(run, options["validation"])
    if "weights" in options:
        earlier = {name: v for name, v in run.settings.choices().items() if name != "init"}
        run = start_from(options["weights"], run.newest.points, earlier | choices)
    elif choices.get("model", run.settings.model) != run.settings.model:
        run = changes.restart(run, settings=resolve(choices, run.newest.points))
    elif choices:
        run = changes.change_settings(run, **choices)
    return work.with_run(run)
