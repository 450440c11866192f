"""What the commands share: the options that describe a run, training, and warnings."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from nnsim._errors import NnsimError
from nnsim._progress import Monitor
from nnsim.cli.terminal.interrupts import INTERRUPTED
from nnsim.cli.terminal.progress import showing_progress
from nnsim.experiment.config.value_types import Choice, Flag, Number, Several, parse
from nnsim.experiment.io.options import OPTIONS, Job, prepare
from nnsim.experiment.io.playground.like_experiment import prepare_link
from nnsim.experiment.io.playground.link_text import link_in_source
from nnsim.experiment.io.point_sources import MORE_FILES
from nnsim.experiment.io.report import unscored_test_warning
from nnsim.experiment.run import Run
from nnsim.experiment.work import Work
from nnsim.teaching.diagnostics.data_warnings import data_warning
from nnsim.teaching.diagnostics.diagnoses import diagnose
from nnsim.teaching.lessons import library
from nnsim.teaching.lessons.schema import Lesson
from nnsim.teaching.lessons.staging import load_stage, stage_of
from nnsim.teaching.worked.update import Update, next_update
from nnsim.viewmodels.panels.summaries import scaling_description

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(path_type=Path, readable=False)
BAD_INPUT, DIVERGED = 2, 3
_UNQUOTED_LINK = "The link has only one setting. Put it in quotes, or the shell cuts it at the &."


def run_options(command: Command, refused: Collection[str] = ()) -> Command:
    """Adds SOURCE and every option that `prepare` takes. Values stay text, and it parses them.

    The help leaves out those that the command has `refused`. It gets them still, to say why.
    """
    for name, option in reversed(OPTIONS.items()):
        kind, flag = option.kind, f"--{name.replace('_', '-')}"
        item = kind.item if isinstance(kind, Several) else kind
        names = f" [{', '.join(item.options)}]" if isinstance(item, Choice) else ""
        metavar = {Choice: "NAME", Several: "LIST", type(None): "FILE"}.get(type(kind), "VALUE")
        metavar = "TABLE" if name in MORE_FILES else metavar
        style: dict[str, Any] = (
            {"is_flag": True} if isinstance(kind, Flag) else {"metavar": metavar}
        )
        style["hidden"] = name in refused
        click.option(flag, default=None, help=option.help + names, **style)(command)
    click.option("--stage", metavar="N", help="A lesson's stage, from 1.")(command)
    click.option("--lesson", metavar="NAME", help="A built-in lesson. See nnsim lessons.")(command)
    return click.argument("source", required=False, callback=_file_or_link)(command)


def _file_or_link(context: click.Context, _: click.Parameter, text: str | None) -> Path | None:
    """A link is no path, so a command gets it as the option `link`, with None for its source."""
    link = context.params["link"] = link_in_source(text)
    return None if link or text is None else Path(text)


def names_source(source: Path | None, options: dict[str, Any]) -> bool:
    """Whether the command was given a file, a link, a data set or a lesson."""
    named = source, options["link"], options["dataset"], options["lesson"]
    return any(each is not None for each in named)


def with_link_notice(work: Work, options: dict[str, Any]) -> Work:
    """For the window, where the terminal's warnings are out of sight."""
    link = options["link"]
    return replace(work, notice=" ".join(link.notices)) if link else work


def warn(*messages: str | None) -> None:
    for message in filter(None, messages):
        click.echo(f"Warning: {message}", err=True)


def chosen_stage(source: Path | None, options: dict[str, Any]) -> tuple[Lesson, int] | None:
    """The lesson and stage that the command names, by name or as a file, if it names one."""
    if options["lesson"] is not None and (source or options["link"] or options["dataset"]):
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


def prepared(source: Path | None, options: dict[str, Any], default_epochs: int = 0) -> Job:
    """Reads the source, which may take long: a large table, a rewind or an exact fit."""
    with showing_progress():
        stage = chosen_stage(source, options)
        rest = {name: value for name, value in options.items() if name in OPTIONS}
        if link := options["link"]:
            job = prepare_link(link, rest, default_epochs)
            job.warnings.extend([_UNQUOTED_LINK] * (len(link.keys) == 1))
            return job
        start = load_stage(stage_of(*stage)) if stage else source
        return prepare(start, rest, default_epochs, may_read_tables=True)


def trained(job: Job) -> Work:
    """Trains to the job's goal. Ctrl-C aborts, so use it where a partial result is useless."""
    with showing_progress():
        return job.trained()


def chosen_update(
    source: Path | None, options: dict[str, Any], point: str | None
) -> tuple[Job, Update]:
    """The update that training makes next, or else one on the point with that number alone."""
    job = prepared(source, options)
    if options["solver"] is None and not job.work.run.settings.rule.takes_steps:
        job = prepared(source, options | {"solver": "gradient"})
        job.warnings.insert(
            0, "Exact least squares makes no updates, so this is a step of gradient descent."
        )
    run, chosen = trained(job).run, None
    if point is not None:
        number = parse("point", Number(1, len(run.points), whole=True), point)
        chosen = int(run.points.ids[number - 1])
    return job, next_update(run, chosen)


def print_warnings(job: Job, run: Run) -> None:
    """Warnings and any diagnosis. A command prints them once its files are written."""
    warn(*job.warnings, data_warning(run), unscored_test_warning(run))
    if diagnosis := diagnose(run):
        click.echo(diagnosis.sentence, err=True)


def note_scaling(run: Run) -> None:
    """Tells a user who did not ask for scaling that it is on, where the output does not."""
    if (text := scaling_description(run)) and "scale" not in run.settings.chosen:
        click.echo(f"Note: scaling is {text}", err=True)


@contextmanager
def printing_results(monitor: Monitor, failed: bool) -> Iterator[None]:
    """Afterwards, exits with the status of a file that could not be written, or of Ctrl-C."""
    try:
        yield
    except BrokenPipeError:
        if not (monitor.stop_requested or failed):  # Ctrl-C also ends the rest of a pipeline
            raise
    if failed:
        sys.exit(BAD_INPUT)
    if monitor.stop_requested:
        sys.exit(INTERRUPTED)
