"""Any sequence of play, edit, seek, undo and save equals a fresh replay."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from support import assert_same_points, assert_same_state, forward_by

from nnsim.data.generators import generate
from nnsim.data.points import Recipe
from nnsim.experiment import changes
from nnsim.experiment.document import Document
from nnsim.experiment.edits import SetWeight, apply_edit
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.saving import save
from nnsim.experiment.playback import seek
from nnsim.experiment.training.stepper import Stepper
from nnsim.experiment.work import Work

PLACE = st.floats(-5, 5).map(lambda value: round(value, 2))
SHARE = st.floats(0, 0.999)
LIVE = {
    "learning_rate": [0.003, 0.02],
    "batch_size": [1, 3, "all"],
    "optimizer": ["sgd", "momentum", "adam"],
    "order": ["shuffle", "in-order", "random"],
    "l2": [0, 0.01],
    "loss": ["squared", "half-squared"],
}


def fresh_replay(experiment, until):
    """One step at a time from the setup, with no checkpoints."""
    problem = experiment.problem_at(0)
    state, log = experiment.first_state(problem), list(experiment.log)
    stepper = None
    while state.step < until:
        stepper = stepper if stepper and stepper.problem is problem else Stepper(problem)
        state = stepper.advance(state, 1)
        while log and log[0].step == state.step:
            problem, state = apply_edit(log.pop(0).change, problem, state)
    return problem, state


class Lecturer(RuleBasedStateMachine):
    @initialize(
        choices=st.sampled_from(
            [{"hidden": [3]}, {"model": "perceptron"}, {"model": "neuron", "degree": 2}]
        ),
        steps=st.integers(0, 90),
    )
    def begin(self, choices, steps):
        run = changes.new_run(generate(Recipe("circle", 14, 0.1)), **choices)
        self.document = Document.of(Work(forward_by(run, steps)))

    @property
    def run(self):
        return self.document.run

    def change(self, function, *arguments, **keywords):
        self.document = self.document.changed(
            "edit", lambda work: replace(work, run=function(work.run, *arguments, **keywords))
        )
        self.check()

    def some_id(self, share):
        return [int(self.run.points.ids[int(share * len(self.run.points))])]

    def check(self):
        problem, state = fresh_replay(self.run.experiment, self.run.state.step)
        assert_same_state(self.run.state, state)
        assert_same_points(self.run.points, problem.points)
        assert self.run.settings == problem.settings
        steps = self.run.history.rows[:, 0]
        assert (np.diff(steps) >= 0).all()
        assert steps[-1] <= self.run.end.step

    @precondition(lambda self: self.run.problem.training_count)
    @rule(steps=st.integers(1, 80))
    def play(self, steps):
        self.document = self.document.at(Work(forward_by(self.run, steps)))
        self.check()

    @rule(share=SHARE)
    def rewind(self, share):
        self.document = self.document.at(Work(seek(self.run, int(share * (self.run.end.step + 1)))))
        self.check()

    @rule(x=PLACE, y=PLACE, label=st.integers(0, 1))
    def add(self, x, y, label):
        self.change(changes.add_points, [[x, y]], [[label]])

    @precondition(lambda self: len(self.run.points))
    @rule(share=SHARE, path=st.lists(PLACE, min_size=1, max_size=3))
    def drag(self, share, path):
        for x in path:
            self.change(changes.move_points, self.some_id(share), [[x, 1.0]], [[1]])

    @precondition(lambda self: len(self.run.points))
    @rule(share=SHARE)
    def erase(self, share):
        self.change(changes.remove_points, self.some_id(share))

    @rule(share=st.sampled_from([0, 0.2, 0.5]))
    def hold_out(self, share):
        self.change(changes.hold_out_share, share)

    @rule(value=PLACE)
    def set_weight(self, value):
        self.change(changes.edit, SetWeight(0, 1, 0, value))

    @rule(setting=st.sampled_from([(name, v) for name, values in LIVE.items() for v in values]))
    def change_setting(self, setting):
        self.change(changes.change_settings, **dict([setting]))

    @rule(action=st.sampled_from(["undone", "undone", "redone"]))
    def undo_or_redo(self, action):
        self.document = getattr(self.document, action)()
        self.check()

    @rule()
    def save_and_reopen(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "run.nnsim"
            save(self.document.work, path)
            reopened = load(path)
        np.testing.assert_array_equal(reopened.run.history.rows, self.run.history.rows)
        assert_same_state(reopened.run.end, self.run.end)
        self.document = replace(self.document, work=reopened)
        self.check()


TestAnySequenceEqualsAFreshReplay = Lecturer.TestCase
TestAnySequenceEqualsAFreshReplay.settings = settings(max_examples=40, stateful_step_count=25)
