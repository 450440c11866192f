"""Rows of cells, as every format yields them: their widths, and which of them hold no data."""

from nnsim._progress import raise_if_stopped, report

Row = tuple[int, list[str]]
"""The line on which a row starts, from 1, and its cells."""


def report_reading(fraction: float) -> None:
    """Moves the progress bar, and raises Stopped if the user has asked to stop."""
    raise_if_stopped()
    report("Reading the table", fraction)
