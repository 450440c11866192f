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
from nnsim.ui.window.main_window import Window
from nnsim.ui.window.menus.actions import Entries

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


def fill_figure_menus(copy: QMenu, save: QMenu, entries: Entries, window: Window) -> None:
    for name, title in _VIEWS.items():
        shown = partial(_is_shown, window, name)
        keys = ["Ctrl+Shift+C"] * (name == "canvas")
        entries.add(copy, title, partial(_copy, window, name), *keys, when=shown)
        entries.add(save, f"{title}…", partial(_save, window, name), when=shown)


def _is_shown(window: Window, name: str) -> bool:
    return window.desk.focus.enlarged in ("", name) or name == "window"


def _copy(window: Window, name: str) -> None:
    widget = window.figure(name)
    QApplication.clipboard().setImage(figures.image_of(widget, widget.size() * _SHARPNESS))
    window.desk.say("The picture is on the clipboard.")


def _save(window: Window, name: str) -> None:
    window.desk.transport.pause()
    window.desk.queue.when_idle(lambda: _choose_and_save(window, name))


def _choose_and_save(window: Window, name: str) -> None:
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


def _film(window: Window, widget: QWidget, path: Path) -> None:
    """A frame at a time, behind a dialog: an edit of the rewound run would drop its future."""
    desk, frames = window.desk, list[Image.Image]()
    try:
        steps = figures.steps_to_film(desk)
    except NnsimError as error:
        desk.refuse(str(error))
        return
    progress = QProgressDialog("Filming the run…", "Cancel", 0, len(steps) + 1, window)
    progress.setWindowTitle("Save a figure")
    progress.setWindowModality(Qt.WindowModality.WindowModal)
    progress.show()
    size = widget.size() * max(1.0, min(_SHARPNESS, _FILM_WIDTH / widget.width()))

    progress.canceled.connect(desk.transport.stop_moves)

    def film_soon() -> None:
        QTimer.singleShot(0, window, film)

    def take_frame() -> None:
        frame = figures.settled_frame(desk, widget, size)
        desk.queue.run_task(lambda: frames.append(figures.in_few_colors(frame)), film_soon)

    def film() -> None:
        if not progress.wasCanceled() and len(frames) < len(steps):
            progress.setValue(len(frames))
            desk.transport.seek(steps[len(frames)])
            desk.queue.run_task(lambda: None, lambda: QTimer.singleShot(0, window, take_frame))
            return
        if progress.wasCanceled():
            desk.transport.seek(steps[-1])
        else:
            _write(window, path, partial(figures.animation, frames))
        progress.hide()
        progress.deleteLater()

    film_soon()


def _write(window: Window, path: Path, content: Callable[[], bytes]) -> None:
    window.desk.queue.run_task(
        lambda: write_atomically(path, content()), lambda: window.desk.say(f"Saved {path.name}.")
    )
