import nnsim
from nnsim.ui.app import main


def example():
    return nnsim.check(lambda weights, x, y: weights).example


def test_a_saved_failing_example_opens_in_the_debugger(start, tmp_path):
    example().save(tmp_path / "example.nnsim")
    nnsim.train(dataset="xor-gate", steps=0).save(tmp_path / "gate.nnsim")
    hands = start()
    for name, in_debugger in (("gate.nnsim", False), ("example.nnsim", True)):
        hands.window.files.open(tmp_path / name)
        hands.settle()
        assert (hands.window.session.view.tab == "backprop") == in_debugger


def test_a_window_that_starts_on_one_shows_the_debugger(start):
    hands = start(example()._work.run)
    main._show(hands.window, None)
    hands.settle()
    assert hands.window.session.view.tab == "backprop"
