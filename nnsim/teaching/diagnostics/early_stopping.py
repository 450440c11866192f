"""Finding the step with the lowest held-out loss."""

import math
from dataclasses import dataclass

import numpy as np

from nnsim._progress import monitored, raise_if_stopped, report
from nnsim.experiment.playback import seek
from nnsim.experiment.run import Run
from nnsim.experiment.training.history import HELD_OUT_LOSS, STEP

# In the units of Problem.cost: what a search may spend, and what any step costs on top of its size.
_SEARCH_WORK, _STEP_OVERHEAD = 20_000_000_000, 400_000
_MIN_STEPS = 128


@dataclass(frozen=True)
class LowestLoss:
    """The lowest held-out loss that the history has recorded."""

    step: int
    loss: float
    certain: bool
    """False if the history has no row for some steps, one of which may be lower still."""


def lowest_recorded(run: Run) -> LowestLoss:
    since = run.experiment.comparable_since(run.state.step)
    rows = run.history.rows_since(since)
    steps, losses = rows[rows[:, STEP] <= run.state.step][:, [STEP, HELD_OUT_LOSS]].T
    if not len(steps) or steps[-1] < run.state.step:
        steps, losses = np.append(steps, run.state.step), np.append(losses, _held_out_loss(run))
    best = int(losses.argmin())
    return LowestLoss(int(steps[best]), float(losses[best]), len(steps) > run.state.step - since)


def rewound_to_best(run: Run) -> Run:
    """Replays the steps that the history lacks. A very long run is searched around its lowest."""
    lowest = lowest_recorded(run)
    if lowest.certain:
        return seek(run, lowest.step)
    each_step = len(run.points) * run.problem.cost + _STEP_OVERHEAD
    affordable = max(_MIN_STEPS, _SEARCH_WORK // each_step)
    first = min(lowest.step - affordable // 2, run.state.step - affordable)
    first = max(first, run.experiment.comparable_since(run.state.step))
    steps = range(first, min(first + affordable, run.state.step) + 1)
    best = run = seek(run, first)
    for done, step in enumerate(steps):
        report("Finding the best step", done / len(steps))
        raise_if_stopped()
        with monitored(None):  # or else each single step would report as a replay of its own
            run = seek(run, step)
        best = min(best, run, key=_held_out_loss)
    return best


def _held_out_loss(run: Run) -> float:
    return run.scores.held_out.loss if run.scores.held_out else math.inf
