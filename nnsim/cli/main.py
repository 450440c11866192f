"""The nnsim command. With no subcommand it opens the window."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from nnsim._errors import NnsimError
from nnsim._progress import Stopped
from nnsim._version import __version__
from nnsim.cli.notation import window_notation_option
from nnsim.cli.shared import (
    BAD_INPUT,
    chosen_stage,
    names_source,
    prepared,
    print_warnings,
    run_options,
    trained,
    warn,
    with_link_notice,
)
from nnsim.cli.terminal.interrupts import INTERRUPTED, interrupt_exits
from nnsim.cli.terminal.streams import guard_streams
from nnsim.experiment.io.loading import is_experiment
from nnsim.learning.blas import one_thread
from nnsim.teaching.books.book import Book
from nnsim.teaching.lessons.library import built_in
from nnsim.ui.app import launch
from nnsim.ui.qt import requirements

# With seed 0, the loss on the circle is flat for thirty epochs, so Play would seem to do nothing.
_WELCOME_SEED = "3"
# Each is a function in the module of its name, which is imported only when it is needed.
_IN_OWN_MODULES = ("train", "study", "explain", "check", "homework", "mark", "predict", "render")


@contextmanager
def _errors_as_exit_status() -> Iterator[None]:
    try:
        yield
    except NnsimError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(BAD_INPUT)
    except (KeyboardInterrupt, Stopped):
        click.echo("Interrupted.", err=True)
        sys.exit(INTERRUPTED)


class _CommandGroup(click.Group):
    """Makes `open` the default command, and turns errors into messages and exit statuses."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *_IN_OWN_MODULES})

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in _IN_OWN_MODULES:
            self.add_command(getattr(import_module(f"nnsim.cli.{name}"), name))
        return super().get_command(ctx, name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.list_commands(ctx), "--help", "-h", "--version"):
            args = ["open", *args]
        with _errors_as_exit_status():  # --help and --version print from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _errors_as_exit_status(), one_thread():
            return super().invoke(ctx)


@click.group(cls=_CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="nnsim")
def commands() -> None:
    """A simulator for teaching machine learning, from fitting a line to backpropagation.

    \b
    nnsim                   open the window
    nnsim FILE              open it on a saved run or a table
    nnsim "LINK"            open it on a TensorFlow Playground link
    nnsim --dataset NAME    open it on a built-in data set
    nnsim --lesson NAME     open it on a lesson
    """


@commands.command("open")
@run_options
@window_notation_option
def open_window(source: Path | None, book: Book | None, **options: Any) -> None:
    """Open the window. The word "open" may be left out."""
    if not names_source(source, options):
        options |= {"dataset": "circle", "seed": options["seed"] or _WELCOME_SEED}
    no_options = all(value is None for value in options.values())
    stage = chosen_stage(source, options)
    saved_at = source if source and is_experiment(source) and no_options and not stage else None
    job = prepared(source, options)
    work = trained(job)
    if stage:  # a lesson chose its own points, and its words say what is wrong with its run
        warn(*job.warnings)
    else:
        print_warnings(job, work.run)
    work = with_link_notice(work, options)
    if launch.open_window(work, saved_at, stage, source if stage else None, book):
        sys.exit(INTERRUPTED)


@commands.command()
@click.option("--json", "as_json", is_flag=True, help="Print a list of names and titles as JSON.")
def lessons(as_json: bool) -> None:
    """List the built-in lessons."""
    titles = {name: lesson.title for name, lesson in built_in().items()}
    if as_json:
        click.echo(json.dumps([{"name": name, "title": title} for name, title in titles.items()]))
    else:
        click.echo("\n".join(f"{name:<24} {title}" for name, title in titles.items()))


@commands.command()
def selftest() -> None:
    """Check this installation: open the window, train, draw, save and reopen."""
    requirements.require_qt(offscreen_will_do=True)
    with interrupt_exits():
        from nnsim.ui.app.selftest.runner import run_selftest

        sys.exit(0 if run_selftest(click.echo) else 1)


def main() -> None:
    guard_streams()
    commands(prog_name="nnsim")
