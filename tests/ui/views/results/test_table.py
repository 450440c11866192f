"""The Table tab."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit
from support.hands import LEFT

from nnsim.data.points import Columns, Points
from nnsim.data.real import real_points
from nnsim.experiment.changes import new_run
from nnsim.experiment.io.report import predict
from nnsim.ui.views.results.table import model


class Sheet:
    def __init__(self, hands):
        hands.choose("View", "Table")
        self.hands, self.cells = hands, hands.view("table").cells

    def index(self, row, column):
        return self.cells.model().index(row, column)

    def click(self, row, column, modifier=Qt.NoModifier):
        self.cells.scrollTo(self.index(row, column))
        box = self.cells.visualRect(self.index(row, column))
        at = QPoint(box.left() + 9, box.center().y())
        QTest.mouseClick(self.cells.viewport(), LEFT, modifier, at)
        self.hands.settle()

    def type(self, text):
        for letter in text:
            key = {"\t": Qt.Key_Tab, "\n": Qt.Key_Return}.get(letter, letter)
            QTest.keyClick(QApplication.focusWidget(), key)
            if letter in "\t\n":
                self.hands.settle()
                self.hands.settle()

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.hands.press("Ctrl+V")


def test_typed_rows_become_exact_points(start):
    hands = start()
    hands.push("Clear")
    sheet = Sheet(hands)
    hands.push("Add a point")
    sheet.type("0.125\t-2,5\t-1\n3\t1e-3\t+1\n")
    assert hands.run.points.x.tolist() == [[0.125, -2.5], [3, 0.001]]
    assert hands.run.points.labels.tolist() == [0, 1]
    sheet.type("7\n8\n")
    assert hands.run.points.x[:, 0].tolist() == [0.125, 3, 7, 8]


def test_an_edit_is_one_undo_and_a_bad_one_changes_nothing(start):
    hands = start(steps=10)
    sheet, before = Sheet(hands), hands.run
    sheet.click(2, 1)
    sheet.type("\n\n")
    assert hands.run is before
    sheet.type("rare\n")
    assert hands.run is before and "Row 4, x₂: “rare” is not a number" in hands.status
    sheet.type("1.5\n")
    assert hands.run.points.x[4, 1] == 1.5 and hands.run.state.step == 10
    hands.press("Ctrl+Z")
    assert sheet.index(4, 1).data(Qt.EditRole) == repr(float(before.points.x[4, 1]))


def test_classes_are_typed_by_name_and_predictions_are_read_only(start):
    hands = start(new_run(real_points("iris")))
    sheet = Sheet(hands)
    sheet.click(0, 4)
    sheet.type("VIRGINICA\n<b>rose\n")
    assert hands.run.points.labels[:2].tolist() == [2, 3] and "<b>rose" in hands.status
    before = hands.run
    sheet.click(0, 6)
    sheet.type("setosa\n")
    assert hands.run is before
    assert sheet.index(0, 6).data().startswith(predict(before, before.points.x[:1])[0][0])
    sheet.click(3, 5)
    assert np.flatnonzero(hands.run.points.held_out).tolist() == [3]
    sheet.click(3, 4)
    hands.press("Right", "Return")
    assert not hands.run.points.held_out.any()


def test_the_selection_is_linked_both_ways_and_delete_removes_it(start):
    hands = start()
    sheet, points = Sheet(hands), hands.run.points
    hands.click(*points.x[150])
    (chosen,) = hands.session.view.selection
    assert sheet.cells.viewport().rect().contains(sheet.cells.visualRect(sheet.index(chosen, 0)))
    assert sheet.index(chosen, 1).data(Qt.BackgroundRole) is not None
    sheet.click(1, 0)
    hands.press("Shift+Down", "Shift+Down", "Shift+Right")
    assert hands.session.view.selection == (1, 2, 3) and hands.run.state.step == 0
    assert sheet.index(chosen, 1).data(Qt.BackgroundRole) is None
    hands.press("Del")
    sheet.click(0, 0)
    hands.push("Delete")
    assert hands.run.points.ids[0] == 4 and sheet.cells.model().rowCount() == 197


def test_copied_cells_paste_back_exactly(start):
    hands = start()
    sheet, points = Sheet(hands), hands.run.points
    hands.push("Copy")
    assert QApplication.clipboard().text().startswith("x₁\tx₂\ty\tHeld out\tPrediction\n")
    hands.push("Paste")
    for name in ("x", "y", "held_out"):
        np.testing.assert_array_equal(getattr(hands.run.points, name)[200:], getattr(points, name))
    hands.press("Ctrl+Z")
    sheet.click(0, 0)
    sheet.click(1, 1, Qt.ShiftModifier)
    hands.press("Ctrl+C")
    sheet.click(199, 0)
    hands.press("Ctrl+V")
    np.testing.assert_array_equal(hands.run.points.x[199:], points.x[:2])
    assert "1 written over, 1 added" in hands.status and not hands.window.findChildren(QDialog)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1\t2\n3\tx", "Row 2, x₂"), ("1\n\n3", "missing"), ("1\t" * 5 + "1", "span 6 columns")],
)
def test_a_paste_with_a_fault_changes_nothing(start, text, cause):
    hands = start()
    sheet, before = Sheet(hands), hands.run
    sheet.click(0, 0)
    sheet.paste(text)
    assert cause in hands.status and hands.run is before


def test_typing_survives_training_and_training_survives_typing(start):
    hands = start("line", solver="gradient", learning_rate=0.001)
    sheet = Sheet(hands)
    sheet.click(0, 1)
    hands.press("Space")
    sheet.type("4")
    seen = sheet.index(0, 3).data()
    hands.until(lambda: sheet.index(0, 3).data() != seen)
    assert isinstance(QApplication.focusWidget(), QLineEdit)
    sheet.type(".5\n")
    assert hands.run.points.y[0, 0] == 4.5 and hands.transport.playing


def test_of_many_rows_only_those_on_screen_are_predicted(start, monkeypatch):
    x = np.random.default_rng(0).normal(size=(100_000, 2))
    hands = start(new_run(Points.of(Columns(("a", "b")), x, x.sum(axis=1))))
    asked, predictions = [], model.predictions
    monkeypatch.setattr(model, "predictions", lambda *a: asked.append(a[1]) or predictions(*a))
    sheet = Sheet(hands)
    sheet.click(99_999, 0)
    sheet.cells.grab()
    assert hands.session.view.selection == (99_999,)
    assert 0 < sum(rows.stop - rows.start for rows in asked) < 1000


def test_enter_keeps_the_number_though_the_table_changes_straight_after(start, qtlog):
    hands = start()
    sheet = Sheet(hands)
    sheet.click(2, 0)
    sheet.type("1.25")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key_Return)
    sheet.cells.reset()  # as when the worker's answer comes before the window's next turn
    hands.settle()
    assert hands.run.points.x[2, 0] == 1.25
    assert not [each.message for each in qtlog.records if "editor" in each.message]
