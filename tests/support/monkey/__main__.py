"""A long run of the random user, on Linux. In the folder `tests`:

    python -m support.monkey 90000 1
    xvfb-run -a -s "-screen 0 1366x768x24" sh -c "openbox & python -m support.monkey 10000 2 --x11"

It exits with 1 after a fault, a hang, or growth of memory. Ctrl+C or SIGTERM ends it early, with
a report. Training runs by the clock, so a seed fixes the user's dice but not all that they fall on.
"""

import argparse
import faulthandler
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections import Counter
from pathlib import Path

import openpyxl  # noqa: F401
import scipy.io  # noqa: F401, as loading these late would pass for growth
from PySide6.QtCore import QSettings, QtMsgType, qInstallMessageHandler

from nnsim.experiment.document import Document
from nnsim.experiment.io import saving
from nnsim.experiment.work import Work
from nnsim.learning.blas import one_thread
from nnsim.ui.app.main import collecting_on_this_thread, make_window
from support import run_on
from support.monkey import vigil
from support.monkey.user import Monkey

SAMPLES, SHORTEST_TURN = 40, 250
FEWEST_TO_JUDGE = 8000
"""Actions. Before that, views are still being made and caches filled."""
_HARMLESS = "This plugin does not support", "QXcbConnection: XCB error"


def confine_writing(folder):
    """For the rest of the process, Python may change no file outside the folder."""

    def audit(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.mkdir"):
            path = arguments[event == "os.rename"]
            if not isinstance(path, int) and not Path(path).resolve().is_relative_to(folder):
                raise AssertionError(f"{path} is outside the random user's folder")

    sys.dont_write_bytecode = True
    tempfile.tempdir = str(folder)
    sys.addaudithook(audit)


def note_warnings(user):
    """Python's and Qt's warnings count as faults, and so do errors that nothing could catch."""

    def from_qt(kind, context, message):
        if kind != QtMsgType.QtDebugMsg and not message.startswith(_HARMLESS):
            user.require(False, f"Qt warns: {message}")

    qInstallMessageHandler(from_qt)
    warnings.simplefilter("error", RuntimeWarning)
    sys.unraisablehook = threading.excepthook = lambda lost: user.note(lost.exc_value)


class LongRun:
    def __init__(self, user, home):
        self.user, self.home = user, home
        self.kinds, self.samples = Counter(), []
        self._log = (home / "actions.log").open("w", encoding="utf-8", buffering=1)
        user.on_action = lambda action: print(
            f"{time.process_time():.3f} s", action, file=self._log
        )
        user.on_fault = self._tell

    def _tell(self, fault):
        """Each kind is told once, and the work on screen is kept beside the log."""
        places = tuple(line for line in fault.splitlines() if line.startswith("  File"))[-3:]
        self.kinds[kind := places or fault[:60]] += 1
        if self.kinds[kind] == 1:
            path = self.home / f"fault-{len(self.kinds)}.nnsim"
            print(f"\nFAULT {self.user.faults[-1]}\nThe work is in {path}. {self._again()}\n")
            try:
                saving.save(self.user.session.document.work, path)
            except Exception as error:
                print(f"It could not be saved: {error!r}")

    def _again(self):
        return f"To try again: python -m support.monkey {' '.join(sys.argv[1:])}"

    def tell_of_hang(self):
        print("\nHANG after", *self.user.trail, self._again(), sep="\n      ")
        print(self.user.tally.report())

    def play(self, actions):
        user, turn = self.user, max(SHORTEST_TURN, actions // SAMPLES)
        while user.done < actions and not user.stopped:
            user.play(min(turn, actions - user.done))
            in_use = vigil.resident_megabytes()
            self.samples.append(sample := vigil.sample_at_rest(user))
            print(
                f"{user.done:,} actions in {time.process_time():,.0f} s of processor time, "
                f"{len(user.faults)} faults. {in_use:.0f} MB; at rest {sample.megabytes} MB, "
                f"{sample.widgets:,} widgets, {sample.python_blocks:,} Python blocks"
            )
        self._log.close()

    def report(self):
        """Returns whether all is well."""
        user, is_flat = self.user, True
        print(f"\n{user.tally.report()}\n")
        if user.done >= FEWEST_TO_JUDGE:
            lines, is_flat = vigil.judge(self.samples)
            print("At rest, by quarter, and the growth from the second to the last:")
            print(*lines, sep="\n")
            print(
                f"Memory is {'flat' if is_flat else 'NOT flat'}: the limit is {vigil.GROWTH:.0%}."
            )
        else:
            print(f"Memory is judged only in a run of {FEWEST_TO_JUDGE:,} actions or more.")
        print("The slowest action took {:.1f} s of processor time: {}".format(*user.slowest))
        print(f"{user.done:,} actions: {len(user.faults)} faults, of {len(self.kinds)} kinds.")
        return is_flat and not user.faults


def main():
    parser = argparse.ArgumentParser(
        "python -m support.monkey", None, __doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("actions", type=int)
    parser.add_argument("seed", type=int, nargs="?", default=0)
    parser.add_argument(
        "--x11", action="store_true", help="use $DISPLAY, whose clipboard it will overwrite"
    )
    options = parser.parse_args()
    os.environ["QT_QPA_PLATFORM"] = "xcb" if options.x11 else "offscreen"
    sys.stdout.reconfigure(line_buffering=True)
    faulthandler.enable()
    home = Path(tempfile.mkdtemp(prefix="nnsim-monkey-")).resolve()
    (home / "files").mkdir()
    print(f"Seed {options.seed}. Every action is listed in {home / 'actions.log'}.")
    preferences = QSettings(str(home / "preferences.ini"), QSettings.IniFormat)
    window = make_window(Document.of(Work(run_on("circle"))), preferences, True, home / "recovery")
    window.resize(1280, 720)
    window.show()
    user = Monkey(window, home / "files", options.seed)
    run = LongRun(user, home)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(user, "stopped", True))
    confine_writing(home)
    note_warnings(user)
    with one_thread(), collecting_on_this_thread():
        with vigil.watching_for_hangs(user, run.tell_of_hang), user.standing_in():
            run.play(options.actions)
        window.session.close()
        window.recovery.close()
    qInstallMessageHandler(None)
    preferences.sync()
    if all_is_well := run.report():
        shutil.rmtree(home)
    return not all_is_well


if __name__ == "__main__":
    sys.exit(main())
