"""One lesson in the gallery: a picture and a title."""

import textwrap
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QToolButton

from nnsim.teaching.lessons.schema import Lesson
from nnsim.teaching.numbers import counted
from nnsim.ui.theme import colors, font, text_scale
from nnsim.ui.widgets.controls import escape_mnemonics, set_accessible

PICTURE = QSize(140, 100)
TILE_WIDTH = 142

_SHOWN_PICTURE = QSize(133, 95)
_LETTERS_IN_A_LINE = 20


@dataclass(frozen=True)
class LessonCover:
    title: str
    about: str
    """Its stages, or what is wrong with its file."""
    picture: QPixmap | None = None
    is_broken: bool = False

    @staticmethod
    def of(lesson: Lesson, picture: QPixmap | None, file_name: str = "") -> "LessonCover":
        stages = "; ".join(stage.title for stage in lesson.stages)
        about = f"{counted(len(lesson.stages), 'stage')}: {stages}"
        title = lesson.title.strip() or file_name
        return LessonCover(title, f"{file_name}, {about}" if file_name else about, picture)


class LessonTile(QToolButton):
    noticed = Signal()
    """The pointer or the keyboard has come to it."""

    def __init__(self, cover: LessonCover) -> None:
        super().__init__()
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.show_cover(cover)

    def show_cover(self, cover: LessonCover) -> None:
        self.cover = cover
        set_accessible(self, cover.title, cover.about[:600], "lesson")
        self.setIcon(QIcon(cover.picture or _blank("Cannot be opened" * cover.is_broken)))
        lines = textwrap.wrap(cover.title, _LETTERS_IN_A_LINE, max_lines=2, placeholder="…")
        self.setText(escape_mnemonics("\n".join([*lines, "", ""][:2])))

    def highlight(self, on: bool) -> None:
        """As if it had the focus, while the search has it."""
        if on != bool(self.property("highlighted")):
            self.setProperty("highlighted", on)
            self.style().unpolish(self)
            self.style().polish(self)
            self.update()

    def follow_text_size(self) -> None:
        scale = text_scale()
        self.setStyleSheet(f"QToolButton {{ font-size: {round(12 * scale)}px; font-weight: 600 }}")
        self.setIconSize(_SHOWN_PICTURE * scale)
        self.setFixedSize(round(TILE_WIDTH * scale), round((_SHOWN_PICTURE.height() + 44) * scale))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self.noticed.emit()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        elif event.key() == Qt.Key.Key_Space:
            super().keyPressEvent(event)
        else:
            event.ignore()  # the gallery knows where the arrows lead


def _blank(note: str) -> QPixmap:
    picture = QPixmap(PICTURE * 2)
    picture.fill(QColor(colors().window))
    with QPainter(picture) as painter:
        painter.setFont(font(26, digits=False))
        painter.setPen(QColor(colors().muted))
        painter.drawText(QRect(picture.rect()), Qt.AlignmentFlag.AlignCenter, note)
    return picture
