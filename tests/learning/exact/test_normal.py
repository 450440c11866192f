import math

import numpy as np

from nnsim.learning.exact.normal import cumulative


def test_the_normal_distribution_function_is_exact_to_rounding():
    s = np.random.default_rng(0).uniform(-9, 9, 20_000)
    exact = [math.erfc(-each / math.sqrt(2)) / 2 for each in s]
    np.testing.assert_allclose(cumulative(s), exact, rtol=0, atol=6e-16)
    np.testing.assert_allclose(cumulative(s), exact, rtol=1e-10)


def test_it_takes_any_number_without_a_warning():
    with np.errstate(all="raise", under="ignore"):
        phi = cumulative(np.array([-np.inf, -1e300, 0, 1e300, np.nan]))
    np.testing.assert_array_equal(phi, [0, 0, 0.5, 1, np.nan])
