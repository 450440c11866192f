"""The points and a warped grid in a hidden layer's coordinates."""

from itertools import combinations

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from nnsim.ui.plotting.plot import Annotation, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, Stroke
from nnsim.ui.plotting.scatter import PointsItem, labels_of, point_rows, shades_of
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, faded
from nnsim.ui.widgets.controls import column, label, row
from nnsim.ui.widgets.fields import Picker
from nnsim.viewmodels.canvas.model_grid import zero_lines
from nnsim.viewmodels.loss.series import round_up
from nnsim.viewmodels.tabs.hidden_space import HiddenSpace, hidden_space

_ALL = "all"
_MAX_PAIRED = 8


class HiddenPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Hidden space")
        self.space: HiddenSpace | None = None
        self._lines, self._points = CurveGroup(), PointsItem()
        self.box.add(self._lines, self._points)
        Annotation(self.box, self._draw_background, under=True)

    def show_space(self, space: HiddenSpace) -> None:
        self.space = space
        limits = np.nan_to_num(np.abs(np.vstack([space.positions, *space.grid]))).max(axis=0)
        u, v = (1.08 * round_up(min(max(each, 1.0), 1e100)) for each in limits.tolist())
        positive = (np.nanmin(space.grid, axis=(0, 1), initial=0) >= 0).tolist()
        self.box.set_ranges(
            (-u * (0.07 if positive[0] else 1), u), (-v * (0.07 if positive[1] else 1), v)
        )
        self.x_axis.set_title(space.names[0])
        self.y_axis.set_title(space.names[1])
        points, scale, theme = space.points, self.scale_now(), colors()
        strokes = [Stroke(list(space.grid), faded(theme.muted, 0.45), 1)]
        if space.output_line is not None and points.columns.classes:
            us, vs = np.array(scale.u), np.array(scale.v)
            bias, a, b = space.output_line
            s = bias + a * us + b * vs[:, None]
            strokes.append(Stroke(zero_lines(us, vs, s), theme.ink))
        self._lines.show_strokes(strokes)
        shades = -1 if points.columns.classes else shades_of(points, points)
        x, y = space.positions.T
        rows = point_rows(x, y, labels_of(points), points.held_out, shades)
        self._points.show_rows(rows, 17 if len(points) < 20 and points.columns.classes else 11)
        self.redraw(self.box)

    def _draw_background(self, painter: QPainter, scale: Scale) -> None:
        painter.fillRect(scale.area, faded(colors().window, 0.55))


class HiddenSpaceView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.plot = session, HiddenPlot()
        tip = "The hidden layer whose outputs x are the coordinates."
        self.layer = Picker("Layer", tip, self._refresh)
        tip = "Two neurons, or all of them seen from one side."
        self.projection = Picker("Neurons", tip, self._refresh)
        self.projection.setMinimumWidth(170)
        self.layer.setMinimumWidth(90)
        note = label("The grid is the canvas's.", "muted", 12)
        self.setLayout(column(row(self.layer, self.projection, None, note), self.plot, gap=2))
        ViewUpdater(self, session, self._refresh, interval=0.04)

    def _refresh(self) -> None:
        run = self._session.run
        if not run.settings.hidden:
            return
        layers = {str(n): f"Layer {n}" for n in range(len(run.settings.hidden), 0, -1)}
        layer = int(self.layer.choice_among(layers))
        width = run.problem.shape[layer]
        pairs = {
            f"{a} {b}": f"Neurons {a + 1} and {b + 1}"
            for a, b in combinations(range(min(width, _MAX_PAIRED)), 2)
        }
        key = self.projection.choice_among({_ALL: f"All {width}, projected", **pairs})
        self.projection.setVisible(width > 2)
        neurons = None if key == _ALL else (int(key.split()[0]), int(key.split()[1]))
        self.plot.show_space(hidden_space(run, self._session.view.plane, layer, neurons))
