"""The questions about unsaved work that come before the window closes."""

from PySide6.QtWidgets import QMessageBox, QWidget

from nnsim.teaching.numbers import counted
from nnsim.ui.files.file_actions import FileActions
from nnsim.ui.session import commands
from nnsim.ui.session.session import Session

_Button = QMessageBox.StandardButton


def may_close(session: Session, files: FileActions, window: QWidget) -> bool:
    """Asks about the unsaved work on screen, then shows and asks about any that was set aside."""
    answered = set[object]()
    session.transport.pause()
    session.transport.stop_moves()
    while True:
        session.queue.finish()
        document = session.document
        others = [each.source.key for each in document.set_aside if each.source.key not in answered]
        if document.modified and document.source.key not in answered:
            answer = _ask_to_save(window, len(others))
            if answer == _Button.NoToAll:
                return True
            if answer == _Button.Save:
                files.save()
                session.queue.flush()
            if answer != _Button.Discard and session.document.modified:
                return False
            answered.add(document.source.key)
        elif others:
            commands.bring_back(session, others[-1])
        else:
            return True


def _ask_to_save(window: QWidget, others: int) -> _Button:
    question = "Save this experiment before closing?"
    choices = _Button.Save | _Button.Discard | _Button.Cancel
    if others:
        question += f"\n\nYou also left {counted(others, 'other')} unsaved."
        choices |= _Button.NoToAll
    return QMessageBox.question(window, "nnsim", question, choices, _Button.Save)
