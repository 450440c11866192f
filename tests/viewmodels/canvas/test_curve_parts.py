import numpy as np
import pytest
from support import run_on

from nnsim.experiment.io import report
from nnsim.viewmodels.canvas.curve_parts import true_lines, weighted_parts
from nnsim.viewmodels.canvas.plane import Plane
from nnsim.viewmodels.canvas.probe import probe_lines
from nnsim.viewmodels.tabs.landscape import compute_landscape, default_pair
from nnsim.viewmodels.tabs.least_squares_by_hand import normal_equations

X = np.linspace(-5, 5, 9)[:, None]


@pytest.mark.parametrize("choices", [{"degree": 4}, {"model": "mlp", "hidden": [5]}])
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_the_weighted_parts_add_up_to_the_prediction(choices, scale):
    run = run_on("sine", 20, scale=scale, **choices)
    curves, bias = weighted_parts(run, X)
    np.testing.assert_allclose(curves.sum(axis=1) + bias, report.predict(run, X)[0])


def test_the_true_function_has_no_noise():
    (curve,) = true_lines(run_on("sine").points, Plane(0, None, (-20, 20), (-5, 5), (0,)))
    x, y = curve.T
    assert (x.min(), x.max()) == (-20, 20)
    np.testing.assert_allclose(y, 3 * np.sin(0.8 * x))


@pytest.mark.parametrize(
    "choices", [{}, {"l2": 0.3}, {"l2": 0.3, "scale": "standard"}, {"no_bias": True}]
)
def test_the_normal_equations_shown_give_the_fitted_weights(choices):
    run = run_on("sine", model="polynomial", **choices)
    shown, fitted = normal_equations(run), report.figures(run)["weights"][0]
    np.testing.assert_allclose(np.linalg.solve(shown.left, shown.right), fitted[-len(shown.left) :])


def test_batch_descent_goes_smoothly_downhill_and_sgd_does_not():
    def turns(batch):
        run = run_on("line", 80, solver="gradient", batch_size=batch, learning_rate=0.02)
        moves = np.diff(compute_landscape(run, default_pair(run)).path, axis=0)
        return int(((moves[1:] * moves[:-1]).sum(axis=1) < 0).sum())

    assert turns("all") == 0 and turns(1) > 20


def test_a_penalty_tames_the_wiggles():
    def roughness(l2):
        run = run_on("sine", model="polynomial", degree=25, scale="standard", l2=l2)
        return np.abs(
            np.diff(report.predict(run, np.linspace(-4.8, 4.8, 200)[:, None])[0], 2)
        ).max()

    assert roughness(0.001) < roughness(0) / 10


def test_the_probe_gives_each_classs_probability():
    run = run_on("four-classes", 200)
    shares = report.predict(run, np.array([[1.0, 2.0]]))[1][0]
    lines = probe_lines(run, [1.0, 2.0])[1:]
    assert [text for _, text in lines] == [f"{n + 1}: {shares[n]:.1%}" for n in np.argsort(-shares)]
