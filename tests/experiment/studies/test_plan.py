import numpy as np
import pytest

from nnsim import NnsimError
from nnsim.experiment.studies.plan import StudyPlan, value_text


@pytest.mark.parametrize(
    ("name", "typed", "values"),
    [
        ("degree", "1 2,3; 4", (1, 2, 3, 4)),
        ("learning-rate", "0,05 0,1", (0.05, 0.1)),
        ("learning_rate", "0.05,0.1", (0.05, 0.1)),
        ("hidden", "none 2, 4,4", ((), (2,), (4, 4))),
        ("activation", "tanh,relu", (("tanh",), ("relu",))),
        ("activation", "tanh,relu relu", (("tanh", "relu"), ("relu",))),
        ("terms", "x1; x1, max(x1, x2)", (("x1",), ("x1", "max(x1, x2)"))),
        ("batch-size", "1 all", (1, "all")),
        ("no-bias", "false True", (False, True)),
        ("points", np.array([5, 10]), (5, 10)),
        ("seed", range(2), (0, 1)),
    ],
)
def test_values_are_read_as_each_setting_reads_them(name, typed, values):
    plan = StudyPlan.of({name: typed})
    assert plan.vary == ((name.replace("-", "_"), values),)
    assert StudyPlan.of(**plan.options()) == plan
    assert StudyPlan.of({name: list(map(value_text, values))}) == plan


def test_the_first_varied_name_changes_slowest():
    plan = StudyPlan.of([("l2", "0 1"), ("degree", "2 3")])
    assert [tuple(cell.values()) for cell in plan.combinations()] == [
        (0, 2),
        (0, 3),
        (1, 2),
        (1, 3),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": "degree"}, "vary must give names their values"),
        ({"vary": {"colour": "1"}}, "“colour” cannot be varied. Choose from model"),
        ({"vary": {"degree": ""}}, "Give a list of values for degree"),
        ({"vary": {"degree": 3}}, "Give a list of values for degree"),
        ({"vary": {"degree": np.array(3)}}, "Give a list of values for degree"),
        ({"vary": {"degree": "1 two"}}, "degree must be a whole number"),
        ({"vary": {"seed": range(10**12)}}, "more values than the limit of 10,000"),
        ({"vary": [("l2", "1"), ("l2", "2")]}, "l2 is varied twice"),
        ({"vary": {"l1": "0", "l2": "0", "seed": "0"}}, "at most 2 settings, not 3"),
        ({"folds": 1}, "folds must be a whole number from 2"),
        ({"repeats": 0}, "repeats must be"),
        ({"resamples": True}, "resamples must be"),
        ({"epochs": -1}, "epochs must be"),
    ],
)
def test_a_bad_plan_is_refused_in_plain_words(options, message):
    with pytest.raises(NnsimError, match=message):
        StudyPlan.of(**options)
