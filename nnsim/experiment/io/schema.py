"""The layout of a .nnsim file, format 2. docs/file-format.md describes it."""

from typing import Annotated

from msgspec import Meta, Struct

from nnsim import _limits as limits
from nnsim.data.points import Columns, Recipe
from nnsim.experiment.config.settings import Settings
from nnsim.experiment.experiment import LogEntry

FORMAT = 2

Count = Annotated[int, Meta(ge=0, le=limits.COUNT)]
Matrix = list[list[float]]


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
    test_share: Annotated[float, Meta(ge=0, lt=1)] = 0.0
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


class SavedComparison(_Strict, tag_field="kind", tag="comparison"):
    format: int
    run: SavedExperiment
    rival: SavedExperiment


Saved = SavedExperiment | SavedComparison
