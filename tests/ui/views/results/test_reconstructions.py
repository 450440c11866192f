import numpy as np
import pytest
from support.texts import faults_of, painted_texts

from nnsim.experiment.io.options import prepare
from nnsim.learning.weights import layers_of


def opened(start, **options):
    job = prepare(None, options | {"epochs": 2})
    hands = start(job.work.advanced(job.goal).run)
    assert "reconstructions" in hands.window.area.shown  # it is an autoencoder's first tab
    return hands, hands.view("reconstructions")


def test_each_row_runs_from_an_input_through_its_code_to_its_output(start):
    hands, view = opened(start, dataset="8-3-8")
    x, values = np.eye(8), [np.eye(8)]
    for w in layers_of(hands.run.state.weights, hands.run.problem.shape):
        values.append(x := 1 / (1 + np.exp(-(w[0] + x @ w[1:]))))
    for shown, expected in zip(view.shown.layers, values, strict=True):
        assert shown.values == pytest.approx(expected)
    texts = painted_texts(view)
    assert {"Input", "Code", "Output"} <= {each.text for each in texts} and not faults_of(texts, 12)


def test_other_digits_and_held_out_ones_can_be_shown(start):
    hands, view = opened(start, dataset="digits-autoencoder", validation=0.2)
    points, first = hands.run.points, view.shown.ids[0]
    hands.push("Other points")
    assert view.shown.ids[0] > first
    assert not points.held_out[points.among(view.shown.ids)].any()
    hands.push("Held out", within=view)
    assert points.held_out[points.among(view.shown.ids)].all()
    assert view.shown.layers[0].values == pytest.approx(points.x[view.shown.ids])
    assert not faults_of(painted_texts(view), 12)
