"""nnsim explain"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from nnsim._errors import NnsimError
from nnsim.cli.outputs import Output, check_outputs
from nnsim.cli.shared import (
    DIVERGED,
    FILE,
    note_scaling,
    prepared,
    print_warnings,
    run_options,
    trained,
)
from nnsim.experiment.config.value_types import Number, parse
from nnsim.teaching.worked.printing import as_text
from nnsim.teaching.worked.update import next_update, update_figures
from nnsim.teaching.worked.worksheet import Worksheet
from nnsim.ui.files.worksheet_file import check_worksheet_name, save_worksheet


@click.command()
@run_options
@click.option("--point", metavar="N", help="Work out an update on this point alone, from 1.")
@click.option("--decimals", metavar="N", default="3", help="How many decimals results have.")
@click.option("--json", "as_json", is_flag=True, help="Print the numbers as one JSON object.")
@click.option("--output", type=FILE, metavar="FILE.pdf|.tex|.md", help="Write a worksheet.")
def explain(
    source: Path | None,
    point: str | None,
    decimals: str,
    as_json: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Work out the update that training makes next."""
    if as_json and output:
        raise NnsimError("Give either json or output, not both.")
    if output:
        check_worksheet_name(output)
        check_outputs(source, options, Output("--output", output, "worksheet"))
    places = parse("decimals", Number(0, 12, whole=True), decimals)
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
    update = next_update(run, chosen)
    if output:
        save_worksheet(Worksheet(update, places), output)
    print_warnings(job, run)
    note_scaling(run)
    if not output:
        click.echo(
            json.dumps(update_figures(update)) if as_json else as_text(Worksheet(update, places))
        )
    if run.status == "diverged":
        sys.exit(DIVERGED)
