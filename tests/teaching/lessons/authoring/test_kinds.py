from typing import get_args

import msgspec
import pytest
from support import run_on

from nnsim._errors import NnsimError
from nnsim.teaching.lessons import schema
from nnsim.teaching.lessons.authoring.checking import check_stage
from nnsim.teaching.lessons.authoring.draft import LessonDraft
from nnsim.teaching.lessons.authoring.kinds import KINDS, kind_of, summary_of
from nnsim.teaching.lessons.library import built_in, named
from nnsim.teaching.lessons.schema import Add, AssignWeights, Change, Stage, Train, Walk


def typed(action, run, text):
    return kind_of(action).fields[0].read(action, run, text)


def test_every_kind_of_action_has_one_entry_and_a_new_one_can_be_saved():
    assert sorted(k.action.__name__ for k in KINDS) == sorted(
        action.__name__ for action in get_args(schema.Action)
    )
    for kind in KINDS:
        action = kind.new(run_on("xor-gate", model="perceptron"))
        assert msgspec.json.decode(msgspec.json.encode(action), type=schema.Action) == action
        assert summary_of(action)


def test_every_built_in_press_passes_its_check_and_survives_its_form():
    for lesson in built_in().values():
        for stage in lesson.stages:
            check = check_stage(stage)
            assert not check.obstacles, (lesson.title, stage.title)
            for action, work in zip(stage.actions, check.works, strict=False):
                for field in kind_of(action).fields:
                    assert field.read(action, work.run, field.text(action, work.run)) == action


def test_a_press_that_does_not_suit_its_stage_is_named_with_the_reason():
    actions = [Walk(), Change({"solver": "gradient"}), Walk(), Train(), Add([[1, 2]], [0])]
    actions += [AssignWeights([[[0], [1], [2]]]), Change({"colour": 1}), schema.Reveal()]
    found = check_stage(Stage("", options={"dataset": "line"}, actions=actions)).obstacles
    reasons = {1: "exact fit", 4: "nothing", 5: "inputs", 6: "do not fit", 7: "colour", 8: "test"}
    assert found.keys() == reasons.keys() and all(reasons[n] in found[n] for n in found)
    assert "dataset must be" in check_stage(Stage("", options={"dataset": "?"})).obstacles[0]


def test_points_are_typed_with_their_class_and_untouched_lines_keep_every_digit():
    run, old = run_on("circle"), Add([[1 / 3, 2]], [0])
    shown = kind_of(old).fields[0].text(old, run)
    assert typed(old, run, f"{shown}\n0,5 −1 +1") == Add([[1 / 3, 2], [0.5, -1]], [0, 1])
    for text, reason in (("1 2", "2 inputs"), ("1 2 7", "none of the classes"), ("", "one point")):
        with pytest.raises(NnsimError, match=reason):
            typed(old, run, text)


def test_weights_are_typed_with_a_line_for_each_neuron():
    run, old = run_on("xor-gate", hidden=[2]), AssignWeights([])
    weights = typed(old, run, "-0,5 1 1\n-1,5 1 1\n\n-0.5 1 -2").weights
    assert weights == [[[-0.5, -1.5], [1, 1], [1, 1]], [[-0.5], [1], [-2]]]
    with pytest.raises(NnsimError, match="differ in length"):
        typed(old, run, "1 2 3\n1 2")


def test_the_cover_and_a_removed_press_stay_with_their_stage_when_it_moves():
    stages = [Stage("A", actions=[Train(1), Train(2)]), Stage("B")]
    draft = LessonDraft(msgspec.structs.replace(named("xor"), stages=stages, cover=1))
    draft.press = 1
    draft.remove()
    draft.press = 0
    draft.move(1)
    draft.put_back()
    assert draft.lesson.stages == stages[::-1] and draft.lesson.cover == 2


def test_a_studys_plan_is_typed_with_a_line_for_each_varied_setting():
    old, run = schema.RunStudy({"folds": 3}), run_on("sine")
    vary = kind_of(old).fields[-1]
    new = vary.read(old, run, "learning rate: 0,05 0,1\nhidden: 2 4,4")
    assert new.plan == {"folds": 3, "vary": {"learning_rate": [0.05, 0.1], "hidden": [[2], [4, 4]]}}
    assert vary.read(old, run, vary.text(new, run)) == new
    stage = Stage(
        "", options={"dataset": "sine", "model": "mlp"}, actions=[new, schema.LoadRun(13)]
    )
    assert check_stage(stage).obstacles == {2: "This stage has no study with a run 13."}
