"""A summary of a study as plain shapes, and the axes that its kinds share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from nnsim.experiment.studies.plan import POINTS
from nnsim.learning.arrays import Floats
from nnsim.learning.terms import superscript
from nnsim.teaching.numbers import significant
from nnsim.viewmodels.canvas.plane import Span
from nnsim.viewmodels.studies.wording import value_label, variable_title

Look = str | int
"""The name of one of the theme's colors, or a curve's number among several."""
TRAINING_LOOK, HELD_OUT_LOOK = "ink", "good"

_LOGARITHMIC = ("learning_rate", "l2", "l1", "init_scale", "decay_epochs", POINTS)
_WIDE_RATIO = 20
"""Losses that differ by more than this get a logarithmic axis."""
_FURTHEST_RATIO = 1000
"""From the median loss. What lies further off would squeeze the rest, and is cut off."""


@dataclass(frozen=True)
class ChartAxis:
    title: str
    span: Span
    ticks: Sequence[tuple[float, str]] | None = None
    """Places and their texts, of which as many are shown as fit. By default, round numbers."""
    logarithmic: bool = False
    whole: bool = False

    def places(self, values: Any) -> Floats:
        """Where values lie on it. None becomes NaN."""
        places = np.array(values, dtype=np.float64)
        return np.log10(np.maximum(places, 1e-300)) if self.logarithmic else places

    def clipped(self, values: Any) -> Floats:
        return np.clip(self.places(values), *self.span)


@dataclass(frozen=True, eq=False)
class ChartLine:
    u: Floats
    v: Floats
    look: Look
    dashed: int = 0
    dots: Literal["", "dot", "hollow"] = ""
    joined: bool = True
    band: tuple[Floats, Floats] | None = None
    """The low and high ends of the spread. Where the dots are not joined, each gets a whisker."""
    thin: bool = False
    """For one of a crowd."""


@dataclass(frozen=True, eq=False)
class ChartBars:
    boxes: Floats
    """Rows of left, right, bottom and top."""
    look: Look
    opacity: float = 1.0


@dataclass(frozen=True)
class ChartMark:
    u: float
    v: float
    kind: Literal["best", "diverged", "beyond"]
    """Beyond: the value is too large for the axis."""


@dataclass(frozen=True)
class ChartName:
    """An entry of the key."""

    text: str
    look: Look = ""
    sample: Literal["line", "dot", "hollow", "ramp", "title", "note"] = "line"
    dashed: int = 0


@dataclass(eq=False)
class Chart:
    title: str
    across: ChartAxis
    up: ChartAxis
    key: list[ChartName] = field(default_factory=list)
    notes: list[ChartName] = field(default_factory=list)
    """Further entries of the key, which a small plot leaves out."""
    lines: list[ChartLine] = field(default_factory=list)
    bars: list[ChartBars] = field(default_factory=list)
    marks: list[ChartMark] = field(default_factory=list)
    heat: Floats | None = None
    """Shades from 0 to 1, or NaN, by row from the bottom and column. Each is 1 wide and high."""
    heat_texts: dict[tuple[int, int], str] = field(default_factory=dict)
    chosen: tuple[float, float, float, float] | None = None
    """The box around what is in focus. Without a width, it is an upright line."""
    targets: list[tuple[float, float, int]] = field(default_factory=list)
    """What a click can choose: u, v and a run's number. A v of NaN stands for any height."""
    target_is_cell: bool = False

    def note_diverged(self, count: int) -> None:
        if count:
            self.key.append(ChartName(f"× {count:,} diverged", "bad", "title"))


def score_axis(title: str, values: Iterable[float | None], allow_log: bool = True) -> ChartAxis:
    known = np.array(list(values), dtype=np.float64)
    known = np.minimum(known[np.isfinite(known)], 1e300)
    if title.endswith("accuracy"):
        low = min(0.8, math.floor(known.min(initial=1) * 10 - 0.2) / 10) if len(known) else 0
        low, step = max(0, low), 5 if low > 0.65 else 10
        ticks = [(n / 100, f"{n}%") for n in range(100, round(100 * low) - 1, -step)]
        return ChartAxis(title, (low, 1 + (1 - low) * 0.06), ticks)
    positive = known[known > 1e-100]
    if not len(positive):
        return ChartAxis(title, (0, 1))
    middle = float(np.median(positive))
    low = max(float(positive.min()), middle / _FURTHEST_RATIO)
    high = min(float(positive.max()), middle * _FURTHEST_RATIO)
    if not allow_log or high < _WIDE_RATIO * low:
        return ChartAxis(title, (0, 1.1 * high))
    margin = 0.07 * math.log10(high / low)
    span = math.log10(low) - margin, math.log10(high) + margin
    return ChartAxis(title, span, _log_ticks(span), logarithmic=True)


def setting_axis(name: str, values: Sequence[Any], even: bool = False) -> tuple[ChartAxis, Floats]:
    """The axis, and each value's place on it. If `even`, the places are 0, 1, 2 and so on."""
    places = np.arange(len(values), dtype=np.float64)
    title, room = variable_title(name), 0.5
    if not even and len(set(values)) > 1 and all(type(v) in (int, float) for v in values):
        places = np.array(values, dtype=np.float64)
        positive = places[places > 0]
        if name in _LOGARITHMIC and len(set(positive)) > 1:
            # 0 has no logarithm, so it stands one step before the others.
            logs = np.log10(positive)
            step = np.ptp(logs) / min(6, len(logs) - 1)
            places = np.log10(np.maximum(places, 1e-300))
            places[np.array(values) == 0] = logs.min() - step
        elif name == "seed":
            places = np.arange(len(values), dtype=np.float64)
        room = float(np.ptp(places)) * 0.06
    ticks = [
        (place, value_label(name, v)) for place, v in zip(places.tolist(), values, strict=True)
    ]
    span = float(places.min()) - room, float(places.max()) + room
    return ChartAxis(title, span, sorted(ticks)), places


def has_order(name: str, values: Sequence[Any]) -> bool:
    """Whether a line from each value to the next means anything."""
    return name == "hidden" or (name != "seed" and any(type(v) in (int, float) for v in values))


def _log_ticks(span: Span) -> list[tuple[float, str]]:
    decades = span[1] - span[0]
    digits = (1, 2, 5) if decades < 2 else (1, 3) if decades < 3 else (1,)
    ticks = [
        (power + math.log10(digit), _tick_text(digit, power))
        for power in range(math.floor(span[0]), math.ceil(span[1]) + 1)
        for digit in (digits if -3 <= power <= 3 else (1,))
    ]
    return [tick for tick in ticks if span[0] <= tick[0] <= span[1]]


def _tick_text(digit: int, power: int) -> str:
    return significant(digit * 10.0**power, 4) if -3 <= power <= 3 else f"10{superscript(power)}"
