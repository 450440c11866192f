"""A double-click has no terminal, so a file that is refused would seem to do nothing at all."""

import io
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr

TITLE = "nnsim cannot start"
_MAX_LINES = 12


def shown_in_a_box(program: Callable[[], None]) -> None:
    said = io.StringIO()
    try:
        with redirect_stderr(said):
            program()
    except SystemExit as ending:
        if ending.code:
            _show(said.getvalue() or str(ending.code))
        raise
    except Exception:
        _show(traceback.format_exc())
        sys.exit(1)


def _show(message: str) -> None:
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QMessageBox

    from nnsim.ui.qt.application import application

    application()
    text = "\n".join(message.strip().splitlines()[-_MAX_LINES:]).removeprefix("Error: ")
    box = QMessageBox(QMessageBox.Icon.Warning, TITLE, text)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
