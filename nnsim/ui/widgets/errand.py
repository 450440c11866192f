"""Work that is too slow for the window's thread, and that changes nothing in the document."""

from collections.abc import Callable
from typing import Generic, TypeVar

from nnsim.ui.player import Player

Result = TypeVar("Result")


class Errand(Generic[Result]):
    """One is under way at a time. `done` should ask again, in case things have moved on."""

    def __init__(self, player: Player, done: Callable[[], object]) -> None:
        self._player, self._done = player, done
        self.result: Result | None = None
        self._key: object = None
        self._under_way = False

    def ask(self, key: object, work: Callable[[], Result]) -> None:
        """Nothing is done while `key` stays the same."""
        if self._under_way or key == self._key:
            return
        self._key, self._under_way = key, True
        found: list[Result] = []

        def find() -> None:
            try:
                found.append(work())
            finally:
                self._under_way = bool(found)

        def finish() -> None:
            self.result, self._under_way = found[0], False
            self._done()

        self._player.run_errand(find, finish)
