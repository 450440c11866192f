"""What a lecturer does in front of a class."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLabel, QScrollArea
from support import assert_same_state, run_on
from support.hands import RIGHT

from nnsim.data.generators import DATA_SETS
from nnsim.experiment.config.settings import MODELS
from nnsim.ui import theme

VIEWS = ("canvas", "network", "loss", "weights")


def test_two_clicked_classes_and_space_move_the_boundary_loss_weights_and_deltas(start):
    hands = start()
    hands.push("Clear")
    assert len(hands.run.points) == 0
    for u, v in [(-3, 2), (-2, 3), (-4, 1), (3, -3)]:
        hands.click(u, v)
    for u, v in [(2, 2), (3, 3), (-3, -3), (1, 4)]:
        hands.click(u, v, RIGHT)
    assert hands.run.points.class_counts() == {"-1": 4, "1": 4}
    np.testing.assert_allclose(hands.run.points.x[0], [-3, 2], atol=0.05)
    hands.press("Right")
    first, boundary = hands.run, np.vstack(hands.canvas.surface.lines)
    deltas, pictures = hands.view("weights").deltas(), [hands.picture(name) for name in VIEWS]

    hands.press("Space")
    hands.until(lambda: hands.run.scores.training.loss < first.scores.training.loss / 5)
    assert hands.transport.playing
    assert all(hands.picture(name) != old for name, old in zip(VIEWS, pictures, strict=True))
    hands.press("Space")

    assert not hands.transport.playing and hands.run.scores.training.accuracy == 1
    assert (hands.run.state.weights != first.state.weights).all()
    assert not np.array_equal(np.vstack(hands.canvas.surface.lines), boundary)
    for now, then in zip(hands.view("weights").deltas(), deltas, strict=True):
        assert (now != then).all()
    assert "8 of 8 points are on the right side" in hands.status


def test_the_drawn_boundary_is_where_the_output_changes_sign(start):
    hands = start("circle", steps=1500)
    line = np.vstack(hands.canvas.surface.lines)
    assert len(line) > 100
    assert np.abs(hands.run.problem.output_sums(hands.run.state.weights, line)).max() < 0.02


@pytest.mark.parametrize("threaded", [True, False])
def test_playing_stops_at_the_chosen_epoch_with_the_bits_of_an_unbroken_run(start, threaded):
    hands = start(threaded=threaded)
    hands.type(hands.window.top_bar.stop_at, "7")
    hands.press("+", "+", "+", "Space")
    hands.until(lambda: not hands.transport.playing)
    assert hands.window.top_bar.epochs.text() == "Epoch 7"
    assert_same_state(hands.run.state, run_on("circle", steps=7 * 16).state)


def test_keys_step_and_restart(start):
    hands = start()
    first = hands.run.state.weights
    hands.press("Right", "Right", "Left")
    assert hands.run.state.step == 1
    hands.press("Shift+Right", "Shift+Right", "Shift+Left")
    assert (hands.run.state.epoch, hands.run.state.step) == (1, 16)
    hands.press("R")
    np.testing.assert_array_equal(hands.run.state.weights, first)
    hands.press("Shift+R")
    assert (hands.run.state.weights != first).all()


def test_space_trains_whichever_button_has_the_focus(start):
    hands = start()
    hands.named("Linear").setFocus()
    hands.press("Space")
    assert hands.transport.playing and hands.run.settings.model == "mlp"


def test_points_settings_and_undo_leave_training_running(start):
    hands = start()
    hands.press("Space")
    hands.until(lambda: hands.run.state.step > 3)
    hands.click(5.5, 5.5)
    hands.type(hands.window.settings.fields["learning_rate"].text, "0.05")
    assert [entry.step > 3 for entry in hands.run.experiment.log] == [True, True]
    assert (len(hands.run.points), hands.run.settings.learning_rate) == (201, 0.05)
    hands.press("Ctrl+Z", "Ctrl+Z")
    step = hands.run.state.step
    hands.until(lambda: hands.run.state.step > step)
    assert len(hands.run.points) == 200


def test_switching_model_keeps_the_points_and_switching_task_keeps_each_side(start):
    hands = start()
    hands.click(5.5, 5.5)
    for model in ("Linear", "Polynomial", "Perceptron", "Neuron", "MLP"):
        hands.push(model)
        assert (hands.run.settings.model, len(hands.run.points)) == (model.lower(), 201)
    hands.push("Regression")
    hands.click(-5, 5)
    hands.push("Classification")
    assert len(hands.run.points) == 201
    hands.push("Regression")
    assert len(hands.run.points) == 31


def test_layers_and_neurons_are_changed_on_the_diagram(start):
    hands = start(activation="relu,tanh")
    hands.push("Add a neuron of layer 2")
    hands.push("Add a hidden layer")
    assert hands.run.problem.shape == (2, 6, 5, 5, 1)
    for _ in range(6):
        hands.push("Remove a neuron of layer 1")
    assert (hands.run.settings.hidden, hands.run.settings.activation) == ((5, 5), ("tanh", "tanh"))
    for _ in range(3):
        hands.push("Remove a hidden layer")
    assert hands.run.problem.shape == (2, 1)


def test_a_weight_can_be_dragged_on_the_diagram_and_typed_in_its_matrix(start):
    hands = start("blobs", model="neuron")
    network, weights, before = hands.view("network"), hands.view("weights"), hands.run
    middle = network.plan.middle_of((0, 1, 0))
    hands.drag_in(network, middle, middle - QPointF(0, 50))
    assert hands.run.state.weights[1] == pytest.approx(before.state.weights[1] + 1, abs=0.03)
    assert hands.run.scores.training.loss != before.scores.training.loss
    assert len(hands.session.document.undos) == 1
    hands.click_in(weights, weights.matrices[0].cell(0, 0).center())
    hands.type(weights.field, "-2.5")
    assert hands.run.state.weights[0] == -2.5 and not weights.field.isVisible()
    hands.click_in(network, network.plan.middle_of((0, 0, 0)))
    hands.type(network.field, "much")
    assert hands.run.state.weights[0] == -2.5 and "must be a number" in hands.status


def test_pointing_at_a_neuron_shows_its_line_on_the_canvas(start):
    hands = start()
    network = hands.view("network")
    hands.hover(network, network.plan.columns[1].boxes[2].center())
    w = hands.run.problem.network(hands.run.state.weights).weights[0][:, 2]
    line = np.vstack(hands.canvas.surface.lines)
    np.testing.assert_allclose(w[0] + line @ w[1:], 0, atol=0.01)


def test_the_deltas_shown_are_the_slopes_of_the_selected_points_error(start):
    hands = start("xor-gate", steps=5)
    hands.click(1, -1)
    problem, weights = hands.run.problem, hands.run.state.weights

    def error(layer, j, nudge):
        nudged = weights.copy()
        problem.network(nudged).weights[layer][0, j] += nudge
        return (np.tanh(problem.output_sums(nudged, np.array([[1.0, -1.0]]))).item() - 1) ** 2

    for layer, deltas in enumerate(hands.view("weights").deltas()):
        slopes = [
            (error(layer, j, 1e-6) - error(layer, j, -1e-6)) / 2e-6 for j in range(len(deltas))
        ]
        np.testing.assert_allclose(deltas, slopes, atol=1e-8)


def test_each_settings_control_changes_the_run(start):
    hands = start()
    fields = hands.window.settings.fields
    hands.push("More settings")
    for name, text in [
        ("hidden", "4, 3"),
        ("activation", "sigmoid"),
        ("batch_size", "all"),
        ("loss", "Cross-entropy"),
        ("optimizer", "Adam"),
        ("init", "Zero"),
        ("order", "In order"),
        ("scale", "Standard"),
    ]:
        hands.pick(name, text)
    for name in ("l1", "l2", "steepness"):
        hands.type(fields[name].text, "0.5")
    hands.type(fields["seed"], "9")
    hands.push("Term x₁x₂")
    fields["freeze_biases"].click()
    hands.settle()
    s = hands.run.settings
    assert (s.hidden, s.layer_activations, s.batch_size) == ((4, 3), ("sigmoid",) * 3, "all")
    assert (s.loss, s.optimizer, s.init, s.order) == ("cross-entropy", "adam", "zero", "in-order")
    assert (s.scale, s.l1, s.l2, s.steepness, s.seed) == ("standard", 0.5, 0.5, 0.5, 9)
    assert s.terms == ("x1", "x2", "x1*x2") and s.freeze_biases
    hands.type(fields["hidden"].lineEdit(), "7, 2")
    assert hands.run.settings.hidden == (7, 2)


def test_the_data_controls_redraw_the_points(start):
    hands = start()
    data = hands.window.data
    hands.push("Spiral")
    hands.type(data.count.text, "50")
    hands.type(data.share.text, "50%")
    slider = data.noise.slider
    hands.drag_in(slider, slider.rect().center(), slider.rect().topRight())
    points = hands.run.points
    assert (points.recipe.name, len(points), points.held_out.sum()) == ("spiral", 50, 25)
    assert points.recipe.noise == 1
    hands.choose("Data", "Logic gates, 0/1", "AND")
    assert hands.run.points.x.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert hands.canvas.scale_now().v[1] < 2


def test_only_the_settings_that_apply_are_shown(start):
    hands = start("line")
    shown = {name for name, field in hands.window.settings.fields.items() if field.isVisible()}
    assert shown == {"solver", "loss"}


@pytest.mark.parametrize("model", MODELS)
def test_every_data_set_draws_and_steps_under_every_model(start, model):
    hands = start("circle", model=model)
    for name in DATA_SETS:
        hands.window.data.load(name)
        hands.settle()
        hands.press("Right")
        assert not hands.window.grab().isNull()
        assert hands.run.points.recipe.name == name and "nan" not in hands.status


@pytest.mark.parametrize(
    "choices",
    [
        {"hidden": [256] * 3},
        {"hidden": [2] * 10},
        {"model": "polynomial", "degree": 0},
        {"model": "polynomial", "degree": 12},
        {"terms": "sqrt(x1^2 + x2^2 - 0.001), log(abs(x2))"},
    ],
    ids=str,
)
def test_extreme_models_draw(start, choices):
    hands = start("xor", **choices)
    hands.click(*hands.run.points.x[0])
    for card in hands.window.cards:
        card.toggle_enlarged()
        hands.settle()
        assert card.width() > 1200 and not card.grab().isNull()
    hands.press("Esc")
    assert all(card.isVisible() for card in hands.window.cards)


def test_the_first_screen_fits_1280_by_720_with_numbers_in_the_matrices(start):
    hands = start()
    assert hands.window.size().toTuple() == (1280, 720)
    assert not hands.window.findChild(QScrollArea).verticalScrollBar().isVisible()
    assert all(matrix.legible for matrix in hands.view("weights").matrices)
    for kind in (QAbstractButton, QLabel):
        for each in hands.window.findChildren(kind):
            if each.isVisible() and each.text() and each.property("variant") != "chip":
                needed = each.fontMetrics().horizontalAdvance(each.text())
                assert each.width() >= needed, each.text()


def test_every_control_has_a_name_and_a_tooltip(start):
    hands = start()
    hands.push("More settings")
    for kind in (QAbstractButton, QAbstractSlider, QComboBox):
        for control in hands.window.centralWidget().findChildren(kind):
            if control.isVisible() and not control.inherits("QScrollBar"):
                assert control.accessibleName() and control.toolTip(), control


@pytest.mark.parametrize("colors", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_text_has_a_contrast_of_at_least_four_and_a_half(colors):
    def luminance(color):
        c = np.array(list(bytes.fromhex(color[1:]))) / 255
        linear = np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    for text in ("ink", "muted", "accent", "positive_text", "negative_text", "good", "bad"):
        for ground in (colors.card, colors.window):
            low, high = sorted([luminance(getattr(colors, text)), luminance(ground)])
            assert high / low >= 4.5, text


def test_the_dark_theme_reaches_every_view_and_is_remembered(start):
    hands = start()
    hands.choose("View", "Dark theme")
    for name in VIEWS:
        corner = hands.view(name).mapTo(hands.window, hands.view(name).rect().bottomLeft())
        assert hands.window.grab().toImage().pixelColor(corner).lightness() < 80, name
    start()
    assert theme.colors() is theme.DARK
