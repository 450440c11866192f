"""Numbers as a person types them, with either decimal mark. Every number field reads them here."""

import math
import re

from nnsim._errors import NnsimError
from nnsim.data.cells import parse_formatted, to_number
from nnsim.data.messages import excerpt

# Such as 2×10⁻⁵, which is how a field shows a small number, and so what is edited.
_POWER_OF_TEN = re.compile(r"\s?[×·]\s?10(⁻?[⁰¹²³⁴-⁹]+)\s*$")
_FROM_SUPERSCRIPT = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
# A comma between two digits is not among these, since it may be a decimal mark.
_SEPARATORS = re.compile(r"[\s;]+|(?<!\d),|,(?!\d)")
_LEADING_ZERO = re.compile(r"0\d")


class AmbiguousNumberError(NnsimError):
    """The text has two readings. The message gives both, so pass it on as it is."""


def read_number(text: str, whole: bool = False) -> float:
    """0,05 is 0.05. It does not guess at 1,234, unless only a `whole` number will do."""
    plain = _POWER_OF_TEN.sub(lambda found: "e" + found[1].translate(_FROM_SUPERSCRIPT), text)
    if not math.isnan(value := to_number(plain)):
        return value
    found = parse_formatted(plain)
    if found is None or found.unit:
        raise NnsimError(f"“{excerpt(text)}” is not a number." if text else "A number is missing.")
    if found.marks == ".," and not whole:
        raise AmbiguousNumberError(
            f"“{excerpt(text)}” may be {found.with_point:.15g} or {found.with_comma:.15g}, since a "
            "comma can mark thousands or decimals. Write one of those."
        )
    return found.with_comma if found.marks == "," else found.with_point


def split_numbers(text: str, count: int | None = None) -> list[str]:
    """The items of a list of numbers, each ready for `read_number`.

    Spaces and semicolons always separate. A comma between digits is a decimal mark in
    “0,05 0,1”, and a separator in “0.05,0.1”. In “1,2” only the expected `count` can tell.
    """
    words = [word for word in _SEPARATORS.split(text) if word]
    pieces = [piece for word in words for piece in word.split(",")]
    if len(pieces) == len(words):
        return words
    may_be_decimals = not any("," in word and len(re.findall("[.,]", word)) > 1 for word in words)
    may_separate = not any(_LEADING_ZERO.match(p) for word in words for p in word.split(",")[1:])
    if may_separate and (len(pieces) == count or not may_be_decimals):
        return pieces
    if may_be_decimals and (count is not None or len(words) > 1 or not may_separate):
        return words
    raise AmbiguousNumberError(
        f"In “{excerpt(text)}”, a comma may mark decimals or separate numbers. "
        "Write decimals with a point, or put spaces between the numbers."
    )
