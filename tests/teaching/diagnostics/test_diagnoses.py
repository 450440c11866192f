from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from click.testing import CliRunner
from support import assert_same_points, forward_by, run_on

from nnsim.cli.main import commands
from nnsim.data.generators import DATA_SETS, default_recipe, generate
from nnsim.experiment import changes
from nnsim.experiment.config.presets import adapt
from nnsim.experiment.edits import SetWeight
from nnsim.experiment.experiment import InitialWeights, set_up
from nnsim.experiment.playback import Goal, advance, seek
from nnsim.experiment.run import Run
from nnsim.learning.weights import layers_of
from nnsim.teaching.diagnostics.diagnoses import diagnose

DESCENDING_LINE = {"model": "linear", "solver": "gradient"}


def for_epochs(run, epochs):
    return advance(run, Goal(epoch=run.state.epoch + epochs))


def name_of(run):
    found = diagnose(run)
    return found and found.name


def names_along(run, epochs, every=1):
    return [name_of(run := for_epochs(run, every)) for _ in range(epochs // every)]


def diagnosed(run, name):
    found = diagnose(run)
    assert found and found.name == name
    assert len(found.sentence) <= 130 and found.sentence.endswith(".")
    assert ". " not in found.sentence
    assert len(found.remedy.label) <= 40
    return found


def assert_cured(run, name, epochs=100):
    """After the remedy, training goes on quietly to a good fit."""
    run = diagnosed(run, name).remedy.apply(run)
    assert diagnose(run) is None
    run = for_epochs(run, epochs)
    assert (run.status, diagnose(run)) == ("stopped", None)
    score = run.scores.training
    if score.accuracy is None:
        assert score.loss < 0.3 * run.points.y.var()
    else:
        assert score.accuracy >= 0.95


def with_weights(run, layers):
    settings = adapt(run.settings, run.points, init="given")
    given = InitialWeights([np.array(w, dtype=float) for w in layers])
    return Run.start(set_up(run.points, settings, given))


def overfitted(epochs=200):
    points = generate(replace(default_recipe("circle", 2), count=80, noise=0.6), 0.4)
    run = changes.new_run(points, hidden=(16, 16), optimizer="adam", learning_rate=0.01)
    return for_epochs(run, epochs)


@pytest.mark.parametrize(
    ("dataset", "choices"),
    [
        ("line", DESCENDING_LINE | {"learning_rate": 1}),
        ("line", DESCENDING_LINE | {"learning_rate": 1e9}),
        (
            "grades",
            DESCENDING_LINE | {"learning_rate": 0.2, "optimizer": "momentum", "batch_size": 1},
        ),
        ("plane", {"activation": "leaky-relu"}),
        ("plane", {"model": "mlp", "learning_rate": 1e4, "optimizer": "adam"}),
    ],
)
def test_divergence_is_cured_by_one_lower_rate(dataset, choices):
    assert_cured(for_epochs(run_on(dataset, **choices), 50), "diverged")


def test_divergence_keeps_the_training_and_points_from_before_it():
    healthy = changes.add_points(run_on("line", 300, **DESCENDING_LINE), [[1]], [[2]])
    run = forward_by(changes.change_settings(healthy, learning_rate=5), 100)
    remedy = diagnosed(run, "diverged").remedy
    cured = remedy.apply(run)
    assert remedy.label == f"Rewind and use η = {cured.settings.learning_rate}"
    np.testing.assert_array_equal(cured.state.weights, healthy.state.weights)
    assert_same_points(cured.points, healthy.points)
    assert diagnose(seek(run, 200)) is None


def test_divergence_does_not_rewind_to_an_edit_made_during_the_blow_up():
    run = run_on("line", 6, learning_rate=0.17, batch_size="all", **DESCENDING_LINE)
    run = forward_by(changes.add_points(run, [[1]], [[2]]), 100)
    cured = diagnosed(run, "diverged").remedy.apply(run)
    assert (cured.state.step, len(cured.points)) == (0, 31)


@pytest.mark.parametrize(
    ("dataset", "choices"),
    [
        ("circle", {"learning_rate": 1e-4}),
        ("circle", {"learning_rate": 1e-20}),
        ("circle", {"learning_rate": 1e-6, "optimizer": "adam"}),
        ("line", DESCENDING_LINE | {"learning_rate": 1e-5}),
    ],
)
def test_a_tiny_rate_is_raised(dataset, choices):
    assert_cured(for_epochs(run_on(dataset, **choices), 40), "tiny-rate")


def test_a_small_rate_is_not_blamed_when_a_larger_one_would_diverge():
    run = run_on("sine", model="polynomial", solver="gradient", scale="none", learning_rate=1e-4)
    assert not any(names_along(run, 200, 20))


@pytest.mark.parametrize("choices", [{}, DESCENDING_LINE | {"batch_size": "all"}])
def test_a_tiny_rate_is_not_blamed_once_there_is_nothing_left_to_learn(choices):
    run = changes.change_settings(run_on("circle", 1000, **choices), learning_rate=1e-6)
    assert not any(names_along(run, 100, 10))


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_from_zero_only_the_output_bias_moves(activation):
    run = run_on("circle", 100, init="zero", activation=activation)
    assert np.count_nonzero(run.state.weights) == 1
    assert "only the output bias" in diagnosed(run, "zero-start").sentence
    assert_cured(run, "zero-start")


def test_from_zero_a_tanh_layer_under_a_sigmoid_one_is_stuck_alone():
    run = run_on("circle", 100, init="zero", activation="tanh,sigmoid")
    first, _, last = layers_of(run.state.weights, run.problem.shape)
    assert not first.any() and last.all()
    assert "layer 1 can never learn" in diagnosed(run, "zero-start").sentence


def test_from_zero_sigmoid_neurons_move_but_stay_identical():
    run = run_on("circle", 500, init="zero", activation="sigmoid", hidden=6)
    assert run.state.weights.all()
    assert_cured(run, "identical-neurons")


def test_equal_given_weights_are_named_once_training_begins():
    run = with_weights(run_on("circle", hidden=5), [np.full((3, 5), 0.1), np.full((6, 1), 0.1)])
    assert diagnose(run) is None
    assert "5 neurons" in diagnose(forward_by(run, 1)).sentence
    assert_cured(forward_by(run, 100), "identical-neurons")


@pytest.mark.parametrize("choices", [{"model": "neuron"}, {"hidden": ()}, DESCENDING_LINE])
def test_a_single_layer_from_zero_is_healthy(choices):
    run = run_on("blobs", init="zero", **choices)
    assert not any([name_of(run), *names_along(run, 20)])


@pytest.mark.parametrize(
    "choices",
    [
        {"learning_rate": 10},
        {"learning_rate": 1, "optimizer": "adam"},
        {"activation": "sigmoid", "steepness": 100, "hidden": 6},
    ],
)
def test_saturation_by_rate_or_steepness_is_cured(choices):
    assert_cured(for_epochs(run_on("circle", **choices), 20), "saturated")


def test_saturation_by_large_inputs_is_cured_by_scaling():
    points = run_on("circle").points
    run = for_epochs(changes.new_run(replace(points, x=100 * points.x + 2000)), 20)
    assert diagnose(run).remedy.label == "Restart with scaled inputs"
    assert_cured(run, "saturated")


def test_saturation_by_large_given_weights_is_cured_by_small_ones():
    run = run_on("circle")
    run = with_weights(run, layers_of(300 * run.state.weights, run.problem.shape))
    assert_cured(for_epochs(run, 20), "saturated")


@pytest.mark.parametrize(
    ("dataset", "choices"),
    [
        ("circle", {"learning_rate": 0.5, "optimizer": "adam"}),
        ("four-classes", {"learning_rate": 100}),
        ("line", {}),
    ],
)
def test_dead_relu_neurons_are_replaced_by_leaky_ones(dataset, choices):
    assert_cured(for_epochs(run_on(dataset, activation="relu", **choices), 40), "dead-neurons")


def test_a_dead_output_is_replaced_by_the_usual_one():
    run = with_weights(
        run_on("blobs", model="neuron", output_activation="relu"), [[[-9], [0], [0]]]
    )
    assert_cured(for_epochs(run, 10), "dead-neurons")


@pytest.mark.parametrize(
    "choices", [{"activation": "sign"}, {"activation": "tanh,step"}, {"output_activation": "step"}]
)
def test_a_threshold_is_named_at_the_first_step_and_smoothed(choices):
    run = run_on("circle", **choices)
    assert diagnose(run) is None
    assert_cured(forward_by(run, 1), "no-slope")


def test_a_network_wired_by_hand_is_left_alone():
    blank = run_on("xor-gate", hidden=2, activation="sign", output_activation="sign", init="zero")
    assert diagnose(blank) is None
    assert diagnose(changes.edit(blank, SetWeight(0, 1, 0, 1.0))) is None
    wired = with_weights(blank, [[[1, -1], [1, 1], [1, 1]], [[-1], [1], [-1]]])
    assert wired.scores.training.accuracy == 1
    assert diagnose(forward_by(wired, 10)) is None


@pytest.mark.parametrize(("dataset", "choices"), [("xor-gate", {}), ("moons", {"no_bias": True})])
def test_a_cycling_perceptron_takes_its_pocket(dataset, choices):
    run = for_epochs(run_on(dataset, model="perceptron", **choices), 100)
    fewest = run.state.pocket.fewest_wrong
    found = diagnosed(run, "cycling")
    assert f"{fewest} point" in found.sentence
    cured = found.remedy.apply(run)
    assert len(cured.scores.training.wrong) == fewest < len(run.scores.training.wrong)
    assert diagnose(cured) is None
    assert diagnose(seek(run, 10)) is None


def test_overfitting_is_cured_by_stopping_early():
    run = overfitted()
    cured = diagnosed(run, "overfitting").remedy.apply(run)
    assert cured.scores.held_out.loss < 0.7 * run.scores.held_out.loss
    assert cured.scores.training.loss > run.scores.training.loss
    assert diagnose(cured) is None


def test_a_jump_in_the_held_out_loss_made_by_an_edit_is_no_overfitting():
    run = run_on("circle", 200)
    held = run.points.only(run.points.held_out)
    run = changes.move_points(run, held.ids[:10].tolist(), held.x[:10], 1 - held.y[:10])
    assert not any(names_along(run, 60, 5))


def test_adding_points_and_changing_the_rate_raise_no_alarm():
    run = run_on("moons", 200)
    for x, rate in zip(range(-3, 3), [0.1, 1e-6, 0.03, 0.003, 0.1, 0.03], strict=True):
        run = changes.add_points(run, [[x, x]], [[x % 2]])
        run = for_epochs(changes.change_settings(run, learning_rate=rate), 3)
    assert not any(name_of(seek(run, step)) for step in range(0, run.end.step, 7))


def test_a_rewound_run_is_judged_by_the_step_on_screen():
    run = for_epochs(run_on("circle", learning_rate=1e-6), 20)
    stuck = run.state.step
    run = for_epochs(diagnose(run).remedy.apply(run), 20)
    moments = (1, stuck - 1, stuck, run.end.step)
    assert [name_of(seek(run, step)) for step in moments] == [None, "tiny-rate", None, None]


@pytest.mark.parametrize(
    "start",
    [
        lambda: run_on("circle", learning_rate=1),
        lambda: run_on("circle", learning_rate=3),
        lambda: run_on("circle", learning_rate=1e-4),
        lambda: run_on("sine", activation="relu", learning_rate=0.2),
        lambda: overfitted(epochs=0),
    ],
)
def test_a_diagnosis_appears_once_and_stays(start):
    names = names_along(start(), 110)
    assert names[-1] is not None
    assert sum(a != b for a, b in pairwise(names)) == 1


@pytest.mark.parametrize("dataset", DATA_SETS)
def test_the_defaults_stay_quiet(dataset):
    descents = [{"model": model, "solver": "gradient"} for model in ("linear", "polynomial")]
    for choices in ({"model": "mlp"}, {"model": "neuron"}, {"model": "linear"}, *descents):
        for seed in (0, 1):
            run = run_on(dataset, seed=seed, **choices)
            for epochs in (0, 1, 5, 20, 75):
                run = for_epochs(run, epochs)
                assert diagnose(run) is None, (choices, seed, run.state.epoch)


@pytest.mark.parametrize("dataset", ["blobs", "four-classes", "and-gate", "or-gate", "nand-gate"])
def test_a_perceptron_on_separable_points_stays_quiet(dataset):
    assert not any(names_along(run_on(dataset, model="perceptron"), 120, 2))


@pytest.mark.parametrize("dataset", ["circle", "spiral", "four-classes", "xor-gate"])
def test_other_activations_and_optimizers_stay_quiet(dataset):
    activations = [{"activation": name} for name in ("relu", "leaky-relu", "sigmoid")]
    for choices in (*activations, {"optimizer": "adam"}, {"optimizer": "momentum"}):
        assert not any(names_along(run_on(dataset, **choices), 80, 8)), choices


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--dataset circle --init zero", 0, "output bias"),
        ("--dataset line --solver gradient --learning-rate 1", 3, "Diverged"),
    ],
)
def test_a_command_prints_the_sentence_once_on_standard_error(options, status, words):
    result = CliRunner().invoke(commands, f"train {options} --epochs 5")
    assert (result.exit_code, result.stderr.count("\n")) == (status, 1)
    assert words in result.stderr and words not in result.stdout
