"""Works out previews in the command queue, with progress and a way to stop."""

from PySide6.QtCore import QObject, QTimer, Signal

from nnsim._progress import Monitor
from nnsim.data.tables.preview import ImportOptions, Preview, Source, preview
from nnsim.data.tables.rows import report_reading
from nnsim.ui.session.command_queue import CommandQueue

# A load that is over by the first tick never shows its progress, so nothing flickers.
_TICK_MILLISECONDS = 120


class PreviewLoader(QObject):
    progressed = Signal(float)
    loaded = Signal(Preview)
    failed = Signal()
    """An unexpected error, which the queue has reported, left no preview."""

    def __init__(self, queue: CommandQueue, source: Source, parent: QObject) -> None:
        super().__init__(parent)
        self._queue, self._source, self._monitor = queue, source, Monitor()
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)

    def load(self, options: ImportOptions, earlier: Preview | None) -> None:
        self.cancel()
        monitor = self._monitor = Monitor()
        source, results = self._source, list[Preview]()

        def read() -> None:
            report_reading(0)
            results.append(preview(source, options, earlier))

        def deliver() -> None:
            if not monitor.stop_requested:
                self._timer.stop()
                self.loaded.emit(results.pop())

        self._timer.start()
        self._queue.run_task(read, deliver, monitor)

    def cancel(self) -> None:
        self._monitor.stop()
        self._timer.stop()

    def _tick(self) -> None:
        if self._queue.busy:
            self.progressed.emit(self._monitor.fraction or 0.0)
        else:
            self.failed.emit()
