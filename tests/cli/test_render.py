import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from PySide6.QtCore import QCoreApplication, QEvent
from support import TESTS

from nnsim.cli.main import commands
from nnsim.ui.theme import LIGHT

SAVED = TESTS / "saved" / "format-1"


@pytest.fixture
def nnsim(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield lambda line, *paths: CliRunner().invoke(
        commands, [*line.split(), *map(str, paths)], catch_exceptions=False
    )
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def words_in(svg):
    texts = ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(text.text or "" for text in texts)


def test_it_draws_with_no_display(tmp_path):
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    line = "-m nnsim render --dataset circle --view canvas --size 500x400 --output"
    command = [sys.executable, *line.split(), tmp_path / "a.png"]
    done = subprocess.run(command, env=bare, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    with Image.open(tmp_path / "a.png") as picture:
        pixels = np.asarray(picture.convert("RGB"))
    assert pixels.shape == (400, 500, 3)
    below_the_key = pixels[20:]
    inner, outer = (
        np.argwhere((below_the_key == list(bytes.fromhex(color[1:]))).all(axis=2))
        for color in (LIGHT.positive, LIGHT.negative)
    )
    assert inner.mean(axis=0) == pytest.approx(outer.mean(axis=0), abs=25)
    assert (outer.std(axis=0) > 2 * inner.std(axis=0)).all()


def test_a_pdf_is_one_page_with_its_font_embedded(nnsim, tmp_path):
    nnsim("render --dataset circle --view network --size 800x600 --output a.pdf")
    content = (tmp_path / "a.pdf").read_bytes()
    (box,) = re.findall(rb"/MediaBox \[([^]]*)\]", content)
    assert [float(each) for each in box.split()] == [0, 0, 600, 450]
    assert b"Inter" in content and b"/FontFile" in content


def test_a_short_gif_has_a_frame_for_every_step(nnsim):
    nnsim("render --dataset circle --steps 4 --view canvas --size 320x240 --output a.gif")
    with Image.open("a.gif") as film:
        assert (film.n_frames, film.size) == (5, (320, 240))


def test_a_lessons_stage_is_drawn_with_its_text(nnsim):
    nnsim("render --stage 2 --output a.svg", SAVED / "lessons" / "made-in-the-app.nnsim")
    assert "sooner" in words_in("a.svg") and "Activation: relu" in words_in("a.svg")


def test_the_sweep_is_drawn_with_its_results(nnsim):
    source = "--dataset sine --model polynomial"
    nnsim(f"render {source} --view sweep --output a.svg")
    loss = json.loads(nnsim(f"train {source} --degree 1 --json").stdout)["validation_loss"]
    assert f"Degree 1 held out {loss:.3f}" in words_in("a.svg")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--output a.bmp", "must end in"),
        ("--size 10x10 --output a.png", "size must be"),
        ("--view formula --output a.png", "view must be one of window, canvas"),
        ("--output a.gif", "trained for some steps"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(nnsim, tmp_path, options, reason):
    result = nnsim(f"render --dataset circle {options}")
    assert result.exit_code == 2 and reason in result.stderr
    assert not list(tmp_path.iterdir())


def test_lessons_lists_every_file_by_a_name_that_works(nnsim):
    listed = json.loads(nnsim("lessons --json").stdout)
    files = sorted((TESTS.parent / "resources" / "nnsim_resources" / "lessons").glob("*.nnsim"))
    titles = [json.loads(file.read_bytes())["title"] for file in files]
    assert [each["title"] for each in listed] == titles
    lines = [line.split(maxsplit=1) for line in nnsim("lessons").stdout.splitlines()]
    assert lines == [[each["name"], each["title"]] for each in listed]
    assert nnsim(f"train --lesson {listed[0]['name']} --steps 0").exit_code == 0
