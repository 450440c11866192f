"""Lays groups of tiles out under their headings, side by side where they fit."""

from dataclasses import dataclass

from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from nnsim.ui.dialogs.gallery.tile import LessonTile
from nnsim.ui.widgets.controls import set_accessible

MARGIN, TILE_GAP, GROUP_GAP = 14, 4, 22


@dataclass(frozen=True)
class Shelf:
    heading: QLabel
    tiles: list[LessonTile]


class Shelves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        set_accessible(self, "Lessons", variant="clear")
        self.shelves: list[Shelf] = []
        self.shown: list[LessonTile] = []
        """The tiles that match the search, in reading order, with the best match first."""
        self._words: list[str] = []

    def show_matches(self, search: str) -> None:
        self._words = search.casefold().split()
        self.arrange()

    def arrange(self) -> None:
        x, y, bottom, right = MARGIN, 0, 0, self.width() - MARGIN + TILE_GAP
        self.shown = []
        found = [
            (shelf, sorted((t for t in shelf.tiles if self._matches(shelf, t)), key=self._rank))
            for shelf in self.shelves
        ]
        for shelf, tiles in sorted(
            found, key=lambda each: min(map(self._rank, each[1]), default=0)
        ):
            shelf.heading.setVisible(bool(tiles))
            for tile in shelf.tiles:
                tile.setVisible(tile in tiles)
            if not tiles:
                continue
            across, down = tiles[0].width() + TILE_GAP, tiles[0].height() + TILE_GAP
            heading = shelf.heading.sizeHint()
            width = max(len(tiles) * across, heading.width())
            if x > MARGIN and x + width > right:
                x, y = MARGIN, bottom + GROUP_GAP // 2
            shelf.heading.setGeometry(x + 2, y, heading.width(), heading.height())
            top, columns = y + heading.height() + TILE_GAP, max(1, (right - x) // across)
            for index, tile in enumerate(tiles):
                tile.move(x + index % columns * across, top + index // columns * down)
            x, bottom = x + width + GROUP_GAP, max(bottom, tiles[-1].y() + down)
            self.shown += tiles
        self.setMinimumHeight(bottom + TILE_GAP)

    def neighbor(self, tile: LessonTile, across: int, down: int) -> LessonTile:
        """Left and right go in reading order, and up and down to the nearest in the next row."""
        if across:
            return self.shown[max(0, min(self.shown.index(tile) + across, len(self.shown) - 1))]

        def distance(other: LessonTile) -> tuple[int, int]:
            apart: QPoint = other.pos() - tile.pos()
            return abs(apart.y()), abs(apart.x())

        beyond = [other for other in self.shown if (other.y() - tile.y()) * down > 0]
        return min(beyond, key=distance, default=tile)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def _rank(self, tile: LessonTile) -> int:
        """Lowest for a title with the very phrase, then by how many of the words a title has."""
        title = tile.cover.title.casefold()
        return -sum(part in title for part in (" ".join(self._words), *self._words))

    def _matches(self, shelf: Shelf, tile: LessonTile) -> bool:
        text = f"{shelf.heading.text()} {tile.cover.title} {tile.cover.about}".casefold()
        return all(word in text for word in self._words)
