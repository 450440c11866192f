"""Folds, resamples and learning curves, checked against scikit-learn where it has the same."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import nnsim
from nnsim.experiment.io.options import prepare
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.studies.study import Study

RANDOM = np.random.default_rng(5)
X = RANDOM.normal(3, 2, (23, 2))
Y = X[:, 0] - 0.5 * X[:, 1] ** 2 + RANDOM.normal(size=23)
LABELS = np.array(list("a" * 13 + "b" * 7 + "c" * 3))
SQUARED = "neg_mean_squared_error"


def planned(source, options, **plan):
    return Study.of(prepare(source, options).work.run, StudyPlan.of(**plan))


def splits(cell):
    held = [np.array(run.held_out) - 1 for run in cell.runs]
    return [(np.setdiff1d(np.arange(len(X)), rows), rows) for rows in held]


@pytest.mark.parametrize("folds", [2, 3, 5, 7, 23])
def test_folds_partition_the_points_and_spread_each_class_evenly(folds):
    cell = nnsim.study(X, LABELS, folds=folds, validation=0.3, epochs=0).cells[0]
    held = [rows for _, rows in splits(cell)]
    assert sorted(np.concatenate(held)) == list(range(23))
    assert np.ptp([len(rows) for rows in held]) <= 1
    for name in "abc":
        assert np.ptp([np.count_nonzero(LABELS[rows] == name) for rows in held]) <= 1


def test_cross_validation_agrees_with_scikit_learn():
    result = nnsim.study(X, Y, vary={"degree": [1, 2, 3]}, folds=7)
    means = []
    for degree, cell in enumerate(result.cells, start=1):
        model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
        scores = cross_validate(
            model, X, Y, cv=splits(result.cells[0]), scoring=SQUARED, return_train_score=True
        )
        held_out = -scores["test_score"]
        assert [run.validation_loss for run in cell.runs] == pytest.approx(held_out, rel=1e-7)
        assert cell.loss == pytest.approx(-scores["train_score"].mean())
        assert cell.validation_loss == pytest.approx(held_out.mean())
        assert cell.validation_loss_sd == pytest.approx(held_out.std(ddof=1))
        means.append(held_out.mean())
    assert result.best == np.argmin(means) == 1


def test_leave_one_out_scales_each_fold_by_its_own_training_points():
    cell = nnsim.study(X, Y, folds="all", l2=0.5, scale="standard").cells[0]
    model = make_pipeline(StandardScaler(), Ridge(alpha=0.5 * 22))
    expected = -cross_val_score(model, X, Y, cv=LeaveOneOut(), scoring=SQUARED)
    assert [run.held_out for run in cell.runs] == [[number] for number in range(1, 24)]
    assert [run.validation_loss for run in cell.runs] == pytest.approx(expected)


def test_repeat_i_is_train_with_seed_plus_i_on_the_same_points():
    runs = nnsim.study(X, LABELS, repeats=3, seed=7, epochs=4).cells[0].runs
    assert [run.seed for run in runs] == [7, 8, 9]
    for run in runs:
        alone = nnsim.train(X, LABELS, seed=run.seed, epochs=4)
        for ours, theirs in zip(run.weights, alone.weights, strict=True):
            assert np.array(ours) == pytest.approx(np.array(theirs))


@pytest.mark.parametrize(
    "options",
    [
        {"dataset": "sine", "degree": 3},
        {"dataset": "sine", "degree": 3, "test": 0.25},
        {"dataset": "four-classes", "model": "linear"},
        {"dataset": "moons", "epochs": 3},
    ],
)
def test_a_resample_of_generated_data_is_what_train_draws_with_its_seed(options):
    result = nnsim.study(vary={"points": [12, 30]}, resamples=3, seed=4, **options)
    for cell in result.cells:
        assert [run.seed for run in cell.runs] == [4, 5, 6]
        for run in cell.runs:
            alone = nnsim.train(seed=run.seed, **cell.settings, **options)
            assert (run.loss, run.validation_loss) == pytest.approx(
                (alone.loss, alone.validation_loss)
            )


def test_a_bootstrap_draws_only_from_the_training_points_of_its_fold():
    study = planned((X, Y), {}, resamples=3, folds=2)
    for number in range(6):
        points = study.points_of(number)
        held = X[study.design.held_out_numbers(number) - 1]
        assert np.array_equal(points.x[points.held_out], held)
        trained = points.x[~points.held_out, 0]
        assert len(np.unique(trained)) < len(trained) == 23 - len(held)
        assert set(trained) <= set(X[:, 0]) - set(held[:, 0])


def test_a_tables_learning_curve_adds_training_points_and_keeps_the_held_out_ones():
    study = planned((X, LABELS), {"validation": 0.2}, vary={"points": [3, 8, 18]})
    samples = [study.problem_of(number) for number in range(3)]
    few, more, every = (set(each.training.ids) for each in samples)
    assert few < more < every
    assert (len(few), len(more), len(every)) == (3, 8, 18)
    assert sorted(samples[0].training.labels) == [0, 1, 2]
    assert len({tuple(each.held_out.ids) for each in samples}) == 1


@pytest.mark.parametrize(
    "plan", [{"folds": 4}, {"folds": "all"}, {"resamples": 5}, {"vary": {"points": [5, 9]}}]
)
def test_the_test_set_has_no_part_in_a_study(plan):
    options = {"test": 0.3, "validation": 0.2}
    rows = prepare((X, Y), options).work.run.points.test.ids
    x, y = X.copy(), Y.copy()
    x[rows], y[rows] = 99, -99
    for one, other in zip(
        *(nnsim.study(*data, **options, **plan).cells for data in ((X, Y), (x, y))), strict=True
    ):
        assert (one.validation_loss, one.variance) == (other.validation_loss, other.variance)
        held = {number - 1 for run in one.runs for number in run.held_out}
        assert held.isdisjoint(rows)
        assert "folds" not in plan or held == set(range(23)) - set(rows)
