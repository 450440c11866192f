"""The fits of a study's runs: the plane that they share, and a cell's fits as one bundle."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from nnsim.experiment.studies.bias_variance import InputRange
from nnsim.experiment.studies.design import Design
from nnsim.experiment.studies.plan import POINTS
from nnsim.learning.arrays import Floats
from nnsim.viewmodels.canvas.plane import Plane, axis_names, home_plane, span_of, subsample
from nnsim.viewmodels.studies.chart import Chart, ChartAxis, ChartLine, ChartName
from nnsim.viewmodels.studies.focus import StudyFocus
from nnsim.viewmodels.studies.wording import place_title, run_noun

MOST_FITS = 200
"""More curves than this would be a solid block. The mean is still of them all."""
_HANDFUL = 6
_VERTICES, _SAMPLES_LOOKED_AT, _MOST_POINTS = 96, 12, 500


@lru_cache(maxsize=1)
def plane_of(design: Design) -> Plane:
    """The same for all runs, so that they can be compared. It holds their own draws too."""
    points = design.base.points
    plane = home_plane(points)
    if plane.up is not None or points.task != "regression":
        return plane
    samples = [points]
    if design.plan.resamples or POINTS in design.plan.names:
        last = design.numbers_in(len(design.cells) - 1)
        samples += map(design.points_of, last[:: -(-len(last) // _SAMPLES_LOOKED_AT)])
    x, y = (np.concatenate([getattr(each, name)[:, 0] for each in samples]) for name in "xy")
    if design.plan.resamples and (inputs := InputRange.of(points)).true_values is not None:
        x, y = np.append(x, inputs.x), np.append(y, inputs.true_values[:, 0])
    # Fits to a handful of points swing far beyond them.
    swings = design.plan.resamples and len(samples[-1]) <= _HANDFUL
    return replace(plane, u=span_of(x, 0.05), v=span_of(y, 0.5 if swings else 0.12))


def bundle_chart(focus: StudyFocus) -> Chart:
    """Each fit of the cell in focus, their mean, the true function, and one fit with its points."""
    study, cell = focus.study, focus.study.cells[focus.cell]
    plane, inputs = plane_of(study.design), study.input_range
    across, up = axis_names(study.base.points, plane)
    chart = Chart(focus.group_title, ChartAxis(across, plane.u), ChartAxis(up, plane.v))
    left, right = inputs.x[[0, -1], 0].tolist() if inputs else plane.u
    x = np.linspace(left, right, _VERTICES)
    counted = [run.number for run in cell.runs if run.counts]
    fits = study.predict(counted[:MOST_FITS], x[:, None])[..., 0]
    for number, fit in zip(counted, fits, strict=False):
        chart.lines.append(ChartLine(x, fit, "positive", thin=True))
        chart.targets += [
            (*at, number) for at in zip(x[::3].tolist(), fit[::3].tolist(), strict=True)
        ]
    if inputs and inputs.true_values is not None:
        chart.key.append(ChartName("the truth", "ink", dashed=1))
    if inputs and cell.mean_fit is not None:
        chart.lines.append(ChartLine(inputs.x[:, 0], cell.mean_fit[:, 0], "positive_text"))
    elif counted:
        with np.errstate(all="ignore"):
            mean = study.predict(counted, x[:, None])[..., 0].mean(axis=0)
        chart.lines.append(ChartLine(x, mean, "positive_text"))
    chart.key.append(ChartName("the mean fit", "positive_text"))
    if inputs and inputs.true_values is not None:
        chart.lines.append(ChartLine(inputs.x[:, 0], inputs.true_values[:, 0], "ink", dashed=1))
    _add_one_fit(chart, focus, x)
    chart.note_diverged(cell.diverged)
    drawn = f"{MOST_FITS} of the fits" if len(counted) > MOST_FITS else "each fit"
    chart.notes.append(ChartName(f"thin: {drawn}", sample="note"))
    return chart


def _add_one_fit(chart: Chart, focus: StudyFocus, x: Floats) -> None:
    study, number = focus.study, focus.number
    chart.lines.append(ChartLine(x, study.predict([number], x[:, None])[0, :, 0], "accent"))
    points = study.points_of(number)
    # Only folds differ by what they hold out.
    points = subsample(points if study.plan.folds else points.only(~points.held_out), _MOST_POINTS)
    for held_out in (False, True):
        some = points.only(points.held_out == held_out)
        u, v = some.x[:, 0], some.y[:, 0]
        chart.lines.append(ChartLine(u, v, "accent", 0, "hollow" if held_out else "dot", False))
    name = (place_title(study, number) or run_noun(study.plan)).lower()
    chart.key.append(ChartName(f"{name} and its fit", "accent"))
    if points.held_out.any():
        chart.notes.append(ChartName("held out", "accent", "hollow"))
