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
    print_warnings,
    run_options,
    trained,
)
from nnsim.data.files import write_atomically
from nnsim.ui.qt.requirements import require_qt_without_display

_SUFFIXES = (".png", ".svg", ".pdf", ".gif")
_MIN_SIDE, _MAX_SIDE, _MAX_GIF_SIDE = 50, 8000, 2000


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
    if suffix not in _SUFFIXES:
        raise NnsimError(
            f"The name of a figure must end in {', '.join(_SUFFIXES)}, unlike {output.name}."
        )
    pixels = _parse_size(size, _MAX_GIF_SIDE if suffix == ".gif" else _MAX_SIDE) if size else None
    check_outputs(source, options, Output("--output", output, "figure"))
    job = prepared(source, options)
    work, stage = trained(job), chosen_stage(source, options)
    with interrupt_exits(), showing_progress():
        require_qt_without_display()
        from nnsim.ui.app import rendering

        figure = rendering.render(work, view.strip().lower(), pixels, suffix, stage)
    write_atomically(output, figure)
    print_warnings(job, work.run)
    if work.run.status == "diverged":
        sys.exit(DIVERGED)


def _parse_size(text: str, largest: int) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,6})\s*[x×X]\s*(\d{1,6})\s*", text)
    if not found or not all(_MIN_SIDE <= int(side) <= largest for side in found.groups()):
        raise NnsimError(
            f"size must be like 1280x720, each from {_MIN_SIDE} to {largest}, not “{text[:60]}”."
        )
    return int(found[1]), int(found[2])
