"""Plays a built-in lesson's stage, so that a test can hold its words against its runs."""

from functools import cache

import numpy as np

from nnsim.teaching.lessons.library import named
from nnsim.teaching.lessons.staging import played_out


def texts_of(stage):
    """All that a stage says, at any press."""
    later = [text for each in stage.actions for text in (each.text, each.question, each.say)]
    return [text for text in (stage.text, stage.question, *later) if text]


class Played:
    """`runs` has the run at the start of the stage and after each action; so has `rivals`."""

    def __init__(self, stage):
        works = played_out(stage)
        self.stage, self.works = stage, works
        self.runs, self.rivals = [w.run for w in works], [w.rival for w in works]

    def says(self, *phrases):
        stage = self.stage
        words = "\n".join(texts_of(stage))
        for phrase in phrases:
            assert phrase in words


@cache
def play(name, number):
    return Played(named(name).stages[number - 1])


def weights(run):
    """Of a single neuron, bias first."""
    return run.problem.weights_in_data_units(run.state.weights)[0][:, 0].tolist()


def h(run, x):
    x = np.array(x, dtype=float).reshape(-1, run.points.x.shape[1])
    return run.problem.outputs(run.problem.output_sums(run.state.weights, x))[:, 0]


def loss(run):
    return run.scores.training.loss


def wrong(run):
    return len(run.scores.training.wrong)
