import pytest

from nnsim import NnsimError
from nnsim.data.typed_numbers import AmbiguousNumberError, read_number, split_numbers
from nnsim.teaching.numbers import significant


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,05", 0.05),
        ("0,050", 0.05),
        (",5", 0.5),
        ("−1,25", -1.25),
        ("2,5e-3", 0.0025),
        ("1.234", 1.234),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("2,5×10⁻⁵", 2.5e-5),
    ],
)
def test_either_decimal_mark_is_read(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize("value", [-3.5e-7, 0.125, 2e12])
def test_a_number_is_read_as_it_is_shown(value):
    assert read_number(significant(value)) == value


def test_a_comma_before_three_digits_is_guessed_at_only_in_a_whole_number():
    with pytest.raises(AmbiguousNumberError, match=r"1250 or 1\.25, since a comma"):
        read_number("1,250")
    assert read_number("1,250", whole=True) == 1250


@pytest.mark.parametrize("text", ["", "abc", "1,2,3", "5 kg", "nan", "1e999"])
def test_other_text_is_refused(text):
    with pytest.raises(NnsimError):
        read_number(text)


@pytest.mark.parametrize(
    ("text", "count", "values"),
    [
        ("0,05 0,1", None, [0.05, 0.1]),
        ("0,05; 0,1", None, [0.05, 0.1]),
        ("0,05, 0,1,", None, [0.05, 0.1]),
        ("0.05,0.1", None, [0.05, 0.1]),
        ("0,05", None, [0.05]),
        ("1,2,3", None, [1, 2, 3]),
        ("1,-2", None, [1, -2]),
        ("1,2", 2, [1, 2]),
        ("1,2", 1, [1.2]),
        ("0,05", 2, [0.05]),
    ],
)
def test_a_list_is_split_as_it_was_meant(text, count, values):
    assert [read_number(each) for each in split_numbers(text, count)] == values


@pytest.mark.parametrize("text", ["1,2", "0,05,0,1"])
def test_a_list_with_two_readings_is_refused_with_the_cause(text):
    with pytest.raises(AmbiguousNumberError, match="mark decimals or separate numbers"):
        split_numbers(text)
