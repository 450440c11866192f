"""The layout of a .nnsim file, format 2. docs/file-format.md describes it."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from nnsim import _limits as limits
from nnsim.data.points import Columns, Recipe
from nnsim.experiment.config.settings import Settings
from nnsim.experiment.experiment import LogEntry

FORMAT = 2

Count = Annotated[int, Meta(ge=0, le=limits.COUNT)]
Matrix = list[list[float]]
NotNegative = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Header(Struct):
    format: int
    kind: str


class _Strict(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A field with a default is new in format 2, and is left out unless it is used."""


class SavedTest(_Strict):
    ids: list[Count]
    x: Matrix
    y: Matrix
    clicked: list[Count]


class SavedPoints(_Strict):
    columns: Columns
    ids: list[Count]
    x: Matrix
    y: Matrix
    held_out: list[Count]
    clicked: list[Count]
    next_id: Count
    share: Annotated[float, Meta(ge=0, le=1)]
    recipe: Recipe | None
    measured: bool
    skipped_rows: Count
    test: SavedTest | None = None
    test_share: Annotated[float, Meta(ge=0, lt=1)] | None = None  # msgspec would write a 0.0
    resplits: Count = 0


class SavedStandard(_Strict):
    center: list[float]
    spread: list[Annotated[float, Meta(gt=0)]]


class SavedScaling(_Strict):
    terms: SavedStandard
    targets: SavedStandard


class SavedPocket(_Strict):
    wrong_now: Count
    fewest_wrong: Count
    best_weights: list[Matrix]


class SavedState(_Strict):
    step: Count
    epoch: Count
    visited: Count
    updates: Count
    latest: Count | None
    weights: list[Matrix]
    memory: Matrix
    pocket: SavedPocket | None


class SavedStudyRun(_Strict):
    number: Count
    status: Literal["training", "stopped", "converged", "diverged"]
    epochs: Count = 0
    weights: list[float] | None = None
    scaling: SavedScaling | None = None
    loss: NotNegative | None = None
    accuracy: Share | None = None
    validation_loss: NotNegative | None = None
    validation_accuracy: Share | None = None
    curve: list[tuple[NotNegative, NotNegative, NotNegative | None]] = field(default_factory=list)
    path: Matrix = field(default_factory=list)
    error: Annotated[str, Meta(max_length=1000)] = ""


class SavedStudy(_Strict):
    plan: dict[str, Any]
    base: "SavedExperiment"
    runs: Annotated[list[SavedStudyRun], Meta(max_length=limits.RUNS)]
    loaded: Count | None = None


class SavedExperiment(_Strict, tag_field="kind", tag="experiment"):
    format: int
    points: SavedPoints
    spare_points: SavedPoints | None
    settings: Settings
    scaling: SavedScaling | None
    unique: bool
    log: list[LogEntry]
    checkpoints: Annotated[list[SavedState], Meta(min_length=1)]
    checkpoint_spacing: Annotated[int, Meta(ge=1, le=2 * limits.COUNT)]
    shown: SavedState
    end: SavedState
    ceiling: Annotated[float, Meta(gt=0)]
    diverged: bool
    history: Annotated[list[list[float | None]], Meta(min_length=1)]
    revealed: bool = False
    study: SavedStudy | None = None


class SavedComparison(_Strict, tag_field="kind", tag="comparison"):
    format: int
    run: SavedExperiment
    rival: SavedExperiment


Saved = SavedExperiment | SavedComparison
