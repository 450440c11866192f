"""What the lessons on early stopping and on dropout say, held against their runs."""

import numpy as np
import pytest
from msgspec.structs import replace
from support.lesson_claims import Played, h, loss, play, wrong

from nnsim.experiment import playback
from nnsim.experiment.training.history import HELD_OUT_LOSS, LOSS
from nnsim.experiment.training.scores import score_of_test
from nnsim.learning.weights import layers_of
from nnsim.teaching.numbers import fixed_width, percent
from nnsim.ui.views.loss.layers import FEW_CURVES
from nnsim.viewmodels.loss.weight_history import layer_histories


def held_out_losses(run):
    """At the end of each epoch, from epoch 0."""
    return run.history.rows[:, HELD_OUT_LOSS]


def layers(run):
    return layers_of(run.state.weights, run.problem.shape)


def on_test(run):
    return score_of_test(run.problem, run.state.weights)


def with_seed(played, seed):
    return Played(replace(played.stage, options=played.stage.options | {"seed": seed}))


def classes_on_grid(run, reach):
    axis = np.linspace(-reach, reach, 120)
    x = np.stack(np.meshgrid(axis, axis), axis=-1)
    return x, h(run, x).reshape(120, 120) > 0.5


def boundary_length(run):
    """In cells of a grid over the points."""
    _, classes = classes_on_grid(run, 5)
    return np.diff(classes, axis=0).sum() + np.diff(classes, axis=1).sum()


def test_the_held_out_loss_turns_while_the_training_loss_falls():
    played = play("early-stopping", 1)
    played.says("80 filled", "80 hollow", "500 epochs", "Only 2 of the 80", "near epoch 50")
    run = played.runs[-1]
    assert (run.scores.training.count, run.scores.held_out.count, wrong(run)) == (80, 80, 2)
    held_out = held_out_losses(run)
    assert len(held_out) == 501 and 40 < held_out.argmin() < 60
    assert held_out[-1] > 3 * held_out.min()
    assert (np.diff(run.history.rows[::50, LOSS]) < 0).all()


def test_patience_returns_to_the_best_epoch_where_the_boundary_is_smooth():
    played = play("early-stopping", 2)
    played.says("when 30 more have passed", "best epoch, 56", "Smooth", "8 training points wrong")
    run, long_run = played.runs[-1], play("early-stopping", 1).runs[-1]
    assert run.returned_to_best and (run.state.epoch, run.end.epoch, wrong(run)) == (56, 86, 8)
    assert held_out_losses(long_run).argmin() == 56
    assert boundary_length(run) < 0.75 * boundary_length(long_run)


def test_too_little_patience_takes_a_bump_for_the_turn():
    played = play("early-stopping", 3)
    played.says("after 3 epochs", "epoch 9", "almost straight", "small bump", "0.427", "0.343")
    patient, hasty = played.runs[-1], played.rivals[-1]
    assert (patient.state.epoch, hasty.state.epoch, hasty.end.epoch) == (56, 9, 12)
    assert [fixed_width(run.scores.held_out.loss) for run in (hasty, patient)] == ["0.427", "0.343"]
    assert 0 < held_out_losses(patient)[10:20].max() - hasty.scores.held_out.loss < 0.02
    x, classes = classes_on_grid(hasty, 5)
    boundary = x[1:][np.diff(classes, axis=0)]
    _, (squares,), *_ = np.polyfit(*boundary.T, 1, full=True)
    assert np.sqrt(squares / len(boundary)) < 0.2


def test_the_weights_grow_after_the_best_epoch():
    played = play("early-stopping", 4)
    played.says("best epoch, 56", "six of the weights into its output", "They grow, away from 0")
    best, last = played.runs
    assert (best.state.epoch, last.state.epoch) == (56, 500)
    plotted = layer_histories(last, FEW_CURVES)[played.stage.view.plotted_layer - 1].places
    assert len(plotted) == 6
    assert all(abs(layers(last)[-1][at]) > abs(layers(best)[-1][at]) for at in plotted)
    for early, late in zip(layers(best), layers(last), strict=True):
        assert np.linalg.norm(late) > 2 * np.linalg.norm(early)


def test_the_run_that_stopped_early_does_better_on_the_test_set():
    played = play("early-stopping", 5)
    played.says("patience 0", "more training points right", "91% against 85%")
    early, late = played.runs[-1], played.rivals[-1]
    assert [work.revealed for work in played.works] == [False, True]
    assert (early.state.epoch, late.state.epoch) == (56, 500) and wrong(late) < wrong(early)
    assert [percent(on_test(run).accuracy) for run in (early, late)] == ["91%", "85%"]


def test_on_other_samples_stopping_early_lowers_the_test_loss_and_gains_less_accuracy():
    played, gains = play("early-stopping", 5), []
    played.says("often smaller, and sometimes there is none")
    for seed in (0, 1, 2):
        other = with_seed(played, seed)
        early, late = on_test(other.runs[-1]), on_test(other.rivals[-1])
        assert early.loss < 0.7 * late.loss
        gains.append(early.accuracy - late.accuracy)
    assert min(gains) <= 0 < np.median(gains) < 0.06


def test_each_point_drops_other_neurons():
    played = play("dropout", 1)
    played.says("$p = 0.5$", "each of the eight", "five gray ones", "other three", "afresh")
    first, second = (np.concatenate(played.runs[n].dropped) for n in (1, 3))
    assert played.runs[0].settings.dropout == 0.5 and played.runs[3].state.step == 2
    assert (len(first), first.sum()) == (8, 5) and (first & ~second).any()


def test_a_kept_neuron_counts_double_and_a_dropped_one_learns_nothing():
    played = play("dropout", 2)
    played.says("counts double", "Neuron 1 was dropped, and neuron 2 was kept", "Nothing.")
    before = played.runs[-1]
    after = playback.advance(before, playback.Goal(1))
    assert after.dropped[0].tolist() == [True, False]
    into, out = (new - old for old, new in zip(layers(before), layers(after), strict=True))
    assert not into[:, 0].any() and out[1, 0] == 0 and np.abs(into[:, 1]).min() > 1e-3
    # A link's step is its bias's step times what came along the link.
    x = before.points.x[before.points.ids == after.state.latest][0]
    kept = np.tanh(np.append(1, x) @ layers(before)[0][:, 1])
    assert out[2, 0] / out[0, 0] == pytest.approx(2 * kept)


def test_dropout_keeps_the_boundary_compact_and_softens_the_turn():
    played = play("dropout", 3)
    played.says("80 filled", "$p = 0.3$", "grows arms to catch every", "wins on the held-out")
    dropping, plain = played.runs[-1], played.rivals[-1]
    assert dropping.scores.training.count == 80 and wrong(plain) == 0 < wrong(dropping)
    assert dropping.scores.held_out.accuracy > plain.scores.held_out.accuracy
    reach = []
    for run in (dropping, plain):
        x, is_inside = classes_on_grid(run, 7)
        reach.append(np.abs(x[is_inside]).max())
    assert reach[0] < 4.5 and reach[1] == 7
    played.says("only softens it", "0.507, not 1.530", "Stopping near epoch 50")
    softened, turning = held_out_losses(dropping), held_out_losses(plain)
    assert [fixed_width(each[-1]) for each in (softened, turning)] == ["0.507", "1.530"]
    assert softened[-1] > 1.3 * softened.min() and turning[50] < softened[-1]


def test_over_many_samples_dropout_helps_the_loss_far_more_than_the_accuracy():
    played = play("dropout", 4)
    played.says("9 samples", "from 0 to 0.9", "falls, and then rises again", "underfits")
    cells = {cell.settings["dropout"]: cell for cell in played.works[-1].study.cells}
    none, some, most = cells[0], cells[0.3], cells[0.9]
    assert len(cells) == 5 and len(some.runs) == 9
    assert some.validation_loss == min(cell.validation_loss for cell in cells.values())
    assert (some.values("validation_loss") < none.values("validation_loss")).all()
    assert most.validation_loss > 1.4 * some.validation_loss and most.accuracy < 0.75
    played.says("cross-entropy", "by more than half", "from 80% to 83%")
    assert played.runs[0].settings.loss == "cross-entropy"
    assert some.validation_loss < none.validation_loss / 2
    assert [percent(cell.validation_accuracy) for cell in (none, some)] == ["80%", "83%"]


def test_without_dropout_every_sample_is_ragged_and_grows_an_arm():
    played = play("dropout", 4)
    played.says("best value here is $p = 0.3$", "some have a spike", "Ragged, and every one")
    study, angles = played.works[-1].study, np.linspace(0, 2 * np.pi, 720)
    ring = 6 * np.column_stack([np.cos(angles), np.sin(angles)])  # well outside the inner class
    plain, dropping = (
        (study.predict(list(study.design.numbers_in(cell)), ring) > 0.5).any(axis=(1, 2)).sum()
        for cell in (0, 2)
    )
    assert plain == 9 and 0 < dropping < 6
    x, _ = classes_on_grid(study.base, 6)
    classes = study.predict(list(range(27)), x.reshape(-1, 2)).reshape(3, 9, 120, 120) > 0.5
    lengths = sum(np.diff(classes, axis=axis).sum(axis=(2, 3)) for axis in (2, 3))
    assert lengths[0].mean() > 1.4 * lengths[2].mean()


def test_dropout_hurts_a_small_network_that_does_not_overfit():
    played = play("dropout", 5)
    played.says("4 hidden neurons", "$p = 0.5$", "it hurts", "no overfitting to cure")
    for each in (played, with_seed(played, 1), with_seed(played, 2)):
        dropping, plain = each.runs[-1], each.rivals[-1]
        assert dropping.problem.shape == (2, 4, 1) and loss(dropping) > 2 * loss(plain)
        assert dropping.scores.held_out.accuracy < 0.95 <= plain.scores.held_out.accuracy
