"""Moving through a run: replaying what was trained before, and training beyond its end."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nnsim import _limits as limits
from nnsim import _progress as progress
from nnsim._errors import NnsimError
from nnsim.experiment.edits import apply_edit
from nnsim.experiment.experiment import solved
from nnsim.experiment.run import Run
from nnsim.experiment.training.checkpoints import Checkpoints
from nnsim.experiment.training.history import EPOCH, STEP, epoch_of, row_of
from nnsim.experiment.training.patience import best_after
from nnsim.experiment.training.scores import Scores, measure
from nnsim.experiment.training.state import State
from nnsim.experiment.training.stepper import KeepGoing, Stepper, always

# Fewer steps than this are replayed in no time, even by the largest network.
_SHORT_REPLAY = 8
# Training leaves an extra checkpoint if a step back would otherwise replay this many steps.
_LONG_REPLAY = 1024


@dataclass(frozen=True)
class Goal:
    """Where to stop: at whichever comes first."""

    step: int = sys.maxsize
    epoch: int = sys.maxsize

    def reached(self, state: State) -> bool:
        return state.step >= self.step or state.epoch >= self.epoch

    def steps_from(self, run: Run) -> int:
        """About how many steps away it is, and at least 1."""
        by_epochs = (self.epoch - run.state.epoch) * run.problem.steps_per_epoch
        return max(1, min(self.step - run.state.step, by_epochs))


def advance(
    run: Run,
    goal: Goal,
    keep_going: KeepGoing = progress.raise_if_stopped,
    record_steps: bool = False,
) -> Run:
    """Goes on until the goal, convergence or divergence, or until `keep_going` says no.

    When patience runs out, the run is rewound to its best epoch, and goes no further from there.
    The history gets a row for each epoch, or for each step with `record_steps`.
    """
    if run.problem.training_count == 0 and not run.rewound:
        raise NnsimError("There are no points to train on.")
    if goal.reached(run.state):
        return run
    if not run.settings.rule.takes_steps:
        return run if run.status == "converged" else Run.start(solved(run.experiment))
    if run.returned_to_best:
        return run
    if run.final_best and run.state.step < run.final_best.step:
        goal = replace(goal, step=min(goal.step, run.final_best.step))
    run = _replay_and_train(run, goal, keep_going, record_steps)
    if run.final_best and not run.rewound:
        with progress.monitored(None):
            return seek(run, run.final_best.step, always)
    return run


def _replay_and_train(run: Run, goal: Goal, keep_going: KeepGoing, record_steps: bool) -> Run:
    with np.errstate(all="ignore"):
        if run.rewound:
            run = _replay(run, goal, keep_going)
            if run.rewound or not keep_going():
                return run
        if run.status != "stopped" or goal.reached(run.state) or not run.scores.training:
            return run
        if run.final_best:
            return run
        limits.require_at_most(limits.COUNT, run.state.step + 1, "steps")
        goal = replace(goal, step=min(goal.step, limits.COUNT))
        return _train_further(run, goal, keep_going, record_steps)


def seek(run: Run, step: int, keep_going: KeepGoing = progress.raise_if_stopped) -> Run:
    """Shows a step that has been trained. Nothing is forgotten."""
    step = max(0, min(step, run.end.step))
    if step == run.state.step:
        return run
    if not run.rewound and run.history.last_step < run.end.step:
        last = row_of(run.problem, run.state, run.scores)
        run = replace(run, history=run.history.extended([last]))
    nearest = run.end if step == run.end.step else run.checkpoints.at_or_before(step)
    if not nearest.step <= run.state.step < step:
        known = run.state.step, run.problem
        problem = (
            run.end_problem
            if nearest is run.end
            else run.experiment.problem_at(nearest.step, known)
        )
        run = replace(run, state=nearest, problem=problem)
    with np.errstate(all="ignore"):
        return _replay(run, Goal(step), keep_going)


def step_at(run: Run, epochs: float) -> float:
    """The step, with its fraction, at which the run had trained for that many epochs."""
    rows = run.history.rows
    known = np.append(rows[:, EPOCH], epoch_of(run.end_problem, run.end))
    return float(np.interp(epochs, known, np.append(rows[:, STEP], run.end.step)))


def back_to_epoch(run: Run, epoch: int) -> Run:
    """Shows the first step at which that many epochs were complete."""
    rows = run.history.rows
    earlier = rows[(rows[:, EPOCH] < epoch) & (rows[:, STEP] <= run.state.step), STEP]
    start = seek(run, int(earlier[-1]) if len(earlier) else 0)
    goal = Goal(run.state.step, epoch)
    if not start.rewound or goal.reached(start.state):
        return start
    with np.errstate(all="ignore"):
        return _replay(start, goal, progress.raise_if_stopped)


def recent_states(run: Run) -> list[State]:
    """States up to the one on screen: each of the first and last steps, and checkpoints between."""
    step = run.state.step
    length = max(2, min(300, 3_000_000 // (run.problem.batch * len(run.state.weights))))
    states = {state.step: state for state in run.checkpoints.states if state.step < step}
    with np.errstate(all="ignore"):
        for start, stop in ((0, min(length, step)), (max(length, step - length), step)):
            if start < stop:
                _replay(
                    seek(run, start),
                    Goal(stop),
                    progress.raise_if_stopped,
                    lambda state: states.update({state.step: state}),
                )
    return [state for _, state in sorted((states | {step: run.state}).items())]


def to_next_correction(run: Run) -> Run:
    """Skips the perceptron's steps on points that are right, which change nothing."""
    mistakes, step = run.state.updates, -1
    while run.state.updates == mistakes and run.state.step > step and progress.not_stopped():
        step, run = run.state.step, advance(run, Goal(run.state.step + 1), always, True)
    return run


def _replay(
    run: Run, goal: Goal, keep_going: KeepGoing, on_step: Callable[[State], None] | None = None
) -> Run:
    """Repeats steps that were trained before, with the edits that the log has among them."""
    experiment, problem, state = run.experiment, run.problem, run.state
    stepper, chosen_points, checkpoints = None, experiment.chosen_points(), run.checkpoints
    first, target = state.step, min(run.end.step, state.step + goal.steps_from(run))
    next_checkpoint = _next_extra_checkpoint(state, first, target)
    while state.step < run.end.step and not goal.reached(state):
        if stepper is None or stepper.problem is not problem:
            stepper = Stepper(problem, chosen_points)
        done = experiment.entries_until(state.step)
        stored = run.checkpoints.after(state.step) or run.end
        stop = min(
            goal.step, stored.step, *(entry.step for entry in experiment.log[done : done + 1])
        )
        stop = state.step + 1 if on_step else min(stop, next_checkpoint)
        state = stepper.advance(state, stop - state.step, keep_going)
        for entry in experiment.log[done : experiment.entries_until(state.step)]:
            problem, state = apply_edit(entry.change, problem, state)
        if state.step == stored.step:
            # The same bits, unless the run was saved with another numpy. Then the saved ones win.
            state = stored
        if on_step:
            on_step(state)
        elif state.step >= next_checkpoint:
            checkpoints = checkpoints.with_extras([state], target)
            next_checkpoint = _next_extra_checkpoint(state, first, target)
        progress.report("Replaying", (state.step - first) / (target - first))
        if not keep_going():
            break
    with progress.monitored(None):
        scores = measure(problem, state.weights)
    return replace(run, problem=problem, state=state, scores=scores, checkpoints=checkpoints)


def _next_extra_checkpoint(state: State, first: int, target: int) -> int:
    """The next step at which a replay from `first` to `target` leaves a checkpoint.

    They are evenly spaced, and then ever closer, so that a step back from the target is short.
    """
    return state.step + max(_SHORT_REPLAY, min((target - first) // 24, (target - state.step) // 4))


def _train_further(run: Run, goal: Goal, keep_going: KeepGoing, record_steps: bool) -> Run:
    """Trains beyond the run's end, scoring and recording it after each epoch."""
    problem, checkpoints = run.problem, run.checkpoints
    first, total = run.state.step, goal.steps_from(run)
    stepper = Stepper(problem, run.experiment.chosen_points())
    state = good = run.state  # `good` is the last state that is known not to have diverged
    scores, diverged = run.scores, False
    history, best, patience = run.history, run.best, problem.settings.patience
    rows: list[list[float]] = []
    while True:
        stop = state.step + 1 if record_steps else goal.step
        state, checkpoints = train_to_checkpoint(stepper, state, checkpoints, stop, keep_going)
        progress.report("Training", (state.step - first) / total)
        recorded = record_steps or state.converged or state.visited == 0
        finished = state.converged or goal.reached(state) or not keep_going()
        if not (recorded or finished):
            continue
        if new_scores := scores_unless_diverged(run, state):
            good, scores = state, new_scores
        else:
            state, scores = _last_before_divergence(run, stepper, good, scores, state.step)
            checkpoints, diverged = checkpoints.ending_with(state), True
            recorded = state.step > (rows[-1][STEP] if rows else history.last_step)
        if recorded:
            rows.append(row_of(problem, state, scores))
        if patience and (best := best_after(best, state, scores)):
            history = replace(history, pinned=best.step)
            finished = finished or best.exhausts(patience, state)
        if finished or diverged:
            break
        if len(rows) >= 4096:
            history, rows = history.extended(rows[:-1]), rows[-1:]
    return replace(
        run,
        state=state,
        scores=scores,
        end=state,
        history=history.extended(rows),
        checkpoints=checkpoints,
        diverged=diverged,
    )


def train_to_checkpoint(
    stepper: Stepper, state: State, checkpoints: Checkpoints, stop: int, keep_going: KeepGoing
) -> tuple[State, Checkpoints]:
    """Trains towards that step, up to the epoch's end or the next checkpoint, which it keeps."""
    next_checkpoint = checkpoints.next_due(state.step)
    sparse = checkpoints.spacing > _LONG_REPLAY  # mostly they are not, and need no search
    if sparse and state.step - checkpoints.at_or_before(state.step).step >= _LONG_REPLAY:
        checkpoints = checkpoints.with_extras([state], state.step)
    state = stepper.advance(state, min(stop, next_checkpoint) - state.step, keep_going)
    return state, checkpoints.ending_with(state) if state.step == next_checkpoint else checkpoints


def scores_unless_diverged(run: Run, state: State) -> Scores | None:
    if not (np.isfinite(state.weights).all() and np.isfinite(state.memory).all()):
        return None
    with progress.monitored(None):  # not stoppable, since steps without scores would be lost
        scores = measure(run.problem, state.weights, for_history=True)
    return scores if scores.below(run.ceiling) else None


def _last_before_divergence(
    run: Run, stepper: Stepper, good: State, scores: Scores, bad_step: int
) -> tuple[State, Scores]:
    """Bisects between a good step and a diverged one, and returns the last good one."""
    while bad_step - good.step > 1:
        middle = stepper.advance(good, (bad_step - good.step) // 2)
        if new_scores := scores_unless_diverged(run, middle):
            good, scores = middle, new_scores
        else:
            bad_step = middle.step
    return good, scores
