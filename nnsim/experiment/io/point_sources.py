"""The points that options describe: from a built-in data set, a table in a file, or arrays."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from nnsim._errors import NnsimError
from nnsim.data.from_arrays import points_from_arrays
from nnsim.data.generators import DATA_SETS, default_recipe, generate
from nnsim.data.points import Points, Task
from nnsim.data.real import read_real, real_points
from nnsim.data.tables.from_table import points_from_table
from nnsim.data.tables.parse_options import ParseOptions
from nnsim.data.tables.table import read_table
from nnsim.data.targets import ColumnOptions, class_values, one_against_rest
from nnsim.experiment.config.settings import CLASSIFIERS

PointSource = Path | Points | tuple[ArrayLike, ArrayLike] | None

OF_GENERATED, OF_TABLES = ("points", "noise", "coding"), ("inputs", "target")


def refuse_options(options: Mapping[str, object], names: tuple[str, ...], needs: str) -> None:
    for name in names:
        if name in options:
            raise NnsimError(f"{name.replace('_', '-')} applies only to {needs}.")


def load_points(
    source: PointSource, options: dict[str, Any], parse_options: ParseOptions
) -> tuple[Points, list[str]]:
    """Returns the points, and warnings about them."""
    classifies = options.get("model") in CLASSIFIERS or "positive_class" in options
    task = options.get("task", "classification" if classifies else None)
    if options.get("dataset") in DATA_SETS:
        refuse_options(options, OF_TABLES, "a table or real data")
        points, warnings = _generated(options, task), list[str]()
    else:
        refuse_options(options, OF_GENERATED, "a generated data set")
        column_options = ColumnOptions(task, options.get("inputs", ()), options.get("target", ()))
        if source is None:
            if "target" not in options:
                _require_classes(options["dataset"], real_points(options["dataset"]), task)
            points, warnings = read_real(options["dataset"], column_options)
        elif isinstance(source, Points):
            points, warnings = source, []
        elif isinstance(source, Path):
            points, warnings = points_from_table(read_table(source, parse_options), column_options)
        else:
            points, warnings = points_from_arrays(*source, column_options)
    if "positive_class" in options:
        points = one_against_rest(points, options["positive_class"])
    if "validation" in options:
        points = points.split(options["validation"], options.get("seed", 0))
    return points, warnings


def _generated(options: dict[str, Any], task: Task | None) -> Points:
    name = options["dataset"]
    if DATA_SETS[name].is_gate:
        refuse_options(
            options, ("points", "noise"), "clouds and curves; a gate has its four points"
        )
    else:
        refuse_options(options, ("coding",), "a logic gate")
    recipe = default_recipe(name, options.get("seed", 0))
    points = generate(
        replace(
            recipe,
            count=options.get("points", recipe.count),
            noise=options.get("noise", recipe.noise),
            zero_one=options.get("coding") == "zero-one",
        )
    )
    _require_classes(name, points, task)
    if task == "regression" and points.task == "classification":
        values = class_values(points.columns)[points.labels][:, None].astype(float)
        columns = replace(points.columns, classes=())
        return replace(points, columns=columns, y=values, recipe=None)
    return points


def _require_classes(name: str, points: Points, task: Task | None) -> None:
    if task == "classification" and points.task == "regression":
        raise NnsimError(
            f"“{name}” has values to fit, not classes. Choose linear, polynomial or mlp."
        )
