"""nnsim homework"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from nnsim._errors import NnsimError
from nnsim.cli.notation import notation_option
from nnsim.cli.shared import FILE, names_source, prepared, run_options, warn
from nnsim.cli.terminal.progress import showing_progress
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.io.options import OF_FILES, OPTIONS, parse_options_of, parsed
from nnsim.experiment.io.point_sources import refuse_options
from nnsim.teaching.books.book import Book
from nnsim.teaching.exercises.exercise import read_shape
from nnsim.teaching.friendly.template import Template
from nnsim.teaching.homework.class_list import ListColumns, class_list, is_count
from nnsim.teaching.homework.setting import STAGE_KEYS, TemplateMaker, plan_homework

_OF_TRAINING = (
    "weights",
    "init",
    "init_scale",
    "order",
    "patience",
    "from_step",
    "epochs",
    "steps",
)


@click.command()
@click.option("--students", metavar="TABLE|N", required=True, help="A class list, ids first.")
@click.option("--output", type=FILE, metavar="FOLDER", required=True, help="A new folder.")
@click.option("--id-column", metavar="NAME", help="The list's ids, by name or by number from 1.")
@click.option("--name-columns", metavar="LIST", help="The list's columns to print as the name.")
@click.option("--shape", metavar="2-2-1", help="The inputs, then each layer's neurons.")
@click.option("--stages", metavar="LIST", help=f"What to ask for. [{', '.join(STAGE_KEYS)}]")
@click.option("--decimals", metavar="N", help="Of the answers. By default 3, or more if needed.")
@notation_option
@partial(run_options, refused=_OF_TRAINING)
def homework(
    source: Path | None,
    students: str,
    output: Path,
    id_column: str | None,
    name_columns: str | None,
    shape: str | None,
    stages: str | None,
    decimals: str | None,
    book: Book,
    **options: Any,
) -> None:
    """Set a different exercise for each student.

    The network has a --shape, or is like the one that SOURCE and the options describe.
    """
    # Imported here, so that the other commands and the window start without them.
    from nnsim.teaching.homework.folder import require_new_folder
    from nnsim.ui.files.homework_folder import save_homework

    given = parsed({name: options[name] for name in OPTIONS})
    refuse_options(given, _OF_TRAINING, "training. A homework draws each student's weights")
    require_new_folder(output)
    with showing_progress():
        listed = class_list(students, parse_options_of(given), ListColumns(id_column, name_columns))
    if not is_count(students):  # the options for reading a table are then the class list's
        options |= dict.fromkeys(OF_FILES)
    make_template, warnings = _template_maker(source, shape, options)
    with showing_progress():
        seed, points = given.get("seed", 0), given.get("batch_size", 1)
        plan = plan_homework(make_template, seed, stages, decimals, points, book)
        warnings += save_homework(plan, listed, output)
    warn(*warnings)
    click.echo(f"{plan.description(listed.students)} It is in {output}.")


def _template_maker(
    source: Path | None, shape: str | None, options: dict[str, Any]
) -> tuple[TemplateMaker, list[str]]:
    """With any warnings about the source."""
    if names_source(source, options):
        if shape is not None:
            raise NnsimError("Give either a shape or a source of points, not both.")
        job = prepared(source, options | {"batch_size": None})
        return partial(Template.like, job.work.run), job.warnings
    given = {name: value for name, value in options.items() if value is not None}
    refuse_options(given, tuple(name for name in given if name not in SPECS), "a source of points")
    if given.get("scale", "none") != "none":
        raise NnsimError("An exercise of a given shape has no scaling.")
    if shape is None:  # then --model or --hidden says what the network is
        hidden = parsed(given).get("hidden", (2,) * (given.get("model", "mlp") == "mlp"))
        return partial(Template.of_shape, (2, *hidden, 1), given), []
    return partial(Template.of_shape, read_shape(shape), given), []
