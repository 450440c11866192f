"""What a view shows is in the view state: its pickers write it, and a lesson can too."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtTest import QTest
from sklearn.metrics import confusion_matrix
from support import forward_by, run_on
from support.comparisons import show_comparison
from support.texts import faults_of, painted_texts

from nnsim.experiment.changes import new_run
from nnsim.teaching.lessons.view import View
from nnsim.ui.files import figures
from nnsim.ui.session.lesson_views import captured_view, show_view


def shown(hands, tab, **keys):
    show_view(hands.session, View(tab=tab, **keys))
    figures.settle(hands.session)
    return hands.view(tab)


def test_the_activation_tab_starts_on_the_hidden_layers_and_can_show_any_neuron(start):
    hands = start(steps=5, hidden=[3, 20], activation="sigmoid")
    view = shown(hands, "activation")
    assert view.plot.key.texts[:3] == [
        "Layer 1, all 3 neurons",
        "x = sigmoid(s)",
        "slope θ′(s), at most 0.25",
    ]
    QTest.keyClick(view.layer, Qt.Key_Down)
    QTest.keyClick(view.neuron, Qt.Key_End)
    hands.settle()
    w1, w2, _ = hands.run.problem.network(hands.run.state.weights).weights
    hidden = 1 / (1 + np.exp(-(w1[0] + hands.run.points.x @ w1[1:])))
    np.testing.assert_allclose(view.plot.sums, (w2[0] + hidden @ w2[1:])[:, 19])
    assert view.plot.key.texts[0] == "Layer 2, neuron 20"
    captured = captured_view(hands.session)
    assert (captured.activation_layer, captured.activation_neuron) == (2, 20)
    view.setFixedWidth(330)
    hands.settle()
    for picker in (view.layer, view.neuron):
        assert picker.width() > picker.fontMetrics().horizontalAdvance(picker.currentText()) + 24
    shown(hands, "activation", activation_layer=3)
    assert view.plot.key.texts[:2] == ["Output", "h = tanh(s)"]


def test_the_landscape_draws_both_runs_and_its_pickers_name_weights(start):
    hands = show_comparison(start(), "xor-gate", 30, {"seed": 1}, hidden=[2])
    view = shown(hands, "landscape")
    assert len(view.plot.landscape.paths) == 2 and view.plot.landscape.slice.pair is None
    assert [text[:8] for text in view.plot.key.texts[:2]] == ["Seed = 0", "Seed = 1"]
    QTest.keyClick(view.axes[0], Qt.Key_End)
    QTest.keyClick(view.axes[1], Qt.Key_Home)
    figures.settle(hands.session)
    assert captured_view(hands.session).landscape_weights[0] == (2, 2, 1)
    assert view.plot.landscape.from_side
    assert view.plot.landscape.path[-1, 0] == hands.run.state.weights[-1]
    shown(hands, "landscape", runs="second", landscape_side=False, landscape_window=[-3, 3, -1, 1])
    assert view.plot.landscape.spans == ((-3, 3), (-1, 1))
    assert view.plot.landscape.path[-1, 0] == hands.session.rival.state.weights[-1]


def test_choices_that_the_run_lacks_give_the_usual_picture(start):
    hands = start("xor-gate", steps=5, hidden=[3])
    hands.session.set_view(measure="weights")
    tabs = "activation", "hidden-space", "landscape", "confusion"
    usual = [shown(hands, tab).grab().toImage() for tab in tabs] + [hands.picture("loss")]
    keys = {
        "runs": "second",
        "plotted_layer": 9,
        "hidden_layer": 2,
        "hidden_neurons": [1, 4],
        "activation_layer": 7,
        "activation_neuron": 4,
        "landscape_weights": [(1, 1, 1), (5, 1, 1)],
        "landscape_window": [1, 0, 0, 1],
        "counted": "held-out",
    }
    after = [shown(hands, tab, **keys).grab().toImage() for tab in tabs] + [hands.picture("loss")]
    assert after == usual


def test_every_view_can_show_a_second_run_of_another_model(start):
    hands = show_comparison(start("plane"), "plane", 9, {"model": "linear"}, model="mlp")
    for runs in ("second", "both"):
        for tab in ("activation", "hidden-space", "landscape", "3d", "predicted"):
            for measure in ("deltas", "weights"):
                view = shown(hands, tab, runs=runs, weights_of=runs, measure=measure)
            assert not hands.window.grab().isNull()
            assert ("linear" in view.caption()) == (runs == "second")


@pytest.mark.parametrize(
    ("source", "choices", "rival", "views"),
    [
        ("circle", {}, {"learning_rate": 1}, ["activation", "hidden-space", "landscape"]),
        ("four-classes", {"hidden": [4] * 6}, {"seed": 1}, ["confusion", "loss", "weights"]),
        ("plane", {"solver": "gradient"}, {"l2": 0.1}, ["formula", "3d", "predicted"]),
    ],
)
def test_small_views_keep_their_text_large_whole_and_apart(start, source, choices, rival, views):
    hands = show_comparison(start(source), source, 20, rival, **choices)
    hands.session.set_view(views=tuple(views), presenting=True, measure="deltas")
    hands.settle()
    hands.window.area.setFixedSize(1200, 400)
    figures.settle(hands.session)
    for size in ((350, 350), (350, 160)):
        for index, (name, card) in enumerate(hands.window.area.shown.items()):
            frame = card.size() - hands.view(name).size()
            card.setGeometry(QRect(QPoint(380 * index, 0), QSize(*size) + frame))
        figures.settle(hands.session)
        assert {hands.view(name).size().toTuple() for name in views} == {size}
        top = card.caption_line.geometry().bottom()  # the captions are the cards' own
        texts = [text for text in painted_texts(hands.window.area) if text.room.top() > top]
        assert len(texts) > 20 and faults_of(texts, 12) == []


def test_the_confusion_table_counts_the_test_points_only_once_they_are_revealed(start):
    hands = start(forward_by(new_run(run_on("moons").points.split_test(0.25, 0)), 30))
    view, test = shown(hands, "confusion", counted="test"), hands.run.points.test
    assert "training points" in view.caption()
    hands.queue.change_work("Reveal", lambda work: work.with_test_revealed())
    hands.settle()
    answers = hands.run.problem.output_sums(hands.run.state.weights, test.x)[:, 0] > 0
    np.testing.assert_array_equal(view.counts(), confusion_matrix(test.labels, answers))
    assert view.caption().startswith(f"{len(test)} test points")
