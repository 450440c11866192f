import numpy as np
import pytest
from support import forward_by
from support.lesson_claims import play

from nnsim._progress import Monitor, Stopped, monitored
from nnsim.experiment import changes
from nnsim.experiment.training import history
from nnsim.teaching.diagnostics import early_stopping
from nnsim.teaching.diagnostics.diagnoses import diagnose


def lesson_start(**settings):
    run = play("universal-approximation", 4).runs[0]
    return changes.change_settings(run, **settings) if settings else run


def best_by_hand(run, steps):
    losses = [(run := forward_by(run, 1)).scores.held_out.loss for _ in range(steps)]
    return run.state.step - steps + 1 + int(np.argmin(losses))


def test_the_lesson_rewinds_to_its_best_step():
    run = play("universal-approximation", 4).runs[-1]
    found = diagnose(run)
    assert found.remedy.label == "Rewind to step 53" and "since step 53" in found.sentence
    assert found.remedy.apply(run).state.step == 53 == best_by_hand(lesson_start(), 600)


def test_the_best_step_may_lie_inside_an_epoch():
    start = lesson_start(batch_size=4)
    run, best = forward_by(start, 800), best_by_hand(start, 800)
    remedy = diagnose(run).remedy
    assert best not in run.history.rows[:, history.STEP]
    assert (remedy.label, remedy.apply(run).state.step) == ("Rewind to the best step", best)


@pytest.mark.parametrize("work", [0, 10**12])
def test_the_best_step_is_found_in_a_thinned_history(monkeypatch, work):
    start = lesson_start()
    monkeypatch.setattr(history, "MAX_ROWS", 64)
    monkeypatch.setattr(early_stopping, "_SEARCH_WORK", work)
    run = forward_by(start, 600)
    assert 53 not in run.history.rows[:, history.STEP]
    assert diagnose(run).remedy.apply(run).state.step == 53


def test_a_new_rate_hides_no_earlier_step_but_new_points_do():
    run = forward_by(lesson_start(), 70)
    faster = forward_by(changes.change_settings(run, learning_rate=0.02), 200)
    assert early_stopping.rewound_to_best(faster).state.step == 53
    fuller = forward_by(changes.add_points(run, [[0]], [[0]]), 200)
    assert early_stopping.rewound_to_best(fuller).state.step >= 70


def test_the_search_can_be_stopped():
    run = forward_by(lesson_start(batch_size=4), 100)
    with monitored(Monitor(on_report=Monitor.stop)), pytest.raises(Stopped):
        early_stopping.rewound_to_best(run)
