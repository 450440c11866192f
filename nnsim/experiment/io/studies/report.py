"""What a study has found, in the data's units. Runs that are not finished are left out."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from nnsim.data.tables.csv_text import to_csv
from nnsim.experiment.studies.plan import value_text
from nnsim.experiment.studies.results import SCORES, Cell, StudyRun
from nnsim.experiment.studies.study import Study
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import layers_of

_TERMS = ("bias2", "variance", "noise")


def finished_cells(study: Study) -> list[Cell]:
    return [
        cell if cell.finished else replace(cell, runs=tuple(r for r in cell.runs if r.finished))
        for cell in study.cells
    ]


def cell_figures(cell: Cell) -> dict[str, Any]:
    """A cell's public keys, but for `runs`."""
    settings = {name: list(v) if isinstance(v, tuple) else v for name, v in cell.settings.items()}
    names = (*SCORES, "validation_loss_sd", *_TERMS)
    return {"settings": settings} | {name: getattr(cell, name) for name in names}


def run_figures(study: Study, run: StudyRun) -> dict[str, Any]:
    """A run's public keys, but for the long ones: `held_out` and `weights`."""
    own = {"seed": study.design.seed_of(run.number), "status": run.status}
    return own | {name: getattr(run, name) for name in SCORES}


def weights_in_data_units(study: Study, run: StudyRun) -> list[Floats] | None:
    """None if the run could not start, or if they overflow, which JSON has no number for."""
    if run.weights is None:
        return None
    layers = layers_of(run.weights, study.design.cell_of(run.number).problem.shape)
    if run.scaling is None:
        return layers
    with np.errstate(all="ignore"):
        layers = run.scaling.to_data_units(layers)
    return layers if all(np.isfinite(w).all() for w in layers) else None


def json_pieces(study: Study) -> Iterator[str]:
    """The object that `study --json` prints, a run at a time, since it can be very large."""
    yield '{"cells": ['
    for index, cell in enumerate(finished_cells(study)):
        yield ", " * bool(index) + json.dumps(cell_figures(cell))[:-1] + ', "runs": ['
        for place, run in enumerate(cell.runs):
            layers = weights_in_data_units(study, run)
            figures = run_figures(study, run) | {
                "held_out": study.design.held_out_numbers(run.number).tolist(),
                "weights": layers and [w.tolist() for w in layers],
            }
            yield ", " * bool(place) + json.dumps(figures)
        yield "]}"
    yield f'], "best": {json.dumps(study.best)}}}'


def runs_csv(study: Study) -> str:
    """A row for each run. Its cell's bias², variance and noise are repeated on it."""
    plan, design = study.plan, study.design
    varied = [name for name in plan.names if name != "seed"]
    parts = {"resample": plan.resamples, "repeat": plan.repeats > 1, "fold": plan.folds}
    counters = [name for name, used in parts.items() if used]
    terms = _TERMS if plan.resamples else ()
    rows = [[*varied, *counters, "seed", "status", *SCORES, *terms]]
    for cell in finished_cells(study):
        for run in cell.runs:
            place = design.place(run.number)
            figures = [*run_figures(study, run).values(), *(getattr(cell, n) for n in terms)]
            rows.append(
                [value_text(cell.settings[name]) for name in varied]
                + [str(getattr(place, name) + 1) for name in counters]
                + ["" if value is None else str(value) for value in figures]
            )
    return to_csv(rows)


def divergence_warning(study: Study) -> str | None:
    diverged = [run for run in study.runs if run.status == "diverged"]
    if not diverged:
        return None
    reason = next((f" One could not start: {run.error}" for run in diverged if run.error), "")
    verb = "is" if len(diverged) == 1 else "are"
    return (
        f"{len(diverged):,} of {len(study.runs):,} runs diverged, and {verb} left out of the "
        f"means.{reason}"
    )
