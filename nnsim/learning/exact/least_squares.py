"""Exact least squares, to the digits that the inputs allow.

The normal equations lose every digit on a polynomial of degree 10. Here the columns are scaled by
powers of two and factored by QR. Then weights and residuals are refined together (Björck's
augmented system), with the residuals of that system summed in double-double arithmetic.
"""

from dataclasses import dataclass

import numpy as np

from nnsim import _progress as progress
from nnsim.learning.arrays import Floats
from nnsim.learning.exact.double_double import sum_rows, two_product, two_sum

ACTIVITY = "Fitting"

_EPSILON = float(np.finfo(np.float64).eps)
_MAX_REFINEMENTS = 8
_CELLS_PER_CHUNK = 32_768
# Rows times the square of the columns. One QR of this size takes about a fifth of a second.
_FACTORED_AT_ONCE = 250_000_000


@dataclass(frozen=True, eq=False)
class Fit:
    weights: Floats
    unique: bool
    """False when many weights fit equally well, and these are the smallest."""


def least_squares(a: Floats, y: Floats, ridge: Floats, a_low: Floats) -> Fit:
    """Minimizes Σ (a·w − y)² + Σᵢ ridgeᵢ wᵢ² for each column of y.

    `a_low` holds what rounding took from each entry of `a`.
    """
    if a.size == 0:
        return Fit(np.zeros((a.shape[1], y.shape[1])), unique=a.shape[1] == 0)
    if ridge.any():
        extra = np.diag(np.sqrt(ridge))[ridge > 0]
        a, a_low = np.vstack([a, extra]), np.vstack([a_low, np.zeros_like(extra)])
        y = np.vstack([y, np.zeros((len(extra), y.shape[1]))])
    largest = np.maximum(a.max(axis=0), -a.min(axis=0))
    sizes = np.ldexp(1.0, np.frexp(largest)[1].clip(min=-500))
    a, a_low = _divided(a, sizes), _divided(a_low, sizes)
    with progress.part(0, 0.5):
        q, r = _blocked_qr(a)
    singular = np.linalg.svd(r, compute_uv=False)
    rank = int(np.count_nonzero(singular > singular[0] * 2 * _EPSILON * np.sqrt(max(a.shape))))
    if rank < a.shape[1]:
        return Fit(_minimum_norm(r, q.T @ y, sizes, rank), unique=False)
    columns = []
    for j, target in enumerate(y.T):
        with progress.part(0.5 + 0.5 * j / y.shape[1], 0.5 + 0.5 * (j + 1) / y.shape[1]):
            columns.append(_iterative_refinement(a, a_low, q, r, target))
    return Fit(np.column_stack(columns) / sizes[:, None], unique=True)


def _divided(a: Floats, sizes: Floats) -> Floats:
    """a / sizes. Merely filling the memory of a large result takes long enough to need stopping."""
    result, block = np.empty_like(a), max(1, 32 * _CELLS_PER_CHUNK // a.shape[1])
    with progress.part(0, 0):
        for start in progress.tracked(ACTIVITY, range(0, len(a), block)):
            result[start : start + block] = a[start : start + block] / sizes
    return result


def _blocked_qr(a: Floats) -> tuple[Floats, Floats]:
    """a = q r. A tall matrix goes by blocks of rows, so that the user can stop between them.

    If each block is qᵢ rᵢ, and the rᵢ stacked are p r, then block i of q is qᵢ times its rows of p.
    """
    width = a.shape[1]
    count = len(a) // max(2 * width, _FACTORED_AT_ONCE // width**2)
    if count < 2:
        q, r = np.linalg.qr(a)
        return q, r
    with progress.part(0, 0.8):
        pieces = progress.tracked(ACTIVITY, np.array_split(a, count))
        blocks = [np.linalg.qr(rows) for rows in pieces]
    with progress.part(0.8, 0.9):
        p, r = _blocked_qr(np.vstack([block.R for block in blocks]))
    q = np.empty(a.shape)
    places, own_rows = np.array_split(q, count), np.split(p, count)
    with progress.part(0.9, 1):
        for i in progress.tracked(ACTIVITY, range(count)):
            places[i][:] = blocks[i].Q @ own_rows[i]
    return q, r


def _iterative_refinement(a: Floats, a_low: Floats, q: Floats, r: Floats, y: Floats) -> Floats:
    """Solves residual + a·w = y and aᵀ·residual = 0, then corrects both for what is left over."""
    w = np.linalg.solve(r, q.T @ y).astype(np.float64)
    residual = y - a @ w
    for done in range(_MAX_REFINEMENTS):
        # Two or three rounds are usual, so each gets half of what is left of the progress bar.
        with progress.part(1 - 0.5**done, 1 - 0.5 ** (done + 1)):
            unexplained, slope = _system_residuals(a, a_low, w, residual, y)
        inside = q.T @ unexplained + np.linalg.solve(r.T, slope)
        correction = np.linalg.solve(r, inside)
        w, residual = w + correction, residual + unexplained - q @ inside
        if np.abs(correction).max() <= 16 * _EPSILON * np.abs(w).max():
            break
    return w


def _system_residuals(
    a: Floats, a_low: Floats, w: Floats, residual: Floats, y: Floats
) -> tuple[Floats, Floats]:
    """Returns y − residual − a·w and aᵀ·residual, both of which should be zero."""
    unexplained, slopes, slopes_low = np.empty_like(y), [], []
    block = max(1, _CELLS_PER_CHUNK // len(w))
    for start in progress.tracked(ACTIVITY, range(0, len(y), block)):
        rows = slice(start, start + block)
        parts, lost = two_product(a[rows], w)
        fitted, fitted_low = sum_rows(parts.T, (lost + a_low[rows] * w).T)
        wanted, wanted_low = two_sum(y[rows], -residual[rows])
        unexplained[rows] = (wanted - fitted) + (wanted_low - fitted_low)
        parts, lost = two_product(a[rows], residual[rows, None])
        slope, slope_low = sum_rows(parts, lost + a_low[rows] * residual[rows, None])
        slopes.append(slope)
        slopes_low.append(slope_low)
    slope, slope_low = sum_rows(np.array(slopes), np.array(slopes_low))
    return unexplained, slope + slope_low


def _minimum_norm(r: Floats, y: Floats, sizes: Floats, rank: int) -> Floats:
    """Among the weights that fit r·(sizes·w) = y equally well, those of the smallest norm."""
    u, singular, vt = np.linalg.svd(r, full_matrices=False)
    wanted = (u[:, :rank].T @ y) / singular[:rank, None]
    smallest_scaled: Floats = vt[:rank].T @ wanted / sizes[:, None]
    # The conditions vt·(sizes·w) = wanted, largest rows first so that QR keeps the small ones.
    order = np.argsort(-sizes, kind="stable")
    q, triangle = np.linalg.qr((vt[:rank].T * sizes[:, None])[order])
    if not np.diag(triangle).all():
        return smallest_scaled
    w = np.empty_like(smallest_scaled)
    w[order] = q @ np.linalg.solve(triangle.T, wanted)
    # With terms of wildly different sizes, float64 cannot hold the smallest weights precisely
    # enough to fit at all. Fitting matters more, so then the norm is taken over scaled terms.
    miss = np.abs(r @ ((w - smallest_scaled) * sizes[:, None])).max()
    return w if miss <= 1e-7 * np.abs(y).max() else smallest_scaled
