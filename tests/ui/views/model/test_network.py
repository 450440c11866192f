from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from support import run_on
from support.texts import faults_of, painted_texts

from nnsim.experiment import changes
from nnsim.teaching.exercises.gates import WIRED
from nnsim.ui.views.model.network.layout import NetworkLayout
from nnsim.ui.views.model.network.link_numbers import number_boxes

SHAPES = [(2, 6, 4, 1), (2, 2, 1), (2, 4), (5, 8, 8, 3), (2, 4, 4, 4, 4, 4, 4, 1), (64, 12, 10)]


def crosses(line, box):
    inner = box.adjusted(0.5, 0.5, -0.5, -0.5)
    return any(inner.contains(line.pointAt(t)) for t in np.linspace(0, 1, 60))


@pytest.mark.parametrize("size", [(492, 325), (925, 300), (350, 300), (350, 136)])
@pytest.mark.parametrize("shape", SHAPES)
def test_no_link_runs_through_a_label_and_no_numbers_touch(shape, size):
    area = QRectF(0, 0, *size)
    plan = NetworkLayout(shape, area, lambda layer, text_size, room: min(room, 5 * text_size))
    for (layer, _, _), line in plan.links.items():
        before, after = plan.columns[layer : layer + 2]
        assert before.right <= line.x1() < line.x2() <= after.left
    for column in plan.columns:
        for index, picture in enumerate(column.boxes):
            for box in (picture, *[column.caption_box(index)] * bool(column.text_size)):
                assert column.left <= box.left() and box.right() <= column.right
                assert area.adjusted(0, -2, 0, 2).contains(box)
    widths = [36] * (len(shape) - 1)
    numbers = number_boxes(plan, widths, 16, may_cover_links=False)
    for place, box in numbers.items():
        assert [other for other, line in plan.links.items() if crosses(line, box)] == [place]
    crowded = number_boxes(plan, widths, 16, may_cover_links=True)
    assert not any(a.intersects(b) for a, b in combinations(crowded.values(), 2))


def test_a_wired_gate_shows_its_numbers_in_either_coding(start):
    hands = start(WIRED["XOR from OR and AND"]())
    view = hands.view("network")
    assert view.number_boxes.keys() == view.plan.links.keys()
    hands.push("±1", within=view)
    assert hands.run.points.x.min() == -1 and not len(hands.run.scores.training.wrong)
    hands.click_in(view, view.number_boxes[1, 2, 0].center())
    assert view.field.text() == "-1"
    hands.type(view.field, "0,05")
    assert hands.run.state.weights[-1] == 0.05
    hands.push("123")
    assert not view.number_boxes

    hands.session.set_view(presenting=True, pointing=False)
    hands.settle()
    assert not view.buttons.layers.isVisible() and not view.buttons.neurons[0].isVisible()
    boxes = view.plan.columns[1].boxes
    hands.session.set_view(pointing=True)
    assert view.buttons.neurons[0].isVisible() and view.plan.columns[1].boxes == boxes


def test_the_neurons_that_dropout_has_just_zeroed_are_gray(start):
    hands = start(steps=3, dropout=0.5)
    view = hands.view("network")
    picture = view.grab().toImage()
    for layer, mask in enumerate(hands.run.dropped, start=1):
        for box, dropped in zip(view.plan.columns[layer].boxes, mask, strict=True):
            assert (picture.pixelColor(box.center().toPoint()).name() == "#d9dfe7") == dropped
    assert view.dropped


def written(hands, **view_state):
    hands.session.set_view(**view_state)
    view = hands.view("network")
    hands.settle()
    texts = painted_texts(view)
    assert not faults_of(texts, 12)
    return {each.text: each.ink for each in texts}


def test_the_probe_shows_each_neurons_sum_as_a_bias_or_a_threshold_would_have_it(start):
    hands = start(WIRED["XOR from OR and AND"]())
    assert {"s = 1.5", "s = 0.5", "s = −0.5"} <= written(hands, probe=(1, 1)).keys()
    assert {"sum 2", "sum 0"} <= written(hands, thresholds=True).keys()
    assert not any("sum" in text for text in written(hands, probe=None))


def test_a_formula_is_approximate_only_if_it_was_rounded(start):
    for weight, opening in (0.5, "h = sign(1"), (1 / 3, "h ≈ sign(1"):
        run = run_on("and-gate", model="perceptron", scale="none")
        hands = start(changes.set_weights(run, np.array([1, weight, 1])))
        assert any(text.startswith(opening) for text in written(hands))


def test_terms_that_do_not_fit_are_counted_and_the_rest_are_named_beside_their_pictures(start):
    hands = start(model="perceptron", degree=7)
    texts = written(hands, views=("network",))
    first = hands.view("network").plan.columns[0].boxes[0]
    assert "35 terms" in texts and 0 < first.left() - texts["x₁"].right() < 10


def test_a_marked_weight_is_written_once(start):
    texts = written(start(WIRED["XOR from OR and AND"]()), weight=(1, 2, 0))
    assert "−1" not in texts and any(text.endswith("= −1") for text in texts)
