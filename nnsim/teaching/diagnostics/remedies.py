"""What one click can do about a failure. Making a remedy is cheap; applying it may not be."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nnsim.experiment import changes
from nnsim.experiment.config.presets import adapt, resolve
from nnsim.experiment.playback import seek
from nnsim.experiment.run import Run
from nnsim.experiment.training.history import LOSS, STEP
from nnsim.learning.activations import ACTIVATIONS
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import random_weights
from nnsim.teaching.diagnostics.early_stopping import LowestLoss, rewound_to_best
from nnsim.teaching.diagnostics.health_metrics import round_rate, sample_of, stable_rate
from nnsim.teaching.diagnostics.trend import Trend
from nnsim.teaching.numbers import significant

# The defaults are made for terms within about ±5.
_LARGE_TERM = 15.0
_EXPLOSION_FACTOR = 100
_LARGE_START_SCALE = 3.0
_KEPT_FOR_A_NETWORK = ("degree", "terms", "scale", "seed")


@dataclass(frozen=True)
class Remedy:
    label: str
    """A few words for a button."""
    apply: Callable[[Run], Run]


def lower_rate(run: Run, trend: Trend) -> Remedy:
    step = _healthy_step(run, trend)
    if _weights_exploded(run, run.checkpoints.at_or_before(step).weights):
        step = 0
    if run.settings.init == "random" and run.settings.init_scale > _LARGE_START_SCALE:
        rate = min(_rate_for_restart(run, {}), run.settings.learning_rate)
        restart = partial(changes.restart_with, init_scale=None, learning_rate=rate)
        return Remedy(f"Restart with scale 1, η = {significant(rate)}", restart)
    weights = run.checkpoints.at_or_before(step).weights
    rate = min(stable_rate(run.problem, weights), round_rate(run.settings.learning_rate / 3))

    def apply(run: Run) -> Run:
        earlier = seek(run, step)
        if step == 0 or _weights_exploded(run, earlier.state.weights):
            return changes.restart_with(run, learning_rate=rate)
        return changes.change_settings(earlier, learning_rate=rate)

    return Remedy(f"Rewind and use η = {significant(rate)}", apply)


def _weights_exploded(run: Run, weights: Floats) -> bool:
    """With a bounded output, the weights can explode while the loss still looks normal."""
    return bool(
        np.abs(weights).max() > _EXPLOSION_FACTOR * max(1, np.abs(run.experiment.weights).max())
    )


def _healthy_step(run: Run, trend: Trend) -> int:
    """A step from before the divergence began. It is the last edit's or later, or else 0.

    Going back to either keeps every edit to the points and settings.
    """
    if len(trend.rows) == 0:
        return 0
    rows, best = run.history.rows, trend.rows[trend.rows[:, LOSS].argmin()]
    # A slightly lower loss can be a lucky moment of weights that are already too large.
    if best[LOSS] < min(trend.rows[0, LOSS], rows[0, LOSS]) / 2:
        return int(best[STEP])
    before_edit = rows[min(len(rows) - 1, int(np.searchsorted(rows[:, STEP], trend.since)))]
    return trend.since if before_edit[LOSS] <= rows[0, LOSS] else 0


def raise_rate(rate: float) -> Remedy:
    change = partial(changes.change_settings, learning_rate=rate)
    return Remedy(f"Use η = {significant(rate)}", change)


def random_start() -> Remedy:
    def apply(run: Run) -> Run:
        if run.end_problem.settings.init_scale == 0:
            run = changes.restart_with(run, init_scale=None)
        return changes.draw_new_weights(run)

    return Remedy("Start from random weights", apply)


def usual_start_scale() -> Remedy:
    return Remedy("Restart with scale 1", partial(changes.restart_with, init_scale=None))


def usual_output() -> Remedy:
    restart = partial(changes.restart_with, output_activation=None)
    return Remedy("Restart with the usual output", restart)


def without(setting: str, label: str) -> Remedy:
    """Goes on from here with a live setting back at its default."""
    return Remedy(label, lambda run: changes.change_settings(run, **{setting: None}))


def without_patience() -> Remedy:
    def apply(run: Run) -> Run:
        # Patience may have been turned on after this step. Dropping what follows undoes that too.
        return changes.change_settings(changes.with_later_points(run).cut_short(), patience=None)

    return Remedy("Go on without patience", apply)


def smooth_thresholds(run: Run) -> Remedy:
    settings = run.settings
    # Weights wired by hand rely on outputs of 0 and 1. From a random start, layers of tanh learn
    # far sooner than layers of sigmoids.
    fresh = settings.hidden and settings.init != "given"
    swap = {
        name: "tanh" if fresh else theta.substitute
        for name, theta in ACTIVATIONS.items()
        if theta.is_threshold
    }
    smooth: dict[str, object] = {}
    if set(swap) & set(settings.activation):
        smooth["activation"] = tuple(swap.get(name, name) for name in settings.activation)
    if settings.output_activation in swap:
        smooth["output_activation"] = swap[settings.output_activation]
    names = [swap[name] for name in settings.layer_activations if name in swap]
    label = "Restart with " + " and ".join(dict.fromkeys(names))
    return Remedy(label, partial(changes.restart_with, **smooth))


def avoid_saturation(run: Run) -> Remedy:
    """Restarts without any of the things that drive s far from 0, and names the likeliest."""
    settings = run.settings
    fixes: list[tuple[str, dict[str, object]]] = []
    if settings.scale == "none" and np.abs(sample_of(run.problem).x).max() > _LARGE_TERM:
        fixes.append(("scaled inputs", {"scale": "standard", "init": "random"}))
    if any(theta.steepness > 1 for theta in run.problem.activations):
        fixes.append(("steepness k = 1", {"steepness": 1.0}))
    if settings.init == "random" and settings.init_scale > 1:
        fixes.append(("start scale 1", {"init_scale": 1.0}))
    if settings.init == "given":
        fixes.append(("small random weights", {"init": "random"}))
    changed = {name: value for _, fix in fixes for name, value in fix.items()}
    rate = _rate_for_restart(run, changed)
    if settings.learning_rate > 3 * rate:
        fixes.append((f"η = {significant(rate)}", {}))
        changed["learning_rate"] = rate
    if not fixes:
        return Remedy("Draw new weights", changes.draw_new_weights)
    return Remedy(f"Restart with {fixes[0][0]}", partial(changes.restart_with, **changed))


def revive_dead_neurons(run: Run, layer: int) -> Remedy:
    settings = run.settings
    changed: dict[str, object] = {"init": "random", "init_scale": None}
    swap = {name: theta.substitute for name, theta in ACTIVATIONS.items() if theta.can_die}
    if set(swap) & set(settings.activation):
        changed["activation"] = tuple(swap.get(name, name) for name in settings.activation)
    label = f"Restart with {run.problem.activations[layer].substitute}"
    if layer == len(settings.hidden):
        changed["output_activation"], label = None, "Restart with the usual output"
    # Leaky neurons cannot die, so a rate that killed these would make those diverge.
    rate = _rate_for_restart(run, {})
    if settings.learning_rate > 3 * rate:
        changed["learning_rate"], label = rate, f"{label}, η = {significant(rate)}"
    return Remedy(label, partial(changes.restart_with, **changed))


def _rate_for_restart(run: Run, changed: dict[str, object]) -> float:
    """A stable rate for a random start with these settings changed."""
    problem, settings = run.problem, run.settings
    if changed:
        # A few points stand in for all, since rescaling them all could take long.
        few = problem.points.only(problem.points.among(sample_of(problem).ids.tolist()))
        problem = replace(problem, points=few, settings=adapt(settings, few, **changed))
        problem = replace(problem, scaling=problem.fitted_scaling())
    weights = random_weights(problem.shape, settings.layer_activations, settings.seed)
    return stable_rate(problem, weights)


def use_pocket_weights() -> Remedy:
    return Remedy("Take the best weights so far", _with_pocket_weights)


def _with_pocket_weights(run: Run) -> Run:
    # If the weights are the best already, they are set anyway: an edit clears the diagnosis.
    pocket = run.state.pocket
    return changes.set_weights(run, pocket.best_weights) if pocket else run


def add_nonlinear_layers(run: Run) -> Remedy:
    """Gives a model that draws only lines the hidden layers that can bend them."""
    if run.settings.hidden:
        tanh = partial(changes.restart_with, activation="tanh", init="random")
        return Remedy("Restart with tanh", tanh)

    def apply(run: Run) -> Run:
        # What was chosen for a single layer, such as a zero start, need not suit a network.
        old = run.end_problem.settings
        kept = {name: v for name, v in old.choices().items() if name in _KEPT_FOR_A_NETWORK}
        return changes.restart(
            run, settings=resolve(kept | {"model": "mlp"}, run.end_problem.points)
        )

    return Remedy("Restart with hidden layers", apply)


def stop_early(lowest: LowestLoss) -> Remedy:
    label = f"Rewind to step {lowest.step:,}" if lowest.certain else "Rewind to the best step"
    return Remedy(label, rewound_to_best)
