"""The record of a run's losses. It is immutable, and is thinned out as the run grows long."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnsim.experiment.training.problem import Problem
from nnsim.experiment.training.scores import Scores, delta_sizes
from nnsim.experiment.training.state import State
from nnsim.learning.arrays import Floats

# The columns. From DELTAS on there is one for each layer. NaN stands for "not measured".
STEP, EPOCH, LOSS, HELD_OUT_LOSS, ACCURACY, HELD_OUT_ACCURACY, DELTAS = range(7)

MAX_ROWS = 32_768
_CHUNK_ROWS = 512


def epoch_of(problem: Problem, state: State) -> float:
    """Whole epochs, plus the share of this one."""
    return state.epoch + state.visited / max(1, problem.training_count)


def row_of(problem: Problem, state: State, scores: Scores) -> list[float]:
    both = scores.training, scores.held_out
    values = [score.loss if score else None for score in both]
    values += [score.accuracy if score else None for score in both]
    sizes = [math.nan] * (len(problem.shape) - 1)
    if scores.training:
        sizes = scores.delta_sizes or delta_sizes(problem, state.weights)
    return [
        state.step,
        epoch_of(problem, state),
        *(math.nan if value is None else value for value in values),
        *sizes,
    ]


@dataclass(frozen=True, eq=False)
class History:
    chunks: tuple[Floats, ...]
    """Rows by ascending step. Versions of a history share all chunks but the last."""
    pinned: int = 0
    """A step whose row is never thinned out."""

    @property
    def rows(self) -> Floats:
        return np.concatenate(self.chunks)

    @property
    def last_step(self) -> int:
        return int(self.chunks[-1][-1, STEP])

    def rows_since(self, edit: int) -> Floats:
        """The rows from just after the edits at that step on, with one row for each step."""
        rows = self.rows
        steps = rows[:, STEP]
        # An edit leaves two rows at its step, of which only the later can be shown again.
        kept = (steps >= edit) & (np.diff(steps, append=math.inf) > 0)
        if edit and np.count_nonzero(steps == edit) == 1:
            kept &= steps > edit  # thinning may have kept the row from before the edit
        since: Floats = rows[kept]
        return since

    def extended(self, rows: Sequence[Sequence[float]]) -> "History":
        if not rows:
            return self
        *earlier, last = self.chunks
        new = np.array(rows)
        tail = [np.concatenate([last, new])] if len(last) < _CHUNK_ROWS else [last, new]
        history = History((*earlier, *tail), self.pinned)
        while sum(map(len, history.chunks)) > MAX_ROWS:
            history = history._thinned()
        return history

    def edited(self, row: Sequence[float]) -> "History":
        """Ends at the row's step, with the losses from before and after that step's edits."""
        chunks = [chunk for chunk in self.chunks if chunk[0, STEP] < row[STEP]]
        if not chunks:
            return History((np.array([row]),))
        following = self.chunks[len(chunks) : len(chunks) + 1]
        last = np.concatenate([chunks[-1], *(chunk[:1] for chunk in following)])
        before = int(np.searchsorted(last[:, STEP], row[STEP]))
        kept = before + int(before < len(last) and last[before, STEP] == row[STEP])
        return History((*chunks[:-1], last[:kept]), self.pinned).extended([row])

    def _thinned(self) -> "History":
        """Keeps half as many rows as are allowed, spread evenly over the steps."""
        rows = self.rows
        steps = np.linspace(0, rows[-1, STEP], MAX_ROWS // 2)
        pinned = np.flatnonzero(rows[:, STEP] == self.pinned)
        kept = rows[np.union1d(np.searchsorted(rows[:, STEP], steps), pinned)]
        return History(tuple(np.array_split(kept, -(-len(kept) // _CHUNK_ROWS))), self.pinned)
