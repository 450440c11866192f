"""Checks the files that a command is to write, before it does any work."""

import os
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from nnsim._errors import NnsimError
from nnsim.data.files import require_writable, same_file
from nnsim.experiment.io.loading import is_experiment
from nnsim.experiment.io.point_sources import MORE_FILES
from nnsim.experiment.io.replacing import saved_kind


@dataclass(frozen=True)
class Output:
    option: str
    path: Path
    kind: str
    """What the file will hold, as a noun for messages."""


def saved_output(path: Path, source: Path | None) -> Output:
    """The output of --save: a comparison if the source is one, and otherwise a run."""
    is_comparison = source is not None and _input_kind(source, "table") == "comparison"
    return Output("--save", path, "comparison" if is_comparison else "saved run")


def check_outputs(source: Path | None, options: dict[str, Any], *outputs: Output) -> None:
    """An output may replace an input only with the same kind of thing, and never a lesson."""
    inputs = [(source, "table")] if source else []
    if options["weights"]:
        inputs.append((Path(options["weights"]), "weights"))
    inputs += [(Path(options[name]), "table") for name in MORE_FILES if options.get(name)]
    for output in outputs:
        require_writable(output.path)
        at_risk = [_input_kind(path, kind) for path, kind in inputs if same_file(path, output.path)]
        names = output.path, Path(os.path.realpath(output.path))
        if any(map(is_experiment, names)) and saved_kind(output.path) == "lesson":
            at_risk.append("lesson")
        if lost := [kind for kind in at_risk if kind != output.kind]:
            raise NnsimError(
                f"{output.option} {output.path} would overwrite the {lost[0]}. Choose another name."
            )
    for one, other in combinations(outputs, 2):
        if one.kind != other.kind and same_file(one.path, other.path):
            raise NnsimError(
                f"{one.option} {one.path} and {other.option} {other.path} are the same file. "
                "Choose another name."
            )


def _input_kind(path: Path, default: str) -> str:
    return (saved_kind(path) or "input") if is_experiment(path) else default
