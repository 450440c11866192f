from dataclasses import replace

import numpy as np
from support import run_on
from support.file_dialogs import answer_with

from nnsim.experiment import changes
from nnsim.experiment.io.export import points_csv
from nnsim.experiment.io.report import figures


def test_new_sample_keeps_the_starting_weights_and_can_be_undone(start):
    hands = start("moons")
    old = hands.run
    hands.push("New sample")
    assert not np.array_equal(hands.run.points.x, old.points.x)
    assert np.array_equal(hands.run.state.weights, old.state.weights)
    hands.press("Ctrl+Z")
    assert hands.run.points.has_values_of(old.points)


def test_a_typed_formula_makes_the_points_and_a_bad_one_loses_nothing(start):
    hands = start("line")
    hands.choose("Data", "Formula")
    fields = hands.window.data.formula
    hands.type(hands.window.data.noise.text, "0")
    hands.type(fields.text, "2x^2")
    hands.type(fields.range, "-3, 0")
    points = hands.run.points
    assert np.allclose(points.y, 2 * points.x**2) and -3 < points.x.min() < -2
    hands.type(fields.text, "sinh(x)")
    assert "“sinh” is unknown" in hands.status and hands.run.points is points
    assert fields.text.text() == "2x^2"
    fields.text.setFocus()
    assert fields.text.text() == "sinh(x)"
    hands.type(fields.text, "x1 x2")
    assert hands.run.points.columns.inputs == ("x1", "x2")


def test_the_test_score_shows_only_while_revealed_and_follows_training(start):
    hands = start("moons")
    controls = hands.window.data.test
    assert not controls.isVisible()
    hands.choose("Data", "Test set", "20%")
    assert controls.count.text() == "40 test points" and not controls.score.isVisible()
    assert len(points_csv(hands.run).splitlines()) == 1 + 160
    hands.push("Reveal")
    hands.train_to(3)
    right = round(40 * figures(hands.run)["test_accuracy"])
    assert controls.score.isVisible() and controls.score.text().endswith(f"{right} of 40 right")
    hands.push("Cover")
    assert not controls.score.isVisible()
    hands.press("Ctrl+Z")
    assert controls.score.isVisible() and hands.run.state.epoch == 3
    hands.push("New sample")
    assert not controls.score.isVisible()


def test_the_window_looks_the_same_whatever_a_covered_test_set_holds(start):
    run = changes.set_test_share(run_on("moons"), 0.3)
    test = run.points.test
    other = replace(run.points, test=replace(test, x=test.x[::-1] * 9, y=1 - test.y))
    pictures = []
    for each in (run, changes.restart(run, other)):
        hands = start(each)
        pictures.append(hands.window.magnifier.content.grab().toImage())
    assert pictures[0] == pictures[1]


def test_tables_give_test_points_and_held_out_points(start, monkeypatch, tmp_path):
    (path := tmp_path / "more.csv").write_text("x1,y\n1,2\n3,5\n")
    answer_with(monkeypatch, path)
    hands = start("line")
    hands.choose("Data", "Test set", "Test points from")
    for _ in range(2):
        hands.choose("Data", "Test set", "Held-out points from")
    hands.push("New sample")
    points = hands.run.points
    assert points.test.x.tolist() == points.x[points.held_out].tolist() == [[1], [3]]
    assert len(points) == 32
