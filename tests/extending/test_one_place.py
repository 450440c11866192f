"""A setting, an activation, a loss, an optimizer and a learning rule are each one entry.

The entries below are written into a copy of the source, and checks.py is run on that copy.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nnsim
from nnsim.experiment.config import settings
from nnsim.learning import activations, losses, optimizers, rules

ACTIVATION = """
    Activation(
        "sine", np.sin, lambda s, x: np.cos(s), script="return np.sin(s)",
        text="sin($s)", slope_text="cos($s)", bounds=(-1, 1), low=-1.0,
    ),
    Activation(
        "ripple", lambda s: s + np.sin(s), lambda s, x: 1 + np.cos(s), script="return s + np.sin(s)"
    ),
"""
LOSS = """
    Loss(
        "quartic", "(h − y)⁴", lambda h, y: (h - y) ** 4, lambda h, y: (h - y) ** 3,
        text="($h − $y)^{4}", slope_text="($h − $y)^{3}", slope_factor=4.0,
        words="A large miss counts far more.",
    ),
"""
OPTIMIZER = """
    Optimizer(
        "look-ahead", "Look ahead", lambda rate, g, t, v: rate * (g + 0.9 * v),
        step_text="($g + 0.9 * $v)", step_words="It looks a step ahead.",
        memory=(Memory("v", "velocity", lambda v, g: 0.9 * v + g, "0.9 * $v + $g"),),
    ),
    Optimizer(
        "summed", "Summed squares", lambda rate, g, t, r: rate * g / (np.sqrt(r) + EPSILON),
        step_text="$g / (√($r) + $ε)", step_words="Its steps shrink.", normalizes=True,
        memory=(Memory("r", "squares", lambda r, g: r + g**2, "$r + $g^{2}"),),
    ),
    Optimizer(
        "fading", "Fading squares", lambda rate, g, t, r: rate * g / (np.sqrt(r) + EPSILON),
        step_text="$g / (√($r) + $ε)", step_words="It forgets old gradients.", normalizes=True,
        memory=(Memory("r", "squares", lambda r, g: 0.9 * r + 0.1 * g**2, "0.9 * $r + 0.1 * $g^{2}"),),
    ),
"""  # noqa: E501
RULE = """
    PointRule(
        "hebb", "Hebb", "Hebb's rule", direction=lambda s, y: y, update_words="Every point counts."
    ),
    PointRule(
        "margin", "Margin", "the margin rule", direction=lambda s, y: y * (y * s < 1),
        text="$y * step(1 − $y * $s)", update_words="A point inside the margin pushes it away.",
    ),
    PointRule(
        "relax", "Relaxation", "relaxation", direction=lambda s, y: (y - s) / 10,
        text="(($y − $s) / 10)", update_words="A worse mistake counts more.", corrects_mistakes=True,
    ),
"""  # noqa: E501
SETTING = """
    typed: float = _setting(1.0, Number(0, 9), "Typed", "A bare number.")
    slid: float = _setting(1.0, Number(0, 9), "Slid", "With stops.", live=True, stops=(1, 2, 4))
    picked: str = _choice("a", {"a": "First", "b": "Second"}, "Picked", "A list.", section="model")
"""


def test_one_entry_in_one_file_is_all_that_an_addition_takes(tmp_path):
    root = Path(nnsim.__file__).parent.parent
    shutil.copytree(root / "nnsim", tmp_path / "nnsim")
    for module, entry, after in (
        (activations, ACTIVATION, "_ENTRIES = ("),
        (losses, LOSS, "_ENTRIES = ("),
        (optimizers, OPTIMIZER, "_ENTRIES = ("),
        (rules, RULE, "_ENTRIES = ("),
        (settings, SETTING, 'and to the data."""'),
    ):
        path = tmp_path / Path(module.__file__).relative_to(root)
        before, rest = path.read_text("utf-8").split(after)
        path.write_text(before + after + entry + rest, "utf-8")
    here = Path(__file__).parent
    paths = [str(tmp_path), str(here.parent), os.environ.get("PYTHONPATH", "")]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", here / "checks.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_manuals_examples_are_entries_as_they_stand():
    manual = (Path(nnsim.__file__).parent.parent / "docs" / "development.md").read_text("utf-8")
    for kind, module in (
        ("Activation", activations),
        ("Optimizer", optimizers),
        ("Loss", losses),
        ("PointRule", rules),
    ):
        (example,) = re.findall(rf"(?ms)^    {kind}\(\n.*?^    \),$", manual)
        (entry,) = eval(f"({example})", vars(module))
        assert type(entry).__name__ == kind
