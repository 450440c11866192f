"""Handing a window a file, by its dialogs or by a drop."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog


def answer_with(monkeypatch, path):
    for dialog in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))


def drop(hands, path):
    dropped, at = QMimeData(), QPointF(600, 300)
    dropped.setUrls([QUrl.fromLocalFile(path)])
    rest = Qt.CopyAction, dropped, Qt.LeftButton, Qt.NoModifier
    target = hands.window.windowHandle()
    QApplication.sendEvent(target, QDragEnterEvent(at.toPoint(), *rest))
    QApplication.sendEvent(target, QDropEvent(at, *rest))
    hands.settle()
