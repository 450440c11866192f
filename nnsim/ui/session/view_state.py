"""What the user is looking at and pointing at, as opposed to what is being learned."""

from dataclasses import dataclass, replace

from nnsim.data.points import Points
from nnsim.experiment.run import Run
from nnsim.experiment.training.state import State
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
    spotlight: int | None = None
    """The id of the point that the debugger is explaining."""
    preview: State | None = None
    """Where the update that it is explaining leads."""
    decimals: int = 3
    unfolded: bool = False
    """Whether the debugger shows each δ as the chain rule's three factors."""
    measure: str = "loss"
    controls: tuple[str, ...] | None = None
    """The settings that a lesson's stage shows, or None for all."""
    presenting: bool = False
    pointing: bool = False
    """Whether the pointer has just moved. While presenting, the controls show only then."""
    overlays: frozenset[str] = frozenset({"arrow", "pocket"})
    thresholds: bool = False
    """Whether each bias is shown as a threshold, which is its negative."""

    def reset_for(self, points: Points) -> "ViewState":
        """Forgets what was selected and zoomed to, as suits other data."""
        return replace(self, plane=home_plane(points), selection=(), neuron=None, probe=None)

    def valid_for(self, run: Run) -> "ViewState":
        """Without any point, neuron or class that the run no longer has."""
        view, points, shape = self, run.points, run.problem.shape
        if view.selection:
            present = set(points.ids[points.among(view.selection)].tolist())
            view = replace(view, selection=tuple(i for i in view.selection if i in present))
        if view.neuron and not (
            view.neuron[0] < len(shape) and view.neuron[1] < shape[view.neuron[0]]
        ):
            view = replace(view, neuron=None)
        if view.preview and view.preview.weights.shape != run.state.weights.shape:
            view = replace(view, preview=None)
        if view.label != 1 and view.label >= len(points.columns.classes):
            view = replace(view, label=1)
        return view
