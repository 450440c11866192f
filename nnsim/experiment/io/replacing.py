"""What saving a run would replace."""

import os
from pathlib import Path

from nnsim._errors import NnsimError
from nnsim.experiment.io import loading

RUN_KINDS = ("experiment", "comparison")


def saved_kind(path: Path) -> str | None:
    """experiment, comparison, lesson or foreign. None where there is nothing to lose."""
    if not os.path.isfile(path) or not path.stat().st_size:  # noqa: PTH113, Path's raises
        return None
    try:
        return loading.read(
            path, lambda kind, _: kind if kind in (*RUN_KINDS, "lesson") else "foreign"
        )
    except NnsimError:
        return "foreign"


def replacement_warning(path: Path) -> str | None:
    """For a file that is not an earlier run."""
    kind = saved_kind(path)
    if kind is None or kind in RUN_KINDS:
        return None
    what = "a whole lesson" if kind == "lesson" else "a file that is not one of nnsim's runs"
    return f"Saving to {path} replaces {what}."
