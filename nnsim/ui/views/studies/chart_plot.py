"""A plot of any of a study's charts, in which a click chooses a run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from nnsim.ui.plotting import painting
from nnsim.ui.plotting.axis import Axis
from nnsim.ui.plotting.key import Key, KeyEntry
from nnsim.ui.plotting.plot import Annotation, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, Stroke
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.views.studies import chart_shapes
from nnsim.ui.views.studies.chart_shapes import color_of, dash_of
from nnsim.ui.views.studies.following import choose_run
from nnsim.ui.widgets.controls import set_accessible
from nnsim.viewmodels.studies.chart import Chart, ChartAxis, ChartName
from nnsim.viewmodels.studies.focus import StudyFocus
from nnsim.viewmodels.studies.wording import cell_summary, run_summary

_TIP = "Click a point, bar, cell or curve to load that run."
_REACH = 30
"""In pixels, from a point or curve to a click that chooses it."""


class ChartPlot(Plot):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name, _TIP)
        self._session, self.key = session, Key(self.axes)
        self.chart: Chart | None = None
        self._focus: StudyFocus | None = None
        self._shown: object = None
        self._curves = CurveGroup()
        self.box.add(self._curves)
        Annotation(self.box, self._draw_under, under=True)
        Annotation(self.box, self._draw_over)
        self.box.sigResized.connect(self._choose_ticks)

    def show_chart(self, focus: StudyFocus, make: Callable[[], Chart], titled: bool) -> None:
        """`make` is called only if something has changed. `titled` puts the title in the key."""
        session = self._session
        studies = session.studies
        shown = focus, studies.race_epoch, studies.running, titled, session.view.figure, colors()
        if shown == self._shown:
            return
        self._shown, self._focus, chart = shown, focus, make()
        before, self.chart = self.chart, chart
        self.box.set_ranges(chart.across.span, chart.up.span)
        # Padded, since a short title would take the place of the last value.
        self.x_axis.set_title(chart.across.title.ljust(8 if self._has_few_values else 0))
        self.y_axis.set_title(chart.up.title.ljust(4 if chart.heat is not None else 0))
        self._curves.show_strokes(
            [
                Stroke(
                    [np.column_stack([line.u, line.v])],
                    color_of(line.look),
                    2.4,
                    dash_of(line.look, line.dashed),
                    "jagged" if session.studies.running or len(line.u) > 300 else "line",
                )
                for line in chart.lines
                if line.joined and not line.thin and len(line.u)
            ]
        )
        names = [ChartName(chart.title, sample="title")] * titled + chart.key
        notes = [_entry(name) for name in chart.notes]
        needs_notes = session.view.figure
        self.key.show_entries(
            [*map(_entry, names), *notes * needs_notes], notes * (not needs_notes)
        )
        has_same_axes = before is not None and (before.across, before.up) == (
            chart.across,
            chart.up,
        )
        if not has_same_axes:
            self._choose_ticks()
        self.redraw(self.box if has_same_axes else None)

    def is_showing(self, focus: StudyFocus) -> bool:
        """Whether the chart is that one, though it may be of a moment ago."""
        shown = self._focus
        if shown is None or shown.study.design is not focus.study.design:
            return False
        return shown == replace(focus, study=shown.study)

    def run_at(self, at: QPointF) -> int | None:
        scale, chart = self.scale_now(), self.chart
        if chart is None or not chart.targets or not scale.area.contains(at):
            return None
        u, v, numbers = np.array(chart.targets).T
        x, y = scale.pixels(u, v)
        gaps = np.hypot(x - at.x(), np.where(np.isnan(y), 0, y - at.y()))
        nearest = int(gaps.argmin())
        fills_room = chart.heat is not None or np.isnan(v[nearest])
        return int(numbers[nearest]) if fills_room or gaps[nearest] <= _REACH else None

    def pressed(self, at: QPointF, event: QMouseEvent) -> None:
        number = self.run_at(at) if event.button() == Qt.MouseButton.LeftButton else None
        if self._focus and number is not None:
            choose_run(self._session, self._focus.study, number)

    def moved(self, at: QPointF | None) -> None:
        focus, number, tip = self._focus, None if at is None else self.run_at(at), _TIP
        if focus and self.chart and number is not None:
            is_cell = self.chart.target_is_cell and len(focus.study.runs) > len(focus.study.cells)
            tip = (
                f"{(cell_summary if is_cell else run_summary)(focus.study, number)} Click to load."
            )
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.unsetCursor()
        set_accessible(self, self.accessibleName(), tip)

    @property
    def _has_few_values(self) -> bool:
        return self.chart is not None and bool(self.chart.across.ticks or self.chart.bars)

    def _choose_ticks(self) -> None:
        if self.chart:
            width = partial(painting.text_width, face=font(12))
            _set_ticks(self.x_axis, self.chart.across, self.box.width(), lambda t: width(t) + 8)
            _set_ticks(self.y_axis, self.chart.up, self.box.height(), lambda _: 19)

    def _draw_under(self, painter: QPainter, scale: Scale) -> None:
        if self.chart:
            if self.chart.heat is None:
                self.axes.draw_gridlines(painter, scale)
            chart_shapes.draw_under_curves(painter, scale, self.chart, self._shows_focus)

    def _draw_over(self, painter: QPainter, scale: Scale) -> None:
        if self.chart:
            chart_shapes.draw_over_curves(painter, scale, self.chart, self._shows_focus)

    @property
    def _shows_focus(self) -> bool:
        """In a figure, only where the key speaks of it."""
        is_named = self.chart is not None and any(n.look == "accent" for n in self.chart.key)
        return is_named or not self._session.view.figure


def _entry(name: ChartName) -> KeyEntry:
    look, strength = name.look, chart_shapes.HEAT_STRENGTH
    return KeyEntry(name.text, color_of(look), dash_of(look, name.dashed), name.sample, strength)


def _set_ticks(axis: Axis, wanted: ChartAxis, length: float, room: Callable[[str], float]) -> None:
    """Every n-th of the wanted ticks, so that each has its `room`."""
    texts: dict[float, str] | None = None
    if wanted.ticks is not None:
        ticks, pixels = list(wanted.ticks), length / (wanted.span[1] - wanted.span[0])
        for every in range(1 + len(ticks) // 60, len(ticks) + 1):
            kept = ticks[::every]
            if all(
                abs(after - before) * pixels >= (room(one) + room(other)) / 2
                for (before, one), (after, other) in pairwise(kept)
            ):
                ticks = kept
                break
        texts = dict(ticks)
    axis.fixed_ticks = None if texts is None else list(texts)
    axis.format = None if texts is None else lambda place: texts.get(place, "")
    axis.min_spacing = 1 if wanted.whole else 1e-300
    axis.redraw()
