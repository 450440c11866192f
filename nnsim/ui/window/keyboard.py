"""What Enter and Esc do to controls. Enter presses one, since Space always trains."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QComboBox, QWidget


def close_popup(content: QWidget) -> bool:
    """In a magnified window, an open menu or list does not keep Esc from the shortcuts."""
    popups = [
        each
        for each in content.findChildren(QWidget)
        if each.windowType() == Qt.WindowType.Popup and each.isVisible()
    ]
    for popup in popups:
        popup.close()
    return bool(popups)


class EnterPresses(QObject):
    """It sees only the keys that the focused control itself has passed up."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(content)
        content.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (
            isinstance(event, QKeyEvent)
            and isinstance(watched, QWidget)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        ):
            return False
        focused = watched.focusWidget()
        if isinstance(focused, QAbstractButton):
            focused.click()
            return True
        if isinstance(focused, QComboBox) and not focused.isEditable():
            focused.showPopup()
            return True
        return False
