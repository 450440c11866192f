"""The base of the views that are drawn with a `QPainter` rather than plotted."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnsim.ui.widgets.controls import set_accessible


class PaintedWidget(QWidget):
    def __init__(self, name: str, tip: str = "", expanding: bool = False) -> None:
        """An `expanding` one takes whatever room its layout has left."""
        super().__init__()
        set_accessible(self, name, tip)
        if expanding:
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError
