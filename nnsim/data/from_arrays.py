"""Points from the array-likes of the Python API."""

import contextlib
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data import text_inputs
from nnsim.data.cells import is_number, shortened
from nnsim.data.names import find
from nnsim.data.points import Columns, Points, numbered_inputs, numbered_targets
from nnsim.data.targets import Reading, labelled_points
from nnsim.data.text_inputs import Values, only, present

_SHAPE = "x must hold real numbers or text, in rows of equal length."


def points_from_arrays(x: ArrayLike, y: ArrayLike, reading: Reading) -> tuple[Points, list[str]]:
    """Returns the points, and a warning if rows with a missing value were left out."""
    cells, (targets, has_target) = _matrix(x, 1), _target_matrix(y)
    if len(cells) != len(targets):
        raise NnsimError(f"x has {len(cells):,} rows, but y has {len(targets):,}.")
    limits.require_at_most(limits.ROWS, len(cells), "rows")
    limits.require_at_most(limits.COLUMNS, max(cells.shape[1], targets.shape[1]), "columns")
    if cells.shape[1] == 0 or targets.shape[1] == 0:
        raise NnsimError("x and y each need at least one column.")
    if reading.target:
        raise NnsimError("With arrays, y is the target, so the option target has no use.")
    names = tuple(map(str, getattr(x, "columns", numbered_inputs(cells.shape[1]))))
    chosen = [find(names, name) if isinstance(name, str) else name for name in reading.inputs]
    chosen = chosen or list(range(len(names)))
    inputs = [_values(cells[:, j], names[j]) for j in chosen]
    whole = has_target & np.all([present(values) for values in inputs], axis=0)
    inputs = [only(values, whole) for values in inputs]
    target_names = numbered_targets(targets.shape[1])
    columns = text_inputs.columns_for([names[j] for j in chosen], inputs, target_names)
    matrix = text_inputs.encoded(columns, inputs)
    points = labelled_points(columns, matrix, targets[whole], reading.task)
    skipped = int(np.count_nonzero(~whole))
    warnings = [f"{skipped:,} rows were left out for a missing value."] if skipped else []
    return replace(points, skipped_rows=skipped), warnings


def inputs_from_array(x: ArrayLike, columns: Columns) -> NDArray[np.float64]:
    """What a model takes. A text input may be given as text, or as its 0/1 inputs."""
    sources = text_inputs.sources(columns)
    wanted, names = [name for name, _ in sources], list(map(str, getattr(x, "columns", [])))
    cells = _matrix(x, len(wanted))
    for known in (wanted, columns.inputs):
        if set(known) <= set(names):
            cells = cells[:, [names.index(name) for name in known]]
            break
    if cells.dtype != object and cells.shape[1] == len(columns.inputs):
        inputs = cells
    elif cells.shape[1] == len(wanted):
        values = [
            _labels(column) if text else _numbers(column, name)
            for (name, text), column in zip(sources, cells.T, strict=True)
        ]
        inputs = text_inputs.encoded(columns, values)
    else:
        raise NnsimError(f"The model takes {len(wanted)} inputs, not {cells.shape[1]}.")
    if not np.isfinite(inputs).all():
        unseen = ", or text that the model was not trained on" if columns.text_inputs else ""
        raise NnsimError(f"x holds a value that is missing or infinite{unseen}.")
    return inputs


def _matrix(x: ArrayLike, inputs: int) -> NDArray[Any]:
    """Numbers if all are, else objects. A flat list is many points of one input, else one point."""
    try:
        if np.iscomplexobj(x):
            raise NnsimError(_SHAPE)
        matrix = np.array(x, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        matrix = np.empty(0, dtype=object)
        with contextlib.suppress(ValueError):
            matrix = np.array(x, dtype=object)
        if not any(isinstance(cell, str) for cell in matrix.flat):
            raise NnsimError(_SHAPE) from None
    if matrix.ndim > 2:
        raise NnsimError(f"x must have a row for each point, not {matrix.ndim} dimensions.")
    if matrix.ndim < 2:
        return matrix.reshape(-1, 1) if inputs == 1 else matrix.reshape(1, -1)
    return matrix


def _values(column: NDArray[Any], name: str) -> Values:
    """Text beside numbers is more likely a slip than a label, so it is refused."""
    if column.dtype == object:
        cells = [cell for cell in column if isinstance(cell, str) or not _is_gap(cell)]
        if all(isinstance(cell, str) for cell in cells) and not any(map(is_number, cells)):
            return _labels(column)
    return _numbers(column, name)


def _numbers(column: NDArray[Any], name: str) -> NDArray[np.float64]:
    try:
        return np.asarray(column, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise NnsimError(f"“{shortened(name)}” holds text where numbers are needed.") from error


def _labels(column: NDArray[Any]) -> list[str]:
    return ["" if _is_gap(cell) else str(cell).strip() for cell in column]


def _is_gap(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and cell != cell)


def _target_matrix(y: ArrayLike) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Returns the targets as numbers, truth values or text, and which rows have one."""
    try:
        targets = np.asarray(y)
        if targets.ndim not in (1, 2) or targets.dtype.kind not in "biufUSO":
            raise ValueError("shape or type")
        targets = targets[:, None] if targets.ndim == 1 else targets
        if targets.dtype.kind in "OUS":
            cells = np.asarray(y, dtype=object).reshape(targets.shape)
            if any(isinstance(cell, str | bytes) for cell in cells.flat):
                present = [all(c is not None and c == c for c in row) for row in cells]
                return cells.astype(str), np.array(present, dtype=bool)
        if targets.dtype.kind != "b":
            targets = targets.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise NnsimError("y must hold a label, a number or a row of numbers per point.") from error
    if np.isinf(targets).any():
        raise NnsimError("y holds an infinite value.")
    return targets, ~np.isnan(targets).any(axis=1)
