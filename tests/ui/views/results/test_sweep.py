import numpy as np
import pytest
from PySide6.QtTest import QTest
from support import assert_same_state, run_on
from support.hands import LEFT

from nnsim.experiment.playback import Goal, advance
from nnsim.viewmodels.tabs.sweep import Sweep, split_values


def begin(hands, values, epochs=None):
    hands.choose("View", "Try several")
    view = hands.view("sweep")
    hands.type(view.values, values)
    if epochs:
        hands.type(view.epochs, str(epochs))
    hands.push("Try")
    return view


def shown(view):
    return [tile for tile in view.tiles if tile.isVisible()]


def test_each_tile_is_the_run_that_its_value_gives_and_a_click_adopts_it(start):
    hands = start(steps=7)
    view = begin(hands, "0.001 0.1", epochs=3)
    hands.until(lambda: not view.running)
    alone = [advance(run_on("circle", learning_rate=r), Goal(epoch=3)) for r in (0.001, 0.1)]
    losses = [run.scores.held_out.loss for run in alone]
    for tile, run, loss in zip(shown(view), alone, losses, strict=True):
        assert_same_state(tile.run.state, run.state)
        assert float(tile.caption.removeprefix("held out ")) == pytest.approx(loss, abs=1e-3)
        assert tile.best == (loss == min(losses))
    assert view.progress.value() == view.progress.maximum()
    assert hands.run.state.step == 7
    QTest.mouseClick(view.tiles[1], LEFT)
    hands.settle()
    assert_same_state(hands.run.state, alone[1].state)
    assert view.tiles[0].run is not None
    hands.press("Ctrl+Z")
    assert (hands.run.state.step, hands.run.settings.learning_rate) == (7, 0.03)


def test_degrees_have_the_held_out_losses_of_numpys_fits(start):
    hands = start("sine", model="polynomial")
    view = begin(hands, "1, 3, 5")
    hands.until(lambda: not view.running)
    points = hands.run.points
    x, y, held = points.x[:, 0], points.y[:, 0], points.held_out
    for tile, degree in zip(shown(view), (1, 3, 5), strict=True):
        misses = np.polyval(np.polyfit(x[~held], y[~held], degree), x[held]) - y[held]
        assert tile.run.scores.held_out.loss == pytest.approx(np.mean(misses**2))


def test_the_window_stays_usable_and_cancel_stops_the_work(start):
    hands = start()
    view = begin(hands, "0.01 0.1", epochs=1_000_000)
    hands.until(lambda: view.sweep.progress > 0)
    hands.press("Right")
    assert hands.run.state.step == 1 and view.running
    hands.push("Cancel")
    stopped = view.sweep
    for _ in range(3):
        hands.qtbot.wait(5)
        hands.settle()
    assert view.sweep is stopped and not view.running
    assert not any(tile.best for tile in view.tiles)


def test_results_for_other_points_are_not_offered(start):
    hands = start()
    view = begin(hands, "0.01 0.1", epochs=1)
    hands.until(lambda: not view.running)
    hands.click(5.5, 5.5)
    assert [tile.isEnabled() for tile in shown(view)] == [False, False]


@pytest.mark.parametrize("typed", ["0.1 fast", "-1", "1 " * 13, ""])
def test_bad_values_are_refused_with_a_reason(start, typed):
    hands = start()
    view = begin(hands, typed)
    assert view.sweep is None and not view.running
    assert "must be" in hands.status or "from 1 to 12 values" in hands.status


def test_commas_part_values_except_between_layers():
    assert split_values("seed", "1,2 3; 4") == ["1", "2", "3", "4"]
    assert split_values("hidden", "2, 4,4 8,") == ["2", "4,4", "8"]


@pytest.mark.parametrize(
    ("setting", "typed", "choices", "shapes"),
    [
        ("hidden", "2 3,3", {}, [(2, 2, 1), (2, 3, 3, 1)]),
        ("seed", "1 2", {"hidden": "2"}, [(2, 2, 1), (2, 2, 1)]),
        ("degree", "1 2", {"model": "neuron"}, [(2, 1), (5, 1)]),
        ("degree", "1 2", {"model": "neuron", "terms": "x1,x2,x1*x2"}, [(2, 1), (5, 1)]),
    ],
)
def test_every_setting_gives_different_runs(setting, typed, choices, shapes):
    sweep = Sweep.of(run_on("circle", **choices), setting, typed, 1)
    while sweep.progress < 1:
        sweep = sweep.advanced(lambda: True)
    assert [run.problem.shape for run in sweep.runs] == shapes
    assert len({run.scores.training.loss for run in sweep.runs}) == 2
