"""Presents on a screen of any size, which the tests' platform does not have."""

from PySide6.QtCore import Qt


def present(hands, size):
    window = hands.window
    hands.session.set_view(presenting=True)
    hands.settle()
    window.setWindowState(Qt.WindowState.WindowNoState)
    hands.settle()
    window.resize(*size)
    window.activateWindow()
    hands.until(window.isActiveWindow)
    hands.settle()
