"""Bias², variance and noise, against published figures and closed forms."""

import numpy as np
import pytest

import nnsim

WAVE = {"dataset": "formula", "formula": "sin(pi*x1)", "range": "-1,1", "validation": 0}


def test_example_2_8_of_learning_from_data():
    constant, line = nnsim.study(
        points=2, noise=0, vary={"degree": [0, 1]}, resamples=3000, **WAVE
    ).cells
    assert (constant.bias2, constant.variance) == pytest.approx((0.50, 0.25), abs=0.015)
    assert line.bias2 == pytest.approx(0.21, abs=0.015)
    assert line.variance == pytest.approx(1.69, abs=0.1)
    assert constant.noise == line.noise == 0


def test_the_mean_of_n_noisy_values_has_an_nth_of_their_variance():
    """x on [0, 1] has variance 1/12, which is also all that a constant misses."""
    options = {"dataset": "formula", "formula": "x1", "range": "0,1", "validation": 0}
    result = nnsim.study(degree=0, noise=0.1, vary={"points": [2, 8]}, resamples=1000, **options)
    for cell in result.cells:
        assert cell.noise == pytest.approx(0.2**2)
        assert cell.bias2 == pytest.approx(1 / 12, rel=0.005)
        assert cell.variance == pytest.approx((1 / 12 + 0.04) / cell.settings["points"], rel=0.1)


def test_the_three_terms_add_up_to_the_loss_on_new_points():
    cell = nnsim.study(dataset="bumps", points=60, validation=0.5, degree=2, resamples=300).cells[0]
    assert cell.bias2 + cell.variance + cell.noise == pytest.approx(cell.validation_loss, rel=0.05)


def test_the_terms_follow_from_the_printed_weights():
    options = {"solver": "gradient", "degree": 2, "epochs": 3, "points": 6, "noise": 0.1}
    cell = nnsim.study(resamples=45, **options, **WAVE).cells[0]
    x = np.linspace(-1, 1, 20_001)
    fits = np.array([np.polyval(np.ravel(run.weights)[::-1], x) for run in cell.runs])
    bias2 = np.mean((fits.mean(axis=0) - np.sin(np.pi * x)) ** 2)
    assert (cell.bias2, cell.variance) == pytest.approx((bias2, fits.var(axis=0).mean()), rel=1e-3)


def test_a_table_gets_the_variance_alone():
    """The bootstrap's variance of a mean is that of the values over their number."""
    y = np.random.default_rng(1).normal(size=12)
    cell = nnsim.study(np.arange(12.0), y, degree=0, resamples=1000).cells[0]
    assert (cell.bias2, cell.noise) == (None, None)
    assert cell.variance == pytest.approx(y.var() / 12, rel=0.1)


def test_without_resamples_there_are_no_terms():
    cell = nnsim.study(dataset="sine", folds=3).cells[0]
    assert (cell.bias2, cell.variance, cell.noise) == (None, None, None)
