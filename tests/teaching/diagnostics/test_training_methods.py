"""The diagnoses of schedules, dropout, patience, the start's scale and the output."""

import pytest
from support import forward_by, run_on

from nnsim.teaching.diagnostics.diagnoses import diagnose


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("target-on-boundary", {"output_activation": "leaky-relu"}),
        ("target-on-boundary", {"output_activation": "gelu"}),
        ("rate-decayed", {"schedule": "cosine", "decay_epochs": 2}),
        ("rate-decayed", {"schedule": "exponential", "decay_epochs": 1}),
        ("small-start", {"init_scale": 0.01}),
        ("zero-start", {"init_scale": 0}),
        ("saturated", {"init_scale": 100}),
        ("heavy-dropout", {"dropout": 0.8}),
        ("patience", {"patience": 1}),
    ],
)
def test_the_cause_is_named_and_its_remedy_fits_the_circle(name, choices):
    run = run_on("circle", 2500, **choices)
    found = diagnose(run)
    assert found.name == name
    cured = forward_by(found.remedy.apply(run), 2500)
    assert cured.scores.training.accuracy > 0.95 and diagnose(cured) is None


@pytest.mark.parametrize(
    "choices",
    [
        {"schedule": "cosine", "decay_epochs": 160},
        {"dropout": 0.2, "hidden": [12, 12]},
        {"optimizer": "rmsprop", "learning_rate": 0.01},
        {"cutoff": 0.99, "schedule": "step", "decay_epochs": 20, "learning_rate": 0.1},
    ],
)
def test_a_sound_use_is_not_blamed(choices):
    assert diagnose(run_on("circle", 160 * 16, **choices)) is None


def test_patience_says_where_it_stopped_and_where_it_returned_to():
    run = run_on("circle", 9999, patience=2, learning_rate=0.2)
    assert f"from epoch {run.best_epoch + 2} to epoch {run.best_epoch}," in diagnose(run).sentence


def test_a_leaky_output_has_learned_the_circle_although_its_sign_is_often_wrong():
    run = run_on("circle", 3200, output_activation="leaky-relu")
    h = run.problem.outputs(run.problem.output_sums(run.state.weights, run.points.x))[:, 0]
    right = (h > 0.5) == run.points.labels
    assert run.scores.training.accuracy < 0.9 and right[~run.points.held_out].all()
