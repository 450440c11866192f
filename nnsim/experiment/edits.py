"""The edits that can be made at any step of a run. Files hold them as they are declared here."""

from dataclasses import replace

import numpy as np
from msgspec import Struct

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.experiment.config.settings import Settings
from nnsim.experiment.training.problem import Problem
from nnsim.experiment.training.state import State
from nnsim.experiment.training.stepper import initial_pocket
from nnsim.learning.order import visited_among
from nnsim.learning.weights import layers_of, non_bias_mask

Rows = list[list[float]]


class _Edit(Struct, frozen=True, tag_field="edit", forbid_unknown_fields=True):
    def on_problem(self, problem: Problem) -> Problem:
        return problem

    def on_state(self, problem: Problem, state: State) -> State:
        return state

    def supersedes(self, earlier: "Edit") -> bool:
        """Whether the log can drop `earlier` when this follows at the same step, as in a drag."""
        return False


class AddPoints(_Edit, frozen=True, tag="add"):
    ids: list[int]
    x: Rows
    y: Rows

    def on_problem(self, problem: Problem) -> Problem:
        points = problem.points.with_clicked(self.ids, self.x, self.y)
        limits.require_at_most(limits.COUNT, points.next_id, "ids of points")
        return replace(problem, points=points)


class RestorePoints(_Edit, frozen=True, tag="restore"):
    """Puts back points that were removed, for a run that follows another in a comparison."""

    ids: list[int]
    x: Rows
    y: Rows
    clicked: list[int]

    def on_problem(self, problem: Problem) -> Problem:
        old = problem.points
        ids = np.array([*old.ids.tolist(), *self.ids], dtype=np.int64)
        if len(np.unique(ids)) < len(ids) or not all(0 <= i < old.next_id for i in self.ids):
            raise NnsimError("Only a point that was removed can be put back.")
        # They are added at the end under spare ids, then given their own and sorted into place.
        joined = old.with_clicked(range(old.next_id, old.next_id + len(self.ids)), self.x, self.y)
        clicked = np.concatenate([old.clicked, np.isin(self.ids, self.clicked)])
        points = replace(joined, ids=ids, clicked=clicked, next_id=old.next_id)
        return replace(problem, points=points.only(ids.argsort()))


class MovePoints(_Edit, frozen=True, tag="move"):
    """New inputs and targets. A change of class is one too."""

    ids: list[int]
    x: Rows
    y: Rows

    def on_problem(self, problem: Problem) -> Problem:
        return replace(problem, points=problem.points.with_values(self.ids, self.x, self.y))

    def supersedes(self, earlier: "Edit") -> bool:
        return isinstance(earlier, MovePoints) and earlier.ids == self.ids


class RemovePoints(_Edit, frozen=True, tag="remove"):
    ids: list[int]

    def on_problem(self, problem: Problem) -> Problem:
        return replace(problem, points=problem.points.only(~problem.points.among(self.ids)))


class HoldOut(_Edit, frozen=True, tag="hold-out"):
    """From now on, exactly these points are held out."""

    ids: list[int]
    share: float

    def on_problem(self, problem: Problem) -> Problem:
        points = replace(problem.points, held_out=problem.points.among(self.ids), share=self.share)
        return replace(problem, points=points)


class SetWeight(_Edit, frozen=True, tag="weight"):
    """W[layer][i][j], from 0, in scaled units."""

    layer: int
    i: int
    j: int
    value: float

    def on_state(self, problem: Problem, state: State) -> State:
        shape = problem.shape
        if not (
            0 <= self.layer < len(shape) - 1
            and 0 <= self.i <= shape[self.layer]
            and 0 <= self.j < shape[self.layer + 1]
        ):
            raise NnsimError("The network has no such weight.")
        if not abs(self.value) <= limits.MAGNITUDE:
            raise NnsimError(f"A weight must be a number within ±{limits.MAGNITUDE:g}.")
        if self.i == 0 and problem.settings.no_bias:
            raise NnsimError("This model has no biases. Turn off “No biases” under More settings.")
        weights = state.weights.copy()
        layers_of(weights, shape)[self.layer][self.i, self.j] = self.value
        return replace(state, weights=weights)

    def supersedes(self, earlier: "Edit") -> bool:
        place = self.layer, self.i, self.j
        return isinstance(earlier, SetWeight) and (earlier.layer, earlier.i, earlier.j) == place


class SetWeights(_Edit, frozen=True, tag="weights"):
    """Every weight, layer by layer and row by row, in scaled units."""

    values: list[float]

    def on_state(self, problem: Problem, state: State) -> State:
        weights = np.array(self.values, dtype=np.float64)
        if weights.shape != state.weights.shape or not (np.abs(weights) <= limits.MAGNITUDE).all():
            raise NnsimError("These weights do not fit the network.")
        return replace(
            state,
            weights=weights * (non_bias_mask(problem.shape) if problem.settings.no_bias else 1),
        )

    def supersedes(self, earlier: "Edit") -> bool:
        return isinstance(earlier, SetWeight | SetWeights)


class ChangeSettings(_Edit, frozen=True, tag="settings"):
    """All the settings, so that a replay never depends on today's defaults."""

    settings: Settings

    def on_problem(self, problem: Problem) -> Problem:
        return replace(problem, settings=self.settings)

    def supersedes(self, earlier: "Edit") -> bool:
        # A change of optimizer stays in the log even if it is changed back, as it wipes the memory.
        return (
            isinstance(earlier, ChangeSettings)
            and earlier.settings.optimizer == self.settings.optimizer
        )


class TrainOn(_Edit, frozen=True, tag="train-on"):
    """The next update is on this point alone. The epoch then goes on where it was."""

    id: int

    def supersedes(self, earlier: "Edit") -> bool:
        return isinstance(earlier, TrainOn)


PointEdit = AddPoints | RestorePoints | MovePoints | RemovePoints | HoldOut
Edit = PointEdit | SetWeight | SetWeights | ChangeSettings | TrainOn


def apply_edit(edit: Edit, before: Problem, state: State) -> tuple[Problem, State]:
    after = edit.on_problem(before)
    state = edit.on_state(after, state)
    settings = after.settings
    if settings.optimizer != before.settings.optimizer:
        state = replace(state, memory=after.optimizer.initial_memory(len(state.weights)), updates=0)
    if state.visited and isinstance(edit, AddPoints | RestorePoints | RemovePoints | HoldOut):
        done = before.training.ids[before.order(state.epoch)[: state.visited]]
        visited = visited_among(
            settings.order, after.training.ids, done, settings.seed, state.epoch
        )
        finished = visited >= after.training_count
        state = replace(state, epoch=state.epoch + finished, visited=0 if finished else visited)
    if after.rounds_ties != before.rounds_ties or not isinstance(edit, ChangeSettings | TrainOn):
        state = replace(state, pocket=initial_pocket(after, state.weights))
    return after, state
