"""Something that a view needs, and that takes too long to work out on the window's thread."""

from collections.abc import Callable
from typing import Generic, TypeVar

from nnsim.ui.session.command_queue import CommandQueue

T = TypeVar("T")


class BackgroundTask(Generic[T]):
    """One is under way at a time. `done` should ask again, in case things have moved on."""

    def __init__(self, queue: CommandQueue, done: Callable[[], object]) -> None:
        self._queue, self._done = queue, done
        self.result: T | None = None
        self._key: object = None
        self._under_way = False

    def ask(self, key: object, work: Callable[[], T]) -> None:
        """Nothing is done while `key` stays the same."""
        if self._under_way or key == self._key:
            return
        self._key, self._under_way = key, True
        found: list[T] = []

        def find() -> None:
            try:
                found.append(work())
            finally:
                self._under_way = bool(found)

        def finish() -> None:
            self.result, self._under_way = found[0], False
            self._done()

        self._queue.run_task(find, finish)
