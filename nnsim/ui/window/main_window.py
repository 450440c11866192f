"""The window's layout."""

from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QScrollArea, QSizePolicy, QWidget

from nnsim.teaching.lessons.schema import Lesson
from nnsim.ui.dialogs.lesson_editor.editor import LessonEditor
from nnsim.ui.files.closing import may_close
from nnsim.ui.files.file_actions import FileActions, dropped_file
from nnsim.ui.files.recovery import Recovery
from nnsim.ui.panels.data import DataPanel
from nnsim.ui.panels.lesson import LessonPanel
from nnsim.ui.panels.settings import SettingsPanel
from nnsim.ui.panels.status_line import StatusLine
from nnsim.ui.panels.top_bar import TopBar
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.session.session import Session
from nnsim.ui.views.canvas.card import CanvasCard
from nnsim.ui.views.loss.card import LossCard
from nnsim.ui.views.weights.view import WeightsCard
from nnsim.ui.widgets.card import Card
from nnsim.ui.widgets.controls import as_widget, column, row, set_accessible
from nnsim.ui.widgets.magnifier import Magnifier
from nnsim.ui.window.explanation_card import ExplanationCard

_GAP = 8
_SIDE, _SIDE_WITH_LESSON = 234, 296


class MainWindow(QMainWindow):
    def __init__(self, session: Session, preferences: QSettings, recovery: Path | None) -> None:
        super().__init__()
        self.recovery = Recovery(session, recovery, self) if recovery else None
        self.session, self.preferences, self.lesson_player = (
            session,
            preferences,
            LessonPlayer(session),
        )
        self.files = FileActions(session, self, preferences, self.lesson_player.open)
        self.top_bar, self.status = TopBar(session), StatusLine(session)
        self.lesson_panel = LessonPanel(session, self.lesson_player)
        self.data, self.settings = DataPanel(session), SettingsPanel(session)
        self.canvas_card, self.loss_card = CanvasCard(session), LossCard(session)
        self.explanations, self.weights_card = (
            ExplanationCard(session, self.files),
            WeightsCard(session),
        )
        self.cards: list[Card] = [
            self.canvas_card,
            self.loss_card,
            self.explanations,
            self.weights_card,
        ]
        self._arranged: tuple[object, ...] = ()
        self._panels = column(self.lesson_panel, self.data, self.settings, None, gap=9)
        self._side = self._side_panel()
        self._columns = [_stacked(*self.cards[:2]), _stacked(*self.cards[2:])]
        body = row(self._side, *self._columns, gap=_GAP)
        body.setContentsMargins(_GAP, _GAP, _GAP, 0)
        content = set_accessible(
            as_widget(column(self.top_bar, body, self.status, gap=0)), "nnsim", variant="ground"
        )
        self.magnifier = Magnifier(content)
        self.setCentralWidget(self.magnifier)
        self.setAcceptDrops(True)
        self.setMinimumSize(1000, 600)
        self.data.import_requested.connect(self.files.choose_and_import)
        for follow in (self._arrange, self._show_title):
            session.changed.connect(follow)
            follow()
        self.canvas_card.canvas.setFocus()

    @cached_property
    def lesson_editor(self) -> LessonEditor:
        return LessonEditor(self.session, self.lesson_player, self.files, self)

    @property
    def _existing_editor(self) -> LessonEditor | None:
        return vars(self).get("lesson_editor")

    @property
    def unsaved_lesson(self) -> Lesson | None:
        editor = self._existing_editor
        return editor.lesson if editor and editor.modified else None

    def resume_lesson(self, lesson: Lesson) -> bool:
        return self.lesson_editor.resume(lesson)

    def figure(self, name: str) -> QWidget:
        """The window's content, or a card's picture without its header."""
        figures: dict[str, QWidget] = {
            "window": self.magnifier.content,
            "canvas": self.canvas_card.canvas,
            "loss": self.loss_card.shown,
            "explanation": self.explanations.view,
            "weights": self.weights_card.view,
        }
        return figures[name]

    def _arrange(self) -> None:
        view_state, teaching = self.session.view, self.lesson_player.lesson is not None
        arranged = view_state.enlarged, view_state.presenting, view_state.controls, teaching
        if arranged == self._arranged:
            return
        self._arranged = arranged
        shown = next((card for card in self.cards if card.key == view_state.enlarged), None)
        self.magnifier.content.setFocus()  # else it would jump from a hidden view to some button
        self._side.setVisible(teaching or not (shown or view_state.presenting))
        self._side.setFixedWidth(_SIDE_WITH_LESSON if teaching else _SIDE)
        self.lesson_panel.setVisible(teaching)
        self._panels.setStretch(0, 100)
        everything = view_state.controls is None and not view_state.presenting
        self.data.setVisible(everything or "data" in (view_state.controls or ()))
        self.settings.setVisible(everything or bool(view_state.controls))
        for each in self.cards:
            each.setVisible(shown in (None, each))
            each.show_enlarged(each is shown)
        for pair in self._columns:
            pair.setVisible(shown is None or pair.isAncestorOf(shown))

    def _side_panel(self) -> QWidget:
        panels = as_widget(self._panels)
        panels.setContentsMargins(11, 8, 9, 4)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(set_accessible(panels, "Settings", variant="clear"))
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        panels.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        side = set_accessible(QFrame(), "Data and settings", variant="card")
        side.setLayout(column(scroll))
        side.setContentsMargins(1, 3, 2, 3)
        return side

    def _show_title(self) -> None:
        document = self.session.document
        name = document.path.name.replace("[*]", "[*][*]") if document.path else "Untitled"
        self.setWindowTitle(f"{name}[*] – nnsim")
        self.setWindowModified(document.modified)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dropped_file(event.mimeData()) is not None or event.mimeData().hasText())

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open_mime_data(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        editor = self._existing_editor
        event.setAccepted(
            (editor is None or editor.may_close()) and may_close(self.session, self.files, self)
        )
        if event.isAccepted():
            self.session.set_view(presenting=False)
            self.session.close()
            if self.recovery:
                self.recovery.close()


def _stacked(upper: Card, lower: Card) -> QWidget:
    layout = column(gap=_GAP)
    for card, share in ((upper, 68), (lower, 32)):
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout.addWidget(card, share)
    box = as_widget(layout)
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
    return box
