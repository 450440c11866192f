"""An autoencoder's points, each with its code and with what the network rebuilds from that."""

import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.weights import shape_name
from nnsim.teaching.numbers import fixed, significant
from nnsim.ui.plotting.painting import RIGHT, draw_box, draw_paragraph, draw_text, text_width
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import button, column
from nnsim.ui.widgets.counted_picker import CountedPicker
from nnsim.ui.widgets.painted import PaintedWidget
from nnsim.viewmodels.tabs.digits import are_digits
from nnsim.viewmodels.tabs.handwriting import SIDE
from nnsim.viewmodels.tabs.reconstructions import LayerValues, Reconstructions, reconstructions

_MAX_POINTS, _MAX_SHOWN_VALUES = 10, 64
_TITLE_HEIGHT, _TITLE_WIDTH, _ARROW_WIDTH, _GAP = 20, 58, 22, 6


class ReconstructionsView(PaintedWidget):
    def __init__(self, session: Session) -> None:
        tip = "A stronger shade is a larger value. The code is the narrowest hidden layer's x."
        super().__init__("Reconstructions", tip)
        self._session, self.sets = session, CountedPicker(session)
        self.more = button("Other points", "Show the next points.", self._turn_page, "flat")
        self._controls = ControlRow(session, self.sets, None, self.more)
        self.setLayout(column(self._controls, None))
        self.shown: Reconstructions | None = None
        self._images = False
        ViewUpdater(self, session, self._refresh, interval=0.1)

    def caption(self) -> str:
        run = self._session.run
        name = self.sets.choice(run)[0]
        score = {"training": run.scores.training, "held-out": run.scores.held_out}.get(name)
        parts = [f"Network {shape_name(run.problem.shape)}", f"epoch {run.state.epoch:,}"]
        return " · ".join(parts + ([f"{name} loss {significant(score.loss)}"] if score else []))

    def _turn_page(self) -> None:
        """The points begin at the selected one."""
        if self.shown and len(ids := self.sets.choice(self._session.run)[1].ids):
            last = self.shown.ids[: self._capacity()][-1]
            self._session.set_view(selection=(int(ids[(ids.searchsorted(last) + 1) % len(ids)]),))

    def _refresh(self) -> None:
        run, work = self._session.run, self._session.document.work
        self.sets.refresh(run)
        name, sample = self.sets.choice(run)
        points = work.shown_test if name == "test" else run.points
        self.more.setVisible(len(sample) > _MAX_POINTS)
        self.shown, self._images = None, are_digits(run.points)
        if points is not None and len(sample) and run.points.are_own_targets:
            x = points.x[points.ids.searchsorted(ids := self._page(sample.ids))]
            self.shown = reconstructions(run, ids, x)
        self.update()

    def _page(self, ids: Ints) -> Ints:
        selection = self._session.view.selection
        first = ids.searchsorted(selection[-1]) if selection and len(ids) > _MAX_POINTS else 0
        return np.roll(ids, -int(first))[:_MAX_POINTS]

    def _room(self) -> QRectF:
        top = self._controls.height() + 2 if self._controls.isVisible() else 0
        return QRectF(self.rect()).adjusted(1, top, -1, -1)

    def _capacity(self) -> int:
        room = self._room()
        if self._images:
            return max(1, int((room.width() - _TITLE_WIDTH) // (self._image_side() + _GAP)))
        return max(1, int((room.height() - _TITLE_HEIGHT) // 12))

    def _image_side(self) -> float:
        room = self._room()
        across = (room.width() - _TITLE_WIDTH) / _MAX_POINTS - _GAP
        return max(8.0, min(max(across, 84), (room.height() - 2 * _GAP) / 3))

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        if self.shown is None:
            draw_paragraph(painter, self._room(), "There are no points to rebuild.")
        elif self._images:
            self._draw_images(
                painter, self.shown.layers, min(len(self.shown.ids), self._capacity())
            )
        else:
            self._draw_tables(
                painter, self.shown.layers, min(len(self.shown.ids), self._capacity())
            )

    def _draw_images(self, painter: QPainter, layers: list[LayerValues], count: int) -> None:
        """A column for each point, with its code between its two images."""
        room, side = self._room(), self._image_side()
        left = room.center().x() - (count * (side + _GAP) - _TITLE_WIDTH) / 2
        pitch = min(room.height() / len(layers), 1.25 * side)
        top = room.center().y() - pitch * len(layers) / 2
        for row, layer in enumerate(layers):
            box = QRectF(left, top + pitch * row + (pitch - side) / 2, side, side)
            title = QRectF(left - _TITLE_WIDTH, box.top(), _TITLE_WIDTH - _GAP, side)
            draw_text(painter, title, layer.title, font(14, bold=True), colors().ink, RIGHT)
            for shades in layer.shades[:count]:
                if layer.title == "Code":
                    _draw_code(painter, box, shades[:_MAX_SHOWN_VALUES])
                else:
                    _draw_cells(painter, box, shades.reshape(SIDE, SIDE), colors().ink)
                box.translate(side + _GAP, 0)

    def _draw_tables(self, painter: QPainter, layers: list[LayerValues], count: int) -> None:
        """A row for each point, which runs from its input through its code to its output."""
        room, theme = self._room(), colors()
        widths = [min(layer.values.shape[1], _MAX_SHOWN_VALUES) for layer in layers]
        cell = min((room.width() - _ARROW_WIDTH * (len(layers) - 1)) / sum(widths), 64)
        height = min((room.height() - _TITLE_HEIGHT) / count, 44)
        left = room.center().x() - (cell * sum(widths) + _ARROW_WIDTH * (len(layers) - 1)) / 2
        top = room.center().y() - (height * count - _TITLE_HEIGHT) / 2
        for layer, width in zip(layers, widths, strict=True):
            box = QRectF(left, top, cell * width, height * count)
            above = QRectF(left, top - _TITLE_HEIGHT, box.width(), _TITLE_HEIGHT - 2)
            draw_text(painter, above, layer.title, font(14, bold=True), theme.ink)
            color = theme.accent if layer.title == "Code" else theme.ink
            _draw_cells(painter, box, layer.shades[:count, :width], color)
            _draw_numbers(painter, box, layer, count, width)
            left = box.right() + _ARROW_WIDTH
            if layer is not layers[-1]:
                arrow = QRectF(box.right(), top, _ARROW_WIDTH, box.height())
                draw_text(painter, arrow, "→", font(16, bold=True), theme.muted)


def _draw_cells(painter: QPainter, box: QRectF, shades: Floats, color: str) -> None:
    blank, full = (np.array(QColor(each).getRgb()) for each in (colors().card, color))
    pixels = (blank + (full - blank) * shades[..., None]).round().astype(np.uint8, order="C")
    rows, columns = shades.shape
    painter.drawImage(box, QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888))
    draw_box(painter, box, edge=colors().muted, radius=0)


def _draw_code(painter: QPainter, box: QRectF, shades: Floats) -> None:
    across = math.ceil(math.sqrt(len(shades)))
    down, cell = math.ceil(len(shades) / across), min(box.width() / across, box.width() / 3)
    left, top = box.center().x() - cell * across / 2, box.center().y() - cell * down / 2
    for index, shade in enumerate(shades):
        place = QRectF(left + cell * (index % across), top + cell * (index // across), cell, cell)
        _draw_cells(painter, place, np.array([[shade]]), colors().accent)


def _draw_numbers(
    painter: QPainter, box: QRectF, layer: LayerValues, rows: int, columns: int
) -> None:
    """With as many decimals as fit. Cells too small for a number keep only their shade."""
    width, height = box.width() / columns, box.height() / rows
    values, face = layer.values[:rows, :columns], font(14 if min(width, height) > 34 else 12)
    for decimals in (0,) if (values == values.round()).all() else (2, 1):
        texts = [fixed(value, decimals) for value in values.flat]
        if height >= 14 and max(text_width(text, face) for text in texts) < width - 2:
            break
    else:
        return
    for index, text in enumerate(texts):
        i, j = divmod(index, columns)
        cell = QRectF(box.left() + j * width, box.top() + i * height, width, height)
        dark = layer.shades[i, j] > (0.7 if layer.title == "Code" else 0.55)
        draw_text(painter, cell, text, face, colors().card if dark else colors().ink)
