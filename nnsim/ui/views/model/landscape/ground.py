"""The landscape's ground, seen from above."""

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QImage, QPainter

from nnsim.learning.arrays import Floats
from nnsim.ui.plotting import painting
from nnsim.ui.plotting.pixmap_cache import PixmapCache
from nnsim.ui.plotting.plot import Scale
from nnsim.ui.plotting.plot_items import DrawnInPixels
from nnsim.ui.theme import colors, faded
from nnsim.viewmodels.tabs.landscape import Landscape

STRENGTH = 0.55


class GroundItem(DrawnInPixels):
    """Heights and contours. They stand still while the paths move, so frames copy a pixmap."""

    def __init__(self) -> None:
        super().__init__()
        self._cache, self._heights, self._contours = PixmapCache(), QImage(), list[Floats]()

    def show_landscape(self, landscape: Landscape) -> None:
        pixels = painting.signed_pixels(landscape.heights(), STRENGTH)
        self._heights, self._contours = painting.to_image(pixels[::-1]), landscape.contours()
        self._cache.invalidate()

    def draw(self, painter: QPainter, scale: Scale) -> None:
        def draw_afresh(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(scale.area, self._heights)
            painter.setPen(painting.pen(faded(colors().ink, 0.3)))
            for line in self._contours:
                painter.drawPolyline(painting.polyline(*scale.pixels(*line.T)))

        self._cache.draw(painter, QSizeF(scale.width, scale.height), draw_afresh, scale)
