import numpy as np
import pytest
from support import PUBLISHED

from nnsim.learning.activations import ACTIVATIONS, activation
from nnsim.learning.fast.descent import Descent, UpdateSettings
from nnsim.learning.fast.passes import output_sums
from nnsim.learning.losses import LOSSES
from nnsim.learning.network import Network, backward, forward, gradients, train_epoch
from nnsim.learning.weights import flatten, layers_of, non_bias_mask, random_weights, weight_count

SHAPE = (2, 4, 3, 3)
HIDDEN = [name for name in ACTIVATIONS if name != "softmax"]
OUTPUT_AND_ERROR = [
    (output, loss)
    for output in ACTIVATIONS
    for loss in LOSSES
    if loss != "cross-entropy" or output in ("sigmoid", "softmax")
]


def example(hidden, output, points=7):
    random = np.random.default_rng(1)
    thetas = tuple(activation(name, 1.7) for name in (*hidden, output))
    y = np.eye(3)[random.integers(0, 3, points)]
    return random.normal(size=weight_count(SHAPE)), thetas, random.normal(size=(points, 2)), y


def textbook_gradient(flat, thetas, loss, x, y):
    network = Network(layers_of(flat, SHAPE), thetas)
    s, xs = forward(network, x)
    return flatten(gradients(xs, backward(network, loss, s, xs, y)))


@pytest.mark.parametrize(("output", "error"), OUTPUT_AND_ERROR)
@pytest.mark.parametrize("hidden", HIDDEN)
def test_gradients_agree_with_finite_differences(hidden, output, error):
    flat, thetas, x, y = example([hidden] * 2, output)

    def loss_at(weights):
        s = output_sums(Network(layers_of(weights, SHAPE), thetas), x)
        return LOSSES[error].errors(thetas[-1], s, y).mean()

    measured = [(loss_at(flat + h) - loss_at(flat - h)) / 2e-6 for h in 1e-6 * np.eye(len(flat))]
    computed = textbook_gradient(flat, thetas, LOSSES[error], x, y)
    np.testing.assert_allclose(computed, measured, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize(("output", "error"), OUTPUT_AND_ERROR)
@pytest.mark.parametrize("hidden", [*([name] * 2 for name in HIDDEN), ["relu", "sigmoid"]])
def test_the_tuned_loop_equals_the_textbook_with_a_short_last_batch(hidden, output, error):
    flat, thetas, x, y = example(hidden, output)
    descent = Descent(SHAPE, thetas, UpdateSettings(LOSSES[error], rate=0.01))
    descent.weights[:] = flat
    assert descent.train(np.column_stack([np.ones(7), x]), y, 3, lambda: True) == 7
    train_epoch(Network(layers_of(flat, SHAPE), thetas), LOSSES[error], x, y, rate=0.01, batch=3)
    np.testing.assert_allclose(descent.weights, flat, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
@pytest.mark.parametrize("train_biases", [True, False])
def test_optimizers_and_penalties_follow_their_definitions(optimizer, train_biases):
    w, thetas, x, y = example(["tanh"] * 2, "tanh")
    rule = UpdateSettings(
        LOSSES["squared"], 0.05, optimizer, l1=0.02, l2=0.03, train_biases=train_biases
    )
    descent, links = Descent(SHAPE, thetas, rule), non_bias_mask(SHAPE)
    descent.weights[:] = w
    m = v = 0
    for t in range(1, 6):
        descent.train(np.column_stack([np.ones(7), x]), y, 7, lambda: True)
        g = textbook_gradient(w, thetas, rule.loss, x, y) + links * (0.06 * w + 0.02 * np.sign(w))
        g = g if train_biases else g * links
        if optimizer == "momentum":
            g = v = 0.9 * v + g
        elif optimizer == "adam":
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            g = m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        w = w - 0.05 * g
    np.testing.assert_allclose(descent.weights, w, rtol=1e-10)


@pytest.mark.parametrize("name", ["learning_from_data", "mazur"])
def test_published_examples_reproduce(name):
    setup, expected = PUBLISHED[name]["setup"], PUBLISHED[name]["expected"]
    thetas = tuple(map(activation, setup["activations"]))
    network = Network([np.array(w) for w in setup["weights"]], thetas)
    loss = LOSSES["squared" if setup["loss_factor"] == 1 else "half-squared"]
    y = np.array([setup["y"]], dtype=float)
    s, x = forward(network, np.array([setup["x"]], dtype=float))
    deltas = backward(network, loss, s, x, y)
    assert loss.errors(thetas[-1], s[-1], y)[0] == pytest.approx(expected["loss"], rel=1e-13)
    for key, layers in {
        "s": s,
        "x": x[1:],
        "delta": deltas,
        "gradient": gradients(x, deltas),
    }.items():
        wanted = flatten([np.array(layer) for layer in expected[key]])
        np.testing.assert_allclose(flatten(layers), wanted, rtol=1e-12)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_no_activation_overflows(name):
    theta = activation(name, 50.0)
    with np.errstate(over="raise", invalid="raise"):
        s = np.array([[-1.7e308, -800.0, 0.0, 800.0, 1.7e308]])
        x = theta(s)
        assert np.isfinite(x).all()
        assert np.isfinite(theta.slope(s, x)).all()


@pytest.mark.parametrize(
    ("name", "value", "slope"),
    [("relu", 0, 0), ("leaky-relu", 0, 0.01), ("sign", -1, 0), ("step", 0, 0)],
)
def test_zero_belongs_to_the_left_side(name, value, slope):
    x = activation(name)(np.zeros(1))
    assert (x[0], activation(name).slope(np.zeros(1), x)[0]) == (value, slope)


def test_random_weights_have_the_stated_spread():
    shape = (200, 250, 250)
    first, second = layers_of(random_weights(shape, ["tanh", "relu"], seed=0), shape)
    assert first[1:].var() == pytest.approx(1 / 200, rel=0.03)
    assert second[1:].var() == pytest.approx(2 / 250, rel=0.03)
    assert 0.45 < np.abs(first[0]).max() <= 0.5
