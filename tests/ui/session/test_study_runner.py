import numpy as np
import pytest
from support import run_on

from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.work import Work
from nnsim.ui.session import study_runner

RATES = {"learning_rate": "0.01 0.1"}
ENDLESS = StudyPlan.of(RATES, epochs=1_000_000)


def running(hands, plan=ENDLESS):
    studies = hands.session.studies
    studies.start(plan)
    hands.until(lambda: studies.study is not None and studies.study.progress > 0)
    return studies


def finished(hands, studies):
    hands.until(lambda: not studies.running)
    hands.settle()
    return studies.study


@pytest.mark.parametrize("threaded", [True, False])
def test_a_study_runs_to_its_end_and_says_so_once(start, threaded):
    hands, ends = start(steps=7, threaded=threaded), []
    hands.session.studies.ended.connect(lambda: ends.append(hands.session.studies.study.finished))
    study = finished(hands, running(hands, StudyPlan.of(RATES, epochs=3)))
    alone = advance(run_on("circle", learning_rate=0.1), Goal(epoch=3))
    np.testing.assert_allclose(study.runs[1].weights, alone.state.weights, atol=1e-12)
    assert ends == [True] and hands.run.state.step == 7


def test_clicks_steps_and_play_work_meanwhile(start):
    hands = start()
    studies, count = running(hands), len(hands.run.points)
    hands.click(5.5, 5.5)
    hands.press("Right")
    assert (len(hands.run.points), hands.run.state.step) == (count + 1, 1)
    before = studies.study.progress
    hands.press("Space")
    hands.until(lambda: hands.run.state.step > 5 and studies.study.progress > before)
    assert studies.running and "0 of 2 runs" in hands.status


def test_slices_redraw_only_the_studys_views(start):
    hands, changes = start(), []
    studies = running(hands)
    hands.session.changed.connect(lambda: changes.append(1))
    for _ in range(3):
        with hands.qtbot.waitSignal(studies.moved):
            pass
    assert not changes


def test_escape_stops_it_and_it_can_go_on(start):
    hands = start()
    studies = running(hands)
    hands.press("Esc")
    stopped = studies.study
    hands.qtbot.wait(30)
    assert not studies.running and studies.study is stopped and stopped.progress > 0
    studies.resume()
    hands.until(lambda: studies.study.progress > stopped.progress)


def test_a_study_past_the_limit_is_refused_with_its_size_and_the_last_one_stays(start):
    hands = start()
    studies = running(hands, StudyPlan.of(RATES, epochs=1))
    before = finished(hands, studies)
    studies.start(StudyPlan.of(RATES, repeats=6000))
    assert finished(hands, studies) is before
    assert "12,000 runs" in hands.status


def test_undo_takes_the_study_away_and_stops_it(start):
    hands = start()
    studies = running(hands)
    hands.press("Ctrl+Z")
    assert finished(hands, studies) is None
    hands.choose("Edit", "Redo")
    assert studies.study.progress > 0 and not studies.running


def test_undoing_an_edit_that_was_made_meanwhile_loses_no_training(start):
    hands = start()
    studies = running(hands)
    hands.click(5.5, 5.5)
    at_the_click = studies.study.progress
    hands.until(lambda: studies.study.progress > at_the_click)
    hands.press("Esc")
    reached = studies.study.progress
    hands.press("Ctrl+Z")
    assert studies.study.progress == pytest.approx(reached, rel=1e-9)
    assert studies.study.mismatch(hands.run) is None


def test_opening_other_work_stops_it(start):
    hands = start()
    studies = running(hands)
    hands.queue.submit(lambda document: document.opened(Work(run_on("xor")), None))
    assert finished(hands, studies) is None


def test_a_race_is_replayed_only_where_it_is_watched_and_hurrying_skips_it(start, monkeypatch):
    monkeypatch.setattr(study_runner, "RACE_SECONDS", 1000)
    hands = start("line", model="linear", solver="gradient")
    studies = running(hands, StudyPlan.of({"optimizer": "sgd adam"}, epochs=5))
    finished(hands, studies)
    hands.session.show_tab("landscape")
    studies.resume()
    hands.until(lambda: studies.race_epoch > 0)
    assert studies.running and not studies.training and studies.race_epoch < 1
    studies.hurry()
    assert not studies.running and studies.race_epoch is None
