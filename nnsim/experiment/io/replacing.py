"""What saving a run would replace."""

import os
from pathlib import Path

from nnsim._errors import NnsimError
from nnsim.experiment.io import loading

_KINDS = {"experiment": "saved run", "comparison": "comparison", "lesson": "lesson"}


def saved_kind(path: Path) -> str | None:
    """What a file of nnsim's holds, as a noun for messages. None for any other path."""
    if not _has_content(path):
        return None
    try:
        return loading.read(path, lambda kind, _: _KINDS.get(kind))
    except NnsimError:
        return None


def replacement_warning(path: Path) -> str | None:
    """None if the path is free or holds an earlier run, which saving is expected to replace."""
    kind = saved_kind(path)
    if kind == "lesson":
        return f"Saving to {path} replaces a whole lesson."
    if kind is None and _has_content(path):
        return f"Saving to {path} replaces a file that is not one of nnsim's runs."
    return None


def _has_content(path: Path) -> bool:
    # Unlike Path.is_file, this does not raise for a name that is too long.
    return os.path.isfile(path) and path.stat().st_size > 0  # noqa: PTH113
