"""The points and a warped grid in a hidden layer's coordinates."""

from itertools import combinations

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from nnsim.experiment.run import Run
from nnsim.ui.plotting.key import Key, KeyEntry, class_entries
from nnsim.ui.plotting.painting import draw_pill, pill_box
from nnsim.ui.plotting.plot import Annotation, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, Stroke
from nnsim.ui.plotting.scatter import PointsItem, labels_of, point_rows, shades_of
from nnsim.ui.session.redrawing import MOVING, ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, faded, font
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import column, label
from nnsim.ui.widgets.run_picker import RunPicker, ViewChoice, shown_runs
from nnsim.viewmodels.canvas.model_grid import zero_lines
from nnsim.viewmodels.loss.series import round_up
from nnsim.viewmodels.tabs.hidden_space import HiddenSpace, hidden_space, piles

_MAX_PAIRED = 8
_FEW_POINTS = 20
_PILE_RADIUS = 4
"""In pixels. Points that are closer than this look like one."""


class HiddenPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Hidden space")
        self.space: HiddenSpace | None = None
        self.key = Key(self.axes)
        self._lines, self._points = CurveGroup(), PointsItem()
        self.box.add(self._lines, self._points)
        Annotation(self.box, self._draw_background, under=True)
        Annotation(self.box, self._draw_counts)

    def show_space(self, space: HiddenSpace, classes: list[KeyEntry]) -> None:
        self.space, theme = space, colors()
        has_boundary = space.output_line is not None and bool(space.points.columns.classes)
        lines = [KeyEntry("boundary", theme.ink)] * has_boundary
        self.key.show_entries([*lines, KeyEntry("the canvas's grid", theme.muted)], classes)
        u, v = (1.08 * round_up(each) for each in space.reach().tolist())
        positive = np.nanmin(np.vstack([space.positions, *space.grid]), axis=0, initial=0) >= 0
        self.box.set_ranges(
            (-u * (0.07 if positive[0] else 1), u), (-v * (0.07 if positive[1] else 1), v)
        )
        self.x_axis.set_title(space.names[0])
        self.y_axis.set_title(space.names[1])
        points, scale = space.points, self.scale_now()
        strokes = [Stroke(list(space.grid), faded(theme.muted, 0.45), 1)]
        if space.output_line is not None and has_boundary:
            us, vs = np.array(scale.u), np.array(scale.v)
            bias, a, b = space.output_line
            s = bias + a * us + b * vs[:, None]
            strokes.append(Stroke(zero_lines(us, vs, s), theme.ink))
        self._lines.show_strokes(strokes)
        shades = -1 if points.columns.classes else shades_of(points, points)
        x, y = space.positions.T
        rows = point_rows(x, y, labels_of(points), points.held_out, shades)
        self._points.show_rows(
            rows,
            17
            if len(points) < _FEW_POINTS and points.columns.classes
            else 11
            if self.height() > 220
            else 8,
        )
        self.redraw(self.box)

    def _draw_counts(self, painter: QPainter, scale: Scale) -> None:
        """Of a few points, one that lies under another would seem to have gone."""
        if self.space is None or len(self.space.points) >= _FEW_POINTS:
            return
        places, face = np.column_stack(scale.pixels(*self.space.positions.T)), font(13, bold=True)
        for x, y, count in piles(places, _PILE_RADIUS):
            beside = QPointF(x + (46 if x < scale.width / 2 else -46), y)
            beside.setY(min(max(y + 16, 14), scale.height - 14))
            text = f"{count} points"
            draw_pill(painter, pill_box(beside, text, face), text, face)

    def _draw_background(self, painter: QPainter, scale: Scale) -> None:
        painter.fillRect(scale.area, faded(colors().window, 0.55))


class HiddenSpaceView(QWidget):
    max_runs = 1

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.plot = session, HiddenPlot()
        self.runs = RunPicker(session, both=False)
        self.layer = ViewChoice("Layer", "The hidden layer whose outputs x are the coordinates.")
        self.projection = ViewChoice("Neurons", "Two neurons, or all of them seen from one side.")
        self._none = label("This run has no hidden layer.", "muted")
        self._none.hide()
        controls = ControlRow(session, self.runs, self.layer, self.projection, None)
        self.setLayout(column(controls, self.plot, self._none, gap=2))
        self.layer.value_requested.connect(lambda key: session.set_view(hidden_layer=int(key)))
        self.projection.value_requested.connect(
            lambda key: session.set_view(hidden_neurons=tuple(map(int, key.split())))
        )
        ViewUpdater(self, session, self._refresh, interval=MOVING)

    def caption(self) -> str:
        shown = shown_runs(self._session)[0]
        layer = self._layer_of(shown.run)
        return shown.titled(f"Hidden space of layer {layer}" if layer else "Hidden space")

    def _layer_of(self, run: Run) -> int:
        wanted, last = self._session.view.hidden_layer, len(run.settings.hidden)
        return wanted if 1 <= wanted <= last else last

    def _refresh(self) -> None:
        run, view_state = shown_runs(self._session)[0].run, self._session.view
        layer, chosen = self._layer_of(run), view_state.hidden_neurons
        width = run.problem.shape[layer] if layer else 0
        if len(set(chosen) & set(range(1, width + 1))) != 2:
            chosen = ()
        pairs = [*combinations(range(1, min(width, _MAX_PAIRED) + 1), 2), *filter(None, [chosen])]
        options = {f"{a} {b}": f"Neurons {a} and {b}" for a, b in pairs if width > 2}
        self.runs.refresh()
        self.layer.show_choice(
            str(layer), {str(n): f"Layer {n}" for n in range(1, len(run.settings.hidden) + 1)}
        )
        self.projection.show_choice(
            " ".join(map(str, chosen)), {"": f"All {width}, projected", **options}, widest=170
        )
        self.plot.setVisible(layer > 0)
        self._none.setVisible(not layer)
        if layer:
            neurons = (chosen[0] - 1, chosen[1] - 1) if chosen else None
            space = hidden_space(run, view_state.plane, layer, neurons)
            self.plot.show_space(space, class_entries(run))
