"""A plot's key: a sample of each line or mark, and its name.

The key has room of its own, above the plot or beside it, so it never covers a curve.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFont, QPainter

from nnsim.experiment.run import Run
from nnsim.teaching.names import class_names
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.plot import Axes
from nnsim.ui.plotting.symbols import draw_symbol
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.controls import shortened

LINE_HEIGHT = 16
MARGIN = 3
"""To the left of the axes, since pyqtgraph sets an upright title partly outside them."""
_SAMPLE_WIDTHS = {"line": 25, "dot": 15, "hollow": 15, "class": 15, "title": 0, "note": 0}
_RAMP_WIDTH, _GAP, _LABEL_HEIGHT = 40, 12, 14


@dataclass(frozen=True)
class KeyEntry:
    text: str
    color: str = ""
    dashed: int = 0
    """As in `painting.pen`."""
    sample: Literal["line", "dot", "hollow", "class", "ramp", "title", "note"] = "line"
    """A title and a note have none. A ramp is a color scale, whose ends are the text's two
    parts, either side of a tab."""
    number: float = 0
    """For a class, its label. For a ramp, the strength of its colors."""
    continues: bool = False
    """Whether it belongs on the same line as the entry before it."""

    @property
    def face(self) -> QFont:
        return font(12, bold=self.sample not in ("note", "ramp"))

    @property
    def width(self) -> float:
        sample = _SAMPLE_WIDTHS.get(self.sample, _RAMP_WIDTH)
        return sample + painting.text_width(self.text.replace("\t", ""), self.face)

    def draw(self, painter: QPainter, box: QRectF) -> None:
        theme, at = colors(), QPointF(box.left() + 6, box.center().y())
        color = self.color or (theme.muted if self.sample == "note" else theme.ink)
        if self.sample == "ramp":
            low, high = self.text.split("\t")
            painting.draw_color_bar(painter, box, low, high, self.number, start=0)
            return
        if self.sample == "line":
            painter.setPen(painting.pen(color, 2.2, self.dashed))
            painter.drawLine(QLineF(box.left(), at.y(), box.left() + 21, at.y()))
        elif self.sample == "class":
            draw_symbol(painter, at, int(self.number), 10)
        elif self.sample in ("dot", "hollow"):
            fill = color if self.sample == "dot" else theme.card
            painting.draw_box(painter, painting.around(at, 8, 8), fill, color, 1.6, 4)
        place = box.adjusted(_SAMPLE_WIDTHS[self.sample], 0, 0, 0)
        text = painting.elided(self.text, self.face, place.width() + 1)
        painting.draw_text(painter, place, text, self.face, color, painting.LEFT)


def class_entries(run: Run) -> list[KeyEntry]:
    """What the points' symbols mean."""
    entries = [
        KeyEntry(shortened(name, 16), sample="class", number=label)
        for label, name in enumerate(class_names(run))
    ]
    held_out = KeyEntry("held out", colors().muted, sample="hollow")
    return entries + [held_out] * (run.scores.held_out is not None)


def flowed(entries: Sequence[KeyEntry], width: float) -> list[QRectF]:
    """A box for each entry, in as many lines as they need."""
    boxes, left, top = [], 0.0, 0.0
    for entry, after in zip_longest(entries, entries[1:]):
        needed = min(entry.width, width)
        kept_with = _GAP + after.width if after and after.continues else 0
        if left and left + needed + kept_with > width:
            left, top = 0.0, top + LINE_HEIGHT
        boxes.append(QRectF(left, top, needed, LINE_HEIGHT))
        left += needed + _GAP
    return boxes


class Key(pg.GraphicsWidget):
    """A band above a pair of axes, as high as its entries need."""

    def __init__(self, axes: Axes) -> None:
        super().__init__()
        self._axes = axes
        self.entries: list[KeyEntry] = []
        self.boxes: list[QRectF] = []
        """Of the entries that are shown."""
        self._given: tuple[object, ...] = ()
        self._room: tuple[object, ...] = ()
        self._needed: list[KeyEntry] = []
        axes.layout.removeItem(axes.titleLabel)
        axes.layout.setRowMaximumHeight(0, 1e4)
        axes.layout.addItem(self, 0, 0, 1, 3)
        axes.layout.setContentsMargins(MARGIN, 1, 10, 0)
        self.setFixedHeight(5)
        axes.geometryChanged.connect(self._flow)

    @property
    def texts(self) -> list[str]:
        return [entry.text for entry in self.entries[: len(self.boxes)]]

    def show_entries(self, needed: Sequence[KeyEntry], extra: Sequence[KeyEntry] = ()) -> None:
        """The last of the `extra` entries are left out if they would crowd a small plot."""
        self._needed, self.entries = list(needed), [*needed, *extra]
        self._flow()

    def _flow(self) -> None:
        given = self.entries, self._axes.size()
        if given == self._given:
            return
        self._given = given
        boxes = flowed(self.entries, max(60.0, self._axes.width() - 8))
        lowest = max([self._axes.height() / 4, *(b.bottom() for b in boxes[: len(self._needed)])])
        self.boxes = [box for box in boxes if box.bottom() <= lowest]
        height = 5 + (self.boxes[-1].bottom() if self.boxes else 0)
        # A number that loses a digit may free a line, but the plot must not shake as it does.
        room, steady = (len(self.entries), self._axes.size()), self._room
        self._room = room
        if height > self.maximumHeight() or (height < self.maximumHeight() and room != steady):
            self.setFixedHeight(height)
            self._axes.layout.activate()
        _repaint(self)

    def boundingRect(self) -> QRectF:
        # Clear of the view box, or Qt would paint the key again in every frame.
        return QRectF(0, 0, self._axes.width(), max(0.0, self.height() - 4))

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for entry, box in zip(self.entries, self.boxes, strict=False):
            entry.draw(painter, box)


class EndLabels(pg.GraphicsWidget):
    """A column to the right of a pair of axes, with each name level with the end of its curve."""

    def __init__(self, axes: Axes) -> None:
        super().__init__()
        self._axes = axes
        self.labels: list[tuple[KeyEntry, float]] = []
        axes.layout.removeItem(axes.getAxis("right"))
        axes.layout.addItem(self, 2, 2)
        self.setFixedWidth(0)

    def show_labels(self, labels: Sequence[tuple[KeyEntry, float]]) -> None:
        """Each entry, with its height in the plot's data."""
        if not labels and not self.labels:
            return
        needed = max((entry.width + 8 for entry, _ in labels), default=0)
        # It does not shrink with the numbers, since the plot would then shake.
        if needed > self.maximumWidth() or len(labels) != len(self.labels):
            self.setFixedWidth(round(needed + 0.5) if labels else 0)
            self._axes.layout.activate()
        self.labels = sorted(labels, key=lambda label: -label[1])
        _repaint(self)

    def boxes(self) -> list[QRectF]:
        """Pushed apart just enough not to overlap."""
        scale, tops, free = self._axes.box.scale_now(), [], 0.0
        for _, height in self.labels:
            tops.append(max(free, scale.point(0, height).y() - _LABEL_HEIGHT / 2))
            free = tops[-1] + _LABEL_HEIGHT
        free = scale.height + _LABEL_HEIGHT
        for n in reversed(range(len(tops))):
            free = tops[n] = min(tops[n], free - _LABEL_HEIGHT)
        return [QRectF(8, top, self.width(), _LABEL_HEIGHT) for top in tops]

    def boundingRect(self) -> QRectF:
        return QRectF(4, 0, self.width() + 6, self.height() + _LABEL_HEIGHT)

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (entry, _height), box in zip(self.labels, self.boxes(), strict=True):
            entry.draw(painter, box)


def _repaint(item: pg.GraphicsWidget) -> None:
    """A `PlotGrid` repaints only what it is told to."""
    if view := item.getViewWidget():
        view.viewport().update(item.sceneBoundingRect().toAlignedRect())
