"""Several values of one setting, as a grid of small canvases."""

import time
from functools import lru_cache
from itertools import chain, repeat

from PySide6.QtCore import QEvent, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QProgressBar, QPushButton, QSizePolicy, QWidget

from nnsim._errors import NnsimError
from nnsim._progress import Stopped
from nnsim.experiment.config.value_types import Number, parse
from nnsim.experiment.run import Run
from nnsim.experiment.training.problem import Problem
from nnsim.teaching.numbers import fixed_width
from nnsim.ui.plotting.decision_surface import DecisionSurface, model_surface, show_plane
from nnsim.ui.plotting.painting import draw_box, draw_text, elided
from nnsim.ui.plotting.plot import Annotation, PlotBox, PlotGrid, Scale
from nnsim.ui.plotting.plot_items import CurveGroup, SurfaceItem
from nnsim.ui.plotting.scatter import PointsItem, problem_rows
from nnsim.ui.session import commands
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.controls import button, column, label, row, set_accessible
from nnsim.ui.widgets.fields import ChoiceField, TextField
from nnsim.viewmodels.canvas.plane import home_plane
from nnsim.viewmodels.tabs.sweep import (
    DEFAULT_VALUES,
    MAX_VALUES,
    TITLES,
    Sweep,
    settings_to_try,
    split_values,
)

_SLICE_SECONDS = 0.04
_HOVER_EVENTS = QEvent.Type.Enter, QEvent.Type.Leave, QEvent.Type.FocusIn, QEvent.Type.FocusOut
# Cached, since `home_plane` takes medians and every tile asks for it.
_home_plane = lru_cache(maxsize=1)(home_plane)


class RunTile(QPushButton):
    """A small canvas for one run. Until that has begun, it shows only the points."""

    def __init__(self) -> None:
        super().__init__()
        self.run: Run | None = None
        self.caption, self.best = "", False
        self._problem: Problem | None = None
        self._theme = colors()
        self._plot, self._box = PlotGrid(), PlotBox()
        self._plot.setParent(self)
        self._plot.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._plot.lay_out([[self._box]])
        self._surface, self._lines, self._points = SurfaceItem(), CurveGroup(), PointsItem()
        self._box.add(self._surface, self._lines, self._points)
        Annotation(self._box, lambda p, scale: p.fillRect(scale.area, colors().window), under=True)
        Annotation(self._box, self._draw_frame)
        self._box.sigResized.connect(self._plot_model)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_run(self, run: Run | None, problem: Problem, title: str, best: bool) -> None:
        problem = run.problem if run else problem
        shown = self.run, self._problem, self.accessibleName(), self.best, self._theme
        if (run, problem, title, best, colors()) == shown:
            return
        self._theme = colors()
        self.run, self._problem, self.best, self.caption = run, problem, best, ""
        if run and (score := run.scores.held_out or run.scores.training):
            points = "held out" if run.scores.held_out else "training"
            self.caption = "diverged" if run.diverged else f"{points} {fixed_width(score.loss)}"
        set_accessible(
            self, title, f"{title}: {self.caption}. Click to carry on with it." * bool(run)
        )
        self.setEnabled(run is not None)
        self._plot_model()
        self.update()

    @property
    def _text_size(self) -> int:
        return min(max(13, min(self.width(), self.height()) // 15), 20)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._plot.resize(self.width(), max(1, round(self.height() - 2.6 * self._text_size - 3)))

    def event(self, event: QEvent) -> bool:
        if event.type() in _HOVER_EVENTS:
            self._plot.redraw()  # the frame is in the plot, which the button's own update skips
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, size = colors(), self._text_size
        line = QRectF(0, self._plot.height() + 1, self.width(), 1.3 * size)
        with QPainter(self) as painter:
            for text, face, color in (
                (self.accessibleName(), font(size, bold=True, digits=False), theme.ink),
                (self.caption, font(size - 1, self.best), theme.good if self.best else theme.muted),
            ):
                draw_text(painter, line, elided(text, face, line.width()), face, color)
                line.translate(0, line.height())

    def _plot_model(self) -> None:
        problem, run = self._problem, self.run
        if problem is None:
            return
        plane = show_plane(self._box, _home_plane(problem.points), problem.points)
        scale, surface = self._box.scale_now(), DecisionSurface(plane)
        if run:
            surface = model_surface(problem, run.state.weights, plane, high_res=False)
        surface.show_on(self._surface)
        self._lines.show_strokes([surface.stroke(scale)])
        self._points.show_rows(problem_rows(problem, plane, 250), max(5, round(scale.height / 28)))
        self._points.setOpacity(1 if run else 0.35)
        self._plot.redraw()

    def _draw_frame(self, painter: QPainter, scale: Scale) -> None:
        hovered = self.isEnabled() and (self.hasFocus() or self.underMouse())
        if self.best or hovered:
            edge = colors().accent if hovered else colors().good
            draw_box(painter, scale.area.adjusted(1, 1, -1, -1), "", edge, 3, 2)


class SweepView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._setting = session, ""
        self.sweep: Sweep | None = None
        self.running = False
        self.setting = ChoiceField("Setting to try", "The setting whose values are tried.")
        self.values = TextField(
            "Values", "The values to try, with spaces between. 4,4 is two layers."
        )
        self.epochs = TextField("Epochs", "How long to train each.")
        self.epochs.setFixedWidth(48)
        self.epochs.show_value("100")
        self.setting.setFixedWidth(92)
        self.go = button(
            "Try", "Train each from the start, or cancel.", self._start_or_cancel, "primary"
        )
        self.progress = set_accessible(QProgressBar(textVisible=False, maximum=1000), "Progress")
        self.tiles, self._grid = [RunTile() for _ in range(MAX_VALUES)], QGridLayout()
        for tile in self.tiles:
            tile.setParent(self)
            tile.hide()
            tile.clicked.connect(lambda _=False, tile=tile: self._adopt(tile))
        self._unit = label("epochs", "muted")
        layout = column(
            row(self.setting, self.values, self.epochs, self._unit, self.go),
            self.progress,
            self._grid,
        )
        layout.setStretchFactor(self._grid, 1)
        self.setLayout(layout)
        self.setting.value_requested.connect(self._choose)
        for field in (self.values, self.epochs):
            field.value_requested.connect(field.show_value)
        self.values.value_requested.connect(self._show_sweep)
        ViewUpdater(self, session, self._refresh, interval=1.0)

    def _choose(self, setting: str) -> None:
        self._setting, self.sweep, self.running = setting, None, False
        self.values.show_value(DEFAULT_VALUES[setting])
        self._refresh()

    def _refresh(self) -> None:
        run = self._session.run
        offered = settings_to_try(run)
        if self._setting not in offered:
            self._choose(next(iter(offered)))
        if self.sweep and not self.sweep.applies_to(run):
            self.sweep, self.running = None, False
        self.setting.show_value(self._setting, offered)
        for each in (self.epochs, self._unit):
            each.setVisible(run.settings.rule.takes_steps)
        self._show_sweep()

    def _start_or_cancel(self) -> None:
        self._session.queue.when_idle(self._toggle)

    def _toggle(self) -> None:
        self.running = not self.running
        if self.running:
            try:
                epochs = parse("epochs", Number(1, 10**6, whole=True), self.epochs.text())
                self.sweep = Sweep.of(self._session.run, self._setting, self.values.text(), epochs)
            except NnsimError as error:
                self.running = False
                self._session.show_error(str(error))
        self._continue()

    def _continue(self) -> None:
        """Each slice waits its turn in the command queue, so edits get through between them."""
        sweep, outcome = self.sweep, list[Sweep | NnsimError]()
        self.running &= sweep is not None and sweep.progress < 1
        self._show_sweep()
        if not self.running or sweep is None:
            return

        def train_a_slice() -> None:
            deadline = time.perf_counter() + _SLICE_SECONDS
            try:
                outcome.append(sweep.advanced(lambda: time.perf_counter() < deadline))
            except NnsimError as error:
                outcome.append(error)
            except Stopped:
                outcome.append(NnsimError("Stopped."))

        def slice_done() -> None:
            if self.sweep is not sweep:
                return
            if isinstance(outcome[0], NnsimError):
                self.running = False
                self._session.show_error(str(outcome[0]))
            else:
                self.sweep = outcome[0]
            QTimer.singleShot(1, self, self._continue)

        self._session.queue.run_task(train_a_slice, slice_done)

    def _show_sweep(self) -> None:
        sweep = self.sweep
        self.go.setText("Cancel" if self.running else "Try")
        self.go.setAccessibleName(self.go.text())
        self.progress.setValue(round(1000 * sweep.progress) if sweep else 0)
        typed = split_values(self._setting, self.values.text())[:MAX_VALUES]
        values, runs = (sweep.values, sweep.runs) if sweep else (typed, ())
        if len(values) != self._grid.count():
            self._lay_out(len(values))
        best, problem = sweep.best if sweep else None, self._session.run.problem
        for tile, value, run in zip(self.tiles, values, chain(runs, repeat(None)), strict=False):
            title = f"{TITLES[self._setting]} {value}"
            tile.show_run(run, problem, title, run is not None and run is best)

    def _lay_out(self, count: int) -> None:
        columns = 2 if count <= 4 else 3 if count <= 9 else 4
        for index, tile in enumerate(self.tiles):
            self._grid.removeWidget(tile)
            tile.setVisible(index < count)
            if index < count:
                self._grid.addWidget(tile, *divmod(index, columns))

    def _adopt(self, tile: RunTile) -> None:
        self._refresh()  # the points may have changed since this view's last turn
        session, chosen, title = self._session, tile.run, tile.accessibleName()
        if chosen:
            commands.start_over(
                session,
                "Adopt a run",
                lambda work: work.with_only(chosen),
                lambda: session.show_message(
                    f"Adopted “{title}”. Undo brings back the run before it."
                ),
            )
