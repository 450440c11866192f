"""The numbers on the lines of the first layer's neurons."""

from dataclasses import replace

import numpy as np
from support import run_on
from support.texts import faults_of, painted_texts

from nnsim.experiment import changes


def test_a_lines_number_keeps_clear_of_the_key(start):
    # A level line near the top has its left end under the key.
    run = run_on("circle", hidden=[1])
    hands = start(changes.set_weights(run, np.array([-8.7, 0, 1, 0, 1])))
    plane = replace(hands.session.view.plane, u=(-5, 5), v=(-10, 10))
    hands.session.set_view(overlays=frozenset({"lines"}), plane=plane)
    hands.settle()
    canvas = hands.view("canvas")
    key = canvas._inner_key.box(canvas.scale_now())
    ((at, number),) = canvas._labels
    assert number == "1" and key.top() < at.y() < key.bottom() and not key.contains(at)
    assert not faults_of(painted_texts(canvas.parentWidget()), 12)
