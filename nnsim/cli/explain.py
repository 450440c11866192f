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
    chosen_update,
    note_scaling,
    print_warnings,
    run_options,
)
from nnsim.experiment.config.value_types import Number, parse
from nnsim.teaching.worked.printing import as_text
from nnsim.teaching.worked.update import update_figures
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
    job, update = chosen_update(source, options, point)
    run = update.run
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
