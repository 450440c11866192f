from dataclasses import replace

import numpy as np
import pytest

import nnsim
from nnsim.data.formula import read_formula
from nnsim.data.generators import (
    DATA_SETS,
    default_recipe,
    draw,
    formula_recipe,
    generate,
    truth_of,
)
from nnsim.data.points import TypedFormula, empty_canvas
from nnsim.data.real import real_points

A, B = 0.3, 0.7


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("sin(pi*x1)", np.sin(np.pi * A)),
        ("y = sin(2πx)", np.sin(2 * np.pi * A)),
        ("f(x) = 2x^2 − x", 2 * A**2 - A),
        ("x₁x₂ + x_2²", A * B + B**2),
        ("(x + 1)(x − 1)", A**2 - 1),
        ("x(1-x)", A * (1 - A)),
        ("−x²", -(A**2)),
        ("x⁻¹", 1 / A),
        ("0,5x", 0.5 * A),
        ("max(0,1) X", A),
        ("2e-1 + 2e^x", 0.2 + 2 * np.exp(A)),
        ("3|x − 1|", 3 * (1 - A)),
        ("√x + 2 exp(x) log10(x2)", A**0.5 + 2 * np.exp(A) * np.log10(B)),
        ("4", 4),
    ],
)
def test_a_formula_is_read_as_a_lecturer_means_it(text, value):
    f, inputs = read_formula(text, 0.1, 1.0)
    assert f(np.array([[A, B][:inputs]])) == pytest.approx([value])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sinh(x)", "“sinh” is unknown"),
        ("x + t", "“t” is unknown"),
        ("__import__('os')", "is unknown"),
        ("x.real", "is unknown"),
        ("x0", "“x0” is unknown"),
        ("x21", "up to x20"),
        ("sin x", "needs brackets"),
        ("x 2", "not arithmetic"),
        ("x +", "not arithmetic"),
        ("x > 0", "not arithmetic"),
        ("x # + 1", "not arithmetic"),
        ("log(x)", "no finite value at x1 = -"),
        ("9^9^9^9", "no finite value"),
        ("1e200", "too large"),
        ("x+" * 1000, "limit of 120"),
    ],
    ids=lambda text: text[:20],
)
def test_a_formula_that_cannot_be_used_is_refused_with_its_cause(text, cause):
    with pytest.raises(nnsim.NnsimError, match=cause.replace("+", r"\+")):
        nnsim.train(dataset="formula", formula=text, points=2)


def test_inputs_are_uniform_and_targets_are_the_formula_plus_noise():
    recipe = formula_recipe(TypedFormula("x1 * x2", 2, 6))
    points = generate(replace(recipe, count=4000, noise=0.25))
    counts, _ = np.histogram(points.x, bins=4, range=(2, 6))
    assert counts.sum() == 8000 and counts == pytest.approx([2000] * 4, rel=0.07)
    assert (points.y[:, 0] - points.x.prod(axis=1)).var() == pytest.approx(0.25, rel=0.07)


def test_for_classes_the_target_is_the_sign():
    recipe = formula_recipe(TypedFormula("x1 - x2", task="classification"))
    points = generate(replace(recipe, noise=0))
    assert np.array_equal(points.labels, points.x[:, 0] > points.x[:, 1])


@pytest.mark.parametrize("name", [name for name, each in DATA_SETS.items() if each.truth])
def test_the_truth_describes_the_points_that_are_drawn(name):
    points = generate(replace(default_recipe(name), count=4000, noise=0.3))
    truth = truth_of(points)
    assert (points.x.min(), points.x.max()) == pytest.approx((truth.low, truth.high), abs=0.02)
    squares = (points.y[:, 0] - truth.f(points.x)) ** 2
    assert squares.mean() == pytest.approx(truth.noise_variance, rel=0.07)


def test_other_points_have_no_truth():
    generated = [generate(default_recipe(name)) for name in ("circle", "8-3-8")]
    others = [real_points("anscombe-1"), empty_canvas("regression"), *generated]
    assert [truth_of(points) for points in others] == [None] * 4


@pytest.mark.parametrize("name", DATA_SETS)
def test_a_batch_of_draws_equals_each_one_alone(name):
    x, y = draw(default_recipe(name), [4, 9])
    alone = generate(default_recipe(name, 9))
    assert np.array_equal(x[1], alone.x) and np.array_equal(y[1], alone.y)


@pytest.mark.parametrize("span", ["-2,3", "−2, 3", "-2 3", "[-2, 3]", "-2,0 3,0", (-2, 3)])
def test_a_range_may_be_written_in_several_ways(span):
    x = nnsim.train(dataset="formula", range=span, points=2000)._work.run.points.x
    assert (x.min(), x.max()) == pytest.approx((-2, 3), abs=0.02)


@pytest.mark.parametrize("span", ["1,-1", "1", "1 2 3", "a,b", (0, np.inf), 3])
def test_a_bad_range_is_refused(span):
    with pytest.raises(nnsim.NnsimError, match="range"):
        nnsim.train(dataset="formula", range=span)
