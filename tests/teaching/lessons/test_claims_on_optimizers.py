"""What the lessons on optimizers and on schedules say, held against their runs."""

import numpy as np
import pytest
from msgspec.structs import replace
from support.lesson_claims import Played, loss, play, weights, wrong

from nnsim.experiment import changes, playback
from nnsim.experiment.training.history import LOSS
from nnsim.teaching.numbers import fixed_width

STAR = np.array([1.0, 4.0])
"""The best line of the narrow valley: its intercept b, and its slope a."""


def path(run):
    """A row of b and a for each step."""
    return np.array([weights(playback.seek(run, step)) for step in range(run.state.step + 1)])


def distance_to_star(run):
    return np.linalg.norm(weights(run) - STAR)


def least_loss(run):
    _, (squares,), *_ = np.polyfit(run.points.x[:, 0], run.points.y[:, 0], 1, full=True)
    return squares / len(run.points)


def racers(work):
    return {cell.settings["optimizer"]: cell.runs[0] for cell in work.study.cells}


def losses(run):
    """At the end of each epoch, from epoch 0."""
    return run.history.rows[:, LOSS]


def with_seed(played, seed):
    return Played(replace(played.stage, options=played.stage.options | {"seed": seed}))


def test_plain_descent_crawls_along_the_floor_or_bounces_between_the_walls():
    played = play("optimizer-race", 1)
    played.says("$η = 0.3$", "40 steps", "then it crawls", "$η = 0.97$", "from wall to wall")
    slow, fast = played.runs[-1], played.rivals[-1]
    assert np.polyfit(slow.points.x[:, 0], slow.points.y[:, 0], 1)[::-1] == pytest.approx(
        STAR, abs=0.02
    )
    assert (slow.settings.learning_rate, fast.settings.learning_rate) == (0.3, 0.97)
    assert slow.state.step == fast.state.step == 40
    assert abs(path(slow)[4, 0] - STAR[0]) < 0.1 and distance_to_star(slow) > 6
    sides = np.sign(path(fast)[:, 0] - STAR[0])
    assert (sides[1:] == -sides[:-1]).all() and 1 < distance_to_star(fast) < 2


def test_momentum_gathers_speed_and_arrives():
    played = play("optimizer-race", 2)
    played.says("$β = 0.8$", "both with $η = 0.3$", "It gathers speed, and arrives")
    ball, plain = played.runs[-1], played.rivals[-1]
    assert (ball.settings.momentum, ball.settings.learning_rate) == (0.8, 0.3)
    speeds = np.diff(path(ball)[:, 1])
    assert speeds.max() > 3 * speeds[0]
    assert distance_to_star(ball) < 0.1 and distance_to_star(plain) > 6


def test_nesterov_swings_less_and_both_roll_past_the_star():
    played = play("optimizer-race", 3)
    played.says("$β = 0.9$", "Nesterov: it brakes sooner", "both roll past the star")
    runs = played.runs[-1], played.rivals[-1]
    assert [run.settings.optimizer for run in runs] == ["nesterov", "momentum"]
    nesterov, momentum = (path(run) - STAR for run in runs)
    assert np.abs(nesterov[1:, 0]).sum() < np.abs(momentum[1:, 0]).sum() / 4
    for run, offsets in zip(runs, (nesterov, momentum), strict=True):
        assert run.settings.momentum == 0.9
        assert offsets[:, 1].max() > 2 and distance_to_star(run) < 0.6


def test_adagrad_sets_off_diagonally_and_slows_while_rmsprop_keeps_its_pace():
    played = play("optimizer-race", 4)
    played.says("far steeper for $b$", "Diagonally", "the steps shrink", "the same 50 steps")
    first_plain_step = np.diff(path(play("optimizer-race", 1).runs[-1]), axis=0)[0]
    assert abs(first_plain_step[0]) > 9 * abs(first_plain_step[1])
    adagrad, rmsprop = played.runs[-1], played.rivals[-1]
    steps = np.diff(path(adagrad), axis=0)
    assert len(steps) == 50 and steps[0] == pytest.approx([-0.3, 0.3])
    assert (np.diff(np.abs(steps), axis=0) < 0).all() and distance_to_star(adagrad) > 8
    played.says("Almost to the star", "the same road")
    road, (b, a) = path(rmsprop), weights(adagrad)
    assert abs(np.interp(a, road[:, 1], road[:, 0]) - b) < 0.1
    assert distance_to_star(rmsprop) < 0.4


def test_the_first_race_ends_in_the_order_given():
    played = play("optimizer-race", 5)
    played.says("$η = 0.3$, $β = 0.8$", "Nesterov and momentum, then RMSprop and Adam")
    played.says("Plain SGD is far behind, and AdaGrad is last")
    settings, runs = played.runs[0].settings, racers(played.works[-1])
    assert (settings.learning_rate, settings.momentum) == (0.3, 0.8)
    order = sorted(runs, key=lambda name: runs[name].loss)
    assert order == ["nesterov", "momentum", "rmsprop", "adam", "sgd", "adagrad"]
    arrivals = [np.argmax(runs[name].curve[:, 1] < 0.03) for name in order[:4]]
    assert 0 < max(arrivals[:2]) < arrivals[2] < arrivals[3]
    assert runs["sgd"].loss > 20 * runs["adam"].loss


def test_a_larger_rate_turns_the_race_around():
    played = play("optimizer-race", 6)
    played.says("$η = 3$", "AdaGrad, which came last", "cannot keep still", "other three blow up")
    runs = racers(played.works[1])
    blown_up = {name for name, run in runs.items() if run.status == "diverged"}
    assert blown_up == {"sgd", "momentum", "nesterov"}
    for name in ("rmsprop", "adam"):
        late = runs[name].curve[25:, 1]
        assert runs[name].loss > runs["adagrad"].loss and (late[1:] > 1.3 * late[:-1]).any()


def test_every_optimizer_does_well_at_one_rate_and_badly_at_another():
    played = play("optimizer-race", 6)
    played.says("Hardly at all", "well at some rate, and badly at another")
    cells = played.works[-1].study.cells
    table = np.array([np.inf if cell.diverged else cell.loss for cell in cells]).reshape(6, 5)
    assert (table.min(axis=1) < 0.05).all() and (table[:, 0] > 1.5).all()
    assert np.sort(table.min(axis=1))[3] < 0.014


def test_a_constant_rate_jitters_or_crawls():
    played = play("schedules", 1)
    played.says("a loss of 0.361", "after 50 epochs", "jitters for ever", "it crawls")
    assert fixed_width(least_loss(played.runs[0])) == "0.361"
    for each in (played, with_seed(played, 1), with_seed(played, 2)):
        large, small = (losses(run) - least_loss(run) for run in (each.runs[-1], each.rivals[-1]))
        assert len(large) == 51 and large[1:4].min() < 0.1 and large[-15:].max() > 0.1
        assert (np.diff(small) < 0).all() and small[-1] > 0.2


def test_the_jitter_fades_as_the_rate_steps_down():
    played = play("schedules", 2)
    played.says("$η = 0.03$, and halves it every 10 epochs", "The jitter fades", "loss of 0.362")
    run = played.runs[-1]
    assert run.rates_at(np.array([0, 9, 10, 20])) == pytest.approx([0.03, 0.03, 0.015, 0.0075])
    assert fixed_width(loss(run)) == "0.362"
    for each in (run, *(with_seed(played, seed).runs[-1] for seed in (1, 2))):
        excess = losses(each) - least_loss(each)
        assert excess[41:].max() < min(0.02, excess[2:11].max() / 10)


def test_the_exponential_calms_first_and_the_cosine_ends_as_low():
    played = play("schedules", 3)
    played.says("$T = 10$ epochs", "0 at epoch $T = 50$", "calms down first", "both end at 0.361")
    exponential, cosine = played.runs[-1], played.rivals[-1]
    assert exponential.rates_at(np.array([10, 20])) == pytest.approx([0.015, 0.0075])
    assert cosine.rates_at(np.array([25, 50])) == pytest.approx([0.015, 0])
    last_jolts = [np.flatnonzero(losses(run) > 0.42).max() for run in (exponential, cosine)]
    assert last_jolts[0] < last_jolts[1] - 5
    assert fixed_width(loss(exponential)) == fixed_width(loss(cosine)) == "0.361"


def test_a_rate_that_falls_too_soon_freezes_a_network_on_a_slope():
    played = play("schedules", 4)
    played.says("$T = 20$", "$T = 1$", "finds the circle", "freezes", "all but 0 by epoch 10")
    for each in (played, with_seed(played, 2), with_seed(played, 3)):
        patient, hasty = each.runs[-1], each.rivals[-1]
        assert wrong(patient) == 0 and wrong(hasty) >= 15
        assert hasty.rates_at(np.array([10]))[0] < hasty.settings.learning_rate / 1000
        assert losses(hasty)[10] == pytest.approx(loss(hasty), rel=0.01)
    revived = playback.advance(
        changes.change_settings(played.rivals[-1], schedule="constant"), playback.Goal(epoch=100)
    )
    assert wrong(revived) == 0  # so it was in no minimum


def test_a_middling_halving_time_ends_lowest():
    played = play("schedules", 5)
    played.says("$η = 0.3$", "60 epochs", "8 random starts", "10 or 30", "runs with $T = 10$")
    study = played.works[1].study
    means = {cell.settings["decay_epochs"]: cell.loss for cell in study.cells}
    assert list(means) == [1, 3, 10, 30, 100] and len(study.runs) == 5 * 8
    assert max(means[10], means[30]) < min(means[1], means[3], means[100])
    assert (played.runs[-1].settings.decay_epochs, played.runs[-1].state.epoch) == (10, 60)
