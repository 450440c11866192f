"""The model in three dimensions, drawn back to front, so that it needs no OpenGL."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from nnsim.learning.arrays import Floats
from nnsim.teaching.numbers import significant
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.painting import LEFT, around, draw_text, pen
from nnsim.ui.plotting.symbols import SymbolPainter
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, faded, font
from nnsim.ui.widgets.controls import shortened
from nnsim.ui.widgets.painted import PaintedWidget
from nnsim.viewmodels.tabs.scene_3d import EDGES, Scene3D, camera, has_3d_scene, scene_3d_of

_MAX_STEMS = 16


class Scene3DView(PaintedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__("The model in three dimensions")
        self._session = session
        self.azimuth, self.elevation = 0.6, 0.38
        self._last_position = QPointF()
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        ViewUpdater(self, session, self.update, interval=0.06)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_position = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._last_position = event.position() - self._last_position, event.position()
        self._rotate(moved.x() / 140, moved.y() / 140)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        by = {Qt.Key.Key_Up: 0.1, Qt.Key.Key_Down: -0.1}.get(Qt.Key(event.key()), 0)
        self._rotate(
            *((0, by) if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else (by, 0))
        )
        event.setAccepted(bool(by))

    def _rotate(self, azimuth: float, elevation: float) -> None:
        self.azimuth -= azimuth
        self.elevation = min(max(self.elevation + elevation, -1.5), 1.5)
        self.update()

    def project(self, positions: Floats) -> Floats:
        """From positions in the cube to rows of x and y in pixels, and nearness to the viewer."""
        size = min(self.width() / 3.5, self.height() / 3.05)
        scaled = (positions * [1, 1, 0.8]) @ camera(self.azimuth, self.elevation) * [size, -size, 1]
        moved: Floats = scaled + np.array([self.width() / 2, self.height() / 2 - 6, 0])
        return moved

    def draw(self, painter: QPainter) -> None:
        if not has_3d_scene(self._session.run):
            return
        scene = scene_3d_of(self._session.run)
        self._draw_frame(painter, scene)
        if scene.predicted is None and len(scene.positions) <= _MAX_STEMS:
            self._draw_stems(painter, scene.positions)
        for _, draw in sorted(self._drawables(painter, scene), key=lambda drawable: drawable[0]):
            draw()
        hint = QRectF(2, self.height() - 18, 99, 18)
        draw_text(painter, hint, "Drag to turn it.", font(12, digits=False), colors().muted, LEFT)

    def _drawables(
        self, painter: QPainter, scene: Scene3D
    ) -> list[tuple[float, Callable[[], None]]]:
        """The depth of each face and point, with the call that draws it."""
        drawables: list[tuple[float, Callable[[], None]]] = []
        one_face = len(scene.faces) == 1
        for face in scene.faces:
            at, height = self.project(face), None if one_face else face[:, 2].mean()
            drawables.append((at[:, 2].mean(), partial(_draw_face, painter, at, height)))
        positions, points = self.project(scene.positions), scene.points
        predicted = positions if scene.predicted is None else self.project(scene.predicted)
        depths = positions[:, 2]
        if one_face:
            # One large face has no single depth, but each point is simply before or behind it.
            corners = self.project(scene.faces[0])
            plane = np.linalg.lstsq(
                np.column_stack([corners[:, :2], np.ones(len(corners))]), corners[:, 2]
            )[0]
            depths = drawables[0][0] + depths - (positions[:, :2] @ plane[:2] + plane[2])
        labels = points.labels if points.columns.classes else np.ones(len(points), dtype=np.int64)
        size = 14 + self.height() // 60 if len(points) < 30 else 9 + self.height() // 200
        symbols = SymbolPainter(painter)

        def draw_point(n: int) -> None:
            place = QPointF(*positions[n, :2])
            if np.isfinite(predicted[n]).all():
                painter.setPen(pen(colors().bad, 1.5))
                painter.drawLine(place, QPointF(*predicted[n, :2]))
            symbols.draw_one(place, int(labels[n]), size, bool(points.held_out[n]))

        return drawables + [(depth, partial(draw_point, n)) for n, depth in enumerate(depths)]

    def _draw_stems(self, painter: QPainter, positions: Floats) -> None:
        """Lines down to the floor, without which a point's depth cannot be seen."""
        floor = np.column_stack([positions[:, :2], np.full(len(positions), -1.0)])
        painter.setPen(pen(colors().muted, 1.5, dashed=True))
        for top, foot in zip(self.project(positions), self.project(floor), strict=True):
            painter.drawLine(QPointF(*top[:2]), QPointF(*foot[:2]))
            painter.drawEllipse(QPointF(*foot[:2]), 4, 2)

    def _draw_frame(self, painter: QPainter, scene: Scene3D) -> None:
        theme, edges = colors(), [(b - a, self.project(np.array([a, b]))) for a, b in EDGES]
        painter.setPen(pen(theme.line, 1.5))
        for _, (a, b) in edges:
            painter.drawLine(QPointF(*a[:2]), QPointF(*b[:2]))
        middle = QPointF(*self.project(np.zeros((1, 3)))[0, :2])
        for axis, (name, span) in enumerate(zip(scene.names, scene.spans, strict=True)):
            along = [ends for way, ends in edges if way[axis]]
            # The lowest edge on screen is labelled, and of the upright ones the leftmost.
            a, b = max(along, key=lambda ends: -ends[:, 0].sum() if axis == 2 else ends[:, 1].sum())
            texts = significant(span[0], 2), shortened(name, 20), significant(span[1], 2)
            for share, text in zip((0.08, 0.5, 0.92), texts, strict=True):
                at = QPointF(*(a + (b - a) * share)[:2])
                face = font(13 + 4 * (share == 0.5), share == 0.5, digits=False)
                side = (painting.text_width(text, face) / 2 + 8) * (
                    1 if (a[0] + b[0]) / 2 > middle.x() else -1
                )
                at += QPointF(side, 0 if axis == 2 else 12)
                color = theme.ink if share == 0.5 else theme.muted
                draw_text(painter, around(at, 9, 9), text, face, color)


def _draw_face(painter: QPainter, at: Floats, height: float | None) -> None:
    """A separating plane has no `height`. The faces of a surface are colored by theirs."""
    if height is None:
        fill, edge = faded(colors().accent, 0.3), pen(colors().accent, 2)
    else:
        fill, edge = painting.signed_color(height, 0.75), pen(faded(colors().ink, 0.25))
        fill.setAlphaF(0.7)
    painter.setBrush(fill)
    painter.setPen(edge)
    painter.drawPolygon(painting.polyline(at[:, 0], at[:, 1]))
    painter.setBrush(Qt.BrushStyle.NoBrush)
