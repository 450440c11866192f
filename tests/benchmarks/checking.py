"""Measures how long a verdict takes, from the answers' text to the feedback's."""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from measuring import missed, report, seconds

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.pencil_student import Student
from support.random_exercises import attempt, question_of, update_of

from nnsim.learning.blas import one_thread
from nnsim.teaching.checking.feedback import feedback
from nnsim.teaching.checking.verdict import judge


def slowest_answer(shape, points):
    """The slowest are wrong for no known reason and show no working, so every pair is tried."""
    random = np.random.default_rng(0)
    weights = [random.normal(0, n**-0.5, (n + 1, m)) for n, m in pairwise(shape)]
    x, y = (random.uniform(-1, 1, (points, size)) for size in (shape[0], shape[-1]))
    update = update_of(weights, x, y, output_activation="tanh", l2=0.1, learning_rate=0.5)
    typed = Student(3, slip=("weights_after", 0, 0.3)).work(question_of(update))
    typed["weights_after"][0][1][0] = "9.999"
    sheets = (typed, {"weights_after": [typed["weights_after"][0], *[None] * (len(shape) - 2)]})
    return 1000 * max(
        seconds(lambda each: feedback(judge(attempt(update, each))), s) for s in sheets
    )


if __name__ == "__main__":
    with one_thread():
        for shape, points in (((2, 2, 2), 1), ((2, 3, 3, 2), 4), ((2, 6, 4, 1), 10)):
            name = f"{'-'.join(map(str, shape))}, batch of {points}"
            report(f"Slowest answer, {name}", slowest_answer(shape, points), "ms", at_most=1000)
        report("At the limit: 64-128-80, one point", slowest_answer((64, 128, 80), 1), "ms")
    sys.exit(bool(missed))
