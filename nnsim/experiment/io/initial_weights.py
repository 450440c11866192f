"""Starting a run from weights given as numbers, or from where a saved run stands."""

import codecs
import os
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.array_likes import plain_array, real_array
from nnsim.data.files import as_path, read_bytes
from nnsim.data.points import Points
from nnsim.experiment.config.presets import adapt, resolve
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.experiment import InitialWeights, set_up
from nnsim.experiment.io.loading import is_experiment, load
from nnsim.experiment.run import Run
from nnsim.experiment.training.problem import Problem
from nnsim.learning.weights import layers_of, shape_name

_LAYOUT = "a list of matrices W[l][i][j], each with the biases in row 0"


def start_from(weights: object, points: Points, choices: dict[str, Any]) -> Run:
    """`weights` is a path or nested lists. The network's shape follows from them."""
    if "init" in choices:
        raise NnsimError("Give either init or weights, not both.")
    if isinstance(weights, str | os.PathLike) and is_experiment(as_path(weights)):
        earlier = load(as_path(weights)).run
        problem, before = earlier.problem, earlier.settings
        initial = InitialWeights(layers_of(earlier.state.weights, problem.shape), problem.scaling)
        model = choices.get("model", before.model)
        names = ["scale", "terms" if before.terms else "degree"]
        if model == before.model:
            names += [name for name, spec in SPECS.items() if spec.goes_with_weights]
        base = resolve({name: getattr(before, name) for name in names} | {"model": model}, points)
        settings = adapt(base, points, **choices, init="given")
    else:
        initial = parse_weights(
            _read(as_path(weights)) if isinstance(weights, str | os.PathLike) else weights
        )
        shaped = {"hidden": initial.shape[1:-1]}
        settings = resolve(shaped | choices | {"init": "given"}, points)
    wanted = Problem(points, settings, None).shape
    if initial.shape != wanted:
        found, expected = shape_name(initial.shape), shape_name(wanted)
        raise NnsimError(f"The weights are for a {found} network, but this one is {expected}.")
    return Run.start(set_up(points, settings, initial))


def parse_weights(matrices: Any) -> InitialWeights:
    try:
        # One layer too many is enough for the limit on hidden layers to refuse.
        first = islice(matrices, limits.HIDDEN_LAYERS + 2)
        layers = [real_array(plain_array(matrix)) for matrix in first]
    except (TypeError, ValueError, OverflowError):
        layers = []
    if not layers or any(w.ndim != 2 or w.size == 0 for w in layers):
        raise NnsimError(f"The weights must be {_LAYOUT}.")
    for number, (before, w) in enumerate(pairwise(layers), start=2):
        if len(w) != before.shape[1] + 1:
            raise NnsimError(
                f"Layer {number} has {len(w)} rows of weights, but needs {before.shape[1] + 1}: "
                "the biases, then one for each neuron of the layer before."
            )
    if not all((np.abs(w) <= limits.MAGNITUDE).all() for w in layers):
        raise NnsimError(f"Every weight must be a number within ±{limits.MAGNITUDE:g}.")
    return InitialWeights(layers)


def _read(path: Path) -> list[list[list[float]]]:
    content = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    try:
        return msgspec.json.decode(content, type=list[list[list[float]]])
    except (msgspec.DecodeError, RecursionError) as error:
        raise NnsimError(f"{path.name} must hold {_LAYOUT}, as JSON: {error}.") from error
