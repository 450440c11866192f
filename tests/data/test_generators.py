from dataclasses import replace

import numpy as np
import pytest

from nnsim.data.generators import DATA_SETS, default_recipe, generate

CLOUDS = [name for name, each in DATA_SETS.items() if not each.is_fixed]
GATES = {
    "and-gate": lambda a, b: a and b,
    "or-gate": lambda a, b: a or b,
    "nand-gate": lambda a, b: not (a and b),
    "xor-gate": lambda a, b: a != b,
    "xnor-gate": lambda a, b: a == b,
}


@pytest.mark.parametrize("name", CLOUDS)
def test_count_noise_and_share_are_honored(name):
    recipe = replace(default_recipe(name), count=120, noise=0)
    clean, noisy = generate(recipe, 0.25), generate(replace(recipe, noise=0.5))
    assert (len(clean), clean.held_out.sum(), noisy.held_out.sum()) == (120, 30, 24)
    assert np.abs(clean.x).max() <= 5
    moved = noisy.x - clean.x if clean.columns.classes else noisy.y - clean.y
    assert moved.std() == pytest.approx(1, rel=0.2)


@pytest.mark.parametrize("name", GATES)
@pytest.mark.parametrize(("zero_one", "low"), [(False, -1), (True, 0)])
def test_gates_follow_their_truth_tables(name, zero_one, low):
    points = generate(replace(default_recipe(name), zero_one=zero_one))
    assert set(points.x.ravel()) == {low, 1}
    assert points.labels.tolist() == [GATES[name](a > 0, b > 0) for a, b in points.x]
    assert not points.held_out.any()


def test_each_class_gives_its_share_of_held_out_points():
    points = generate(default_recipe("four-classes"))
    assert np.bincount(points.labels[points.held_out]).tolist() == [10] * 4
