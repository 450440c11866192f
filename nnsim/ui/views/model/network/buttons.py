"""The diagram's buttons: − and + for neurons and layers, numbers on links, and a gate's coding."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from nnsim import _limits as limits
from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.teaching.exercises.gates import is_wired_gate
from nnsim.teaching.numbers import counted
from nnsim.ui.session.session import Session
from nnsim.ui.views.model.network.layout import NetworkLayout
from nnsim.ui.widgets.coding_switch import CodingSwitch
from nnsim.ui.widgets.controls import PlusMinus, Segment, Segments


class DiagramButtons:
    """They lie over the diagram. While presenting, they show only when the pointer moves."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session = parent, session
        self.layers = PlusMinus("hidden layer", self._change_layers, parent)
        self.neurons = [
            PlusMinus(f"neuron of layer {layer + 1}", partial(self._change_neurons, layer), parent)
            for layer in range(limits.HIDDEN_LAYERS)
        ]
        tip = "Write each weight w on its link, where there is room."
        self.numbers = Segments("Numbers on the links", [Segment("on", "123", tip)])
        self.numbers.chosen.connect(self._toggle_numbers)
        self.coding = CodingSwitch(session)
        self._unnumbered = 0
        self.footer_room = 0
        """The width that they leave free along the bottom."""
        for each in (self.numbers, self.coding):
            each.setParent(parent)

    def place(self, layout: NetworkLayout, numbered: int) -> None:
        """`numbered` is how many of the links have a number."""
        self._unnumbered = len(layout.links) - numbered
        run, view_state, parent = self._session.run, self._session.view, self._parent
        shown = not view_state.figure and (view_state.pointing or not view_state.presenting)
        hidden, top = run.settings.hidden, 0 if view_state.presenting else 21
        for layer, stepper in enumerate(self.neurons):
            stepper.setVisible(shown and layer < len(hidden))
            if layer < len(hidden):
                stepper.show_count(str(hidden[layer]), narrow=layout.spacing < 76)
                stepper.move(round(layout.columns[layer + 1].x - stepper.width() / 2), top)
        self.layers.show_count(counted(len(hidden), "hidden layer"))
        self.numbers.show_choice("on" if numbered else "")
        if is_gate := is_wired_gate(run):
            self.coding.show_coding(run.points)
        right = parent.width() - 2
        for each, applies in (
            (self.layers, run.settings.model == "mlp"),
            (self.numbers, True),
            (self.coding, is_gate),
        ):
            each.setVisible(shown and applies)
            if applies:
                each.adjustSize()
                each.move(QPoint(right - each.width(), parent.height() - 1 - each.height()))
                right = each.x() - 4
        self.footer_room = right if shown and not view_state.presenting else parent.width()

    def _toggle_numbers(self) -> None:
        numbered = self.numbers.buttons["on"].isChecked()
        self._session.set_view(link_numbers="off" if numbered else "on")
        if not numbered and self._unnumbered:
            self._session.show_message(
                "Not every layer has room for its numbers. Enlarge the view, or see the weights."
            )

    def _change_neurons(self, layer: int, by: int) -> None:
        def change(run: Run) -> Run:
            hidden = list(run.settings.hidden)
            hidden[layer : layer + 1] = [size + by for size in hidden[layer : layer + 1]]
            return changes.reshape(run, hidden)

        self._session.queue.change_run("Change neurons", change)

    def _change_layers(self, by: int) -> None:
        def change(run: Run) -> Run:
            hidden = run.settings.hidden
            new = hidden[-1] if hidden else 4
            return changes.reshape(run, [*hidden, new] if by > 0 else hidden[:-1])

        self._session.queue.change_run("Change layers", change)
