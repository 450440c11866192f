"""Which file format a lesson needs.

This lists what release 0.1.0 understood, which will never change. Any other key, kind of action or
choice needs today's format, so a new one is never added here.
"""

import msgspec
from msgspec.structs import replace

from nnsim.experiment.io.schema import FORMAT
from nnsim.teaching.lessons.schema import Lesson

_Known = dict[str, "_Known"] | set[str] | None
"""An object's keys, or the names that a value may be, or None for any value.

A list is known if each of its items is.
"""


def _keys(free: str, **limited: _Known) -> _Known:
    return dict.fromkeys(free.split()) | limited


def _names(names: str) -> _Known:
    return set(names.split())


_ACTIVATIONS = _names("tanh sigmoid relu leaky-relu identity sign step softmax")
_OPTIONS = _keys(
    """points noise inputs target positive_class validation degree terms hidden steepness
    learning_rate batch_size l2 l1 no_bias freeze_biases seed weights epochs steps""",
    dataset=_names("""
        circle xor blobs spiral moons four-classes and-gate or-gate nand-gate xor-gate xnor-gate
        line sine plane bumps grades iris penguins digits anscombe-1 anscombe-2 anscombe-3
        anscombe-4
    """),
    coding=_names("plus-minus zero-one"),
    task=_names("classification regression"),
    model=_names("linear polynomial perceptron neuron mlp"),
    activation=_ACTIVATIONS,
    output_activation=_ACTIVATIONS,
    solver=_names("exact gradient"),
    loss=_names("squared half-squared cross-entropy"),
    optimizer=_names("sgd momentum adam"),
    init=_names("random zero"),
    order=_names("shuffle in-order random"),
    scale=_names("none standard"),
)
_VIEW = _keys(
    "thresholds decimals point window probe",
    tab=_names("""
        compare formula network backprop truth-table digits predicted table hidden-space landscape
        activation 3d confusion sweep
    """),
    enlarged=_names("canvas loss explanation weights"),
    overlays=_names("residuals squares optimum truth parts lines arrow pocket"),
    measure=_names("loss accuracy deltas"),
    tool=_names("add brush move erase probe"),
)
_ACTION = _keys(
    "say epochs steps speed x y weights presses",
    do=_names("train set add weights correct walk show"),
    settings=_OPTIONS,
    view=_VIEW,
)
_STAGE = _keys(
    "title text question controls",
    options=_OPTIONS,
    points=_keys("x y task"),
    rival=_OPTIONS,
    view=_VIEW,
    actions=_ACTION,
)
_LESSON = _keys("format kind title topic cover", stages=_STAGE)


def format_needed(lesson: Lesson) -> int:
    """1 if release 0.1.0 can play the lesson. A captured run states its own format."""
    without_runs = replace(lesson, stages=[replace(stage, saved=None) for stage in lesson.stages])
    own = 1 if _is_known(msgspec.to_builtins(without_runs), _LESSON) else FORMAT
    return max([own, *(stage.saved.format for stage in lesson.stages if stage.saved)])


def _is_known(value: object, known: _Known) -> bool:
    if known is None or value is None:
        return True
    if isinstance(value, list | tuple):
        return all(_is_known(item, known) for item in value)
    if isinstance(known, set):
        return set(str(value).lower().replace("_", "-").replace(",", " ").split()) <= known
    return isinstance(value, dict) and all(
        key in known and _is_known(item, known[key]) for key, item in value.items()
    )
