"""Switching the task, the data or the model always gives a run, and says what had to change."""

import pytest
from support import assert_same_points, run_on

from nnsim.data.generators import default_recipe, generate
from nnsim.data.real import real_points
from nnsim.experiment import changes
from nnsim.experiment.work import Work

SINE = generate(default_recipe("sine"))


@pytest.mark.parametrize("compared", [False, True])
def test_a_polynomial_that_is_too_large_for_the_other_tasks_points_gets_a_lower_degree(compared):
    digits = changes.new_run(real_points("digits"))
    work = Work(digits, rival=digits if compared else None).with_points(SINE)
    work = work.with_model("polynomial").with_task("classification")
    assert_same_points(work.run.points, digits.points)
    assert (work.run.settings.model, work.run.settings.degree) == ("polynomial", 1)
    assert "47,904 terms" in work.notice and "degree is now 1" in work.notice


def test_other_data_of_the_same_task_is_treated_alike():
    work = Work(run_on("circle", model="polynomial")).with_points(real_points("digits"))
    assert len(work.run.points) == 1797 and "degree is now 1" in work.notice


def test_terms_that_have_no_value_on_the_new_points_are_dropped_with_a_notice():
    work = Work(run_on("grades", terms="sqrt(x1)")).with_points(SINE)
    assert work.run.settings.terms == () and "sqrt(x1)" in work.notice


def test_a_classifier_gives_way_to_a_line_with_a_notice():
    work = Work(run_on("circle", model="perceptron")).with_task("regression")
    assert work.run.settings.model == "linear" and "perceptron" in work.notice


def test_a_switch_that_keeps_the_model_says_nothing():
    assert Work(run_on("circle")).with_task("regression").notice == ""


def test_an_unrelated_run_of_the_other_task_makes_the_present_points_the_spare_ones():
    work = Work(run_on("circle")).with_task("regression")
    wired = work.with_only(run_on("xor-gate"))
    assert_same_points(wired.spare, work.run.points)
