"""Training a study in the window: a slice on the worker, then a frame, until it is finished.

The study itself is part of the work, so it is saved and undone with it. Only whether it is
running is kept here.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from nnsim._errors import NnsimError
from nnsim._progress import Monitor
from nnsim.experiment.document import Document
from nnsim.experiment.studies.design import PATH_RUNS
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.studies.study import Study
from nnsim.ui.session.command_queue import CommandQueue, Priority
from nnsim.ui.session.frame_scheduler import paint_now
from nnsim.ui.session.transport import Transport

RACE_SECONDS = 7.0

# A slice gets what drawing leaves of a frame. It may overshoot, so the frame is under 1/30 s.
_FRAME_SECONDS, _SHORTEST_SLICE_SECONDS, _HURRIED_SLICE_SECONDS = 1 / 38, 0.008, 0.1
_RACE_FRAME_MILLISECONDS = 16


class StudyRunner(QObject):
    changed = Signal()
    """It has started or stopped, or the race has begun."""
    started = Signal()
    moved = Signal()
    """The study has come further, or the race has. Only the views of a study need redraw."""
    ended = Signal()
    """`running` has become False: the study is finished, or was stopped, refused or replaced."""
    remarked = Signal(str)
    """Carries something that the user should know about the study."""

    def __init__(
        self, queue: CommandQueue, transport: Transport, race_is_watched: Callable[[], bool]
    ) -> None:
        super().__init__(queue)
        self.running = False
        """True from `start` or `resume` until the training, and any race after it, is over."""
        self.race_epoch: float | None = None
        """During a race, the epoch up to which the runs' paths and curves are shown."""
        self._queue, self._transport, self._race_is_watched = queue, transport, race_is_watched
        self._furthest: Study | None = None
        """The study that was last trained here, as far as it got."""
        self._planning: Monitor | None = None
        self._hurried = self._slice_unanswered = False
        self._race_began: float | None = None
        self._drawing_seconds = 0.0
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._next_frame)
        queue.finished.connect(self._after_other_commands)
        queue.studied.connect(self._after_slice)

    @property
    def study(self) -> Study | None:
        return self._queue.document.work.study

    @property
    def training(self) -> bool:
        return self.running and self._race_began is None

    def is_current(self, study: Study) -> bool:
        """Whether that is the work's study, however far it has come since."""
        return _is_same_study(study, self.study)

    def start(self, plan: StudyPlan, then: Callable[[], object] | None = None) -> None:
        """Studies the run on screen, in place of any earlier study, which Undo brings back.

        `then` is called once the study exists. A plan that is refused changes nothing.
        """
        monitor = Monitor()

        def plan_it(document: Document) -> Document:
            return document.changed("Study", lambda work: work.with_study(Study.of(work.run, plan)))

        def begin() -> None:
            if self._planning is not monitor:
                return
            self._planning, self._furthest = None, self.study
            self._hold_race()
            if self.study and (warnings := self.study.design.warnings()):
                self.remarked.emit(" ".join(warnings))
            if then:
                then()
            self.changed.emit()

        self._transport.pause()
        if self._planning:
            self._planning.stop()
        self._planning = monitor
        self._set_running()
        self._queue.submit(plan_it, then=begin, monitor=monitor)

    def resume(self) -> None:
        """Goes on with a study that was stopped. Of a finished one, it shows the race again."""
        if self.study and not self.running:
            self._transport.pause()
            self._furthest = self.study
            self._hurried = False
            self._hold_race()
            self._set_running()

    def stop(self) -> None:
        """What is trained so far stays."""
        if not self.running:
            return
        if self._planning:
            self._planning.stop()
        self._timer.stop()
        self._queue.stop_training()
        self.running, self.race_epoch, self._race_began, self._planning = False, None, None, None
        self.changed.emit()
        self.ended.emit()

    def hurry(self) -> None:
        """Skips the race, and trains the rest with few frames in between."""
        self._hurried, self.race_epoch = True, None
        if self._race_began is not None:
            self.stop()

    def finish(self) -> None:
        """Blocks until the study is finished. This is for a window that nobody is watching."""
        self._queue.flush()
        self._queue.submit(partial(_advanced, math.inf))
        self._queue.flush()
        self.stop()

    def load(self, number: int, then: Callable[[], object] | None = None) -> None:
        """Puts that run of the study on screen, with its history."""
        seen = self.study

        def command(document: Document) -> Document:
            study = document.work.study
            if study is None or not _is_same_study(seen, study):
                raise NnsimError("That study is no longer there.")
            if study.mismatch(document.run) == "data":
                raise NnsimError(
                    "That run is of other points, and loading it would replace yours. "
                    "Try again with these."
                )
            return document.changed("Load a run", lambda work: work.with_study_run(number))

        self._transport.pause()
        self._queue.submit(command, key=self, then=then)

    def _set_running(self) -> None:
        self.running, self._race_began = True, None
        self._hurried = self._slice_unanswered = False
        self._timer.start(0)
        self.started.emit()
        self.changed.emit()

    def _hold_race(self) -> None:
        """The runs are trained one after another, so they wait at the start until all are ready."""
        study = self.study
        races = study is not None and has_paths(study) and self._race_is_watched()
        self.race_epoch = 0.0 if races and not self._hurried else None

    def _next_frame(self) -> None:
        if not self.running or self._queue.busy:
            return  # the queue's answer sets the timer again
        study = self.study
        # A command that failed has not called back, and the queue has told the user why.
        failed = self._planning is not None or self._slice_unanswered
        if failed or study is None or not _is_same_study(study, self._furthest):
            self.stop()
        elif not study.finished:
            self._train_a_slice()
        elif self.race_epoch is not None:
            self._move_race(study)
        else:
            self.stop()

    def _train_a_slice(self) -> None:
        seconds = max(_SHORTEST_SLICE_SECONDS, _FRAME_SECONDS - self._drawing_seconds)
        if self._hurried:
            seconds = _HURRIED_SLICE_SECONDS

        def answered() -> None:
            self._slice_unanswered = False

        self._slice_unanswered = True
        self._queue.submit(partial(_advanced, seconds), then=answered, priority=Priority.STUDY)

    def _move_race(self, study: Study) -> None:
        """It starts slowly, since most happens in the first epochs."""
        now = time.perf_counter()
        if self._race_began is None:
            self._race_began = now
            self.changed.emit()
        share = (now - self._race_began) / RACE_SECONDS
        if share >= 1:
            self.stop()
            return
        self.race_epoch = share**2 * max(run.epochs for run in study.runs)
        self._timer.start(_RACE_FRAME_MILLISECONDS)
        self.moved.emit()

    def _after_slice(self) -> None:
        """The worker rests while the frame is painted."""
        self._furthest, began = self.study, time.perf_counter()
        self.moved.emit()
        paint_now()
        took = min(time.perf_counter() - began, _FRAME_SECONDS)
        self._drawing_seconds += (took - self._drawing_seconds) / 8
        self._transport.frames.schedule()  # a run that is playing has the next turn
        if self.running:
            self._timer.start(int(self._transport.playing))
        else:
            self.changed.emit()

    def _after_other_commands(self) -> None:
        study, furthest = self.study, self._furthest
        if self.running:
            self._timer.start(0)
        if study and furthest and _is_same_study(study, furthest):
            if study.progress >= furthest.progress:
                self._furthest = study
            else:
                # Undo has gone back to an edit that was made while the study ran.
                self._queue.submit(partial(_caught_up, furthest), priority=Priority.STUDY)


def has_paths(study: Study) -> bool:
    """Whether its runs keep the paths of their weights, so that they can race."""
    settings = (cell.problem.settings for cell in study.design.cells)
    return 1 < len(study.runs) <= PATH_RUNS and any(each.rule.takes_steps for each in settings)


def _is_same_study(one: Study | None, other: Study | None) -> bool:
    return one is not None and other is not None and one.design is other.design


def _advanced(seconds: float, document: Document) -> Document:
    study = document.work.study
    if study is None:
        return document
    return document.at(replace(document.work, study=study.advanced_for(seconds)))


def _caught_up(furthest: Study, document: Document) -> Document:
    study = document.work.study
    if study is None or not _is_same_study(study, furthest):
        return document
    return document.at(replace(document.work, study=replace(furthest, loaded=study.loaded)))
