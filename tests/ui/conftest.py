import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from support import run_on
from support.hands import Hands

from nnsim.experiment.document import Document
from nnsim.experiment.work import Work
from nnsim.ui.app.main import collecting_on_this_thread, make_window


@pytest.fixture
def start(qtbot, tmp_path):
    """Opens a real window. A test fails if it meets a hidden error."""
    opened, errors = [], []
    preferences = QSettings(str(tmp_path / "preferences.ini"), QSettings.Format.IniFormat)

    def start(source="circle", size=(1280, 720), threaded=True, recovery=None, **choices):
        run = run_on(source, **choices) if isinstance(source, str) else source
        window = make_window(Document.of(Work(run)), preferences, threaded, recovery)
        window.session.queue.failed.connect(errors.append)
        window.resize(*size)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        opened.append(window)
        return Hands(qtbot, window)

    with collecting_on_this_thread():
        yield start
        for window in opened:
            window.session.set_view(presenting=False)
            window.session.close()
            if window.recovery:
                window.recovery.close()
            window.hide()
            window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not errors
