"""The Model and Train menus."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from PySide6.QtWidgets import QMenu

from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.teaching.gates import WIRED
from nnsim.ui.desk import Desk
from nnsim.ui.panels.exercise import ExerciseDialog
from nnsim.ui.panels.transport import MODELS
from nnsim.ui.player import SPEEDS
from nnsim.ui.widgets.entries import Entries
from nnsim.ui.window import Window


def fill_model_menu(menu: QMenu, entries: Entries, window: Window) -> None:
    desk = window.desk
    for number, model in enumerate(MODELS, start=1):
        entries.add(menu, model.text, partial(desk.choose_model, model.key), f"Ctrl+{number}")

    menu.addSeparator()
    entries.add(menu, "&Compare two runs", desk.toggle_comparison, "Ctrl+D")
    menu.addMenu(window.settings.bases)
    wired = menu.addMenu("&Wired by hand")
    for title, make in WIRED.items():
        entries.add(wired, title, partial(_open_wired, desk, make))
    form = cache(lambda: ExerciseDialog(desk, window))
    entries.add(menu, "Type in an &exercise…", lambda: form().open(), "Ctrl+E")


def _open_wired(desk: Desk, make: Callable[[], Run]) -> None:
    desk.player.pause()
    desk.player.change_work("Wire by hand", lambda work: replace(work, run=make(), rival=None))
    desk.look(tab="network", overlays=desk.focus.overlays | {"lines"})


def fill_train_menu(menu: QMenu, entries: Entries, desk: Desk) -> None:
    player = desk.player

    def stepwise() -> bool:
        return player.leader.settings.rule != "exact"

    def shift_speed(by: int) -> None:
        player.set_speed(
            SPEEDS[min(max(bisect_left(SPEEDS, player.speed) + by, 0), len(SPEEDS) - 1)]
        )

    entries.add(menu, "&Train or pause", desk.play_or_pause, "Space")
    for text, act, keys in (
        ("&Step", partial(desk.step, 1), ("Right",)),
        ("Step &back", partial(desk.step, -1), ("Left",)),
        ("One &epoch on", player.epoch_on, ("Shift+Right",)),
        ("One epoch bac&k", player.epoch_back, ("Shift+Left",)),
        ("&Faster", partial(shift_speed, 1), ("+", "=")),
        ("S&lower", partial(shift_speed, -1), ("-",)),
    ):
        entries.add(menu, text, act, *keys, when=stepwise)
    entries.add(
        menu,
        "To the next &mistake",
        player.to_next_correction,
        "N",
        when=lambda: desk.run.state.pocket,
    )
    menu.addSeparator()
    entries.add(menu, "&Restart from the same weights", desk.restart, "R")
    new_weights = partial(desk.restart, changes.draw_new_weights)
    entries.add(menu, "Restart from &new weights", new_weights, "Shift+R", when=stepwise)
