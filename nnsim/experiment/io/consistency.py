"""Checks that the parts of a saved run fit together, as they do in any run that nnsim trained."""

from itertools import pairwise

from nnsim import _progress as progress
from nnsim._errors import NnsimError
from nnsim.experiment.config.presets import check
from nnsim.experiment.config.settings import SPECS, Settings
from nnsim.experiment.config.value_types import parse
from nnsim.experiment.edits import ChangeSettings, Edit, HoldOut, TrainOn
from nnsim.experiment.experiment import Experiment
from nnsim.experiment.training.problem import Problem
from nnsim.experiment.training.state import State


def require(holds: object, fault: str) -> None:
    if not holds:
        raise NnsimError(fault)


def check_settings(settings: Settings) -> None:
    for name, spec in SPECS.items():
        value = getattr(settings, name)
        require(parse(name, spec.kind, value) == value, f"its {name} is misspelled")
    for name in settings.chosen:
        require(name in SPECS, f"it has the unknown setting “{name}”")


def check_log(experiment: Experiment, states: list[State], last_step: int) -> None:
    """Applies every edit, and checks each state against the points and settings of its step."""
    steps = [0, *(entry.step for entry in experiment.log), last_step]
    # Other edits at step 0 are folded into the setup.
    folded = all(entry.step or isinstance(entry.change, TrainOn) for entry in experiment.log)
    require(folded and all(a <= b for a, b in pairwise(steps)), "its edits are out of order")
    problem, done, counter = experiment.problem_at(0), 0, _EpochCounter()
    chosen_points = experiment.chosen_points()
    for state in sorted(states, key=lambda state: state.step):
        start, done = done, experiment.entries_until(state.step)
        for entry in progress.tracked("Opening", experiment.log[start:done]):
            counter.run_to(entry.step, problem)
            counter.allow_for_an_edit()
            problem = _edited(problem, state, entry.change)
        counter.run_to(state.step, problem)
        _check_state(problem, state)
        counter.check(state, problem)
        if state.step in chosen_points:
            counter.allow_for_an_edit()


def _edited(problem: Problem, state: State, edit: Edit) -> Problem:
    if isinstance(edit, ChangeSettings):
        check_settings(edit.settings)
        require(not edit.settings.restarts_from(problem.settings), "an edit changes the model")
        check(edit.settings, problem.points)
    require(not isinstance(edit, HoldOut) or 0 <= edit.share <= 1, "a share is impossible")
    problem = edit.on_problem(problem)
    edit.on_state(problem, state)
    return problem


def _check_state(problem: Problem, state: State) -> None:
    rows, count = len(problem.optimizer.memory), problem.training_count
    require(len(state.memory) == rows, "the optimizer's memory is incomplete")
    require(state.visited < max(1, count), "an epoch is past its end")
    require(state.updates <= state.step, "it counts more updates than steps")
    pocket = state.pocket
    require(bool(pocket) == problem.settings.rule.corrects_mistakes, "a pocket is amiss")
    require(not pocket or pocket.fewest_wrong <= pocket.wrong_now <= count, "a pocket is amiss")


class _EpochCounter:
    """Works out the epoch at each step from the sizes of the batches, without any training.

    The runs of a comparison keep in step by their epochs, so a false one would set a run training
    for as long as it says.
    """

    def __init__(self) -> None:
        self._step, self._epochs, self._tolerance = 0, 0.0, 0.0

    def run_to(self, step: int, problem: Problem) -> None:
        if step > self._step:
            require(problem.training_count, "it trains on no points")
            self._epochs += (step - self._step) / problem.steps_per_epoch
            self._step = step

    def allow_for_an_edit(self) -> None:
        """An edit can end the epoch early, and a step on a chosen point does not advance it."""
        self._tolerance += 2

    def check(self, state: State, problem: Problem) -> None:
        """Compares the state's epoch with the count, then counts on from the state's."""
        steps_left = problem.steps_left(state.visited)
        epochs = (
            state.epoch + 1 - steps_left / problem.steps_per_epoch if steps_left else state.epoch
        )
        require(
            abs(epochs - self._epochs) < 0.5 + self._tolerance, "its epochs do not fit its steps"
        )
        self._epochs, self._tolerance = epochs, 0.0
