"""From a stage of a lesson to its run, and what each action does to that run."""

from dataclasses import replace

from nnsim._errors import NnsimError
from nnsim._progress import raise_if_stopped
from nnsim.data.points import SIGNED_CLASSES, Columns, Points, numbered_inputs, numbered_targets
from nnsim.experiment import changes, playback
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.edits import RemovePoints
from nnsim.experiment.io import loading, saving
from nnsim.experiment.io.initial_weights import layout_advice, parse_weights
from nnsim.experiment.io.options import prepare
from nnsim.experiment.io.schema import Saved
from nnsim.experiment.playback import Goal
from nnsim.experiment.run import Run
from nnsim.experiment.studies.plan import PLAN_OPTIONS, StudyPlan
from nnsim.experiment.studies.study import Study
from nnsim.experiment.training.stepper import KeepGoing
from nnsim.experiment.work import Work
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import flatten, shape_name
from nnsim.teaching.lessons import schema
from nnsim.teaching.lessons.schema import Action, Clicks, Lesson, Options, Stage

_MAX_PREPARATION = 100_000
"""Steps that a stage may train before it shows, so that every stage opens quickly."""
_NO_FILES = "A lesson gives its weights as numbers. It cannot load them from a file."


def stage_of(lesson: Lesson, number: int) -> Stage:
    if not 1 <= number <= len(lesson.stages):
        raise NnsimError(
            f"stage must be from 1 to {len(lesson.stages)} in this lesson, not {number}."
        )
    return lesson.stages[number - 1]


def load_stage(stage: Stage, keep_going: KeepGoing = raise_if_stopped) -> Work:
    if stage.saved:
        with loading.checking("This stage"):
            return loading.work_from(stage.saved)
    if not isinstance(stage.options.get("weights", []), list):
        raise NnsimError(_NO_FILES)
    job = prepare(_points(stage.points) if stage.points else None, stage.options)
    work = job.work
    if stage.rival is not None:
        settings = {name: value for name, value in stage.rival.items() if name != "weights"}
        rival = changes.change_settings(work.run, **_settings(settings))
        if "weights" in stage.rival:
            rival = changes.set_weights(rival, _weights(stage.rival["weights"], rival))
        work = replace(work, rival=rival).with_run(changes.restart(work.run))
    work = work.advanced(replace(job.goal, step=min(job.goal.step, _MAX_PREPARATION)), keep_going)
    return work if stage.study is None else _with_study(work, stage.study, keep_going)


def capture_work(work: Work) -> Saved:
    """What a stage holds of the work on screen. A lesson is shared, so points that are not on
    screen are left out: the other task's, and those of a study that was made on other data."""
    if work.study and work.study.mismatch(work.run) == "data":
        work = work.with_study(None)
    return saving.saved_work(replace(work, spare=None))


def erased_points(run: Run) -> int:
    """How many points are not on screen, yet saved with the run so that it can be replayed."""
    log = run.experiment.log
    erased = {
        i for entry in log if isinstance(entry.change, RemovePoints) for i in entry.change.ids
    }
    return len(erased.difference(run.points.ids.tolist()))


def goal_of(action: schema.Train, run: Run) -> Goal:
    if action.steps or not run.settings.rule.takes_steps:
        return Goal(run.state.step + max(1, action.steps))
    return Goal(epoch=run.state.epoch + action.epochs)


def apply_action(work: Work, action: Action, keep_going: KeepGoing = raise_if_stopped) -> Work:
    """The work after an action, without the animation that the window gives it."""
    if isinstance(action, schema.Train):
        return work.advanced(goal_of(action, work.leader), keep_going)
    if isinstance(action, schema.Change):
        return work.with_run(changes.change_settings(work.run, **_settings(action.settings)))
    if isinstance(action, schema.Add):
        return work.with_run(
            changes.add_points(work.run, *_checked(action, work.run.points.columns))
        )
    if isinstance(action, schema.AssignWeights):
        return work.with_run(changes.set_weights(work.run, _weights(action.weights, work.run)))
    if isinstance(action, schema.RunStudy):
        return _with_study(work, action.plan, keep_going)
    if isinstance(action, schema.LoadRun):
        if work.study is None or not 1 <= action.run <= len(work.study.runs):
            raise NnsimError(f"This stage has no study with a run {action.run}.")
        return work.with_study_run(action.run - 1)
    if isinstance(action, schema.NewSample):
        return work.with_run(changes.new_sample(work.run))
    if isinstance(action, schema.Reveal):
        return work.with_test_revealed()
    if isinstance(action, schema.NextMistake):
        return work.moved(playback.to_next_correction)
    if isinstance(action, schema.Walk) and not action.presses:
        return work.advanced(Goal(work.leader.state.step + 1))
    return work


def played_out(stage: Stage) -> list[Work]:
    """The work at the start of the stage, and after each of its actions."""
    works = [load_stage(stage)]
    for action in stage.actions:
        works.append(apply_action(works[-1], action))
    return works


def study_plan(options: Options) -> StudyPlan:
    if unknown := [name for name in options if name not in PLAN_OPTIONS]:
        raise NnsimError(f"A study's plan has no “{unknown[0][:60]}”.")
    return StudyPlan.of(**options)


def _with_study(work: Work, plan: Options, keep_going: KeepGoing) -> Work:
    study = Study.of(work.run, study_plan(plan)).advanced(keep_going)
    keep_going()  # a study returns what it has when it is stopped, but a stage needs all of it
    return work.with_study(study)


def _settings(options: Options) -> Options:
    if unknown := [name for name in options if name not in SPECS]:
        raise NnsimError(f"There is no setting “{unknown[0][:60]}”.")
    if options.get("init") == "given":
        raise NnsimError("init must be random or zero.")
    return options


def _weights(given: object, run: Run) -> Floats:
    if not isinstance(given, list):
        raise NnsimError(_NO_FILES)
    parsed = parse_weights(given)
    if parsed.shape != run.problem.shape:
        shape = shape_name(run.problem.shape)
        advice = layout_advice(given, lambda found: found == run.problem.shape)
        raise NnsimError(f"The lesson's weights do not fit this {shape} network.{advice}")
    return flatten(parsed.layers)


def _targets(points: Clicks | schema.Add) -> list[list[float]]:
    return [y if isinstance(y, list) else [y] for y in points.y]


def _checked(
    points: Clicks | schema.Add, columns: Columns
) -> tuple[list[list[float]], list[list[float]]]:
    x, y = points.x, _targets(points)
    widths = {(len(inputs), len(targets)) for inputs, targets in zip(x, y, strict=False)}
    wanted = len(columns.inputs), len(columns.targets)
    if len(x) != len(y) or 0 in wanted or widths - {wanted}:
        raise NnsimError("Each of a lesson's points needs the same inputs and targets.")
    return x, y


def _points(clicks: Clicks) -> Points:
    columns, y = Columns(numbered_inputs(len(clicks.x[0]) if clicks.x else 2)), _targets(clicks)
    if clicks.task == "classification":
        highest = max([1, *(label for row in y for label in row)])
        count = int(min(highest, changes.CANVAS_CLASSES - 1)) + 1
        classes = SIGNED_CLASSES if count == 2 else tuple(str(n + 1) for n in range(count))
        columns = replace(columns, classes=classes)
    elif y and len(y[0]) > 1:
        columns = replace(columns, targets=numbered_targets(len(y[0])))
    return Points.of(columns, *_checked(clicks, columns))
