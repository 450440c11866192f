import numpy as np
import pytest
from support.pencil_student import Student
from support.random_exercises import attempt, question_of, random_update, update_of

from nnsim import NnsimError
from nnsim.teaching.checking.answers import OF_FIRST_POINT, Place, answer_key
from nnsim.teaching.checking.feedback import feedback
from nnsim.teaching.checking.pencil import Pencil
from nnsim.teaching.checking.replay import PHASES, Method, Replay
from nnsim.teaching.checking.verdict import Attempt, judge

WEIGHTS = [[[0.1, -0.2], [0.4, 0.7], [-0.6, 0.3]], [[0.2, -0.1], [0.9, -0.5], [-0.8, 0.6]]]


def small(**settings):
    usual = {"learning_rate": 0.5, "output_activation": "sigmoid"}
    return update_of(WEIGHTS, [[1, 0.5]], [[1, 0]], **usual | settings)


def neuron(w, x, y, **settings):
    return update_of([[[0.0], [w]]], [[x]], [[y]], **settings)


def is_right(update, **typed):
    return not attempt(update, typed).wrong_places()


def test_the_replay_without_a_mistake_is_the_debuggers_pass():
    for update in map(random_update, range(100)):
        key = answer_key(update)
        with np.errstate(all="ignore"):
            blocks = list(Replay(update, Pencil())(Method()))
        assert {each.block for each in blocks} == set(key)
        for block, _, value, _ in blocks:
            for end in (value.low, value.high):
                found = end[0] if block[0] in OF_FIRST_POINT else end
                np.testing.assert_allclose(found, key[block], rtol=1e-9, atol=1e-9)


def test_every_part_of_a_method_has_its_phase():
    assert sorted(part for phase in PHASES for part in phase.parts) == sorted(vars(Method()))


@pytest.mark.parametrize(
    ("typed", "right"),
    [("0.5", True), ("0.50", False), ("0.46", True), ("0.462", True), ("0.463", False)],
)
def test_a_number_is_held_to_the_decimals_that_it_is_typed_with(typed, right):
    update = neuron(0.5, 1, 1, output_activation="tanh")  # tanh 0.5 = 0.46212
    assert is_right(update, x=[[typed]]) == right


def test_work_may_go_on_with_the_rounded_value_or_the_exact_one_and_with_no_other():
    update = neuron(0.5, 1, -9, output_activation="tanh")
    exact, from_rounded = (np.tanh(0.5) + 9) ** 2, (0.46 + 9) ** 2  # 89.53 and 89.49
    for error, right in ((exact, True), (from_rounded, True), (89.46, False), (89.56, False)):
        assert is_right(update, x=[["0.46"]], error=f"{error:.2f}") == right


def test_a_tie_may_be_rounded_either_way():
    update = neuron(0.25, 0.5, 1, output_activation="identity")
    verdicts = [is_right(update, s=[[typed]]) for typed in ("0.11", "0.12", "0.13", "0.14")]
    assert verdicts == [False, True, True, False]


def test_a_perceptrons_tie_is_the_one_on_paper():
    update = update_of(
        [[[-0.3], [0.1], [0.2]]], [[1, 1]], [[0]], 0, ("a", "b"), model="perceptron"
    )  # s is 5.6×10⁻¹⁷ in floating point
    assert is_right(update, s=[["0"]], x=[["-1"]], weights_after=[["-0.3", "0.1", "0.2"]])
    assert not is_right(update, x=[["1"]])
    assert not is_right(update, weights_after=[["-1.3", "-0.9", "-0.8"]])


def test_adams_small_moments_are_not_rounded_to_nothing():
    update = neuron(0.5, 1, 0.49, output_activation="identity", optimizer="adam", learning_rate=0.1)
    assert is_right(update, weights_after=[["-0.100", "0.400"]])
    assert not is_right(update, weights_after=[["-0.100", "0.300"]])


def test_a_saturated_output_still_has_its_cross_entropy():
    update = neuron(50, 1, 0, output_activation="sigmoid", loss="cross-entropy")
    assert is_right(update, x=[["1.000"]], error="50.000")
    assert not is_right(update, error="5.000")


def test_answers_can_be_checked_after_each_number():
    update = small()
    typed = Student(3, mistakes=["no-hidden-slope"]).work(question_of(update))
    so_far = {key: typed[key] for key in ("s", "x", "error")}
    assert judge(attempt(update, so_far | {"delta": [None, typed["delta"][1]]})).first_wrong is None
    so_far["delta"] = [[typed["delta"][0][0], None], typed["delta"][1]]
    verdict = judge(attempt(update, so_far))
    assert verdict.first_wrong == Place("delta", 0, (0,))
    assert "no-hidden-slope" in verdict.mistakes
    assert judge(Attempt(update, {})).first_wrong is None


@pytest.mark.parametrize("key", ["gradient", "weights_after"])
def test_a_mistake_is_named_from_the_last_numbers_alone(key):
    update = small()
    typed = Student(4, mistakes=["slope-of-sum"]).work(question_of(update))
    assert judge(attempt(update, {key: typed[key]})).mistakes == ["slope-of-sum"]


def test_a_mistake_that_explains_all_but_one_number_is_not_named():
    update = small()
    typed = Student(3, mistakes=["no-hidden-slope"]).work(question_of(update))
    typed["weights_after"][0][2][1] = "0.777"
    verdict = judge(attempt(update, typed))
    assert (verdict.first_wrong, verdict.mistakes) == (Place("delta", 0, (0,)), [])
    assert feedback(verdict).endswith("None of the usual mistakes explains all of your numbers.")


def test_two_mistakes_that_fit_equally_are_both_given():
    update = update_of(
        [[[0.1], [0.5]]], [[1], [2]], [[1], [3]], output_activation="identity", loss="half-squared"
    )
    verdict = judge(attempt(update, {"gradient": [["-2.30", "-4.20"]]}))
    assert verdict.mistakes == ["factor-two", "sum-not-mean"]
    assert "Either: " in feedback(verdict) and "Or: " in feedback(verdict)


def test_one_wrong_number_is_not_put_down_to_a_pair():
    update = small()
    typed = Student(4, mistakes=["one-path", "slope-of-sum"]).work(question_of(update))
    assert judge(attempt(update, {"delta": [[typed["delta"][0][0], None], None]})).mistakes == []


def test_a_wrong_slope_in_the_hidden_layer_alone_is_explained_in_the_students_numbers():
    update = small()
    typed = Student(3).work(question_of(update))
    # x = 0.572, and 1 − tanh² 0.572 = 0.733. The output layer hands back 0.208 + 0.160.
    typed = {"s": typed["s"], "x": typed["x"], "delta": [[None, "0.270"], typed["delta"][1]]}
    assert feedback(judge(attempt(update, typed))) == (
        "Right up to δ₂ of the hidden layer: you have 0.270, and it should be 0.247.\n"
        "You took the slope at x, where it belongs at s: θ′(0.572) = 0.733, in place of "
        "θ′(0.65) = 0.673. [slope-of-output]"
    )


def test_a_number_that_is_right_only_by_being_short_gets_a_remark():
    update = small(learning_rate=0.1)
    typed = Student(3).work(question_of(update))
    typed["weights_after"][1][0][0] = "0.2"
    text = feedback(judge(attempt(update, typed)))
    assert text.startswith("All 37 numbers are right.")
    assert "w₀₁⁽²⁾ is right only as rounded to 1 decimal: you have 0.2, for 0.226" in text


def test_an_update_that_overflows_is_refused():
    update = neuron(1, 1e150, 0, output_activation="identity", learning_rate=1e12)
    with pytest.raises(NnsimError, match="overflows"):
        attempt(update, {"weights_after": [["1", "1"]]})


def test_a_mistake_is_shown_where_it_changes_a_number():
    """At an output with s = −0.08, the slope at x is the slope at s to three decimals."""
    update = update_of(
        [WEIGHTS[0], [[0.2], [0.9], [-0.8]]], [[1, 0.5]], [[1]], output_activation="tanh"
    )
    text = feedback(judge(attempt(update, {"delta": [[None, "1.259"], ["-2.146"]]})))
    assert "at s: θ′(0.572) = 0.733, in place of θ′(0.65) = 0.673." in text
