"""What the views of a study share: when to redraw, what is in focus, and choosing a run."""

import time
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from nnsim.experiment.studies.study import Study
from nnsim.teaching.numbers import counted, percent
from nnsim.ui.session.frame_scheduler import paint_now
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import font
from nnsim.ui.widgets.controls import ElidingLabel, set_accessible
from nnsim.viewmodels.studies.focus import StudyFocus
from nnsim.viewmodels.studies.wording import run_title

TILES_SHARE, CHART_SHARE = 0.2, 0.1
"""Of the window's time, what a view may take while a study trains."""
_RACE_SHARE, _LONGEST_REST = 0.25, 2.0


class StudyUpdater(ViewUpdater):
    """Also redraws as a study comes further, and then rests long enough to keep to its `share`."""

    def __init__(
        self, widget: QWidget, session: Session, refresh: Callable[[], object], share: float
    ) -> None:
        super().__init__(widget, session, refresh, interval=1.0)
        self._studies, self._share, self._rested = session.studies, share, 0.0
        session.studies.moved.connect(self._follow)

    def _follow(self) -> None:
        began = time.perf_counter()
        if began >= self._rested and self._widget.isVisible():
            self.update()
            paint_now()
            share = self._share if self._studies.training else _RACE_SHARE
            self._rested = began + min((time.perf_counter() - began) / share, _LONGEST_REST)


def focus_of(session: Session) -> StudyFocus | None:
    study = session.studies.study
    return StudyFocus.of(study, session.view) if study else None


def with_progress(session: Session, title: str) -> str:
    """For a caption, since a presented lesson has no status line."""
    study = session.studies.study
    is_shown = study and session.studies.training and not session.view.figure
    return f"{title} · {percent(study.progress)} trained" if study and is_shown else title


def focus_on(session: Session, study: Study, number: int) -> None:
    cell = study.design.place(number).cell
    session.set_view(study_cell=cell + 1, study_run=study.design.numbers_in(cell).index(number) + 1)


def choose_run(session: Session, study: Study, number: int) -> None:
    """Puts it in focus, and on screen if there is anything of it yet."""
    if not session.studies.is_current(study):
        return
    focus_on(session, study, number)
    run, title = study.runs[number], run_title(study, number)
    if run.error:
        session.show_error(f"{title} could not start: {run.error}")
    elif run.status != "waiting":
        count = len(study.design.numbers_in(study.design.place(number).cell))
        among = f", one of {count:,} runs with these settings" if count > 1 else ""
        message = f"Loaded “{title}”{among}. Undo brings back the run before it."
        session.studies.load(number, lambda: session.show_message(message))


class StudyNotice(ElidingLabel):
    """Says so if the pictures are incomplete, or not of the run on screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setFont(font(12, bold=True, digits=False))
        set_accessible(self, "Notice about the study", variant="bad")
        self._session = session
        self._compared: object = None
        self._mismatch: str | None = None
        self.hide()

    @property
    def is_out_of_date(self) -> bool:
        return self._mismatch is not None

    def refresh(self) -> None:
        session = self._session
        study, run, text = session.studies.study, session.run, ""
        if study and (compared := (study.design, study.loaded, run.end_problem)) != self._compared:
            self._compared, self._mismatch = compared, study.mismatch(run)
        if study and self._mismatch and not session.view.figure:
            what = "points" if self._mismatch == "data" else "settings"
            text = f"Made with other {what} than those on screen."
        elif study and not study.finished and not session.studies.running:
            text = f"Stopped after {study.finished_runs:,} of {counted(len(study.runs), 'run')}."
        self.setText(text)
        self.setVisible(bool(text))
