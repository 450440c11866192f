"""The tab that sums a study up."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim.ui.session.session import Session
from nnsim.ui.views.studies.chart_plot import ChartPlot
from nnsim.ui.views.studies.following import (
    CHART_SHARE,
    StudyNotice,
    StudyUpdater,
    focus_of,
    with_progress,
)
from nnsim.ui.widgets.captioning import refresh_caption
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import button, column
from nnsim.ui.widgets.fields import ChoiceField
from nnsim.viewmodels.studies import cell_charts, run_charts
from nnsim.viewmodels.studies.chart import Chart
from nnsim.viewmodels.studies.focus import StudyFocus, measures_of, summaries_of

EXPORT_TIP = "Save a table of the study as CSV, with a row for each finished run."
_AGAIN_TIP = "Run the same study on the points and settings that are on screen now."

_CHARTS: dict[str, Callable[[StudyFocus], Chart]] = {
    "values": cell_charts.values_chart,
    "grid": cell_charts.grid_chart,
    "errors": cell_charts.errors_chart,
    "runs": run_charts.runs_chart,
    "histogram": run_charts.histogram_chart,
}


def summary_chart(session: Session, focus: StudyFocus) -> Chart:
    if focus.summary == "epochs":
        return run_charts.epochs_chart(focus, session.studies.race_epoch)
    return _CHARTS[focus.summary](focus)


class ScoresView(QWidget):
    def __init__(self, session: Session, export: Callable[[], object]) -> None:
        super().__init__()
        self._session, self.plot = session, ChartPlot(session, "Summary of the study")
        self.summary = ChoiceField("Summary", "How the runs are summed up.")
        self.measure = ChoiceField("Score", "What the runs are scored by.")
        self.summary.value_requested.connect(lambda key: session.set_view(study_summary=key))
        self.measure.value_requested.connect(lambda key: session.set_view(study_score=key))
        self.summary.setMinimumWidth(160)
        self.measure.setMinimumWidth(90)
        self.notice = StudyNotice(session)
        self._again = button("Try again", _AGAIN_TIP, self._try_again)
        self._again.hide()
        self._export = button("Export…", EXPORT_TIP, export, "flat")
        controls = ControlRow(session, self.summary, self.measure, None, self._again, self._export)
        self.setLayout(column(controls, self.notice, self.plot, gap=2))
        StudyUpdater(self, session, self._refresh, CHART_SHARE)

    def caption(self) -> str:
        focus = focus_of(self._session)
        chart = self.plot.chart
        if focus and not self.plot.is_showing(focus):
            chart = summary_chart(self._session, focus)
        return with_progress(self._session, chart.title if chart else "Scores")

    def _refresh(self) -> None:
        self.notice.refresh()
        if (focus := focus_of(self._session)) is None:
            return
        # A narrow card has room for only one of the two.
        self._again.setVisible(self.notice.is_out_of_date)
        self._export.setVisible(not self.notice.is_out_of_date)
        measures = measures_of(focus.study)
        self.summary.show_value(focus.summary, summaries_of(focus.study))
        self.measure.show_value(focus.measure, measures)
        self.measure.setVisible(len(measures) > 1 and focus.summary not in ("errors", "epochs"))
        self.plot.show_chart(focus, partial(summary_chart, self._session, focus), titled=False)
        refresh_caption(self)

    def _try_again(self) -> None:
        session = self._session
        if study := session.studies.study:
            session.studies.start(study.plan, lambda: session.set_view(study_cell=0, study_run=0))
