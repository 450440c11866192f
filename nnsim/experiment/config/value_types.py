"""The kinds of value that a setting takes. Each reads both typed text and Python values."""

import math
import numbers
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol

import numpy as np

from nnsim._errors import NnsimError
from nnsim.data.cells import is_storable
from nnsim.data.messages import value_excerpt
from nnsim.data.typed_numbers import AmbiguousNumberError, read_number


class ValueType(Protocol):
    @property
    def expects(self) -> str: ...

    def parse(self, value: object) -> Any:
        """Raises ValueError for a value that it does not take."""


def parse(name: str, kind: ValueType, value: object) -> Any:
    try:
        return kind.parse(value)
    except AmbiguousNumberError as error:
        raise NnsimError(f"{name.replace('_', '-')}: {error}") from None
    except (ValueError, TypeError, OverflowError, RecursionError):
        label = name.replace("_", "-")
        raise NnsimError(f"{label} must be {kind.expects}, not “{value_excerpt(value)}”.") from None


@dataclass(frozen=True)
class Choice:
    options: tuple[str, ...]

    @property
    def expects(self) -> str:
        return "one of " + ", ".join(self.options)

    def parse(self, value: object) -> str:
        name = str(value).strip().lower().replace("_", "-")
        if name not in self.options:
            raise ValueError(name)
        return name


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    whole: bool = False
    above: bool = False
    """Whether `low` itself is excluded."""
    word: str | None = None
    """A word that is accepted in place of a number."""
    below: bool = False
    """Whether `high` itself is excluded."""

    @property
    def expects(self) -> str:
        low, high = (f"{n:,.0f}" if self.whole else f"{n:g}" for n in (self.low, self.high))
        span = f"above {low} and at most {high}" if self.above else f"from {low} to {high}"
        if self.below:
            span = f"{'above' if self.above else 'at least'} {low} and below {high}"
        word = f", or {self.word}" if self.word else ""
        return f"a {'whole ' if self.whole else ''}number {span}{word}"

    def parse(self, value: object) -> float | str:
        if isinstance(value, str):
            value = value.strip().lower().replace("−", "-")
            if value == self.word:
                return value
        elif isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise ValueError(value)
        number = self._from_text(value) if isinstance(value, str) else float(value)
        excluded = (self.above and number == self.low) or (self.below and number == self.high)
        inside = self.low <= number <= self.high and not excluded
        if not inside or (self.whole and number != math.floor(number)):
            raise ValueError(value)
        return int(number) if self.whole else number

    def _from_text(self, text: str) -> float:
        try:
            return float(text)  # Python's own spellings, such as 1_000 and 1e-3
        except ValueError:
            pass
        try:
            return read_number(text, self.whole)
        except AmbiguousNumberError:
            raise
        except NnsimError:
            raise ValueError(text) from None


@dataclass(frozen=True)
class Flag:
    expects = "True or False"

    def parse(self, value: object) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise ValueError(value)
        return bool(value)


@dataclass(frozen=True)
class Text:
    expects = "UTF-8 text"

    def parse(self, value: object) -> str:
        if not isinstance(value, str | numbers.Real | np.bool_) or not str(value).strip():
            raise ValueError(value)
        if not is_storable(str(value)):
            raise ValueError(value)
        return str(value).strip()


@dataclass(frozen=True)
class Several:
    """A list, or text with commas between the items."""

    item: ValueType
    most: int

    @property
    def expects(self) -> str:
        return f"a list of at most {self.most:,}, each {self.item.expects}"

    def parse(self, value: object) -> tuple[Any, ...]:
        if isinstance(value, str):
            value = [] if value.strip().lower() == "none" else _split_outside_brackets(value)
        items = list(islice(value, self.most + 1)) if isinstance(value, Iterable) else [value]
        if len(items) > self.most:
            raise ValueError(value)
        return tuple(self.item.parse(item) for item in items)


def _split_outside_brackets(text: str) -> list[str]:
    items, depth, start = [], 0, 0
    for mark in re.finditer(r"[(),]", text):
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
        if mark[0] == "," and depth == 0:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [item for item in (*items, text[start:]) if item.strip()]
