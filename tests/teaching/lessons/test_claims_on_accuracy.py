"""The lesson “When accuracy lies”, counted again by scikit-learn."""

from msgspec.structs import replace
from sklearn import metrics
from support.lesson_claims import h, play

from nnsim.teaching.lessons.library import named
from nnsim.teaching.lessons.staging import load_stage


def ill_and_called(run):
    return run.points.labels, h(run, run.points.x) > run.settings.cutoff


def counts(run):
    """The ill who are found and missed, and the well who are alarmed and left in peace."""
    return metrics.confusion_matrix(*ill_and_called(run), labels=[1, 0]).ravel().tolist()


def shares(run):
    scores = metrics.recall_score, metrics.precision_score, metrics.accuracy_score
    return [f"{score(*ill_and_called(run)):.0%}" for score in scores]


def test_the_trained_neuron_is_no_more_accurate_than_the_lazy_doctor():
    stage = play("accuracy-lies", 1)
    assert counts(stage.runs[0]) == [0, 20, 0, 380] and counts(stage.runs[-1]) == [3, 17, 2, 378]
    stage.says("20 are ill", "380 are well", f"{shares(stage.runs[-1])[2]} again", "3 of the 20")


def test_every_later_stage_has_that_same_neuron():
    weights = play("accuracy-lies", 1).runs[-1].state.weights
    for number in (2, 3, 4, 5):
        assert all(
            (run.state.weights == weights).all() for run in play("accuracy-lies", number).runs
        )


def test_its_recall_and_precision():
    stage = play("accuracy-lies", 2)
    recall, precision, _ = shares(stage.runs[0])
    stage.says(f"3 of 20, or {recall}", f"3 of 5, or {precision}", "the easy 378")


def test_a_lower_cutoff_is_less_accurate_and_costs_less():
    stage = play("accuracy-lies", 3)
    high, low = stage.runs[:2]
    assert (high.settings.cutoff, low.settings.cutoff) == (0.5, 0.1)
    stage.says("climbs to {}, while precision falls to {} and accuracy to {}".format(*shares(low)))
    for run in (high, low):
        _, missed, alarmed, _ = counts(run)
        stage.says(f"{missed} × 10 + {alarmed} = {10 * missed + alarmed}")
    stage.says("missed 17 of the ill, and raised 2", "misses 7, and raises 45")


def test_finding_nearly_all_moves_the_dot_further_right_than_up():
    stage = play("accuracy-lies", 4)
    run, before, after = stage.runs[-1], counts(stage.runs[0]), counts(stage.runs[-1])
    assert (after[2] - before[2]) / 380 > (after[0] - before[0]) / 20 > 0
    auc = metrics.roc_auc_score(run.points.labels, h(run, run.points.x))
    stage.says(f"0.02 we find {after[0]}, and alarm {after[2]}", f"Ours is {auc:.3f}")


def test_most_of_those_who_are_called_ill_are_well():
    stage = play("accuracy-lies", 5)
    (found, _, alarmed, _), (recall, precision, _) = counts(stage.runs[0]), shares(stage.runs[0])
    stage.says(
        f"finds {recall} of the ill, and alarms only {alarmed / 380:.0%}",
        f"Only {precision}, the precision: {found} ill beside {alarmed} well",
    )


def test_other_patients_tell_the_same_story():
    stage = named("accuracy-lies").stages[2]
    for seed in (0, 1, 3, 4):
        run = load_stage(replace(stage, options=stage.options | {"seed": seed})).run
        ill, p = run.points.labels == 1, h(run, run.points.x)
        usual, low = (10 * (p[ill] <= c).sum() + (p[~ill] > c).sum() for c in (0.5, 0.1))
        assert 0.94 < ((p > 0.5) == ill).mean() < 0.96 and (p[ill] > 0.5).mean() <= 0.2
        assert low < usual and ill[p > 0.05].mean() < 0.2
