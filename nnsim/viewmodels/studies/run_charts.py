"""Summaries of single runs: each one's score, a histogram of those, and the loss by epoch."""

import math

import numpy as np

from nnsim.experiment.studies.results import Cell
from nnsim.learning.arrays import Floats
from nnsim.viewmodels.canvas.plane import span_of
from nnsim.viewmodels.studies.chart import (
    HELD_OUT_LOOK,
    TRAINING_LOOK,
    Chart,
    ChartAxis,
    ChartBars,
    ChartLine,
    ChartMark,
    ChartName,
    Look,
    score_axis,
)
from nnsim.viewmodels.studies.focus import StudyFocus
from nnsim.viewmodels.studies.wording import (
    cell_title,
    place_title,
    run_noun,
    run_title,
    runs_of_cell,
    score_text,
    score_title,
)

_MOST_DOTS, _MOST_NAMED, _MOST_CURVES = 40, 8, 100


def runs_chart(focus: StudyFocus) -> Chart:
    """A bar for each run of the cell in focus, with their mean and spread."""
    study, score = focus.study, focus.score
    cell, numbers = study.cells[focus.cell], study.design.numbers_in(focus.cell)
    values, training = _scores(cell, score), _scores(cell, focus.measure)
    has_dots = score != focus.measure and len(values) <= _MOST_DOTS
    shown = np.concatenate([values, training]) if has_dots else values
    up = score_axis(focus.measure, shown.tolist(), allow_log=False)
    ticks = [(n, str(n)) for n in range(1, len(values) + 1)] if len(values) <= 12 else None
    across = ChartAxis(run_noun(study.plan), (0.4, len(values) + 0.6), ticks, whole=True)
    chart = Chart(f"Scores of {runs_of_cell(study, focus.cell)}", across, up)
    u, (bottom, top) = np.arange(1.0, len(values) + 1), up.span
    look = TRAINING_LOOK if score == focus.measure else HELD_OUT_LOOK
    boxes = np.column_stack([u - 0.38, u + 0.38, np.full(len(u), bottom), up.clipped(values)])
    chart.bars.append(ChartBars(boxes[np.isfinite(values)], look, 0.55))
    chart.key.append(ChartName("training" if score == focus.measure else "held out", look, "dot"))
    if has_dots:
        chart.lines.append(ChartLine(u, up.clipped(training), TRAINING_LOOK, 0, "dot", False))
        chart.key.append(ChartName("training", TRAINING_LOOK, "dot"))
    if (mean := getattr(cell, score)) is not None:
        ends, sd = np.ones(2), cell.sd(score)
        band = (
            None if sd is None else (up.clipped(ends * (mean - sd)), up.clipped(ends * (mean + sd)))
        )
        chart.lines.append(ChartLine(np.array(across.span), ends * mean, "ink", 1, band=band))
        chart.key.append(ChartName(_mean_text(cell, score), "ink", "line", 1))
    for at, value, run in zip(u.tolist(), values.tolist(), cell.runs, strict=True):
        chart.targets.append((at, math.nan, run.number))
        if run.status == "diverged" or value > top:
            chart.marks.append(ChartMark(at, top, "beyond" if value > top else "diverged"))
    if focus.is_picked and np.isfinite(box := boxes[numbers.index(focus.number)]).all():
        chart.chosen = box[0], box[1], box[2], box[3]
    chart.note_diverged(cell.diverged)
    return chart


def histogram_chart(focus: StudyFocus) -> Chart:
    """A click on a bar chooses the run that is nearest to its middle."""
    study, score = focus.study, focus.score
    cell, noun = study.cells[focus.cell], run_noun(study.plan)
    values = _scores(cell, score)
    counted = np.flatnonzero(np.isfinite(values))
    across = score_axis(f"final {score_title(score)}", values.tolist())
    if across.ticks is None and len(counted):
        span = span_of(across.clipped(values[counted]), 0.04)
        across = ChartAxis(across.title, (max(0.0, span[0]), span[1]))
    places = across.clipped(values)
    bins = min(40, max(10, round(2.5 * math.sqrt(len(values)))))
    counts, edges = np.histogram(places[counted], bins, across.span)
    up = ChartAxis(f"number of {noun}s", (0, 1.08 * max(3, counts.max())), whole=True)
    chart = Chart(f"Where {runs_of_cell(study, focus.cell)} end", across, up)
    gap = (edges[1] - edges[0]) * 0.05
    boxes = np.column_stack([edges[:-1] + gap, edges[1:] - gap, np.zeros(bins), counts])
    chart.bars.append(ChartBars(boxes[counts > 0], "positive"))
    for left, right, _, _ in boxes[counts > 0].tolist():
        nearest = counted[np.abs(places[counted] - (left + right) / 2).argmin()]
        chart.targets.append(((left + right) / 2, math.nan, cell.runs[nearest].number))
    if (mean := getattr(cell, score)) is not None:
        chart.lines.append(ChartLine(across.clipped([mean, mean]), np.array(up.span), "ink", 1))
        chart.key.append(ChartName(_mean_text(cell, score), "ink", "line", 1))
    place = places[focus.number - cell.runs[0].number]
    if focus.is_picked and np.isfinite(place):
        box = boxes[min(bins - 1, int(np.searchsorted(edges, place, "right")) - 1)]
        chart.chosen = box[0], box[1], box[2], box[3]
    chart.note_diverged(cell.diverged)
    return chart


def epochs_chart(focus: StudyFocus, until: float | None = None) -> Chart:
    """A curve for each cell, or for each run of a single cell. A race shows them `until` then."""
    study = focus.study
    numbers = racing_runs(focus)
    is_crowd = len(numbers) > _MOST_NAMED
    if is_crowd:
        numbers = [*numbers[:: -(-len(numbers) // _MOST_CURVES)], focus.number]
    # A race is about how fast the training loss falls.
    is_race = not {"optimizer", "schedule"}.isdisjoint(study.plan.names)
    columns = (1, 2) if focus.has_held_out and len(numbers) <= 4 and not is_race else (1,)
    losses = np.concatenate([study.runs[n].curve[:, columns].ravel() for n in numbers])
    starts = np.concatenate([study.runs[n].curve[:1, 1] for n in numbers])
    # A run that blows up leaves the plot, and does not squeeze the others.
    losses = np.minimum(losses, 3 * starts.max(initial=0))
    up = score_axis("loss" if len(columns) > 1 else "training loss", losses.tolist())
    across = ChartAxis("epoch", (0, max(1, study.plan.epochs) * 1.02), whole=True)
    chart = Chart("Loss by epoch", across, up, target_is_cell=len(study.cells) > 1)
    for count, number in enumerate(numbers):
        run, is_named = study.runs[number], not is_crowd or count == len(numbers) - 1
        look: Look = count if not is_crowd else "accent" if is_named else "positive"
        # As on the landscape, unless a dash is needed to mean held out.
        curve, dashed = (
            up_to(run.curve, until),
            dash_of_run(count) * (len(columns) == 1 and not is_crowd),
        )
        for column in columns:
            u, v = curve[:, 0], up.places(curve[:, column])
            chart.lines.append(ChartLine(u, v, look, dashed=dashed + column - 1, thin=not is_named))
            chart.targets += [(*at, number) for at in zip(u.tolist(), v.tolist(), strict=True)]
        if run.status == "diverged" and len(curve) and (until is None or until >= run.epochs):
            chart.marks.append(ChartMark(curve[-1, 0], up.clipped(curve[-1:, 1])[0], "diverged"))
        if is_named:
            chart.key.append(ChartName(racer_name(focus, number), look, dashed=dashed))
    if is_crowd:
        chart.key.append(ChartName("other runs", "positive_text"))
    if len(columns) > 1:
        chart.key += [ChartName("training", "muted"), ChartName("held out", "muted", dashed=1)]
    if len(study.cells) > 1 and (place := place_title(study, focus.number)):
        chart.notes.append(ChartName(f"{place.lower()} of each", sample="note"))
    chart.note_diverged(sum(mark.kind == "diverged" for mark in chart.marks))
    return chart


def dash_of_run(index: int) -> int:
    """The second round is shifted, or orange and red, which look alike, would share a dash."""
    return (index + index // 4) % 4


def racing_runs(focus: StudyFocus) -> list[int]:
    """One run of each cell, or all the runs of a single cell."""
    cells = range(len(focus.study.cells))
    return list(map(focus.counterpart, cells) if len(cells) > 1 else range(len(focus.study.runs)))


def racer_name(focus: StudyFocus, number: int) -> str:
    study = focus.study
    if len(study.cells) > 1:
        return cell_title(study, study.design.place(number).cell)
    return run_title(study, number)


def up_to(rows: Floats, epoch: float | None) -> Floats:
    """The rows whose first column is at most that epoch, and one more that ends exactly there."""
    count = len(rows) if epoch is None else int(np.searchsorted(rows[:, 0], epoch, "right"))
    if epoch is None or count in (0, len(rows)):
        return rows[:count]
    before, after = rows[count - 1], rows[count]
    with np.errstate(all="ignore"):
        last = before + (after - before) * (epoch - before[0]) / (after[0] - before[0])
    return np.vstack([rows[:count], last])


def _scores(cell: Cell, score: str) -> Floats:
    """NaN for a run that is waiting or has diverged."""
    return np.array([getattr(run, score) if run.counts else None for run in cell.runs], dtype=float)


def _mean_text(cell: Cell, score: str) -> str:
    sd = cell.sd(score)
    spread = "" if sd is None else f" ± {score_text(sd, score)} sd"
    return f"mean {score_text(getattr(cell, score), score)}{spread}"
