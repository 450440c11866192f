"""The About box: the version, and the credits and licences of all that nnsim is made with."""

import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources.abc import Traversable

import PySide6
from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QLabel, QListWidget, QTextBrowser, QWidget

from nnsim._version import __version__
from nnsim.ui.theme import RESOURCES, font, icon
from nnsim.ui.widgets.controls import as_widget, button, column, label, row, set_accessible

# Folders of resources, and what their texts are called in the list. The installers add the last.
_FOLDERS = {"notices": "", "data": "Data sets: ", "fonts": "Typeface: ", "notices/bundled": ""}
_CREDIT = re.compile(r"credit|licen[cs]e|copying|notice|readme|^ofl", re.IGNORECASE)
_SUFFIX = re.compile(r"\.(md|txt)$")


@dataclass(frozen=True)
class Notice:
    title: str
    source: Traversable


def show_about(parent: QWidget) -> None:
    box = About(parent, list(notices_in(RESOURCES)))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def notices_in(resources: Traversable) -> Iterator[Notice]:
    for name, topic in _FOLDERS.items():
        folder = resources.joinpath(name)
        files = [each for each in folder.iterdir() if each.is_file()] if folder.is_dir() else []
        # A folder's Markdown file sums the others up, so it leads.
        for file in sorted(files, key=lambda each: (not _is_markdown(each), each.name.lower())):
            if not topic or _is_markdown(file) or _CREDIT.search(file.name):
                title = _SUFFIX.sub("", file.name)
                yield Notice(title.replace("-", " ") if name == "notices" else topic + title, file)


def _is_markdown(file: Traversable) -> bool:
    return file.name.endswith(".md")


class About(QDialog):
    def __init__(self, parent: QWidget, notices: list[Notice]) -> None:
        super().__init__(parent)
        self.setWindowTitle("About nnsim")
        self._notices = notices
        self.titles = set_accessible(QListWidget(), "Credits and licences", variant="card")
        self.titles.addItems([notice.title for notice in notices])
        self.titles.setFixedWidth(240)
        self.titles.setSpacing(2)
        self.titles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.titles.currentRowChanged.connect(self._show_notice)
        # Links are there to be copied: nnsim itself never goes online.
        self.text = set_accessible(
            QTextBrowser(openLinks=False), "Text of the notice", variant="card"
        )
        self.text.setFont(font(13, digits=False))
        self.text.document().setDocumentMargin(10)
        close = button("Close", "Close this box.", self.accept, "primary")

        layout = column(_banner(), row(self.titles, self.text, gap=10), row(None, close), gap=12)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.resize(900, 560)
        self.titles.setCurrentRow(0)

    def _show_notice(self, index: int) -> None:
        source = self._notices[index].source
        text = source.read_bytes().decode(errors="replace")
        self.text.clear()  # or plain text would inherit the look of a heading
        if _is_markdown(source):
            self.text.setMarkdown(text)
            # Qt spaces paragraphs by the font's size in points, and ours is given in pixels.
            everything, spaced = QTextCursor(self.text.document()), QTextBlockFormat()
            everything.select(QTextCursor.SelectionType.Document)
            spaced.setBottomMargin(8)
            everything.mergeBlockFormat(spaced)
        else:
            self.text.setPlainText(text)


def _banner() -> QWidget:
    picture = QLabel()
    picture.setPixmap(icon("nnsim").pixmap(64, 64))
    versions = f"Python {platform.python_version()}, Qt {qVersion()}, PySide6 {PySide6.__version__}"
    lines = column(
        label(f"nnsim {__version__}", size=20, bold=True),
        label("A simulator for teaching machine learning. It never uses the network."),
        label(versions, "muted"),
        gap=2,
    )
    return as_widget(row(picture, lines, None, gap=14))
