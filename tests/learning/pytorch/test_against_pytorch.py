"""The optimizers, schedules and activations train as PyTorch's do. See make_answers.py."""

import json
from pathlib import Path

import numpy as np
import pytest

import nnsim

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text())


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("case", ANSWERS["cases"], ids=lambda case: str(case["options"]))
def test_training_reaches_pytorchs_weights(case):
    setup = {"task": "regression", "order": "in-order", "validation": 0, "scale": "none"}
    options = setup | ANSWERS["options"] | case["options"]
    result = nnsim.train(ANSWERS["x"], ANSWERS["y"], weights=ANSWERS["start"], **options)
    for ours, theirs in zip(result.weights, case["weights"], strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-12)
