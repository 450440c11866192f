"""What the panels and views of one document share: its player, and what the user is looking at."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from nnsim.data.points import Points
from nnsim.experiment import changes
from nnsim.experiment.document import Work
from nnsim.experiment.run import Run
from nnsim.experiment.state import State
from nnsim.teaching.plane import Plane, home_plane, view_key
from nnsim.ui.player import Player

Place = tuple[int, int, int]
"""A weight W[layer][i][j], all from 0."""
Unit = tuple[int, int]
"""A neuron: its layer, where 0 is the terms, and its index from 0."""


@dataclass(frozen=True)
class Focus:
    """View state. It is neither saved nor undone."""

    plane: Plane
    """What the canvas shows, and so what the neurons' pictures show."""
    tab: str = ""
    """If it does not apply, the first tab that does is shown."""
    enlarged: str = ""
    """The key of the card that fills the window, if any."""
    tool: str = "add"
    label: int = 1
    """The class that a click adds."""
    value: float = 3.0
    """The target that a click adds, in regression with two inputs."""
    selection: tuple[int, ...] = ()
    neuron: Unit | None = None
    weight: Place | None = None
    probe: tuple[float, ...] | None = None
    """These three are under the pointer. The probe is a value for every input."""
    spotlight: int | None = None
    """The id of the point that the debugger is explaining."""
    preview: State | None = None
    """Where the update that it is explaining leads."""
    decimals: int = 3
    measure: str = "loss"
    controls: tuple[str, ...] | None = None
    """The settings that a lesson's stage shows, or None for all."""
    presenting: bool = False
    overlays: frozenset[str] = frozenset({"arrow", "pocket"})
    thresholds: bool = False
    """Whether each bias is shown as a threshold, which is its negative."""


class Desk(QObject):
    changed = Signal()
    trained = Signal()
    """Takes the place of `changed` when fast play has only moved the run on."""
    turn_offered = Signal(object)
    """Carries a list, which the followers that have rested enough join."""
    said = Signal(str, bool)
    """A message for the status line, and whether it is bad news."""
    offered = Signal(str, str, object)
    """A message with a button: the button's text, and what it does."""

    def __init__(self, player: Player) -> None:
        super().__init__()
        self.player, self._news = player, 0
        self.focus = Focus(home_plane(player.run.points))
        self.walker: Callable[[int], None] | None = None
        """While the debugger is shown, the arrow keys move it rather than the run."""
        self.at_first_step: Callable[[], bool] = lambda: True
        self._data = view_key(player.run.points)
        self.may_wait = False
        """Whether the side views may learn of the latest change in their turns."""
        self._standing: tuple[object, ...] = ()
        self._setting: tuple[object, ...] = ()
        player.changed.connect(self._follow_player)
        player.trained.connect(self._follow_training)
        player.painted.connect(self._give_turns)
        player.refused.connect(self.refuse)
        player.failed.connect(self.report)

    @property
    def run(self) -> Run:
        return self.player.run

    @property
    def rival(self) -> Run | None:
        return self.player.document.work.rival

    @property
    def ringed(self) -> Points:
        """The point whose δ is shown: the debugger's, the selected, or the latest trained on."""
        run = self.run
        ids = [self.focus.spotlight, *self.focus.selection[-1:], run.state.latest]
        return run.points.only(run.points.among([each for each in ids if each is not None][:1]))

    def look(self, **changed: Any) -> None:
        focus = replace(self.focus, **changed)
        if focus != self.focus:
            self.focus = focus
            self.announce()

    def announce(self) -> None:
        """A change made by a view while it refreshes is announced afterwards: Qt's layouts crash
        if they are changed from within a change."""
        self._news += 1
        if self._news > 1:
            return
        try:
            while self._news:
                self._news, before, self._setting = 1, self._setting, self._setting_now()
                self.may_wait = self.player.is_fast and self._setting == before
                self.changed.emit()
                self._news -= 1
        finally:
            self._news = 0

    def _setting_now(self) -> tuple[object, ...]:
        """All that a mere edit of points or weights leaves as it is."""
        run, rival, player = self.run, self.rival, self.player
        runs = run.settings, run.points.columns, run.points.recipe, rival and rival.settings
        return *runs, self.focus, player.playing, player.speed

    def start_afresh(self) -> None:
        """Forgets what was selected and zoomed to, as suits other data."""
        self._data = ()
        self._follow_player()

    def _look_afresh(self) -> None:
        points = self.run.points
        self._data = view_key(points)
        self.focus = replace(
            self.focus, plane=home_plane(points), selection=(), neuron=None, probe=None
        )

    def set(self, gesture: object = None, **settings: object) -> None:
        self.player.change(
            "Change settings", lambda run: changes.change_settings(run, **settings), gesture
        )

    def step(self, by: int) -> None:
        (self.walker or self.player.step)(by)

    def show_tab(self, key: str) -> None:
        """The debugger needs the whole window, and gives it back."""
        enlarged = "" if self.focus.tab == "backprop" else self.focus.enlarged
        self.look(tab=key, enlarged="explanation" if key == "backprop" else enlarged)

    def toggle_comparison(self) -> None:
        def change(work: Work) -> Work:
            return replace(work, rival=None if work.rival else work.run)

        self.player.submit(
            lambda document: document.changed("Compare", change),
            then=lambda: self.look(tab="compare", enlarged=""),
        )

    def choose_model(self, model: str) -> None:
        self.player.pause()
        self.player.change_work("Change model", lambda work: work.with_model(model))

    def use_points(self, label: str, make: Callable[[], Points]) -> None:
        self.player.pause()
        self.player.change_work(label, lambda work: work.with_points(make()))

    def clear(self) -> None:
        self.player.pause()
        self.player.change("Clear", changes.clear_points)

    def add_class(self) -> None:
        self.player.submit(
            lambda document: document.edited("Add class", changes.add_class),
            then=lambda: self.look(label=len(self.run.points.columns.classes) - 1),
        )

    def restart(self, how: Callable[[Run], Run] = changes.restart) -> None:
        self.player.pause()
        self.player.change("Restart", how)

    def play_or_pause(self) -> None:
        run, player = self.player.leader, self.player
        player.halt()  # any long move, such as an epoch of a large table
        if player.playing:
            player.pause()
        elif player.busy or run.status == "stopped":
            player.play()
        elif run.status == "diverged":
            return  # the status line says so already, and offers the remedy
        elif run.settings.rule == "exact":
            self.say(
                "This is already the best fit. Choose “Learns by: Gradient” to watch it learn."
            )
        else:
            self.say(
                "No point is wrong, so there is nothing to correct. Add one, or restart with R."
            )

    def say(self, message: str) -> None:
        self.said.emit(message, False)

    def refuse(self, message: str) -> None:
        self.said.emit(message, True)

    def report(self, error: BaseException) -> None:
        logger = logging.getLogger("nnsim")
        logger.error("Unexpected error", exc_info=error)
        logs = [h.baseFilename for h in logger.handlers if isinstance(h, logging.FileHandler)]
        self.refuse(
            f"Something went wrong, but your work is intact. The details are in {logs[0]}."
            if logs
            else f"Something went wrong, but your work is intact: {error!r}"
        )

    def _standing_now(self) -> tuple[object, ...]:
        """What training alone can change in the menus, the title and the panels."""
        run, document = self.player.leader, self.player.document
        return self.run.problem, run.problem, run.rewound, run.state.step > 0, document.modified

    def _follow_training(self) -> None:
        if self._standing_now() != self._standing:
            self._follow_player()
        else:
            self.trained.emit()

    def _give_turns(self) -> None:
        queue: list[Follower] = []
        self.turn_offered.emit(queue)
        queue.sort(key=lambda follower: follower.due)
        for follower in queue if self.player.has_time_to_spare else queue[:1]:
            follower.follow()

    def _follow_player(self) -> None:
        points, focus, self._standing = self.run.points, self.focus, self._standing_now()
        if view_key(points) != self._data:
            self._look_afresh()
        elif focus.selection:
            present = set(points.ids[points.among(focus.selection)].tolist())
            self.focus = replace(focus, selection=tuple(i for i in focus.selection if i in present))
        neuron, shape = self.focus.neuron, self.run.problem.shape
        if neuron and not (neuron[0] < len(shape) and neuron[1] < shape[neuron[0]]):
            self.focus = replace(self.focus, neuron=None)
        if self.focus.preview and self.focus.preview.weights.shape != self.run.state.weights.shape:
            self.focus = replace(self.focus, preview=None)
        if self.focus.label >= len(points.columns.classes):
            self.focus = replace(self.focus, label=1)
        self.announce()


class Follower(QObject):
    """Calls `refresh` when the desk changes, but only while the widget can be seen.

    During fast play, one with a `rest` waits that many seconds between calls, and then its turn.
    """

    def __init__(
        self, widget: QWidget, desk: Desk, refresh: Callable[[], object], rest: float = 0.0
    ) -> None:
        super().__init__(widget)
        self._widget, self._desk, self._refresh, self._rest = widget, desk, refresh, rest
        self.due = 0.0
        desk.changed.connect(self._on_change)
        if rest:
            desk.turn_offered.connect(self._ask_for_turn)
        else:
            desk.trained.connect(self.follow)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.PaletteChange):
            self.follow()
        return False

    def follow(self) -> None:
        if self._widget.isVisible():
            self.due = time.perf_counter() + self._rest
            self._refresh()

    def _on_change(self) -> None:
        if self._rest and self._desk.may_wait:
            self.due = min(self.due, time.perf_counter())
        else:
            self.follow()

    def _ask_for_turn(self, queue: list["Follower"]) -> None:
        if self.due <= time.perf_counter() and self._widget.isVisible():
            queue.append(self)
