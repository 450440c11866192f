import csv
import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog
from support import assert_same_state, run_on
from support.hands import LEFT
from support.texts import faults_of, painted_texts

from nnsim.experiment import changes
from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.ui.session import commands, study_runner


def form_of(hands):
    hands.choose("View", "Try several")
    return hands.view("sweep").form


def ask(hands, question):
    box = form_of(hands).question
    box.activated.emit(box.findText(question))
    hands.settle()


def tried(hands, values=None, **counts):
    form = form_of(hands)
    if values is not None:
        hands.type(form.values, values)
    for name, count in counts.items():
        hands.type(form.counts[name], str(count))
    hands.push("Try")
    hands.until(lambda: not hands.session.studies.running)
    hands.settle()
    return hands.view("sweep")


def studied(hands, *views, **plan):
    hands.session.studies.start(StudyPlan.of(**plan))
    hands.session.studies.finish()
    hands.session.set_view(views=views)
    hands.settle()
    return hands.session.studies.study


def test_each_tile_is_the_run_that_its_value_gives_and_a_click_loads_it(start):
    hands = start(steps=7)
    view = tried(hands, "0,001 0,1", epochs=3)
    alone = [advance(run_on("circle", learning_rate=r), Goal(epoch=3)) for r in (0.001, 0.1)]
    losses = [run.scores.held_out.loss for run in alone]
    for tile, run, loss in zip(view.grid.tiles, alone, losses, strict=True):
        np.testing.assert_allclose(tile.run.weights, run.state.weights, atol=1e-12)
        assert float(tile.result) == pytest.approx(loss, abs=1e-3)
        assert tile.best == (loss == min(losses))
    assert hands.run.state.step == 7
    QTest.mouseClick(view.grid.tiles[1], LEFT)
    hands.settle()
    assert_same_state(hands.run.state, alone[1].state)
    assert [tile.chosen for tile in view.grid.tiles] == [False, True]
    assert not view.notice.isVisible()
    hands.press("Ctrl+Z")
    assert (hands.run.state.step, hands.run.settings.learning_rate) == (7, 0.03)
    assert hands.session.studies.study.finished


def test_a_question_fills_in_the_form_and_leaves_most_of_the_card_to_the_pictures(start):
    hands = start("sine", model="polynomial")
    ask(hands, "Validation curve")
    form = form_of(hands)
    assert (form.setting.currentText(), form.run_count.text()) == ("Degree", "50 runs")
    assert not form.counts["epochs"].isVisible()
    view = tried(hands)
    assert [tile.title for tile in view.grid.tiles] == [f"Fold {n}" for n in range(1, 6)]
    assert view.summary.isVisible() and view.grid.height() > 0.6 * view.parent().parent().height()


def test_stop_keeps_what_is_trained_and_continue_goes_on(start):
    hands = start()
    studies = hands.session.studies
    hands.type(form_of(hands).counts["epochs"], "1000000")
    hands.push("Try")
    hands.until(lambda: studies.study.progress > 0)
    hands.push("Stop")
    view, stopped = hands.view("sweep"), studies.study
    assert view.notice.text() == "Stopped after 0 of 6 runs."
    assert not any(tile.best for tile in view.grid.tiles)
    hands.push("Continue")
    hands.until(lambda: studies.study.progress > stopped.progress)
    assert studies.study.design is stopped.design


@pytest.mark.parametrize(
    ("values", "counts", "reason"),
    [
        ("0.1 fast", {}, "must be"),
        ("", {}, "Give a list of values"),
        ("0.1", {"folds": 1}, "folds must be"),
        ("0.1 1", {"repeats": 9000}, "18,000 runs"),
    ],
)
def test_a_bad_plan_is_refused_with_a_reason(start, values, counts, reason):
    hands = start("xor-gate")
    tried(hands, values, **counts)
    assert hands.session.studies.study is None and reason in hands.status


def test_try_again_repeats_the_plan_on_the_new_points(start):
    hands = start()
    tried(hands, "0.01 0.1", epochs=1)
    plan = hands.session.studies.study.plan
    hands.choose("View", "Scores")
    hands.press("S")
    hands.push("Try again", within=hands.view("scores"))
    hands.until(lambda: not hands.session.studies.running)
    hands.settle()
    study = hands.session.studies.study
    assert study.plan == plan and study.finished and not hands.view("scores").notice.isVisible()
    assert (study.base.points.x == hands.run.points.x).all()


def test_a_captured_stage_keeps_the_summary_that_stood_beside_the_runs(start):
    hands = start("sine", model="polynomial")
    hands.window.resize(1500, 900)
    assert tried(hands, "1 3", folds=2).summary.isVisible()
    hands.press("Ctrl+K")
    assert hands.window.lesson_editor.draft.stage.view.views == ["canvas", "sweep", "scores"]


def test_a_study_of_other_points_or_settings_says_so(start):
    hands = start()
    view = tried(hands, "0.01 0.1", epochs=1)
    commands.change_settings(hands.session, hidden="2")
    hands.settle()
    assert "other settings" in view.notice.text()
    hands.click(5.5, 5.5)
    assert "other points" in view.notice.text()
    before = hands.run
    QTest.mouseClick(view.grid.tiles[0], LEFT)
    hands.settle()
    assert hands.run is before and "would replace yours" in hands.status


def test_a_click_on_a_bar_or_a_cell_loads_its_run_and_the_other_view_follows(start):
    hands = start("sine", model="polynomial")
    studied(hands, "sweep", "scores", vary={"degree": "1 3 7"}, resamples=10)
    sweep, plot = hands.view("sweep"), hands.view("scores").plot
    hands.click(2, plot.chart.up.span[1] / 2, plot=plot)
    assert hands.run.settings.degree == 7 and sweep.caption() == "10 fits of degree 7"
    assert sweep.bundle.isVisible() and not sweep.summary.isVisible()
    studied(hands, "scores", vary={"degree": "1 3 7", "l2": "0 0.5"})
    hands.click(1, 1, plot=plot)
    assert (hands.run.settings.degree, hands.run.settings.l2) == (3, 0.5)


def test_every_run_of_many_can_be_reached_by_turning_pages(start):
    hands = start("sine", model="polynomial")
    form_of(hands)
    study, seen = studied(hands, folds="all"), []
    grid = hands.view("sweep").grid
    while len(seen) < len(study.runs):
        seen += [tile.run.number for tile in grid.tiles]
        hands.push("Next")
    assert seen == list(range(len(hands.run.points))) and len(grid.tiles) < len(seen)


def test_a_saved_study_reopens_with_its_pictures_and_its_plan(start, tmp_path):
    hands = start("sine", model="polynomial")
    results = [tile.result for tile in tried(hands, "1 4", folds=3).grid.tiles]
    hands.window.files.save_to(tmp_path / "a.nnsim")
    hands.settle()
    hands = start()
    hands.window.files.open(tmp_path / "a.nnsim")
    hands.settle()
    form = form_of(hands)
    assert (form.question.currentText(), form.values.text()) == ("Validation curve", "1 4")
    assert [tile.result for tile in hands.view("sweep").grid.tiles] == results
    assert not hands.view("sweep").notice.isVisible()


def test_the_table_is_exported_with_a_row_for_each_run(start, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "t.csv"), ""))
    hands = start("sine", model="polynomial")
    study = studied(hands, "scores", vary={"degree": "1 2"}, folds=2)
    hands.push("Export…")
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["loss"]) for row in rows] == pytest.approx([run.loss for run in study.runs])


def test_a_covered_test_set_leaves_no_trace_in_the_pictures(start):
    points = run_on("sine").points.split_test(0.3, 0)
    pictures = []
    for test in (points.test, replace(points.test, y=points.test.y * -9)):
        hands = start(changes.new_run(replace(points, test=test), model="polynomial"))
        studied(hands, "sweep", vary={"degree": "1 3"}, folds=3)
        pictures.append(hands.picture("sweep"))
    assert pictures[0] == pictures[1]


def test_the_optimizers_race_on_the_landscape_by_epoch(start, monkeypatch):
    monkeypatch.setattr(study_runner, "RACE_SECONDS", 10**6)
    hands = start("line", model="linear", solver="gradient", batch_size="all")
    ask(hands, "Race of optimizers")
    tried(hands, "sgd adam", epochs=10)
    hands.push("Watch the race")
    plot, studies = hands.view("landscape").plot, hands.session.studies
    hands.until(lambda: plot.landscape is not None and not studies.training)
    assert [text.split(":")[0] for text in plot.key.texts[:2]] == ["Plain SGD", "Adam"]
    for epoch in (4, 10):
        studies.race_epoch = epoch
        studies.moved.emit()
        for drawn, name in zip(plot._runs, ("sgd", "adam"), strict=True):
            alone = advance(changes.change_settings(hands.run, optimizer=name), Goal(epoch=epoch))
            np.testing.assert_allclose(drawn.weights, alone.state.weights)
    hands.press("Esc", "Space")
    assert not hands.session.view.study_paths


@pytest.mark.parametrize(
    "plan",
    [
        {"vary": {"degree": range(10)}, "resamples": 5},
        {"vary": {"degree": "1 3 9", "l2": "0 0.0001 0.01 1"}, "folds": 3},
    ],
)
def test_presented_pictures_are_legible_at_every_size(start, plan):
    hands = start("sine", model="polynomial")
    studied(hands, **plan)
    hands.session.set_view(presenting=True)
    hands.settle()
    hands.window.setWindowState(Qt.WindowNoState)  # the test's screen has another shape
    hands.window.resize(1280, 720)
    for views, summary in (
        (("sweep",), ""),
        (("sweep", "scores"), "values"),
        (("canvas", "sweep", "scores"), ""),
        (("canvas", "sweep", "scores"), "histogram"),
    ):
        hands.session.set_view(views=views, study_summary=summary)
        hands.settle()
        for name in set(views) - {"canvas"}:
            assert faults_of(painted_texts(hands.view(name)), 12) == []


def test_a_study_of_fewer_runs_lets_go_of_the_one_before(start):
    hands = start()
    earlier = weakref.ref(tried(hands, "0.01 0.1 0.3", epochs=1).grid.tiles[-1])
    assert len(tried(hands, "0.01 0.1", epochs=1).grid.tiles) == 2
    QCoreApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    gc.collect()
    assert earlier() is None
