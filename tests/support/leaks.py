"""Finding the threads and windows that some code left behind."""

import sys
import threading
from contextlib import contextmanager


def windows():
    """Those on screen, and main windows even if hidden. It does not load Qt."""
    qt = sys.modules.get("PySide6.QtWidgets")
    if qt is None or qt.QApplication.instance() is None:
        return set()
    from PySide6.QtCore import QEvent

    qt.QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    tops = qt.QApplication.topLevelWidgets()
    return {each for each in tops if each.isVisible() or isinstance(each, qt.QMainWindow)}


@contextmanager
def forbidden():
    before = {*threading.enumerate(), *windows()}
    yield
    leaked = {*threading.enumerate(), *windows()} - before
    assert not leaked, f"left behind: {leaked}"
