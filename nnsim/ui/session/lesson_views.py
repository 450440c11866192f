"""From a lesson's view to the view state, and back."""

from dataclasses import replace
from typing import Any

from nnsim.teaching.lessons.view import View
from nnsim.ui.session.session import Session
from nnsim.viewmodels.canvas.plane import is_viewable

# The fields that a lesson's view and the view state hold in the same form.
_SHARED_FIELDS = ("tab", "enlarged", "measure", "thresholds", "tool", "decimals", "unfolded")


def show_view(session: Session, view: View) -> None:
    fields: dict[str, Any] = {
        name: getattr(view, name) for name in _SHARED_FIELDS if getattr(view, name) is not None
    }
    if view.views is not None:
        fields["views"] = tuple(view.views)
    if view.overlays is not None:
        fields["overlays"] = frozenset(view.overlays)
    if view.point is not None:
        fields["selection"] = tuple(
            session.run.points.ids[max(0, view.point - 1) : view.point].tolist()
        )
    if view.probe is not None:
        fits = len(view.probe) == len(session.run.points.columns.inputs)
        fields["probe"] = tuple(view.probe) if fits else None
    if view.window:
        left, right, bottom, top = view.window
        if is_viewable((left, right)) and is_viewable((bottom, top)):
            fields["plane"] = replace(session.view.plane, u=(left, right), v=(bottom, top))
    session.set_view(**fields)


def captured_view(session: Session) -> View:
    view_state, ids = session.view, session.run.points.ids.tolist()
    point = ids.index(view_state.selection[-1]) + 1 if view_state.selection else None
    return View(
        views=list(view_state.views),
        overlays=sorted(view_state.overlays),
        point=point,
        window=(*view_state.plane.u, *view_state.plane.v),
        probe=list(view_state.probe) if view_state.probe else None,
        **{name: getattr(view_state, name) for name in _SHARED_FIELDS},
    )
