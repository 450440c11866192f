"""What the user can ask for from more than one place: a button, a menu entry, a key or a view."""

from collections.abc import Callable

from nnsim.data.points import Points
from nnsim.experiment import changes
from nnsim.experiment.run import Run
from nnsim.experiment.work import Work
from nnsim.ui.session.session import Desk


def change_settings(desk: Desk, drag: object = None, **settings: object) -> None:
    desk.queue.change_run(
        "Change settings", lambda run: changes.change_settings(run, **settings), drag
    )


def start_over(
    desk: Desk, label: str, change: Callable[[Work], Work], then: Callable[[], object] | None = None
) -> None:
    """For a change that begins another run, which should wait at its first step."""
    desk.transport.pause()
    desk.queue.change_work(label, change, then)


def choose_model(desk: Desk, model: str) -> None:
    start_over(desk, "Change model", lambda work: work.with_model(model))


def use_points(desk: Desk, label: str, make: Callable[[], Points]) -> None:
    start_over(desk, label, lambda work: work.with_points(make()))


def clear_points(desk: Desk) -> None:
    start_over(desk, "Clear", lambda work: work.with_run(changes.clear_points(work.run)))


def restart(desk: Desk, how: Callable[[Run], Run] = changes.restart) -> None:
    start_over(desk, "Restart", lambda work: work.with_run(how(work.run)))


def add_class(desk: Desk) -> None:
    def choose_it() -> None:
        desk.look(label=len(desk.run.points.columns.classes) - 1)

    desk.queue.change_run("Add class", changes.add_class, then=choose_it)


def toggle_comparison(desk: Desk) -> None:
    desk.queue.change_work(
        "Compare", Work.with_comparison_toggled, lambda: desk.look(tab="compare", enlarged="")
    )


def step(desk: Desk, by: int) -> None:
    """What the arrow keys do: move the debugger if it is shown, and else the run."""
    (desk.walker or desk.transport.step)(by)


def play_or_pause(desk: Desk) -> None:
    transport, run = desk.transport, desk.transport.leader
    transport.stop_moves()
    if transport.playing:
        transport.pause()
    elif desk.queue.busy or run.status == "stopped":
        transport.play()
    elif run.status == "diverged":
        return  # the status line says so already, and offers the remedy
    elif run.settings.rule == "exact":
        desk.say("This is already the best fit. Choose “Learns by: Gradient” to watch it learn.")
    else:
        desk.say("No point is wrong, so there is nothing to correct. Add one, or restart with R.")
