import numpy as np
import pytest
from support import run_on

from nnsim.teaching.exercises.gates import WIRED
from nnsim.viewmodels.canvas.hard_edges import (
    cut_regions,
    has_straight_edges,
    traced_regions,
    winning_regions,
)
from nnsim.viewmodels.canvas.model_grid import output_grid
from nnsim.viewmodels.canvas.plane import Plane

PLANE = Plane(0, 1, (-6, 6), (-5, 5), (0, 0))


def area(ring):
    u, v = ring.T
    return (u @ np.roll(v, -1) - v @ np.roll(u, -1)) / 2


def regions_of(run, weights):
    def labels(x):
        return run.problem.labels(run.problem.output_sums(weights, x)).astype(float)

    assert has_straight_edges(run.problem)
    return cut_regions(run.problem, weights, PLANE, labels, labels)


def test_four_step_units_make_an_exact_square():
    run = WIRED["A circle closed in by 4 lines"]()
    regions = regions_of(run, run.state.weights)
    (border,) = regions.borders
    np.testing.assert_allclose(np.abs(border), 2.8, atol=1e-12)
    assert len(border) == 5
    assert sum(map(area, regions.outlines[1])) == pytest.approx(5.6**2)


@pytest.mark.parametrize("seed", range(5))
def test_the_cells_of_any_lines_tile_the_plane_and_agree_with_the_network(seed):
    run, random = WIRED["A circle closed in by 8 lines"](), np.random.default_rng(seed)
    weights = random.integers(-2, 3, run.state.weights.shape).astype(float)  # some lines coincide
    areas = {k: sum(map(area, v)) for k, v in regions_of(run, weights).outlines.items()}
    x = random.uniform((-6, -5), (6, 5), (20_000, 2))
    share = (run.problem.output_sums(weights, x) > 0).mean()
    assert sum(areas.values()) == pytest.approx(120)
    assert areas.get(1, 0) / 120 == pytest.approx(share, abs=0.015)


def test_a_curved_edge_is_traced_far_more_finely_than_its_grid():
    regions = traced_regions(PLANE, 30, lambda x: (np.hypot(*x.T) < 3).astype(float))
    for ring in (*regions.borders, *regions.outlines[1]):
        np.testing.assert_allclose(np.hypot(*ring.T), 3, atol=0.004)
    assert len(regions.outlines[0]) == 2  # the plane's rim, and the hole


def test_a_perceptron_on_squared_terms_fills_exactly_its_circle():
    run = run_on("circle", model="perceptron", terms=["x1^2", "x2^2"], scale="none")
    for weights, inside in (([9.0, -1, -1], 9 * np.pi), ([0.0, 0, 0], 0)):
        grid = output_grid(run.problem, np.array(weights), PLANE, high_res=True)
        areas = {k: sum(map(area, rings)) for k, rings in winning_regions(grid).outlines.items()}
        assert (areas.get(1, 0), areas[0]) == pytest.approx((inside, 120 - inside), abs=0.01)
