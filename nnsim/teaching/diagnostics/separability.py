"""Whether a line can separate the classes. A line is any weighted sum of the terms, plus a bias.

Write each point as z = ±(1, φ(x)), with the sign of its class. A line w separates the points if
w·z > 0 for all of them. If some mixture of the z, with coefficients λ ≥ 0, adds up to 0, then the
same mixture of the w·z is 0 as well, so they cannot all be positive. Such a λ is a proof that no
line exists, and by Gordan's theorem there is always either a line or such a proof.
"""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from nnsim.experiment.training.problem import Problem
from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.network import predicted_classes
from nnsim.learning.terms import evaluate

POOR_ERROR_RATE = 0.1
"""A fit with more than this share of its points on the wrong side is poor."""

# These bound the time. If no line separates a sample of the points, none separates them all.
_MAX_POINTS, _MAX_TERMS, _MAX_PAIRS = 512, 64, 3
_ROUNDING = 1e-12
_ENOUGH_POINTS, _FAIR_ERROR_RATE = 30, 0.25
_CACHE = WeakKeyDictionary[Problem, bool]()


def has_linear_boundary(problem: Problem) -> bool:
    """Whether the model's boundaries are lines. The output activation does not bend them."""
    linear = all(theta.is_identity for theta in problem.activations[:-1])
    return problem.points.task == "classification" and linear


def needs_more_than_a_line(problem: Problem) -> bool:
    """Whether it is proved that no line separates the training points, and that this matters.

    If even the least-squares line gets nearly all of them right, a poor fit has another cause. And
    where the classes merely overlap, a single layer is as sound a model as any.
    """
    if problem not in _CACHE:
        _CACHE[problem] = len(problem.terms) <= _MAX_TERMS and _needs_more_than_a_line(problem)
    return _CACHE[problem]


def _needs_more_than_a_line(problem: Problem) -> bool:
    points, rows = problem.points, np.flatnonzero(~problem.points.held_out)
    if len(rows) > _MAX_POINTS:
        rows = np.random.default_rng(0).choice(rows, _MAX_POINTS, replace=False)
    labels, classes = points.labels[rows], len(points.columns.classes)
    if len(set(labels.tolist())) < 2:
        return False
    terms = evaluate(problem.terms, points.x[rows])
    # With several classes, each pair has a line between them. The most confused are tried.
    confused = np.zeros((classes, classes))
    np.add.at(confused, (labels, _least_squares_predictions(_with_bias(terms), labels)), 1)
    confused = np.triu(confused + confused.T, 1)
    for pair in np.argsort(-confused, axis=None)[:_MAX_PAIRS]:
        one, other = divmod(int(pair), classes)
        both = (labels == one) | (labels == other)
        if confused[one, other] and _pair_needs_more(problem, terms[both], labels[both]):
            return True
    return False


def _pair_needs_more(problem: Problem, terms: Floats, labels: Ints) -> bool:
    x = _with_bias(terms)
    wrong = float(np.mean(_least_squares_predictions(x, labels) != labels))
    if wrong <= POOR_ERROR_RATE / 2:
        return False
    if not problem.settings.hidden and _merely_overlap(x, labels, wrong):
        return False
    return inseparable(terms, labels == labels[0])


def _least_squares_predictions(x: Floats, labels: Ints) -> Ints:
    one_hot = np.eye(max(2, labels.max() + 1))[labels]
    return predicted_classes(x @ np.linalg.lstsq(x, one_hot)[0])


def _merely_overlap(x: Floats, labels: Ints, wrong_by_line: float) -> bool:
    """Whether a line does fairly well, and a nearest-neighbor classifier does little better."""
    if len(x) < _ENOUGH_POINTS or wrong_by_line >= _FAIR_ERROR_RATE:
        return False
    squares = (x * x).sum(axis=1)
    distances = squares[:, None] + squares - 2 * x @ x.T
    np.fill_diagonal(distances, np.inf)
    return bool(np.mean(labels[distances.argmin(axis=1)] != labels) > wrong_by_line / 2)


def inseparable(terms: Floats, positive: NDArray[np.bool_]) -> bool:
    """True only with a proof. Classes that a change in the 12th digit would join count as one."""
    z = _with_bias(terms) * np.where(positive, 1.0, -1.0)[:, None]
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    # The coefficients must mix z to 0, and add up to 1.
    coefficients = _nonnegative_least_squares(
        np.vstack([z.T, np.ones(len(z))]), np.eye(z.shape[1] + 1)[-1]
    )
    coefficients[coefficients < _ROUNDING] = 0
    return bool(
        coefficients.any()
        and (np.abs(coefficients @ z) <= _ROUNDING * (coefficients @ np.abs(z))).all()
    )


def _with_bias(terms: Floats) -> Floats:
    """Moving and stretching the terms keeps lines lines, and makes the arithmetic well behaved."""
    centered = terms - np.median(terms, axis=0)
    size = np.abs(centered).max(axis=0)
    return np.column_stack([np.ones(len(terms)), centered / np.where(size > 0, size, 1)])


def _nonnegative_least_squares(a: Floats, b: Floats) -> Floats:
    """The λ ≥ 0 that brings a·λ closest to b, by Lawson and Hanson's active-set method."""
    coefficients, used = np.zeros(a.shape[1]), np.zeros(a.shape[1], dtype=bool)
    for _ in range(5 * len(a) + 10):
        gains = np.where(used, 0.0, a.T @ (b - a @ coefficients))
        if gains.max() <= 1e-14:
            break
        used[gains.argmax()] = True
        while used.any():
            wanted = np.zeros_like(coefficients)
            wanted[used] = np.linalg.lstsq(a[:, used], b)[0]
            if not (negative := np.flatnonzero(wanted < 0)).size:
                coefficients = wanted
                break
            # Go towards the wanted values until the first reaches 0, and drop that point.
            reach = coefficients[negative] / (coefficients[negative] - wanted[negative])
            coefficients = np.maximum(0.0, coefficients + reach.min() * (wanted - coefficients))
            dropped = negative[reach.argmin()]
            coefficients[dropped], used[dropped] = 0.0, False
    return coefficients
