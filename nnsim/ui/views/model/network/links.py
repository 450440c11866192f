"""The diagram's links: blue or orange by a weight's sign, and thicker and darker by its size."""

from collections import defaultdict
from collections.abc import Callable, Container
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter, QPen

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import is_vector, pen
from nnsim.ui.session.view_state import Unit, ViewState
from nnsim.ui.theme import Colors, colors, faded
from nnsim.ui.views.model.network.layout import NetworkLayout

_MANY_LINKS = 120
# Weights are rounded to a level, so that pens can be kept from frame to frame. With many links
# there are few levels, and the weakest are hairlines, which Qt draws ten times as fast.
_LEVELS, _FEW_LEVELS, _WEAK = 256, 16, 0.3


def link_limit(weights: list[Floats]) -> float:
    """The size of weight that gets the thickest line."""
    largest = max(float(np.abs(w[1:]).max(initial=0, where=np.isfinite(w[1:]))) for w in weights)
    return float(2.0 ** np.ceil(np.log2(min(max(largest, 2.0), 1e300))))


def draw_links(
    painter: QPainter,
    layout: NetworkLayout,
    weights: list[Floats],
    limit: float,
    view_state: ViewState,
    scale: float,
    dropped: Container[Unit] = (),
) -> None:
    many, theme = len(layout.links) >= _MANY_LINKS, colors()
    levels, rounded = (_FEW_LEVELS, np.rint) if many else (_LEVELS, _away_from_zero)
    shares = [
        np.nan_to_num(w[: len(a.boxes) + 1, : len(b.boxes)] / limit).clip(-1, 1)
        for w, (a, b) in zip(weights, pairwise(layout.columns), strict=True)
    ]
    rows = [(rounded(each * levels) / levels).tolist() for each in shares]
    neuron, weight = view_state.neuron, view_state.weight
    by_pen: defaultdict[tuple[float, bool, bool, object], list[QLineF]] = defaultdict(list)
    for (layer, i, j), line in layout.links.items():
        start, end = (layer, i - 1), (layer + 1, j)
        dimmed = neuron not in (None, start, end) or start in dropped or end in dropped
        # Thick links are drawn one by one in a fixed order, or their crossings would flicker.
        alone = None if many else (layer, i, j)
        by_pen[rows[layer][i][j], dimmed, (layer, i, j) == weight, alone].append(line)
    pens, has_hairlines = _pens(theme), many and not is_vector(painter)
    for (share, dimmed, hovered, _), lines in by_pen.items():
        width = 1.2 + (3.5 if many else 7) * scale * abs(share)
        if has_hairlines and abs(share) < _WEAK and not hovered:
            width = 0
        painter.setPen(pen(theme.accent, width) if hovered else pens(share, dimmed, width))
        painter.drawLines(lines)


def _away_from_zero(values: Floats) -> Floats:
    """So that the smallest weight keeps its sign's color."""
    return np.copysign(np.ceil(np.abs(values)), values)


@cache
def _pens(theme: Colors) -> Callable[[float, bool, float], QPen]:
    @lru_cache(maxsize=2 * _LEVELS)
    def link_pen(share: float, dimmed: bool, width: float) -> QPen:
        opacity = min(1.0, 0.3 + 1.6 * abs(share)) * (0.25 if dimmed else 1)
        return pen(faded(theme.of_sign(share) if share else theme.muted, opacity), width)

    return link_pen
