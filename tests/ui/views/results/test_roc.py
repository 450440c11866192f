"""The Cutoff tab, against scikit-learn."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from sklearn import metrics
from support import forward_by
from support.texts import painted_texts

from nnsim.experiment.io.options import prepare
from nnsim.experiment.training.scores import sums_of


@pytest.fixture
def hands(start):
    job = prepare(None, {"dataset": "imbalanced", "model": "neuron", "test": 0.2})
    hands = start(forward_by(job.work.run, 1000))
    hands.choose("View", "Cutoff")
    return hands


def truth_and_probability(run, sample):
    s = sums_of(run.problem, run.state.weights, sample)[:, 0]
    return sample.labels, 1 / (1 + np.exp(-s))


def test_dragging_the_cutoff_moves_the_table_and_both_points_and_is_one_undo(hands):
    view, state = hands.view("roc"), hands.run.state
    hands.drag((0.5, 0), (0.1, 0), plot=view.strip)
    assert hands.run.settings.cutoff == 0.1 and hands.run.state is state
    y, p = truth_and_probability(hands.run, hands.run.problem.training)
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, p > 0.1)
    assert list(vars(view.table.counts).values()) == [tp, fp, fn, tn] and tp and fp
    recall, precision = metrics.recall_score(y, p > 0.1), metrics.precision_score(y, p > 0.1)
    assert view.roc.point == pytest.approx((fp / (fp + tn), recall))
    assert view.precision_recall.point == pytest.approx((recall, precision))
    assert f"recall {recall:.0%}, precision {precision:.0%}" == view.table.accessibleDescription()
    hands.press("Ctrl+Z")
    assert hands.run.settings.cutoff == 0.5


def test_a_click_on_the_roc_curve_chooses_a_cutoff_that_gives_that_point(hands):
    view = hands.view("roc")
    across, up, _ = metrics.roc_curve(*truth_and_probability(hands.run, hands.run.problem.training))
    corner = across[len(up) // 2], up[len(up) // 2]
    hands.click(*corner, plot=view.roc)
    assert view.roc.point == pytest.approx(corner, abs=0.01)
    hands.push("Back to 0.5")
    assert hands.run.settings.cutoff == 0.5


def test_the_test_set_can_be_counted_only_while_it_is_revealed(hands):
    view = hands.view("roc")
    assert list(view.sets.buttons) == ["training", "held-out"]
    hands.queue.change_work("Reveal", lambda work: work.with_test_revealed())
    hands.settle()
    hands.push("Test", within=view)
    assert view.caption().startswith("120 test points")
    hands.press("Ctrl+Z")
    assert "training points" in view.caption()


def test_points_of_one_class_have_no_curve(hands):
    hands.choose("Edit", "Clear")
    hands.click(1, 1)
    view = hands.view("roc")
    view.grab()
    assert view.roc.point is None and sum(vars(view.table.counts).values()) == 1


def shown_parts(view):
    parts = view.strip, view.table, view.roc, view.precision_recall
    return [part for part in parts if part.isVisible()]


def test_the_list_of_parts_leaves_only_those_and_gives_them_the_room(hands):
    view = hands.view("roc")
    before = view.strip.height()
    QTest.keyClick(view.parts, Qt.Key_Down)
    hands.settle()
    assert shown_parts(view) == [view.strip, view.table] and view.strip.height() > before
    assert hands.session.view.roc_parts == ("points", "table")


@pytest.mark.parametrize("views", [("roc",), ("canvas", "roc")])
def test_any_parts_that_a_lesson_names_are_shown_side_by_side(hands, views):
    view, names = hands.view("roc"), ("points", "table", "roc", "precision-recall")
    for named in (each for size in (1, 2, 3, 4) for each in combinations(names, size)):
        hands.session.set_view(views=views, roc_parts=named)
        hands.settle()
        boxes = [part.geometry() for part in shown_parts(view)]
        assert len(boxes) == len(named)
        assert all(view.strip.parentWidget().rect().contains(box) for box in boxes)
        assert not any(a.intersects(b) for a, b in combinations(boxes, 2))


def test_the_counts_alone_give_no_share_away_and_a_large_roc_curve_reads_its_point_out(hands):
    def written(*parts):
        hands.session.set_view(views=("roc",), roc_parts=parts)
        hands.settle()
        return " ".join(each.text for each in painted_texts(hands.view("roc")))

    assert "called" in written("counts") and "recall" not in written("counts")
    written("points")
    hands.drag((0.5, 0), (0.1, 0), plot=hands.view("roc").strip)
    y, p = truth_and_probability(hands.run, hands.run.problem.training)
    assert f"false positive rate {(p > 0.1)[y == 0].mean():.0%}" in written("roc")
