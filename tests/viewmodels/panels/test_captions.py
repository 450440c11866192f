import numpy as np
from support import forward_by, run_on

from nnsim.experiment.io.options import prepare
from nnsim.viewmodels.panels.captions import run_caption


def test_a_caption_names_the_model_and_says_how_it_stands():
    perceptron = forward_by(run_on("and-gate", model="perceptron"), 100)
    corrections = perceptron.state.updates
    assert run_caption(perceptron) == f"Perceptron · {corrections} corrections · 0 of 4 wrong"
    assert run_caption(run_on("circle", steps=32, hidden=[3])).startswith("Network 2-3-1 · epoch 2")
    assert run_caption(run_on("four-classes", model="neuron")).startswith("4 neurons · ")


def test_the_test_score_is_in_the_caption_only_once_it_is_revealed():
    job = prepare(None, {"dataset": "line", "model": "linear", "test": 0.5, "validation": 0})
    run = job.work.advanced(job.goal).run
    line, test = np.polyfit(run.points.x[:, 0], run.points.y[:, 0], 1), run.points.test
    loss = np.mean((np.polyval(line, test.x[:, 0]) - test.y[:, 0]) ** 2)
    assert run_caption(run).endswith("test covered") and f"{loss:.3g}" not in run_caption(run)
    assert run_caption(run, revealed=True).endswith(f"test {loss:.3g}")


def test_a_caption_names_a_penalty_only_if_there_is_one():
    assert run_caption(run_on("sine", model="polynomial", l2=0.01)).startswith(
        "Degree 3, λ₂ = 0.01 · "
    )
    assert "λ" not in run_caption(run_on("sine", model="polynomial"))
