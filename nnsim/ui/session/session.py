"""The one object that all panels and views of a window share."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import QObject, Signal

from nnsim.data.points import Points
from nnsim.experiment.document import Document
from nnsim.experiment.run import Run
from nnsim.teaching.lessons.view import MAX_VIEWS
from nnsim.ui.session.command_queue import CommandQueue
from nnsim.ui.session.redrawing import RedrawScheduler
from nnsim.ui.session.study_runner import StudyRunner
from nnsim.ui.session.transport import Transport
from nnsim.ui.session.view_state import ViewState
from nnsim.viewmodels.canvas.plane import home_plane, view_key

CARD_VIEWS = ("canvas", "loss", "weights")
"""The views that have cards of their own. Every other view is a tab."""


class Debugger(Protocol):
    index: int
    """Of the step on screen, among the steps of one update."""

    def move(self, by: int) -> None: ...

    def go_to(self, index: int) -> None: ...


class Session(QObject):
    """Views read `run` and `view`, edit through `queue`, and train through `transport` and
    `studies`."""

    message_posted = Signal(str, bool)
    """A message for the status line, and whether it is bad news."""
    action_offered = Signal(str, str, object)
    """A message with a button: the button's text, and what it does."""
    work_replaced = Signal()
    """Emit it when a file, or work that was recovered, has taken the place of what was shown."""

    def __init__(self, document: Document, threaded: bool = True) -> None:
        super().__init__()
        self.queue = CommandQueue(document, threaded)
        self.transport = Transport(self.queue)
        self.redraws = RedrawScheduler(self.transport.frames, self._layout_key)
        self.changed, self.trained = self.redraws.changed, self.redraws.trained
        self.view = ViewState(home_plane(self.run.points))
        self.studies = StudyRunner(self.queue, self.transport, lambda: self.shows("landscape"))
        self.debugger: Debugger | None = None
        """While the debugger is shown, the arrow keys move it rather than the run."""
        self.practising = False
        """Whether the debugger asks for each number. It then has the window to itself, since the
        other views would give the answers away, and showing any of them ends that."""
        self.summary_beside_runs = False
        """Whether the tab of a study's runs had room for their summary when it was last drawn."""
        self.dialog_folder: Callable[[], Path] = Path.cwd
        """Where a panel's file dialog starts. The window replaces this with its own choice."""
        self._data_key = view_key(self.run.points)
        self._controls_key: object = None
        self.transport.changed.connect(self._on_changed)
        self.transport.trained.connect(self._on_trained)
        self.studies.changed.connect(self.redraws.notify)
        self.studies.remarked.connect(self.show_message)
        self.work_replaced.connect(self.reset_view)
        self.queue.refused.connect(self.show_error)
        self.queue.failed.connect(self.report_bug)

    @property
    def document(self) -> Document:
        return self.queue.document

    @property
    def run(self) -> Run:
        return self.document.run

    @property
    def rival(self) -> Run | None:
        return self.document.work.rival

    @property
    def highlighted_point(self) -> Points:
        """The point whose δ is shown: the debugger's, the selected, or the latest trained on."""
        run = self.run
        ids = [self.view.spotlight, *self.view.selection[-1:], run.state.latest]
        return run.points.only(run.points.among([each for each in ids if each is not None][:1]))

    def shows(self, tab: str) -> bool:
        """Whether that tab is on screen, given that it applies."""
        view = self.view
        if view.enlarged or not view.views:
            return view.tab == tab and view.enlarged in ("", "explanation")
        return tab in view.views

    def set_view(self, **changed: Any) -> None:
        view = replace(self.view, **(_implied(self.view, changed) | changed))
        if view != self.view:
            self.view = view
            self.practising &= (view.tab, view.enlarged) == ("backprop", "explanation")
            self.redraws.notify()

    def set_practising(self, practising: bool) -> None:
        self.practising = practising
        if practising:
            self.transport.pause()
            self.set_view(tab="backprop", enlarged="explanation")
        self.redraws.notify()

    def show_tab(self, key: str) -> None:
        """The debugger needs the whole window, and gives it back."""
        enlarged = "" if self.view.tab == "backprop" else self.view.enlarged
        self.set_view(tab=key, enlarged="explanation" if key == "backprop" else enlarged)

    def reset_view(self) -> None:
        """Forgets what was selected and zoomed to, as suits other data."""
        self._data_key = ()
        self._on_changed()

    def show_message(self, message: str) -> None:
        self.message_posted.emit(message, False)

    def show_error(self, message: str) -> None:
        self.message_posted.emit(message, True)

    def report_bug(self, error: BaseException) -> None:
        logger = logging.getLogger("nnsim")
        logger.error("Unexpected error", exc_info=error)
        logs = [h.baseFilename for h in logger.handlers if isinstance(h, logging.FileHandler)]
        self.show_error(
            f"Something went wrong, but your work is intact. The details are in {logs[0]}."
            if logs
            else f"Something went wrong, but your work is intact: {error!r}"
        )

    def close(self) -> None:
        self.transport.pause()
        self.transport.stop_moves()
        self.studies.stop()
        self.queue.close()

    def _layout_key(self) -> object:
        """Changes when side views must redraw at once. Edits of points or weights can wait."""
        if not self.transport.is_fast:
            return None
        run, rival = self.run, self.rival
        runs = run.settings, run.points.columns, run.points.origin, rival and rival.settings
        return *runs, self.view, self.transport.speed

    def _controls_key_now(self) -> object:
        """What training alone can change in the menus, the title and the panels."""
        leader, modified = self.transport.leader, self.document.modified
        return self.run.problem, leader.problem, leader.rewound, leader.state.step > 0, modified

    def _on_trained(self) -> None:
        if self._controls_key_now() == self._controls_key:
            self.trained.emit()
        else:
            self._on_changed()

    def _on_changed(self) -> None:
        points, self._controls_key = self.run.points, self._controls_key_now()
        if view_key(points) != self._data_key:
            self._data_key, self.view = view_key(points), self.view.reset_for(points)
        self.view = self.view.valid_for(self.run)
        self.redraws.notify()


def _implied(view: ViewState, changed: dict[str, Any]) -> dict[str, Any]:
    """Keeps the chosen tab among the views that a stage names, whichever of the two is set."""
    if views := changed.get("views"):
        tabs = [name for name in views if name not in CARD_VIEWS]
        return {"enlarged": "", "tab": view.tab if view.tab in tabs or not tabs else tabs[0]}
    tab = changed.get("tab")
    if not (tab and view.views) or tab in view.views:
        return {}
    if view.tab in view.views:
        return {"views": tuple(tab if name == view.tab else name for name in view.views)}
    return {"views": (*view.views[: MAX_VIEWS - 1], tab)}
