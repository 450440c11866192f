"""One image as the model sees it, and a bar for each output."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.teaching.names import class_names
from nnsim.teaching.numbers import fixed
from nnsim.ui.plotting.painting import around, draw_box, draw_text, elided, text_width
from nnsim.ui.theme import colors, font
from nnsim.ui.views.results.digits.images import digit_image
from nnsim.ui.widgets.painted import PaintedWidget
from nnsim.viewmodels.canvas.predictions import outputs_at
from nnsim.viewmodels.tabs.digits import (
    DigitPrediction,
    ink_scale,
    output_names,
    predict_digit,
)

_LINE = 17


class OutputBars(PaintedWidget):
    def __init__(self) -> None:
        tip = "The 64 inputs x that the model is given, and its outputs h."
        super().__init__("Outputs", tip, expanding=True)
        self.answer: DigitPrediction | None = None
        self.names: list[str] = []
        self.reading = ""
        self.reconstruction: Floats | None = None
        self._pixels: Floats | None = None
        self._with_image, self._gives_images, self._ink = True, False, 1.0

    def show_answer(self, run: Run, pixels: Floats | None, with_image: bool = True) -> None:
        self._pixels, self._with_image, self._ink = pixels, with_image, ink_scale(run.points)
        self._gives_images, self.answer, self.reconstruction = (
            run.points.are_own_targets,
            None,
            None,
        )
        self.names = [] if self._gives_images else output_names(run)
        if pixels is not None and self._gives_images:
            self.reconstruction = np.nan_to_num(outputs_at(run, pixels[None])[0])
        elif pixels is not None:
            self.answer = predict_digit(run, pixels)
        self.reading = class_names(run)[self.answer.label] if self.answer else ""
        self.setAccessibleDescription(f"Read as {self.reading}." if self.answer else "No reading.")
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self._gives_images:
            self._draw_reconstruction(painter)
            return
        # A lone bar leaves more room for the image.
        share = 0.22 if len(self.names) > 2 else 0.5
        theme, side = colors(), min(self.height() * 0.55, self.width() * share)
        side = max(side, min(60, self.width() * share)) if not self._with_image else side
        top = max(1.0, (self.height() - _LINE - side * (0.6 + self._with_image)) / 2 - 2)
        if self._with_image:
            _draw_image(painter, QRectF(1, top, side, side), self._pixels, self._ink)
            top += side + 3
        line = QRectF(1, top, side, _LINE)
        draw_text(
            painter, line, "is read as", font(12 + 2 * (side > 90), digits=False), theme.muted
        )
        rest = QRectF(1, line.bottom(), side, min(0.6 * side, self.height() - line.bottom()))
        size = min(rest.height() * 0.8, 1.4 * side / max(2, len(self.reading)))
        face = font(max(12, int(size)), bold=True, digits=False)
        draw_text(painter, rest, elided(self.reading or "?", face, side), face, theme.ink)
        self._draw_bars(painter, QRectF(side + 12, 0, self.width() - side - 20, self.height()))

    def _draw_reconstruction(self, painter: QPainter) -> None:
        images = [("the input", self._pixels)] * self._with_image
        images.append(("the output", self.reconstruction))
        pitch = self.width() / len(images)
        side = min(pitch - 8, self.height() - _LINE - 3)
        for index, (name, pixels) in enumerate(images):
            middle = QPointF((index + 0.5) * pitch, (self.height() - _LINE) / 2)
            _draw_image(painter, around(middle, side, side), pixels, self._ink)
            below = around(middle + QPointF(0, (side + _LINE) / 2 + 1), pitch, _LINE)
            draw_text(painter, below, name, font(13, digits=False), colors().ink)

    def _draw_bars(self, painter: QPainter, area: QRectF) -> None:
        theme, answer, count = colors(), self.answer, len(self.names)
        pitch = min(area.width() / max(1, count), 90)
        left = area.center().x() - pitch * count / 2
        for i, name in enumerate(self.names):
            slot = QRectF(left + i * pitch, _LINE, pitch, area.height() - 2 * _LINE - 2)
            track = slot.adjusted(pitch * 0.14, 0, -pitch * 0.14, 0)
            draw_box(painter, track, theme.window, radius=3)
            best = answer is not None and (count == 1 or i == answer.label)
            color, face = theme.ink if best else theme.muted, font(15 if pitch > 42 else 12, best)
            below = QRectF(slot.left(), slot.bottom() + 2, pitch, _LINE)
            draw_text(painter, below, elided(name, face, pitch), face, color)
            if answer is None:
                continue
            track.setTop(track.bottom() - track.height() * float(answer.shares[i]))
            draw_box(painter, track, theme.accent if best else theme.positive, radius=3)
            value = fixed(float(answer.outputs[i]))
            if best or text_width(value, face) < pitch - 4:
                draw_text(painter, QRectF(slot.left(), 0, pitch, _LINE), value, face, color)


def _draw_image(painter: QPainter, box: QRectF, pixels: Floats | None, ink: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    if pixels is not None:
        painter.drawImage(box, digit_image(pixels * ink))
    draw_box(painter, box, edge=colors().line, radius=0)
