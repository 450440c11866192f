"""The canvas itself: it draws the model and the points, and hands the mouse to a tool."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QWheelEvent

from nnsim.data.points import Points
from nnsim.experiment.run import Run
from nnsim.teaching.names import neuron_name
from nnsim.teaching.numbers import significant
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.decision_surface import (
    SHADED,
    DecisionSurface,
    model_surface,
    neuron_surface,
)
from nnsim.ui.plotting.marks import MOST_DRAWN, Marks, mark_size
from nnsim.ui.plotting.painting import Ink, draw_box, draw_pill, pen, pill_box
from nnsim.ui.plotting.plot import Plot, Scale
from nnsim.ui.plotting.stamps import Stamps, draw_mark
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, faded, font
from nnsim.ui.views.canvas.handles import Pull, handle_near, handles_of
from nnsim.ui.views.canvas.overlays import OVERLAYS, Easel
from nnsim.ui.views.canvas.probe import draw_probe
from nnsim.ui.views.canvas.tools import TOOLS, Move, Probe, Tool, points_near
from nnsim.viewmodels.canvas.model_grid import target_span
from nnsim.viewmodels.canvas.plane import Plane, axis_names, is_viewable, widened
from nnsim.viewmodels.canvas.probe import probe_lines
from nnsim.viewmodels.panels.choices import contrast

_MOST_RINGS = 600


class Canvas(Plot):
    def __init__(self, session: Session, picks_only: bool = False, of_rival: bool = False) -> None:
        super().__init__("Canvas of points")
        self.setObjectName("" if picks_only or of_rival else "canvas")
        self._picks_only, self._of_rival = picks_only, of_rival
        self.ghost: DecisionSurface | None = None
        """The model before the update that the debugger is showing."""
        self.session, self._marks = session, Marks()
        self.surface = DecisionSurface(session.view.plane)
        self._drawn: tuple[object, ...] = ()
        self._tool: Tool | None = None
        self._pointer: QPointF | None = None
        self._probing = False
        """Whether the probe follows this canvas's pointer. A lesson's stays until a click."""
        self._pan: tuple[QPointF, Scale] | None = None
        self._size = 12.0
        self.key: list[tuple[str, str]] = []
        """What the overlays stand for."""
        self.box.sigResized.connect(self.refresh)
        ViewUpdater(self, session, self.refresh)

    @property
    def run(self) -> Run:
        return self.session.rival if self._of_rival and self.session.rival else self.session.run

    @property
    def _chosen_tool(self) -> type[Tool]:
        return Move if self._picks_only else TOOLS[self.session.view.tool]

    @property
    def _has_handles(self) -> bool:
        return issubclass(self._chosen_tool, Move) and not (
            self._picks_only or self._of_rival or self.ghost
        )

    def refresh(self) -> None:
        run, view_state, scale = self.run, self.session.view, self.scale_now()
        plane = widened(view_state.plane, run.points, scale.width, scale.height)
        self.show_spans(plane.u, plane.v)
        for axis, name in zip((self.across, self.up), axis_names(run.points, plane), strict=True):
            axis.name(name)
        self._size = mark_size(len(run.points), min(self.box.width(), self.box.height()))
        fine = not self.session.transport.playing and self._tool is None
        drawn = run.state, run.problem, plane, view_state.neuron, view_state.preview, fine, colors()
        if drawn != self._drawn:
            self._drawn, self.surface, self.ghost = drawn, self._surface(plane, fine), None
            if view_state.preview and not (view_state.neuron or self._of_rival):
                after = model_surface(run.problem, view_state.preview.weights, plane, fine)
                self.ghost, self.surface = self.surface, after
        self.redraw()

    def _surface(self, plane: Plane, fine: bool) -> DecisionSurface:
        run, neuron = self.run, self.session.view.neuron
        if neuron and not self._of_rival:
            return neuron_surface(run.problem, run.state.weights, plane, neuron)
        if not len(run.points) and run.settings.init != "given":
            return DecisionSurface(plane)
        return model_surface(run.problem, run.state.weights, plane, fine)

    def draw_under(self, painter: QPainter, scale: Scale) -> None:
        if self.surface.image is None:
            painter.fillRect(scale.area, faded(colors().window, 0.55))
            super().draw_under(painter, scale)
            for _, places in self.across.tickValues(*scale.u, scale.width):
                for x in (round(scale.point(u, 0).x()) + 0.5 for u in places):
                    painter.drawLine(QPointF(x, 0), QPointF(x, scale.height))
        self.surface.draw(painter, scale, colors().focus if self.session.view.neuron else "")
        self.key = self._draw_overlays(painter, scale, over=False)
        if self.ghost:
            self.ghost.draw_lines(painter, scale, faded(colors().focus, 0.8), dashed=True)

    def _draw_overlays(self, painter: QPainter, scale: Scale, over: bool) -> list[tuple[str, str]]:
        session = self.session
        if not len(self.run.points) or session.view.neuron or self.ghost:
            return []
        easel = Easel(painter, scale, self.run, self.surface.plane, session.transport.is_fast)
        wanted = (each for key, each in OVERLAYS.items() if key in session.view.overlays)
        drawn = [
            each.draw(easel) for each in wanted if each.over == over and each.applies(self.run)
        ]
        return list(dict.fromkeys(filter(None, drawn)))

    def draw_over(self, painter: QPainter, scale: Scale) -> None:
        session, theme = self.session, colors()
        run, points = self.run, self.run.points
        self._marks.draw(painter, scale, run.problem, session.view.plane, self._size)
        later = run.later_points
        for at, kind in zip(self._places(later, scale), later.y[:, 0].tolist(), strict=False):
            label = int(kind) if later.columns.classes else 1
            draw_mark(painter, at, label, self._size, faded(theme.of_class(label), 0.3))
        # Before any training, half the points are wrong by chance, and outlines would be clutter.
        if run.state.step or run.settings.rule == "exact" or run.settings.init == "given":
            self._outline_wrong(painter, scale)
        if session.view.selection:
            selected = points.only(points.among(session.view.selection))
            self._ring(painter, scale, selected, theme.focus, 0.8, 2)
        self._ring(painter, scale, session.highlighted_point, theme.focus, 1.0, 3)
        self.key = self._draw_overlays(painter, scale, over=True) + self.key
        if self._has_handles:
            for handle in handles_of(session, scale):
                handle.draw(painter)
        if session.rival:
            other = session.run if self._of_rival else session.rival
            ink = theme.negative_text if self._of_rival else theme.ink
            self.key = [(text, ink) for text in contrast(run, other)] + self.key
        painting.draw_key(painter, self.key)
        if self._tool:
            self._tool.draw(painter)
        if self._pointer and (radius := self._chosen_tool.radius):
            painter.setPen(pen(theme.ink, 1.5, dashed=True))
            painter.drawEllipse(self._pointer, radius, radius)
        self._draw_notes(painter, scale)
        if (probe := session.view.probe) and not self._picks_only:
            at = self._pointer if self._probing and self._pointer else self._place_of(probe, scale)
            if scale.area.contains(at):
                draw_probe(painter, scale, at, probe_lines(run, probe))

    def _place_of(self, probe: tuple[float, ...], scale: Scale) -> QPointF:
        """With one input, the probe sits on the model's curve."""
        run, plane = self.run, self.session.view.plane
        if plane.up is not None:
            return scale.point(probe[plane.across], probe[plane.up])
        h = run.problem.outputs(run.problem.output_sums(run.state.weights, np.array([probe])))
        return scale.point(probe[plane.across], h[0, 0])

    def _places(self, points: Points, scale: Scale) -> list[QPointF]:
        if not len(points):
            return []
        u, v = self.session.view.plane.places(points, self.run.problem)
        x, y = scale.pixels(u[:_MOST_RINGS], v[:_MOST_RINGS])
        return [QPointF(a, b) for a, b in zip(x.tolist(), y.tolist(), strict=True)]

    def _outline_wrong(self, painter: QPainter, scale: Scale) -> None:
        """All or none: outlining only some would say that the others are right."""
        run, stamps = self.run, Stamps(painter)
        scores = filter(None, (run.scores.training, run.scores.held_out))
        wrong = [score.wrong for score in scores if score.wrong is not None]
        if 0 < sum(map(len, wrong)) <= _MOST_RINGS and len(run.points) <= MOST_DRAWN:
            points = run.points.only(run.points.among(np.concatenate(wrong)))
            for at, label in zip(self._places(points, scale), points.labels.tolist(), strict=True):
                stamps.outline(at, label, self._size)

    def _ring(
        self, painter: QPainter, scale: Scale, points: Points, color: Ink, size: float, width: float
    ) -> None:
        painter.setPen(pen(color, width))
        for at in self._places(points, scale):
            painter.drawEllipse(at, size * self._size, size * self._size)

    def _draw_notes(self, painter: QPainter, scale: Scale) -> None:
        run, view_state, face = self.run, self.session.view, font(13, digits=False)
        if not len(run.points) and not len(run.later_points):
            more = "Right-click for the other class." if run.points.columns.classes else ""
            hint = f"Click anywhere to add a point.\n{more}\nThen press Space to train."
            painting.draw_paragraph(painter, scale.area, hint.replace("\n\n", "\n"), 17)
        note = ""
        if view_state.neuron:
            note = f"What {neuron_name(self.session.run, view_state.neuron)} computes"
        elif self.ghost and self.ghost.lines:
            note = "Dashed: before the update. Solid: after it."
        elif self._picks_only:
            note = "Click another point to see what it would do."
        elif self._marks.count < len(run.points):
            note = f"{self._marks.count:,} of the {len(run.points):,} points are drawn"
        if note:
            box = pill_box(QPointF(scale.width / 2, 18), note, face)
            draw_pill(painter, box, note, face)
        if (
            run.points.task == "regression"
            and view_state.plane.up is not None
            and not view_state.neuron
        ):
            low, high = (significant(end) for end in target_span(run.points))
            box = QRectF(6, scale.height - 28, 120 + 7 * len(low + high), 22)
            draw_box(painter, box, faded(colors().card, 0.94), colors().line)
            painting.draw_legend(painter, box.adjusted(7, 0, -7, 0), low, high, SHADED)

    def pressed(self, at: QPointF, event: QMouseEvent) -> None:
        scale = self.scale_now()
        if not self._probing:
            self.session.set_view(probe=None)
        if event.button() == Qt.MouseButton.MiddleButton:
            self._pan = at, scale
        elif scale.area.contains(at) and self._tool is None:
            pulls = self._has_handles and handle_near(self.session, scale, at)
            self._tool = (Pull if pulls else self._chosen_tool)(self.session, scale, at, event)

    def moved(self, at: QPointF | None, event: QMouseEvent | None) -> None:
        self._pointer, scale, probe = at, self.scale_now(), None
        if at is not None and self._chosen_tool is Probe and scale.area.contains(at):
            probe = tuple(self.session.view.plane.inputs_at(*scale.data(at))[0].round(12).tolist())
        if probe or self._probing:
            self._probing = probe is not None
            self.session.set_view(probe=probe)
        if at is not None and self._pan:
            start, then = self._pan
            du, dv = np.subtract(then.data(start), then.data(at)).tolist()
            self._look_at(np.add(then.u, du).tolist(), np.add(then.v, dv).tolist())
        elif at is not None and self._tool:
            self._tool.drag(at)
        elif at is not None:
            grabs = issubclass(self._chosen_tool, Move) and bool(
                points_near(self.session, scale, at)
            )
            grabs = grabs or (
                self._has_handles and handle_near(self.session, scale, at) is not None
            )
            shape = Qt.CursorShape.OpenHandCursor if grabs else Qt.CursorShape.CrossCursor
            self.viewport().setCursor(shape)
        if self._tool or self._chosen_tool.radius:
            self.redraw()

    def released(self, at: QPointF, event: QMouseEvent) -> None:
        if self._tool:
            self._tool.release()
        self._tool = self._pan = None
        self.refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        scale, factor = self.scale_now(), 0.85 ** (event.angleDelta().y() / 120)
        u, v = scale.data(self.area_point(event))
        self._look_at(
            [u + (end - u) * factor for end in scale.u], [v + (end - v) * factor for end in scale.v]
        )

    def _look_at(self, u: list[float], v: list[float]) -> None:
        if is_viewable((u[0], u[1])) and is_viewable((v[0], v[1])):
            self.session.set_view(
                plane=replace(self.session.view.plane, u=(u[0], u[1]), v=(v[0], v[1]))
            )
