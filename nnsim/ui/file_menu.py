"""The File menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from nnsim.ui.exports import EXPORTS
from nnsim.ui.widgets.controls import unmarked
from nnsim.ui.widgets.entries import Entries, Key
from nnsim.ui.window import Window


def fill_file_menu(menu: QMenu, entries: Entries, window: Window) -> None:
    files = window.files
    entries.add(menu, "&Open…", files.choose_and_open, Key.Open)
    recent, lost = menu.addMenu("Open &recent"), menu.addMenu("Reco&ver")
    entries.add(menu, "&Import a table…", files.choose_and_import, "Ctrl+I")
    # A text field or the table of points claims this key first, while it has the keyboard.
    entries.add(menu, "&Paste a table…", files.paste, Key.Paste)
    menu.addSeparator()
    entries.add(menu, "&Save", files.save, Key.Save)
    entries.add(menu, "Save &as…", files.save_as, "Ctrl+Shift+S")
    entries.add(menu, "Save a &worksheet…", files.save_worksheet)
    export = menu.addMenu("&Export")
    for kind in EXPORTS:
        entries.add(export, f"{kind.title}…", partial(files.export, kind))
    menu.addSeparator()
    entries.add(menu, "&Quit", window.close, "Ctrl+Q")

    def list_recent() -> None:
        recent.clear()
        recent.setEnabled(bool(files.recent))
        for path in files.recent:
            entries.add(
                recent, unmarked(f"{path.name}  –  {path.parent}"), partial(files.open, path)
            )

    def list_lost() -> None:
        recovery = window.recovery
        copies = recovery.left_behind() if recovery else []
        lost.clear()
        lost.menuAction().setVisible(bool(copies))
        if recovery:
            for copy in copies:
                entries.add(
                    lost, f"Unsaved {copy.what} of {copy.when}", partial(recovery.recover, copy)
                )
            entries.add(lost, "Discard these", recovery.discard_left_behind)

    menu.aboutToShow.connect(list_recent)
    menu.aboutToShow.connect(list_lost)
