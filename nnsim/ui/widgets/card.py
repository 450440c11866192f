"""A white card with a header. Any card can fill the window."""

from PySide6.QtWidgets import QFrame

from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import IconButton, Part, column, row, set_accessible


class Card(QFrame):
    def __init__(self, session: Session, key: str, name: str) -> None:
        super().__init__()
        self.session, self.key = session, key
        set_accessible(self, name, variant="card")
        tip = "Let this view fill the window, or go back (Esc)."
        self.enlarge = IconButton("enlarge", f"Enlarge {name}", tip, side=24)
        self.enlarge.clicked.connect(self.toggle_enlarged)

    def toggle_enlarged(self) -> None:
        self.session.set_view(enlarged="" if self.session.view.enlarged == self.key else self.key)

    def arrange(self, header: list[Part], *body: Part) -> None:
        layout = column(row(*header, self.enlarge), *body, gap=3)
        layout.setContentsMargins(10, 7, 8, 5)
        self.setLayout(layout)

    def hasHeightForWidth(self) -> bool:
        return False  # else a wrapped label would claim room from the card below

    def show_enlarged(self, enlarged: bool) -> None:
        self.enlarge.show_picture("shrink" if enlarged else "enlarge")
