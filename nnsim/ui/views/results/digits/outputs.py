"""One image as the model sees it, and a bar for each output."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.teaching.names import class_names
from nnsim.teaching.numbers import fixed
from nnsim.ui.plotting.painting import draw_box, draw_text, elided, text_width
from nnsim.ui.theme import colors, font
from nnsim.ui.views.results.digits.images import digit_image
from nnsim.ui.widgets.painted import PaintedWidget
from nnsim.viewmodels.tabs.digits import DigitPrediction, output_names, predict_digit

_LINE = 17


class OutputBars(PaintedWidget):
    def __init__(self) -> None:
        tip = "The 64 inputs x that the model is given, and its outputs h."
        super().__init__("Outputs", tip, expanding=True)
        self.answer: DigitPrediction | None = None
        self.names: list[str] = []
        self.reading = ""
        self._pixels: Floats | None = None

    def show_answer(self, run: Run, pixels: Floats | None) -> None:
        self._pixels, self.names = pixels, output_names(run)
        self.answer = None if pixels is None else predict_digit(run, pixels)
        self.reading = class_names(run)[self.answer.label] if self.answer else ""
        self.setAccessibleDescription(f"Read as {self.reading}." if self.answer else "No image.")
        self.update()

    def draw(self, painter: QPainter) -> None:
        theme, side = colors(), min(self.height() * 0.5, self.width() * 0.22)
        image_box = QRectF(1, 1, side, side)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        if self._pixels is not None:
            painter.drawImage(image_box, digit_image(self._pixels))
        draw_box(painter, image_box, edge=theme.line, radius=0)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = QRectF(1, side + 4, side, _LINE)
        draw_text(painter, line, "is read as", font(12, digits=False), theme.muted)
        rest = QRectF(1, line.bottom(), side, self.height() - line.bottom())
        size = min(rest.height() * 0.8, 1.4 * side / max(2, len(self.reading)))
        face = font(max(12, int(size)), bold=True, digits=False)
        draw_text(painter, rest, elided(self.reading or "?", face, side), face, theme.ink)
        self._draw_bars(painter, QRectF(side + 12, 0, self.width() - side - 12, self.height()))

    def _draw_bars(self, painter: QPainter, area: QRectF) -> None:
        theme, answer, count = colors(), self.answer, len(self.names)
        pitch = min(area.width() / max(1, count), 90)
        left = area.center().x() - pitch * count / 2
        for i, name in enumerate(self.names):
            slot = QRectF(left + i * pitch, _LINE, pitch, area.height() - 2 * _LINE - 2)
            track = slot.adjusted(pitch * 0.14, 0, -pitch * 0.14, 0)
            draw_box(painter, track, theme.window, radius=3)
            best = answer is not None and (count == 1 or i == answer.label)
            color, face = theme.ink if best else theme.muted, font(12, bold=best)
            below = QRectF(slot.left(), slot.bottom() + 2, pitch, _LINE)
            draw_text(painter, below, elided(name, face, pitch), face, color)
            if answer is None:
                continue
            track.setTop(track.bottom() - track.height() * float(answer.shares[i]))
            draw_box(painter, track, theme.accent if best else theme.positive, radius=3)
            value = fixed(float(answer.outputs[i]))
            if best or text_width(value, face) < pitch - 4:
                draw_text(painter, QRectF(slot.left(), 0, pitch, _LINE), value, face, color)
