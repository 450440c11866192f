"""What the user is looking at and pointing at, as opposed to what is being learned."""

from dataclasses import dataclass, replace

from nnsim.data.points import Points
from nnsim.experiment.run import Run
from nnsim.experiment.training.state import State
from nnsim.teaching.books.book import Book
from nnsim.teaching.books.catalog import BOOKS
from nnsim.viewmodels.canvas.plane import Plane, home_plane

Place = tuple[int, int, int]
"""A weight W[layer][i][j], all from 0."""
Unit = tuple[int, int]
"""A neuron: its layer, where 0 is the terms, and its index from 0."""


@dataclass(frozen=True)
class ViewState:
    """It is neither saved nor undone."""

    plane: Plane
    """What the canvas shows, and so what the neurons' pictures show."""
    tab: str = ""
    """If it does not apply, the first tab that does is shown."""
    enlarged: str = ""
    """The key of the card that fills the window, if any."""
    views: tuple[str, ...] = ()
    """The views that a lesson's stage is about, which take all the room. If none, all are shown."""
    tool: str = "add"
    label: int = 1
    """The class that a click adds."""
    value: float = 3.0
    """The target that a click adds, in regression with two inputs."""
    selection: tuple[int, ...] = ()
    neuron: Unit | None = None
    weight: Place | None = None
    probe: tuple[float, ...] | None = None
    """These three are under the pointer. The probe is a value for every input."""
    marked_neuron: Unit | None = None
    marked_weight: Place | None = None
    """What a lesson speaks of. `neuron` and `weight` return to these when the pointer moves off."""
    mark: tuple[float, ...] = ()
    """A place that a lesson asks about, as a value for every input."""
    spotlight: int | None = None
    """The id of the point that the debugger is explaining."""
    preview: State | None = None
    """Where the update that it is explaining leads."""
    decimals: int = 3
    unfolded: bool = False
    """Whether the debugger shows each δ as the chain rule's three factors."""
    notation: str = "lecture"
    """The name of the book whose symbols and signs are shown."""
    measure: str = "loss"
    controls: tuple[str, ...] | None = None
    """The settings that a lesson's stage shows, or None for all."""
    presenting: bool = False
    pointing: bool = False
    """Whether the pointer has just moved. While presenting, the controls show only then."""
    overlays: frozenset[str] = frozenset({"arrow", "pocket"})
    thresholds: bool = False
    """Whether each bias is shown as a threshold, which is its negative."""
    figure: bool = False
    """True while a view is drawn into a file or onto the clipboard. It then leaves out its
    handles, rings, hints and cursors, and says whatever else only the window would have said."""

    # What each view shows. Numbers count from 1, as they do on screen. For 0, () or a value that
    # the run does not have, the view makes its own choice.
    runs: str = "both"
    """Of a comparison: first, second or both. A view with room for one takes both as the first."""
    weights_of: str = "first"
    """The same for the table of weights."""
    log: bool = True
    """Whether the loss has a logarithmic axis."""
    plotted_layer: int = 0
    """The layer whose weights the loss card plots. By default, all if there is room."""
    hidden_layer: int = 0
    hidden_neurons: tuple[int, ...] = ()
    """The layer, by default the last hidden one, and the two neurons that span the hidden space."""
    activation_layer: int = 0
    activation_neuron: int = 0
    """By default the Activation tab shows the first layer, with all of its neurons."""
    landscape_weights: tuple[tuple[int, int, int], ...] = ()
    """The weights across and up, each as its layer, i and j."""
    landscape_window: tuple[float, ...] = ()
    """Left, right, bottom and top."""
    landscape_side: bool = False
    """Whether the landscape is seen from the side, with the loss upwards."""
    formula_part: str = "all"
    """The fit alone, or with the sums or the matrices that lead to it, or with all that fits."""
    counted: str = "training"
    """The points that a classifier's results count: training, held-out or test."""
    roc_parts: tuple[str, ...] = ()
    """Of the Cutoff tab: any of points, table, roc and precision-recall, and by default all.
    With counts in place of table, the table has no recall and no precision."""
    target: int = 0
    """The target whose predictions are plotted."""
    angle: tuple[float, float] = (34.0, 22.0)
    """How far the 3-D view is turned and tilted, in degrees."""
    digit_parts: tuple[str, ...] = ()
    digit_weights: str = "change"
    """Whether the digits' weight images show w now, its change, or each neuron's favorites."""
    link_numbers: str = "auto"
    """Whether the network's diagram has a number on each link."""
    study_cell: int = 0
    study_run: int = 0
    """The study's chosen cell, and the chosen run within it."""
    study_picture: str = ""
    study_summary: str = ""
    study_score: str = "loss"
    """How a study's runs are drawn, how they are summed up, and by which score."""
    study_paths: bool = True
    """Whether the landscape has the paths of a study's runs, in place of the run's own."""

    @property
    def book(self) -> Book:
        return BOOKS[self.notation]

    def reset_for(self, points: Points) -> "ViewState":
        """Forgets what was selected and zoomed to, as suits other data."""
        unmarked = replace(self, neuron=None, marked_neuron=None, probe=None, mark=())
        return replace(unmarked, plane=home_plane(points), selection=())

    def valid_for(self, run: Run) -> "ViewState":
        """Without any point, neuron or class that the run no longer has."""
        view, points, shape = self, run.points, run.problem.shape
        if view.selection:
            present = set(points.ids[points.among(view.selection)].tolist())
            view = replace(view, selection=tuple(i for i in view.selection if i in present))
        if view.neuron and not _has_neuron(shape, view.neuron):
            view = replace(view, neuron=None)
        if view.marked_neuron and not _has_neuron(shape, view.marked_neuron):
            view = replace(view, marked_neuron=None)
        if view.preview and view.preview.weights.shape != run.state.weights.shape:
            view = replace(view, preview=None)
        if view.label != 1 and view.label >= len(points.columns.classes):
            view = replace(view, label=1)
        return view


def _has_neuron(shape: tuple[int, ...], neuron: Unit) -> bool:
    layer, index = neuron
    return layer < len(shape) and index < shape[layer]
