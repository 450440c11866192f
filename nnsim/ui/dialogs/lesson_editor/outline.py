"""The list of a lesson's stages, each with its presses under it."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QFont
from PySide6.QtWidgets import QListWidget

from nnsim.teaching.lessons.authoring.draft import LessonDraft
from nnsim.teaching.lessons.authoring.kinds import summary_of
from nnsim.ui.theme import colors
from nnsim.ui.widgets.controls import set_accessible


class Outline(QListWidget):
    chosen = Signal(int, int)
    """The stage's index, and the press, where 0 is the stage's start."""

    def __init__(self) -> None:
        super().__init__()
        tip = "The stages and their presses, in the order of teaching. ! marks a problem."
        set_accessible(self, "Stages and presses", tip, "field")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._places: list[tuple[int, int]] = []
        self.currentRowChanged.connect(self._on_row)

    def show_draft(self, draft: LessonDraft, has_fault: Callable[[int, int], bool]) -> None:
        rows = {}
        for index, stage in enumerate(draft.stages):
            rows[index, 0] = stage.title
            for press, action in enumerate(stage.actions, start=1):
                rows[index, press] = summary_of(action)
        self._places, bold = list(rows), self.font()
        bold.setWeight(QFont.Weight.DemiBold)
        with QSignalBlocker(self):
            while self.count() > len(rows):
                self.takeItem(self.count() - 1)
            self.addItems([""] * (len(rows) - self.count()))
            for at, ((index, press), text) in enumerate(rows.items()):
                item, faulty = self.item(at), has_fault(index, press)
                item.setText("    " * bool(press) + "! " * faulty + text)
                item.setFont(self.font() if press else bold)
                item.setForeground(QColor(colors().bad) if faulty else QBrush())
            if rows:
                self.setCurrentRow(self._places.index((draft.index, draft.press)))

    def _on_row(self, at: int) -> None:
        if at >= 0:
            self.chosen.emit(*self._places[at])
