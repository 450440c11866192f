"""A seeded random user. For a long run: cd tests; python -m support.monkey ACTIONS [SEED]

Ctrl+C or SIGTERM ends it early, with a report. Training runs by the clock, so a seed fixes the
user's dice but not all that they fall on.
"""

import faulthandler
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import deque
from pathlib import Path
from unittest import mock

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, QSettings, Qt
from PySide6.QtGui import QKeySequence, QPainter, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QWidget,
)
from shiboken6 import isValid

from nnsim import _limits as limits
from nnsim.viewmodels.studies.focus import summaries_of

KEYS = [
    "Space",
    "Space",
    "Space",
    "Right",
    "Right",
    "Right",
    "Left",
    "Shift+Right",
    "Shift+Left",
    "R",
    "Shift+R",
    "PgDown",
    "PgDown",
    "PgDown",
    "PgUp",
    "Ctrl+Z",
    "Ctrl+Z",
    "Ctrl+Shift+Z",
    "Del",
    "Esc",
    "Esc",
    "1",
    "2",
    "3",
    "A",
    "A",
    "B",
    "M",
    "E",
    "P",
    "N",
    "T",
    "F",
    "C",
    "+",
    "-",
    "Ctrl+A",
    "Ctrl+D",
]
TEXTS = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "-1",
    "0.5",
    "0.001",
    "1e-9",
    "1e9",
    "1e200",
    "nan",
    "inf",
    "",
    "all",
    "none",
    "4, 4",
    "1,1,1",
    "24",
    "x1*x2",
    "sqrt(x1)",
    "1/x1",
    "exp(9*x1)",
    "sin(x1), x1",
    "relu, sign",
    "<b>",
    "0,5",
    "50%",
    "1 2 3",
]
NOT_A_NUMBER = re.compile(r"\b(nan|inf)\b", re.IGNORECASE)
# Past this, a setting is refused as too large. The app's own limit would strain a small machine.
MEMORY_BYTES = 500_000_000
HANG_SECONDS = 45
BUTTONS = [Qt.LeftButton] * 6 + [Qt.RightButton] * 2 + [Qt.MiddleButton]


class Monkey:
    def __init__(self, window, folder, seed):
        self.window, self.session = window, window.session
        self.queue, self.transport = window.session.queue, window.session.transport
        self.folder, self.random = folder, random.Random(seed)
        self.faults, self.trail, self.slowest = [], deque(maxlen=6), (0, "")
        self.done, self.stopped = 0, False
        self.queue.failed.connect(self.note)
        self.menus = {menu.menuAction(): menu for menu in window.findChildren(QMenu)}

    def note(self, error):
        self.faults.append(
            "".join([*traceback.format_exception(error)[-4:], f"after {list(self.trail)}"])
        )

    def play(self, actions, before_each=lambda: None):
        draw_text = QPainter.drawText

        def checked(painter, *arguments):
            text = arguments[-1]
            self.require(not NOT_A_NUMBER.search(text), f"“{text}” was drawn")
            return draw_text(painter, *arguments)

        with (
            mock.patch.object(limits, "MEMORY_BYTES", MEMORY_BYTES),
            mock.patch.object(sys, "excepthook", lambda kind, error, trace: self.note(error)),
            mock.patch.object(QPainter, "drawText", checked),
            mock.patch.object(QFileDialog, "getSaveFileName", self.name_to_save),
            mock.patch.object(QFileDialog, "getOpenFileName", self.name_to_open),
            mock.patch.object(QMessageBox, "question", lambda *_: QMessageBox.Cancel),
        ):
            moves = [self.key] * 5 + [self.mouse] * 6 + [self.control] * 5 + [self.menu] * 4
            moves.append(self.study)
            for count in range(actions):
                if self.stopped:
                    break
                self.done += 1
                before_each()
                began = time.perf_counter()
                try:
                    self.random.choice(moves)()
                    QCoreApplication.processEvents()
                    if count % 10 == 9:
                        self.check()
                except Exception as error:
                    self.note(error)
                self.slowest = max(
                    self.slowest, (time.perf_counter() - began, str(list(self.trail)))
                )
        self.session.set_view(presenting=False)
        self.close_dialogs()

    def require(self, holds, fault):
        if not holds:
            self.note(AssertionError(fault))

    def check(self):
        """At rest, every view shows the run as it is."""
        playing = self.transport.playing
        for _ in range(3):
            self.transport.pause()
            self.queue.flush()
            self.transport.pause()  # a Page Down that had to wait may have just begun to play
            QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.DeferredDelete)
        run, canvas, bar = self.session.run, self.window.canvas_card.canvas, self.window.top_bar
        if not self.queue.busy:
            is_current = canvas._drawn[:2] == (run.state.weights.tobytes(), run.problem)
            self.require(not canvas.isVisible() or is_current, "stale canvas")
            self.require(
                bar.steps.text() == f"step {self.transport.leader.state.step:,}", "stale clock"
            )
        if self.session.rival:
            self.require(
                self.session.rival.end_problem.points.ids.tolist()
                == run.end_problem.points.ids.tolist(),
                "unshared points",
            )
        for label in self.window.magnifier.content.findChildren(QLabel):
            # A refusal may quote what was typed.
            self.require(not NOT_A_NUMBER.search(re.sub("“.*", "", label.text())), label.text())
        if playing:
            self.transport.play()

    def name_to_save(self, parent, title, suggested, kinds):
        kind = self.random.choice([each for each in kinds.split(";;") if "gif" not in each])
        suffix = re.search(r"\*(\.\w+)", kind)[1]
        return str(self.folder / f"{self.random.randrange(3)}{suffix}"), kind

    def name_to_open(self, *_):
        return str(
            self.random.choice([*sorted(self.folder.glob("[0-9].*")), self.folder / "gone.nnsim"])
        ), ""

    def dialogs(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    def close_dialogs(self):
        for dialog in self.dialogs():
            dialog.reject()
        self.window.activateWindow()

    def top(self):
        if self.dialogs() and self.random.random() < 0.2:
            self.close_dialogs()
        return (self.dialogs() or [self.window.magnifier.content])[-1]

    def key(self):
        key, top = self.random.choice(KEYS), self.top()
        self.trail.append(key)
        if not self.dialogs():
            top.setFocus()
            QTest.keySequence(self.window, QKeySequence(key))

    def spot(self, widget):
        return QPoint(
            self.random.randrange(max(1, widget.width())),
            self.random.randrange(max(1, widget.height())),
        )

    def mouse(self):
        top = self.top()
        widget = top.childAt(self.spot(top))
        if widget is None or not widget.isEnabled() or self.pops_up(widget):
            return
        button, start, end = self.random.choice(BUTTONS), self.spot(widget), self.spot(widget)
        self.trail.append(f"mouse on {type(widget.parent()).__name__}/{type(widget).__name__}")
        if self.random.random() < 0.1:
            turn, at = QPoint(0, self.random.choice([-600, -120, 120, 600])), QPointF(start)
            QApplication.sendEvent(
                widget,
                QWheelEvent(
                    at, at, QPoint(), turn, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
                ),
            )
            return
        way = [start, *(start + (end - start) * share for share in (0.3, 1.1))]
        way = way[: self.random.choice([1, 3])]
        for act, *arguments in (
            (QTest.mouseMove, start),
            (QTest.mousePress, button, Qt.NoModifier, start),
            *((QTest.mouseMove, at) for at in way[1:]),
            (QTest.mouseRelease, button, Qt.NoModifier, way[-1]),
        ):
            if isValid(widget):  # a row of buttons may be made anew under the pointer
                act(widget, *arguments)
        if isinstance(field := QApplication.focusWidget(), QLineEdit):
            self.type_in(field)

    def pops_up(self, widget):
        """A menu that is opened by the mouse would wait for a person."""
        in_list = isinstance(
            widget.parent(), QAbstractScrollArea | QComboBox
        ) and widget.parent().inherits("QTextEdit")
        return in_list or isinstance(widget, QComboBox | QLineEdit) or widget in self.menu_buttons()

    def menu_buttons(self):
        content = self.window.magnifier.content
        return [
            b
            for b in content.findChildren(QAbstractButton)
            if b.property("hasMenu") or (hasattr(b, "menu") and b.menu())
        ]

    def control(self):
        kinds = QAbstractButton | QComboBox | QLineEdit
        usable = [
            w
            for w in self.top().findChildren(QWidget)
            if isinstance(w, kinds) and w.isVisible() and w.isEnabled()
        ]
        if not usable:
            return
        control = self.random.choice(usable)
        self.trail.append(control.accessibleName())
        if isinstance(control, QLineEdit):
            self.type_in(control)
        elif isinstance(control, QComboBox) and control.count():
            control.setCurrentIndex(index := self.random.randrange(control.count()))
            control.activated.emit(index)
        elif isinstance(control, QAbstractButton) and control not in self.menu_buttons():
            QTest.mouseClick(control, Qt.LeftButton)

    def study(self):
        """Asks a question, or clicks on a picture of the answer. Other moves go on meanwhile."""
        self.close_dialogs()
        studies = self.session.studies
        self.session.show_tab("sweep")
        view = self.window.area.tab_views.get("sweep")
        if view is None or not view.isVisible():
            return
        if studies.study and self.random.random() < 0.6:
            self.session.set_view(study_summary=self.random.choice([*summaries_of(studies.study)]))
            self.session.show_tab(tab := self.random.choice(["sweep", "scores"]))
            self.trail.append(f"click in {tab}")
            view = self.window.area.tab_views[tab]
            if (widget := view.childAt(self.spot(view))) and not self.pops_up(widget):
                QTest.mouseClick(widget, Qt.LeftButton, Qt.NoModifier, self.spot(widget))
            return
        form = view.form
        form.question.activated.emit(self.random.randrange(form.question.count()))
        form.counts["epochs"].value_requested.emit(self.random.choice(["0", "1", "3"]))
        self.trail.append(f"study {form.typed}")
        studies.stop()
        form.go.click()

    def type_in(self, field):
        self.trail.append(text := self.random.choice(TEXTS))
        field.selectAll()
        QTest.keyClick(field, Qt.Key_Backspace)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key_Return)

    def menu(self):
        self.close_dialogs()
        menu = self.window.menuBar()
        while True:
            usable = [a for a in menu.actions() if a.isEnabled() and a.isVisible() and a.text()]
            if not usable:
                return
            action = self.random.choice(usable)
            if action not in self.menus:
                break
            menu = self.menus[action]
            menu.aboutToShow.emit()
        self.trail.append(action.text())
        if "Quit" not in action.text():
            action.trigger()


def confine_writing(folder):
    """For the rest of the process, Python may change no file outside the folder."""

    def audit(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.mkdir"):
            path = arguments[event == "os.rename"]
            if not isinstance(path, int) and not Path(path).resolve().is_relative_to(folder):
                raise AssertionError(f"{path} is outside the random user's folder")

    sys.dont_write_bytecode = True
    sys.addaudithook(audit)


def main(actions, seed=0):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"  # which also keeps it from the real clipboard
    faulthandler.enable()
    from nnsim.experiment.document import Document
    from nnsim.experiment.work import Work
    from nnsim.learning.blas import one_thread
    from nnsim.ui.app.main import collecting_on_this_thread, make_window
    from support import run_on

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        preferences = QSettings(str(folder / "preferences.ini"), QSettings.IniFormat)
        document = Document.of(Work(run_on("circle")))
        window = make_window(document, preferences, recovery=folder / "recovery")
        window.resize(1280, 720)
        window.show()
        monkey = Monkey(window, folder, seed)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(monkey, "stopped", True))
        with one_thread(), collecting_on_this_thread():
            confine_writing(folder)
            monkey.play(actions, lambda: faulthandler.dump_traceback_later(HANG_SECONDS, exit=True))
        window.session.close()
        window.recovery.close()
        preferences.sync()
    print(*{fault.partition("after [")[0]: fault for fault in monkey.faults}.values(), sep="\n\n")
    print(f"{monkey.done} actions, seed {seed}: {len(monkey.faults)} faults.")
    print(f"Slowest: {monkey.slowest}")
    return bool(monkey.faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
