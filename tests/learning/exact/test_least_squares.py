import json
from decimal import Decimal

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from support import PUBLISHED, reference

import nnsim

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NIST += [f"Wampler{i}" for i in range(1, 6)]


def coefficients(result):
    return np.array(result.weights[0])[:, 0]


@pytest.fixture
def cloud():
    random = np.random.default_rng(0)
    x = random.normal(size=(50, 3)) * [1, 10, 100] + 5
    return x, x @ [1, -2, 0.5] + random.normal(size=50)


@pytest.mark.parametrize("name", NIST)
def test_nist_coefficients_have_thirteen_digits(name):
    folder = reference("nist")
    certified = json.loads((folder / "certified.json").read_text())[name]
    data = np.loadtxt(folder / certified["file"], delimiter=",", skiprows=1)
    no_bias, degree = not certified["intercept"], certified.get("degree") or 1
    result = nnsim.train(
        data[:, :-1], data[:, -1], task="regression", degree=degree, no_bias=no_bias
    )
    found = coefficients(result)[int(no_bias) :]
    for value, wanted in zip(found, map(Decimal, certified["coefficients"]), strict=True):
        assert abs(Decimal(value) / wanted - 1) < Decimal("1e-13")


@pytest.mark.parametrize("which", range(4))
def test_anscombes_quartet_reproduces(which):
    data, expected = (
        PUBLISHED["anscombe"]["setup"]["data"][which],
        PUBLISHED["anscombe"]["expected"],
    )
    result = nnsim.train(data["x"], data["y"])
    np.testing.assert_allclose(coefficients(result), expected["intercept_slope"][which])
    assert result.sse == pytest.approx(expected["sse"][which])


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_the_fit_equals_scikit_learns_in_the_datas_units(cloud, scale):
    oracle = LinearRegression().fit(*cloud)
    found = coefficients(nnsim.train(*cloud, scale=scale))
    np.testing.assert_allclose(found, [oracle.intercept_, *oracle.coef_])


@pytest.mark.parametrize(("loss", "alpha"), [("squared", 50 * 0.4), ("half-squared", 100 * 0.4)])
def test_the_penalty_is_ridge_regression_that_spares_the_bias(cloud, loss, alpha):
    oracle = Ridge(alpha=alpha).fit(*cloud)
    found = coefficients(nnsim.train(*cloud, l2=0.4, loss=loss))
    np.testing.assert_allclose(found, [oracle.intercept_, *oracle.coef_])


def test_descent_with_a_penalty_arrives_at_the_exact_fit(cloud):
    shared = {"l2": 0.2, "scale": "standard"}
    descended = nnsim.train(*cloud, solver="gradient", batch_size="all", epochs=1000, **shared)
    np.testing.assert_allclose(coefficients(descended), coefficients(nnsim.train(*cloud, **shared)))


@pytest.mark.filterwarnings("ignore:These .* points")
@pytest.mark.parametrize("degree", [5, 6, 12, 30])
def test_a_high_enough_degree_passes_through_every_point(degree):
    x, y = np.array([-5, -2.5, -0.3, 0.4, 3, 5]), np.array([1, -2, 0.5, 3, -1, 2.2])
    np.testing.assert_allclose(nnsim.train(x, y, degree=degree).predict(x), y, atol=1e-5)


def test_past_that_degree_the_fit_is_the_smallest_and_says_so():
    x, y = np.array([-2.0, 0.5, 3.0]), np.array([1.0, -2.0, 0.5])
    with pytest.warns(UserWarning, match="not unique"):
        result = nnsim.train(x, y, degree=6)
    smallest = np.linalg.pinv(np.vander(x, 7, increasing=True)) @ y
    np.testing.assert_allclose(coefficients(result), smallest, atol=1e-12)
