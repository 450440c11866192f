"""Part of a picture that is drawn once, and that each frame then copies."""

from collections.abc import Callable

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QPainter, QPixmap

from nnsim.ui.plotting.painting import is_vector, magnification
from nnsim.ui.theme import colors


class PixmapCache:
    def __init__(self) -> None:
        self._picture = QPixmap()
        self._shown: tuple[object, ...] = ()

    def forget(self) -> None:
        self._shown = ()

    def add(self, draw: Callable[[QPainter], None]) -> None:
        """Draws on top of what the sheet holds."""
        if self._shown:
            with QPainter(self._picture) as own:
                own.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw(own)

    def draw(
        self, painter: QPainter, size: QSizeF, draw: Callable[[QPainter], None], *key: object
    ) -> None:
        """`draw` is called again when the size, the theme or the `key` changes."""
        if is_vector(painter):
            draw(painter)
            return
        ratio = magnification(painter)
        shown = size, ratio, colors(), *key
        if shown != self._shown:
            self._shown = shown
            self._picture = QPixmap((size * ratio + QSizeF(0.49, 0.49)).toSize())
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(Qt.GlobalColor.transparent)
            self.add(draw)
        # Pixel for pixel: at the slightest mismatch of scale Qt would resample the whole sheet.
        painter.save()
        exact = painter.deviceTransform()
        painter.scale(ratio / exact.m11(), ratio / exact.m22())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawPixmap(0, 0, self._picture)
        painter.restore()
