"""The loss card: which measure is plotted, and its value at the step on screen."""

from functools import cached_property

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent

from nnsim.experiment.training.scores import Score
from nnsim.teaching.numbers import fixed_width, percent
from nnsim.ui.plotting.plot import Plot
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import font
from nnsim.ui.views.loss.degrees import DegreePlot
from nnsim.ui.views.loss.plot import LossPlot
from nnsim.ui.widgets.card import Card
from nnsim.ui.widgets.controls import Segment, Segments, button, column, label, set_accessible
from nnsim.ui.widgets.fields import ChoiceField

_MEASURES = [
    Segment("loss", "Loss", "The mean error e on the training points, and on the held-out ones."),
    Segment("accuracy", "Accuracy", "The share of the points that are on the right side."),
    Segment("deltas", "δ", "The size of δ in each layer: its root mean square over the points."),
    Segment("weights", "w", "Each layer's weights w through the run, over the same epochs."),
]
_MIN_WIDTH_FOR_NAMES = 440


class LossCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "loss", "Loss")
        self.plot = LossPlot(session)
        self.shown: Plot = self.plot
        self._plots = column(self.plot)
        self.layer = ChoiceField(
            "Layer plotted", "The layer whose weights w are plotted. Enlarge the view to see all."
        )
        self.layer.setFixedWidth(90)
        self.layer.hide()
        self.measures = Segments("What to plot")
        self.log = button("log", "Plot the loss on a log axis, or on a linear one.", variant="flat")
        self.log.setCheckable(True)
        self.log.setChecked(True)
        self.training, self.held_out = label(size=12), label(variant="good", size=12)
        for readout, name in ((self.training, "training"), (self.held_out, "held-out")):
            set_accessible(
                readout, f"Score on the {name} points", f"On the {name} points, at this step."
            )
            readout.setFont(font(12, bold=True))
            readout.setMinimumWidth(1)
        header = self.measures, self.log, self.layer, None, self.training, 4, self.held_out
        self.arrange([*header], self._plots)
        self.layer.value_requested.connect(self._choose_layer)
        self.measures.chosen.connect(lambda measure: session.set_view(measure=measure))
        self.log.toggled.connect(self._refresh)
        ViewUpdater(self, session, self._refresh, interval=0.1)

    @cached_property
    def degrees(self) -> DegreePlot:
        """Made when first needed, since each plot adds to the start-up time."""
        plot = DegreePlot(self.session)
        self._plots.addWidget(plot)
        return plot

    def _choose_layer(self, key: str) -> None:
        self.plot.layer = int(key)
        self.plot.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # not in the middle of a layout

    def _refresh(self) -> None:
        run = self.session.run
        stepwise = self.session.transport.leader.settings.rule.takes_steps
        applies = [True, stepwise and run.points.task == "classification", stepwise]
        applies.append(run.settings.rule.takes_steps)
        offered = [segment for segment, yes in zip(_MEASURES, applies, strict=True) if yes]
        by_degree = not stepwise and run.settings.model == "polynomial" and not self.session.rival
        if (plot := self.degrees if by_degree else self.plot) is not self.shown:
            self.shown.hide()
            self.shown = plot
            plot.show()
        self.measures.offer(offered)
        wanted = self.session.view.measure
        measure = wanted if wanted in [segment.key for segment in offered] else "loss"
        shown = measure, self.log.isChecked()
        if shown != (self.plot.measure, self.plot.logarithmic):
            self.plot.measure, self.plot.logarithmic = shown
            self.plot.refresh()
        self.measures.show_choice(self.plot.measure)
        self.log.setVisible(stepwise and self.plot.measure == "loss")
        layers = {str(n): f"Layer {n + 1}" for n in range(len(run.problem.shape) - 1)}
        can_pick = self.plot.shows_one_layer and len(layers) > 1
        self.layer.setVisible(can_pick)
        if can_pick:
            self.layer.show_value(str(min(self.plot.layer, len(layers) - 1)), layers)
        self.training.setText(self._readout("training", run.scores.training))
        self.held_out.setText(self._readout("held out", run.scores.held_out))

    def _readout(self, name: str, score: Score | None) -> str:
        if score is None or self.plot.shows_one_layer:
            return ""
        if self.width() < _MIN_WIDTH_FOR_NAMES and self.log.isVisibleTo(self):
            name = name[:5].strip()
        if self.plot.measure == "accuracy" and score.accuracy is not None:
            return f"{name} {percent(score.accuracy)}"
        return f"{name} {fixed_width(score.loss)}"
