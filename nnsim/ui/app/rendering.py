"""Drawing a view into a file, in a window that is never shown."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt

from nnsim._errors import NnsimError
from nnsim.experiment.document import Document
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.schema import Lesson
from nnsim.ui.app.main import make_window
from nnsim.ui.files import figures
from nnsim.ui.views.results.sweep import SweepView
from nnsim.ui.window.main_window import MainWindow
from nnsim.ui.window.tabs import offered_tabs

_CARDS = ("canvas", "loss", "weights")
_WINDOW, _VIEW = (1366, 768), (640, 560)
# Past this many pixels across, a view is drawn larger rather than with more room.
_ROOMIEST = {"window": 1600, "backprop": 1400}


def render(
    work: Work,
    view: str,
    size: tuple[int, int] | None,
    suffix: str,
    stage: tuple[Lesson, int] | Callable[[MainWindow], object] | None = None,
) -> bytes:
    """`stage` is the lesson's stage that the work is of, or a function that sets the window up."""
    with tempfile.TemporaryDirectory() as folder:
        preferences = QSettings(str(Path(folder, "preferences.ini")), QSettings.Format.IniFormat)
        window = make_window(Document.of(work), preferences, threaded=False)
        errors: list[Exception] = []
        window.session.queue.failed.connect(errors.append)
        try:
            window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            window.show()
            if isinstance(stage, tuple):
                window.lesson_player.begin(*stage)
            elif stage:
                stage(window)
            content = _picture(window, view, size, suffix)
        finally:
            window.session.close()
            window.hide()
            window.deleteLater()
    if errors:
        raise errors[0]
    return content


def finish_sweep(window: MainWindow) -> None:
    """Tries the usual values in the tab on show, which would else be drawn empty."""
    view = window.explanations.view
    assert isinstance(view, SweepView)
    view.go.click()
    while view.running:
        figures.settle(window.session)
    figures.settle(window.session)  # the button's text has just changed, and so will its width


def _picture(window: MainWindow, view: str, size: tuple[int, int] | None, suffix: str) -> bytes:
    session = window.session
    tabs = [tab.key for tab in offered_tabs(session.document.work)]
    if view not in ("window", *_CARDS, *tabs):
        raise NnsimError(
            f"view must be one of {', '.join(['window', *_CARDS, *tabs])} for this run, not "
            f"“{view[:60]}”."
        )
    if view != "window":
        session.set_view(
            enlarged=view if view in _CARDS else "explanation", tab=view if view in tabs else ""
        )
    width, height = size or (_WINDOW if view in ("window", "backprop") else _VIEW)
    widget = window.figure(view if view in ("window", *_CARDS) else "explanation")
    # A small picture is laid out larger and scaled down, so that nothing in it is cut off.
    least = 1180 if view == "window" else 320
    factor = min(max(1.0, width / _ROOMIEST.get(view, 900)), width / least, height / (least * 0.55))
    widget.setFixedSize(QSize(round(width / factor), round(height / factor)))
    figures.settle(session)
    if view == "sweep":
        finish_sweep(window)
    if suffix == ".gif":
        return figures.film(session, figures.steps_to_film(session), widget, QSize(width, height))
    return figures.still(widget, suffix, QSize(width, height))
