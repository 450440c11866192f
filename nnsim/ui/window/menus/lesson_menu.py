"""The Lessons menu."""

from functools import cache, partial

from PySide6.QtWidgets import QMenu

from nnsim.teaching.lessons.library import weeks
from nnsim.ui.dialogs.gallery import Gallery
from nnsim.ui.dialogs.lesson_editor.editor import LessonEditor
from nnsim.ui.widgets.controls import escape_mnemonics
from nnsim.ui.window.main_window import MainWindow
from nnsim.ui.window.menus.actions import MenuActions
from nnsim.ui.window.presenting import Presenter


def fill_lesson_menu(
    menu: QMenu, actions: MenuActions, window: MainWindow, presenter: Presenter
) -> None:
    lesson_player = window.lesson_player
    gallery = cache(lambda: Gallery(lesson_player, window, window.files.own_lessons))

    def show_editor() -> LessonEditor:
        editor = window.lesson_editor
        editor.follow_player()
        editor.show()
        editor.raise_()
        editor.activateWindow()
        return editor

    actions.add(menu, "&Gallery…", lambda: gallery().open(), "Ctrl+L")
    window.top_bar.lessons.clicked.connect(lambda: gallery().open())
    for week in weeks():
        submenu = menu.addMenu(week.heading)
        for lesson in week.lessons.values():
            actions.add(
                submenu, escape_mnemonics(lesson.title), partial(lesson_player.open, lesson)
            )
    menu.addSeparator()
    # Some clickers send the page keys, and others the arrows.
    for text, by, key, arrows in (
        ("&Next", 1, "PgDown", ("Right", "Down")),
        ("&Back", -1, "PgUp", ("Left", "Up")),
    ):
        action = actions.add(menu, text, partial(presenter.page, by), key)
        actions.lend(action, *arrows, when=lambda: window.session.view.presenting)
    actions.add(menu, "&Leave the lesson", lesson_player.leave, when=lambda: lesson_player.lesson)
    menu.addSeparator()
    actions.add(menu, "&Make or edit a lesson…", show_editor)
    actions.add(menu, "&Capture this as a stage", lambda: show_editor().capture(), "Ctrl+K")
    actions.add(menu, "&Record a press", lambda: show_editor().record(), "Ctrl+Shift+K")
