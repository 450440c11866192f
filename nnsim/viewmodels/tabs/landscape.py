"""The loss over two weights, with the others held where they are."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nnsim.experiment.playback import recent_states
from nnsim.experiment.run import Run
from nnsim.experiment.training.problem import Problem, Sample
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import layers_of, non_bias_mask
from nnsim.teaching.names import weight_name
from nnsim.viewmodels.canvas.curve_parts import has_exact_optimum
from nnsim.viewmodels.canvas.model_grid import zero_lines
from nnsim.viewmodels.canvas.plane import Span
from nnsim.viewmodels.canvas.straight_line import is_fitted_line
from nnsim.viewmodels.loss.series import round_up

Pair = tuple[int, int]
"""Two places in the flat vector of weights."""

_BUDGET = 6_000_000
"""About how many neuron values one picture may cost."""
_MAX_NAMED = 400


@dataclass(frozen=True, eq=False)
class Landscape:
    pair: Pair
    us: Floats
    vs: Floats
    loss: Floats
    """By row from the bottom, then column. It includes the penalties."""
    path: Floats
    """Where training has been, as rows (u, v)."""
    best: Floats | None
    points: int
    """How many of the training points it was measured on."""

    @property
    def spans(self) -> tuple[Span, Span]:
        return (self.us[0], self.us[-1]), (self.vs[0], self.vs[-1])

    def heights(self) -> Floats:
        """From 0 at the lowest loss to 1 at the highest, stretched so that the valley shows."""
        rise = self.loss - self.loss.min()
        floor = max(float(rise.max()), 1e-300) / 150
        heights: Floats = np.log1p(rise / floor) / np.log(151)
        return heights

    def contours(self) -> list[Floats]:
        heights, levels = self.heights(), np.linspace(0.08, 0.92, 8)
        return [line for level in levels for line in zero_lines(self.us, self.vs, heights - level)]


def weight_names(run: Run) -> dict[int, str]:
    """The weights that can go on an axis, by their place in the flat vector."""
    if is_fitted_line(run):
        return {0: "b", 1: "a"}
    names = {}
    places = layers_of(np.arange(len(run.state.weights), dtype=np.float64), run.problem.shape)
    for layer, w in enumerate(places):
        first = int(run.settings.no_bias)
        for (i, j), place in np.ndenumerate(w[first : first + 20, :20]):
            name = weight_name((layer, i + first, j))
            names[int(place)] = name if len(places) > 1 or w.shape[1] > 1 else name[:-4]
    return dict(list(names.items())[:_MAX_NAMED])


def default_pair(run: Run) -> Pair:
    """a and b for a line; else the first neuron's weights from the first two terms."""
    terms, neurons = run.problem.shape[:2]
    places = list(weight_names(run))
    if terms >= 2:
        return neurons, 2 * neurons
    return (neurons, 0) if terms and 0 in places else (places[0], places[1])


def compute_landscape(run: Run, pair: Pair, spans: tuple[Span, Span] | None = None) -> Landscape:
    """`spans` are kept if everything of interest lies within them."""
    problem, weights = run.problem, run.state.weights
    cost = sum(problem.shape[1:]) + len(weights) // 12 + 2
    side = 64 if cost < 8 else 32 if cost < 300 else 16
    stride = max(1, -(-len(problem.training) * side**2 * cost // _BUDGET))
    sample = problem.training.take(slice(None, None, stride))
    path = np.array([state.weights[list(pair)] for state in recent_states(run)])
    best = _minimum(run, pair) if has_exact_optimum(run) else None
    of_interest = path if best is None else np.vstack([path, best])
    u, v = (_span(of_interest[:, n], spans[n] if spans else None) for n in range(2))
    us, vs = np.linspace(*u, side), np.linspace(*v, side)
    rows = []
    for height in vs:
        weight_rows = np.tile(weights, (side, 1))
        weight_rows[:, pair[0]], weight_rows[:, pair[1]] = us, height
        rows.append(losses(problem, weight_rows, sample))
    loss = np.nan_to_num(np.array(rows), nan=1e300, posinf=1e300)
    return Landscape(pair, us, vs, loss, path, best, len(sample))


def losses(problem: Problem, weight_rows: Floats, sample: Sample) -> Floats:
    """What training minimizes, for each row of weights."""
    x, stop, settings = sample.x[None, :, 1:], 0, problem.settings
    with np.errstate(all="ignore"):
        for layer, (inputs, neurons) in enumerate(pairwise(problem.shape)):
            start, stop = stop, stop + (inputs + 1) * neurons
            w = weight_rows[:, start:stop].reshape(len(weight_rows), inputs + 1, neurons)
            s = w[:, :1] + x @ w[:, 1:]
            x = problem.activations[layer](s)
        y = np.tile(sample.y, (len(weight_rows), 1))
        errors = problem.loss.errors(problem.activations[-1], s.reshape(y.shape), y)
        total: Floats = errors.reshape(len(weight_rows), -1).mean(axis=1)
        if settings.rule.minimizes_loss:
            links = weight_rows * non_bias_mask(problem.shape)
            total += settings.l2 * (links**2).sum(axis=1) + settings.l1 * np.abs(links).sum(axis=1)
    return total


def _minimum(run: Run, pair: Pair) -> Floats:
    """The exact minimum, by least squares, since the loss is quadratic in the two weights."""
    problem, weights, outputs = run.problem, run.state.weights, run.problem.shape[-1]
    x, rest = problem.training.x, weights.copy()
    rest[list(pair)] = 0
    residuals = problem.training.y - x @ rest.reshape(-1, outputs)
    columns = [np.outer(x[:, n // outputs], np.eye(outputs)[n % outputs]).ravel() for n in pair]
    assert problem.loss.is_squared
    ridge = len(x) * problem.settings.l2 / problem.loss.factor
    penalty = np.diag([np.sqrt(ridge) * (n >= outputs) for n in pair])
    design = np.vstack([np.column_stack(columns), penalty])
    return np.array(np.linalg.lstsq(design, np.append(residuals, [0, 0]))[0], dtype=np.float64)


def _span(values: Floats, kept: Span | None) -> Span:
    low, high = float(values.min()), float(values.max())
    if kept and kept[0] <= low and high <= kept[1]:
        return kept
    half = round_up(max(0.8 * (high - low), 0.75 * max(abs(low), abs(high)), 2.0))
    middle = round((low + high) / half * 2) * half / 4
    return middle - half, middle + half
