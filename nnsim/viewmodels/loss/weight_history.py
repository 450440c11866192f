"""Each layer's weights through a run.

The history holds no weights, so they come from the run's checkpoints and from a bounded replay.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnsim.experiment import playback
from nnsim.experiment.run import Run
from nnsim.experiment.training.history import EPOCH, STEP, epoch_of
from nnsim.experiment.training.state import State
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import layers_of

# In a longer run, the checkpoints are only a few pixels apart.
_MAX_STEPS_REPLAYED = 8192
_MAX_MULTIPLICATIONS = 50_000_000


@dataclass(frozen=True, eq=False)
class LayerHistory:
    layer: int
    count: int
    """How many weights the layer trains."""
    places: list[tuple[int, int]]
    """The row i and column j of each weight that is plotted."""
    epochs: Floats
    values: Floats
    """A row for each of the epochs, and a column for each place."""
    breaks: list[int]
    """The rows that lie so far after the one before that a line between them would mislead."""


def is_worth_replaying(run: Run) -> bool:
    """Whether `replayed_states` adds detail that can be seen, and is quick."""
    steps = min(run.end.step, run.checkpoints.spacing)
    work = steps * run.end_problem.batch * len(run.end.weights)
    return 1 < run.end.step <= _MAX_STEPS_REPLAYED and work <= _MAX_MULTIPLICATIONS


def replayed_states(run: Run) -> list[State]:
    """The single steps at both ends of the run. This is too slow for the window's thread."""
    return playback.recent_states(playback.seek(run, run.end.step))


def layer_histories(
    run: Run, max_count: int, replayed: Sequence[State] = (), until_now: bool = False
) -> list[LayerHistory]:
    """At most `max_count` weights of each layer, up to the run's end unless `until_now`."""
    known = {state.step: state for state in (*replayed, *run.checkpoints.states, run.end)}
    longest_gap = max(64, run.end.step // 8)
    if run.checkpoints.spacing > longest_gap:  # a large network, whose file has room for few
        known |= {state.step: state for state in run.checkpoints.extras}
    last = run.state if until_now else run.end
    known[last.step] = last
    steps = sorted(step for step in known if step <= last.step)
    breaks = (np.flatnonzero(np.diff(steps) > longest_gap) + 1).tolist()
    rows = run.history.rows
    epochs = np.interp(
        steps,
        np.append(rows[:, STEP], run.end.step),
        np.append(rows[:, EPOCH], epoch_of(run.end_problem, run.end)),
    )
    first_row, histories = int(run.settings.no_bias), []
    indices = np.arange(len(run.end.weights), dtype=np.float64)
    for layer, matrix in enumerate(layers_of(indices, run.end_problem.shape)):
        trained = matrix[first_row:].astype(np.intp)
        # An even sample, which stays the same while the weights change.
        picks = np.linspace(0, trained.size - 1, min(trained.size, max_count)).astype(np.intp)
        places = [divmod(n + first_row * matrix.shape[1], matrix.shape[1]) for n in picks.tolist()]
        indices_shown = trained.ravel()[picks]
        values = np.array([known[step].weights[indices_shown] for step in steps])
        histories.append(
            LayerHistory(layer, trained.size, places, np.asarray(epochs), values, breaks)
        )
    return histories
