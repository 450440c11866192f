"""What Enter and Esc do to controls. Enter presses one, since Space always trains."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QComboBox, QWidget

from nnsim.ui.widgets.magnifier import Magnifier


def open_popups(content: QWidget) -> list[QWidget]:
    return [
        each
        for each in content.findChildren(QWidget)
        if each.windowType() == Qt.WindowType.Popup and each.isVisible()
    ]


def close_popup(content: QWidget) -> bool:
    """In a magnified window, an open menu or list does not keep Esc from the shortcuts."""
    popups = open_popups(content)
    for popup in popups:
        popup.close()
    return bool(popups)


class ListsTakeArrows(QObject):
    """Nor does it keep the arrow keys from them, which a clicker sends while presenting."""

    def __init__(self, magnifier: Magnifier) -> None:
        super().__init__(magnifier)
        self._content = magnifier.content
        magnifier.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right)
            and open_popups(self._content)
        ):
            event.accept()
            return True
        return False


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
