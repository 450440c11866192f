"""The diagram's links: blue or orange by a weight's sign, and thicker and darker by its size."""

from collections import defaultdict

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import is_vector, pen
from nnsim.ui.session.view_state import ViewState
from nnsim.ui.theme import colors, faded
from nnsim.ui.views.model.network.layout import NetworkLayout

_CROWD = 120
# In a crowd, sizes are rounded to this many levels, and the weakest links are hairlines, which Qt
# draws ten times as fast.
_LEVELS, _WEAK = 16, 0.3


def draw_links(
    painter: QPainter,
    plan: NetworkLayout,
    weights: list[Floats],
    view_state: ViewState,
    scale: float,
) -> float:
    """Returns the size of weight that gets the thickest line."""
    largest = max(float(np.abs(w[1:]).max(initial=0)) for w in weights)
    reach = float(2.0 ** np.ceil(np.log2(max(largest, 2.0))))
    crowded, theme = len(plan.links) >= _CROWD, colors()
    shares = [w / reach for w in weights]
    rows = [(np.rint(w * _LEVELS) / _LEVELS if crowded else w).tolist() for w in shares]
    alike: defaultdict[tuple[float, bool, bool], list[QLineF]] = defaultdict(list)
    for (layer, i, j), line in plan.links.items():
        aside = view_state.neuron not in (None, (layer, i - 1), (layer + 1, j))
        alike[rows[layer][i][j], aside, (layer, i, j) == view_state.weight].append(line)
    for (share, aside, pointed), lines in alike.items():
        opacity = min(1.0, 0.3 + 1.6 * abs(share)) * (0.25 if aside else 1)
        color = faded(theme.of_sign(share) if share else theme.muted, opacity)
        width = 1.2 + (3.5 if crowded else 7) * scale * abs(share)
        if crowded and abs(share) < _WEAK and not (pointed or is_vector(painter)):
            width = 0
        painter.setPen(pen(theme.focus if pointed else color, width))
        painter.drawLines(lines)
    return reach
