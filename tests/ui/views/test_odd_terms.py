"""Models that have no terms, and terms that have no value somewhere on the canvas."""

from dataclasses import replace

import numpy as np
import pytest
from support import run_on
from support.texts import painted_texts

from nnsim.ui.views.canvas.overlays import OVERLAYS
from nnsim.ui.window.tabs import offered_tabs


def draw_every_tab(hands):
    for tab in offered_tabs(hands.session.document.work):
        hands.session.show_tab(tab.key)
        hands.press("Right")
        assert hands.view(tab.key).isVisible()
        hands.window.grab()


@pytest.mark.parametrize(("data", "no_bias"), [("line", True), ("circle", False)])
def test_a_network_without_terms_is_drawn_in_motion_and_in_every_tab(start, data, no_bias):
    """At degree 0 there are no terms, and without biases the first layer has no weights either."""
    hands = start(data, model="mlp", hidden=(2,), degree=0, no_bias=no_bias)
    assert hands.run.problem.shape == (0, 2, 1)
    hands.train_to(2)
    draw_every_tab(hands)


@pytest.mark.parametrize(
    ("data", "term", "choices"),
    [
        ("circle", "1/x1", {"hidden": (3, 2), "activation": "leaky-relu"}),
        ("sine", "log(x1^2)", {"model": "linear"}),
    ],
)
def test_every_tab_is_drawn_with_the_pointer_on_a_pole(start, data, term, choices):
    hands = start(data, terms=(term, "x1"), **choices)
    plane = replace(hands.session.view.plane, u=(-20.0, 20.0))
    hands.session.set_view(plane=plane, overlays=frozenset(OVERLAYS))
    hands.session.set_view(probe=(0.0,) * len(plane.others))
    draw_every_tab(hands)


def test_an_infinite_term_leaves_the_scale_of_the_other_links_alone(start):
    hands = start("circle", model="neuron", terms=("1/x1", "x2"))
    hands.session.set_view(probe=(0.0, 0.0), link_numbers="off")
    hands.settle()
    texts = [each.text for each in painted_texts(hands.view("network"))]
    assert {"−2", "2"} <= set(texts)


@pytest.mark.parametrize("shift", [0, 1e-9])
def test_a_pole_does_not_shrink_the_points_of_the_hidden_space_to_a_dot(start, shift):
    hands = start(run_on("circle", hidden=(2,), activation="leaky-relu", terms=("1/x1", "x2")))
    plane = replace(hands.session.view.plane, u=(-10 + shift, 10 + shift))
    hands.session.set_view(plane=plane, tab="hidden-space")
    hands.settle()
    plot = hands.view("hidden-space").plot
    farthest, scale = np.abs(plot.space.positions).max(axis=0).clip(min=1), plot.scale_now()
    assert np.isnan(plot.space.grid).any() == (shift == 0)
    assert (farthest < [scale.u[1], scale.v[1]]).all()
    assert (farthest > np.array([scale.u[1], scale.v[1]]) / 17).all()
