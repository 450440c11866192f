"""Test sets, further tables, new samples, and inputs that are targets too."""

import json

import numpy as np
import pytest
from support import TESTS, run_on

import nnsim
from nnsim.experiment import changes
from nnsim.experiment.io import loading, saving
from nnsim.experiment.io.export import points_csv
from nnsim.experiment.io.options import prepare
from nnsim.experiment.io.report import figures
from nnsim.experiment.work import Work

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MAIN = "size,soil,kind\n1,clay,low\n2,sand,low\n3,clay,low\n6,sand,high\n7,clay,high\n8,sand,high\n"


def trained(source=None, **options):
    return prepare(source, options, 5, may_read_tables=True).trained()


@pytest.fixture
def table(tmp_path):
    def write(text, name="more.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("classification", {"patience": 2, "epochs": 30}),
        ("classification", {"model": "perceptron", "epochs": 3}),
        ("regression", {"model": "polynomial"}),
        ("regression", {"model": "neuron", "task": "regression", "epochs": 3}),
        ("regression", {"hidden": 3, "patience": 2, "epochs": 30}),
    ],
)
def test_other_test_targets_change_nothing_but_the_test_scores(task, options):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 2))
    y = rng.random(80) if task == "regression" else (x[:, 0] > rng.normal(size=80)).astype(int)
    first = nnsim.train(x, y, test=0.25, validation=0.25, **options)
    rows, other = first._work.run.points.test.ids, y.copy()
    other[rows] = 1000 if task == "regression" else 1
    second = nnsim.train(x, other, test=0.25, validation=0.25, **options)
    moved = {key for key in vars(first) if getattr(first, key) != getattr(second, key)}
    assert "test_loss" in moved and moved <= {"test_loss", "test_accuracy", "test_auc", "_work"}
    assert (len(rows), first.rows, first._work.run.points.held_out.sum()) == (20, 60, 20)


def test_the_test_loss_is_that_of_a_fit_to_the_other_points():
    x, y = np.random.default_rng(1).normal(size=(2, 30))
    result = nnsim.train(x, y, test=0.2)
    is_test = np.isin(np.arange(30), result._work.run.points.test.ids)
    line = np.polyfit(x[~is_test], y[~is_test], 1)
    assert result.test_loss == pytest.approx(((np.polyval(line, x) - y)[is_test] ** 2).mean())
    assert (result.test_accuracy, result.auc, result.best_epoch) == (None, None, None)


def test_a_test_set_that_is_given_up_leaves_the_points_as_they_were():
    run = run_on("moons")
    back = changes.set_test_share(changes.set_test_share(run, 0.3), 0)
    assert back.points.has_values_of(run.points) and back.points.test is None


def test_a_term_without_a_value_at_a_test_point_does_not_rule_out_the_model(table):
    with pytest.warns(UserWarning, match="no test loss"):
        result = nnsim.train(
            [1, 2, 3], [0.5, 1, 2], terms="log(x)", test_file=table("x1,y\n-1,2\n")
        )
    assert result.test_loss is None and result.loss > 0


def test_further_tables_take_the_columns_classes_and_encodings_of_the_first(table):
    more = table("Kind;soil;note;size\nLOW;sand;a;1,5\nlow;sand;b;9\nlow;;c;2\n")
    main, options = table(MAIN, "main.csv"), {"inputs": "size,soil", "model": "linear"}
    run = trained(main, test_file=more, validation_file=more, **options).run
    expected = [[1.5, 0, 1], [9, 0, 1]]
    assert run.points.test.x.tolist() == run.points.x[run.points.held_out].tolist() == expected
    found = figures(run)
    assert found["test_accuracy"] == found["validation_accuracy"] == 0.5
    assert (found["rows"], found["skipped_rows"]) == (8, 1)
    assert found["weights"] == figures(trained(main, **options).run)["weights"]


def test_a_test_file_follows_the_positive_class_also_for_a_saved_run(table):
    more = table("6,3,5,2,virginica\n5,3.4,1.5,0.2,setosa\n")
    options = {"dataset": "iris", "positive_class": "setosa"}
    at_once = trained(test_file=more, **options)
    later = trained(trained(**options), test_file=more, steps=0)
    assert figures(later.run) == figures(at_once.run) and figures(later.run)["test_accuracy"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size,soil\n1,clay\n2,sand\n", "no target column “kind”"),
        ("width,soil,kind\n1,clay,low\n", "no column “size”"),
        ("size,soil,kind\n1,clay,low\n1,clay,mid\n", "Line 3 has the class “mid”"),
        ("size,soil,kind\n1,loam,low\n", "Line 2 has “loam” under “soil”"),
        ("size,soil,kind\nbig,clay,low\n1,clay,\n", "text where numbers|no points"),
    ],
)
def test_a_table_that_does_not_match_is_refused_by_name(table, text, cause):
    with pytest.raises(nnsim.NnsimError, match=rf"more\.csv: .*({cause})"):
        trained(table(MAIN, "main.csv"), inputs="size,soil", test_file=table(text))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dataset": "line", "test": 0.8}, "no points are left"),
        ({"dataset": "line", "test": 0.1, "test_file": "t.csv"}, "not both"),
        ({"dataset": "line", "formula": "x"}, "only to the data set “formula”"),
        ({"dataset": "iris", "sample": 1}, "none can be drawn afresh"),
        ({"dataset": "iris", "inputs": "2-9"}, "within the columns 1-5"),
    ],
)
def test_options_that_cannot_hold_are_refused(options, cause):
    with pytest.raises(nnsim.NnsimError, match=cause):
        nnsim.train(**options)


def test_a_lessons_options_cannot_name_a_table(table):
    with pytest.raises(nnsim.NnsimError, match="A lesson cannot read a file"):
        prepare(None, {"dataset": "line", "test_file": str(table("x1,y\n1,2\n"))})


@pytest.mark.parametrize("dataset", ["moons", "formula", "iris"])
def test_a_new_sample_keeps_the_model_and_the_shares(dataset):
    options = {"dataset": dataset, "hidden": 3, "test": 0.2, "validation": 0.3}
    old = trained(**options).run
    new = changes.new_sample(old)
    assert (new.settings, new.state.step) == (old.settings, 0)
    assert np.array_equal(new.state.weights, old.experiment.weights)
    assert (new.points.test_count, new.points.held_out.sum()) == (
        old.points.test_count,
        old.points.held_out.sum(),
    )
    assert not np.array_equal(new.points.test.x, old.points.test.x)
    assert changes.new_sample(new).points.has_values_of(trained(sample=2, **options).run.points)


def test_a_formula_and_a_revealed_test_set_are_saved(tmp_path):
    work = trained(dataset="formula", formula="x₁²", range="0,2", test=0.3).with_test_revealed()
    saving.save(work, path := tmp_path / "run.nnsim")
    opened = loading.load(path)
    assert opened.shown_test.has_values_of(work.shown_test)
    assert figures(opened.run) == figures(work.run)
    assert changes.new_sample(opened.run).points.has_values_of(changes.new_sample(work.run).points)
    assert opened.with_run(changes.restart(opened.run)).revealed
    assert not opened.with_run(changes.new_sample(opened.run)).revealed


@pytest.mark.parametrize(
    ("options", "needed"),
    [
        ({"dataset": "moons", "optimizer": "adam", "sample": 1}, 1),
        ({"dataset": "moons", "test": 0.1}, 2),
        ({"dataset": "moons", "cutoff": 0.5}, 2),
        ({"dataset": "moons", "activation": "gelu"}, 2),
        ({"dataset": "moons", "model": "perceptron"}, 2),
        ({"dataset": "imbalanced"}, 2),
    ],
)
def test_only_a_file_that_uses_something_new_is_of_format_2(tmp_path, options, needed):
    saving.save(trained(epochs=1, **options), path := tmp_path / "run.nnsim")
    saved = json.loads(path.read_bytes())
    assert saved["format"] == needed
    if needed == 1:  # 0.1.0 refuses a key that it does not know
        released = json.loads((TESTS / "saved" / "format-1" / "edited-mlp.nnsim").read_bytes())
        assert (saved.keys(), saved["points"].keys()) == (
            released.keys(),
            released["points"].keys(),
        )


def test_ranges_of_inputs_and_targets_may_overlap(table):
    path = table("a,b,c,1-2\n1,5,2,0\n3,1,7,1\n4,4,1,5\n2,9,3,2\n8,2,2,4\n")
    run = trained(path, inputs="1-3", target="2-3").run
    assert (run.points.columns.inputs, run.points.columns.targets) == (("a", "b", "c"), ("b", "c"))
    assert run.scores.training.loss == pytest.approx(0) and not run.points.are_own_targets
    assert points_csv(run).startswith("a,b,c,prediction_b,prediction_c")
    assert trained(path, inputs="1-3", target="1-3").run.points.are_own_targets
    assert trained(path, inputs="1-2", target="a").run.points.columns.inputs == ("1-2",)


@pytest.mark.parametrize("seed", range(3))
def test_the_8_3_8_encoder_learns_its_patterns_by_default(seed):
    result = nnsim.train(dataset="8-3-8", seed=seed)
    assert [np.shape(w) for w in result.weights] == [(9, 3), (4, 8)]
    assert np.array_equal(result.predict(np.eye(8)).round(), np.eye(8))


def test_the_digits_autoencoder_comes_close_to_principal_components():
    result = nnsim.train(dataset="digits-autoencoder", epochs=50)
    x = result._work.run.points.x
    beyond_six = (np.linalg.svd(x - x.mean(axis=0), compute_uv=False)[6:] ** 2).sum()
    assert result._work.run.points.are_own_targets and result.sse < beyond_six


def test_an_autoencoders_settings_do_not_stay_with_other_points():
    line = run_on("line", model="mlp", hidden=5)
    encoder = Work(line).with_points(run_on("8-3-8").points)
    assert encoder.run.problem.shape == (8, 3, 8)
    assert encoder.with_points(line.points).run.settings == line.settings
