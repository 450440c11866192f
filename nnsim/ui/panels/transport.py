"""The top bar: the model, the transport buttons, the speed and the clock."""

import math

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from nnsim._errors import NnsimError
from nnsim.experiment.kinds import Number, parse
from nnsim.ui.desk import Desk, Follower
from nnsim.ui.player import SPEEDS
from nnsim.ui.theme import font
from nnsim.ui.widgets.controls import (
    IconButton,
    Segment,
    Segments,
    boxed,
    button,
    column,
    described,
    label,
    row,
)
from nnsim.ui.widgets.fields import Slider, TextField

MODELS = [
    Segment("linear", "Linear", "A line or plane h = w₀ + w·x, fitted by least squares."),
    Segment("polynomial", "Polynomial", "Least squares on all products of up to k inputs."),
    Segment("perceptron", "Perceptron", "h = sign(w₀ + w·x), corrected on each wrong point."),
    Segment("neuron", "Neuron", "h = σ(w₀ + w·x), trained by gradient descent."),
    Segment("mlp", "MLP", "Layers of neurons, trained by backpropagating δ."),
]


class TopBar(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        described(self, "Model and transport", look="bar")
        self._desk, player = desk, desk.player
        self.models = Segments("Model", MODELS, size=14)
        self.restart = IconButton("restart", "Restart", "Back to the same starting weights (R).")
        self.back = IconButton("back", "Step back", "Undo one update of the weights (←).")
        self.play = IconButton("play", "Play", "Train, or pause (Space).", 42, "play")
        self.step = IconButton("step", "Step", "Make one update of the weights (→).")
        self.epoch = IconButton("epoch", "Epoch", "Train to the end of the epoch (Shift+→).")
        self.speed = Slider("Speed", "How many updates to make each second.", SPEEDS)
        self.speed.setFixedWidth(104)
        self.pace = label(look="muted", size=12)
        self.epochs, self.steps = label(), label(look="muted")
        self.pace.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.epochs.setFont(font(18, bold=True))
        self.steps.setFont(font(12))
        self.stop_at = TextField("Stop at epoch", "Pause when this epoch is reached.")
        self.stop_at.setPlaceholderText("never")
        self.stop_at.setFixedSize(76, 22)
        self.lessons = button("Lessons", "A gallery of lessons, to teach from with a clicker.")
        self.compare = button(
            "Compare", "Fork this run, to set two models side by side.", desk.toggle_comparison
        )
        self.compare.setCheckable(True)
        self.present = button(
            "Present",
            "Full screen with large type (F5, and Esc to leave).",
            lambda: desk.look(presenting=not desk.focus.presenting),
        )
        self._pacing = boxed(column(self.speed, self.pace, gap=0))
        self._stopper = boxed(column(label("stop at epoch", "muted", 12), self.stop_at, gap=0))
        self._clock = boxed(column(self.epochs, self.steps, gap=0))
        self._clock.setMinimumWidth(120)
        buttons = row(self.restart, self.back, self.play, self.step, self.epoch, gap=4)
        middle = row(buttons, self._pacing, self._clock, self._stopper, gap=12)
        layout = row(self.lessons, self.models, None, middle, None, self.compare, self.present)
        layout.setContentsMargins(10, 5, 10, 6)
        self.setLayout(layout)
        self._stepwise = [
            self.back,
            self.step,
            self.epoch,
            self._pacing,
            self._clock,
            self._stopper,
        ]
        self.setMinimumWidth(1)

        self.models.chosen.connect(desk.choose_model)
        self.restart.clicked.connect(lambda: desk.restart())
        self.back.clicked.connect(lambda: player.step(-1))
        self.play.clicked.connect(desk.play_or_pause)
        self.step.clicked.connect(lambda: player.step(1))
        self.epoch.clicked.connect(player.epoch_on)
        self.speed.asked.connect(player.set_speed)
        self.stop_at.asked.connect(self._set_stop)
        Follower(self, desk, self._refresh, rest=0.05)

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # not in the middle of a layout

    def _set_stop(self, text: str) -> None:
        try:
            epochs = Number(1, 10**9, whole=True)
            self._desk.player.stop_at = parse("The epoch", epochs, text) if text else None
        except NnsimError as error:
            self._desk.refuse(str(error))
        self._refresh()

    def _refresh(self) -> None:
        player, run = self._desk.player, self._desk.player.leader
        self.models.show_choice(player.run.settings.model)
        self.compare.setChecked(self._desk.rival is not None)
        self.present.setText("Exit" if self._desk.focus.presenting else "Present")
        self.present.setAccessibleName(self.present.text())
        if self.play.accessibleName() != (name := "Pause" if player.playing else "Play"):
            self.play.setAccessibleName(name)
            self.play.show_picture(name.lower())
        # A narrow window leaves out what the menus also offer.
        needs = {self._stopper: 1230, self.lessons: 1110, self.compare: 1010, self._pacing: 900}
        for part in {*self._stepwise, *needs}:
            fits, policy = self.width() >= needs.get(part, 0), part.sizePolicy()
            policy.setRetainSizeWhenHidden(fits)
            part.setSizePolicy(policy)
            part.setVisible(fits and (part not in self._stepwise or run.settings.rule != "exact"))
        self.back.setEnabled(run.state.step > 0)
        self.speed.show_value(player.speed)
        plural = "step" if player.speed == 1 else "steps"
        self.pace.setText(
            "flat out" if player.speed == math.inf else f"{player.speed:.0f} {plural}/s"
        )
        self.epochs.setText(f"Epoch {run.state.epoch:,}")
        self.steps.setText(f"step {run.state.step:,}")
        self.stop_at.show_value("" if player.stop_at is None else str(player.stop_at))
