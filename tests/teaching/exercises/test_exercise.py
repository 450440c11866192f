import pytest

from nnsim import NnsimError
from nnsim.teaching.exercises.exercise import Exercise


@pytest.mark.parametrize(
    ("matrix", "no_bias", "advice"),
    [
        ("1 2 3; 1 2 3; 1 2 3; 1 2 3", False, r"out × in.* columns as rows\.$"),
        ("1 2 3 4; 1 2 3 4", False, "Add the biases as the first row, or tick No biases"),
        ("1 2; 1 2; 1 2; 1 2", False, "out × in.* Add the biases"),
        ("1 2 3 4; 1 2 3 4; 1 2 3 4", True, "untick No biases"),
        ("1 2 3 4", False, r"one for each of its inputs\.$"),
    ],
)
def test_a_matrix_in_another_layout_gets_a_message_that_suggests_it(matrix, no_bias, advice):
    with pytest.raises(NnsimError, match=advice):
        Exercise("2-4", (matrix,), "1 2", "1 2 3 4", {"no_bias": no_bias}).run()


def test_an_out_in_matrix_with_the_right_number_of_rows_is_recognized_too():
    with pytest.raises(NnsimError, match=r"needs 3 numbers, not 2.* out × in.* Add the biases"):
        Exercise("2-3", ("1 2; 1 2; 1 2",), "1 2", "1 2 3", {}).run()
