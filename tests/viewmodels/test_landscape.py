from itertools import product

import numpy as np
import pytest
from support import run_on
from support.comparisons import compared

from nnsim.learning.weights import layers_of
from nnsim.viewmodels.tabs.landscape import (
    compute_landscape,
    default_pair,
    flat_place,
    weight_at,
    with_hops,
)


@pytest.fixture(scope="module")
def xor():
    return compared("xor-gate", 400, {"seed": 1}, hidden=[2], batch_size="all", learning_rate=0.2)


def loss_of(run, weights):
    x = run.points.x
    for w in layers_of(weights, run.problem.shape):
        x = np.tanh(w[0] + x @ w[1:])
    return ((x[:, 0] - (2 * run.points.labels - 1)) ** 2).mean()


def test_a_slice_through_two_runs_has_both_ends_on_it_and_in_view(xor):
    landscape = compute_landscape(xor.run, None, others=[xor.rival])
    low, high = np.array(landscape.spans).T
    for path, run in zip(landscape.paths, (xor.run, xor.rival), strict=True):
        assert ((low < path) & (path < high)).all()
        np.testing.assert_allclose(landscape.slice.weights_at(path[-1]), run.state.weights)
    weights = landscape.slice.weights_at(np.array([landscape.us[20], landscape.vs[9]]))
    assert landscape.loss[9, 20] == pytest.approx(loss_of(xor.run, weights))


def test_from_the_side_a_ridge_parts_the_two_valleys(xor):
    landscape = compute_landscape(xor.run, None, others=[xor.rival], from_side=True)
    (left, stuck), (right, solved) = (path[-1] for path in landscape.paths)
    assert stuck == pytest.approx(loss_of(xor.run, xor.run.state.weights))
    assert solved == pytest.approx(loss_of(xor.run, xor.rival.state.weights))
    ridge = landscape.loss[0, (left < landscape.us) & (landscape.us < right)].max()
    assert landscape.spans[1][1] > ridge > 2 * stuck > 20 * solved


def test_any_number_of_runs_race_on_one_map():
    runs = [run_on("line", 9, solver="gradient", optimizer=o) for o in ("sgd", "momentum", "adam")]
    landscape = compute_landscape(runs[0], (1, 0), others=runs[1:])
    for path, run in zip(landscape.paths, runs, strict=True):
        np.testing.assert_array_equal(path[-1], run.state.weights[::-1])


def test_runs_that_coincide_get_a_slice_along_two_weights(xor):
    landscape = compute_landscape(xor.run, None, others=[xor.run])
    assert landscape.slice.pair == default_pair(xor.run)


def test_only_swings_that_keep_growing_become_arcs():
    def swings(factor):
        return np.column_stack([(-factor) ** np.arange(12), np.zeros(12)])

    pixels = np.array([50.0, 50.0])
    line, has_arcs = with_hops(swings(1.1), pixels)
    assert has_arcs and np.ptp(line[:, 1]) > 1
    assert {tuple(row) for row in swings(1.1)} <= {tuple(row) for row in line}
    assert not with_hops(swings(0.9), pixels)[1] and not with_hops(swings(1.1)[:1], pixels)[1]


def test_a_weights_name_leads_to_its_place_and_back():
    shape = (2, 3, 2)
    for layer, w in enumerate(layers_of(np.arange(17.0), shape), start=1):
        for i, j in product(*map(range, w.shape)):
            assert flat_place((layer, i, j + 1), shape) == w[i, j]
            assert weight_at(int(w[i, j]), shape) == (layer, i, j + 1)
    assert {flat_place(w, shape) for w in [(0, 0, 1), (3, 0, 1), (1, 3, 1), (1, 0, 0)]} == {None}
