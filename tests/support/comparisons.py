"""Comparisons for tests, without the clicks that make them."""

from nnsim.experiment import changes
from nnsim.experiment.playback import Goal
from nnsim.experiment.work import Work
from support import run_on


def compared(source, steps, rival, **choices):
    """Two runs, of which the second differs in the settings `rival`."""
    run = run_on(source, **choices)
    work = Work(run, rival=changes.restart(changes.change_settings(run, **rival)))
    return work.advanced(Goal(steps), lambda: True)


def show_comparison(hands, *arguments, **choices):
    work = compared(*arguments, **choices)
    hands.queue.change_work("Compare", lambda _: work)
    hands.settle()
    return hands
