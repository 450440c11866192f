"""Where the window opens: maximized the first time, and after that as it was left."""

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtWidgets import QWidget

_KEY = "geometry"


def show_as_left(window: QWidget, preferences: QSettings) -> None:
    stored = preferences.value(_KEY)
    # Qt moves the window back into view if its screen has gone.
    if isinstance(stored, QByteArray) and window.restoreGeometry(stored):
        window.setWindowState(window.windowState() & Qt.WindowState.WindowMaximized)
        window.setVisible(True)
        return
    screen = window.screen().availableGeometry().size()
    # The size that it takes when it is no longer maximized.
    window.resize((screen * 0.75).expandedTo(window.minimumSize()))
    window.showMaximized()


def remember_placement(window: QWidget, preferences: QSettings) -> None:
    preferences.setValue(_KEY, window.saveGeometry())
