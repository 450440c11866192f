"""Part of a picture that is drawn once, and that each frame then copies."""

from collections.abc import Callable

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QPainter, QPixmap

from nnsim.ui.plotting.painting import is_vector, magnification
from nnsim.ui.theme import colors


class PixmapCache:
    def __init__(self) -> None:
        self._pixmap = QPixmap()
        self._key: tuple[object, ...] = ()

    def invalidate(self) -> None:
        self._key = ()

    def add(self, draw: Callable[[QPainter], None]) -> None:
        """Draws on top of the cached pixmap, if there is one."""
        if self._key:
            with QPainter(self._pixmap) as cache_painter:
                cache_painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw(cache_painter)

    def draw(
        self, painter: QPainter, size: QSizeF, draw: Callable[[QPainter], None], *key: object
    ) -> None:
        """`draw` is called again when the size, the theme or the `key` changes."""
        if is_vector(painter):
            draw(painter)
            return
        ratio = magnification(painter)
        full_key = size, ratio, colors(), *key
        if full_key != self._key:
            self._key = full_key
            self._pixmap = QPixmap((size * ratio + QSizeF(0.49, 0.49)).toSize())
            self._pixmap.setDevicePixelRatio(ratio)
            self._pixmap.fill(Qt.GlobalColor.transparent)
            self.add(draw)
        # Pixel for pixel: at the slightest mismatch of scale Qt would resample the whole pixmap.
        painter.save()
        transform = painter.deviceTransform()
        painter.scale(ratio / transform.m11(), ratio / transform.m22())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawPixmap(0, 0, self._pixmap)
        painter.restore()
