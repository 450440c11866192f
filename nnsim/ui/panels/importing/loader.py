"""Works out previews on the player's thread, with progress and a way to stop."""

import contextlib
from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from nnsim.data.preview import Preview, Source, Wishes, preview
from nnsim.ui.player import Player

# A load that is over by the first tick never shows its progress, so nothing flickers.
_TICK_MILLISECONDS = 120


class _CancelledError(Exception):
    pass


@dataclass
class _Job:
    """Each field is written by one thread only."""

    cancelled: bool = False
    share: float = 0.0
    result: Preview | None = None

    def report(self, share: float) -> None:
        if self.cancelled:
            raise _CancelledError
        self.share = share


class Loader(QObject):
    progressed = Signal(float)
    loaded = Signal(Preview)
    lost = Signal()
    """An unexpected error, which the player has reported, left no answer."""

    def __init__(self, player: Player, source: Source, parent: QObject) -> None:
        super().__init__(parent)
        self._player, self._source, self._job = player, source, _Job()
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)

    def load(self, wishes: Wishes, earlier: Preview | None) -> None:
        self.cancel()
        job = self._job = _Job()
        source = self._source

        def read() -> None:
            with contextlib.suppress(_CancelledError):
                job.report(0)
                job.result = preview(source, wishes, job.report, earlier)

        def answer() -> None:
            result, job.result = job.result, None
            if not job.cancelled:
                self._timer.stop()
                self.loaded.emit(result)

        self._timer.start()
        self._player.run_errand(read, answer)

    def cancel(self) -> None:
        self._job.cancelled = True
        self._timer.stop()

    def _tick(self) -> None:
        if self._player.busy:
            self.progressed.emit(self._job.share)
        else:
            self.lost.emit()
