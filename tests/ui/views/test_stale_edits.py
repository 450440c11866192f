"""An edit that was begun on one picture is never made on the one that replaced it."""

import threading

import numpy as np

from nnsim.data.generators import default_recipe, generate
from nnsim.ui.session import commands


def test_a_weight_typed_for_one_network_is_not_set_in_the_next(start):
    hands = start("blobs", model="neuron")
    weights = hands.view("weights")
    hands.click_in(weights, weights.matrices[0].cell(0, 0).center())
    commands.choose_model(hands.session, "mlp")
    hands.settle()
    before = hands.run.state.weights
    hands.type(weights.field, "-2.5")
    assert np.array_equal(hands.run.state.weights, before)
    assert "replaced meanwhile" in hands.status


def test_an_input_asked_for_on_one_gate_is_not_added_to_the_next(start):
    hands, go_on = start("xor-gate"), threading.Event()
    hands.session.show_tab("truth-table")
    hands.settle()
    hands.queue.run_task(lambda: go_on.wait(10))
    commands.use_points(hands.session, "Choose data", lambda: generate(default_recipe("and-gate")))
    hands.view("truth-table").inputs.more.click()
    go_on.set()
    hands.settle()
    assert hands.run.points.x.shape == (4, 2) and "replaced meanwhile" in hands.status
