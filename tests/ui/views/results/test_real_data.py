"""Real data in the window: credits, slices, predicted against actual, and digits."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from support import forward_by
from support.hands import LEFT, RIGHT
from support.penmanship import written

from nnsim.data.points import Columns, Points
from nnsim.data.real import real_points
from nnsim.experiment.changes import new_run
from nnsim.experiment.io.report import predict


@pytest.fixture(scope="module")
def reader():
    return forward_by(new_run(real_points("digits").split(0.2, 0), model="neuron"), 1500)


def draw(hands, pad, digit):
    for stroke in written(digit, np.random.default_rng(digit)):
        places = [QPoint(*at) for at in (stroke * pad.height()).astype(int).tolist()]
        QTest.mousePress(pad, LEFT, Qt.NoModifier, places[0])
        for place in places:
            QTest.mouseMove(pad, place)
        QTest.mouseRelease(pad, LEFT, Qt.NoModifier, places[-1])
    hands.settle()


def test_real_data_comes_with_its_credit_which_leaves_with_it(start):
    hands = start()
    credit = hands.window.data.credit
    hands.choose("Data", "Palmer penguins")
    assert len(hands.run.points) == 342 and "Gorman" in hands.status and "2 rows" in hands.status
    hands.click(45, 20.9)
    assert credit.isVisible() and "Gorman" in credit.text()
    for numeral in ("I", "IV"):
        hands.choose("Data", "Anscombe", f"Anscombe's quartet {numeral}")
    assert "quartet IV" in credit.text() and hands.session.view.plane.u[1] > 19
    hands.choose("Data", "Empty canvas", "For classes")
    assert not credit.isVisible()


def test_any_two_of_64_inputs_make_a_slice_and_the_others_can_be_set(start, reader):
    hands = start(reader)
    slicer, points = hands.window.canvas_card.slicer, reader.points
    assert slicer.title.text().startswith("A slice of 64 inputs")
    for field, name in ((slicer.across, "pixel_3_4"), (slicer.other, "pixel_5_2")):
        field.setCurrentIndex(field.findText(name, Qt.MatchStartsWith) - 1)
        QTest.keyClick(field, Qt.Key_Down)
    hands.type(slicer.value, "7,5")
    plane = hands.session.view.plane
    assert (plane.across, plane.others[42]) == (28, 7.5)
    QTest.keyClick(slicer.slider, Qt.Key_End)
    assert hands.session.view.plane.others[42] == 16
    medians, at_point = slicer.all.menu().actions()
    assert not at_point.isEnabled()
    hands.session.set_view(selection=(9,))
    at_point.trigger()
    assert hands.session.view.plane.others == tuple(points.x[9])
    medians.trigger()
    assert hands.session.view.plane.others == tuple(np.median(points.x, axis=0))


def test_predicted_against_actual_shows_anscombes_published_fit(start):
    hands = start(new_run(real_points("anscombe-3")))
    hands.choose("View", "Predicted")
    view, points = hands.view("predicted"), hands.run.points
    np.testing.assert_allclose(view.plot.predicted, 3 + points.x[:, 0] / 2, atol=0.01)
    assert view.metrics.text().startswith("R² 0.666")
    hands.click(12.74, 9.5, plot=view.plot)
    assert hands.session.view.selection == (2,)
    hands.press("Del")
    assert view.metrics.text().startswith("R² 1.000")
    hands.push("Clear")
    assert not view.metrics.text() and not view.grab().isNull()
    hands.push("Classification")
    assert not view.isVisible()


def test_of_several_targets_any_can_be_plotted(start):
    x = np.arange(5.0)
    hands = start(new_run(Points.of(Columns(("x",), ("a", "b")), x, np.column_stack([x, -x]))))
    hands.choose("View", "Predicted")
    QTest.keyClick(hands.view("predicted").target, Qt.Key_Down)
    np.testing.assert_allclose(hands.view("predicted").plot.predicted, -x, atol=1e-9)


def test_a_digit_drawn_with_the_mouse_is_read(start, reader):
    hands = start(reader)
    hands.choose("View", "Digits")
    view = hands.view("digits")
    for digit in (0, 3, 6):
        draw(hands, view.pad, digit)
        assert view.outputs.reading == str(digit) and len(view.outputs.answer.outputs) == 10
        assert not view.grab().isNull()
        QTest.mouseClick(view.pad, RIGHT)
        hands.settle()
        assert view.outputs.answer is None


def test_a_click_on_a_misread_example_selects_it_and_shows_its_outputs(start, reader):
    hands = start(reader)
    hands.choose("View", "Digits")
    view, points = hands.view("digits"), reader.points
    read = predict(reader, points.x)[0]
    assert view.misread.count == (read != points.labels).sum() and view.weights.count == 10
    draw(hands, view.pad, 1)
    hands.click_in(view.misread, view.misread.boxes()[None].center())
    number, box = next(iter(view.misread.boxes().items()))
    hands.click_in(view.misread, box.center())
    (i,) = hands.session.view.selection
    assert number > 0 and view.outputs.reading == str(read[i]) != str(points.labels[i])
    assert view.misread.tile(number).caption == f"{points.labels[i]}→{read[i]}"
    assert not view.pad.strokes
    draw(hands, view.pad, 0)
    assert view.outputs.reading == "0" and not hands.session.view.selection
    before = view.weights.tile(0).image
    hands.push("Now")
    assert view.weights.tile(0).image != before


def test_one_digit_against_the_rest_has_one_output(start):
    hands = start(model="neuron")
    hands.choose("Data", "Handwritten digits")
    hands.choose("Data", "One class against the rest", "3")
    hands.train_to(3)
    view = hands.view("digits")
    draw(hands, view.pad, 3)
    assert (view.outputs.names, view.outputs.reading, view.weights.count) == (["3"], "3", 1)
    hands.push("Wipe the pad")
    draw(hands, view.pad, 0)
    assert view.outputs.reading == "not 3" and not view.grab().isNull()
    hands.choose("Data", "Iris")
    assert not view.isVisible()
