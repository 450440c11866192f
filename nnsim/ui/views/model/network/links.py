"""The diagram's links: blue or orange by a weight's sign, and thicker and darker by its size."""

from collections import defaultdict
from collections.abc import Container

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import is_vector, pen
from nnsim.ui.session.view_state import Unit, ViewState
from nnsim.ui.theme import colors, faded
from nnsim.ui.views.model.network.layout import NetworkLayout

_MANY_LINKS = 120
# With many links, weights are rounded to this many levels, so that links share pens. The weakest
# are hairlines, which Qt draws ten times as fast.
_LEVELS, _WEAK = 16, 0.3


def draw_links(
    painter: QPainter,
    layout: NetworkLayout,
    weights: list[Floats],
    view_state: ViewState,
    scale: float,
    dropped: Container[Unit] = (),
) -> float:
    """Returns the size of weight that gets the thickest line."""
    largest = max(float(np.abs(w[1:]).max(initial=0)) for w in weights)
    limit = float(2.0 ** np.ceil(np.log2(max(largest, 2.0))))
    many, theme = len(layout.links) >= _MANY_LINKS, colors()
    shares = [w / limit for w in weights]
    rows = [(np.rint(w * _LEVELS) / _LEVELS if many else w).tolist() for w in shares]
    by_pen: defaultdict[tuple[float, bool, bool], list[QLineF]] = defaultdict(list)
    for (layer, i, j), line in layout.links.items():
        start, end = (layer, i - 1), (layer + 1, j)
        dimmed = view_state.neuron not in (None, start, end) or start in dropped or end in dropped
        by_pen[rows[layer][i][j], dimmed, (layer, i, j) == view_state.weight].append(line)
    for (share, dimmed, hovered), lines in by_pen.items():
        opacity = min(1.0, 0.3 + 1.6 * abs(share)) * (0.25 if dimmed else 1)
        color = faded(theme.of_sign(share) if share else theme.muted, opacity)
        width = 1.2 + (3.5 if many else 7) * scale * abs(share)
        if many and abs(share) < _WEAK and not (hovered or is_vector(painter)):
            width = 0
        painter.setPen(pen(theme.accent if hovered else color, width))
        painter.drawLines(lines)
    return limit
