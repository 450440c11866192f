"""Every built-in lesson, with a picture."""

import textwrap
from functools import partial
from itertools import groupby

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QScrollArea, QToolButton, QWidget

from nnsim.teaching.lessons.library import built_in
from nnsim.teaching.lessons.schema import Lesson
from nnsim.teaching.numbers import counted
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.theme import RESOURCES, font
from nnsim.ui.widgets.controls import as_widget, column, escape_mnemonics, heading, set_accessible

PICTURE = QSize(140, 100)
_MAX_COLUMNS, _PITCH, _MARGINS = 7, PICTURE.width() + 20, 34


class Gallery(QDialog):
    def __init__(self, lesson_player: LessonPlayer, parent: QWidget) -> None:
        super().__init__(parent)
        self._lesson_player, layout = lesson_player, column(gap=4)
        self.setWindowTitle("Lessons")
        room = parent.size() * 0.96
        columns = max(1, min(_MAX_COLUMNS, (room.width() - _MARGINS) // _PITCH))
        for topic, lessons in groupby(built_in().items(), key=lambda each: each[1].topic):
            grid = QGridLayout()
            grid.setSpacing(4)
            for index, (name, lesson) in enumerate(lessons):
                grid.addWidget(self._tile(name, lesson), *divmod(index, columns))
            grid.setColumnStretch(columns, 1)
            layout.addWidget(heading(topic))
            layout.addLayout(grid)
            layout.addSpacing(6)
        layout.setContentsMargins(14, 10, 6, 4)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(set_accessible(as_widget(layout), "Lessons", variant="clear"))
        self.setLayout(column(scroll))
        self.resize(QSize(columns * _PITCH + _MARGINS, 900).boundedTo(room))

    def _tile(self, name: str, lesson: Lesson) -> QToolButton:
        stages = f"{counted(len(lesson.stages), 'stage')}: " + "; ".join(
            stage.title for stage in lesson.stages
        )
        tile, picture = set_accessible(QToolButton(), lesson.title, stages, "lesson"), QPixmap()
        if (drawn := RESOURCES / "lessons" / f"{name}.png").is_file():
            picture.loadFromData(drawn.read_bytes())
        tile.setIcon(QIcon(picture))
        tile.setIconSize(PICTURE)
        tile.setFont(font(12, bold=True, digits=False))
        tile.setText(
            escape_mnemonics(
                "\n".join([*textwrap.wrap(lesson.title, 21, max_lines=2, placeholder="…"), ""][:2])
            )
        )
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setFixedWidth(PICTURE.width() + 16)
        tile.clicked.connect(partial(self._open, lesson))
        return tile

    def _open(self, lesson: Lesson) -> None:
        self.accept()
        self._lesson_player.open(lesson)
