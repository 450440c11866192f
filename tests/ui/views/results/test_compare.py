import numpy as np
from support import assert_same_points, assert_same_state
from support.file_dialogs import answer_with

from nnsim.teaching.numbers import fixed_width


def test_one_click_forks_and_one_transport_trains_both(start):
    hands = start()
    hands.push("Compare")
    other = hands.view("compare")
    assert other.isVisible() and "Change a setting" in other.summary.text()
    hands.pick("activation", "relu")
    np.testing.assert_array_equal(hands.run.state.weights, hands.session.rival.state.weights)
    hands.train_to(2)
    rival = hands.session.rival
    assert hands.run.state.epoch == rival.state.epoch == 2
    assert fixed_width(rival.scores.held_out.loss) in other.summary.text()
    assert "Activation: relu on the left, tanh here." in other.summary.accessibleDescription()
    ends = sorted(10 ** curve.values[-1] for curve in hands.window.loss_card.plot.curves)
    losses = [s.loss for r in (hands.run, rival) for s in (r.scores.training, r.scores.held_out)]
    np.testing.assert_allclose(ends, sorted(losses), rtol=1e-5)


def test_a_point_clicked_on_either_canvas_appears_in_both(start):
    hands = start(steps=5)
    count = len(hands.run.points)
    hands.press("Ctrl+D")
    hands.click(5.5, 5.5)
    hands.click(-5.5, 5.5, plot=hands.view("compare").canvas)
    assert len(hands.run.points) == count + 2
    assert_same_points(hands.run.points, hands.session.rival.points)


def test_swap_chooses_which_run_is_kept(start):
    hands = start()
    hands.press("Ctrl+D", "Ctrl+4")
    hands.push("Swap")
    assert (hands.run.settings.model, hands.session.rival.settings.model) == ("mlp", "neuron")
    hands.push("Compare")
    assert (hands.run.settings.model, hands.session.rival) == ("mlp", None)
    hands.press("Ctrl+Z")
    assert hands.session.rival.settings.model == "neuron"


def test_a_saved_comparison_reopens_side_by_side(start, monkeypatch, tmp_path):
    hands = start()
    answer_with(monkeypatch, tmp_path / "two.nnsim")
    hands.press("Ctrl+D", "Ctrl+4", "Shift+Right", "Ctrl+S")
    later = start("moons")
    later.press("Ctrl+O")
    assert later.view("compare").isVisible()
    assert_same_state(later.run.state, hands.run.state)
    assert_same_state(later.session.rival.state, hands.session.rival.state)


def test_the_button_fits_a_small_projector(start):
    bar = start(size=(1024, 768)).window.top_bar
    assert bar.compare.isVisible()
    assert bar.layout().minimumSize().width() <= bar.width()
