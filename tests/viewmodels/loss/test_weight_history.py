from dataclasses import replace

import numpy as np
import pytest
from support import run_on

from nnsim.experiment import playback
from nnsim.learning.weights import layers_of
from nnsim.viewmodels.loss.weight_history import (
    is_worth_replaying,
    layer_histories,
    replayed_states,
)


def test_each_curve_passes_through_the_weights_of_runs_that_stopped_there():
    run = run_on("circle", steps=100, hidden=(3,))
    histories = layer_histories(run, 12, replayed_states(run))
    for step in (0, 1, 37, 64, 100):
        stopped = run_on("circle", steps=step, hidden=(3,))
        layers = layers_of(stopped.state.weights, stopped.problem.shape)
        for history, w in zip(histories, layers, strict=True):
            assert history.values[step].tolist() == w.ravel().tolist()
            assert history.epochs[step] == pytest.approx(step / 16)


def test_a_rewound_run_keeps_its_curves_to_the_end():
    run = run_on("circle", steps=150)
    first, *_ = layer_histories(playback.seek(run, 20), 6)
    assert (first.epochs * 16).tolist() == [0, 64, 128, 150]


def test_a_large_layer_is_sampled_from_its_first_weight_to_its_last():
    run = run_on("circle", hidden=(64, 64))
    history = layer_histories(run, 12)[1]
    assert (history.count, len(set(history.places))) == (65 * 64, 12)
    assert (history.places[0], history.places[-1]) == ((0, 0), (64, 63))
    w = layers_of(run.state.weights, run.problem.shape)[1]
    assert history.values[0].tolist() == [w[place] for place in history.places]


def test_biases_that_are_not_trained_are_left_out():
    run = run_on("blobs", model="neuron", no_bias=True, steps=3)
    (history,) = layer_histories(run, 12)
    assert history.places == [(1, 0), (2, 0)]
    np.testing.assert_array_equal(history.values[-1], run.state.weights[1:])


def test_a_long_or_heavy_run_is_not_replayed():
    assert is_worth_replaying(run_on("circle", steps=100))
    assert not is_worth_replaying(run_on("circle", steps=9000, hidden=(2,)))
    assert not is_worth_replaying(run_on("circle", steps=40, hidden=(100, 100), batch_size=160))


def test_no_line_is_drawn_across_steps_that_are_unknown_until_a_replay_has_passed_them():
    full = run_on("circle", steps=2000)
    reopened = replace(full, checkpoints=full.checkpoints.within(1))
    assert layer_histories(full, 6)[0].breaks == []
    assert layer_histories(reopened, 6)[0].breaks == [1]
    filled = layer_histories(playback.seek(reopened, 1999), 18)[0]
    assert filled.breaks == [] and len(filled.epochs) > 24
    there = playback.seek(full, round(filled.epochs[5] * 16))
    np.testing.assert_array_equal(filled.values[5], there.state.weights[:18])
