"""A saved figure has its title, key and labels, and nothing that only the window needs."""

from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from PySide6.QtWidgets import QApplication
from support.comparisons import compared, show_comparison
from support.file_dialogs import answer_with

from nnsim._errors import NnsimError
from nnsim.cli.render import render
from nnsim.teaching.lessons.view import View
from nnsim.ui import theme
from nnsim.ui.app import rendering


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_a_saved_loss_has_its_names_and_no_cursor_and_leaves_the_window_as_it_was(
    start, monkeypatch, tmp_path
):
    hands = start(steps=100)
    before, picture = hands.session.view, hands.picture("loss")
    for name in ("l.svg", "l.png"):
        answer_with(monkeypatch, tmp_path / name)
        hands.choose("View", "Save a figure", "The loss")
    texts = texts_of((tmp_path / "l.svg").read_bytes())
    assert {"training", "held out", "loss", "epoch"} <= {text.strip() for text in texts}
    assert texts[0] == hands.window.loss_card.caption()
    with Image.open(tmp_path / "l.png") as saved:
        assert not (np.asarray(saved) == list(bytes.fromhex(theme.LIGHT.accent[1:]))).all(2).any()
    assert hands.session.view == before and hands.picture("loss") == picture


def test_the_menu_chooses_either_run_or_both(start, monkeypatch, tmp_path):
    hands = show_comparison(start(), "xor-gate", 9, {"learning_rate": 1}, learning_rate=0.01)
    before = hands.session.view
    hands.choose("View", "Save a figure", "Only η = 1")
    answer_with(monkeypatch, tmp_path / "w.svg")
    hands.choose("View", "Save a figure", "Weights")
    assert "Weights and δ · η = 1" in "".join(texts_of((tmp_path / "w.svg").read_bytes()))
    hands.choose("View", "Save a figure", "Both runs")
    hands.press("Ctrl+Shift+C")
    image = QApplication.clipboard().image()
    QApplication.clipboard().clear()
    width = 2 * hands.canvas.width()
    halves = [image.copy(x, 0, width, image.height()) for x in (0, image.width() - width)]
    assert image.width() > 2 * width and halves[0] != halves[1]
    assert hands.session.view == before


def test_a_view_with_room_for_one_run_is_drawn_twice_without_its_controls(qapp):
    work = compared("circle", 9, {"activation": "relu"})
    choices = View(runs="both", counted="held-out")
    texts = texts_of(rendering.render(work, "confusion", None, ".svg", None, choices))
    titles = [text.split(" · ")[:2] for text in texts if "points" in text]
    assert titles == [["40 held-out points", "tanh"], ["40 held-out points", "relu"]]
    assert "Training" not in texts


def test_render_draws_the_neuron_that_it_is_given(qapp, tmp_path):
    options = "--dataset circle --steps 0 --view activation --layer 2 --neuron 3 --output"
    CliRunner().invoke(render, [*options.split(), str(tmp_path / "a.svg")], catch_exceptions=False)
    assert "Layer 2, neuron 3" in texts_of((tmp_path / "a.svg").read_bytes())


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--view activation --layer 4", "one of 1, 2, 3"),
        ("--view hidden-space --neuron 1,5", "neurons 1 to 4"),
        ("--view hidden-space --neuron 1", "two numbers"),
        ("--view canvas --layer 1", "applies only to"),
        ("--view loss --runs both", "only one run"),
        ("--view loss --show colour=red", "colour"),
    ],
)
def test_render_refuses_what_the_run_does_not_have(tmp_path, options, reason):
    arguments = ["--dataset", "circle", "--steps", "0", "--output", str(tmp_path / "a.png")]
    with pytest.raises(NnsimError, match=reason):
        CliRunner().invoke(render, arguments + options.split(), catch_exceptions=False)
    assert not (tmp_path / "a.png").exists()


@pytest.mark.parametrize("hidden", [(4, 2), (5, 2), (6, 2)])
def test_saved_weights_keep_the_numbers_that_the_window_shows(start, monkeypatch, tmp_path, hidden):
    hands = start(steps=100, hidden=hidden)
    shown = {text for each in hands.view("weights").matrices for text in each.weights.texts}
    answer_with(monkeypatch, tmp_path / "w.svg")
    hands.choose("View", "Save a figure", "Weights")
    assert shown and shown <= set(texts_of((tmp_path / "w.svg").read_bytes()))
