"""The points and the canvas's grid, in the coordinates of one hidden layer."""

from dataclasses import dataclass

import numpy as np

from nnsim.data.points import Points
from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.learning.network import Network, forward
from nnsim.viewmodels.canvas.plane import Plane, subsample

_MAX_POINTS = 600
_GRID_LINES, _POINTS_PER_LINE = 11, 40
_GRID_REACH = 10
"""The axes run at most this many times as far as the points."""


@dataclass(frozen=True, eq=False)
class HiddenSpace:
    points: Points
    positions: Floats
    grid: Floats
    """Indexed by line, position along it, and axis. It is NaN where a term has no value."""
    names: tuple[str, str]
    output_line: Floats | None
    """The output's s as bias + a·u + b·v, if these two axes determine it."""

    def reach(self) -> Floats:
        """How far each axis runs from 0. Near a term's pole, as in 1/x1, the grid would run so far
        that the points shrank to a dot, so there it is cut off."""
        of_points, of_grid = (
            np.nanmax(np.abs(places).reshape(-1, 2), axis=0, initial=1.0)
            for places in (self.positions, self.grid)
        )
        of_points = of_points.clip(max=1e100)
        return np.asarray(of_grid.clip(of_points, _GRID_REACH * of_points))


def hidden_space(
    run: Run, plane: Plane, layer: int, neurons: tuple[int, int] | None
) -> HiddenSpace:
    """`layer` counts from 1. Without `neurons`, a wide layer is projected onto two axes."""
    problem, network = run.problem, run.problem.network(run.state.weights)
    points = subsample(run.points, _MAX_POINTS)
    first_layers = Network(network.weights[:layer], network.activations[:layer])

    def coordinates(x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return forward(first_layers, problem.scaled_terms(x))[1][-1]

    x, width = coordinates(points.x), problem.shape[layer]
    feeds_output = layer == len(network.weights) - 1 and problem.shape[-1] == 1
    output = network.weights[-1][:, 0] if feeds_output else None
    if neurons or width <= 2:
        chosen = neurons or (0, 1)
        axes = np.eye(width + 1)[:width, list(chosen)]
        names = f"neuron {chosen[0] + 1}", f"neuron {chosen[1] + 1}" if width > 1 else ""
    elif output is not None and output[1:].any():
        towards = output[1:] / np.linalg.norm(output[1:])
        axes = np.column_stack([towards, _principal_axes(x - np.outer(x @ towards, towards))[:, 0]])
        names = "along the output's weights", "across them"
    else:
        axes, names = _principal_axes(x), ("widest spread", "next widest")
    output_line = None
    if output is not None and np.allclose(axes @ (axes.T @ output[1:]), output[1:]):
        output_line = np.append(output[0], output[1:] @ axes)
    with np.errstate(all="ignore"):
        grid = coordinates(_grid(plane)) @ axes
    grid[~np.isfinite(grid).all(axis=1)] = np.nan
    return HiddenSpace(points, x @ axes, grid.reshape(-1, _POINTS_PER_LINE, 2), names, output_line)


def piles(places: Floats, radius: float) -> list[tuple[float, float, int]]:
    """Each place at which several points lie within `radius` of one of them, and their number."""
    found, left = [], places[np.isfinite(places).all(axis=1)]
    while len(left):
        near = np.hypot(*(left - left[0]).T) <= radius
        if near.sum() > 1:
            found.append((float(left[0, 0]), float(left[0, 1]), int(near.sum())))
        left = left[~near]
    return found


def _principal_axes(x: Floats) -> Floats:
    """The two principal directions, with signs that do not flip from frame to frame."""
    centered = x - x.sum(axis=0) / max(1, len(x))
    directions = np.linalg.eigh(centered.T @ centered)[1][:, :-3:-1]
    signed: Floats = directions * np.where(
        np.linspace(1, 2, len(directions)) @ directions < 0, -1, 1
    )
    return signed


def _grid(plane: Plane) -> Floats:
    few, many = np.meshgrid(
        np.linspace(0, 1, _GRID_LINES), np.linspace(0, 1, _POINTS_PER_LINE), indexing="ij"
    )
    u, v = (
        (many[:1], few[:1])
        if plane.up is None
        else (np.vstack([many, few]), np.vstack([few, many]))
    )
    return plane.inputs_at(np.interp(u, [0, 1], plane.u), np.interp(v, [0, 1], plane.v))
