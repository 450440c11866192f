"""How long work reports its progress, and how the user stops it.

Whoever starts the work, be it the window's command queue or the command line, installs a `Monitor`
for the thread. The loops that do the work call the functions below, so no caller in between has to
pass anything on, or can forget to. With no monitor installed, those functions do nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

# Work that ends sooner than this shows no progress bar.
QUIET_SECONDS = 0.5


class Stopped(Exception):
    """The user stopped the work before it had a result."""


@dataclass(eq=False)
class Monitor:
    """Any thread, or a signal handler, may read its fields and call `stop`."""

    on_report: Callable[["Monitor"], object] | None = None
    """Called on the working thread after each report."""
    activity: str = "Working"
    fraction: float | None = None
    """How much of the activity is done, from 0 to 1, if that is known."""
    stop_requested: bool = False
    span: tuple[float, float] = (0.0, 1.0)
    """The part of the whole that reports refer to. See `part`."""

    def stop(self) -> None:
        self.stop_requested = True


_monitor = ContextVar[Monitor | None]("monitor", default=None)


@contextmanager
def monitored(monitor: Monitor | None) -> Iterator[None]:
    """Installs a monitor for the work inside. With None, that work cannot be stopped."""
    token = _monitor.set(monitor)
    try:
        yield
    finally:
        _monitor.reset(token)


def report(activity: str, fraction: float | None = None) -> None:
    """Tells the monitor what is being done, and how much of it is done, from 0 to 1."""
    if monitor := _monitor.get():
        low, high = monitor.span
        monitor.activity = activity
        monitor.fraction = None if fraction is None else low + (high - low) * min(1.0, fraction)
        if monitor.on_report:
            monitor.on_report(monitor)


@contextmanager
def part(start: float, end: float) -> Iterator[None]:
    """Inside this, reports from 0 to 1 fill only that part of the bar."""
    monitor = _monitor.get() or Monitor()
    low, high = monitor.span
    monitor.span = low + (high - low) * min(1.0, start), low + (high - low) * min(1.0, end)
    try:
        yield
    finally:
        monitor.span = low, high


def tracked(activity: str, items: Sequence[T]) -> Iterator[T]:
    """The items one by one. Before each, it reports and gives the user a chance to stop."""
    for done, item in enumerate(items):
        if done:  # work of a single piece is too quick to be worth stopping
            raise_if_stopped()
            report(activity, done / len(items))
        yield item


def not_stopped() -> bool:
    """For a loop whose partial result is worth keeping, such as training."""
    monitor = _monitor.get()
    return monitor is None or not monitor.stop_requested


def raise_if_stopped() -> bool:
    """For a loop whose partial result is of no use. It can stand in for `not_stopped`."""
    monitor = _monitor.get()
    if monitor is not None and monitor.stop_requested:
        raise Stopped
    return True
