"""The Edit menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from nnsim.experiment import changes
from nnsim.experiment.document import Document
from nnsim.experiment.run import Run
from nnsim.teaching.names import class_order
from nnsim.ui.session import commands
from nnsim.ui.session.command_queue import CommandQueue
from nnsim.ui.session.session import Session
from nnsim.ui.views.canvas.tools import TOOLS
from nnsim.ui.window.menus.actions import Key, MenuActions


def fill_edit_menu(menu: QMenu, actions: MenuActions, session: Session) -> None:
    queue = session.queue

    def selected() -> bool:
        return bool(session.view.selection)

    def on_selection(label: str, change: Callable[[Run, tuple[int, ...]], Run]) -> None:
        selection = session.view.selection
        queue.edit_points(label, lambda run: change(run, selection))

    def select_all() -> None:
        session.set_view(selection=tuple(session.run.points.ids.tolist()))

    def paint() -> None:
        value = session.view.label if session.run.points.columns.classes else session.view.value
        on_selection("Change points", lambda run, ids: changes.set_targets(run, ids, value))

    _add_undo_and_redo(menu, actions, queue)
    menu.addSeparator()
    actions.add(menu, "Select &all points", select_all, Key.SelectAll)
    remove = partial(on_selection, "Remove points", changes.remove_points)
    actions.add(menu, "Re&move the selection", remove, "Del", "Backspace", when=selected)
    actions.add(
        menu,
        "Give it the current &class or value",
        paint,
        "C",
        when=lambda: (
            selected() and (session.run.points.columns.classes or session.view.plane.up is not None)
        ),
    )
    for text, held in (("&Hold it out", True), ("&Train on it", False)):
        change = partial(changes.hold_out_points, held=held)
        actions.add(menu, text, partial(on_selection, "Hold out", change), when=selected)
    actions.add(menu, "C&lear all points", partial(commands.clear_points, session), "Ctrl+Del")
    menu.addSeparator()
    tools = menu.addMenu("T&ool")
    for key, tool in TOOLS.items():
        actions.add(tools, tool.title, partial(session.set_view, tool=key), tool.key)
    _fill_classes(menu.addMenu("Cla&ss"), actions, session)


def _add_undo_and_redo(menu: QMenu, actions: MenuActions, queue: CommandQueue) -> None:
    undo = actions.add(menu, "&Undo", partial(queue.submit, Document.undone), Key.Undo)
    redo = actions.add(
        menu, "&Redo", partial(queue.submit, Document.redone), "Ctrl+Shift+Z", Key.Redo
    )

    def name_the_changes() -> None:
        document = queue.document
        for action, verb, stack in (
            (undo, "&Undo", document.undos),
            (redo, "&Redo", document.redos),
        ):
            # An edit that is still on its way can be undone too.
            action.setEnabled(bool(stack) or queue.busy)
            action.setText(f"{verb} {stack[-1].label.lower()}" if stack else verb)

    actions.keep_current(name_the_changes)


def _fill_classes(menu: QMenu, actions: MenuActions, session: Session) -> None:
    def count() -> int:
        return len(session.run.points.columns.classes)

    def choose(index: int) -> None:
        session.set_view(label=class_order(session.run.points)[index])

    def has(index: int) -> bool:
        return index < count()

    def remove() -> None:
        label = session.view.label
        session.queue.edit_points("Remove class", lambda run: changes.remove_class(run, label))

    for index in range(changes.CANVAS_CLASSES):
        key = str((index + 1) % 10)
        actions.add(
            menu, f"Class {index + 1}", partial(choose, index), key, when=partial(has, index)
        )
    menu.addSeparator()
    actions.add(menu, "&Add a class", partial(commands.add_class, session), when=count)
    actions.add(menu, "&Remove the current class", remove, when=partial(has, 2))
