"""A study's runs as small canvases: one for each cell, or for each run of the cell in focus."""

import math
import time
from dataclasses import replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from nnsim.experiment.studies.results import StudyRun
from nnsim.experiment.studies.study import Study
from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.decision_surface import DecisionSurface, model_surface
from nnsim.ui.plotting.painting import LEFT, RIGHT, draw_box, draw_text, elided, text_width
from nnsim.ui.plotting.pixmap_cache import PixmapCache
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.plotting.scatter import PointsItem, problem_rows, restyled
from nnsim.ui.plotting.symbols import PointStyle
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.views.studies.following import choose_run, focus_on
from nnsim.ui.widgets.controls import set_accessible
from nnsim.viewmodels.canvas.plane import Plane, has_plain_axes
from nnsim.viewmodels.studies.fits import plane_of
from nnsim.viewmodels.studies.focus import StudyFocus
from nnsim.viewmodels.studies.wording import (
    run_result,
    run_summary,
    run_title,
    score_title,
    tile_title,
)

_MOST_TILES, _MOST_POINTS, _MOST_RINGS = 60, 250, 5
_FEW_POINTS = 50
_LEAST_WIDTH, _LEAST_HEIGHT, _WIDEST_ASPECT = 68, 50, 1.6
_LINE, _GAP = 16, 6
_FRAME_SECONDS = 0.005
"""What the tiles may take of a frame while a study trains. The others wait their turn."""


class RunTile(QPushButton):
    """Until its run has begun, it shows only the points.

    It paints itself, since sixty pyqtgraph views would take seconds to make.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.study: Study | None = None
        self.run = StudyRun(-1)
        self.title, self.result, self.best, self.chosen, self.lines = "", "", False, False, 1
        self.seconds = 0.001
        """What it last took to paint."""
        self._scored_on = ""
        self._problem: Problem | None = None
        self._picture = PixmapCache()
        self._points = [PointsItem(cached=True) for _ in range(2)]
        self._rows_of: object = None
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self._choose)

    def holds(self, study: Study, number: int) -> bool:
        return bool(self.study and self.study.design is study.design and self.run.number == number)

    def show_run(self, study: Study, number: int, title: str, score: str) -> None:
        run = study.runs[number]
        if not self.holds(study, number):
            self._problem = None
        self.study, self.run, self.title, self.result = study, run, title, run_result(run, score)
        self._scored_on = "held out " if score.startswith("validation") else "training "
        set_accessible(
            self, run_title(study, number), f"{run_summary(study, number)} Click to load."
        )
        self.update()

    def show_marks(self, best: bool, chosen: bool, lines: int) -> None:
        if (best, chosen, lines) != (self.best, self.chosen, self.lines):
            self.best, self.chosen, self.lines = best, chosen, lines
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        study, theme, began = self.study, colors(), time.perf_counter()
        if study is None:
            return
        area = QRectF(0, 0, self.width(), max(1, self.height() - self.lines * _LINE - 1))
        is_live, is_figure = not self.run.finished, self._session.view.figure
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if is_live:  # it will not be shown twice
                self._draw_picture(painter, study, area)
            else:
                self._picture.draw(
                    painter, area.size(), lambda p: self._draw_picture(p, study, area), self.run
                )
            pointed = (self.chosen or self.hasFocus() or self.underMouse()) and not is_figure
            diverged = self.run.status == "diverged"
            if pointed or self.best or diverged:
                edge = theme.accent if pointed else theme.bad if diverged else theme.good
                draw_box(painter, area.adjusted(1.5, 1.5, -1.5, -1.5), "", edge, 3, 1)
            self._draw_words(painter, area, diverged)
        self.seconds = time.perf_counter() - began

    def _choose(self) -> None:
        if self.study:
            choose_run(self._session, self.study, self.run.number)

    def _draw_words(self, painter: QPainter, area: QRectF, diverged: bool) -> None:
        theme, face = colors(), font(12, bold=True, digits=False)
        line = QRectF(1, area.bottom() + 1, area.width() - 2, _LINE)
        draw_text(painter, line, elided(self.title, face, line.width()), face, theme.ink, LEFT)
        color = theme.bad if diverged else theme.good if self.best else theme.muted
        line.translate(0, (self.lines - 1) * _LINE)
        taken = text_width(self.title, face) + 8 if self.lines == 1 else 0
        face, points = font(12, self.best or diverged), self._scored_on * self.run.counts
        has_room = text_width(f"★ {points}0.00000", face) <= line.width() - taken
        text = "★ " * self.best + points * has_room + self.result
        align = RIGHT if self.lines == 1 else LEFT
        draw_text(painter, line, elided(text, face, line.width()), face, color, align)

    def _draw_picture(self, painter: QPainter, study: Study, area: QRectF) -> None:
        run = self.run
        if self._problem is None or self._problem.scaling is not run.scaling:
            self._problem = study.problem_of(run.number)
        plane, scale = _fitted(plane_of(study.design), study, area)
        surface = DecisionSurface(plane)
        if run.weights is not None:
            is_sharp = run.finished and area.width() > 200
            surface = model_surface(self._problem, run.weights, plane, is_sharp)
        painter.save()
        painter.setClipRect(area)
        if surface.image is None:
            painter.fillRect(area, colors().window)
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, painting.to_image(surface.image[::-1]))
        painter.setOpacity(0.35 if run.weights is None else 1)
        self._place_points(scale, self._problem, plane, bool(study.plan.folds))
        training, held_out = self._points
        training.draw(painter, scale)
        for line in surface.lines:
            _draw_line(painter, scale, line, quickly=not run.finished)
        held_out.draw(painter, scale)
        painter.restore()

    def _place_points(self, scale: Scale, problem: Problem, plane: Plane, is_fold: bool) -> None:
        """A fold is about its held-out points, so those stand out."""
        if (problem, plane, scale) != self._rows_of:
            self._rows_of, rows = (problem, plane, scale), problem_rows(problem, plane)
            training, held_out = (_thinned(rows[rows[:, 3] == flag]) for flag in (0, 1))
            is_few = len(rows) <= _FEW_POINTS
            size = min(11, max(7 if is_few else 4, round(scale.height / (14 if is_few else 24))))
            has_rings = is_fold and len(held_out) <= _MOST_RINGS
            if has_rings:
                held_out = np.vstack([held_out, restyled(held_out, PointStyle.SMALL_RING)])
            if is_fold and not (has_rings and is_few):
                training[:, 3] = PointStyle.FADED
            self._points[0].show_rows(training, size)
            self._points[1].show_rows(held_out, size + 2 * (is_fold and not has_rings))


class RunTiles(QWidget):
    """If the tiles do not all fit, it shows the page that has the run in focus."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        set_accessible(self, "Runs of the study")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._session, self.tiles = session, list[RunTile]()
        self._focus: StudyFocus | None = None
        self._all = self._page = range(0)
        self._titled, self._heading, self._turn = False, ("", ""), 0
        self._arranged: object = None
        self._lines = 1

    @property
    def has_pages(self) -> bool:
        return self._focus is not None and len(self._page) < len(self._focus.study.runs)

    def show_runs(self, focus: StudyFocus, titled: bool) -> None:
        study, is_live = focus.study, self._session.studies.training
        rescored = self._focus is None or self._focus.score != focus.score
        self._focus, self._titled = focus, titled
        is_of_cells = len(study.runs) == len(study.cells)
        self._all = focus.group
        self._arrange(focus)
        stale = []
        for tile, number in zip(self.tiles, self._page, strict=True):
            is_chosen = focus.is_picked and number == focus.number
            tile.show_marks(is_of_cells and number == focus.best, is_chosen, self._lines)
            if rescored or not tile.holds(study, number):
                tile.show_run(study, number, tile_title(study, number), focus.score)
            elif tile.run is not study.runs[number]:
                stale.append(tile)
        spent = 0.0
        for tile in sorted(stale, key=lambda tile: tile.run.number <= self._turn):
            tile.show_run(study, tile.run.number, tile.title, focus.score)
            self._turn, spent = tile.run.number, spent + tile.seconds
            if is_live and spent > _FRAME_SECONDS:
                break
        self._show_heading(focus)

    def turn_page(self, by: int) -> None:
        """Past the end of a group it goes on to the next."""
        if self._focus:
            study, number = self._focus.study, self._page.stop if by > 0 else self._page.start - 1
            focus_on(self._session, study, number % len(study.runs))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._focus:
            self.show_runs(self._focus, self._titled)

    def paintEvent(self, event: QPaintEvent) -> None:
        (title, note), theme = self._heading, colors()
        box, face = QRectF(1, 0, self.width() - 2, _LINE), font(12, bold=True, digits=False)
        with QPainter(self) as painter:
            if title:
                draw_text(painter, box, elided(title, face, box.width()), face, theme.ink, LEFT)
                box.setLeft(box.left() + text_width(title, face) + 12)
            parts, face = note.split(" · "), font(12, digits=False)
            while parts and text_width(" · ".join(parts), face) > box.width():
                parts.pop()
            draw_text(painter, box, " · ".join(parts), face, theme.muted, LEFT)

    def _show_heading(self, focus: StudyFocus) -> None:
        first = self._page.start - self._all.start
        is_part = len(self._page) < len(self._all)
        notes = [f"{first + 1:,}–{first + len(self._page):,} shown"] * is_part
        notes += [score_title(focus.score), *["held-out points are hollow"] * focus.has_held_out]
        heading = focus.group_title if self._titled else "", " · ".join(notes)
        if heading != self._heading:
            self._heading = heading
            self.update(QRect(0, 0, self.width(), _LINE))

    def _capacity(self) -> int:
        columns = max(1, (self.width() + _GAP) // (_LEAST_WIDTH + _GAP))
        rows = max(1, (self.height() - _LINE) // (_LEAST_HEIGHT + 2 * _LINE + 2))
        return columns * max(1, min(rows, _MOST_TILES // columns))

    def _arrange(self, focus: StudyFocus) -> None:
        """In the number of columns that makes the pictures largest."""
        study, size = focus.study, self._capacity()
        first = self._all.index(focus.number) // size * size
        self._page = self._all[first : first + size]
        if (arranged := (study.design, self._page, self.size())) == self._arranged:
            return
        self._arranged, count = arranged, min(size, len(self._all))
        face, top = font(12, bold=True, digits=False), _LINE + 2
        words = max(text_width(f"{tile_title(study, n)} ★ diverged", face) for n in self._page) - 12

        def tile_size(columns: int) -> tuple[float, float, int]:
            width = (self.width() + _GAP) / columns - _GAP
            height = (self.height() - top) / math.ceil(count / columns) - 2
            lines = 1 if words <= min(width, (height - _LINE) * _WIDEST_ASPECT) else 2
            height = max(1, min(height - lines * _LINE, width * 1.1))
            return min(width, max(_LEAST_WIDTH, height * _WIDEST_ASPECT)), height, lines

        columns = max(range(1, count + 1), key=lambda n: math.prod(tile_size(n)[:2]))
        width, height, self._lines = tile_size(columns)
        height += self._lines * _LINE
        left = (self.width() + _GAP - columns * (width + _GAP)) / 2
        while len(self.tiles) < len(self._page):
            self.tiles.append(RunTile(self._session))
            self.tiles[-1].setParent(self)
        while len(self.tiles) > len(self._page):  # a spare one would keep its study in memory
            self.tiles[-1].hide()
            self.tiles.pop().deleteLater()
        for index, tile in enumerate(self.tiles):
            row, column = divmod(index, columns)
            x, y = left + column * (width + _GAP), top + row * (height + 2)
            tile.setGeometry(round(x), round(y), int(width), int(height))
            tile.show()


def _fitted(plane: Plane, study: Study, area: QRectF) -> tuple[Plane, Scale]:
    """The plane, widened if a circle should look round, and its map to the area's pixels."""
    (left, right), (bottom, top) = plane.u, plane.v
    across, up = area.width() / (right - left), area.height() / (top - bottom)
    if plane.up is not None and has_plain_axes(study.base.points):
        across = up = min(across, up)
    du, dv = (area.width() / across - right + left) / 2, (area.height() / up - top + bottom) / 2
    u, v = (left - du, right + du), (bottom - dv, top + dv)
    transform = QTransform(across, 0, 0, -up, -u[0] * across, v[1] * up)
    return replace(plane, u=u, v=v), Scale(u, v, area.width(), area.height(), transform)


def _thinned(rows: Floats) -> Floats:
    return rows[:: 1 + len(rows) // _MOST_POINTS]


def _draw_line(painter: QPainter, scale: Scale, line: Floats, quickly: bool) -> None:
    x, y = scale.pixels(line[:, 0], line[:, 1])
    gaps = np.flatnonzero(np.isnan(x + y)).tolist()
    for before, stop in pairwise([-1, *gaps, len(x)]):
        vertices = painting.polyline(x[before + 1 : stop], y[before + 1 : stop])
        if quickly:
            painting.draw_jagged_line(painter, vertices, colors().ink)
        else:
            painter.setPen(painting.pen(colors().ink, 2))
            painter.drawPolyline(vertices)
