"""How the losses have gone since the last edit, smoothed so that a diagnosis does not flicker.

The time since the edit is cut into spans of whole epochs, each ending about a quarter later than
the one before. Only finished spans count, so the trend changes less and less often as a run goes
on, and a span's median ignores the odd bad epoch.
"""

import math
from dataclasses import dataclass

import numpy as np

from nnsim.experiment.run import Run
from nnsim.experiment.training.history import STEP
from nnsim.learning.arrays import Floats

_GROWTH = 1.25
_ROWS_PER_SPAN = 9


@dataclass(frozen=True, eq=False)
class Trend:
    since: int
    """The step of the last edit at or before the step on screen, or 0."""
    rows: Floats
    """The history from that edit to the step on screen."""
    ends: Floats
    """The step at which each finished span ends."""
    spans: Floats
    """For each finished span, the median of each column of the history."""


def _last_edit_step(run: Run) -> int:
    done = run.experiment.entries_until(run.state.step)
    return run.experiment.log[done - 1].step if done else 0


def trend_of(run: Run) -> Trend:
    since, rows = _last_edit_step(run), run.history.rows
    first, stop = np.searchsorted(rows[:, STEP], [since, run.state.step], side="right")
    # An edit leaves two rows at its step, before and after. Thinning may have kept only the first.
    if since == 0 or (first >= 2 and rows[first - 2, STEP] == since):
        first -= 1
    rows = rows[first:stop]

    epoch, edges = run.problem.steps_per_epoch, [0]
    elapsed = (run.state.step - since) // epoch if len(rows) else 0
    while (edge := max(edges[-1] + 1, math.floor(edges[-1] * _GROWTH))) <= elapsed:
        edges.append(edge)
    steps = since + epoch * np.array(edges, dtype=np.float64)
    shares = np.arange(1, _ROWS_PER_SPAN + 1) / _ROWS_PER_SPAN
    sampled_steps = steps[:-1, None] + epoch * np.ceil(np.diff(edges)[:, None] * shares)
    picked = np.maximum(0, np.searchsorted(rows[:, STEP], sampled_steps, side="right") - 1)
    return Trend(since, rows, steps[1:], np.sort(rows[picked], axis=1)[:, _ROWS_PER_SPAN // 2])
