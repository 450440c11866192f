from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score
from support import run_on

from nnsim.data.real import REAL_DATA, real_points
from nnsim.experiment.changes import new_run
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.studies.study import Study
from nnsim.viewmodels.studies import cell_charts, run_charts
from nnsim.viewmodels.studies.chart import setting_axis
from nnsim.viewmodels.studies.fits import MOST_FITS, bundle_chart
from nnsim.viewmodels.studies.focus import StudyFocus, summaries_of
from nnsim.viewmodels.studies.questions import (
    QUESTIONS,
    TypedPlan,
    question_of,
    usual_values,
    variables_for,
)
from nnsim.viewmodels.tabs.landscape import compute_landscape

CHARTS = {
    "values": cell_charts.values_chart,
    "grid": cell_charts.grid_chart,
    "errors": cell_charts.errors_chart,
    "runs": run_charts.runs_chart,
    "histogram": run_charts.histogram_chart,
    "epochs": run_charts.epochs_chart,
}
RUNS = [
    ("circle", {}),
    ("sine", {"model": "polynomial"}),
    ("and-gate", {"model": "perceptron"}),
    ("anscombe-1", {"model": "linear"}),
    ("iris", {}),
]


def focus_on(study, cell=0, run=0, score="loss"):
    asked = {"cell": cell, "run": run, "picture": "", "summary": "", "score": score}
    return StudyFocus.of(study, SimpleNamespace(**{f"study_{k}": v for k, v in asked.items()}))


def on_sine(**plan):
    return Study.of(run_on("sine", model="polynomial"), StudyPlan.of(**plan)).advanced()


def left_out_losses(points, degree):
    terms = np.vander(points.x[:, 0], degree + 1)
    scoring = "neg_mean_squared_error"
    return -cross_val_score(LinearRegression(), terms, points.y, cv=LeaveOneOut(), scoring=scoring)


def test_the_validation_curve_and_the_folds_bars_are_scikit_learns():
    study = on_sine(vary={"degree": "5 1 3"}, folds="all")
    expected = [left_out_losses(study.base.points, degree) for degree in (1, 3, 5)]
    chart, means = cell_charts.values_chart(focus_on(study)), np.mean(expected, axis=1)
    held_out = chart.lines[1]
    np.testing.assert_allclose(held_out.v, chart.up.places(means))
    assert [m.u for m in chart.marks if m.kind == "best"] == [held_out.u[means.argmin()]]
    bars = run_charts.runs_chart(focus_on(study, cell=3)).bars[0]
    np.testing.assert_allclose(bars.boxes[:, 3], expected[1], atol=1e-9)


def test_the_bundle_has_numpys_fits_and_the_bars_their_bias_and_variance():
    study = on_sine(vary={"degree": "1 3"}, resamples=12)
    focus, x, truth = focus_on(study, cell=2), study.input_range.x, study.input_range.true_values
    samples = [study.points_of(number) for number in range(12, 24)]
    fits = [np.polyfit(p.x[~p.held_out, 0], p.y[~p.held_out, 0], 3) for p in samples]
    thin = [line for line in bundle_chart(focus).lines if line.thin]
    for line, fit in zip(thin, fits, strict=True):
        np.testing.assert_allclose(line.v, np.polyval(fit, line.u), atol=1e-8)
    h = np.array([np.polyval(fit, x) for fit in fits])
    sizes = [np.ptp(bars.boxes[1, 2:]) for bars in cell_charts.errors_chart(focus).bars]
    misses = [p.y[:, 0] - np.interp(p.x[:, 0], x[:, 0], truth[:, 0]) for p in samples]
    assert sizes[0] == pytest.approx(np.var(misses), rel=0.2)
    np.testing.assert_allclose(sizes[1:], [((h.mean(0) - truth) ** 2).mean(), h.var(0).mean()])


def test_a_huge_bundle_draws_some_and_the_histogram_counts_all():
    focus = focus_on(on_sine(resamples=250))
    assert sum(line.thin for line in bundle_chart(focus).lines) == MOST_FITS
    assert run_charts.histogram_chart(focus).bars[0].boxes[:, 3].sum() == 250


def test_a_second_setting_names_a_learning_curve_for_each_value():
    study = on_sine(vary={"points": "20 40 80", "degree": "1 3"})
    chart = cell_charts.values_chart(focus_on(study))
    assert [name.text for name in chart.key[:2]] == ["Degree 1", "Degree 3"]
    losses = [cell.validation_loss for cell in study.cells if cell.settings["degree"] == 3]
    np.testing.assert_allclose(chart.lines[3].v, chart.up.places(losses))


def test_the_heat_map_is_darkest_where_the_loss_is_least():
    study = on_sine(vary={"degree": "1 5 3", "l2": "10 0"})
    heat = cell_charts.grid_chart(focus_on(study)).heat
    losses = np.reshape([cell.validation_loss for cell in study.cells], (3, 2)).T
    assert heat.argmax() == losses.argmin() and heat.argmin() == losses.argmax()


def test_penalties_lie_on_a_logarithmic_axis_with_zero_before_them():
    assert setting_axis("l2", [0.0, 0.01, 0.1, 1.0])[1] == pytest.approx([-3, -2, -1, 0])


@pytest.mark.parametrize("rates", ["0.01 1e6", "1e6 1e7"])
def test_every_summary_is_drawable_before_training_and_marks_what_diverged(rates):
    plan = StudyPlan.of({"learning_rate": rates, "seed": "1 2"}, resamples=2, epochs=3)
    waiting = Study.of(run_on("line", model="linear", solver="gradient"), plan)
    for study in (waiting, waiting.advanced()):
        assert set(summaries_of(study)) == set(CHARTS)
        for make in (*CHARTS.values(), bundle_chart):
            chart = make(focus_on(study, cell=4))
            for low, high in (chart.across.span, chart.up.span):
                assert np.isfinite([low, high]).all() and low < high
            assert any("diverged" in name.text for name in chart.key) == study.finished


@pytest.mark.parametrize(("data", "settings"), RUNS)
def test_each_question_and_setting_comes_with_a_plan_that_can_be_run(data, settings):
    run = new_run(real_points(data), **settings) if data in REAL_DATA else run_on(data, **settings)
    for key, question in QUESTIONS.items():
        if question.applies(run):
            typed = question.usual(run)
            study = Study.of(run, typed.plan())
            assert len(study.runs) == typed.run_count(run) and not study.design.warnings()
            assert question_of(study.plan) == key
    for name in variables_for(run):
        plan = TypedPlan(name, usual_values(name, run)).plan()
        assert TypedPlan.of(plan).plan() == plan and Study.of(run, plan).runs


@pytest.mark.parametrize(
    "vary",
    [{"hidden": [(4, 4), ()]}, {"terms": [("x1", "x2")]}, {"activation": [("relu", "tanh")]}],
)
def test_the_form_gives_back_a_plan_of_lists(vary):
    plan = StudyPlan.of(vary, folds="all")
    assert TypedPlan.of(plan).plan() == plan


def test_the_loaded_run_is_in_focus_and_the_key_has_its_cells_scores():
    study = replace(on_sine(vary={"degree": "1 5"}, folds="all"), loaded=3)
    focus, loss = focus_on(study), left_out_losses(study.base.points, 1).mean()
    assert (focus.cell, focus.number, focus.is_picked) == (0, 3, True)
    assert f"held out {loss:.3f}" in [name.text for name in cell_charts.values_chart(focus).key]
    assert focus_on(study, cell=2).number == len(study.base.points)


def test_with_nothing_held_out_the_focus_ends_on_the_least_training_loss():
    run = new_run(real_points("anscombe-2").split(0, 0), model="polynomial")
    assert focus_on(Study.of(run, StudyPlan.of({"degree": "0 2 1"})).advanced()).cell == 1


def test_a_landscapes_least_loss_is_that_of_least_squares():
    run = run_on("line", model="linear", solver="gradient")
    x, y = run.problem.training.x, run.problem.training.y
    least = np.linalg.lstsq(x, y)[1][0] / len(x)
    assert compute_landscape(run, (1, 0)).least_loss == pytest.approx(least)
