"""A white card with a header. Any card can fill the window."""

from PySide6.QtCore import QMargins, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import IconButton, Part, column, set_accessible

_MARGINS = QMargins(10, 7, 8, 5)
_CAPTION_HEIGHT = 20
_SEPARATOR = " · "

CAPTIONED_FRAME = QSize(20, 40)
"""What a card takes from the size of its view, while presenting."""


class Caption(QWidget):
    """A title, and after it as many readings as fit."""

    def __init__(self) -> None:
        super().__init__()
        set_accessible(self, "Caption")
        self.setFixedHeight(_CAPTION_HEIGHT)
        self._parts = [""]

    def show_text(self, text: str) -> None:
        if (parts := text.split(_SEPARATOR)) != self._parts:
            self._parts = parts
            self.update()

    def visible_parts(self) -> list[str]:
        title, *readings = self._parts
        metrics = QFontMetricsF(font(14, bold=True, digits=False))
        room = self.width() - metrics.horizontalAdvance(title) - 12
        while readings and QFontMetricsF(font(13)).horizontalAdvance(_joined(readings)) > room:
            readings.pop()
        return [metrics.elidedText(title, Qt.TextElideMode.ElideRight, self.width()), *readings]

    def paintEvent(self, event: QPaintEvent) -> None:
        (title, *readings), align = self.visible_parts(), Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.setPen(QColor(colors().ink))
            painter.setFont(font(14, bold=True, digits=False))
            painter.drawText(QRectF(self.rect()), align.AlignVCenter | align.AlignLeft, title)
            painter.setFont(font(13))
            painter.drawText(
                QRectF(self.rect()).adjusted(0, 0, -2, 0),
                align.AlignVCenter | align.AlignRight,
                _joined(readings),
            )


def _joined(readings: list[str]) -> str:
    return _SEPARATOR.join(readings)


class Card(QFrame):
    def __init__(self, session: Session, key: str, name: str) -> None:
        super().__init__()
        self.session, self.key = session, key
        set_accessible(self, name, variant="card")
        tip = "Let this view fill the window, or go back (Esc)."
        self.enlarge = IconButton("enlarge", f"Enlarge {name}", tip, side=24)
        self.enlarge.clicked.connect(self.toggle_enlarged)
        self.caption_line = Caption()
        """It takes the header's place while presenting."""

    def applies(self) -> bool:
        """A card with nothing to show gives its room to the others."""
        return True

    def caption(self) -> str:
        """A title, and then any readings, the most important first, with “ · ” between them."""
        return self.accessibleName()

    def toggle_enlarged(self) -> None:
        self.session.set_view(enlarged="" if self.session.view.enlarged == self.key else self.key)

    def arrange(self, header: list[Part], *body: Part) -> None:
        self.header = ControlRow(self.session, *header, self.enlarge)
        layout = column(self.header, self.caption_line, *body, gap=3)
        layout.setContentsMargins(_MARGINS)
        self.setLayout(layout)
        self.caption_line.hide()
        ViewUpdater(self, self.session, self.refresh_caption, interval=0.1)

    def hasHeightForWidth(self) -> bool:
        return False  # else a wrapped label would claim room from the card below

    def show_enlarged(self, enlarged: bool) -> None:
        self.enlarge.show_picture("shrink" if enlarged else "enlarge")

    def refresh_caption(self) -> None:
        # A stage's words quote the caption, and the cards that have those numbers may be hidden.
        shown = self.session.view.presenting or bool(self.session.view.views)
        self.caption_line.setVisible(shown)
        if shown:
            self.caption_line.show_text(self.caption())
