"""The network with one point's numbers in it, on screen or on paper."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from nnsim.teaching.worked.notation import ValueRef
from nnsim.teaching.worked.scene import Neuron, Scene
from nnsim.ui.plotting.painting import (
    around,
    draw_arrow,
    draw_box,
    draw_text,
    elided,
    pen,
    pill_box,
    text_width,
)
from nnsim.ui.theme import Colors, faded, font

_MIN_PITCH, _BIAS_SHARE = 58, 0.62
_LABEL_POSITIONS = (0.5, 0.36, 0.64, 0.25, 0.75, 0.16, 0.84)


@dataclass(frozen=True)
class _Node:
    box: QRectF
    neuron: Neuron | None
    """None for a bias unit."""


class FlowDiagram:
    """Lays out and draws the diagram for one step of the debugger or of a worksheet."""

    def __init__(self, scene: Scene, area: QRectF, theme: Colors) -> None:
        self._scene, self._area, self._theme = scene, area, theme
        self.numbers: list[tuple[QRectF, ValueRef]] = []
        """After `draw`, the box of each number that can be clicked. The topmost is last."""
        shape = scene.shape
        usable_height = area.height() - 18
        self._max_rows = max_rows = max(2, min(6, int(usable_height / _MIN_PITCH - _BIAS_SHARE)))
        self._pitch = pitch = min(usable_height / (min(max(shape), max_rows) + _BIAS_SHARE), 190)
        self._spacing = spacing = area.width() / len(shape)
        digits = 4.6 + 0.62 * max(0, scene.working.decimals - 3)
        self._size = int(max(12, min(pitch / 6.2, spacing * 0.5 / (digits + 0.9), 24)))
        self._width = min(self._size * (digits + 1.1), spacing - 8)
        self._circular = pitch >= self._width + 1.9 * self._size + 8
        self._columns = [self._column(layer) for layer in range(len(shape))]

    def _column(self, layer: int) -> dict[int, _Node]:
        """One layer's nodes, keyed by their row in W, so that the bias unit is 0."""
        scene, area, pitch = self._scene, self._area, self._pitch
        neurons, last = scene.neurons(layer, self._max_rows), len(scene.shape) - 1
        x = area.left() + self._width / 2 + 4 + (area.width() - self._width - 8) * layer / last
        top = area.center().y() - 14 + pitch * (_BIAS_SHARE - len(neurons) + 1) / 2
        height = self._width if self._circular else 2.6 * self._size + 4
        nodes = {
            each.index + 1: _Node(around(QPointF(x, top + pitch * row), self._width, height), each)
            for row, each in enumerate(neurons)
        }
        if scene.has_biases and layer < last:
            side = 2.1 * self._size
            y = max(top - height / 2 - max(0.3 * pitch, side * 0.7), area.top() + side / 2 + 1)
            nodes[0] = _Node(around(QPointF(x, y), side, side), None)
        return nodes

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.numbers = []
        labels = [
            each
            for layer in range(len(self._columns) - 1)
            for each in self._draw_links(painter, layer)
        ]
        for layer, column in enumerate(self._columns):
            for node in column.values():
                self._draw_node(painter, layer, node)
            self._draw_omitted_count(painter, layer)
        occupied = [box for box, _ in self.numbers]
        for line, ref, value in sorted(labels, key=lambda each: each[1][2:] not in self._scene.lit):
            self._draw_label(painter, line, ref, value, occupied)
        self._draw_error(painter)

    def _draw_links(self, painter: QPainter, layer: int) -> list[tuple[QLineF, ValueRef, float]]:
        scene, theme = self._scene, self._theme
        values, weights = scene.link_values(layer), scene.working.passes.w[layer]
        sources = self._columns[layer]
        targets = {j: node for j, node in self._columns[layer + 1].items() if j}
        few, labels = len(sources) * len(targets) <= 9, []
        for i, source in sources.items():
            for j, target in targets.items():
                ref = ValueRef(
                    scene.link_kind, scene.point * (scene.link_kind == "gradient"), layer, i, j - 1
                )
                active, weight = ref[2:] in scene.lit, float(weights[i, j - 1])
                line = QLineF(self._edge_point(source, target), self._edge_point(target, source))
                width = min(1.5 + 1.3 * abs(weight), 5) * self._size / 15 + 2 * active
                opacity = 1 if active else 0.4 if few else 0.22
                painter.setPen(pen(faded(theme.of_sign(weight), opacity), width))
                painter.drawLine(line)
                self.numbers.insert(0, (around(line.center(), 16, 12), ref))
                if active and scene.focus and len(scene.lit) <= 3:
                    self._draw_direction(painter, line)
                if active or (few and self._spacing > self._width + 44):
                    labels.append((line, ref, float(values[i, j - 1])))
        return labels

    def _edge_point(self, node: _Node, towards: _Node) -> QPointF:
        middle, gap = node.box.center(), towards.box.center() - node.box.center()
        if self._circular or node.neuron is None:
            return middle + gap * (node.box.width() / 2 / math.hypot(gap.x(), gap.y()))
        return QPointF(node.box.right() if gap.x() > 0 else node.box.left(), middle.y())

    def _draw_direction(self, painter: QPainter, line: QLineF) -> None:
        """An arrow to show that δ flows back along the link."""
        if self._scene.shown.kind == "delta":
            below = QPointF(0, 1.7 * self._size)
            start, end = line.pointAt(0.75) + below, line.pointAt(0.2) + below
            draw_arrow(painter, start, end, self._theme.accent, self._size / 5)

    def _draw_node(self, painter: QPainter, layer: int, node: _Node) -> None:
        theme, size, box, neuron = self._theme, self._size, node.box, node.neuron
        radius = box.height() / 2 if self._circular or neuron is None else 9
        if neuron is None:
            draw_box(painter, box, theme.window, theme.muted, 1, radius)
            draw_text(painter, box, "1", font(size), theme.muted)
            return
        active, point = self._scene.focus == (layer, neuron.index), self._scene.point
        edge, width = (theme.accent, 3.5) if active else (theme.ink, 1.6)
        draw_box(painter, box, theme.card, edge, width, radius)
        ref = (
            ValueRef("neuron", point, layer - 1, j=neuron.index)
            if layer
            else ValueRef("term", point, j=neuron.index)
        )
        self.numbers.append((box, ref))
        upper, lower = (neuron.s, neuron.x) if layer == 0 else (f"s {neuron.s}", f"x {neuron.x}")
        if layer and not neuron.s:
            draw_text(painter, box, "?", font(size), theme.muted)
        else:
            self._draw_fitted(painter, box.translated(0, -0.66 * size), upper, False, theme.muted)
            self._draw_fitted(painter, box.translated(0, 0.66 * size), lower, True, theme.ink)
        if layer and self._scene.shape[layer] > self._max_rows:
            number = around(QPointF(box.left() - 2, box.top() + 2), 22, 15)
            draw_box(painter, number, theme.window, theme.line, radius=7)
            draw_text(painter, number, str(neuron.index + 1), font(12, digits=False), theme.ink)
        if neuron.delta:
            emphasized = active and self._scene.shown.kind == "delta"
            offset = 0.75 * size + (6 if self._circular else 0)
            pill = around(
                QPointF(box.center().x(), box.bottom() + offset), box.width() + 4, 1.5 * size
            )
            draw_box(
                painter, pill, theme.accent if emphasized else theme.accent_pale, radius=0.75 * size
            )
            self._draw_fitted(
                painter, pill, f"δ {neuron.delta}", True, theme.card if emphasized else theme.accent
            )
            self.numbers.append((pill, ref._replace(kind="delta")))

    def _draw_fitted(
        self, painter: QPainter, box: QRectF, text: str, bold: bool, color: str
    ) -> None:
        faces = [font(size, bold, digits=False) for size in range(self._size, 10, -1)]
        face = next((f for f in faces if text_width(text, f) <= box.width() - 6), faces[-1])
        draw_text(painter, box, elided(text, face, box.width() + 8), face, color)

    def _draw_omitted_count(self, painter: QPainter, layer: int) -> None:
        boxes = [node.box for node in self._columns[layer].values() if node.neuron]
        if boxes and (omitted := self._scene.shape[layer] - len(boxes)):
            at = QPointF(boxes[-1].center().x(), boxes[-1].bottom() + 1.5 * self._size + 14)
            draw_text(
                painter, around(at, 10, 10), f"and {omitted} more", font(12), self._theme.muted
            )

    def _draw_label(
        self, painter: QPainter, line: QLineF, ref: ValueRef, value: float, occupied: list[QRectF]
    ) -> None:
        theme, active = self._theme, ref[2:] in self._scene.lit
        text = self._scene.working.text(value)
        face = font(self._size - (self._size > 13), active, digits=False)
        boxes = [pill_box(line.pointAt(along), text, face) for along in _LABEL_POSITIONS]
        obstacles = [box for box in occupied if box.width() > 16]
        box = next((b for b in boxes if not any(b.intersects(other) for other in obstacles)), None)
        if box is None and not active:
            return
        box = box or boxes[0]
        edge, width = (theme.accent, 2.2) if active else (theme.line, 1)
        draw_box(painter, box, theme.card, edge, width)
        draw_text(painter, box, text, face, theme.ink)
        occupied.append(box)
        self.numbers.append((box, ref))

    def _draw_error(self, painter: QPainter) -> None:
        if text := self._scene.error:
            first = next(iter(self._columns[-1].values())).box
            active = self._scene.shown.kind == "error"
            face = font(self._size, active, digits=False)
            box = pill_box(QPointF(first.center().x(), first.top() - 1.4 * self._size), text, face)
            box.moveRight(min(box.right(), self._area.right() - 1))
            draw_box(painter, box, self._theme.card, self._theme.accent if active else "", 2.2)
            draw_text(painter, box, text, face, self._theme.ink)
            self.numbers.append((box, ValueRef("error", self._scene.point)))
