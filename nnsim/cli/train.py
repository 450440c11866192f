"""nnsim train"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from nnsim._errors import NnsimError
from nnsim.cli.shared import DIVERGED, FILE, run_options, trained
from nnsim.data.cells import listed
from nnsim.experiment import saving
from nnsim.experiment.export import exporter, write_export
from nnsim.experiment.loading import SUFFIX, is_experiment
from nnsim.experiment.options import DEFAULT_EPOCHS
from nnsim.experiment.report import figures
from nnsim.experiment.run import Run
from nnsim.learning.weights import shape_name
from nnsim.teaching.formula import formulas
from nnsim.teaching.numbers import counted, significant
from nnsim.teaching.status import fit_sentence


@click.command()
@run_options
@click.option("--save", type=FILE, metavar="FILE.nnsim", help="Save the run.")
@click.option(
    "--export",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="Write the weights (.json), a numpy script (.py) or the loss history (.csv).",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def train(
    source: Path | None, save: Path | None, export: tuple[Path, ...], as_json: bool, **options: Any
) -> None:
    """Train on a table, a saved run or a data set.

    Trains for 200 epochs unless --epochs or --steps says otherwise.
    """
    if save and not is_experiment(save):
        raise NnsimError(f"The name of a saved run must end in {SUFFIX}, unlike {save.name}.")
    exporters = {path: exporter(path) for path in export}
    for path in filter(None, (save, *export)):
        if not path.absolute().parent.is_dir():
            raise NnsimError(f"Cannot save {path}: there is no such folder.")
    for path in export:
        if source and source.exists() and path.exists() and path.samefile(source):
            raise NnsimError(f"Exporting to {path} would overwrite the table. Choose another name.")
    work = trained(source, options, DEFAULT_EPOCHS)
    click.echo(json.dumps(figures(work.run)) if as_json else _summary(work.run))
    if save:
        saving.save(work, save)
    for path, text_of in exporters.items():
        write_export(path, text_of(work.run))
    if work.run.status == "diverged":
        sys.exit(DIVERGED)


def _summary(run: Run) -> str:
    points, state, shape = run.points, run.state, shape_name(run.problem.shape)
    progress = f"{run.status} after {counted(state.epoch, 'epoch')}, {counted(state.step, 'step')}"
    solved = run.settings.rule == "exact" and run.status == "converged"
    rows = {
        "Model": f"{run.settings.model} {shape}, for {points.task}",
        "Data": f"{counted(len(points), 'point')}; {listed(points.columns.inputs)} "
        f"→ {listed(points.columns.targets)}",
        "Status": "converged, by exact least squares" if solved else progress,
    }
    if written := formulas(run, digits=6):
        rows["Formula"] = written[1].replace("\u202f", " ")
    for name, score in (("Training", run.scores.training), ("Held out", run.scores.held_out)):
        if score:
            accuracy = "" if score.accuracy is None else f", accuracy {score.accuracy:.1%}"
            rows[name] = f"loss {significant(score.loss, 4)}{accuracy}"
    return "\n".join([*(f"{name:<9} {text}" for name, text in rows.items()), fit_sentence(run)])
