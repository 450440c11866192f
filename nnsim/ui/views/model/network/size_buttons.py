"""The − and + buttons that change an MLP's neurons and layers."""

from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim import _limits as limits
from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.teaching.numbers import counted
from nnsim.ui.session.session import Session
from nnsim.ui.views.model.network.layout import NetworkLayout
from nnsim.ui.widgets.controls import PlusMinus


class SizeButtons:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._session = session
        self.layers = PlusMinus("hidden layer", self._change_layers, parent)
        self.neurons = [
            PlusMinus(f"neuron of layer {layer + 1}", partial(self._change_neurons, layer), parent)
            for layer in range(limits.HIDDEN_LAYERS)
        ]

    def place(self, layout: NetworkLayout, top: int, right: int, bottom: int) -> None:
        settings = self._session.run.settings
        self.layers.setVisible(settings.model == "mlp")
        self.layers.show_count(counted(len(settings.hidden), "hidden layer"))
        self.layers.move(right - self.layers.width(), bottom - self.layers.height())
        for layer, stepper in enumerate(self.neurons):
            stepper.setVisible(layer < len(settings.hidden))
            if layer < len(settings.hidden):
                stepper.show_count(str(settings.hidden[layer]), narrow=layout.spacing < 76)
                stepper.move(round(layout.columns[layer + 1].x - stepper.width() / 2), top)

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
