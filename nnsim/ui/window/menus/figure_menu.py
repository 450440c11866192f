"""Copying and saving figures from the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMenu, QProgressDialog, QWidget

from nnsim._errors import NnsimError
from nnsim.data.files import write_atomically
from nnsim.ui.files import figures
from nnsim.ui.window.main_window import MainWindow
from nnsim.ui.window.menus.actions import MenuActions

_KINDS = "PNG (*.png);;SVG (*.svg);;PDF (*.pdf);;Animated GIF of the run (*.gif)"
_VIEWS = {
    "window": "The window",
    "canvas": "The canvas",
    "loss": "The loss",
    "explanation": "The tab on the right",
    "weights": "Weights and δ",
}
_SHARPNESS = 2
_FILM_WIDTH = 900


def fill_figure_menus(copy: QMenu, save: QMenu, actions: MenuActions, window: MainWindow) -> None:
    for name, title in _VIEWS.items():
        shown = partial(_is_shown, window, name)
        keys = ["Ctrl+Shift+C"] * (name == "canvas")
        actions.add(copy, title, partial(_copy, window, name), *keys, when=shown)
        actions.add(save, f"{title}…", partial(_save, window, name), when=shown)


def _is_shown(window: MainWindow, name: str) -> bool:
    return window.session.view.enlarged in ("", name) or name == "window"


def _copy(window: MainWindow, name: str) -> None:
    widget = window.figure(name)
    QApplication.clipboard().setImage(figures.image_of(widget, widget.size() * _SHARPNESS))
    window.session.show_message("The picture is on the clipboard.")


def _save(window: MainWindow, name: str) -> None:
    window.session.transport.pause()
    window.session.queue.when_idle(lambda: _choose_and_save(window, name))


def _choose_and_save(window: MainWindow, name: str) -> None:
    widget = window.figure(name)
    path = window.files.choose_target("Save a figure", window.files.folder() / name, _KINDS)
    if path and path.suffix.lower() == ".gif":
        _film(window, widget, path)
    elif path and path.suffix.lower() == ".png":
        pixels = figures.pixels_of(widget, widget.size() * _SHARPNESS)
        _write(window, path, partial(figures.png, pixels))
    elif path:
        content = figures.still(widget, path.suffix.lower(), widget.size() * _SHARPNESS)
        _write(window, path, lambda: content)


def _film(window: MainWindow, widget: QWidget, path: Path) -> None:
    """A frame at a time, behind a dialog: an edit of the rewound run would drop its future."""
    session, frames = window.session, list[Image.Image]()
    try:
        steps = figures.steps_to_film(session)
    except NnsimError as error:
        session.show_error(str(error))
        return
    progress = QProgressDialog("Filming the run…", "Cancel", 0, len(steps) + 1, window)
    progress.setWindowTitle("Save a figure")
    progress.setWindowModality(Qt.WindowModality.WindowModal)
    progress.show()
    size = widget.size() * max(1.0, min(_SHARPNESS, _FILM_WIDTH / widget.width()))

    progress.canceled.connect(session.transport.stop_moves)

    def film_soon() -> None:
        QTimer.singleShot(0, window, film)

    def take_frame() -> None:
        frame = figures.settled_frame(session, widget, size)
        session.queue.run_task(lambda: frames.append(figures.in_few_colors(frame)), film_soon)

    def film() -> None:
        if not progress.wasCanceled() and len(frames) < len(steps):
            progress.setValue(len(frames))
            session.transport.seek(steps[len(frames)])
            session.queue.run_task(lambda: None, lambda: QTimer.singleShot(0, window, take_frame))
            return
        if progress.wasCanceled():
            session.transport.seek(steps[-1])
        else:
            _write(window, path, partial(figures.animation, frames))
        progress.hide()
        progress.deleteLater()

    film_soon()


def _write(window: MainWindow, path: Path, content: Callable[[], bytes]) -> None:
    window.session.queue.run_task(
        lambda: write_atomically(path, content()),
        lambda: window.session.show_message(f"Saved {path.name}."),
    )
