"""Checks that the app closes cleanly while training, and that its memory stays flat.

    python tests/benchmarks/endurance.py closing [TIMES [WINDOWS_IN_EACH_PROCESS]]
    python tests/benchmarks/endurance.py memory [MINUTES]

Both need Linux, and exit with 1 if the target is missed.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from nnsim.data.generators import default_recipe, generate
from nnsim.experiment import changes
from nnsim.experiment.document import UNDO_LIMIT, Document
from nnsim.experiment.work import Work
from nnsim.ui.app.main import run_window
from nnsim.ui.qt.application import application
from nnsim.ui.session import commands
from nnsim.ui.window.main_window import MainWindow

GROWTH, HANG_SECONDS = 0.10, 120


def run_app(run, script):
    """The app as a user starts it. `script` is given its window once that is up."""

    def begin():
        script(
            next(
                w
                for w in QApplication.topLevelWidgets()
                if isinstance(w, MainWindow) and w.isVisible()
            )
        )

    application()
    QTimer.singleShot(0, begin)
    run_window(Document.of(Work(run)))


def close_once(seed):
    chance, closed = random.Random(seed), []
    points = generate(replace(default_recipe("circle"), count=chance.choice([200, 200, 5000])))
    run = changes.new_run(points, hidden=chance.choice([(6, 4), (32, 32)]), batch_size=1)
    QMessageBox.question = lambda *_: QMessageBox.Discard

    def script(window):
        queue, transport = window.session.queue, window.session.transport

        def close():
            if not window.session.run.state.step:
                QTimer.singleShot(10, close)
                return
            if seed % 2:
                queue.edit_points("Add", lambda run: changes.add_points(run, [[1, 2]], [[0]]))
                window.recovery.copy()
            closed.extend([transport.playing, window.close()])

        transport.set_speed(chance.choice([100, 5000, float("inf")]))
        transport.play()
        QTimer.singleShot(chance.randrange(200), close)

    run_app(run, script)
    return closed == [True, True]


def closing(home, times=100, together=1):
    """Each process must end with 0, say nothing and leave nothing behind."""
    clean = 0
    for first in range(0, times, together):
        seeds = [str(seed) for seed in range(first, min(times, first + together))]
        command = [sys.executable, "-X", "faulthandler", __file__, "close", *seeds]
        try:
            ended = subprocess.run(
                command, capture_output=True, text=True, timeout=HANG_SECONDS * len(seeds)
            )
            said = [line for line in ended.stderr.splitlines() if "propagateSizeHints" not in line]
            faults = [*said, *[f"exit {ended.returncode}"] * bool(ended.returncode)]
        except subprocess.TimeoutExpired:
            faults = ["it hung"]
        faults += left_in(home)
        clean += len(seeds) * (not faults)
        print("seed", *seeds, *faults or ["clean"], flush=True)
    print(f"{clean} of {times} closed cleanly while training.")
    return clean == times


def left_in(home):
    """Recovery copies, locks and logged errors."""
    found = [path for path in (home / "nnsim").rglob("*") if path.is_file()]
    left = [
        f"{path.name} {path.read_text() if path.suffix == '.log' else 'was left'}"
        for path in found
        if path.stat().st_size and path.suffix != ".conf"
    ]
    for path in found:
        path.unlink()
    return left


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def memory(home, minutes=30):
    """Trains at top speed with an edit four times a second, and compares the second quarter of
    the time with the last. The first quarter lets Undo and the history fill up."""
    chance, samples, timer = random.Random(0), [], QTimer(interval=250)
    QMessageBox.question = lambda *_: QMessageBox.Discard

    def script(window):
        session, began = window.session, time.monotonic()
        canvas = window.canvas_card.canvas

        def edit():
            points = session.run.points
            if len(samples) % 20 == 0:
                commands.change_settings(session, learning_rate=chance.choice([0.01, 0.03]))
            elif len(samples) % 20 == 10:
                session.set_view(
                    tab=chance.choice(["network", "landscape", "activation", "confusion"])
                )
            elif len(points) > 220:
                gone = points.ids[-20:].tolist()
                session.queue.edit_points("Erase", lambda run: changes.remove_points(run, gone))
            else:
                view = canvas.viewport()
                at = QPoint(chance.randrange(view.width()), chance.randrange(view.height()))
                QTest.mouseClick(view, Qt.LeftButton, Qt.NoModifier, at)
            if not session.transport.playing:
                session.transport.play()
            samples.append(resident_megabytes())
            if time.monotonic() - began > 60 * minutes:
                timer.stop()
                run, undos = session.run, len(session.document.undos)
                print(f"{run.end.step:,} steps, {len(run.experiment.log):,} edits,", end=" ")
                print(f"{undos} of {UNDO_LIMIT} places in Undo")
                window.close()

        session.transport.set_speed(float("inf"))
        timer.timeout.connect(edit)
        timer.start()

    run_app(changes.new_run(generate(default_recipe("circle"))), script)
    size = len(samples) // 4
    quarters = [statistics.median(samples[i * size : (i + 1) * size]) for i in range(4)]
    growth, left = quarters[3] / quarters[1] - 1, left_in(home)
    print("Resident MB by quarter:", *(f"{each:.0f}" for each in quarters), *left)
    print(f"Growth over {minutes} minutes: {growth:+.1%}; the target is {GROWTH:.0%}.")
    return growth <= GROWTH and not left


def main(task="", *numbers):
    numbers = [int(each) for each in numbers]
    if task == "close":
        return all(map(close_once, numbers))
    if task not in ("closing", "memory"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_DATA_HOME=home, XDG_CONFIG_HOME=home, QT_QPA_PLATFORM="offscreen")
        return (closing if task == "closing" else memory)(Path(home), *numbers)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
