"""How many synthetic drawings are read correctly: python tests/benchmarks/drawn_digits.py"""

import sys
from pathlib import Path

import numpy as np

from nnsim.data.real import real_points
from nnsim.experiment.changes import new_run
from nnsim.experiment.io.report import predict
from nnsim.experiment.playback import Goal, advance
from nnsim.learning.blas import one_thread
from nnsim.viewmodels.tabs.handwriting import pixels_of

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.penmanship import written

MODELS = {
    "MLP 6, 4": {},
    "MLP 32": {"hidden": [32]},
    "Neuron": {"model": "neuron"},
}

if __name__ == "__main__":
    random, digits = np.random.default_rng(1), np.repeat(range(10), 50)
    x = np.array([pixels_of(written(digit, random)) for digit in digits])
    points = real_points("digits").split(0.2, 0)
    with one_thread():
        for name, choices in MODELS.items():
            run = advance(new_run(points, **choices), Goal(epoch=30))
            right = predict(run, x)[0] == digits
            print(
                f"{name}: drawn {right.mean():.0%}, held out {run.scores.held_out.accuracy:.0%};",
                "of 50 each:",
                *right.reshape(10, -1).sum(axis=1),
            )
