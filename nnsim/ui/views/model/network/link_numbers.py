"""Finding a place on each link for its number, clear of the other numbers and links."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting.painting import around
from nnsim.ui.session.view_state import Place
from nnsim.ui.views.model.network.layout import NetworkLayout

_MAX_LINKS_IN_A_LAYER = 40
_CLEARANCE = 2
_ALONG = np.linspace(0, 1, 33)


def number_boxes(
    layout: NetworkLayout, widths: Sequence[float], height: float, may_cover_links: bool
) -> dict[Place, QRectF]:
    """A layer's links get a box each, of that layer's width, or none does. No two boxes touch."""
    boxes: dict[Place, QRectF] = {}
    for layer, width in enumerate(widths):
        links = {place: line for place, line in layout.links.items() if place[0] == layer}
        if not 0 < len(links) <= _MAX_LINKS_IN_A_LAYER:
            continue
        x1, y1, x2, y2 = np.array([line.toTuple() for line in links.values()]).T
        gap = x2[0] - x1[0]
        if gap < width:
            continue
        # Each link's candidates, as a share of the way along it, and the height there.
        along = (width / 2 + _ALONG * (gap - width)) / gap
        x, y = x1[0] + along * gap, y1[:, None] + along * (y2 - y1)[:, None]
        # A link passes through a box if it comes near enough its middle, for how steep it is.
        reach = height / 2 + _CLEARANCE + np.abs(y2 - y1) / gap * width / 2
        distance = np.abs(y[:, None] - y[None]) / reach[None, :, None]
        distance[np.diag_indices(len(y))] = np.inf
        covered = (distance < 1).sum(axis=1)
        # Near the middle is good, and away from the other links is better.
        cost = covered + np.abs(along - 0.5) + 1.5 / np.maximum(distance.min(axis=1), 1)
        if not may_cover_links:
            cost[covered > 0] = np.inf
        if middles := _choose(x, y, cost, width + _CLEARANCE, height + 1):
            boxes |= {
                place: around(at, width, height) for place, at in zip(links, middles, strict=True)
            }
    return boxes


def _choose(x: Floats, y: Floats, cost: Floats, width: float, height: float) -> list[QPointF]:
    """A candidate for each link, or none at all. The link with the least choice goes first."""
    cost, chosen = cost.copy(), dict[int, QPointF]()
    while waiting := [link for link in range(len(y)) if link not in chosen]:
        link = waiting[int(np.isfinite(cost[waiting]).sum(axis=1).argmin())]
        best = int(cost[link].argmin())
        if np.isinf(cost[link, best]):
            return []
        chosen[link] = QPointF(x[best], y[link, best])
        cost[(np.abs(x - x[best]) < width) & (np.abs(y - y[link, best]) < height)] = np.inf
    return [chosen[link] for link in range(len(y))]
