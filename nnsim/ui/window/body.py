"""Between the top bar and the status line: the views, the settings and a lesson's words."""

from PySide6.QtCore import QEvent, QMargins, QObject, QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from nnsim.ui.files.file_actions import FileActions
from nnsim.ui.panels.data.panel import DataPanel
from nnsim.ui.panels.lesson.banner import LessonBanner
from nnsim.ui.panels.lesson.panel import LessonPanel
from nnsim.ui.panels.settings import SettingsPanel
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import as_widget, column, set_accessible
from nnsim.ui.window.arrangement import GAP
from nnsim.ui.window.view_area import ViewArea

_SIDE, _SIDE_WITH_LESSON = 234, 296
_PRESENTING_GAP = 6
_STATUS_HEIGHT = 28


class WindowBody(QWidget):
    def __init__(self, session: Session, player: LessonPlayer, files: FileActions) -> None:
        super().__init__()
        self._session, self._player = session, player
        self.lesson_panel, self.banner = LessonPanel(session, player), LessonBanner(session, player)
        self.data, self.settings = DataPanel(session), SettingsPanel(session)
        self._panels = column(self.lesson_panel, self.data, self.settings, None, gap=9)
        self._panels.setStretch(0, 100)
        self.side = self._side_panel()
        self.area = ViewArea(session, files)
        for part in (self.banner, self.side, self.area):
            part.setParent(self)
        self.side.raise_()
        self._arranged: object = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self._session.view.presenting:
            self._place()  # the floating panel is as high as the settings in it
        return False

    def arrange(self) -> None:
        view_state, stage = self._session.view, self._player.stage
        presenting, controls, teaching = view_state.presenting, view_state.controls, bool(stage)
        if presenting:
            side = view_state.pointing and bool(controls)
        else:
            side = teaching or not view_state.enlarged
        if (arranged := (presenting, controls, side, id(stage))) != self._arranged:
            self._arranged = arranged
            if not side and self.side.isAncestorOf(self.window().focusWidget()):
                self.area.setFocus()  # else it would jump to some button
            self.banner.setVisible(teaching and presenting)
            self.lesson_panel.setVisible(teaching and not presenting)
            everything = controls is None and not presenting
            self.data.setVisible(everything or "data" in (controls or ()))
            self.settings.setVisible(everything or bool(controls))
            self.side.setVisible(side)
            self._place()
        self.area.arrange()

    def _place(self) -> None:
        teaching = self._player.lesson is not None
        if not self._session.view.presenting:
            room = self.rect() - QMargins(GAP, GAP, GAP, 0)
            if not self.side.isHidden():
                width = _SIDE_WITH_LESSON if teaching else _SIDE
                self.side.setGeometry(room.left(), room.top(), width, room.height())
                room.setLeft(room.left() + width + GAP)
        else:
            gap = _PRESENTING_GAP
            room = self.rect() - QMargins(gap, gap, gap, gap * teaching)
            if teaching:
                height = min(self.banner.height_for(room.width()), room.height() // 2)
                self.banner.setGeometry(room.left(), room.top(), room.width(), height)
                room.setTop(room.top() + height + gap)
        self.area.setGeometry(room)
        if self._session.view.presenting:
            self._float_side_over(room)

    def _float_side_over(self, room: QRect) -> None:
        """In a corner of the canvas if there is one, since that has the most room to spare."""
        if canvas := self.area.shown.get("canvas"):
            room = canvas.geometry().translated(room.topLeft())
        height = min(self._panels.sizeHint().height() + 24, room.height() - 2 * _STATUS_HEIGHT)
        box = QRect(0, 0, _SIDE, height)
        box.moveBottomRight(room.adjusted(0, 0, 0, -_STATUS_HEIGHT).bottomRight())
        self.side.setGeometry(box)

    def _side_panel(self) -> QWidget:
        panels = as_widget(self._panels)
        panels.setContentsMargins(11, 8, 9, 4)
        panels.installEventFilter(self)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(set_accessible(panels, "Settings", variant="clear"))
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        panels.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        side = set_accessible(QFrame(), "Data and settings", variant="card")
        side.setProperty("floats", True)
        side.setLayout(column(scroll))
        side.setContentsMargins(1, 3, 2, 3)
        return side
