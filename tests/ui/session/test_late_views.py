"""In fast play the tabs hear of an edit some frames late, and may be used meanwhile."""

import math
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from support.hands import LEFT

from nnsim.data.real import real_points
from nnsim.experiment import changes
from nnsim.ui.session import commands
from nnsim.ui.window.tabs import TABS


def showing(start, tab, source, **choices):
    hands = start(source, threaded=False, **choices)
    hands.session.show_tab(tab)
    hands.settle()
    return hands, hands.view(tab)


def remove_unseen(hands, ids):
    """No event is processed after this, so no view has had its turn."""
    hands.transport.speed = math.inf
    hands.transport.play()
    hands.queue.edit_points("Remove", lambda run: changes.remove_points(run, ids))


def test_the_table_never_types_into_another_point_than_the_one_it_shows(start):
    hands, table = showing(start, "table", "circle", steps=3)
    remove_unseen(hands, hands.run.points.ids[:1])
    shown = table.model.run.points.ids[4]
    table.model.setData(table.model.index(4, 0), "1.25")
    points = hands.run.points
    assert points.ids[points.x[:, 0] == 1.25].tolist() == [shown]


@pytest.mark.parametrize("row", [0, 3])
def test_a_truth_table_that_has_lost_a_row_changes_nothing(start, row):
    hands, table = showing(start, "truth-table", "xor-gate", steps=3)
    remove_unseen(hands, hands.run.points.ids[:1])
    points = hands.run.points
    for control in (table.targets[row], table.inputs.more, table.coding.buttons["bits"]):
        control.click()
    assert hands.run.points is points


def test_a_run_on_the_points_of_before_is_not_adopted(start):
    hands, sweep = showing(start, "sweep", "xor-gate", steps=3)
    hands.type(sweep.form.values, "0.1")
    hands.type(sweep.form.counts["epochs"], "1")
    hands.push("Try")
    hands.until(lambda: not hands.session.studies.running)
    remove_unseen(hands, hands.run.points.ids[:1])
    sweep.grid.tiles[0].click()
    assert len(hands.run.points) == 3


def test_a_removed_point_cannot_be_selected_among_the_predictions(start):
    hands, view = showing(start, "predicted", "line", model="linear", solver="gradient", steps=3)
    remove_unseen(hands, hands.run.points.ids)
    at = view.plot.widget_point(
        view.plot.actual[0], view.plot.predicted[0].clip(*view.plot.scale_now().v)
    )
    QTest.mouseClick(view.plot.viewport(), LEFT, pos=at.toPoint())
    assert hands.session.view.selection == ()


def test_a_removed_digit_cannot_be_selected(start):
    run = changes.new_run(real_points("digits").only(np.arange(40)), model="neuron")
    hands, view = showing(start, "digits", run)
    hands.push("Examples")
    remove_unseen(hands, run.points.ids)
    QTest.mouseClick(view.misread, LEFT, pos=view.misread.boxes()[0].center().toPoint())
    assert hands.session.view.selection == ()


@pytest.mark.parametrize(
    ("source", "choices"), [("xor-gate", {}), ("line", {"model": "linear", "solver": "gradient"})]
)
def test_every_tab_can_be_painted_before_it_hears_that_the_points_are_gone(start, source, choices):
    hands = start(source, threaded=False, steps=3, **choices)
    for tab in [tab for tab in TABS if tab.is_offered(hands.session.document.work)]:
        hands.session.set_view(tab=tab.key)
        remove_unseen(hands, hands.run.points.ids)
        assert not hands.view(tab.key).grab().isNull()
        hands.transport.pause()
        hands.queue.submit(lambda document: document.undone())


@pytest.mark.parametrize("where", ["table", "canvas"])
def test_an_edit_that_waited_behind_a_change_of_data_is_refused(start, where):
    hands, go_on = start("line"), threading.Event()
    hands.session.show_tab("table")
    hands.queue.run_task(lambda: go_on.wait(10))
    commands.choose_model(hands.session, "neuron")
    if where == "table":
        table = hands.view("table").model
        table.setData(table.index(0, 0), "1.5")
    else:
        QTest.mouseClick(
            hands.canvas.viewport(), LEFT, pos=hands.canvas.box.pos().toPoint() + QPoint(9, 9)
        )
    go_on.set()
    hands.settle()
    assert "replaced meanwhile" in hands.status and len(hands.run.points) == 200


def test_no_class_is_added_to_values_that_took_the_place_of_classes(start):
    hands, go_on = start(), threading.Event()
    hands.queue.run_task(lambda: go_on.wait(10))
    hands.queue.change_work("Change task", lambda work: work.with_task("regression"))
    commands.add_class(hands.session)
    go_on.set()
    hands.settle()
    assert "not classes" in hands.status and hands.run.points.task == "regression"
