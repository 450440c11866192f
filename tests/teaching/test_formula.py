import pytest
from support import run_on

from nnsim.teaching.formula import formulas
from nnsim.teaching.worked.printing import plain
from nnsim.viewmodels.tabs.least_squares_by_hand import fitted_formula


@pytest.mark.parametrize(
    ("term", "written"),
    [
        ("sin(x1)+x1", "(sin(x)+x)"),
        ("(x1+1)^2-x1", "((x+1)²−x)"),
        ("2*x1", "(2·x)"),
        ("exp(-(x1+1)^2)", "exp(−(x+1)²)"),
    ],
)
def test_a_weight_is_shown_to_multiply_the_whole_term(term, written):
    run = run_on("sine", terms=[term])
    assert formulas(run)[0] == f"h = θ₀ + θ₁{written}"
    assert plain(fitted_formula(run, 3)[0]).endswith(f"θ₁ {written}")
