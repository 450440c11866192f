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
from nnsim.ui.session.session import Desk
from nnsim.ui.views.canvas.tools import TOOLS
from nnsim.ui.window.menus.actions import Entries, Key


def fill_edit_menu(menu: QMenu, entries: Entries, desk: Desk) -> None:
    queue = desk.queue

    def selected() -> bool:
        return bool(desk.focus.selection)

    def on_selection(label: str, change: Callable[[Run, tuple[int, ...]], Run]) -> None:
        selection = desk.focus.selection
        queue.edit_points(label, lambda run: change(run, selection))

    def select_all() -> None:
        desk.look(selection=tuple(desk.run.points.ids.tolist()))

    def paint() -> None:
        value = desk.focus.label if desk.run.points.columns.classes else desk.focus.value
        on_selection("Change points", lambda run, ids: changes.set_targets(run, ids, value))

    _add_undo_and_redo(menu, entries, queue)
    menu.addSeparator()
    entries.add(menu, "Select &all points", select_all, Key.SelectAll)
    remove = partial(on_selection, "Remove points", changes.remove_points)
    entries.add(menu, "Re&move the selection", remove, "Del", "Backspace", when=selected)
    entries.add(
        menu,
        "Give it the current &class or value",
        paint,
        "C",
        when=lambda: (
            selected() and (desk.run.points.columns.classes or desk.focus.plane.up is not None)
        ),
    )
    for text, held in (("&Hold it out", True), ("&Train on it", False)):
        change = partial(changes.hold_out_points, held=held)
        entries.add(menu, text, partial(on_selection, "Hold out", change), when=selected)
    entries.add(menu, "C&lear all points", partial(commands.clear_points, desk), "Ctrl+Del")
    menu.addSeparator()
    tools = menu.addMenu("T&ool")
    for key, tool in TOOLS.items():
        entries.add(tools, tool.title, partial(desk.look, tool=key), tool.key)
    _fill_classes(menu.addMenu("Cla&ss"), entries, desk)


def _add_undo_and_redo(menu: QMenu, entries: Entries, queue: CommandQueue) -> None:
    undo = entries.add(menu, "&Undo", partial(queue.submit, Document.undone), Key.Undo)
    redo = entries.add(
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

    entries.keep_current(name_the_changes)


def _fill_classes(menu: QMenu, entries: Entries, desk: Desk) -> None:
    def count() -> int:
        return len(desk.run.points.columns.classes)

    def choose(index: int) -> None:
        desk.look(label=class_order(desk.run.points)[index])

    def has(index: int) -> bool:
        return index < count()

    def remove() -> None:
        label = desk.focus.label
        desk.queue.edit_points("Remove class", lambda run: changes.remove_class(run, label))

    for index in range(changes.CANVAS_CLASSES):
        key = str((index + 1) % 10)
        entries.add(
            menu, f"Class {index + 1}", partial(choose, index), key, when=partial(has, index)
        )
    menu.addSeparator()
    entries.add(menu, "&Add a class", partial(commands.add_class, desk), when=count)
    entries.add(menu, "&Remove the current class", remove, when=partial(has, 2))
