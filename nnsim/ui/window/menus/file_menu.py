"""The File menu."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from nnsim.ui.files.exports import EXPORTS
from nnsim.ui.files.recovery import date_and_time
from nnsim.ui.files.study_table import export_study
from nnsim.ui.session import commands
from nnsim.ui.widgets.controls import escape_mnemonics
from nnsim.ui.window.main_window import MainWindow
from nnsim.ui.window.menus.actions import Key, MenuActions


def fill_file_menu(menu: QMenu, actions: MenuActions, window: MainWindow) -> None:
    session, files = window.session, window.files
    actions.add(menu, "&Open…", files.choose_and_open, Key.Open)
    recent, lost = menu.addMenu("Open &recent"), menu.addMenu("Reco&ver")
    actions.add(menu, "&Import a table…", files.choose_and_import, "Ctrl+I")
    # A text field or the table of points claims this key first, while it has the keyboard.
    actions.add(menu, "&Paste a table…", files.paste, Key.Paste)
    actions.add(menu, "Open a Playground &link…", files.ask_for_link)
    menu.addSeparator()
    actions.add(menu, "&Save", files.save, Key.Save)
    actions.add(menu, "Save &as…", files.save_as, "Ctrl+Shift+S")
    actions.add(menu, "Save a &worksheet…", files.save_worksheet)
    homework = menu.addMenu("&Homework")
    actions.add(homework, "&Set a homework…", partial(_set_homework, window))
    actions.add(homework, "&Mark a homework…", partial(_mark_homework, window))
    export = menu.addMenu("&Export")
    for kind in EXPORTS:
        actions.add(export, f"{kind.title}…", partial(files.export, kind))
    actions.add(
        export,
        "The study's table…",
        partial(export_study, session, files),
        when=lambda: session.studies.study is not None,
    )
    menu.addSeparator()
    actions.add(menu, "&Quit", window.close, "Ctrl+Q")

    def list_recent() -> None:
        recent.clear()
        recent.setEnabled(bool(files.recent))
        for path in files.recent:
            actions.add(
                recent,
                escape_mnemonics(f"{path.name}  –  {path.parent}"),
                partial(files.open, path),
            )

    def list_lost() -> None:
        recovery = window.recovery
        copies, set_aside = recovery.left_behind() if recovery else [], session.document.set_aside
        lost.clear()
        lost.menuAction().setVisible(bool(copies or set_aside))
        seen = Counter[str]()

        def add(text: str, bring_back: Callable[[], None]) -> None:
            """Several works may have been left in the same minute."""
            seen[text] += 1
            actions.add(lost, text + f" ({seen[text]})" * (seen[text] > 1), bring_back)

        for each in reversed(set_aside):
            what = escape_mnemonics(each.source.path.name) if each.source.path else "work"
            text = f"Unsaved {what}, left on {date_and_time(each.time)}"
            add(text, partial(commands.bring_back, session, each.source.key))
        if recovery:
            for copy in copies:
                text = f"Unsaved {copy.what} of {date_and_time(copy.time)}"
                add(text, partial(recovery.recover, copy))
        actions.add(lost, "Discard these", discard_lost)

    def discard_lost() -> None:
        session.queue.submit(lambda document: replace(document, set_aside=()))
        if window.recovery:
            window.recovery.discard_left_behind()

    menu.aboutToShow.connect(list_recent)
    menu.aboutToShow.connect(list_lost)


def _set_homework(window: MainWindow) -> None:
    from nnsim.ui.dialogs.homework.setting import SetHomeworkDialog
    from nnsim.ui.files.homework_folder import save_homework

    SetHomeworkDialog(window.session, window, window.files.folder(), save_homework).open()


def _mark_homework(window: MainWindow) -> None:
    from nnsim.ui.dialogs.homework.marking import MarkHomeworkDialog

    MarkHomeworkDialog(window.session, window, window.files.folder()).open()
