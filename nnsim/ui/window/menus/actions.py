"""Menu entries, with their shortcuts and the conditions under which they are enabled."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from nnsim.ui.session.session import Session

Key = QKeySequence.StandardKey


class MenuActions(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._updates: list[Callable[[], object]] = []
        session.changed.connect(self._refresh)

    def add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        *keys: str | Key,
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = menu.addAction(text)
        bound = (
            QKeySequence.keyBindings(k) if isinstance(k, Key) else [QKeySequence(k)] for k in keys
        )
        action.setShortcuts(list({key.toString(): key for each in bound for key in each}.values()))
        action.triggered.connect(lambda: act())
        if when:
            self.keep_current(lambda: action.setEnabled(bool(when())))
        return action

    def keep_current(self, update: Callable[[], object]) -> None:
        """Calls it now, and whenever the session changes."""
        self._updates.append(update)
        update()

    def _refresh(self) -> None:
        for update in self._updates:
            update()
