"""nnsim render"""

import re
import sys
from pathlib import Path
from typing import Any

import click

from nnsim._errors import NnsimError
from nnsim.cli.interrupts import interrupt_exits
from nnsim.cli.outputs import Output, check_outputs
from nnsim.cli.progress import showing_progress
from nnsim.cli.shared import (
    DIVERGED,
    FILE,
    chosen_stage,
    prepared,
    print_remarks,
    run_options,
    trained,
)
from nnsim.data.files import write_atomically
from nnsim.ui.qt.requirements import require_qt_without_display

_KINDS = (".png", ".svg", ".pdf", ".gif")
_SMALLEST, _LARGEST, _LARGEST_ANIMATED = 50, 8000, 2000


@click.command()
@run_options
@click.option(
    "--view",
    default="window",
    metavar="NAME",
    help="window, canvas, network, loss, weights, or another tab.",
)
@click.option("--size", metavar="WxH", help="In pixels, such as 1280x720.")
@click.option(
    "--output", type=FILE, required=True, metavar="FILE.png|.svg|.pdf|.gif", help="Where to draw."
)
def render(source: Path | None, view: str, size: str | None, output: Path, **options: Any) -> None:
    """Draw a view into a file. It needs no display."""
    suffix = output.suffix.lower()
    if suffix not in _KINDS:
        raise NnsimError(
            f"The name of a figure must end in {', '.join(_KINDS)}, unlike {output.name}."
        )
    pixels = _read_size(size, _LARGEST_ANIMATED if suffix == ".gif" else _LARGEST) if size else None
    check_outputs(source, options, Output("--output", output, "figure"))
    job = prepared(source, options)
    work, stage = trained(job), chosen_stage(source, options)
    with interrupt_exits(), showing_progress():
        require_qt_without_display()
        from nnsim.ui.app import rendering

        figure = rendering.render(work, view.strip().lower(), pixels, suffix, stage)
    write_atomically(output, figure)
    print_remarks(job, work.run)
    if work.run.status == "diverged":
        sys.exit(DIVERGED)


def _read_size(text: str, largest: int) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,6})\s*[x×X]\s*(\d{1,6})\s*", text)
    if not found or not all(_SMALLEST <= int(side) <= largest for side in found.groups()):
        raise NnsimError(
            f"size must be like 1280x720, each from {_SMALLEST} to {largest}, not “{text[:60]}”."
        )
    return int(found[1]), int(found[2])
