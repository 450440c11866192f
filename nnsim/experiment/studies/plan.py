"""What a study varies, and how often it trains each combination."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, Literal

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.messages import value_excerpt
from nnsim.data.typed_numbers import split_numbers
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.config.value_types import Flag, Number, Several, ValueType, parse

POINTS = "points"
VARIABLES: dict[str, ValueType] = {name: spec.kind for name, spec in SPECS.items()} | {
    POINTS: Number(1, limits.ROWS, whole=True)
}
"""What a study can vary, with the kind of its values."""
PLAN_OPTIONS = ("vary", "folds", "repeats", "resamples", "epochs")

_MAX_VARIED = 2
# These pass the limit on runs, so that a study that is too large is refused with its size.
_COUNT = Number(1, 10**15, whole=True)
_FOLDS = Number(2, 10**15, whole=True, word="all")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class StudyPlan:
    """Make one with `of`, which checks it."""

    vary: tuple[tuple[str, tuple[Any, ...]], ...] = ()
    """Up to two names from VARIABLES, each with its values."""
    folds: int | Literal["all"] | None = None
    repeats: int = 1
    resamples: int | None = None
    epochs: int = 200

    @staticmethod
    def of(
        vary: object = None,
        folds: object = None,
        repeats: object = None,
        resamples: object = None,
        epochs: object = None,
    ) -> "StudyPlan":
        """From typed text or Python values. None means the default.

        `vary` maps names to values, or lists such pairs. Values are a list, or text like "1 2 3".
        """
        kinds = {
            "folds": (_FOLDS, folds),
            "repeats": (_COUNT, repeats),
            "resamples": (_COUNT, resamples),
            "epochs": (Number(0, limits.COUNT, whole=True), epochs),
        }
        given = {name: parse(name, kind, v) for name, (kind, v) in kinds.items() if v is not None}
        return StudyPlan(_varied(vary), **given)

    def options(self) -> dict[str, Any]:
        """What `of` turns into this plan again."""
        vary = {name: list(values) for name, values in self.vary}
        return {name: getattr(self, name) for name in PLAN_OPTIONS} | {"vary": vary}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.vary)

    @property
    def cell_count(self) -> int:
        return math.prod(len(values) for _, values in self.vary)

    def combinations(self) -> list[dict[str, Any]]:
        """The varied values of each cell. The first name changes slowest."""
        rows = product(*(values for _, values in self.vary))
        return [dict(zip(self.names, row, strict=True)) for row in rows]


def split_values(name: str, typed: str) -> list[str]:
    """Spaces or semicolons separate values. In a list such as the layers 4,4, a comma joins."""
    kind = VARIABLES[name]
    if isinstance(kind, Several):
        if ";" in typed:  # then a value may have spaces in it, as in “x1, x2; x1 * x2”
            return [word.strip() for word in typed.split(";") if word.strip()]
        if name != "activation" or re.search(r"\S\s+\S", typed):
            return re.sub(r",(\s|$)", " ", typed).split()
    if isinstance(kind, Number) and not kind.whole:
        return split_numbers(typed)
    return re.findall(r"[^\s;,]+", typed)


def value_text(value: object) -> str:
    """A varied value as it is typed."""
    if isinstance(value, tuple):
        return ",".join(map(str, value)) or "none"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _varied(vary: object) -> tuple[tuple[str, tuple[Any, ...]], ...]:
    pairs = list(vary.items()) if isinstance(vary, Mapping) else () if vary is None else vary
    if not isinstance(pairs, list | tuple) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
    ):
        raise NnsimError(
            'vary must give names their values, as in {"degree": [1, 2, 3]}, '
            f"not “{value_excerpt(vary)}”."
        )
    if len(pairs) > _MAX_VARIED:
        raise NnsimError(f"A study varies at most {_MAX_VARIED} settings, not {len(pairs)}.")
    varied: dict[str, tuple[Any, ...]] = {}
    for typed_name, values in pairs:
        name = str(typed_name).strip().lower().lstrip("-").replace("-", "_")
        if name not in VARIABLES:
            names = ", ".join(each.replace("_", "-") for each in VARIABLES)
            raise NnsimError(
                f"“{value_excerpt(typed_name)}” cannot be varied. Choose from {names}."
            )
        if name in varied:
            raise NnsimError(f"{name.replace('_', '-')} is varied twice. Give its values together.")
        varied[name] = _values(name, values)
    return tuple(varied.items())


def _values(name: str, given: object) -> tuple[Any, ...]:
    label, kind = name.replace("_", "-"), VARIABLES[name]
    if isinstance(given, str):
        given = split_values(name, given)
    try:
        values = list(islice(given, limits.RUNS + 1)) if isinstance(given, Iterable) else []
    except TypeError:  # a numpy array of no dimensions claims to be iterable
        values = []
    if not values:
        raise NnsimError(f"Give a list of values for {label}, with spaces between them if typed.")
    if len(values) > limits.RUNS:
        raise NnsimError(f"{label} has more values than the limit of {limits.RUNS:,} runs.")
    if isinstance(kind, Flag):
        values = [_TRUTH.get(v.lower(), v) if isinstance(v, str) else v for v in values]
    return tuple(parse(name, kind, value) for value in values)
