"""The self-test's checks of the window and what comes with it. Each yields what is wrong."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QFontInfo, QImage, QRawFont
from PySide6.QtWidgets import QWidget

from nnsim.data.generators import DATA_SETS, default_recipe, generate
from nnsim.data.points import Points
from nnsim.data.real import REAL_DATA, real_points
from nnsim.experiment.changes import new_run
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.studies.study import Study
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.library import built_in
from nnsim.ui.dialogs.about import About, notices_in
from nnsim.ui.files.figures import settle
from nnsim.ui.theme import RESOURCES, font, math_font
from nnsim.ui.window.main_window import MainWindow
from nnsim.ui.window.tabs import TABS

_PATIENCE_SECONDS = 60
_EPOCHS = 40
_FEWEST_COLORS = 10


def opens(window: MainWindow, folder: Path) -> Iterator[str]:
    window.resize(1280, 720)
    window.show()
    settle(window.session)
    if not QFontInfo(font()).family().startswith("Inter"):
        yield "The typeface Inter is missing."
    for card in window.cards:
        yield from _blankness(card, f"The {card.key} card")


def trains(window: MainWindow, folder: Path) -> Iterator[str]:
    session, transport = window.session, window.session.transport
    deadline = time.monotonic() + _PATIENCE_SECONDS
    transport.stop_at, transport.speed = _EPOCHS, 1000
    transport.play()
    while transport.playing and time.monotonic() < deadline:
        QCoreApplication.processEvents()
        time.sleep(0.002)
    session.queue.flush()
    epoch, score = session.run.state.epoch, session.run.scores.training
    accuracy = (score.accuracy if score else None) or 0
    if epoch != _EPOCHS or accuracy <= 0.95:
        yield f"The accuracy on XOR is {accuracy:.0%} after {epoch} epochs."


def typesets(window: MainWindow, folder: Path) -> Iterator[str]:
    for italic in (False, True):
        face = QRawFont.fromFont(math_font(20, italic))
        if not face.familyName().startswith("STIX") or not face.supportsCharacter(ord("δ")):
            yield "The typeface STIX is missing."
    _show(window, _work_on("anscombe-1", model="linear"), "formula")
    view = window.explanations.view
    yield from _blankness(view, "The formula")
    # Anscombe published this line as y = 3 + 0.5 x.
    if not all(number in view.accessibleDescription() for number in ("3.000", "0.500")):
        yield f"Anscombe's line is written as {view.accessibleDescription()[:80]!r}."


def loads_data_sets(window: MainWindow, folder: Path) -> Iterator[str]:
    for name in (*DATA_SETS, *REAL_DATA):
        run = _work_on(name).run
        if run.scores.training is None or not np.isfinite(run.scores.training.loss):
            yield f"A model of {name} has no loss."


def draws_views(window: MainWindow, folder: Path) -> Iterator[str]:
    circle = _work_on("circle")
    works = [
        Work(circle.run, rival=circle.run),
        _work_on("line", model="linear"),
        _work_on("and-gate", model="perceptron"),
        _work_on("digits"),
        _work_on("8-3-8"),
    ]
    study = Study.of(circle.run, StudyPlan.of({"hidden": "2 3"}, epochs=1)).advanced()
    works.append(Work(circle.run, study=study))
    for tab in TABS:
        _show(window, next(filter(tab.is_offered, works)), tab.key)
        yield from _blankness(window.explanations.views[tab.key], f"The tab “{tab.title}”")


def runs_a_study(window: MainWindow, folder: Path) -> Iterator[str]:
    session, studies = window.session, window.session.studies
    deadline = time.monotonic() + _PATIENCE_SECONDS
    _show(window, _work_on("anscombe-2", model="polynomial"), "sweep")
    studies.start(StudyPlan.of({"degree": "1 2"}, folds="all"))
    while studies.running and time.monotonic() < deadline:
        QCoreApplication.processEvents()
        time.sleep(0.002)
    settle(session)
    # Anscombe's second set is a parabola, but for the rounding of its values.
    loss = studies.study.cells[1].validation_loss if studies.study else None
    if studies.running or loss is None or loss > 1e-4:
        yield f"Leaving one out of Anscombe's parabola gives a loss of {loss}."
    yield from _blankness(window.explanations.view, "The study")


def opens_lessons(window: MainWindow, folder: Path) -> Iterator[str]:
    """Reading a lesson checks the form of all its stages. Only the first is shown."""
    if not built_in():
        yield "There are no lessons."
    for lesson in built_in().values():
        window.lesson_player.open(lesson)
        settle(window.session)
        if window.lesson_player.lesson is not lesson:
            yield f"“{lesson.title}” did not open."
    for picture in (RESOURCES / "lessons").iterdir():
        if picture.name.endswith(".png") and QImage.fromData(picture.read_bytes()).isNull():
            yield f"The picture {picture.name} cannot be read."
    window.lesson_player.leave()


def shows_notices(window: MainWindow, folder: Path) -> Iterator[str]:
    notices = list(notices_in(RESOURCES))
    if not any("LGPL" in notice.title for notice in notices):
        yield "Qt's licence is missing."
    box = About(window, notices)
    yield from _blankness(box.text, "The first notice")
    box.deleteLater()


def _points(name: str) -> Points:
    return real_points(name) if name in REAL_DATA else generate(default_recipe(name))


def _work_on(name: str, **settings: object) -> Work:
    return Work(new_run(_points(name), **settings))


def _show(window: MainWindow, work: Work, tab: str) -> None:
    session = window.session
    session.queue.submit(
        lambda document: document.opened(work, None), then=partial(session.show_tab, tab)
    )
    settle(session)


def _blankness(widget: QWidget, name: str) -> Iterator[str]:
    image = widget.grab().toImage()
    if len(np.unique(np.frombuffer(image.constBits(), dtype=np.uint32))) < _FEWEST_COLORS:
        yield f"{name} is blank."
