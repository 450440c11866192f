"""Editing points with the mouse."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication
from support.hands import MIDDLE, RIGHT

from nnsim.data.points import Columns, Points, empty_canvas
from nnsim.experiment.changes import new_run


def on_empty(start, task="classification", inputs=2, **choices):
    return start(new_run(empty_canvas(task, inputs), **choices))


def test_the_exact_line_follows_a_dragged_point_and_one_undo_takes_the_drag_back(start):
    hands = on_empty(start, "regression", 1)
    for u, v in [(-4, -3), (0, 1), (4, 2)]:
        hands.click(u, v)
    before = hands.run.points.y.copy()
    hands.drag((4, 2), (3, -4))
    points = hands.run.points
    np.testing.assert_allclose([points.x[2, 0], points.y[2, 0]], [3, -4], atol=0.06)
    slope, intercept = np.polyfit(points.x[:, 0], points.y[:, 0], 1)
    (curve,) = hands.canvas.surface.lines
    np.testing.assert_allclose(curve[:, 1], slope * curve[:, 0] + intercept, atol=1e-12)
    hands.press("Ctrl+Z")
    np.testing.assert_array_equal(hands.run.points.y, before)
    hands.press("Ctrl+Shift+Z")
    np.testing.assert_array_equal(hands.run.points.y, points.y)


def test_a_brush_stroke_is_one_undo_and_the_eraser_removes_what_it_passes(start):
    hands = on_empty(start)
    hands.push("Brush")
    hands.drag((-4, 3), (4, 3))
    hands.drag((-4, -3), (4, -3), RIGHT)
    points = hands.run.points
    assert len(points) > 30 and (points.labels == (points.x[:, 1] > 0)).all()
    assert len(hands.session.document.undos) == 2
    hands.push("Erase")
    hands.drag((-6, 3), (6, 3))
    assert len(hands.run.points) < len(points)
    assert (np.abs(hands.run.points.x[:, 1] - 3) > 0.35).all()


def test_a_box_selects_points_to_move_relabel_hold_out_and_delete(start):
    hands = on_empty(start)
    for u in (-3, -2, 3):
        hands.click(u, 0)
    hands.press("M")
    hands.drag((-4, 1), (-1, -1))
    hands.drag((-2, 0), (-2, 2))
    np.testing.assert_allclose(hands.run.points.x[:, 1], [2, 2, 0], atol=0.06)
    hands.press("2", "C")
    hands.choose("Edit", "Hold it out")
    assert hands.run.points.labels.tolist() == [0, 0, 1]
    assert hands.run.points.held_out.tolist() == [True, True, False]
    hands.press("Del")
    assert hands.run.points.ids.tolist() == [2] and not hands.session.view.selection


def test_a_right_click_on_a_point_changes_its_class(start):
    hands = start("and-gate")
    hands.click(-1, 1, RIGHT)
    assert hands.run.points.labels.tolist() == [0, 1, 0, 1]


def test_the_canvas_takes_ten_classes(start):
    hands = on_empty(start)
    for n in range(8):
        hands.choose("Edit", "Class", "Add a class")
        hands.click(n - 4, 0)
    hands.press("3")
    hands.click(0, 3)
    assert hands.run.points.labels.tolist() == [*range(2, 10), 2]
    assert hands.run.problem.shape[-1] == 10
    chips = hands.window.canvas_card.target_picker.classes.buttons.values()
    assert all(chip.width() >= chip.sizeHint().width() for chip in chips)
    hands.choose("Edit", "Class", "Add a class")
    assert "at most 10 classes" in hands.status


def test_regression_on_two_inputs_paints_the_chosen_value(start):
    hands = on_empty(start, "regression")
    hands.type(hands.window.canvas_card.target_picker.value.text, "1.5")
    hands.click(1, 2)
    hands.click(-1, 2, RIGHT)
    assert hands.run.points.y.tolist() == [[1.5], [-1.5]]


def test_the_wheel_zooms_about_the_pointer_the_middle_button_pans_and_f_fits(start):
    hands = start("blobs")
    canvas, at = hands.canvas, hands.canvas.widget_point(2, 2)
    turn = QWheelEvent(
        at, at, QPoint(), QPoint(0, 600), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
    )
    QApplication.sendEvent(canvas.viewport(), turn)
    assert (
        np.ptp(canvas.scale_now().v) < 6 and (canvas.widget_point(2, 2) - at).manhattanLength() < 1
    )
    target = canvas.widget_point(1, 1)
    hands.drag((2, 2), (1, 1), MIDDLE)
    assert (canvas.widget_point(2, 2) - target).manhattanLength() < 3
    hands.press("F")
    assert all(
        canvas.scale_now().area.contains(canvas.scale_now().point(*x)) for x in hands.run.points.x
    )
    assert len(hands.run.points) == 200


def test_more_than_two_inputs_are_shown_as_a_slice_that_can_be_moved(start):
    x = np.random.default_rng(0).normal(size=(40, 3))
    columns = Columns(("a", "b", "<b>c"), classes=("no", "yes"))
    hands = start(new_run(Points.of(columns, x, x.sum(axis=1) > 0), model="linear"))
    slider = hands.window.canvas_card.slicer.slider
    hands.click_in(slider, slider.rect().center() * 1.3)
    held = hands.session.view.plane.others[2]
    assert held != np.median(x[:, 2])
    line = np.vstack(hands.canvas.surface.lines)
    w = hands.run.state.weights
    np.testing.assert_allclose(w[0] + line @ w[1:3] + w[3] * held, 0, atol=1e-9)
