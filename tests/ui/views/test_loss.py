"""The loss card names each of its curves, and shows only what applies."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from support.comparisons import show_comparison

from nnsim.experiment.training.scores import deltas_of
from nnsim.teaching.numbers import fixed_width, significant


def test_the_curves_of_a_comparison_are_named_by_what_differs_above_the_plot(start):
    hands = show_comparison(start(), "circle", 32, {"learning_rate": 1}, learning_rate=0.01)
    plot, rival = hands.view("loss"), hands.session.rival.scores
    assert plot.key.texts[0].startswith("η = 0.01: loss")
    assert plot.key.texts[2:] == [
        f"η = 1: loss {fixed_width(rival.training.loss)}",
        f"held out {fixed_width(rival.held_out.loss)}",
    ]
    looks = [(curve.color, curve.dashed) for curve in plot.curves]
    assert looks == [(e.color, e.dashed) for e in plot.key.entries] and len(set(looks)) == 4
    assert not plot.key.sceneBoundingRect().intersects(plot.box.sceneBoundingRect())
    QTest.keyClick(hands.window.loss_card.runs, Qt.Key_End)
    assert hands.session.view.runs == "second" and plot.key.texts[0].startswith("η = 1:")
    assert len(plot.curves) == 2


def test_each_layers_delta_has_its_own_look_and_its_value_and_the_ratio_is_written(start):
    hands = start(steps=32, hidden=[3] * 8, activation="sigmoid")
    hands.push("δ")
    hands.push("Enlarge Loss")
    plot, problem = hands.view("loss"), hands.run.problem
    deltas = deltas_of(problem, hands.run.state.weights, problem.training)
    sizes = [float(np.sqrt((each**2).mean())) for each in deltas]
    assert len({(curve.color, curve.dashed) for curve in plot.curves}) == 9
    texts = [entry.text for entry, _ in plot.ends.labels]
    assert texts[0] == f"output  {significant(sizes[-1], 2)}"
    assert texts[-1] == f"layer 1  {significant(sizes[0], 2)}"
    assert plot.key.texts == [f"layer 1 = output ÷ {significant(sizes[-1] / sizes[0], 2)}"]
    plot.setFixedSize(330, 120)
    hands.settle()
    names, boxes = [curve.name for curve in plot.curves], plot.ends.boxes()
    assert (names[0], names[-1]) == ("layer 1", "output") and len(boxes) == len(names) < 9
    assert not any(a.intersects(b) for a, b in combinations(boxes, 2))
    assert min(box.top() for box in boxes) >= 0


def test_a_run_that_diverges_is_marked_and_the_axis_follows_the_view_state(start):
    hands = start("line", steps=50, solver="gradient", learning_rate=5)
    plot = hands.view("loss")
    assert "↑ blew up" in plot.key.texts
    hands.push("log")
    assert not hands.session.view.log and not plot.y_axis.logarithmic
    assert plot.curves[0].values[-1] == hands.run.scores.training.loss < plot.scale_now().v[1]


def test_a_schedule_and_the_best_epoch_are_drawn(start):
    hands = start(steps=160, schedule="cosine", decay_epochs=20, patience=50, learning_rate=0.2)
    plot = hands.view("loss")
    (rate,) = plot.rates
    assert rate.values[0] == 0.2 and rate.values[-1] == pytest.approx(0.1)
    assert plot.key.texts[2:] == ["η", f"best: epoch {hands.run.best_epoch}"]
    assert [entry.text for entry, _ in plot.ends.labels] == ["η = 0.2", "η = 0"]


def test_in_a_comparison_each_rate_and_best_epoch_is_named_with_its_run(start):
    rival = {"schedule": "cosine", "decay_epochs": 20}
    hands = show_comparison(start(), "circle", 32, rival, schedule="step", patience=50)
    key = hands.view("loss").key
    names = [text.split(":")[0] for text in key.texts]
    assert names[::4] == ["Step, T = 100", "Cosine, T = 20"]
    assert names[2:4] == names[6:] == ["its η", "best"]
    colors = [entry.color for entry in key.entries]
    assert colors == [colors[0]] * 4 + [colors[4]] * 4 and colors[0] != colors[4]
    assert key.entries[2].continues and key.entries[6].continues


def test_an_exact_fit_has_a_loss_card_only_if_it_has_degrees(start):
    hands = start("line")
    card = hands.window.loss_card
    assert not card.applies() and not card.isVisible()
    hands.push("Polynomial")
    assert card.isVisible() and card.degrees.key.texts == ["training", "held out"]
    assert card.caption().startswith(f"Loss at degree {hands.run.settings.degree} · training")
