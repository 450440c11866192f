"""The only code that advances the weights, so stepping, playing and seeking agree to the bit."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from nnsim._errors import NnsimError
from nnsim.experiment.training.problem import Problem
from nnsim.experiment.training.state import Pocket, State
from nnsim.learning import perceptron
from nnsim.learning.activations import Activation
from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.fast.descent import Descent, UpdateSettings
from nnsim.learning.weights import Shape, layers_of

KeepGoing = Callable[[], bool]

_SMALL = 100_000
"""The work of a batch, in the units of Problem.cost."""


def always() -> bool:
    return True


class Stepper:
    """Holds working memory, so each thread makes its own."""

    def __init__(self, problem: Problem, picks: Mapping[int, int] | None = None) -> None:
        if problem.training_count == 0:
            raise NnsimError("There are no points to train on.")
        self.problem, self._picks = problem, picks or {}

    def next_rows(self, state: State, steps: int) -> tuple[Ints, bool]:
        """The rows of `training` for those steps, and whether it is one that the user picked."""
        problem, pick = self.problem, self._picks.get(state.step)
        if pick is not None and pick in problem.training.ids:
            return np.flatnonzero(problem.training.ids == pick), True
        return problem.order(state.epoch)[state.visited :][: steps * problem.batch], False

    def advance(self, state: State, steps: int, keep_going: KeepGoing = always) -> State:
        """Takes from one to `steps` steps. It stops at the end of the epoch."""
        problem = self.problem
        rows, picked = self.next_rows(state, steps)
        learn = self._correct if problem.settings.rule.corrects_mistakes else self._descend
        used, weights, memory, updates, pocket = learn(state, rows, keep_going)
        epochs, visited = divmod(state.visited + (0 if picked else used), problem.training_count)
        return State(
            weights,
            memory,
            state.step - (-used // problem.batch),
            state.epoch + epochs,
            visited,
            updates,
            int(problem.training.ids[rows[used - 1]]),
            pocket,
        )

    @cached_property
    def _descent(self) -> Descent:
        problem, s = self.problem, self.problem.settings
        update = UpdateSettings(
            problem.loss, s.learning_rate, s.optimizer, s.l1, s.l2, s.trains_biases
        )
        if problem.batch * problem.cost > _SMALL:
            return Descent(problem.shape, problem.activations, update)
        return _kept_descent(threading.get_ident(), problem.shape, problem.activations, update)

    def _descend(
        self, state: State, rows: Ints, keep_going: KeepGoing
    ) -> tuple[int, Floats, Floats, int, Pocket | None]:
        descent, training = self._descent, self.problem.training
        descent.weights[:], descent.memory[:] = state.weights, state.memory
        descent.updates = state.updates
        x, y = training.x.take(rows, axis=0), training.y.take(rows, axis=0)
        used = descent.train(x, y, self.problem.batch, keep_going)
        return used, descent.weights.copy(), descent.memory.copy(), descent.updates, None

    def _correct(
        self, state: State, rows: Ints, keep_going: KeepGoing
    ) -> tuple[int, Floats, Floats, int, Pocket | None]:
        training, settings = self.problem.training, self.problem.settings
        weights, mistakes, used = state.weights.copy(), state.updates, 0
        pocket = state.pocket or fresh_pocket(self.problem, state.weights)
        (w,) = layers_of(weights, self.problem.shape)
        rate, train_biases = settings.learning_rate, settings.trains_biases
        rounds_ties = self.problem.rounds_ties
        suspects = np.ones(len(training), dtype=np.bool_)
        for row in rows.tolist():
            used += 1
            if suspects[row] and perceptron.learn_point(
                w, training.x[row], int(training.labels[row]), rate, train_biases, rounds_ties
            ):
                mistakes += 1
                are_wrong = perceptron.are_wrong(w, training.x, training.labels, rounds_ties)
                wrong = int(np.count_nonzero(are_wrong))
                if wrong < pocket.fewest_wrong:
                    pocket = Pocket(wrong, wrong, weights.copy())
                else:
                    pocket = replace(pocket, wrong_now=wrong)
                # Right points need no second look. Without rounding they do, because the sum for
                # one point alone can fall on the other side of a tie.
                if rounds_ties:
                    suspects = are_wrong
            if pocket.wrong_now == 0 or not keep_going():
                break
        return used, weights, state.memory, mistakes, pocket


@lru_cache(maxsize=4)
def _kept_descent(
    thread: int, shape: Shape, activations: tuple[Activation, ...], update: UpdateSettings
) -> Descent:
    """Laying out a small network's buffers takes longer than a frame's few steps."""
    return Descent(shape, activations, update)


def fresh_pocket(problem: Problem, weights: Floats) -> Pocket:
    (w,), training = layers_of(weights, problem.shape), problem.training
    with np.errstate(all="ignore"):
        are_wrong = perceptron.are_wrong(w, training.x, training.labels, problem.rounds_ties)
    wrong = int(np.count_nonzero(are_wrong))
    return Pocket(wrong, wrong, weights)
