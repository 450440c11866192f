"""Finding a column by what a user calls it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from nnsim._errors import NnsimError
from nnsim.data.messages import comma_list, excerpt

_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]$")
_RANGE = re.compile(r"\s*([0-9]{1,8})\s*[-–−]\s*([0-9]{1,8})\s*")
_NUMBERED = re.compile(r"(.+) #([1-9][0-9]{0,3})")


def find_column(names: Sequence[str], wanted: str | int) -> int:
    """The index of the column with this name, or with this number from 1. An int is an index."""
    if not isinstance(wanted, str):
        return wanted
    found = columns_named(names, wanted)
    if len(found) > 1:
        raise NnsimError(f"Several columns are named “{excerpt(wanted)}”. Give a number instead.")
    if found:
        return found[0]
    if wanted.strip().isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise NnsimError(
        f"There is no column “{excerpt(wanted)}”. The columns are {comma_list(names)}."
    )


def find_columns(names: Sequence[str], wanted: Sequence[str | int]) -> list[int]:
    """Also takes a range of numbers, such as 2-5, unless that is a column's name."""
    found: list[int] = []
    for each in wanted:
        ends = _RANGE.fullmatch(each) if isinstance(each, str) else None
        if ends is None or columns_named(names, ends[0]):
            found.append(find_column(names, each))
        elif 1 <= int(ends[1]) <= int(ends[2]) <= len(names):
            found += range(int(ends[1]) - 1, int(ends[2]))
        else:
            raise NnsimError(
                f"The range “{excerpt(ends[0])}” must run upwards, within the columns "
                f"1-{len(names)}."
            )
    return found


def columns_named(names: Sequence[str], wanted: str) -> list[int]:
    """The closest matches. “petal_length” finds “Petal length (cm)” if nothing is closer."""
    normalizers: tuple[Callable[[str], str], ...] = (str.strip, _casefolded, _without_punctuation)
    for normalize in normalizers:
        key = normalize(wanted)
        if key and (found := [i for i, name in enumerate(names) if normalize(name) == key]):
            return found
    unitless = [_without_punctuation(_UNIT.sub("", name)) for name in names]
    return [i for i, name in enumerate(unitless) if name and name == _without_punctuation(wanted)]


def distinct_names(
    names: Sequence[str], inputs: Sequence[int], targets: Sequence[int] = ()
) -> list[str]:
    """Names for these input columns, by which `input_columns` finds the same columns again.

    Columns that share a name keep it if they are all used, in order, with any target last.
    Otherwise each input is told apart by its position among them: “a #2” is the second “a”.
    """
    positions = defaultdict[str, list[int]](list)
    for j, name in enumerate(names):
        positions[name].append(j)

    def distinct(j: int) -> str:
        same = positions[names[j]]
        if len(same) == 1 or same == [i for i in (*inputs, *targets) if i in same]:
            return names[j]
        return f"{names[j]} #{same.index(j) + 1}"

    return [distinct(j) for j in inputs]


def input_columns(
    names: Sequence[str], inputs: Sequence[str], targets: Sequence[str]
) -> list[int | None]:
    """For each of a model's inputs, the one column with its name, or None. No column repeats."""
    found: list[int | None] = []
    for i, name in enumerate(inputs):
        matches = columns_named(names, name)
        position, repeats = inputs[:i].count(name), inputs.count(name)
        if not matches and (numbered := _NUMBERED.fullmatch(name)):
            matches, position = columns_named(names, numbered[1]), int(numbered[2]) - 1
            used = sorted(
                int(other[2]) - 1
                for other in map(_NUMBERED.fullmatch, inputs)
                if other and other[1] == numbered[1]
            )
            if len(matches) == len(used):  # this table has only the duplicates that are used
                position = used.index(position)
            elif len(matches) <= used[-1]:
                matches = []
        elif len(matches) not in (repeats, repeats + targets.count(name)):
            matches = []
        found.append(matches[position] if matches else None)
    # “Length” and “length” both find a lone “length”, which belongs to the one spelled like it.
    uses = Counter(found)
    return [
        j if j is not None and (uses[j] == 1 or names[j] == name) else None
        for j, name in zip(found, inputs, strict=True)
    ]


def _casefolded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _without_punctuation(name: str) -> str:
    return re.sub(r"[ _()\[\]]|(?<!\d)\.", "", _casefolded(name))
