"""Long work reports its progress and stops when asked, with no help from its caller."""

import numpy as np
import pytest
from support import assert_same_points, run_on

from nnsim._progress import Monitor, Stopped, monitored, not_stopped
from nnsim.data.points import Columns, Points
from nnsim.experiment import changes
from nnsim.experiment.playback import Goal, advance, back_to_epoch, seek
from nnsim.experiment.work import Work
from nnsim.learning.exact import least_squares

X = np.random.default_rng(0).uniform(-1, 1, (9000, 2))
MANY = Points.of(Columns(("x1", "x2")), X, np.sin(3 * X[:, 0]) * X[:, 1])
RUN = run_on("circle", 190)
LONG_WORK = {
    "training": lambda: advance(RUN, Goal(epoch=30)),
    "a comparison": lambda: Work(RUN, rival=RUN).advanced(Goal(epoch=30)),
    "a replay": lambda: seek(RUN, 189),
    "an exact fit": lambda: changes.new_run(MANY, model="polynomial", degree=6),
}


def stopping_at(fraction):
    return monitored(Monitor(lambda m: (m.fraction or 0) >= fraction and m.stop()))


@pytest.mark.parametrize("name", LONG_WORK)
def test_progress_rises_and_the_work_can_be_stopped_half_way(name):
    fractions = []
    with monitored(Monitor(lambda monitor: fractions.append(monitor.fraction))):
        LONG_WORK[name]()
    known = [each for each in fractions if each is not None]
    assert len(known) > 5 and known[0] < 0.3 and 0.7 < known[-1] <= 1
    assert min(np.diff(known)) > -0.1
    with stopping_at(0.5), pytest.raises(Stopped):
        LONG_WORK[name]()


def test_going_back_an_epoch_can_be_stopped():
    with monitored(Monitor(stop_requested=True)), pytest.raises(Stopped):
        back_to_epoch(RUN, 10)


@pytest.mark.parametrize("rival", [None, run_on("circle", 190)])
def test_training_can_keep_what_it_has_done(rival):
    with stopping_at(0.5):
        work = Work(RUN, rival=rival).advanced(Goal(epoch=31), not_stopped)
    assert 19 <= work.run.state.epoch <= 22
    if rival:
        assert work.rival.state.step == work.run.state.step
        assert_same_points(work.rival.points, work.run.points)


@pytest.mark.parametrize("terms", ["x1, x2, x1*x2, x1^3", "x1, x2, x1 + x2"])
def test_a_fit_by_blocks_of_rows_is_the_fit_at_once(terms, monkeypatch):
    at_once = changes.new_run(MANY, terms=terms)
    monkeypatch.setattr(least_squares, "_FACTORED_AT_ONCE", 1000)
    by_blocks = changes.new_run(MANY, terms=terms)
    np.testing.assert_allclose(by_blocks.state.weights, at_once.state.weights, rtol=1e-12)
    assert by_blocks.experiment.unique == at_once.experiment.unique == ("^" in terms)
