"""The views of lines, single neurons and hidden layers, and the numbers that they show."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from sklearn.metrics import confusion_matrix
from support import forward_by, run_on
from support.presenting import present
from support.texts import faults_of, painted_texts

from nnsim.data.real import real_points
from nnsim.experiment.changes import new_run, set_weights
from nnsim.experiment.io import report
from nnsim.ui.views.canvas.handles import handles_of
from nnsim.ui.views.canvas.overlays import OVERLAYS
from nnsim.ui.window.tabs import TABS
from nnsim.viewmodels.canvas.curve_parts import without_last_point
from nnsim.viewmodels.canvas.model_grid import target_span
from nnsim.viewmodels.canvas.straight_line import line_of
from nnsim.viewmodels.tabs.scene_3d import round_ends, scene_3d_of


def tab(hands, key):
    hands.choose("View", next(each.title for each in TABS if each.key == key))
    hands.settle()
    return hands.view(key)


def pull(hands, index, to):
    scale = hands.canvas.scale_now()
    hands.drag(
        scale.data(handles_of(hands.session, scale)[index].at),
        to(scale.data(handles_of(hands.session, scale)[index].at)),
    )


def key_of(hands):
    hands.canvas.viewport().repaint()
    return " ".join(entry.text for entry in hands.canvas.legend)


def test_a_line_fitted_by_hand_has_a_larger_sum_of_squares_until_the_optimum_is_revealed(start):
    hands = start("line")
    best = hands.run.scores.training.sse
    hands.choose("View", "Show on the canvas", "Residuals as squares")
    pull(hands, 1, lambda at: (at[0], -2))
    b, a = line_of(hands.run)
    points = hands.run.points.only(~hands.run.points.held_out)
    sse = ((a * points.x + b - points.y) ** 2).sum()
    assert a < 0.2 and sse > best and f"{sse:.4g}" in key_of(hands)
    hands.press("Space")
    hands.until(lambda: hands.run.status == "converged")
    assert hands.run.scores.training.sse == best


def test_the_formula_tab_works_out_anscombes_line(start):
    hands = start(new_run(real_points("anscombe-1")))
    view = hands.view("formula")
    view.repaint()
    text = view.accessibleDescription()
    assert "0.500 x + 3.000" in text and "(11 · 797.6 − 99 · 82.51) / (11 · 1001 − 99" in text


def test_presented_matrices_have_a_row_for_each_of_a_few_points(start):
    hands = start(new_run(real_points("anscombe-1").only(np.arange(5))))
    present(hands, (1280, 720))
    hands.session.set_view(views=("formula",), formula_part="matrices")
    hands.settle()
    texts = painted_texts(hands.view("formula"))
    assert {"8.04", "6.95", "7.58", "8.81", "8.33"} <= {each.text for each in texts}
    assert faults_of(texts, 12) == []


def test_the_fit_without_the_last_point_is_drawn_on_request(start):
    points = real_points("anscombe-3")
    hands = start(new_run(points))
    before = hands.picture("canvas")
    hands.choose("View", "Show on the canvas", "The fit without the last point")
    assert "without the last point" in key_of(hands) and hands.picture("canvas") != before
    line = np.polyfit(points.x[:-1, 0], points.y[:-1, 0], 1)[::-1]
    np.testing.assert_allclose(line_of(without_last_point(hands.run)), line)


@pytest.mark.parametrize("height", [-2, 0, 1])
def test_a_surface_in_3d_has_the_canvass_colors(height):
    run = set_weights(run_on("plane"), np.array([height, 0.0, 0.0]))
    assert scene_3d_of(run).shades == pytest.approx(height / target_span(run.points)[1], abs=1e-9)


def test_points_on_one_spot_of_the_hidden_space_are_counted(start):
    run = run_on("xor-gate", hidden=[2])
    # Both neurons see only x₁ + x₂, which is the same for two of the four points.
    hands = start(set_weights(run, np.array([1.0, -1, 1, 1, 1, 1, 0, 1, -1])))
    view = tab(hands, "hidden-space")
    assert [t.text for t in painted_texts(view) if "points" in t.text] == ["2 points"]
    assert not [t for t in painted_texts(tab(start(run), "hidden-space")) if "points" in t.text]


@pytest.mark.parametrize(
    ("span", "ends"),
    [((-0.1, 1.1), [0, 1]), ((-1.2, 1.2), [-1, 1]), ((2650, 6400), [3000, 6000]), ((1, 1), [])],
)
def test_the_axes_in_3d_are_marked_at_round_numbers(span, ends):
    assert round_ends(*span) == pytest.approx(ends)


def test_the_boundary_and_its_arrow_can_be_dragged(start):
    hands = start("blobs", model="perceptron")
    pull(hands, 0, lambda at: (2, 1))
    np.testing.assert_allclose(line_of(hands.run), [0, 2, 1], atol=0.05)
    pull(hands, 1, lambda at: (1, 1))
    assert line_of(hands.run) @ [1, 1, 1] == pytest.approx(0, abs=0.12)


def test_each_correction_shows_the_wrong_point_added_to_the_arrow(start):
    hands = start("moons", model="perceptron", steps=9)
    before = hands.run
    hands.press("N")
    point, y = hands.session.highlighted_point, 2 * hands.session.highlighted_point.labels[0] - 1
    np.testing.assert_allclose(line_of(hands.run) - line_of(before), y * np.append(1, point.x))
    assert "η y x" in key_of(hands) and f"{before.state.updates + 1} mistakes" in hands.status


def test_a_threshold_is_shown_and_typed_as_the_negative_of_the_bias(start):
    hands = start("and-gate", model="perceptron")
    hands.press("T")
    weights = hands.view("weights")
    hands.click_in(weights, weights.matrices[0].cell(0, 0).center())
    hands.type(weights.field, "1.5")
    assert (hands.run.state.weights[0], weights.value_of((0, 0, 0))) == (-1.5, 1.5)


def test_the_truth_table_grows_takes_new_targets_and_follows_training(start):
    hands = start("and-gate", model="perceptron")
    table = tab(hands, "truth-table")
    hands.push("Add an input")
    hands.push("0/1", within=table)
    assert hands.run.points.labels.tolist() == hands.run.points.x.prod(axis=1).tolist()
    hands.push("Target of row 7")
    hands.train_to(200)
    assert [row[-2].text() for row in table.cells[:8]] == list("00000011")
    assert {row[-1].text() for row in table.cells[:8]} == {"✓"}


def test_networks_wired_by_hand_do_what_their_names_say(start):
    hands, wrong = start(), []
    hands.choose("Model", "Wired by hand", "XOR")
    assert report.predict(hands.run, hands.run.points.x)[0].tolist() == [0, 1, 1, 0]
    for lines in (4, 8, 16):
        hands.choose("Model", "Wired by hand", f"A circle closed in by {lines} ")
        radii = np.hypot(*np.vstack(hands.canvas.surface.lines).T)
        assert radii.max() == pytest.approx(2.8 / np.cos(np.pi / lines), abs=0.12)
        wrong.append(len(hands.run.scores.training.wrong))
    assert wrong[0] > wrong[2] == 0


def test_the_landscape_is_the_loss_and_a_click_starts_from_there(start):
    hands = start("line", steps=30, solver="gradient", batch_size=1)
    plot = tab(hands, "landscape").plot
    landscape, points = plot.landscape, hands.run.points.only(~hands.run.points.held_out)
    assert landscape.loss[5, 9] == pytest.approx(
        ((landscape.us[9] * points.x + landscape.vs[5] - points.y) ** 2).mean()
    )
    np.testing.assert_allclose(landscape.best, np.polyfit(points.x[:, 0], points.y[:, 0], 1))
    assert len(landscape.path) == 31
    hands.click(-1, -1, plot=plot)
    np.testing.assert_allclose(hands.run.state.weights, [-1, -1], atol=0.03)
    assert hands.run.state.step == 0 and len(plot.landscape.path) == 1


def test_a_landscape_of_a_network_says_that_it_is_a_slice_and_follows_a_rewind(start):
    hands = start("xor", steps=50)
    view = tab(hands, "landscape")
    hands.press("Left", "Left")
    assert "slice" in " ".join(view.plot.key.texts) and len(view.plot.landscape.path) == 49


def test_the_degree_plot_matches_polyfit_and_a_click_takes_that_degree(start):
    hands = start("sine", model="polynomial")
    plot, points = hands.window.loss_card.degrees, hands.run.points
    training, held = points.only(~points.held_out), points.only(points.held_out)
    fit = np.polynomial.Polynomial.fit(training.x[:, 0], training.y[:, 0], 6)
    expected = [((fit(each.x[:, 0]) - each.y[:, 0]) ** 2).mean() for each in (training, held)]
    np.testing.assert_allclose(plot.task.result[6, 1:], expected)
    hands.click(9, 0, plot=plot)
    assert hands.run.settings.degree == 9


@pytest.mark.parametrize(
    "basis", ["Square roots", "Sines", "Gaussian", "Powers and products, to degree 3"]
)
def test_each_ready_basis_fits_better_than_a_line(start, basis):
    hands = start("sine")
    line = hands.run.scores.training.loss
    hands.choose("Model", "Terms", basis)
    assert len(hands.run.problem.terms) > 1 and hands.run.scores.training.loss < line


def test_the_plane_in_three_dimensions_passes_through_the_fitted_values_and_turns(start):
    hands = start("plane")
    view, scene = tab(hands, "3d"), scene_3d_of(hands.run)
    low, high = scene.spans[2]
    fitted = report.predict(hands.run, scene.points.x)[0]
    np.testing.assert_allclose(low + (scene.predicted[:, 2] + 1) * (high - low) / 2, fitted)
    before = hands.picture("3d")
    hands.drag_in(view, QPointF(200, 200), QPointF(300, 220))
    assert hands.picture("3d") != before


def test_steepness_turns_the_sigmoid_into_a_step(start):
    hands = start("blobs", steps=60, model="neuron")
    view = tab(hands, "activation")
    np.testing.assert_allclose(view.plot.outputs, 1 / (1 + np.exp(-view.plot.sums)))
    hands.type(view.steepness.text, "100")
    np.testing.assert_allclose(view.plot.outputs, view.plot.sums > 0, atol=1e-3)


def test_in_the_last_hidden_layer_a_straight_line_parts_the_circle(start):
    hands = start("circle", steps=1500)
    space = tab(hands, "hidden-space").plot.space
    s = space.output_line[0] + space.positions @ space.output_line[1:]
    np.testing.assert_allclose(
        s, hands.run.problem.output_sums(hands.run.state.weights, space.points.x)[:, 0]
    )
    assert ((s > 0) == space.points.labels).all()


def test_the_confusion_matrix_is_scikit_learns(start):
    hands = start("four-classes", steps=20)
    view = tab(hands, "confusion")
    hands.push("Held out", within=view)
    held = hands.run.points.only(hands.run.points.held_out)
    expected = confusion_matrix(held.labels + 1, report.predict(hands.run, held.x)[0])
    np.testing.assert_array_equal(view.counts(), expected)


@pytest.mark.parametrize(
    "run",
    [
        lambda: run_on("grades"),
        lambda: run_on("sine", 9, hidden=[1], activation="relu", no_bias=True),
        lambda: run_on("sine", model="polynomial", degree=0),
        lambda: run_on("bumps", 9, model="mlp", scale="standard"),
        lambda: run_on("xor-gate", 9, model="perceptron"),
        lambda: run_on("four-classes", 9, model="perceptron"),
        lambda: forward_by(new_run(real_points("iris")), 9),
    ],
)
def test_every_tab_and_overlay_draws_with_points_and_without(start, run):
    hands = start(run())
    hands.session.set_view(overlays=frozenset(OVERLAYS))
    for _ in range(2):
        for each in TABS:
            if each.is_offered(hands.session.document.work):
                hands.session.set_view(tab=each.key)
                hands.settle()
                assert hands.view(each.key).isVisible() and not hands.window.grab().isNull()
        hands.choose("Edit", "Clear")
