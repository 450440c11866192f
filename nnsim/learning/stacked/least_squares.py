"""Many small least-squares fits at once, by the method of exact/least_squares.py.

Arrays are a[run, point, term], y[run, point, output] and w[run, term, output].
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nnsim.learning.arrays import Floats, Ints
from nnsim.learning.exact.double_double import sum_rows, two_product, two_sum

_EPSILON = float(np.finfo(np.float64).eps)
_MAX_REFINEMENTS = 8
_SURELY_FULL_RANK = 1e10  # a condition number, below which the rank needs no SVD
# A fit is refined if the bound on its relative error passes this. The error itself is far smaller.
_TOLERANCE = 1e-9


def stacked_least_squares(
    a: Floats, y: Floats, ridge: Floats, a_low: Callable[[Ints], Floats], to_last_digit: bool
) -> Floats:
    """In each run, minimizes Σ (a·w − y)² + Σᵢ ridgeᵢ wᵢ². Of equal fits it gives the smallest.

    The runs must penalize the same terms. `a_low` gives what rounding took from the entries of `a`
    in some of the runs, and is asked only about those that are refined: the ill-conditioned ones,
    or all of them with `to_last_digit`.
    """
    runs, points, terms = a.shape
    w = np.zeros((runs, terms, y.shape[2]))
    if a.size == 0:
        return w
    if ridge.any():
        extra = (np.sqrt(ridge)[:, None, :] * np.eye(terms))[:, ridge[0] > 0]
        a = np.concatenate([a, extra], axis=1)
        y = np.concatenate([y, np.zeros((runs, extra.shape[1], y.shape[2]))], axis=1)
    sizes = np.ldexp(1.0, np.frexp(np.abs(a).max(axis=1, keepdims=True))[1].clip(min=-500))
    a = a / sizes
    q, r = np.linalg.qr(a)
    inside, condition = q.mT @ y, _condition_bounds(r)
    ranks, doubtful = np.full(runs, terms), ~(condition < _SURELY_FULL_RANK)
    if doubtful.any():
        singular = np.linalg.svd(r[doubtful], compute_uv=False)
        negligible = singular[:, :1] * 2 * _EPSILON * np.sqrt(max(a.shape[1:]))
        ranks[doubtful] = np.count_nonzero(singular > negligible, axis=1)

    full = ranks == terms
    if full.any():
        w[full] = np.linalg.solve(r[full], inside[full])
    # QR errs by at most about ε κ (|w| + κ |residual| / |a|), where κ is the condition number.
    size, miss = np.linalg.norm(w, axis=1), np.linalg.norm(y - a @ w, axis=1)
    kappa = np.where(doubtful, _SURELY_FULL_RANK, condition)[:, None]
    error = _EPSILON * kappa * (size + kappa * miss / (_norms(r)[:, None] + _EPSILON))
    hard = np.flatnonzero(full & (to_last_digit | (error > _TOLERANCE * size).any(axis=1)))
    if len(hard):
        low = np.zeros_like(a[hard])
        low[:, :points] = a_low(hard) / sizes[hard]
        for j in range(y.shape[2]):
            w[hard, :, j] = _refined(a[hard], low, q[hard], r[hard], y[hard, :, j], w[hard, :, j])
    w /= sizes.mT
    for rank in np.unique(ranks[~full]).tolist():
        these = ranks == rank
        w[these] = _minimum_norm(r[these], inside[these], sizes[these].mT, rank)
    return w


def _condition_bounds(r: Floats) -> Floats:
    """|r| |r⁻¹|, which is at least each triangle's condition number and far quicker to find."""
    bounds = np.full(len(r), np.inf)
    if r.shape[1] == r.shape[2]:
        regular = (np.abs(np.diagonal(r, axis1=1, axis2=2)) > _EPSILON).all(axis=1)
        bounds[regular] = _norms(r[regular]) * _norms(np.linalg.inv(r[regular]))
    return bounds


def _norms(matrices: NDArray[np.floating]) -> Floats:
    norms: Floats = np.linalg.norm(matrices, axis=(1, 2))
    return norms


def _refined(a: Floats, a_low: Floats, q: Floats, r: Floats, y: Floats, w: Floats) -> Floats:
    """Corrects the weights and the residuals together, until each run's correction is rounding."""
    result, left = w.copy(), np.arange(len(w))
    residual = y - _times(a, w)
    for _ in range(_MAX_REFINEMENTS):
        unexplained, slope = _system_residuals(a, a_low, w, residual, y)
        inside = _times(q.mT, unexplained) + _solved(r.mT, slope)
        correction = _solved(r, inside)
        w, residual = w + correction, residual + unexplained - _times(q, inside)
        result[left] = w
        more = np.abs(correction).max(axis=1) > 16 * _EPSILON * np.abs(w).max(axis=1)
        if not more.any():
            break
        left = left[more]
        a, a_low, q, r, y, w, residual = (each[more] for each in (a, a_low, q, r, y, w, residual))
    return result


def _system_residuals(
    a: Floats, a_low: Floats, w: Floats, residual: Floats, y: Floats
) -> tuple[Floats, Floats]:
    """Returns y − residual − a·w and aᵀ·residual, both of which should be zero."""
    # With the runs in the last axis, every sum below adds whole rows.
    a, a_low, w, residual, y = (each.T.copy() for each in (a, a_low, w, residual, y))
    parts, lost = two_product(a, w[:, None])
    fitted, fitted_low = sum_rows(parts, lost + a_low * w[:, None])
    wanted, wanted_low = two_sum(y, -residual)
    parts, lost = two_product(a, residual)
    slope, slope_low = sum_rows(parts.swapaxes(0, 1), (lost + a_low * residual).swapaxes(0, 1))
    return ((wanted - fitted) + (wanted_low - fitted_low)).T, (slope + slope_low).T


def _minimum_norm(r: Floats, y: Floats, sizes: Floats, rank: int) -> Floats:
    """Among the weights that fit r·(sizes·w) = y equally well, those of the smallest norm."""
    u, singular, vt = np.linalg.svd(r, full_matrices=False)
    wanted, v = (u[..., :rank].mT @ y) / singular[:, :rank, None], vt[:, :rank].mT
    smallest_scaled = v @ wanted / sizes
    # The conditions vᵀ·(sizes·w) = wanted, largest rows first so that QR keeps the small ones.
    order = np.argsort(-sizes, axis=1, kind="stable")
    q, triangle = np.linalg.qr(np.take_along_axis(v * sizes, order, axis=1))
    solvable = np.diagonal(triangle, axis1=1, axis2=2).all(axis=1)
    triangle[~solvable] = np.eye(rank)  # else that run would make `solve` refuse them all
    w = np.empty_like(smallest_scaled)
    np.put_along_axis(w, order, q @ np.linalg.solve(triangle.mT, wanted), axis=1)
    # Where float64 cannot hold the smallest weights, the norm is taken over scaled terms.
    miss = np.abs(r @ ((w - smallest_scaled) * sizes)).max(axis=(1, 2))
    fits = solvable & (miss <= 1e-7 * np.abs(y).max(axis=(1, 2)))
    smallest: Floats = np.where(fits[:, None, None], w, smallest_scaled)
    return smallest


def _times(matrices: Floats, vectors: Floats) -> Floats:
    products: Floats = (matrices @ vectors[..., None])[..., 0]
    return products


def _solved(matrices: Floats, vectors: Floats) -> Floats:
    return np.linalg.solve(matrices, vectors[..., None])[..., 0].astype(np.float64)
