"""Fitting a plane to the shape of a picture."""

from dataclasses import replace

from nnsim.data.points import Points
from nnsim.teaching.plane import Plane, has_plain_axes


def widened(plane: Plane, points: Points, width: float, height: float) -> Plane:
    """So that a circle stays round in that many pixels, if both axes are in one unit."""
    if plane.up is None or not has_plain_axes(points):
        return plane
    unit = max((plane.u[1] - plane.u[0]) / width, (plane.v[1] - plane.v[0]) / height)
    u, v = sum(plane.u) / 2, sum(plane.v) / 2
    du, dv = unit * width / 2, unit * height / 2
    return replace(plane, u=(u - du, u + du), v=(v - dv, v + dv))
