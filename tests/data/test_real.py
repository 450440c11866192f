import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris
from support import PUBLISHED, forward_by

import nnsim
from nnsim.data.generators import DATA_SETS, default_recipe, generate
from nnsim.data.real import REAL_DATA, real_points
from nnsim.experiment.changes import new_run
from nnsim.experiment.config.settings import MODELS


@pytest.mark.parametrize(("name", "load"), [("iris", load_iris), ("digits", load_digits)])
def test_the_numbers_are_scikit_learns(name, load):
    points, theirs = real_points(name), load()
    np.testing.assert_array_equal(points.x, theirs.data)
    np.testing.assert_array_equal(points.labels, theirs.target)
    assert points.columns.inputs == tuple(theirs.feature_names)
    assert points.columns.classes == tuple(map(str, theirs.target_names))
    assert points.measured
    assert not points.held_out.any()


def test_penguins_are_told_apart_by_their_four_measurements():
    points = real_points("penguins")
    assert points.class_counts() == {"Adelie": 151, "Chinstrap": 68, "Gentoo": 123}
    assert (points.x[0].tolist(), points.skipped_rows) == ([39.1, 18.7, 181, 3750], 2)


@pytest.mark.parametrize("number", range(4))
def test_anscombes_quartet_gives_the_published_lines(number):
    result, expected = (
        nnsim.train(dataset=f"anscombe-{number + 1}"),
        PUBLISHED["anscombe"]["expected"],
    )
    np.testing.assert_allclose(np.ravel(result.weights), expected["intercept_slope"][number])
    assert result.sse == pytest.approx(expected["sse"][number])


def test_columns_and_a_positive_class_can_be_chosen():
    options = {"inputs": "petal length,4", "positive_class": "setosa", "model": "perceptron"}
    result = nnsim.train(dataset="iris", **options)
    assert (result.inputs, result.status) == (
        ["petal length (cm)", "petal width (cm)"],
        "converged",
    )
    with pytest.warns(UserWarning, match="2 of 344 rows"):
        result = nnsim.train(dataset="penguins", target="body mass")
    assert (result.task, len(result.inputs)) == ("regression", 3)


@pytest.mark.parametrize("name", [*DATA_SETS, *REAL_DATA])
def test_no_built_in_data_set_diverges_under_any_models_defaults(name):
    points = real_points(name) if name in REAL_DATA else generate(default_recipe(name))
    for model in MODELS:
        if points.task == "regression" and model in ("perceptron", "neuron"):
            continue
        if name.startswith("digits") and model == "polynomial":
            with pytest.raises(nnsim.NnsimError, match="47,904 terms"):
                new_run(points, model=model)
        else:
            assert forward_by(new_run(points, model=model), 300).status != "diverged"
