"""The loss card: which measure is plotted, and its value at the step on screen."""

from functools import cached_property

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidgetItem

from nnsim.experiment.training.scores import Score
from nnsim.teaching.numbers import fixed_width, percent
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import font
from nnsim.ui.views.loss.degrees import DegreePlot, has_degrees
from nnsim.ui.views.loss.plot import LossPlot
from nnsim.ui.widgets.card import Card
from nnsim.ui.widgets.controls import Segment, Segments, button, column, label, set_accessible
from nnsim.ui.widgets.run_picker import RunPicker, ViewChoice, shown_runs

_MEASURES = [
    Segment("loss", "Loss", "The mean error e on the training points, and on the held-out ones."),
    Segment("accuracy", "Accuracy", "The share of the points that are on the right side."),
    Segment("deltas", "δ", "The size of δ in each layer: its root mean square over the points."),
    Segment("weights", "w", "Each layer's weights w through the run, over the same epochs."),
]
_MIN_WIDTH_FOR_NAMES, _MIN_WIDTH_FOR_SHORT_NAMES = 440, 400
_HEADER_GAPS = 44
"""The card's margins, and the least room between the controls."""


class LossCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "loss", "Loss")
        self.plot = LossPlot(session)
        self.shown: LossPlot | DegreePlot = self.plot
        self._plots = column(self.plot)
        self.layer = ViewChoice("Layer plotted", "The layer whose weights w are plotted.")
        self.layer.hide()
        self.runs = RunPicker(session)
        self.measures = Segments("What to plot")
        self.log = button("log", "Plot the loss on a log axis, or on a linear one.", variant="flat")
        self.log.setCheckable(True)
        self.log.setChecked(True)
        self.training = label(size=12, elides=True)
        self.held_out = label(variant="good", size=12, elides=True)
        for readout, name in ((self.training, "training"), (self.held_out, "held-out")):
            set_accessible(
                readout, f"Score on the {name} points", f"On the {name} points, at this step."
            )
            readout.setFont(font(12, bold=True))
        header = (
            self.measures,
            self.log,
            self.layer,
            None,
            self.runs,
            self.training,
            4,
            self.held_out,
        )
        self.arrange([*header], self._plots)
        self.layer.value_requested.connect(lambda key: session.set_view(plotted_layer=int(key)))
        self.measures.chosen.connect(lambda measure: session.set_view(measure=measure))
        self.log.toggled.connect(lambda log: session.set_view(log=log))
        ViewUpdater(self, session, self._refresh, interval=0.1)

    @cached_property
    def degrees(self) -> DegreePlot:
        """Made when first needed, since each plot adds to the start-up time."""
        plot = DegreePlot(self.session)
        self._plots.addWidget(plot)
        return plot

    def applies(self) -> bool:
        """An exact fit has no history. Only a polynomial's has something to plot instead."""
        session = self.session
        return session.transport.leader.settings.rule.takes_steps or has_degrees(session)

    def caption(self) -> str:
        return self.degrees.caption() if has_degrees(self.session) else self.plot.caption()

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # not in the middle of a layout

    def _refresh(self) -> None:
        session, by_degree = self.session, has_degrees(self.session)
        if (plot := self.degrees if by_degree else self.plot) is not self.shown:
            self.shown.hide()
            self.shown = plot
            plot.show()
        measure, offered = self.plot.measure, self.plot.measures
        self.measures.offer([segment for segment in _MEASURES if segment.key in offered])
        self.measures.show_choice(measure)
        self.log.setVisible(measure == "loss" and self.applies())
        self.log.setChecked(session.view.log)
        layers = {}
        if measure == "weights":
            count = len(shown_runs(session)[0].run.problem.shape) - 1
            layers = {"0": "All layers"} if self.plot.has_room_for_all_layers and count > 1 else {}
            layers |= {str(n): f"Layer {n}" for n in range(1, count + 1)}
        self.layer.show_choice(str(self.plot.layer), layers)
        self.runs.refresh(room=self._room_for_run_picker())
        self.training.setText(self._readout("training", session.run.scores.training))
        self.held_out.setText(self._readout("held out", session.run.scores.held_out))
        for readout in (self.training, self.held_out):
            readout.setVisible(bool(readout.text()))  # even an empty one would take some room

    def _room_for_run_picker(self) -> int:
        """What the header's other controls leave. With too little, enlarge the card to choose."""
        others = (self.measures, self.log, self.layer, self.enlarge)
        widths = (QWidgetItem(each).sizeHint().width() for each in others)  # 0 if hidden
        return self.width() - _HEADER_GAPS - sum(widths)

    def _readout(self, name: str, score: Score | None) -> str:
        """In a comparison, the plot's key has the scores of both runs."""
        if score is None or self.session.rival or self.plot.layer:
            return ""
        if self.width() < _MIN_WIDTH_FOR_NAMES and self.log.isVisibleTo(self):
            # Without names, the scores are still told apart by their curves' colors.
            name = name[:5].strip() * (self.width() >= _MIN_WIDTH_FOR_SHORT_NAMES)
        if self.plot.measure == "accuracy" and score.accuracy is not None:
            return f"{name} {percent(score.accuracy)}"
        return f"{name} {fixed_width(score.loss)}".removeprefix(" ")
