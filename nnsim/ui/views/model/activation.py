"""One neuron's activation and its slope, with each point placed at its s."""

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from nnsim.experiment.config.settings import SPECS
from nnsim.learning.network import forward
from nnsim.teaching.names import neuron_name
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.marks import PointsItem, labels_of, point_rows
from nnsim.ui.plotting.plot import Annotation, Plot, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, RuleItem, Stroke
from nnsim.ui.session import commands
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.session.view_state import Unit
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import column, row
from nnsim.ui.widgets.fields import ChoiceField, SliderField
from nnsim.viewmodels.loss.series import round_up
from nnsim.viewmodels.panels.choices import text_of

_MOST_POINTS, _MOST_NEURONS, _CURVE_POINTS = 300, 16, 400


class ActivationPlot(Plot):
    def __init__(self, session: Session) -> None:
        super().__init__("Activation and slope")
        self._session = session
        self.across.name("s")
        self.up.name("x")
        self.sums = self.outputs = np.zeros(0)
        self._points, self._theta = session.run.points, session.run.problem.activations[-1]
        self._zero, self._curves, self._dots = RuleItem(), CurveGroup(), PointsItem()
        self.box.add(self._zero, self._curves, self._dots)
        Annotation(self.box, self.axes.draw_gridlines, under=True)
        Annotation(self.box, self._draw_key)

    def show_neuron(self, neuron: Unit) -> None:
        run, (layer, j) = self._session.run, neuron
        self._points = run.points.only(
            np.arange(0, len(run.points), 1 + len(run.points) // _MOST_POINTS)
        )
        self._theta = run.problem.activations[layer - 1]
        with np.errstate(all="ignore"):
            s, x = forward(
                run.problem.network(run.state.weights), run.problem.scaled_terms(self._points.x)
            )
        self.sums, self.outputs = s[layer - 1][:, j], x[layer][:, j]
        reach = round_up(max(4.0, 1.05 * float(np.abs(self.sums).max(initial=0))))
        curve = self._theta(np.linspace(-reach, reach, _CURVE_POINTS))
        low, high = min(curve.min(), 0.0), max(curve.max(), 1.0)
        self.box.show_spans(
            (-reach, reach), (low - 0.08 * (high - low), high + 0.22 * (high - low))
        )
        self._plot_items(reach)

    def _plot_items(self, reach: float) -> None:
        theme, theta, s = colors(), self._theta, np.linspace(-reach, reach, _CURVE_POINTS)
        self._zero.show_at(0, theme.line, 1.5)
        slope = Stroke([np.column_stack([s, theta.slope(s, theta(s))])], theme.focus, dashed=True)
        self._curves.show_strokes([slope, Stroke([np.column_stack([s, theta(s)])], theme.ink)])
        rows = point_rows(self.sums, self.outputs, labels_of(self._points), self._points.held_out)
        self._dots.show_rows(rows, 11)
        self.redraw(self.box)

    def _draw_key(self, painter: QPainter, scale: Scale) -> None:
        theme, theta = colors(), self._theta
        argument = "s" if theta.steepness == 1 else f"{text_of(theta.steepness)} s"
        painting.draw_key(
            painter,
            [(f"x = {theta.name}({argument})", theme.ink), ("its slope θ′(s)", theme.focus)],
        )


class ActivationView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.plot, self._chosen = session, ActivationPlot(session), ""
        self.neuron = ChoiceField("Neuron", "The neuron whose s is shown.")
        spec = SPECS["steepness"]
        self.steepness = SliderField(spec.label, spec.help, spec.stops, width=116)
        self.setLayout(column(row(self.neuron, self.steepness, gap=14), self.plot))
        self.neuron.asked.connect(self._choose)
        self.steepness.asked.connect(
            lambda k, gesture: commands.change_settings(session, gesture, steepness=k)
        )
        ViewUpdater(self, session, self._refresh, interval=0.05)

    def _choose(self, key: str) -> None:
        self._chosen = key
        self._refresh()

    def _refresh(self) -> None:
        run = self._session.run
        neurons = {
            f"{layer} {j}": (layer, j)
            for layer, theta in reversed(list(enumerate(run.problem.activations, start=1)))
            for j in range(min(run.problem.shape[layer], _MOST_NEURONS))
            if theta.elementwise and not theta.is_identity
        }
        if neurons:
            key = self._chosen if self._chosen in neurons else next(iter(neurons))
            self.neuron.show_value(
                key, {k: neuron_name(run, n).capitalize() for k, n in neurons.items()}
            )
            self.neuron.setVisible(len(neurons) > 1)
            self.steepness.setVisible(SPECS["steepness"].applies(run.settings))
            self.steepness.show_value(run.settings.steepness, text_of(run.settings.steepness))
            self.plot.show_neuron(neurons[key])
