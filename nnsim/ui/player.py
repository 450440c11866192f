"""Runs commands and training on one worker thread, paced by the window.

A command is a function from a document to the next one. Commands run in the order given, each on
the result of the one before, so no answer is ever stale. Training is a series of short commands,
called bursts, with a frame painted between them: small numpy calls would otherwise fight the
window for the interpreter lock.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from threading import Event

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from nnsim._errors import NnsimError
from nnsim.experiment import playback
from nnsim.experiment.document import Document, Work
from nnsim.experiment.hurrying import hurried, is_slow_to_score, scored
from nnsim.experiment.playback import Goal
from nnsim.experiment.run import Run

Command = Callable[[Document], Document]

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, math.inf)
"""Steps a second."""
USUAL_SPEED = 100

_FRAME_SECONDS = 1 / 60
# Flat out, a burst gets what drawing leaves of a longer frame.
_LONG_FRAME_SECONDS, _SHORTEST_BURST_SECONDS = 1 / 32, 0.01
# The scores of large work are brought up to date only this often.
_SCORING_SECONDS = 0.5
# Up to this speed every step is seen, so every step gets a row in the history.
_SLOW = 20


@dataclass(frozen=True)
class _Request:
    command: Command
    key: object = None
    """A request replaces a waiting one with the same key, as the moves of a drag do."""
    then: Callable[[], object] | None = None


_Outcome = tuple[Document, list[tuple[_Request, Exception | None]]]


class Player(QObject):
    changed = Signal()
    trained = Signal()
    """Takes the place of `changed` after a burst of fast play."""
    painted = Signal()
    """Follows `trained`, once what that changed is on screen."""
    refused = Signal(str)
    failed = Signal(Exception)
    """Carries an error that was no fault of the user's."""
    _answered = Signal()

    def __init__(self, document: Document, threaded: bool = True) -> None:
        super().__init__()
        self.document = document
        self.playing = False
        self.speed: float = USUAL_SPEED
        self.stop_at: int | None = None
        """The epoch at which playing pauses."""
        self._worker = ThreadPoolExecutor(1, "nnsim-training") if threaded else None
        self._waiting: list[_Request] = []
        self._sent: list[_Request] = []
        self._in_flight: Future[_Outcome] | None = None
        self._interrupted, self._halts, self._closed = Event(), 0, False
        self._owed, self._last_frame, self._until = 0.0, 0.0, Goal()
        self._frame_due = self._scoring_due = 0.0
        self._drawing_began, self._drawing_seconds = 0.0, _FRAME_SECONDS * 0.75
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._next_frame)
        self._painting = QTimer(self, singleShot=True, interval=0)
        self._painting.timeout.connect(self._finish_frame)
        self._answered.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    @property
    def run(self) -> Run:
        return self.document.run

    @property
    def leader(self) -> Run:
        return self.document.work.leader

    @property
    def busy(self) -> bool:
        return self._in_flight is not None or bool(self._waiting)

    @property
    def is_fast(self) -> bool:
        """Whether it is playing too fast for single steps to be seen."""
        return self.playing and self.speed > _SLOW

    @property
    def _all_brief(self) -> bool:
        return all(r.key is _BURST or r.command is _scored for r in self._sent + self._waiting)

    @property
    def has_time_to_spare(self) -> bool:
        """Whether drawing took under half of the latest frames' time."""
        return self._drawing_seconds < _FRAME_SECONDS / 2

    def submit(
        self, command: Command, key: object = None, then: Callable[[], object] | None = None
    ) -> None:
        """`then` is called on the window's thread, if the command succeeds."""
        if key is not None and self._waiting and self._waiting[-1].key is key:
            self._waiting.pop()
        self._waiting.append(_Request(command, key, then))
        self._interrupted.set()
        self._dispatch()

    def run_errand(
        self, errand: Callable[[], object], then: Callable[[], object] | None = None
    ) -> None:
        """For slow work that changes nothing in the document."""

        def command(document: Document) -> Document:
            errand()
            return document

        self.submit(command, then=then)

    def change_work(self, label: str, change: Callable[[Work], Work]) -> None:
        self.submit(lambda document: document.changed(label, change))

    def change(
        self, label: str, change: Callable[[Run], Run], gesture: object = None, adds: bool = False
    ) -> None:
        """An undoable change. Those of one gesture share an undo entry, and unless each `adds`
        to the last, only the newest need be made."""
        self.submit(lambda doc: doc.edited(label, change, gesture), None if adds else gesture)

    def change_weights(self, label: str, change: Callable[[Run], Run], gesture: object) -> None:
        """For a change that makes sense only for the network that is on screen."""
        shape = self.run.problem.shape
        self.change(label, lambda run: change(run) if run.problem.shape == shape else run, gesture)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.changed.emit()

    def play(self, until: Goal | None = None) -> None:
        self._until = until or Goal()
        self.playing, self._owed, self._last_frame = True, 1.0, time.perf_counter()
        self._frame_due = self._last_frame
        self._timer.start(0)
        self.changed.emit()

    def pause(self) -> None:
        if self.playing:
            self.playing = False
            self._timer.stop()
            self._interrupted.set()
            if is_slow_to_score(self.run):
                self.submit(_scored)
            # What is about to be drawn anyway is not drawn twice.
            if not (self.busy and self._all_brief):
                self.changed.emit()

    def step(self, steps: int) -> None:
        """One step on (1) or back (−1)."""
        if steps < 0:
            self._move(lambda run: playback.seek(run, run.state.step + steps))
        else:
            self._move(lambda run: self._advance(run, Goal(run.state.step + steps), True))

    def epoch_on(self) -> None:
        self._move(lambda run: self._advance(run, Goal(epoch=run.state.epoch + 1), False))

    def to_next_correction(self) -> None:
        self._move(lambda run: playback.to_next_correction(run, self.not_halted()))

    def epoch_back(self) -> None:
        self._move(
            lambda run: playback.back_to_epoch(run, run.state.epoch - (run.state.visited == 0))
        )

    def seek(self, step: int) -> None:
        self._move(lambda run: playback.seek(run, step, self.not_halted()), key=self)

    def flush(self) -> None:
        """Waits until every command so far has been made."""
        while self._in_flight:
            self._in_flight.result()
            self._collect()

    def close(self) -> None:
        self.pause()
        self._closed = True
        self.flush()
        if self._worker:
            self._worker.shutdown()
            self._worker = None

    def _move(self, move: Callable[[Run], Run], key: object = None) -> None:
        self.pause()
        self.submit(lambda document: document.at(document.work.moved(move)), key)

    def _advance(self, run: Run, goal: Goal, record_steps: bool) -> Run:
        return playback.advance(run, goal, self.not_halted(), record_steps)

    def not_halted(self) -> Callable[[], bool]:
        """For a long command to call as it begins. It turns false on `halt` or on closing."""
        halts = self._halts
        return lambda: self._halts == halts and not self._closed

    def halt(self) -> None:
        self._halts += 1

    def _finish_frame(self) -> None:
        """In two passes, since a magnified window repaints all that lies between two changes."""
        _paint_now()
        self.painted.emit()
        _paint_now()
        took = min(time.perf_counter() - self._drawing_began, 0.1)
        self._drawing_seconds += (took - self._drawing_seconds) / 16
        self._schedule()

    def _next_frame(self) -> None:
        _paint_now()
        if not self.playing or self.busy:
            return
        now, state = time.perf_counter(), self.leader.state
        self._owed += self.speed * (now - self._last_frame)
        steps, self._last_frame = int(min(self._owed, 1 + self.speed / 4, 1e9)), now
        self._owed = self._owed % 1 if math.isfinite(self._owed) else 0.0
        # A late frame is made up for by the next one.
        self._frame_due = max(self._frame_due, now - _FRAME_SECONDS / 2) + _FRAME_SECONDS
        if steps == 0:
            self._schedule()
            return
        until, record_steps = self._until, self.speed <= _SLOW
        if self.stop_at is not None and state.epoch < self.stop_at:
            until = replace(until, epoch=min(until.epoch, self.stop_at))
        goal = replace(until, step=min(until.step, state.step + steps))

        def pause_if_done() -> None:
            if self.leader.status != "stopped" or until.reached(self.leader.state):
                self.pause()

        self._interrupted.clear()
        self._waiting.append(
            _Request(partial(self._burst, goal, record_steps), _BURST, pause_if_done)
        )
        self._dispatch()

    def _burst(self, goal: Goal, record_steps: bool, document: Document) -> Document:
        work, now, interrupted = document.work, time.perf_counter(), self._interrupted.is_set
        large = work.rival is None and not record_steps and is_slow_to_score(work.run)
        deadline = now + max(_SHORTEST_BURST_SECONDS, _LONG_FRAME_SECONDS - self._drawing_seconds)

        def keep_going() -> bool:
            return time.perf_counter() < deadline and not interrupted()

        if not large or now >= self._scoring_due:
            work, self._scoring_due = _scored(document).work, now + _SCORING_SECONDS
        if large:
            return document.at(replace(work, run=hurried(work.run, goal, keep_going)))
        return document.at(work.advanced(goal, keep_going, record_steps))

    def _schedule(self) -> None:
        if self.playing and not (self._timer.isActive() or self._painting.isActive()):
            rest = self._frame_due - time.perf_counter()
            self._timer.start(max(0, round(1000 * rest)))

    def _dispatch(self) -> None:
        if self._in_flight or not self._waiting:
            return
        self._sent, self._waiting = self._waiting, []
        if self._worker is None:
            self._adopt(_carry_out(self.document, self._sent))
        else:
            self._in_flight = self._worker.submit(_carry_out, self.document, self._sent)
            self._in_flight.add_done_callback(lambda _: self._answered.emit())

    def _collect(self) -> None:
        if self._in_flight and self._in_flight.done():
            outcome, self._in_flight = self._in_flight.result(), None
            self._adopt(outcome)

    def _adopt(self, outcome: _Outcome) -> None:
        self.document, answers = outcome
        only_trained, self._sent = all(each.key is _BURST for each in self._sent), []
        # A burst that a command cut short is not drawn, so that the command starts at once.
        if not (only_trained and self._waiting and (self.playing or self._all_brief)):
            if self.is_fast:
                self._drawing_began = time.perf_counter()
                self._painting.start()
            (self.trained if only_trained and self.is_fast else self.changed).emit()
        for request, error in answers:
            if error and request.key is _BURST:
                self.pause()
            if isinstance(error, NnsimError):
                self.refused.emit(str(error))
            elif error:
                self.failed.emit(error)
            elif request.then:
                try:
                    request.then()
                except Exception as failure:  # the other answers and the next frame are still due
                    self.failed.emit(failure)
        self._dispatch()
        self._schedule()


_BURST = object()


def _paint_now() -> None:
    """While the worker rests. A magnified window passes its changes on by a queued call."""
    for kind in (QEvent.Type.UpdateRequest, QEvent.Type.MetaCall, QEvent.Type.UpdateRequest):
        QCoreApplication.sendPostedEvents(None, kind)


def _scored(document: Document) -> Document:
    run = document.run
    return document.at(replace(document.work, run=scored(run))) if run.last_scored else document


def _carry_out(document: Document, requests: list[_Request]) -> _Outcome:
    """A command that fails leaves the document as it was."""
    answers: list[tuple[_Request, Exception | None]] = []
    for request in requests:
        try:
            document = request.command(document if request.key is _BURST else _scored(document))
            answers.append((request, None))
        except Exception as error:
            answers.append((request, error))
    return document, answers
