"""Which views are on screen, and the room that each has."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRect

from nnsim.ui.session.view_state import ViewState

GAP = 8

_UPPER_SHARE = 0.68
_FIRST_SHARE = 0.6
"""Of the width, for the first of the views that a stage names."""


def named_views(view_state: ViewState, tab: str, applies: Callable[[str], bool]) -> list[str]:
    """The views that have the window to themselves, or none if it shows its usual four."""
    if view_state.enlarged:
        return [tab if view_state.enlarged == "explanation" else view_state.enlarged]
    named = [name for name in dict.fromkeys(view_state.views) if applies(name)]
    if not named and view_state.presenting:
        return [name for name in ("canvas", tab, "loss") if applies(name)]
    return named


def usual_places(room: QRect, columns: Sequence[Sequence[str]]) -> dict[str, QRect]:
    """Columns of equal width, each with a large view and perhaps a small one under it."""
    places: dict[str, QRect] = {}
    for names, box in zip(columns, _across(room, [1.0] * len(columns)), strict=True):
        places.update(
            zip(names, _down(box, [_UPPER_SHARE, 1 - _UPPER_SHARE][: len(names)]), strict=True)
        )
    return places


def named_places(room: QRect, names: Sequence[str], canvas_width: int = 0) -> dict[str, QRect]:
    """The first view is the largest, and the others are stacked beside it.

    A canvas among them comes first, and has at least `canvas_width`. The two canvases of a
    comparison are there to be compared, so they stand side by side and are equally large.
    """
    names = sorted(names, key=lambda name: (name != "canvas", name != "compare"))
    if names[:2] == ["canvas", "compare"] or len(names) == 1:
        return dict(zip(names, _across(room, [1.0] * len(names)), strict=True))
    share = _FIRST_SHARE if len(names) == 3 or names[0] == "canvas" else 0.5
    if names[0] == "canvas":
        share = min(max(share, canvas_width / max(1, room.width() - GAP)), 0.72)
    first, rest = _across(room, [share, 1 - share])
    # The loss is a flat plot, and leaves more of the height to the view that it is stacked with.
    heights = [0.75 if name == "loss" else 1.0 for name in names[1:]]
    return dict(zip(names, [first, *_down(rest, heights)], strict=True))


def _across(room: QRect, shares: Sequence[float]) -> list[QRect]:
    spans = _spans(room.left(), room.width(), shares)
    return [QRect(left, room.top(), width, room.height()) for left, width in spans]


def _down(room: QRect, shares: Sequence[float]) -> list[QRect]:
    spans = _spans(room.top(), room.height(), shares)
    return [QRect(room.left(), top, room.width(), height) for top, height in spans]


def _spans(start: int, length: int, shares: Sequence[float]) -> list[tuple[int, int]]:
    """The start and length of each part of a line, with gaps between them."""
    free = length - GAP * (len(shares) - 1)
    ends = [round(free * sum(shares[:n]) / sum(shares)) for n in range(len(shares) + 1)]
    return [(start + ends[n] + GAP * n, ends[n + 1] - ends[n]) for n in range(len(shares))]
