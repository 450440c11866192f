"""Each tuned function equals the plain one. test_network.py does the same for the whole loop."""

from dataclasses import replace

import numpy as np
import pytest

from nnsim.learning import network as plain
from nnsim.learning.activations import ACTIVATIONS, activation
from nnsim.learning.fast import passes as tuned
from nnsim.learning.fast.activations import in_place
from nnsim.learning.fast.descent import Descent, UpdateSettings
from nnsim.learning.fast.optimizers import tuned_update
from nnsim.learning.losses import LOSSES
from nnsim.learning.optimizers import OPTIMIZERS
from nnsim.learning.weights import layers_of, weight_count

SHAPE = (2, 4, 3, 3)


@pytest.mark.parametrize("steepness", [1.0, 1.7])
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_an_activation_in_place_has_the_bits_of_its_formula(name, steepness):
    theta, s = activation(name, steepness), np.random.default_rng(0).normal(0, 3, (20, 5))
    s[0] = -1e300, -800, 0, 800, 1e300
    x, slope = s.copy(), np.empty_like(s)
    in_place(theta).fill(x, x)
    np.testing.assert_array_equal(x, theta(s))
    if in_place(theta).fill_slope:
        in_place(theta).fill_slope(x, slope)
        np.testing.assert_array_equal(slope, theta.slope(s, x))


@pytest.mark.parametrize("optimizer", OPTIMIZERS.values(), ids=OPTIMIZERS)
def test_an_optimizer_in_place_has_the_bits_of_its_formulas(optimizer):
    def trained(update):
        w, memory = np.ones(30), optimizer.initial_memory(30)
        for t, g in enumerate(np.random.default_rng(0).normal(size=(9, 30)), start=1):
            update(w, g, memory, 0.03, t)
        return np.vstack([w, memory])

    np.testing.assert_array_equal(
        trained(tuned_update(optimizer.name, 0.9)), trained(optimizer.update)
    )


def example(thetas, points):
    random = np.random.default_rng(2)
    flat, y = random.normal(size=weight_count(SHAPE)), np.eye(3)[random.integers(0, 3, points)]
    return flat, plain.Network(layers_of(flat, SHAPE), thetas), random.normal(size=(points, 2)), y


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_the_tuned_passes_equal_the_plain_ones(name):
    hidden = activation(name if ACTIVATIONS[name].elementwise else "tanh", 1.7)
    # So many points go through output_sums in two parts.
    _, network, inputs, y = example((hidden, hidden, activation(name, 1.7)), 3500)
    results = []
    for passes in (plain, tuned):
        s, x = passes.forward(network, inputs)
        results.append(np.hstack([*s, *x, *passes.backward(network, LOSSES["squared"], s, x, y)]))
    np.testing.assert_allclose(*results, rtol=1e-10, atol=1e-12)
    sums = plain.forward(network, inputs)[0][-1]
    np.testing.assert_allclose(tuned.output_sums(network, inputs), sums, rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize("untuned", [(0,), (1,), (2,), (0, 1, 2)], ids=str)
def test_the_tuned_loop_keeps_s_for_a_slope_that_needs_it(untuned):
    tanh = activation("tanh")
    sine = replace(tanh, name="sine", function=np.sin, slope=lambda s, x: np.cos(s))
    thetas = tuple(sine if layer in untuned else tanh for layer in range(3))
    flat, network, inputs, y = example(thetas, 7)
    descent = Descent(SHAPE, thetas, UpdateSettings(LOSSES["squared"], rate=0.05))
    descent.weights[:] = flat
    descent.train(np.column_stack([np.ones(7), inputs]), y, 3, lambda: True)
    plain.train_epoch(network, LOSSES["squared"], inputs, y, rate=0.05, batch=3)
    np.testing.assert_allclose(descent.weights, flat, rtol=1e-12, atol=1e-14)
