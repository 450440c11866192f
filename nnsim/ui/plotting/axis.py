"""A plot's axis: where its ticks go, what they say, and how much room they take."""

import html
import math
from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QPainter

from nnsim.learning.terms import superscript
from nnsim.teaching.numbers import significant
from nnsim.ui.plotting.painting import RIGHT, draw_text, text_width
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.controls import shortened


class Axis(pg.AxisItem):
    """An axis with a few round ticks. A short title takes the place of the last tick."""

    _bounds = QRectF()

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.logarithmic = False
        """Whether the values plotted are log₁₀ of what the ticks should say."""
        self.min_spacing = 1e-300
        self.floor = -math.inf
        """No tick is lower."""
        self.fixed_ticks: list[float] | None = None
        self.format: Callable[[float], str] | None = None
        self._title = self._short_title = ""
        self._narrowed_at: object = None
        self.setTickFont(font(12))
        self.setStyle(tickTextOffset=5, hideOverlappingLabels=False)
        self.enableAutoSIPrefix(False)

    def set_title(self, title: str) -> None:
        if title == self._title:
            return
        fits = len(title) <= (7 if self.orientation == "bottom" else 3)
        self._title, self._short_title = title, title if fits else ""
        self.labelStyle["color"] = colors().ink
        self.setLabel(None if fits else html.escape(shortened(title, 48)))
        self.label.setFont(_title_font())
        self.redraw()

    def redraw(self) -> None:
        self.picture = None
        self.getViewWidget().viewport().update()

    def resizeEvent(self, event: object = None) -> None:
        super().resizeEvent(event)
        # The bounds stay 3 px clear of the view box. Qt repaints every item within 2 px of it,
        # which would redraw the axes in every frame.
        margins = (-15, 3, 15, 0) if self.orientation == "bottom" else (0, -15, -3, 15)
        self._bounds = self.rect().adjusted(*margins)

    def _updateMaxTextSize(self, size: int) -> None:
        """pyqtgraph makes an upright axis as wide as its numbers. A short title must fit too.

        It narrows only once for each size and zoom of the plot. The room that it frees can bring
        finer ticks, whose longer numbers widen it again, and that would go on for ever.
        """
        if self.orientation != "left":
            super()._updateMaxTextSize(size)
            return
        size = max(size, math.ceil(text_width(self._short_title, _title_font())) + 1)
        low, high = self.linkedView().targetRange()[1]
        size_and_zoom, width = (self.parentItem().size(), f"{high - low:.6g}"), self.textWidth
        has_narrowed = size_and_zoom == self._narrowed_at
        super()._updateMaxTextSize(max(size, width) if has_narrowed else size)
        self._narrowed_at = size_and_zoom if has_narrowed or self.textWidth < width else None

    def boundingRect(self) -> QRectF:
        return self._bounds

    def mouseDragEvent(self, event: Any) -> None:
        """A drag that begins on an axis pans both ways, as it does inside the box."""
        self.linkedView().mouseDragEvent(event)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if self.fixed_ticks is not None:
            return [(high - low, self.fixed_ticks)]
        pixels_per_tick = 58 if self.orientation == "bottom" else 44 if size > 200 else 21
        wanted = max((high - low) / max(1.0, size / pixels_per_tick), self.min_spacing)
        power = 10.0 ** math.floor(math.log10(max(wanted, 1) if self.logarithmic else wanted))
        spacing = next(power * n for n in (1, 2, 5, 10) if power * n >= wanted)
        first, last = (
            math.ceil(max(low, self.floor) / spacing - 1e-9),
            math.floor(high / spacing + 1e-9),
        )
        return [(spacing, [n * spacing for n in range(first, last + 1)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logarithmic:
            return [_power_of_ten(value) for value in values]
        if self.format:
            return [self.format(value) for value in values]
        largest = max(map(abs, values), default=0) or spacing
        digits = max(3, math.ceil(math.log10(largest / spacing)) + 1)
        return [significant(value, digits) for value in values]

    def drawPicture(self, painter: QPainter, line: Any, ticks: Any, texts: Any) -> None:
        face, box = _title_font(), QRectF()
        if self._short_title:
            width = text_width(self._short_title, face)
            top = 4 if self.orientation == "bottom" else 0
            right = self.width() - (0 if self.orientation == "bottom" else 6)
            box = QRectF(right - width, top, width, 16)
            draw_text(painter, box, self._short_title, face, colors().ink, RIGHT)
        for place, align, text in texts:
            if not place.intersects(box.adjusted(-4, 0, 0, 0)):
                draw_text(painter, place, text, font(12), colors().muted, int(align))


def _title_font() -> QFont:
    return font(12, bold=True, digits=False)


def _power_of_ten(exponent: float) -> str:
    """At most five characters for a whole exponent, since an axis drops a label that is wider."""
    if exponent == round(exponent) and not -3 <= exponent <= 3:
        return "10" + superscript(round(exponent))
    return significant(10.0 ** min(exponent, 308))
