"""The tab in which a study is planned, and its runs are seen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QSizePolicy, QWidget

from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.views.studies.chart_plot import ChartPlot
from nnsim.ui.views.studies.following import (
    CHART_SHARE,
    TILES_SHARE,
    StudyNotice,
    StudyUpdater,
    focus_of,
    focus_on,
    with_progress,
)
from nnsim.ui.views.studies.form import StudyForm
from nnsim.ui.views.studies.scores import summary_chart
from nnsim.ui.views.studies.tiles import RunTiles
from nnsim.ui.widgets.captioning import refresh_caption
from nnsim.ui.widgets.controls import button, column, escape_mnemonics, label, row
from nnsim.viewmodels.studies.fits import bundle_chart
from nnsim.viewmodels.studies.focus import StudyFocus, measures_of, pictures_of, summaries_of
from nnsim.viewmodels.studies.wording import varied

_ROOM_FOR_BOTH = 480, 300
_ROOM_FOR_A_PLAIN_SUMMARY = 800
"""A few values with one run each say it all in their tiles, so those keep a smaller view."""


class SweepView(QWidget):
    def __init__(self, session: Session, export: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._export = session, export
        self.grid, self.bundle = RunTiles(session), ChartPlot(session, "Fits of the study")
        self.summary, self.notice = ChartPlot(session, "Summary of the study"), StudyNotice(session)
        self._turners = [
            button(text, f"Show the {which} runs.", partial(self._turn, by), "flat")
            for text, which, by in (("Previous", "previous", -1), ("Next", "next", 1))
        ]
        for turner, arrow in zip(self._turners, "‹›", strict=True):
            turner.setText(arrow)
            turner.setStyleSheet("padding: 0")
            turner.setFixedSize(20, 24)
        self.show_button = button("Show", "Other pictures of this study.", variant="flat")
        self.show_button.setStyleSheet("padding-right: 16px")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.show_button.setMenu(self.menu)
        self.form = StudyForm(session, *self._turners, self.show_button)
        self._hint = label(variant="muted", size=14)
        self._hint.setWordWrap(True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._hint.setMargin(24)
        self._pictures = row(gap=8)
        for each in (self._hint, self.grid, self.bundle, self.summary):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._pictures.addWidget(each, 1)
        layout = column(self.form, self.notice, self._pictures, gap=4)
        layout.setStretchFactor(self._pictures, 1)
        self.setLayout(layout)
        ViewUpdater(self, session, self._refresh, interval=1.0)
        StudyUpdater(self.grid, session, self._refresh_tiles, TILES_SHARE)
        StudyUpdater(self.bundle, session, self._refresh_bundle, CHART_SHARE)
        StudyUpdater(self.summary, session, self._refresh_summary, CHART_SHARE)

    def caption(self) -> str:
        focus = focus_of(self._session)
        return with_progress(self._session, focus.group_title) if focus else "Try several"

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # not in the middle of a layout

    @property
    def _has_caption(self) -> bool:
        return self._session.view.presenting or self._session.view.figure

    def _refresh(self) -> None:
        focus = focus_of(self._session)
        self.form.refresh()
        self.notice.refresh()
        self._hint.setText(f"{self.form.tip} Press Try to begin.")
        self._hint.setVisible(focus is None)
        self.show_button.setVisible(focus is not None)
        ways, is_tall = QBoxLayout.Direction, self.height() > 1.05 * self.width()
        self._pictures.setDirection(ways.TopToBottom if is_tall else ways.LeftToRight)
        self.grid.setVisible(focus is not None and focus.picture == "tiles")
        self.bundle.setVisible(focus is not None and focus.picture == "bundle")
        shows_both = focus is not None and self._has_room_for_summary(focus)
        self.summary.setVisible(shows_both)
        self._session.summary_beside_runs = shows_both
        self._refresh_tiles()

    def _has_room_for_summary(self, focus: StudyFocus) -> bool:
        session, study = self._session, focus.study
        if session.shows("scores") or session.view.study_summary == "none":
            return False
        is_plain = focus.summary == "values" and len(study.runs) == len(study.cells) <= 12
        if is_plain and len(varied(study.plan)) == 1 and not session.view.study_summary:
            return self.width() >= _ROOM_FOR_A_PLAIN_SUMMARY
        longer, shorter = sorted((self.width(), self.height()), reverse=True)
        return longer >= _ROOM_FOR_BOTH[0] and shorter >= _ROOM_FOR_BOTH[1]

    def _refresh_tiles(self) -> None:
        focus = focus_of(self._session)
        if focus and self.grid.isVisible():
            self.grid.show_runs(focus, titled=not self._has_caption)
            refresh_caption(self)
        for turner in self._turners:
            turner.setVisible(bool(focus and (focus.picture == "bundle" or self.grid.has_pages)))

    def _refresh_bundle(self) -> None:
        focus = focus_of(self._session)
        if focus and focus.picture == "bundle":
            self.bundle.show_chart(focus, partial(bundle_chart, focus), not self._has_caption)
            refresh_caption(self)

    def _refresh_summary(self) -> None:
        if focus := focus_of(self._session):
            self.summary.show_chart(focus, partial(summary_chart, self._session, focus), True)

    def _turn(self, by: int) -> None:
        """A bundle turns to the next cell, or if there is none, to the next of its fits."""
        focus = focus_of(self._session)
        if focus is None or focus.picture == "tiles":
            self.grid.turn_page(by)
            return
        study = focus.study
        in_next_cell = focus.counterpart((focus.cell + by) % len(study.cells))
        number = in_next_cell if len(study.cells) > 1 else (focus.number + by) % len(study.runs)
        focus_on(self._session, study, number)

    def _fill_menu(self) -> None:
        session, focus = self._session, focus_of(self._session)
        self.menu.clear()
        if focus is None:
            return
        summaries = summaries_of(focus.study) | {"none": "No summary"}
        is_summed_up = self.summary.isVisible() or session.shows("scores")
        for field, options, chosen in (
            ("study_picture", pictures_of(focus.study), focus.picture),
            ("study_summary", summaries, focus.summary if is_summed_up else "none"),
            ("study_score", measures_of(focus.study), focus.measure),
        ):
            for key, title in options.items() if len(options) > 1 else ():
                action = self.menu.addAction(
                    escape_mnemonics(title), partial(self._show, field, key)
                )
                action.setCheckable(True)
                action.setChecked(key == chosen)
            self.menu.addSeparator()
        self.menu.addAction("Export the table…", self._export)
        self.menu.addAction("Discard the study", self._discard)

    def _show(self, field: str, key: str) -> None:
        session = self._session
        session.set_view(**{field: key})
        is_hidden = not (self.summary.isVisible() or session.shows("scores"))
        if field == "study_summary" and key != "none" and is_hidden:
            session.show_tab("scores")

    def _discard(self) -> None:
        self._session.queue.change_work("Discard the study", lambda work: work.with_study(None))
