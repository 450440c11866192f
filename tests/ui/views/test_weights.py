"""The table of weights and δ."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from support.comparisons import show_comparison

from nnsim.learning.weights import layers_of
from nnsim.teaching.numbers import compact, significant
from nnsim.teaching.worked.update import next_update
from nnsim.ui.plotting.painting import text_width
from nnsim.ui.views.weights.matrices import DeltaRow


def read(texts):
    return [float(text.replace("−", "-")) for text in texts]


def test_the_default_networks_numbers_are_all_written_and_do_not_touch(start):
    hands = start(steps=3000)
    view = hands.view("weights")
    layers = layers_of(hands.run.state.weights, hands.run.problem.shape)
    for matrix, w, delta in zip(view.matrices, layers, view.deltas(), strict=True):
        np.testing.assert_allclose(read(matrix.weights.texts), w.ravel(), atol=0.005)
        for row in (matrix.weights, matrix.deltas):
            assert row.face.pixelSize() >= 12 and all(row.texts)
            widest = max(text_width(text, row.face) for text in row.texts)
            assert widest <= row.cells[0].width() - (5 if matrix.columns > 1 else 2)
        if matrix.columns > 1:
            written = np.array(read(matrix.deltas.texts)) * 10.0**matrix.deltas.power
            np.testing.assert_allclose(written, delta, atol=0.05 * np.abs(delta).max())


@pytest.mark.parametrize("value", [3e-5, -0.0004, 2e9])
def test_a_cell_writes_a_tiny_or_huge_number_as_everything_else_does(value):
    assert compact(value) == significant(value) and "e" not in compact(value)


def test_an_exact_fit_has_no_deltas_and_its_weights_read_as_in_the_formula(start):
    hands = start("sine", model="polynomial")
    (matrix,), formula = hands.view("weights").matrices, hands.view("formula")
    formula.repaint()
    assert matrix.deltas not in hands.view("weights").plot.items()
    assert hands.window.weights_card.caption() == "Weights"
    assert "−0.00456" in matrix.weights.texts and "0.00456" in formula.accessibleDescription()
    hands.push("Clear")
    assert not hands.window.weights_card.applies()


def test_either_run_or_both_can_be_shown_and_only_the_first_edited(start):
    hands = show_comparison(start(), "xor-gate", 40, {"seed": 1}, hidden=[2])
    view, picker, rival = hands.view("weights"), hands.window.weights_card.runs, hands.session.rival

    def shown(grid):
        return np.concatenate([matrix.weights.values.ravel() for matrix in grid.matrices])

    QTest.keyClick(picker, Qt.Key_End)
    np.testing.assert_array_equal(shown(view.plot), rival.state.weights)
    assert view.weight_at(view.matrices[0].cell(0, 0).center()) is None
    QTest.keyClick(picker, Qt.Key_Home)
    first, second = view.grids
    np.testing.assert_array_equal(shown(first), hands.run.state.weights)
    np.testing.assert_array_equal(shown(second), rival.state.weights)
    assert second.isVisible() and not first.geometry().intersects(second.geometry())
    hands.click_in(view, first.matrices[0].cell(1, 1).center() + QPointF(first.pos()))
    hands.type(view.field, "3")
    assert hands.run.state.weights[3] == 3


def test_while_the_debugger_explains_a_point_a_dropped_neuron_has_no_delta(start):
    hands = start(steps=5, dropout=0.5)
    point = int(hands.run.problem.training.ids[0])
    hands.session.set_view(spotlight=point)
    kept, delta = next_update(hands.run, point).mask(0)[0], hands.view("weights").deltas()[0]
    assert 0 < kept.sum() < len(kept)
    np.testing.assert_array_equal(delta != 0, kept != 0)


def test_a_narrow_cell_of_delta_is_never_blank(qapp):
    row = DeltaRow()
    row.setGeometry(QRectF(0, 0, 3 * 40, 20))
    row.show_shape(1, 3, 1)
    row.show_values(np.array([[0.02, -0.00004, 0.0]]), 1, 1)
    assert row.texts == ["0.02", "≈0", "0.00"]
