from functools import reduce
from itertools import accumulate

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run_on

from nnsim._errors import NnsimError
from nnsim.experiment import changes, playback
from nnsim.experiment.edits import SetWeight
from nnsim.experiment.playback import Goal
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.authoring.recording import presses_between
from nnsim.teaching.lessons.schema import (
    Action,
    Add,
    Change,
    LoadRun,
    NewSample,
    NextMistake,
    Reveal,
    RunStudy,
    Stage,
    Train,
)
from nnsim.teaching.lessons.staging import apply_action, load_stage


def on_run(change, *arguments, **options):
    return lambda work: work.with_run(change(work.run, *arguments, **options))


def work_of(**options):
    return load_stage(Stage("", options=options))


def train(steps):
    return lambda work: work.advanced(Goal(work.leader.state.step + steps))


def after(work, *moves):
    return reduce(lambda work, move: move(work), moves, work)


RATE = on_run(changes.change_settings, learning_rate=0.1)
CLICK = on_run(changes.add_points, [[1, 2]], [[1]])
DRAG = on_run(changes.edit, SetWeight(0, 1, 0, 0.5))


def test_changes_during_training_become_presses_in_their_order():
    before = work_of(dataset="circle", points=25)
    presses = presses_between(before, after(before, train(4), RATE, train(1), CLICK))
    assert presses == [
        Train(epochs=2),
        Change({"learning_rate": 0.1}),
        Train(steps=1),
        Add([[1, 2]], [1]),
    ]
    assert presses_between(before, before) == []


def test_a_correction_an_exact_fit_a_new_sample_and_a_reveal_are_recognized():
    gate = Work(run_on("and-gate", model="perceptron", steps=1))
    assert presses_between(gate, gate.moved(playback.to_next_correction)) == [NextMistake()]
    by_hand = DRAG(Work(run_on("line", model="linear")))
    assert presses_between(by_hand, by_hand.advanced(Goal(1))) == [Train()]
    tested = work_of(dataset="circle", test=0.2, steps=3)
    moves = on_run(changes.new_sample), train(3), Work.with_test_revealed
    assert presses_between(tested, after(tested, *moves)) == [NewSample(), Train(steps=3), Reveal()]


def test_a_study_and_the_run_that_was_loaded_from_it_are_recorded():
    before = work_of(dataset="sine", model="polynomial")
    presses = [Change({"l2": 0.1}), RunStudy({"vary": {"degree": [1, 4]}, "folds": 3}), LoadRun(5)]
    works = list(accumulate(presses, apply_action, initial=before))
    for first, last in ((0, 2), (0, 3), (2, 3), (3, 3)):
        assert presses_between(works[first], works[last]) == presses[first:last]


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (on_run(changes.remove_points, [1]), "cannot move, erase"),
        (lambda work: work.with_task("regression"), "replace them"),
        (Work.with_comparison_toggled, "comparison"),
        (on_run(changes.restart), "restart"),
        (on_run(playback.seek, 2), "rewind"),
    ],
)
def test_what_no_press_can_do_is_refused_with_the_reason(move, reason):
    before = Work(run_on("circle", steps=5))
    with pytest.raises(NnsimError, match=reason):
        presses_between(before, move(before))


MOVES = [
    *(train(1), train(7), RATE, CLICK, DRAG),
    on_run(changes.change_settings, optimizer="adam"),
    on_run(changes.change_settings, batch_size="all"),
    on_run(changes.change_settings, degree=2),
    on_run(changes.draw_new_weights),
    lambda work: work.with_model("neuron"),
]


@settings(max_examples=50)
@given(st.lists(st.sampled_from(MOVES), max_size=6), st.sampled_from([0, 3]), st.booleans())
def test_recorded_presses_replay_from_a_file_to_the_weights_on_screen(moves, steps, compared):
    before = work_of(dataset="circle", points=20, hidden=[2], steps=steps)
    before = before.with_comparison_toggled() if compared else before
    shown = after(before, *moves)
    saved = msgspec.json.encode(presses_between(before, shown))
    played = reduce(apply_action, msgspec.json.decode(saved, type=list[Action]), before)
    assert played.run.state.step == shown.run.state.step
    assert np.array_equal(played.run.state.weights, shown.run.state.weights)
