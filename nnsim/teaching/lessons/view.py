"""What a stage of a lesson, or one of its actions, says to look at."""

from typing import Annotated, Literal

from msgspec import Meta

from nnsim.teaching.lessons.parts import Count, LessonPart, Line

MAX_VIEWS = 3

Runs = Literal["first", "second", "both"]
"""Of a comparison: the run that the settings change, its rival, or both."""
DigitPart = Literal["pixels", "pad", "outputs", "weights", "misread"]
RocPart = Literal["points", "counts", "table", "roc", "precision-recall"]
StudySummary = Literal["", "none", "values", "grid", "errors", "runs", "histogram", "epochs"]
Degrees = Annotated[float, Meta(ge=-360, le=360)]


class View(LessonPart, frozen=True):
    """What is left out stays as it is, which at the start of a stage is the default.

    Layers, neurons, inputs and targets count from 1. A weight is its layer, the unit i that it
    comes from (0 is the bias) and the neuron j that it leads to. 0 or an empty list asks for the
    view's own choice, and so in effect does a value that the run does not have.
    """

    views: Annotated[list[Line], Meta(max_length=MAX_VIEWS)] | None = None
    """What the words are about: canvas, loss, weights or any tab. These take all the room."""
    tab: Line | None = None
    enlarged: Literal["", "canvas", "loss", "explanation", "weights"] | None = None
    overlays: list[Line] | None = None
    measure: Literal["loss", "accuracy", "deltas", "weights"] | None = None
    thresholds: bool | None = None
    tool: Literal["add", "brush", "move", "erase", "probe"] | None = None
    decimals: Annotated[int, Meta(ge=1, le=10)] | None = None
    unfolded: bool | None = None
    point: Count | None = None
    """The point to select, from 1, or 0 for none."""
    window: tuple[float, float, float, float] | None = None
    """The canvas's left, right, bottom and top."""
    probe: list[float] | None = None
    """A value for each input, which the network's diagram follows through its layers."""
    mark: list[float] | None = None
    """A value for each input: a place that the canvas rings and names, without the answer there."""
    axes: tuple[Count, Count] | None = None
    """The inputs that run across and up the canvas."""
    held: list[float] | None = None
    """A value for each input, at which those that are on no axis stand still."""
    neuron: Annotated[list[Count], Meta(max_length=2)] | None = None
    """The layer and number of the neuron that the canvas draws and the diagram marks."""
    weight: Annotated[list[Count], Meta(max_length=3)] | None = None
    """The weight that the diagram and the table mark."""

    # The rest are described in ViewState, which has them under the same names.
    runs: Runs | None = None
    weights_of: Runs | None = None
    log: bool | None = None
    plotted_layer: Count | None = None
    hidden_layer: Count | None = None
    hidden_neurons: Annotated[list[Count], Meta(max_length=2)] | None = None
    activation_layer: Count | None = None
    activation_neuron: Count | None = None
    landscape_weights: Annotated[list[tuple[Count, Count, Count]], Meta(max_length=2)] | None = None
    landscape_window: Annotated[list[float], Meta(max_length=4)] | None = None
    landscape_side: bool | None = None
    formula_part: Literal["all", "fit", "sums", "matrices"] | None = None
    counted: Literal["training", "held-out", "test"] | None = None
    roc_parts: Annotated[list[RocPart], Meta(max_length=4)] | None = None
    target: Count | None = None
    angle: tuple[Degrees, Degrees] | None = None
    digit_parts: Annotated[list[DigitPart], Meta(max_length=5)] | None = None
    digit_weights: Literal["now", "change", "favorites"] | None = None
    link_numbers: Literal["auto", "on", "off"] | None = None
    study_cell: Count | None = None
    study_run: Count | None = None
    study_picture: Literal["", "tiles", "bundle"] | None = None
    study_summary: StudySummary | None = None
    study_score: Literal["loss", "accuracy"] | None = None
    study_paths: bool | None = None
