"""Turns what a lecturer did in the window into presses.

The presses are found by comparing two works, and are played as they are found. They are given out
only if they arrive at the very points, settings and weights that are on screen.
"""

from contextlib import suppress
from functools import partial

import numpy as np
from msgspec import structs

from nnsim._errors import NnsimError
from nnsim.data.points import Points
from nnsim.experiment.config.presets import adapt
from nnsim.experiment.config.settings import SPECS, Settings
from nnsim.experiment.playback import seek, to_next_correction
from nnsim.experiment.run import Run
from nnsim.experiment.work import Work
from nnsim.teaching.lessons import schema
from nnsim.teaching.lessons.authoring.kinds import MAX_COUNT, weights_of
from nnsim.teaching.lessons.authoring.study_plans import plan_options
from nnsim.teaching.lessons.schema import Action, Options
from nnsim.teaching.lessons.staging import apply_action
from nnsim.teaching.lessons.view import MAX_VIEWS, View

MAX_PRESSES = 50

_MAX_SAMPLES = 10
_LONGEST_SECONDS = 4  # for which a class watches recorded training
_INSTEAD = "Capture a new stage for that."


def presses_between(before: Work, after: Work) -> list[Action]:
    """Raises NnsimError, with the reason, if no presses lead from the one to the other."""
    study, old = after.study, before.study
    if study is None:
        return _presses_on_run(before, after)
    is_new = old is None or old.plan != study.plan or bool(old.mismatch(study.base))
    was_loaded = None if is_new or old is None else old.loaded
    actions: list[Action] = [schema.RunStudy(plan_options(study.plan))] * is_new
    if study.loaded == was_loaded and not (is_new and study.mismatch(after.run)):
        return _presses_on_run(before, after) + actions
    # The study came first, and the run on screen was loaded from it or changed after it.
    samples, work = _new_samples(before, study.base.points) if is_new else ([], before)
    recorder = _Recorder(work)
    if is_new:
        recorder.set_up_as(study.base)
    work = recorder.work.with_study(study)
    if study.loaded is not None:
        work = work.with_study_run(study.loaded)
        actions.append(schema.LoadRun(study.loaded + 1))
    return samples + recorder.actions + actions + _presses_on_run(work, after)


def _presses_on_run(before: Work, after: Work) -> list[Action]:
    if (before.rival is None) != (after.rival is None):
        raise NnsimError(f"A press cannot begin or end a comparison. {_INSTEAD}")
    samples, sampled = _new_samples(before, after.run.points)
    # Either the run went on from where it was, or a change of settings started it over.
    for start in dict.fromkeys([sampled.leader.state.step, 0]):
        if start <= after.leader.state.step:
            recorder = _Recorder(sampled)
            if recorder.follow(after, start):
                return samples + recorder.actions
    raise NnsimError(
        "No press leads from this stage's end to what the window shows, as after a restart or a "
        "rewind. Capture a new stage, or choose the last press and “Go there” first."
    )


def _new_samples(work: Work, points: Points) -> tuple[list[Action], Work]:
    """The presses, usually none, after which those points differ only by additions."""
    with suppress(NnsimError):
        for count in range(_MAX_SAMPLES + 1):
            if _begins_with(points, work.run.points):
                return [schema.NewSample()] * count, work
            work = apply_action(work, schema.NewSample())
    raise NnsimError(
        f"A press can add points, but cannot move, erase, hold out or replace them. {_INSTEAD}"
    )


class _Recorder:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.actions: list[Action] = []

    def follow(self, goal: Work, start: int) -> bool:
        """Repeats the goal's history from that step, and says whether it arrived."""
        end, log = goal.leader.state.step, goal.leader.experiment.log
        steps = sorted({start, end, *(entry.step for entry in log if start < entry.step < end)})
        if len(steps) > MAX_PRESSES:
            raise NnsimError(f"Those changes need more than {MAX_PRESSES} presses. {_INSTEAD}")
        for step in steps:
            target = goal.moved(partial(seek, step=step))
            try:
                if step > start:
                    self._train_to(target.leader)
                self._edit_to(target.run)
            except NnsimError:
                return False
            if self.work.leader.state.step != step:
                return False
        if goal.revealed and not self.work.revealed:
            self._play(schema.Reveal())
        pairs = (self.work.run, goal.run), (self.work.rival, goal.rival)
        return all(_is_same(own, other) for own, other in pairs if own and other)

    def _play(self, action: Action) -> None:
        self.work = apply_action(self.work, action)
        self.actions.append(action)

    def _train_to(self, target: Run) -> None:
        run = self.work.leader
        steps, epochs = target.state.step - run.state.step, target.state.epoch - run.state.epoch
        speed = max(schema.Train().speed, float(f"{min(steps / _LONGEST_SECONDS, 1e6):.1g}"))
        corrects = run.settings.rule.corrects_mistakes
        if corrects and to_next_correction(run).state.step == target.state.step:
            self._play(schema.NextMistake())
        elif 0 < epochs <= MAX_COUNT and steps > 1 and not target.state.visited:
            self._play(schema.Train(epochs=epochs, speed=speed))
        else:
            for left in range(steps, 0, -MAX_COUNT):
                self._play(schema.Train(steps=min(left, MAX_COUNT), speed=speed))

    def set_up_as(self, target: Run) -> None:
        if settings := _changed_settings(self.work.run, target.settings):
            self._play(schema.Change(settings))
        if len(target.points) > (known := len(self.work.run.points)):
            x, y = target.points.x[known:], target.points.y[known:, 0]
            self._play(schema.Add(x.tolist(), y.tolist()))

    def _edit_to(self, target: Run) -> None:
        self.set_up_as(target)
        if not _same_weights(self.work.run, target):
            is_solved = not target.settings.rule.takes_steps and target.settings.init != "given"
            self._play(schema.Train() if is_solved else weights_of(target))


def _changed_settings(run: Run, target: Settings) -> Options:
    """None stands for a setting's default. Weights set by hand are a press of their own."""
    now, wanted = run.settings.choices(), target.choices()
    if target.init == "given" or (now.get("init") == "given" and not target.rule.takes_steps):
        now.pop("init", None)
        wanted.pop("init", None)
    differing = {name for name in SPECS if getattr(run.settings, name) != getattr(target, name)}
    if differing <= {"init"} and now.get("init") == wanted.get("init"):
        return {}
    every = {name: wanted.get(name) for name in SPECS if now.get(name) != wanted.get(name)}
    fewer = {name: value for name, value in every.items() if name in differing}
    try:
        enough = _values(adapt(run.settings, run.points, **fewer)) == _values(target)
    except NnsimError:
        enough = False
    changed = fewer if enough else every
    return {name: list(v) if isinstance(v, tuple) else v for name, v in changed.items()}


def _values(settings: Settings) -> dict[str, object]:
    return {name: getattr(settings, name) for name in SPECS}


def _begins_with(points: Points, first: Points) -> bool:
    count = len(first)
    return points.columns == first.columns and all(
        np.array_equal(getattr(points, part)[:count], getattr(first, part))
        for part in ("x", "y", "held_out")
    )


def _same_weights(run: Run, other: Run) -> bool:
    own, others = run.state.weights, other.state.weights
    return own.shape == others.shape and np.allclose(own, others, rtol=1e-9, atol=1e-12)


def _is_same(run: Run, other: Run) -> bool:
    return (
        _same_weights(run, other)
        and len(run.points) == len(other.points)
        and _begins_with(run.points, other.points)
        and _values(run.settings) == _values(other.settings)
    )


def combined(*views: View | None) -> View:
    """What is in force after these views, one after another."""
    parts = (structs.asdict(view) for view in views if view)
    return View(
        **{key: value for part in parts for key, value in part.items() if value is not None}
    )


def view_change(before: View, now: View, fixed_views: tuple[str, ...]) -> View | None:
    """What a press must say to get from one complete view to the other.

    `fixed_views` names the views that are no tab.
    """
    changed = {
        key: value
        for key, value in structs.asdict(now).items()
        if value is not None and value != getattr(before, key)
    }
    if before.views and not now.views:
        # They were chosen in the editor, and stay. Another tab takes the place of theirs.
        del changed["views"]
        if changed.get("tab") and now.tab not in before.views and not now.enlarged:
            tabs = [name for name in before.views if name not in fixed_views]
            kept = [name for name in before.views if name not in tabs[-1:]]
            changed["views"] = [*kept[: MAX_VIEWS - 1], now.tab]
    return View(**changed) if changed else None


def with_debugger(actions: list[Action], earlier: list[Action], step: int) -> list[Action]:
    """The presses as they were made in the debugger, which now shows that step of an update."""
    walked = 0
    for action in earlier:
        if isinstance(action, schema.Walk) and action.presses:
            walked += action.presses
        elif not isinstance(action, schema.Show):
            walked = 0
    if actions and actions[-1] == schema.Train(steps=1):
        actions = [*actions[:-1], schema.Walk()]
    left = step if actions else step - walked
    return [*actions, schema.Walk(presses=left)] if left > 0 else actions
