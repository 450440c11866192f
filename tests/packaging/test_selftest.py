"""The self-test must notice what a bad package would lack. tests/ui/test_files.py sees it pass."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nnsim_resources

SABOTAGE = """
from nnsim.cli.main import main
from nnsim.ui.views.results.confusion import ConfusionView

def paintEvent(self, event):
    raise ImportError("a module that was left out")

ConfusionView.paintEvent = paintEvent
main()
"""


def test_each_missing_part_fails_its_own_check_and_the_others_still_run(tmp_path):
    copy = shutil.copytree(Path(nnsim_resources.__file__).parent, tmp_path / "nnsim_resources")
    for pattern in ("data/penguins.csv", "lessons/*.nnsim", "notices/*LGPL*"):
        for file in list(copy.glob(pattern)):
            file.unlink()
    done = subprocess.run(
        [sys.executable, "-c", SABOTAGE, "selftest"],
        cwd=tmp_path,
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        encoding="utf-8",
    )
    failed = {line[7:] for line in done.stdout.splitlines() if line.startswith("FAILED")}
    assert done.returncode == 1, done.stderr
    assert failed >= {
        "loads every data set",
        "draws every view",
        "opens every lesson",
        "shows the credits and licences",
    }
    assert "penguins.csv" in done.stdout and "a module that was left out" in done.stdout
    assert "ok     trains a network" in done.stdout
