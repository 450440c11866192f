"""From a lesson's view to the view state, and back.

A field that `View` and `ViewState` both have is carried over by its name. Only those that differ
in form are dealt with here.
"""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from nnsim import _limits as limits
from nnsim.data.points import Points
from nnsim.teaching.lessons.view import View
from nnsim.ui.session.session import Session
from nnsim.ui.session.view_state import ViewState
from nnsim.viewmodels.canvas.plane import Plane, fitted, home_plane, is_viewable

_SHARED_FIELDS = [
    field.name
    for field in fields(ViewState)
    if field.name in View.__struct_fields__
    and field.name not in ("overlays", "probe", "mark", "neuron", "weight")
]
_ALWAYS_CAPTURED = (
    "tab",
    "enlarged",
    "overlays",
    "measure",
    "thresholds",
    "tool",
    "decimals",
    "window",
)


def show_view(session: Session, view: View) -> None:
    points, shape = session.run.points, session.run.problem.shape
    changed: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name in _SHARED_FIELDS
        if (value := getattr(view, name)) is not None
    }
    changed["plane"] = _plane(view, session.view.plane, points)
    if view.overlays is not None:
        changed["overlays"] = frozenset(view.overlays)
    if view.point is not None:
        changed["selection"] = tuple(points.ids[max(0, view.point - 1) : view.point].tolist())
    if view.probe is not None:
        fits = len(view.probe) == len(points.columns.inputs)
        changed["probe"] = tuple(view.probe) if fits else None
    if view.mark is not None:
        changed["mark"] = tuple(view.mark) if len(view.mark) == len(points.columns.inputs) else ()
    if view.neuron is not None:
        changed["neuron"] = changed["marked_neuron"] = _neuron(view.neuron, shape)
    if view.weight is not None:
        changed["weight"] = changed["marked_weight"] = _weight(view.weight, shape)
    session.set_view(**changed)


def captured_view(session: Session, complete: bool = False) -> View:
    """Keys that file format 1 lacks are left out while they have their default.

    A `complete` view has every key, so it gives the same picture whatever was shown before it.
    """
    now, points = _view_of(session.view, session.run.points), session.run.points
    if complete:
        return View(**now)
    usual = usual_view(points)
    changed = (key for key, value in now.items() if value != getattr(usual, key))
    return View(**{key: now[key] for key in (*_ALWAYS_CAPTURED, *changed)})


def usual_view(points: Points) -> View:
    """The complete view at the start of a stage that says nothing."""
    return View(**_view_of(ViewState(home_plane(points)), points))


def _view_of(state: ViewState, points: Points) -> dict[str, Any]:
    plane, neuron, weight = state.plane, state.neuron, state.weight
    shared = {name: getattr(state, name) for name in _SHARED_FIELDS}
    return {
        **{
            name: list(value) if isinstance(value, tuple) and name != "angle" else value
            for name, value in shared.items()
        },
        "overlays": sorted(state.overlays),
        "point": points.ids.tolist().index(state.selection[-1]) + 1 if state.selection else 0,
        "window": (*plane.u, *plane.v),
        "probe": list(state.probe or ()),
        "mark": list(state.mark),
        "axes": None if plane.up is None else (plane.across + 1, plane.up + 1),
        "held": list(plane.others) if plane.is_slice else None,
        "neuron": [neuron[0], neuron[1] + 1] if neuron else [],
        "weight": [weight[0] + 1, weight[1], weight[2] + 1] if weight else [],
    }


def _plane(view: View, plane: Plane, points: Points) -> Plane:
    inputs = len(points.columns.inputs)
    if view.axes and len(set(view.axes) & set(range(1, inputs + 1))) == 2:
        across, up = view.axes[0] - 1, view.axes[1] - 1
        if (across, up) != (plane.across, plane.up):
            plane = fitted(replace(plane, across=across, up=up), points)
    if view.held and len(view.held) == inputs and np.abs(view.held).max() <= limits.MAGNITUDE:
        plane = replace(plane, others=tuple(view.held))
    if view.window:
        left, right, bottom, top = view.window
        if is_viewable((left, right)) and is_viewable((bottom, top)):
            plane = replace(plane, u=(left, right), v=(bottom, top))
    return plane


def _neuron(named: list[int], shape: tuple[int, ...]) -> tuple[int, int] | None:
    match named:
        case [layer, j] if layer < len(shape) and 1 <= j <= shape[layer]:
            return layer, j - 1
    return None


def _weight(named: list[int], shape: tuple[int, ...]) -> tuple[int, int, int] | None:
    match named:
        case [layer, i, j] if layer and _neuron([layer, j], shape) and i <= shape[layer - 1]:
            return layer - 1, i, j - 1
    return None
