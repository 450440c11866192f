"""What the commands share: the options that describe a run, and training with a progress bar."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import click

from nnsim._errors import NnsimError
from nnsim.experiment.cautions import thin_data
from nnsim.experiment.kinds import Choice, Flag, Number, Several, parse
from nnsim.experiment.options import OPTIONS, Job, prepare
from nnsim.experiment.state import State
from nnsim.experiment.work import Work
from nnsim.teaching.diagnoses import diagnose
from nnsim.teaching.lessons import library
from nnsim.teaching.lessons.schema import Lesson
from nnsim.teaching.lessons.staging import set_stage, stage_of

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(path_type=Path, readable=False)
BAD_INPUT, DIVERGED = 2, 3

_QUIET_SECONDS = 0.5
_BAR_LENGTH = 1000


def run_options(command: Command) -> Command:
    """Adds SOURCE and every option that `prepare` takes. Values stay text, for it to read."""
    for name, option in reversed(OPTIONS.items()):
        kind, flag = option.kind, f"--{name.replace('_', '-')}"
        item = kind.item if isinstance(kind, Several) else kind
        names = f" [{', '.join(item.options)}]" if isinstance(item, Choice) else ""
        metavar = {Choice: "NAME", Several: "LIST", type(None): "FILE"}.get(type(kind), "VALUE")
        style: dict[str, Any] = (
            {"is_flag": True} if isinstance(kind, Flag) else {"metavar": metavar}
        )
        click.option(flag, default=None, help=option.help + names, **style)(command)
    click.option("--stage", metavar="N", help="A lesson's stage, from 1.")(command)
    click.option("--lesson", metavar="NAME", help="A built-in lesson. See nnsim lessons.")(command)
    return click.argument("source", required=False, type=FILE)(command)


def warn(*messages: str | None) -> None:
    for message in filter(None, messages):
        click.echo(f"Warning: {message}", err=True)


def chosen_stage(source: Path | None, options: dict[str, Any]) -> tuple[Lesson, int] | None:
    """The lesson and stage that the command names, by name or as a file, if it names one."""
    if options["lesson"] is not None and (source or options["dataset"]):
        raise NnsimError(
            "Give one source of points: a table, a .nnsim file, a data set or a lesson."
        )
    if options["lesson"] is not None:
        lesson = library.named(options["lesson"])
    elif source and library.is_lesson(source):
        lesson = library.read_lesson(source)
    elif options["stage"] is not None:
        raise NnsimError("stage applies only to a lesson.")
    else:
        return None
    return lesson, parse("stage", Number(1, len(lesson.stages), whole=True), options["stage"] or 1)


def job_for(source: Path | None, options: dict[str, Any], default_epochs: int = 0) -> Job:
    stage, rest = chosen_stage(source, options), {k: v for k, v in options.items() if k in OPTIONS}
    return prepare(set_stage(stage_of(*stage)) if stage else source, rest, default_epochs)


def trained(source: Path | None, options: dict[str, Any], default_epochs: int = 0) -> Work:
    job = job_for(source, options, default_epochs)
    warn(*job.warnings)
    work = _with_progress(job) if sys.stderr.isatty() else job.trained()
    warn(thin_data(work.run))
    if diagnosis := diagnose(work.run):
        click.echo(diagnosis.sentence, err=True)
    return work


def _with_progress(job: Job) -> Work:
    first, goal = job.work.run.state, job.goal
    each_epoch = job.work.run.problem.steps_an_epoch
    total = max(1, min(goal.step - first.step, (goal.epoch - first.epoch) * each_epoch))
    bar = click.progressbar(length=_BAR_LENGTH, label="Training", file=sys.stderr)
    appears = time.monotonic() + _QUIET_SECONDS
    with ExitStack() as stack:

        def on_progress(state: State) -> None:
            if not bar.entered and time.monotonic() > appears:
                stack.enter_context(bar)
            done = _BAR_LENGTH * (state.step - first.step) // total
            if bar.entered and done > bar.pos:
                bar.update(done - bar.pos)

        return job.trained(on_progress)
