"""Choosing a test set, and revealing it."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from nnsim.data.tables.parse_options import ParseOptions
from nnsim.experiment import changes
from nnsim.experiment.config.value_types import Number, parse
from nnsim.experiment.io.point_sources import read_more
from nnsim.experiment.run import Run
from nnsim.experiment.work import Work
from nnsim.teaching.fit_summary import revealed_scores
from nnsim.teaching.numbers import counted
from nnsim.ui.session import commands
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import (
    button,
    column,
    label,
    row,
    set_accessible,
)
from nnsim.ui.widgets.fields import SliderField

_TEST_PERCENTAGES = (10, 20, 30, 50)
_REVEAL_TIP = "Show the test points and their score. Do it once every choice is made."


def typed_share(name: str, percentage: object) -> float:
    return float(parse(name, Number(0, 99), str(percentage).rstrip("% "))) / 100


class TestSetControls(QWidget):
    """The test set's size, and its score once it is revealed. Hidden while there is none."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.menu = QMenu("Test set", self)
        self.menu.addAction("None", partial(self._set_share, 0, None))
        for percentage in _TEST_PERCENTAGES:
            choose = partial(self._set_share, percentage, None)
            self.menu.addAction(f"{percentage}% of the points", choose)
        self.menu.addSeparator()
        self.menu.addAction("Test points from a table…", partial(self._read, is_test=True))
        self.menu.addAction("Held-out points from a table…", partial(self._read, is_test=False))
        tip = "Points that nothing is trained on or chosen by. They stay covered until revealed."
        self.chooser = button("Test set", tip, variant="flat")
        self.chooser.setMenu(self.menu)
        self.chooser.setStyleSheet("padding-right: 14px")
        self.share = SliderField(
            "Test", "The share of the points in the test set. A change restarts.", range(5, 80, 5)
        )
        self.count = set_accessible(label(), "Test points", tip)
        self.reveal = button("Reveal", "", partial(commands.toggle_test, session))
        tip = "The loss on the test points, at the step on screen."
        self.score = set_accessible(label(bold=True), "Test score", tip)
        self.score.setWordWrap(True)
        self.setLayout(column(self.share, row(self.count, None, self.reveal), self.score, gap=2))
        self.share.value_requested.connect(self._set_share)
        ViewUpdater(self.score, session, self._show_score, interval=0.3)

    def show_work(self, work: Work) -> None:
        points = work.run.points
        self.setVisible(bool(points.test_count or points.test_share))
        self.share.setVisible(bool(points.test_share))
        self.share.show_value(100 * points.test_share, f"{100 * points.test_share:.3g}%")
        self.count.setText(counted(points.test_count, "test point"))
        self.reveal.setEnabled(bool(points.test_count))
        self.reveal.setText(verb := "Cover" if work.revealed else "Reveal")
        shows = "Hide the test points and their score again." if work.revealed else _REVEAL_TIP
        set_accessible(self.reveal, verb, shows)
        self.score.setVisible(work.revealed)
        if not work.revealed:
            self.score.clear()

    def _show_score(self) -> None:
        texts = revealed_scores(self._session.document.work)
        names = ("Test",) if len(texts) == 1 else ("Left:", "Right:")
        self.score.setText("\n".join(map(" ".join, zip(names, texts, strict=False))))

    def _set_share(self, value: object, drag: object) -> None:
        def change(run: Run) -> Run:
            return changes.set_test_share(run, typed_share("The test percentage", value))

        self._session.transport.pause()
        self._session.queue.change_run("Change test set", change, drag)

    def _read(self, is_test: bool) -> None:
        kind = "test point" if is_test else "held-out point"
        title, folder = f"Read {kind}s from a table", str(self._session.dialog_folder())
        name, _ = QFileDialog.getOpenFileName(self.window(), title, folder)
        if not name:
            return
        path, messages = Path(name), []

        def change(work: Work) -> Work:
            role = "test" if is_test else "validation"
            more, notes = read_more(path, work.run.points, ParseOptions(), role)
            messages.extend([f"Read {counted(len(more), kind)} from {path.name}.", *notes])
            if is_test:
                return work.with_test_points(more)
            return work.with_run(changes.with_held_out_points(work.run, more))

        session = self._session
        commands.start_over(
            session, f"Read {kind}s", change, lambda: session.show_message(" ".join(messages))
        )
