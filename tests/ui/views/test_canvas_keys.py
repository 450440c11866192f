"""What the canvas draws beside the points, and what it calls it."""

from dataclasses import replace

import numpy as np

from nnsim.experiment.io.options import prepare
from nnsim.ui.plotting.scatter import PointsItem
from nnsim.ui.plotting.symbols import PointStyle
from nnsim.ui.session import commands


def names(canvas):
    return [entry.text for entry in canvas.legend]


def drawn(canvas, style):
    items = [item for item in canvas.scene().items() if isinstance(item, PointsItem)]
    rows = np.concatenate([item.rows for item in items])
    return {tuple(row) for row in rows[rows[:, 3] == style, :2].tolist()}


def test_each_curve_has_a_name_and_a_look_of_its_own(start):
    hands = start("sine", hidden=[3], model="mlp", steps=5)
    hands.session.set_view(overlays=frozenset({"truth", "parts", "residuals"}))
    legend = hands.canvas.legend
    assert {"the fit", "the true function", "neuron 3 × its weight"} <= set(names(hands.canvas))
    assert len({(entry.color, entry.dashed) for entry in legend}) == len(legend) == 7


def test_the_fill_of_a_perceptron_changes_color_within_a_pixel_of_its_line(start):
    hands = start("and-gate", model="perceptron", steps=40)
    canvas = hands.canvas
    bias, w1, w2 = hands.run.state.weights
    canvas.surface.lines = []
    canvas.refresh()
    hands.session.set_view(overlays=frozenset())
    picture, normal = canvas.viewport().grab().toImage(), np.array([w1, w2]) / np.hypot(w1, w2)
    step = 1.6 * np.ptp(canvas.scale_now().u) / canvas.scale_now().width
    along = np.linspace(-0.4, 0.4, 30)[:, None] * [-normal[1], normal[0]]
    for side in (-1, 1):
        places = along - normal * (bias / np.hypot(w1, w2) - side * step)
        seen = {picture.pixel(canvas.widget_point(*at).toPoint()) for at in places}
        assert len(seen) == 1 and seen < {color for color, _ in canvas.surface.patches}


def test_the_boundary_and_the_wrong_points_follow_the_cutoff(start):
    hands = start("blobs", model="neuron", output_activation="sigmoid", steps=2)
    commands.change_settings(hands.session, cutoff=0.9)
    hands.settle()
    w, points = hands.run.state.weights, hands.run.points

    def probability(x):
        return 1 / (1 + np.exp(-w[0] - x @ w[1:]))

    np.testing.assert_allclose(probability(np.vstack(hands.canvas.surface.lines)), 0.9)
    wrong = points.x[(probability(points.x) > 0.9) != points.labels]
    assert len(wrong) and drawn(hands.canvas, PointStyle.OUTLINE) == set(map(tuple, wrong))
    assert names(hands.canvas) == ["the boundary at cutoff 0.9"]


def test_test_points_are_drawn_and_named_only_once_revealed(start):
    run = prepare(None, {"dataset": "blobs", "test": 0.2}, 0).work.run
    hands = start(run)
    assert not drawn(hands.canvas, PointStyle.TEST) and "test" not in hands.canvas.key.texts
    commands.start_over(hands.session, "Reveal", lambda work: replace(work, revealed=True))
    hands.settle()
    assert drawn(hands.canvas, PointStyle.TEST) == set(map(tuple, run.points.test.x))
    assert "test" in hands.canvas.key.texts
    fit, test = hands.canvas._lines_under, hands.canvas._test_points
    from_the_bottom = fit.parentItem().childItems()
    assert len(test.rows) and from_the_bottom.index(test) < from_the_bottom.index(fit)


def test_a_figure_has_a_key_and_no_rings_and_a_question_can_hide_the_model(start):
    hands = start("blobs", steps=3)
    canvas, session = hands.canvas, hands.session
    session.set_view(selection=(4,))
    assert drawn(canvas, PointStyle.CHOSEN) == {tuple(hands.run.points.x[4])}
    session.set_view(figure=True)
    assert not drawn(canvas, PointStyle.CHOSEN) | drawn(canvas, PointStyle.RING)
    assert {"+1", "−1", "the boundary", "held out"} <= set(canvas.key.texts)
    session.set_view(figure=False)
    hands.choose("View", "Show on the canvas", "The points without")
    assert canvas.surface.image is None and not canvas.surface.lines
    assert not drawn(canvas, PointStyle.OUTLINE)


def test_a_place_that_a_lesson_asks_about_is_marked(start):
    hands = start("blobs")
    hands.session.set_view(mark=(3.0, -3.0))
    at = hands.canvas.widget_point(3, -3).toPoint()
    assert hands.canvas.viewport().grab().toImage().pixelColor(at).name() == "#7a3ccf"
