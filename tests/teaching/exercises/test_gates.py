from dataclasses import replace

import numpy as np
import pytest

from nnsim.data.generators import default_recipe, generate
from nnsim.experiment.io.initial_weights import start_from
from nnsim.teaching.exercises.exercise import Exercise
from nnsim.teaching.exercises.gates import WIRED, change_gate


def test_the_and_gate_in_signed_coding_has_the_textbook_weights():
    points = generate(replace(default_recipe("and-gate"), zero_one=True))
    bits = start_from([[[-1.5], [1], [1]]], points, {"model": "perceptron"})
    signed = change_gate(bits, 2, zero_one=False)
    assert signed.state.weights.tolist() == [-1, 1, 1]
    assert np.unique(signed.points.x).tolist() == [-1, 1]


def test_wired_xor_is_right_in_both_codings_and_comes_back_unchanged():
    bits = WIRED["XOR from OR and AND"]()
    signed = change_gate(bits, 2, zero_one=False)
    s = signed.problem.output_sums(signed.state.weights, signed.points.x)
    assert signed.problem.outputs(s).ravel().tolist() == (-signed.points.x.prod(axis=1)).tolist()
    back = change_gate(signed, 2, zero_one=True)
    assert back.state.weights.tolist() == bits.state.weights.tolist()
    assert back.problem.activations == bits.problem.activations


@pytest.mark.parametrize("x", ["0,05 0,1", "0.05,0.1", "(0,05; 0,1)"])
def test_an_exercise_takes_decimal_commas(x):
    run = Exercise("2-1", ("0,5; −1,25; 2",), x, "0,9", {"learning_rate": "0,05"}).run()
    assert run.points.x.tolist() == [[0.05, 0.1]] and run.points.y.tolist() == [[0.9]]
    assert run.state.weights.tolist() == [0.5, -1.25, 2] and run.settings.learning_rate == 0.05
