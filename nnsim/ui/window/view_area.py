"""The part of the window that holds the views, each on a card."""

import math

from PySide6.QtCore import QRect, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from nnsim.ui.files.file_actions import FileActions
from nnsim.ui.session.session import CARD_VIEWS, Session
from nnsim.ui.views.canvas.card import CanvasCard
from nnsim.ui.views.loss.card import LossCard
from nnsim.ui.views.weights.view import WeightsCard
from nnsim.ui.widgets.card import CAPTIONED_FRAME, Card
from nnsim.ui.window.arrangement import named_places, named_views, usual_places
from nnsim.ui.window.explanation_card import ExplanationCard
from nnsim.ui.window.tabs import chosen_tab, offered_tabs

_CANVAS_SHARE = 0.405
"""Of the screen, which a presented canvas has at least."""


class ViewArea(QWidget):
    def __init__(self, session: Session, files: FileActions) -> None:
        super().__init__()
        self._session, self._files = session, files
        self.tab_views: dict[str, QWidget] = {}
        """Each is made when it is first shown, and moves to whichever card shows it."""
        self.canvas_card, self.loss_card = CanvasCard(session), LossCard(session)
        self.explanations = ExplanationCard(session, files, self.tab_views)
        self.weights_card = WeightsCard(session)
        self.cards: list[Card] = [
            self.canvas_card,
            self.loss_card,
            self.explanations,
            self.weights_card,
        ]
        for card in self.cards:
            card.setParent(self)
        self._tab_cards = [self.explanations]
        """A stage may name several tabs. The further cards are made when one does."""
        self.shown: dict[str, Card] = {}
        """The cards on screen, by the names of their views."""
        self._named: list[str] = []
        self._arranged: object = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()
        # The screen's size, which the canvas goes by, may still be changing.
        QTimer.singleShot(0, self, self._place)

    def arrange(self) -> None:
        view_state, work = self._session.view, self._session.document.work
        if self._session.studies.running and work.study is None:
            return  # the study is being planned, and its views cannot be shown for a moment yet
        tab, offered = chosen_tab(work, view_state.tab).key, {t.key for t in offered_tabs(work)}
        fixed = {card.key: card for card in self.cards if card.key in CARD_VIEWS}

        def applies(name: str) -> bool:
            return fixed[name].applies() if name in fixed else name in offered

        named = named_views(view_state, tab, applies)
        names = named or [name for name in ("canvas", "loss", tab, "weights") if applies(name)]
        arranged = named, names, view_state.presenting, view_state.enlarged
        if arranged == self._arranged:
            return
        self._arranged, self._named = arranged, named
        tabs = [name for name in names if name not in fixed]
        holders = fixed | dict(zip(tabs, self._cards_for(len(tabs)), strict=True))
        self.shown = {name: holders[name] for name in names}
        for card in (*fixed.values(), *self._tab_cards):
            if card not in self.shown.values():
                if card.isAncestorOf(card.window().focusWidget()):
                    self.setFocus()  # else it would jump from the hidden view to some button
                card.hide()
        self._place()
        for name, holder in zip(tabs or [tab], self._tab_cards, strict=False):
            holder.show_tab(name)
        for card in self.shown.values():
            card.show_enlarged(bool(view_state.enlarged))
            card.show()

    def _cards_for(self, count: int) -> list[ExplanationCard]:
        while len(self._tab_cards) < count:
            card = ExplanationCard(self._session, self._files, self.tab_views)
            card.setParent(self)
            self._tab_cards.append(card)
        return self._tab_cards[:count]

    def _place(self) -> None:
        for name, box in self._places().items():
            self.shown[name].setGeometry(box)

    def _places(self) -> dict[str, QRect]:
        if self._named:
            return named_places(self.rect(), self._named, self._canvas_width())
        left = [name for name in self.shown if name in ("canvas", "loss")]
        right = [name for name in self.shown if name not in left]
        return usual_places(self.rect(), [left, right]) if self.shown else {}

    def _canvas_width(self) -> int:
        """The width of a card in which the canvas itself has its share of the screen."""
        if not self._session.view.presenting:
            return 0
        screen, height = self.window().size(), self.height() - CAPTIONED_FRAME.height()
        area = _CANVAS_SHARE * screen.width() * screen.height()
        return math.ceil(area / max(1, height)) + CAPTIONED_FRAME.width()
