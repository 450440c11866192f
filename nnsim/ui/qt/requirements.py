"""Qt aborts the process when it cannot start, so this checks first."""

import os
import sys

from nnsim._errors import NnsimError
from nnsim.ui.qt.system_libraries import install_command


def require_qt(offscreen_will_do: bool = False) -> None:
    if not sys.platform.startswith("linux"):
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if not platform and os.environ.get("WAYLAND_DISPLAY"):
        platform = "wayland"
    elif not platform and os.environ.get("DISPLAY"):
        platform = "xcb"
    elif not platform and offscreen_will_do:
        platform = os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if not platform:
        raise NnsimError(
            "The window needs a display, and DISPLAY is not set. “nnsim train” works without one."
        )
    if command := install_command(x11=platform == "xcb"):
        raise NnsimError(
            "Qt cannot start, because system libraries are missing. Install them with: "
            f"sudo {' '.join(command)}"
        )


def require_qt_without_display() -> None:
    """For drawing into files. Inside the running app, Qt is there already."""
    widgets = sys.modules.get("PySide6.QtWidgets")
    if widgets and widgets.QApplication.instance():
        return
    if sys.platform.startswith("linux"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    require_qt()
    from nnsim.ui.qt.application import application

    application()
