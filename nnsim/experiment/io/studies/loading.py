"""Reading the study in a .nnsim file. Like the rest of the file, it is checked before use."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from nnsim import _progress as progress
from nnsim.experiment.io import schema
from nnsim.experiment.io.consistency import require
from nnsim.experiment.run import Run
from nnsim.experiment.studies.design import PATH_ROWS, PATH_RUNS, Design
from nnsim.experiment.studies.plan import PLAN_OPTIONS, StudyPlan
from nnsim.experiment.studies.results import StudyRun
from nnsim.experiment.studies.study import Study
from nnsim.learning.arrays import Floats
from nnsim.learning.scaling import Scaling
from nnsim.learning.weights import Shape, weight_count

ReadScaling = Callable[[schema.SavedScaling | None, Shape], Scaling | None]


def study_from(saved: schema.SavedStudy, base: Run, read_scaling: ReadScaling) -> Study:
    """Nothing is trained. The cells' means, bias² and variance are worked out from the runs."""
    require(saved.plan.keys() <= set(PLAN_OPTIONS), "its study has an unknown option")
    require(base.end.step == 0 and not base.experiment.log, "its study's base is trained")
    design = Design.of(base, StudyPlan.of(**saved.plan))
    numbers = [*(run.number for run in saved.runs), design.run_count]
    known = all(a < b for a, b in pairwise(numbers)) and (saved.loaded or 0) < design.run_count
    require(known, "its study's runs do not fit its plan")
    runs = [_run(run, design, read_scaling) for run in progress.tracked("Opening", saved.runs)]
    return replace(Study.resumed(design, runs), loaded=saved.loaded)


def _run(saved: schema.SavedStudyRun, design: Design, read_scaling: ReadScaling) -> StudyRun:
    if saved.weights is None:
        require(saved.status == "diverged" and saved.error, "a run of its study lacks weights")
        return StudyRun(saved.number, saved.status, error=saved.error)
    problem, epochs = design.cell_of(saved.number).problem, design.plan.epochs
    count, scaling = weight_count(problem.shape), read_scaling(saved.scaling, problem.shape)
    fits = len(saved.weights) == count and (scaling is None) == (problem.settings.scale == "none")
    require(fits, "a run of its study does not fit its model")
    classifies, held_out = bool(problem.points.columns.classes), saved.validation_loss is not None
    accuracies = saved.accuracy is not None, saved.validation_accuracy is not None
    complete = saved.loss is not None and accuracies == (classifies, classifies and held_out)
    require(complete, "a run of its study lacks a score")
    require(saved.epochs <= epochs, "a run of its study is trained past its plan")
    curve = _rows(saved.curve, 3, len(design.curve_epochs) + 1, epochs)
    path = _rows(saved.path, 1 + count, (PATH_ROWS + 1) * (design.run_count <= PATH_RUNS), epochs)
    return StudyRun(
        saved.number,
        saved.status,
        saved.epochs,
        np.array(saved.weights, dtype=np.float64),
        scaling,
        saved.loss,
        saved.accuracy,
        saved.validation_loss,
        saved.validation_accuracy,
        curve,
        path if len(path) else None,
    )


def _rows(saved: Sequence[Sequence[float | None]], width: int, most: int, epochs: int) -> Floats:
    """A curve or a path, whose rows each begin with their epoch."""
    fault = "a curve of its study is out of order"
    require(len(saved) <= most and all(len(row) == width for row in saved), fault)
    rows = np.array(saved, dtype=np.float64).reshape(len(saved), width)
    require(not saved or (rows[0, 0] == 0 and rows[-1, 0] <= epochs), fault)
    require(len(saved) < 2 or (rows[1:, 0] > rows[:-1, 0]).all(), fault)
    return rows
