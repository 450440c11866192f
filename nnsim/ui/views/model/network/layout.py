"""Where the diagram's neurons and links go."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from nnsim.learning.weights import Shape
from nnsim.ui.plotting.painting import around
from nnsim.ui.session.view_state import Place, Unit

CAPTION_HEIGHT = 16
"""The height of the line of text under a picture."""

_MIN_SIDE, _MAX_SIDE = 22, 150
_MAX_LINKS = 700


@dataclass(frozen=True)
class LayerColumn:
    x: float
    boxes: list[QRectF]
    """A box for each of the first neurons. The other `omitted` ones are only counted."""
    omitted: int
    captioned: bool

    def caption_box(self, index: int, width: float = 80) -> QRectF:
        box = self.boxes[index]
        return QRectF(self.x - width / 2, box.bottom() + 1, width, CAPTION_HEIGHT)

    def bias_box(self, index: int) -> QRectF:
        """The caption, or a dot on the picture's corner where there is no room for one."""
        if self.captioned:
            return self.caption_box(index, 72)
        return around(self.boxes[index].bottomRight(), 10, 10)


class NetworkLayout:
    def __init__(self, shape: Shape, area: QRectF) -> None:
        self.shape, self.area = shape, area
        self.spacing = area.width() / len(shape)
        max_rows = max(2, int(area.height() / (_MIN_SIDE + 3)))
        max_rows = min(max_rows, int((_MAX_LINKS / (len(shape) - 1)) ** 0.5))
        rows = [min(count, max_rows) for count in shape]
        self.columns = [self._column(layer, each, max(rows)) for layer, each in enumerate(rows)]
        self.links: dict[Place, QLineF] = {
            (layer, i + 1, j): QLineF(a.right(), a.center().y(), b.left(), b.center().y())
            for layer, (before, after) in enumerate(pairwise(self.columns))
            for i, a in enumerate(before.boxes)
            for j, b in enumerate(after.boxes)
        }

    def _column(self, layer: int, rows: int, longest: int) -> LayerColumn:
        count, area = self.shape[layer], self.area
        pitch = area.height() / max(1, rows)
        captioned = pitch >= _MIN_SIDE + CAPTION_HEIGHT + 6 and self.spacing >= 62
        # Short columns get larger pictures than the longest, but not so large as to look odd.
        usual = max(1.45 * (area.height() / max(1, longest) - CAPTION_HEIGHT - 5), 46)
        room = pitch - (CAPTION_HEIGHT + 5 if captioned else 3)
        side = max(8, round(min(room, usual, 0.45 * self.spacing, _MAX_SIDE)))
        pitch = min(pitch, 1.5 * side + CAPTION_HEIGHT + 12)
        spread = area.width() - min(0.72 * self.spacing, _MAX_SIDE + 8)
        x = area.center().x() + spread * (layer / (len(self.shape) - 1) - 0.5)
        top = area.center().y() - pitch * (rows - 1) / 2 - (CAPTION_HEIGHT / 2 if captioned else 0)
        shown = rows if rows == count else rows - 1
        boxes = [
            QRectF(round(x - side / 2), round(top + pitch * i - side / 2), side, side)
            for i in range(shown)
        ]
        return LayerColumn(x, boxes, count - shown, captioned)

    def neuron_at(self, at: QPointF) -> Unit | None:
        for layer, column in enumerate(self.columns):
            for index, box in enumerate(column.boxes):
                if box.contains(at):
                    return layer, index
        return None

    def weight_at(self, at: QPointF) -> Place | None:
        for layer, column in enumerate(self.columns[1:]):
            for j in range(len(column.boxes)):
                if column.bias_box(j).contains(at):
                    return layer, 0, j
        if self.neuron_at(at) or not self.links:
            return None
        x1, y1, x2, y2 = np.array([line.toTuple() for line in self.links.values()]).T
        along = np.clip((at.x() - x1) / (x2 - x1), 0, 1)
        sideways = np.abs(y1 + along * (y2 - y1) - at.y()) * (x2 - x1) / np.hypot(x2 - x1, y2 - y1)
        distance = np.where((x1 <= at.x()) & (at.x() <= x2), sideways, np.inf)
        return list(self.links)[int(distance.argmin())] if distance.min() < 9 else None

    def middle_of(self, place: Place) -> QPointF | None:
        layer, i, j = place
        if i == 0 and layer + 1 < len(self.columns) and j < len(self.columns[layer + 1].boxes):
            return self.columns[layer + 1].bias_box(j).center()
        return self.links[place].center() if place in self.links else None
