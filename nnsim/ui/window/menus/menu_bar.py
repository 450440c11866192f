"""The menu bar. Every shortcut belongs to one of its entries."""

from functools import cache

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from nnsim.ui.dialogs.about import show_about
from nnsim.ui.dialogs.shortcuts import ShortcutSheet
from nnsim.ui.window.keyboard import EnterPresses, ListsTakeArrows
from nnsim.ui.window.main_window import MainWindow
from nnsim.ui.window.menus.actions import MenuActions
from nnsim.ui.window.menus.edit_menu import fill_edit_menu
from nnsim.ui.window.menus.file_menu import fill_file_menu
from nnsim.ui.window.menus.lesson_menu import fill_lesson_menu
from nnsim.ui.window.menus.run_menus import add_data_entries, fill_model_menu, fill_train_menu
from nnsim.ui.window.menus.view_menu import fill_view_menu
from nnsim.ui.window.presenting import Presenter


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        bar, actions = window.menuBar(), MenuActions(window.session, self)
        EnterPresses(window.magnifier.content)
        ListsTakeArrows(window.magnifier)
        presenter = Presenter(window)
        fill_file_menu(bar.addMenu("&File"), actions, window)
        fill_edit_menu(bar.addMenu("&Edit"), actions, window.session)
        bar.addMenu(window.data.menu)
        add_data_entries(window.data.menu, actions, window.session)
        fill_model_menu(bar.addMenu("&Model"), actions, window)
        fill_train_menu(bar.addMenu("&Train"), actions, window.session)
        fill_view_menu(bar.addMenu("&View"), actions, window, presenter)
        fill_lesson_menu(bar.addMenu("&Lessons"), actions, window, presenter)
        _fill_help_menu(bar.addMenu("&Help"), actions, window)
        # Shortcuts stop working when their menu bar is hidden, unless the window has them too.
        window.addActions(bar.actions())


def _fill_help_menu(menu: QMenu, actions: MenuActions, window: MainWindow) -> None:
    sheet = cache(lambda: ShortcutSheet(window, window.magnifier.content))
    actions.add(menu, "&Shortcuts", lambda: sheet().show(), "F1")
    actions.add(menu, "&About nnsim", lambda: show_about(window))
