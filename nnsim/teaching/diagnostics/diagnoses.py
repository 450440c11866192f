"""Why a run is failing, in one sentence. docs/diagnoses.md says exactly when each is given."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnsim.experiment.run import Run
from nnsim.experiment.training.history import ACCURACY, HELD_OUT_LOSS, LOSS, STEP
from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import layers_of
from nnsim.teaching.diagnostics import health_metrics, remedies
from nnsim.teaching.diagnostics.data_warnings import no_line_sentence
from nnsim.teaching.diagnostics.early_stopping import lowest_recorded
from nnsim.teaching.diagnostics.remedies import Remedy
from nnsim.teaching.diagnostics.separability import (
    POOR_ERROR_RATE,
    has_linear_boundary,
    needs_more_than_a_line,
)
from nnsim.teaching.diagnostics.trend import Trend, trend_of
from nnsim.teaching.numbers import counted, percent, significant

# Neither the rate nor the neurons are blamed before this much training since the last edit.
_EVIDENCE_EPOCHS, _EVIDENCE_STEPS = 5, 64
# A regression is poor above this share of the baseline loss, which is that of predicting the mean.
_POOR_LOSS = 0.2
_SATURATED, _STILL_SATURATED = 0.9, 0.75
_RECENT_SPANS = 8
_TINY_RATE = 0.02  # as a share of a stable rate
_SLOW_FALL, _WORTHWHILE_FALL = 0.001, 0.0002  # as shares of the loss, in one step
_CYCLING_EPOCHS, _CYCLING_STEPS = 100, 20_000
# A one-layer model is meant to be linear, so it trains this long before that is called a fault.
_SETTLING_EPOCHS, _SETTLING_STEPS = 150, 20_000
# The rise of the held-out loss: as a share of its lowest value, and of the baseline loss.
_RISE_OF_LOWEST, _RISE_OF_BASELINE = 0.25, 0.1
_ENOUGH_HELD_OUT = 30  # with fewer points, a larger rise can be chance
_TRAINING_FALL = 0.05
_POINTS_PER_WEIGHT = 10
_GAP = 0.5  # by which the held-out loss exceeds the training loss
_JUST_PAST_ZERO = 0.05  # as a share of the points
_SMALL_WEIGHT = 0.1
_ENOUGH_KEPT = 4  # neurons in the narrowest layer


@dataclass(frozen=True)
class Diagnosis:
    name: str
    sentence: str
    remedy: Remedy | None


def diagnose(run: Run) -> Diagnosis | None:
    """What is wrong at the step on screen, if anything. A cause comes before its symptoms."""
    if run.scores.training is None or not run.settings.rule.takes_steps:
        return None
    if run.returned_to_best:
        return _out_of_patience(run)
    # Until the first update, the user may be typing in weights or wiring a network by hand.
    zero_start = run.settings.init == "zero" or run.settings.init_scale == 0
    if run.state.step == 0 and not (run.status == "diverged" or zero_start):
        return None
    checks = (
        _diverged,
        _no_slope,
        _symmetric_start,
        _target_on_boundary,
        _dead,
        _saturated,
        _rate_decayed,
        _tiny_rate,
        _small_start,
        _no_line,
        _overfitting,
        _heavy_dropout,
    )
    with np.errstate(all="ignore"):
        trend = trend_of(run)
        if not run.settings.rule.uses_gradient:
            return _diverged(run, trend) or _rate_decayed(run, trend) or _cycling(run, trend)
        return next(filter(None, (check(run, trend) for check in checks)), None)


def _out_of_patience(run: Run) -> Diagnosis:
    assert run.best
    sentence = (
        f"Stopped early: {counted(run.end.epoch - run.best.epoch, 'epoch')} brought no held-out "
        f"loss below {significant(run.best.loss)}, so the run returned from epoch "
        f"{run.end.epoch:,} to epoch {run.best.epoch:,}, which had it."
    )
    return Diagnosis("patience", sentence, remedies.without_patience())


def _diverged(run: Run, trend: Trend) -> Diagnosis | None:
    if run.status != "diverged":
        return None
    settings = run.settings
    scaled_up = settings.init == "random" and settings.init_scale > 1
    sentence = (
        f"Diverged after step {run.end.step:,}, the last good one: "
        f"the rate η = {significant(settings.rate_at(run.end.epoch))} overshoots"
        + f" from a start scale of {significant(settings.init_scale)}" * scaled_up
        + ", so lower it."
    )
    return Diagnosis("diverged", sentence, remedies.lower_rate(run, trend))


def _no_slope(run: Run, trend: Trend) -> Diagnosis | None:
    names = run.settings.layer_activations
    thresholds = [
        layer for layer, theta in enumerate(run.problem.activations) if theta.is_threshold
    ]
    score = run.scores.training
    if not thresholds or run.state.step == 0 or not (score and score.loss):
        return None
    last = thresholds[-1]
    if last == len(names) - 1:
        effect = "every δ is 0 and backpropagation cannot train any weight"
    else:
        layers = f"layers 1 to {last + 1}" if last else "layer 1"
        effect = f"δ is 0 in {layers}, which backpropagation cannot train"
    sentence = f"The {names[last]} activation has slope 0, so {effect}."
    return Diagnosis("no-slope", sentence, remedies.smooth_thresholds(run))


def _symmetric_start(run: Run, trend: Trend) -> Diagnosis | None:
    shape, names = run.problem.shape, run.settings.layer_activations
    start_and_now = [
        layers_of(weights, shape) for weights in (run.experiment.weights, run.state.weights)
    ]
    hidden = range(len(names) - 1)
    if run.state.step == 0 and any(theta.is_threshold for theta in run.problem.activations):
        return None  # the user is probably about to set these weights by hand
    for layer in reversed(hidden):
        silent = not run.problem.activations[layer](np.zeros(1))[0]
        if silent and not any(w[layer].any() or w[layer + 1][1:].any() for w in start_and_now):
            effect = "no weight can ever move"
            if layer < hidden[-1]:
                effect = f"layer {layer + 1} can never learn"
            elif run.settings.trains_biases:
                effect = "only the output bias ever moves"
            sentence = (
                f"The weights started at 0 and {names[layer]}(0) = 0, "
                f"so no signal goes forward, no δ comes back, and {effect}."
            )
            return Diagnosis("zero-start", sentence, remedies.random_start())
    for layer in hidden:
        neurons = shape[layer + 1]
        if neurons > 1 and all(
            _rows_are_equal(w[layer].T) and _rows_are_equal(w[layer + 1][1:]) for w in start_and_now
        ):
            start = "with the same weights" if run.experiment.weights.any() else "at 0"
            sentence = (
                f"The {neurons} neurons of layer {layer + 1} all started {start}, "
                "so they get the same updates and act as one neuron."
            )
            return Diagnosis("identical-neurons", sentence, remedies.random_start())
    return None


def _rows_are_equal(rows: Floats) -> bool:
    # Rounding in the matrix products can make identical neurons differ in their last digits.
    return bool(np.abs(rows - rows[0]).max() <= 1e-6 * np.abs(rows).max())


def _target_on_boundary(run: Run, trend: Trend) -> Diagnosis | None:
    problem, theta = run.problem, run.problem.activations[-1]
    if len(run.points.columns.classes) != 2 or theta(np.zeros(1))[0] != theta.low:
        return None
    if not _has_evidence(trend) or _cutoff_s(run) > 0:
        return None
    state = run.checkpoints.at_or_before(int(trend.ends[-1]))
    share = health_metrics.share_just_past_zero(problem, state.weights)
    if share < _JUST_PAST_ZERO:
        return None
    sentence = (
        f"A {theta.name} output learns h = 0 for the low class, and that is the boundary s = 0 "
        f"itself: {percent(share)} of the points lie just past it, and count as wrong."
    )
    return Diagnosis("target-on-boundary", sentence, remedies.usual_output())


def _dead(run: Run, trend: Trend) -> Diagnosis | None:
    problem = run.problem
    if not any(theta.can_die for theta in problem.activations) or not _fits_poorly(run, trend):
        return None
    outputs = health_metrics.layer_outputs(problem, run.state.weights)
    for layer, (_, recent) in enumerate(_recent_medians(run, trend, health_metrics.dead_count)):
        neurons, name = problem.shape[layer + 1], problem.activations[layer].name
        now = health_metrics.dead_count(problem, layer, outputs[layer])
        if 3 * recent >= 2 * neurons and 2 * now >= neurons:
            subject = f"{now} of the {neurons} {name} neurons in layer {layer + 1}"
            if now == neurons:
                subject = f"{'Every' if now > 1 else 'The'} {name} neuron in layer {layer + 1}"
            sentence = (
                f"{subject} {'are' if 1 < now < neurons else 'is'} dead: "
                "s ≤ 0 on the training points, where the slope is 0 and nothing is learned."
            )
            return Diagnosis("dead-neurons", sentence, remedies.revive_dead_neurons(run, layer))
    return None


def _saturated(run: Run, trend: Trend) -> Diagnosis | None:
    names = run.settings.layer_activations
    if not any(theta.saturates for theta in run.problem.activations) or not _fits_poorly(
        run, trend
    ):
        return None
    if not health_metrics.reaches_targets(run.problem):
        return None  # saturating is then the closest that the output can come
    for layer, (peak, share) in enumerate(
        _recent_medians(run, trend, health_metrics.saturated_share)
    ):
        if peak >= _SATURATED and share >= _STILL_SATURATED:
            if _needs_nonlinear_boundary(run):
                return _no_line_diagnosis(run)  # it saturates on the points that it cannot fit
            subject = f"Layer {layer + 1} is saturated: {percent(share)} of its outputs lie"
            if layer == len(names) - 1:
                subject = f"The output is saturated: {percent(share)} of the error lies"
            sentence = f"{subject} on the flat ends of {names[layer]}, where δ is nearly 0."
            return Diagnosis("saturated", sentence, remedies.avoid_saturation(run))
    return None


def _recent_medians(
    run: Run, trend: Trend, measure: Callable[[Problem, int, Floats], float]
) -> list[tuple[float, float]]:
    """For each layer, the measure's median over three spans: its recent peak, and its latest.

    It is taken at the checkpoints where spans ended. The weights on screen would make a borderline
    run flicker, so they only stand in when there is no checkpoint since the last edit.
    """
    states = [run.checkpoints.at_or_before(int(end)) for end in trend.ends[-_RECENT_SPANS:]]
    states = [state for state in states if state.step > trend.since] or [run.state]
    by_state = {
        state: [
            measure(run.problem, layer, x)
            for layer, x in enumerate(health_metrics.layer_outputs(run.problem, state.weights))
        ]
        for state in set(states)
    }
    values = np.array([by_state[state] for state in [states[0]] * (3 - len(states)) + states])
    medians = np.sort([values[:-2], values[1:-1], values[2:]], axis=0)[1]
    return list(zip(medians.max(axis=0).tolist(), medians[-1].tolist(), strict=True))


def _cutoff_s(run: Run) -> float:
    return run.problem.cutoff.s if run.problem.cutoff else 0.0


def _has_evidence(trend: Trend) -> bool:
    return len(trend.spans) >= _EVIDENCE_EPOCHS and trend.ends[-1] - trend.since >= _EVIDENCE_STEPS


def _has_settled(run: Run, trend: Trend) -> bool:
    steps = run.state.step - trend.since
    return steps >= min(_SETTLING_EPOCHS * run.problem.steps_per_epoch, _SETTLING_STEPS)


def _fits_poorly(run: Run, trend: Trend) -> bool:
    if not _has_evidence(trend):
        return False
    if run.points.task == "classification":
        if _cutoff_s(run):  # the mistakes that a moved cutoff adds are not the model's
            weights = run.checkpoints.at_or_before(int(trend.ends[-1])).weights
            return health_metrics.error_rate(run.problem, weights) > POOR_ERROR_RATE
        return bool(1 - trend.spans[-1, ACCURACY] > POOR_ERROR_RATE)
    return bool(trend.spans[-1, LOSS] > _POOR_LOSS * health_metrics.baseline_loss(run.problem) > 0)


def _rate_decayed(run: Run, trend: Trend) -> Diagnosis | None:
    settings = run.settings
    if settings.schedule == "constant" or run.state.step == trend.since:
        return None
    # The last whole epoch's, so that a schedule that ends with the training is not blamed.
    rate = settings.rate_at(max(0, run.state.epoch - 1))
    negligible = rate <= _TINY_RATE * min(settings.learning_rate, run.problem.optimizer.usual_rate)
    if rate > 0 and not (negligible and _fits_poorly(run, trend)):
        return None
    effect = "before the points were fitted" if rate else "so the weights no longer move"
    sentence = (
        f"The {settings.schedule} schedule has lowered η to {significant(rate, 2)}, {effect}."
    )
    label = f"Go on with η = {significant(settings.learning_rate)}"
    return Diagnosis("rate-decayed", sentence, remedies.without("schedule", label))


def _small_start(run: Run, trend: Trend) -> Diagnosis | None:
    settings = run.settings
    small = settings.init == "random" and settings.init_scale <= _SMALL_WEIGHT and settings.hidden
    if not (small and _fits_poorly(run, trend)):
        return None
    if np.abs(layers_of(run.state.weights, run.problem.shape)[-1][1:]).max() > _SMALL_WEIGHT:
        return None
    sentence = (
        f"The weights started at {significant(settings.init_scale)} times their usual size and are "
        "still tiny, so little signal goes forward and little δ comes back."
    )
    return Diagnosis("small-start", sentence, remedies.usual_start_scale())


def _heavy_dropout(run: Run, trend: Trend) -> Diagnosis | None:
    settings = run.settings
    if not (settings.drops_neurons and _has_settled(run, trend) and _fits_poorly(run, trend)):
        return None
    neurons = min(settings.hidden)
    if (left := neurons * (1 - settings.dropout)) >= _ENOUGH_KEPT:
        return None
    sentence = (
        f"The fit is poor even with no neuron dropped, and dropout p = "
        f"{significant(settings.dropout)} trains on average only {significant(left, 2)} of layer "
        f"{settings.hidden.index(neurons) + 1}'s {neurons}, which may be too few."
    )
    return Diagnosis("heavy-dropout", sentence, remedies.without("dropout", "Turn dropout off"))


def _tiny_rate(run: Run, trend: Trend) -> Diagnosis | None:
    rate = run.settings.learning_rate
    if rate > _TINY_RATE * run.problem.optimizer.usual_rate or not _fits_poorly(run, trend):
        return None
    first, last = trend.rows[0], trend.spans[-1]
    steps, fall = last[STEP] - first[STEP], 1 - last[LOSS] / first[LOSS]
    stable = health_metrics.stable_rate(
        run.problem, run.checkpoints.at_or_before(trend.since).weights
    )
    if rate > _TINY_RATE * stable or not fall < _SLOW_FALL * steps:
        return None
    # At a minimum even the stable rate would gain little, so the rate is not at fault. That test is
    # skipped for a rate so small that rounding swallows its updates.
    if rate > 1e-10 * stable and fall * stable / rate < _WORTHWHILE_FALL * steps:
        return None
    effect = f"lowered the loss by only {significant(100 * fall, 2)}%"
    sentence = (
        f"The rate η = {significant(rate)} is too small to matter: "
        f"{counted(int(steps), 'step')} {effect if fall > 1e-12 else 'left the loss as it was'}."
    )
    return Diagnosis("tiny-rate", sentence, remedies.raise_rate(stable))


def _no_line(run: Run, trend: Trend) -> Diagnosis | None:
    if not ((_has_settled(run, trend) or run.settings.hidden) and _fits_poorly(run, trend)):
        return None
    # Every span must be poor, or else a borderline fit would make this diagnosis flicker.
    always_poor = 1 - trend.spans[:, ACCURACY].max() > POOR_ERROR_RATE
    return _no_line_diagnosis(run) if always_poor and _needs_nonlinear_boundary(run) else None


def _needs_nonlinear_boundary(run: Run) -> bool:
    return has_linear_boundary(run.problem) and needs_more_than_a_line(run.problem)


def _no_line_diagnosis(run: Run) -> Diagnosis:
    limit = "one neuron draws only a line"
    if run.settings.hidden:
        limit = "identity layers add up to just one line"
    elif run.problem.shape[-1] > 1 or run.settings.is_linear:
        limit = "this model draws only lines"
    sentence = f"{no_line_sentence(run.problem)}, and {limit}: some points will stay wrong."
    return Diagnosis("no-line", sentence, remedies.add_nonlinear_layers(run))


def _overfitting(run: Run, trend: Trend) -> Diagnosis | None:
    # The first steps do not count: untrained weights can suit a few held-out points by luck.
    start = int(np.searchsorted(trend.ends, _EVIDENCE_STEPS))
    if run.scores.held_out is None or len(trend.spans) < start + _EVIDENCE_EPOCHS:
        return None
    few_weights = run.problem.training_count >= _POINTS_PER_WEIGHT * run.problem.parameter_count
    if few_weights and not run.settings.hidden:
        return None  # it cannot follow the noise, so the held-out points were lucky earlier
    held, training = trend.spans[:, HELD_OUT_LOSS], trend.spans[:, LOSS]
    noise = math.sqrt(max(1, _ENOUGH_HELD_OUT / run.scores.held_out.count))
    baseline = health_metrics.baseline_loss(run.problem)
    least_rise = noise * _RISE_OF_BASELINE * baseline
    best, rising = start, False
    for span in range(start + 2, len(held)):
        best = start + int(held[start : span + 1].argmin())
        # Hysteresis: it begins after three spans of a full rise, and ends once half of it is gone.
        needed = max(_RISE_OF_LOWEST * held[best], least_rise)
        recent = slice(span if rising else span - 2, span + 1)
        hysteresis = 0.5 if rising else 1.0
        rising = bool(
            held[recent].min() - held[best] > hysteresis * needed
            and training[recent].max() < (1 - hysteresis * _TRAINING_FALL) * training[best]
            and (held[recent] > (1 + hysteresis * _GAP) * training[recent]).all()
        )
    # A model that has not fitted half of its training data is not fitting it too well.
    if not rising or training[start:].min() > baseline / 2:
        return None
    lowest = lowest_recorded(run)
    sentence = (
        f"Overfitting: since step {lowest.step:,} the held-out loss has risen from "
        f"{significant(lowest.loss, 2)} to about {significant(held[-1], 2)}, "
        "while the training loss fell."
    )
    return Diagnosis("overfitting", sentence, remedies.stop_early(lowest))


def _cycling(run: Run, trend: Trend) -> Diagnosis | None:
    pocket, steps = run.state.pocket, run.state.step - trend.since
    epochs = steps // run.problem.steps_per_epoch
    long = epochs >= _CYCLING_EPOCHS or (epochs >= _EVIDENCE_EPOCHS and steps >= _CYCLING_STEPS)
    if not (long and pocket and pocket.fewest_wrong):
        return None
    straight = run.problem.shape == (2, 1) and len(run.points.columns.inputs) == 2
    boundary = "line" if straight and not run.settings.terms else "boundary it can draw"
    hedge = "" if needs_more_than_a_line(run.problem) else "probably "
    sentence = (
        f"The perceptron keeps cycling, with {counted(pocket.fewest_wrong, 'point')} wrong at "
        f"best: {hedge}no {boundary} separates the classes."
    )
    return Diagnosis("cycling", sentence, remedies.use_pocket_weights())
