"""A view's own row of controls, which gives up its room while presenting."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import Part, row, set_accessible


class ControlRow(QWidget):
    """While presenting it floats over the view, and only when the pointer moves, so nothing jumps.

    Hide its parts, and not the row. Whatever the class needs to read belongs in the view itself.
    """

    def __init__(self, session: Session, *parts: Part, gap: int = 6) -> None:
        super().__init__()
        self._session = session
        self._docked = self._pinned = False
        self.bar = set_accessible(QFrame(), "", variant="floating")
        self.bar.setProperty("floats", True)
        self.bar.setLayout(row(*parts, gap=gap))
        self._row = row(self.bar)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        session.changed.connect(self._follow)

    def set_docked(self, docked: bool) -> None:
        """A docked row keeps its room while presenting."""
        if docked != self._docked:
            self._docked = docked
            self._follow()

    def pin(self, pinned: bool) -> None:
        """A pinned row shows although the pointer rests."""
        self._pinned = pinned
        self._follow()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Move, QEvent.Type.Resize):
            self._follow()
        elif event.type() == QEvent.Type.Hide and self.bar.parent() is not self:
            self.bar.hide()
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._follow()  # a part of the floating bar was shown or hidden
        return False

    def _follow(self) -> None:
        view_state, parent = self._session.view, self.parentWidget()
        floats = view_state.presenting and not self._docked
        floated = self.bar.parent() is not self
        if parent is None or not (floats or floated):
            return
        if not floats:
            self.bar.removeEventFilter(self)
            self._row.addWidget(self.bar)
            self.bar.show()
            return
        if not floated:
            self.bar.setParent(parent)
            self.bar.installEventFilter(self)
        height = self.bar.sizeHint().height()
        self.bar.setGeometry(
            self.x(), min(self.y(), parent.height() - height), self.width(), height
        )
        self.bar.setVisible((view_state.pointing or self._pinned) and self.isVisible())
        self.bar.raise_()
