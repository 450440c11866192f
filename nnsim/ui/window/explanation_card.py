"""The card on the right, with a tab for each way of explaining the run that applies."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from nnsim.teaching.numbers import counted
from nnsim.ui.files.file_actions import FileActions
from nnsim.ui.plotting.painting import text_width
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import font
from nnsim.ui.widgets.card import Card
from nnsim.ui.widgets.controls import Segment, Segments, button, label, set_accessible
from nnsim.ui.window.tabs import TABS, Tab, chosen_tab, offered_tabs
from nnsim.viewmodels.panels.captions import run_caption

_MAX_IN_THE_ROW = 4


class ExplanationCard(Card):
    def __init__(self, session: Session, files: FileActions, views: dict[str, QWidget]) -> None:
        """`views` is shared by all such cards, so that each tab has one view."""
        super().__init__(session, "explanation", "Explanation")
        self._files, self._stack = files, QStackedWidget()
        self.tabs = Segments("Explanation")
        self.more = button("More", "More ways to look at this model.", variant="flat")
        self.more.setStyleSheet("padding-right: 16px")
        self._menu, self._overflow = QMenu(self), list[Tab]()
        self._menu.aboutToShow.connect(self._fill_menu)
        self.more.setMenu(self._menu)
        self.size_note = set_accessible(
            label(variant="muted"), "Size", "The weights w, biases included."
        )
        self._shown = ""
        self.views = views
        self.arrange([self.tabs, self.more, None, self.size_note], self._stack)
        self.tabs.chosen.connect(self._choose)
        ViewUpdater(self, session, self._refresh, interval=1.0)

    @property
    def view(self) -> QWidget:
        return self.views[self._shown]

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # not in the middle of a layout

    def show_tab(self, key: str) -> None:
        offered = offered_tabs(self.session.document.work)
        # Automation can always find the network by its name.
        for tab in offered:
            if tab.key in (key, "network") and tab.key not in self.views:
                view = self.views[tab.key] = tab.make(self.session, self._files)
                view.setObjectName(tab.key)
                self._stack.addWidget(view)
        self._shown = key
        if self._stack.indexOf(self.view) < 0:
            self._stack.addWidget(self.view)
        self._stack.setCurrentWidget(self.view)
        self.view.show()  # it may have been hidden on another card
        self._refresh()
        self.refresh_caption()

    def caption(self) -> str:
        if self._shown == "compare" and self.session.rival:
            return run_caption(self.session.rival, self.session.document.work.revealed)
        if own := getattr(self.views.get(self._shown), "caption", None):
            return str(own())
        return next((tab.title for tab in TABS if tab.key == self._shown), "")

    def toggle_enlarged(self) -> None:
        self.session.set_view(tab=self._shown)
        super().toggle_enlarged()

    def _choose(self, key: str) -> None:
        """Of several cards, the one that was clicked shows the tab."""
        if self._shown in self.session.view.views:
            self.session.set_view(tab=self._shown)
        self.session.show_tab(key)

    def _refresh(self) -> None:
        session = self.session
        offered = offered_tabs(session.document.work)
        shown = chosen_tab(session.document.work, self._shown)
        in_row = offered[: max(_MAX_IN_THE_ROW, self.width() // 135)]
        if shown not in in_row:
            in_row[-1] = shown
        while len(in_row) > 1 and _width_of(in_row) > self.width() - 120:
            in_row.remove(next(tab for tab in reversed(in_row) if tab is not shown))
        self._overflow = [tab for tab in offered if tab not in in_row]
        self.more.setVisible(bool(self._overflow))
        self.tabs.offer([Segment(tab.key, tab.title, tab.tip) for tab in in_row])
        self.tabs.show_choice(shown.key)
        sized = session.rival if shown.needs_rival and session.rival else session.run
        self.size_note.setText(counted(sized.problem.parameter_count, "weight"))
        spare = self.width() - 120 - _width_of(in_row)
        self.size_note.setVisible(spare > self.size_note.sizeHint().width())

    def _fill_menu(self) -> None:
        self._menu.clear()
        for tab in self._overflow:
            self._menu.addAction(tab.title, partial(self._choose, tab.key))


def _width_of(tabs: list[Tab]) -> float:
    return sum(text_width(tab.title, font(12, bold=True, digits=False)) + 17 for tab in tabs)
