from itertools import combinations

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from support.lesson_claims import play

from nnsim.experiment.io.options import prepare
from nnsim.viewmodels.canvas.predictions import forward_pass, outputs_at


def rebuilt(run):
    return outputs_at(run, run.points.x)


def test_three_neurons_carry_eight_patterns_in_codes_that_are_not_binary():
    played = play("autoencoders", 1)
    played.says("above 0.9", "near a half", "well apart")
    run = played.runs[-1]
    codes = forward_pass(run, run.points.x)[1][1]
    assert np.diag(rebuilt(run)).min() > 0.9 and (abs(codes - 0.5) < 0.05).sum() >= 3
    assert min(np.linalg.norm(a - b) for a, b in combinations(codes, 2)) > 0.4


def test_two_neurons_are_enough_and_one_is_not():
    played = play("autoencoders", 2)
    played.says("largest output is right in every row", "none can pick out a pattern in the middle")
    assert rebuilt(played.runs[1]).argmax(axis=1).tolist() == list(range(8))
    assert np.diag(rebuilt(played.runs[3])).max() < 0.6


def test_digits_can_be_read_after_twelve_numbers_and_not_after_two():
    """The reader is scikit-learn's nearest neighbors, trained on the true images."""
    digits = prepare(None, {"dataset": "digits"}).work.run.points
    shares = []
    for number in (3, 4):
        run = play("autoencoders", number).runs[-1]
        held = run.points.held_out
        reader = KNeighborsClassifier().fit(run.points.x[~held], digits.labels[~held])
        shares.append(reader.score(rebuilt(run)[held], digits.labels[held]))
    assert shares[0] > 0.9 and shares[1] < 0.55
