"""nnsim study"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from nnsim._errors import NnsimError
from nnsim._progress import Monitor
from nnsim.cli.outputs import Output, check_outputs
from nnsim.cli.shared import FILE, prepared, printing_results, run_options, warn
from nnsim.cli.terminal.interrupts import interrupt_stops
from nnsim.cli.terminal.progress import showing_progress
from nnsim.experiment.io.export import write_export
from nnsim.experiment.io.loading import is_experiment
from nnsim.teaching.numbers import counted


@click.command()
@partial(run_options, refused=("steps",))
@click.option(
    "--vary",
    nargs=2,
    multiple=True,
    metavar='NAME "A B C"',
    help="Try these values of a setting, or of points. Twice makes a grid.",
)
@click.option("--folds", metavar="K|all", help="Cross-validate on K folds. all leaves one out.")
@click.option("--repeats", metavar="N", help="Train from N seeds, on the same points.")
@click.option("--resamples", metavar="N", help="Train on N fresh draws, or bootstraps of a table.")
@click.option("--export", type=FILE, metavar="FILE.csv", help="Write a row for each run.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def study(source: Path | None, export: Path | None, as_json: bool, **options: Any) -> None:
    """Train many runs at once, and compare them.

    Each run trains from the start, for 200 epochs unless --epochs says otherwise.
    Ctrl-C stops the study, and still prints and exports the runs that are finished.
    """
    # Imported here, so that the other commands start no slower for it.
    from nnsim.experiment.io.studies import report
    from nnsim.experiment.io.studies.options import prepare_study
    from nnsim.viewmodels.studies.summary import study_summary

    if export and export.suffix.lower() != ".csv":
        raise NnsimError(f"A study is exported as a .csv file, unlike {export.name}.")
    check_outputs(source, options, *([Output("--export", export, "study")] if export else []))
    new_data = options["lesson"] is None and not (source and is_experiment(source))
    with showing_progress():
        planned, warnings = prepare_study(options, lambda rest: prepared(source, rest), new_data)
    warn(*warnings)
    monitor, failure = Monitor(), None
    with interrupt_stops(monitor):
        with showing_progress(monitor):
            result = planned.advanced()
        try:
            if export:
                write_export(export, report.runs_csv(result))
        except NnsimError as error:
            failure = error
    warn(report.divergence_warning(result))
    if failure:
        click.echo(f"Error: {failure}", err=True)
    if monitor.stop_requested:
        done = f"{result.finished_runs:,} of {counted(len(result.runs), 'run')}"
        click.echo(f"Interrupted with {done} finished.", err=True)
    with printing_results(monitor, failed=bool(failure)):
        if as_json:
            sys.stdout.writelines(report.json_pieces(result))
        click.echo("" if as_json else study_summary(result))
