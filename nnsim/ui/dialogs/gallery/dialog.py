"""The gallery's window: a search, the lessons, and a line about the one in view."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPixmap, QShowEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QScrollArea, QSizePolicy, QWidget

from nnsim.teaching.lessons.library import weeks
from nnsim.teaching.lessons.schema import Lesson
from nnsim.ui.dialogs.gallery.shelves import GROUP_GAP, MARGIN, TILE_GAP, Shelf, Shelves
from nnsim.ui.dialogs.gallery.tile import TILE_WIDTH, LessonCover, LessonTile
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.theme import RESOURCES, text_scale
from nnsim.ui.widgets.controls import button, column, label, row, set_accessible

_COLUMNS, _SCROLL_BAR = 8, 10
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
    Qt.Key.Key_Home: (-1000, 0),
    Qt.Key.Key_End: (1000, 0),
}


class LessonFiles(Protocol):
    """The user's own lessons."""

    @property
    def paths(self) -> list[Path]: ...

    def last_cover(self, path: Path) -> LessonCover: ...

    def read_cover(self, path: Path, then: Callable[[LessonCover], None]) -> None: ...

    def open(self, path: Path) -> None: ...

    def forget(self, path: Path) -> None: ...


class _TileScrollArea(QScrollArea):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            event.ignore()  # they move from tile to tile, and the view follows
        else:
            super().keyPressEvent(event)


class Gallery(QDialog):
    def __init__(
        self, lesson_player: LessonPlayer, parent: QWidget, own: LessonFiles | None = None
    ) -> None:
        super().__init__(parent)
        self._lesson_player, self._own, self._window = lesson_player, own, parent
        self._built_in: dict[LessonTile, Lesson] = {}
        self._paths: dict[LessonTile, Path] = {}
        self._described: LessonTile | None = None
        self.setWindowTitle("Lessons")
        self.search = set_accessible(
            QLineEdit(placeholderText="Find a lesson"),
            "Find a lesson",
            "Type any word of a lesson's title, topic or stages. Enter opens the highlighted one.",
        )
        self.about = set_accessible(label(variant="muted"), "About the lesson")
        self.about.setWordWrap(True)
        self.about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.shelves = Shelves()
        self._own_shelf = self._add_shelf("Your lessons")
        for week in weeks():
            shelf = self._add_shelf(week.heading)
            for name, lesson in week.lessons.items():
                cover = LessonCover.of(lesson, _drawn_picture(name))
                self._built_in[self._add_tile(shelf, cover)] = lesson
        self._scroll = _TileScrollArea(widgetResizable=True)
        self._scroll.setWidget(self.shelves)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        invitation = label("Pick a lesson, and step through it with Page Down.", "muted")
        invitation.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        top, bottom = row(invitation, self.search), row(self.about)
        top.setStretch(0, 3)
        top.setStretch(1, 1)
        top.setContentsMargins(MARGIN + 2, 10, MARGIN, 0)
        bottom.setContentsMargins(MARGIN + 2, 0, MARGIN, 4)
        self.setLayout(column(top, self._scroll, bottom))
        self.search.textChanged.connect(self._find)
        self.search.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self._highlight_best(event.type() == QEvent.Type.FocusIn)
        return False

    def showEvent(self, event: QShowEvent) -> None:
        if event.spontaneous():
            return
        self._list_own()
        scale = text_scale()
        for shelf in self.shelves.shelves:
            for tile in shelf.tiles:
                tile.follow_text_size()
        self.about.setFixedHeight(round(36 * scale))
        width = _COLUMNS * (round(TILE_WIDTH * scale) + TILE_GAP) + GROUP_GAP + 2 * MARGIN
        self.resize(QSize(width + _SCROLL_BAR, 940).boundedTo(self._window.size() * 0.96))
        self.move(self._window.geometry().center() - self.rect().center())
        self.search.clear()
        self.shelves.arrange()
        playing = (t for t, each in self._built_in.items() if each is self._lesson_player.lesson)
        self._go_to(next(playing, self.shelves.shown[0]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        tile, key, shown = self.focusWidget(), event.key(), self.shelves.shown
        if not isinstance(tile, LessonTile):
            if shown and key == Qt.Key.Key_Down:
                self._go_to(shown[0])
            elif shown and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                shown[0].click()
            else:
                super().keyPressEvent(event)
        elif key in _ARROWS:
            self._go_to(self.shelves.neighbor(tile, *_ARROWS[key]))
        elif key == Qt.Key.Key_Delete and tile in self._paths:
            self._forget(tile)
        elif key == Qt.Key.Key_Backspace or (event.text() and event.text().isprintable()):
            self.search.setFocus()
            self.search.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _add_shelf(self, heading: str) -> Shelf:
        shelf = Shelf(label(heading, size=14, bold=True), [])
        shelf.heading.setParent(self.shelves)
        self.shelves.shelves.append(shelf)
        return shelf

    def _add_tile(self, shelf: Shelf, cover: LessonCover) -> LessonTile:
        tile = LessonTile(cover)
        tile.setParent(self.shelves)
        tile.clicked.connect(partial(self._open, tile))
        tile.noticed.connect(partial(self._describe, tile))
        shelf.tiles.append(tile)
        return tile

    def _list_own(self) -> None:
        for tile in list(self._paths):
            self._take_away(tile)
        for path in self._own.paths if self._own else ():
            assert self._own is not None
            tile = self._add_tile(self._own_shelf, self._own.last_cover(path))
            self._paths[tile] = path
            tip = "Take this lesson out of the gallery (Delete). Its file stays."
            cross = button("×", tip, partial(self._forget, tile))
            cross.setAccessibleName(f"Take {path.name} out of the gallery")
            cross.setStyleSheet("padding: 0")
            cross.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            cross.setParent(tile)
            side = round(20 * text_scale())
            cross.setGeometry(round(TILE_WIDTH * text_scale()) - side - 3, 3, side, side)
        tiles = [tile for shelf in self.shelves.shelves for tile in shelf.tiles]
        for first, second in pairwise([self.search, *tiles]):
            self.setTabOrder(first, second)
        self._read_covers(list(self._paths))

    def _read_covers(self, tiles: list[LessonTile]) -> None:
        """One at a time, so that a click never waits for more than one."""

        def show(cover: LessonCover) -> None:
            if tiles[0] in self._paths:
                tiles[0].show_cover(cover)
            if tiles[0] is self._described:
                self._describe(tiles[0])
            if self.isVisible():
                self._read_covers(tiles[1:])

        tiles = [tile for tile in tiles if tile in self._paths]
        if self._own and tiles:
            self._own.read_cover(self._paths[tiles[0]], show)

    def _find(self, search: str) -> None:
        self.shelves.show_matches(search)
        self._describe(next(iter(self.shelves.shown), None))
        self._highlight_best(self.focusWidget() is self.search)
        self._scroll.verticalScrollBar().setValue(0)

    def _highlight_best(self, on: bool) -> None:
        """It is the one that Enter opens from the search."""
        for shelf in self.shelves.shelves:
            for tile in shelf.tiles:
                tile.highlight(on and tile in self.shelves.shown[:1])

    def _go_to(self, tile: LessonTile) -> None:
        tile.setFocus()
        self._describe(tile)
        self._scroll.ensureWidgetVisible(tile, 0, 30)

    def _describe(self, tile: LessonTile | None) -> None:
        self._described = tile
        self.about.setText(tile.cover.about[:400] if tile else "No lesson has those words.")

    def _open(self, tile: LessonTile) -> None:
        if tile.cover.is_broken:
            self._describe(tile)
            self._read_covers([tile])  # its drive may be back
            return
        self.accept()
        if tile in self._built_in:
            self._lesson_player.open(self._built_in[tile])
        elif self._own:
            self._own.open(self._paths[tile])

    def _forget(self, tile: LessonTile) -> None:
        following = self.shelves.neighbor(tile, 1, 0)
        if self._own:
            self._own.forget(self._paths[tile])
        self._take_away(tile)
        self.shelves.arrange()
        if following is not tile:
            self._go_to(following)

    def _take_away(self, tile: LessonTile) -> None:
        del self._paths[tile]
        self._own_shelf.tiles.remove(tile)
        self._described = None
        tile.hide()
        tile.deleteLater()


def _drawn_picture(name: str) -> QPixmap | None:
    picture, drawn = QPixmap(), RESOURCES / "lessons" / f"{name}.png"
    return picture if drawn.is_file() and picture.loadFromData(drawn.read_bytes()) else None
