"""What each model must be able to learn, and what it must not."""

import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.neural_network import MLPRegressor
from support import PUBLISHED, forward_by, reference, run_on

import nnsim
from nnsim.data.generators import DATA_SETS, default_recipe, generate
from nnsim.experiment.config.settings import MODELS
from nnsim.experiment.playback import Goal, advance


def reaches_97_percent(dataset, epochs, **choices):
    run = run_on(dataset, **choices)
    while run.state.epoch < epochs and run.scores.training.accuracy < 0.97:
        run = advance(run, Goal(epoch=run.state.epoch + 10))
    return run.scores.training.accuracy >= 0.97


@pytest.mark.parametrize("dataset", ["circle", "xor", "xor-gate", "four-classes"])
def test_the_default_mlp_learns_within_400_epochs_for_nearly_every_seed(dataset):
    assert sum(reaches_97_percent(dataset, 400, seed=seed) for seed in range(40)) >= 38


def test_two_layers_of_12_learn_the_spiral_within_1500_epochs():
    assert sum(reaches_97_percent("spiral", 1500, hidden=[12, 12], seed=s) for s in range(10)) >= 9


@pytest.mark.parametrize("coding", ["plus-minus", "zero-one"])
@pytest.mark.parametrize("gate", ["and-gate", "or-gate", "nand-gate"])
def test_the_perceptron_learns_separable_gates(gate, coding):
    for seed in range(10):
        result = nnsim.train(dataset=gate, model="perceptron", coding=coding, seed=seed)
        assert (result.status, result.accuracy) == ("converged", 1)


@pytest.mark.parametrize("gate", ["xor-gate", "xnor-gate"])
def test_the_perceptron_never_separates_xor(gate):
    for seed in range(5):
        run = run_on(gate, steps=2000, model="perceptron", seed=seed)
        assert (run.status, run.state.step) == ("stopped", 2000)
        assert run.state.pocket.fewest_wrong >= 1


def test_a_product_term_lets_the_perceptron_separate_xor():
    result = nnsim.train(dataset="xor-gate", model="perceptron", terms="x1, x2, x1*x2")
    assert result.status == "converged"


def test_the_perceptron_separates_four_classes():
    assert nnsim.train(dataset="four-classes", model="perceptron").status == "converged"


def test_the_pocket_holds_the_best_weights_seen():
    run, wrong = run_on("moons", model="perceptron"), []
    for _ in range(300):
        run = forward_by(run, 1)
        wrong.append(len(run.scores.training.wrong))
    pocket, training = run.state.pocket, run.problem.training
    assert pocket.fewest_wrong == min(wrong)
    assert np.sum((training.x @ pocket.best_weights > 0) != training.labels) == min(wrong)


def test_the_perceptron_rule_equals_scikit_learns():
    points = generate(default_recipe("moons"))
    x, y, start = points.x, points.labels, [[[0.1], [0.2], [0.3]]]
    result = nnsim.train(x, y, model="perceptron", order="in-order", weights=start, epochs=3)
    oracle = Perceptron(shuffle=False, max_iter=3, tol=None)
    oracle.fit(x, y, coef_init=np.array([[0.2, 0.3]]), intercept_init=np.array([0.1]))
    np.testing.assert_allclose(np.ravel(result.weights), [*oracle.intercept_, *oracle.coef_[0]])


@pytest.mark.parametrize("dataset", DATA_SETS)
def test_no_data_set_diverges_under_any_models_defaults(dataset):
    classes = bool(DATA_SETS[dataset].columns.classes)
    presets = [{"model": model} for model in MODELS if classes or model != "perceptron"]
    presets += [{"model": model, "solver": "gradient"} for model in ("linear", "polynomial")]
    for choices in presets:
        run = advance(
            run_on(dataset, **choices), Goal(epoch=20 if "perceptron" in choices.values() else 200)
        )
        assert run.status != "diverged", choices


def test_the_neuron_is_logistic_regression():
    points = generate(default_recipe("moons"))
    options = {"model": "neuron", "batch_size": "all", "learning_rate": 2, "epochs": 2000}
    result = nnsim.train(points.x, points.labels, **options)
    oracle = LogisticRegression(C=1e12, tol=1e-12).fit(points.x, points.labels)
    wanted = [*oracle.intercept_, *oracle.coef_[0]]
    np.testing.assert_allclose(np.ravel(result.weights), wanted, rtol=1e-5, atol=1e-7)


def test_backpropagation_equals_scikit_learns():
    points = generate(default_recipe("bumps"))
    x, y = points.x, points.y[:, 0]
    options = {"solver": "sgd", "momentum": 0, "alpha": 0, "batch_size": 10, "shuffle": False}
    oracle = MLPRegressor(hidden_layer_sizes=(5, 3), activation="tanh", random_state=0, **options)

    def weights():
        return [np.vstack(pair) for pair in zip(oracle.intercepts_, oracle.coefs_, strict=True)]

    oracle.partial_fit(x, y)
    same = {"loss": "half-squared", "order": "in-order", "learning_rate": 0.001}
    result = nnsim.train(x, y, weights=weights(), epochs=1, **same)
    oracle.partial_fit(x, y)
    for ours, theirs in zip(result.weights, weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-10)


@pytest.mark.filterwarnings("ignore:There is only one point")
@pytest.mark.parametrize(("steps", "key"), [(1, "loss_after"), (10_000, "loss_after_10000")])
def test_mazurs_example_trains_as_published(steps, key):
    setup, expected = PUBLISHED["mazur"]["setup"], PUBLISHED["mazur"]["expected"]
    options = {"activation": "sigmoid", "output_activation": "sigmoid", "loss": "half-squared"}
    result = nnsim.train(
        [setup["x"]], [setup["y"]], weights=setup["weights"], learning_rate=0.5,
        freeze_biases=True, steps=steps, **options,
    )  # fmt: skip
    assert result.loss == pytest.approx(expected[key], rel=1e-9)


def test_ngs_gradient_descent_reproduces():
    data = np.loadtxt(reference("tables/ex1data1.txt"), delimiter=",")
    options = {"loss": "half-squared", "batch_size": "all", "init": "zero", "scale": "none"}
    result = nnsim.train(*data.T, solver="gradient", learning_rate=0.01, steps=1500, **options)
    np.testing.assert_allclose(np.ravel(result.weights), [-3.6302914394043606, 1.166362350335582])


def test_ngs_logistic_regression_reproduces():
    data = np.loadtxt(reference("tables/ex2data1.txt"), delimiter=",")
    examples = json.loads(reference("worked-examples.json").read_text())
    expected = examples["ng_logistic"]["expected"]
    options = {"model": "neuron", "init": "zero", "batch_size": "all", "learning_rate": 10}
    result = nnsim.train(data[:, :2], data[:, 2], steps=1000, **options)
    np.testing.assert_allclose(np.ravel(result.weights), expected["theta"], rtol=1e-6)
    assert result.loss == pytest.approx(expected["cost"], rel=1e-10)
    assert result.accuracy == expected["accuracy"]


def test_from_zero_weights_tanh_moves_only_the_output_bias():
    weights = run_on("circle", steps=5, init="zero").state.weights
    assert np.flatnonzero(weights).tolist() == [len(weights) - 5]


def test_from_zero_weights_sigmoid_neurons_move_but_stay_identical():
    with pytest.warns(UserWarning, match="act as one neuron"):
        result = nnsim.train(dataset="circle", init="zero", activation="sigmoid", epochs=3)
    first = np.array(result.weights[0])
    assert first[1:].all()
    np.testing.assert_allclose(first, first[:, :1].repeat(6, axis=1))
