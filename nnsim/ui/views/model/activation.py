"""One neuron's activation and its slope, with each point placed at its s."""

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from nnsim.experiment.config.settings import SPECS
from nnsim.teaching.names import neuron_name
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.plot import Annotation, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, LineItem, Stroke
from nnsim.ui.plotting.scatter import PointsItem, labels_of, point_rows
from nnsim.ui.session import commands
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.session.view_state import Unit
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import column, row
from nnsim.ui.widgets.fields import Picker, SliderField
from nnsim.viewmodels.canvas.plane import subsample
from nnsim.viewmodels.canvas.predictions import forward_pass
from nnsim.viewmodels.loss.series import round_up
from nnsim.viewmodels.panels.choices import text_of

_MAX_POINTS, _MAX_NEURONS, _CURVE_POINTS = 300, 16, 400


class ActivationPlot(Plot):
    def __init__(self, session: Session) -> None:
        super().__init__("Activation and slope")
        self._session = session
        self.x_axis.set_title("s")
        self.y_axis.set_title("x")
        self.sums = self.outputs = np.zeros(0)
        self._theta = session.run.problem.activations[-1]
        self._zero, self._curves, self._dots = LineItem(), CurveGroup(), PointsItem()
        self.box.add(self._zero, self._curves, self._dots)
        Annotation(self.box, self.axes.draw_gridlines, under=True)
        Annotation(self.box, self._draw_legend)

    def show_neuron(self, neuron: Unit) -> None:
        run, theme, (layer, j) = self._session.run, colors(), neuron
        points = subsample(run.points, _MAX_POINTS)
        theta = self._theta = run.problem.activations[layer - 1]
        sums, outputs = forward_pass(run, points.x)
        self.sums, self.outputs = sums[layer - 1][:, j], outputs[layer][:, j]
        limit = round_up(max(4.0, 1.05 * float(np.abs(self.sums).max(initial=0))))
        s = np.linspace(-limit, limit, _CURVE_POINTS)
        x = theta(s)
        low, high = min(x.min(), 0.0), max(x.max(), 1.0)
        self.box.set_ranges(
            (-limit, limit), (low - 0.08 * (high - low), high + 0.22 * (high - low))
        )
        self._zero.show_at(0, theme.line, 1.5)
        slope = Stroke([np.column_stack([s, theta.slope(s, x)])], theme.accent, dashed=True)
        self._curves.show_strokes([slope, Stroke([np.column_stack([s, x])], theme.ink)])
        rows = point_rows(self.sums, self.outputs, labels_of(points), points.held_out)
        self._dots.show_rows(rows, 11)
        self.redraw(self.box)

    def _draw_legend(self, painter: QPainter, scale: Scale) -> None:
        theme, theta = colors(), self._theta
        argument = "s" if theta.steepness == 1 else f"{text_of(theta.steepness)} s"
        painting.draw_legend(
            painter,
            [(f"x = {theta.name}({argument})", theme.ink), ("its slope θ′(s)", theme.accent)],
        )


class ActivationView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.plot = session, ActivationPlot(session)
        self.neuron = Picker("Neuron", "The neuron whose s is shown.", self._refresh)
        spec = SPECS["steepness"]
        self.steepness = SliderField(spec.label, spec.help, spec.stops, width=116)
        self.setLayout(column(row(self.neuron, self.steepness, gap=14), self.plot))
        self.steepness.value_requested.connect(
            lambda k, drag: commands.change_settings(session, drag, steepness=k)
        )
        ViewUpdater(self, session, self._refresh, interval=0.05)

    def _refresh(self) -> None:
        run = self._session.run
        neurons = {
            f"{layer} {j}": (layer, j)
            for layer, theta in reversed(list(enumerate(run.problem.activations, start=1)))
            for j in range(min(run.problem.shape[layer], _MAX_NEURONS))
            if theta.elementwise and not theta.is_identity
        }
        if neurons:
            names = {key: neuron_name(run, each).capitalize() for key, each in neurons.items()}
            key = self.neuron.choice_among(names)
            self.neuron.setVisible(len(neurons) > 1)
            self.steepness.setVisible(SPECS["steepness"].applies(run.settings))
            self.steepness.show_value(run.settings.steepness, text_of(run.settings.steepness))
            self.plot.show_neuron(neurons[key])
