"""The user's say in how a file is cut into a table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from nnsim._errors import NnsimError

Progress = Callable[[float], None]
"""Is told the share that is done, from 0 to 1. It may raise to cancel."""
Row = tuple[int, list[str]]
"""The line on which a row starts, from 1, and its cells."""

SPACE, GAP = " ", "  "
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": SPACE, "gap": GAP}
DECIMALS = {"point": ".", "comma": ","}


def unwatched(share: float) -> None:
    """The progress that nobody asked to see."""


@dataclass(frozen=True)
class Layout:
    """What is None is worked out from the file."""

    sheet: str | None = None
    """A name, or a number from 1."""
    header: int | None = None
    """The line or sheet row that names the columns, from 1. 0 means that there is none."""
    separator: str | None = None
    """One character. SPACE is any run of blanks, and GAP is a tab or two blanks or more."""
    decimal: str | None = None
    """The mark that settles numbers with two readings, such as 1,234."""


class UnclearError(NnsimError):
    """A table with several readings, and the field of Layout that would settle it."""

    def __init__(self, message: str, option: Literal["sheet", "header", "separator", "decimal"]):
        super().__init__(message)
        self.option = option
