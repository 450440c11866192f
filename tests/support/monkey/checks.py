"""What must hold, whatever the random user has done."""

import re
from contextlib import ExitStack
from functools import partial

from PySide6.QtCore import QCoreApplication, QObject
from PySide6.QtWidgets import QLabel

from nnsim.experiment.playback import Goal, advance, seek
from nnsim.ui.plotting.plot import PlotBox, PlotGrid

_NOT_A_NUMBER = re.compile(r"\b(nan|inf|NaN|Inf|NAN|INF)\b")
_LONGEST_REPLAY = 300
# Turns of the event loop. It takes two for what a paint asks for to be laid out.
_QUIET_TURNS, _MOST_TURNS = 3, 30


def shows_no_number(text):
    """A refusal may quote what a file holds."""
    return bool(_NOT_A_NUMBER.search(text.partition("“")[0]))


def faults_on_screen(window):
    """At rest, every view shows the run as it is."""
    session, canvas = window.session, window.canvas_card.canvas
    run, rival = session.run, session.rival
    if not session.queue.busy:
        if canvas.isVisible() and canvas._drawn[:2] != (run.state.weights.tobytes(), run.problem):
            yield "stale canvas"
        clock, step = window.top_bar.steps, session.transport.leader.state.step
        if window.top_bar.isVisible() and clock.text() != f"step {step:,}":
            yield "stale clock"
    if rival and rival.end_problem.points.ids.tolist() != run.end_problem.points.ids.tolist():
        yield "unshared points"
    texts = (label.text() for label in window.magnifier.content.findChildren(QLabel))
    yield from filter(shows_no_number, texts)
    if not session.studies.running:
        plots = filter(PlotGrid.isVisible, window.magnifier.content.findChildren(PlotGrid))
        yield from (f"{name} shakes" for name in shaking(plots))


def shaking(plots):
    """The names of those plots that never stop being laid out anew."""
    moved_at = {}
    with ExitStack() as connections:
        for plot in plots:
            note = partial(lambda plot: moved_at.update({plot: turn}), plot)
            for box in (each for each in plot.scene().items() if isinstance(each, PlotBox)):
                connections.callback(QObject.disconnect, box.geometryChanged.connect(note))
        for turn in range(_MOST_TURNS):
            QCoreApplication.processEvents()
            if turn - max(moved_at.values(), default=-1) >= _QUIET_TURNS:
                return []
    restless = (plot for plot, last in moved_at.items() if turn - last < _QUIET_TURNS)
    return [f"{type(plot).__name__} at {plot.size().toTuple()}" for plot in restless]


def differences(saved, opened, tally):
    """Between some work and what its file gave back, to the bit."""
    run, kinds = saved.run, ["any work"]
    pairs = [("", _of_work(saved), _of_work(opened)), ("", _of_run(run), _of_run(opened.run))]
    if saved.rival and opened.rival:
        pairs.append(("rival's ", _of_run(saved.rival), _of_run(opened.rival)))
    if run.settings.rule.takes_steps and run.problem.training_count and not run.diverged:
        goal = Goal(run.state.step + 2)
        pairs.append(("later ", *(_of_state(advance(r, goal).state) for r in (run, opened.run))))
        if 0 < run.state.step <= _LONGEST_REPLAY:
            replayed = advance(seek(opened.run, 0), Goal(run.state.step))
            if replayed.state.step == run.state.step:
                pairs.append(("replayed ", _of_state(run.state), _of_state(replayed.state)))
                kinds.append("replayed from step 0")
    held = {
        "trained": run.end.step,
        "rewound": run.rewound,
        "with edits": run.experiment.log,
        "with a rival": saved.rival,
        "with a study": saved.study,
        "with a test set": run.points.test_count,
    }
    for kind in kinds + [kind for kind, holds in held.items() if holds]:
        tally.count("reopened and compared", kind)
    for whose, before, after in pairs:
        yield from (f"the {whose}{name} differ" for name in before if before[name] != after[name])


def _of_work(work):
    study = work.study
    return {
        "rivals": work.rival is None,
        "test set's covers": work.revealed,
        "spare points": _of_points(work.spare),
        "study's plans": study and study.plan,
        "study's weights": study and [_bits(run.weights) for run in study.runs if run.finished],
    }


def _of_run(run):
    return _of_state(run.state) | {
        "last weights": _bits(run.end.weights),
        "points": _of_points(run.points),
        "last points": _of_points(run.end_problem.points),
        "settings": (run.settings, run.end_problem.settings),
        "statuses": run.status,
    }


def _of_state(state):
    return {"steps": state.step, "weights": _bits(state.weights), "memories": _bits(state.memory)}


def _of_points(points):
    if points is None:
        return None
    arrays = points.x, points.y, points.ids, points.held_out, points.clicked
    return points.columns, points.recipe, *map(_bits, arrays), _of_points(points.test)


def _bits(array):
    return None if array is None else array.tobytes()
