"""Early stopping: after N epochs without a new least held-out loss, return to the best epoch.

All of it is read from the history, so rewinding, editing and reopening need no further record.
"""

from dataclasses import dataclass

import numpy as np

from nnsim.experiment.training.history import EPOCH, HELD_OUT_LOSS, STEP, History
from nnsim.experiment.training.scores import Scores
from nnsim.experiment.training.state import State


@dataclass(frozen=True)
class BestEpoch:
    """Of the moments at which an epoch was complete, the first with the least held-out loss."""

    epoch: int
    step: int
    loss: float

    def exhausts(self, patience: int, state: State) -> bool:
        """Whether training stops at that later state."""
        return state.visited == 0 and state.epoch - self.epoch >= patience and not state.converged


def best_recorded(history: History, since: int) -> BestEpoch | None:
    """Losses before the step `since` do not count, since they measured something else."""
    rows = history.rows_since(since)
    rows = rows[(rows[:, EPOCH] % 1 == 0) & np.isfinite(rows[:, HELD_OUT_LOSS])]
    if len(rows) == 0:
        return None
    row = rows[rows[:, HELD_OUT_LOSS].argmin()]
    return BestEpoch(int(row[EPOCH]), int(row[STEP]), float(row[HELD_OUT_LOSS]))


def best_after(best: BestEpoch | None, state: State, scores: Scores) -> BestEpoch | None:
    """The best epoch once this state has been scored as well."""
    if state.visited or not scores.held_out or (best and best.loss <= scores.held_out.loss):
        return best
    return BestEpoch(state.epoch, state.step, scores.held_out.loss)
