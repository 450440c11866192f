"""Summaries across a study's cells: curves over a setting, a heat map, and bias and variance."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnsim.experiment.studies.plan import POINTS
from nnsim.experiment.studies.results import Cell
from nnsim.learning.arrays import Floats, Ints
from nnsim.teaching.numbers import fixed_width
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
    has_order,
    score_axis,
    setting_axis,
)
from nnsim.viewmodels.studies.focus import StudyFocus
from nnsim.viewmodels.studies.wording import (
    cell_title,
    in_sentence,
    score_text,
    score_title,
    setting_label,
    varied,
)

_MOST_CURVES, _MOST_DOTS, _MOST_BANDS, _MOST_TEXTS = 6, 40, 200, 400
_ERROR_PARTS = (
    ("noise", "noise", "muted"),
    ("bias2", "bias²", "negative"),
    ("variance", "variance", "positive"),
)


def values_chart(focus: StudyFocus) -> Chart:
    """A validation curve, or over `points` a learning curve. A second setting gives more curves."""
    study, measure = focus.study, focus.measure
    name, values, rows = _rows_of_cells(focus, _MOST_CURVES)
    scores = [measure, *[f"validation_{measure}"] * focus.has_held_out]
    cells = [study.cells[index] for _, row in rows for index in row]
    up = score_axis(measure, [getattr(cell, score) for cell in cells for score in scores])
    across, places = setting_axis(name, values)
    kind = "Learning curve" if name == POINTS else "Validation curve"
    is_joined = has_order(name, values) or len(values) > _MOST_DOTS
    if not (is_joined and focus.has_held_out):
        kind = f"{measure.capitalize()} by {in_sentence(across.title + ' ').strip()}"
    chart = Chart(kind, across, up)
    chart.target_is_cell = True
    order, is_alone = np.argsort(places, kind="stable"), len(rows) == 1
    has_bands = len(study.runs) > len(study.cells) and len(cells) <= _MOST_BANDS
    for count, (title, row) in enumerate(rows):
        indices, u = row[order].tolist(), places[order]
        in_row = [study.cells[index] for index in indices]
        for score in scores:
            is_judged, held_out = score == scores[-1], score != measure
            look: Look = (HELD_OUT_LOOK if held_out else TRAINING_LOOK) if is_alone else count + 1
            means = [getattr(cell, score) for cell in in_row]
            v = up.clipped(means)
            chart.lines.append(
                ChartLine(
                    u,
                    v,
                    look,
                    dashed=int(held_out),
                    dots="" if len(u) > _MOST_DOTS else "hollow" if held_out else "dot",
                    joined=is_joined,
                    band=_band(in_row, score, up)
                    if has_bands and (is_alone or is_judged)
                    else None,
                )
            )
            if is_judged:
                _mark_cells(chart, focus, indices, u, up.places(means))
            heights = np.full(len(u), np.nan) if is_alone else v
            chart.targets += [
                (at, height, focus.counterpart(index))
                for at, height, index in zip(u.tolist(), heights.tolist(), indices, strict=True)
                if (is_judged if is_alone else not np.isnan(height))
            ]
            if is_alone:
                text = score_text(getattr(study.cells[focus.cell], score), score)
                entry = ChartName(f"{_points_name(score)} {text}", look, "line", int(held_out))
                dotted = replace(entry, sample="hollow" if held_out else "dot")
                chart.key.append(entry if is_joined else dotted)
        if is_alone:
            chart.key.insert(0, ChartName(f"{cell_title(study, focus.cell)}:", "accent", "title"))
        else:
            chart.key.append(ChartName(title, look))
    if not is_alone and focus.has_held_out:
        chart.key += [ChartName("training", "muted"), ChartName("held out", "muted", dashed=1)]
    _name_best(chart, focus)
    chart.note_diverged(sum(cell.diverged for cell in cells))
    if has_bands:
        spread = "middle 80% of runs" if up.logarithmic else "± 1 sd"
        chart.notes.append(ChartName(f"spread: {spread}", sample="note"))
    return chart


def grid_chart(focus: StudyFocus) -> Chart:
    """The first setting runs across, and the second upwards. Bluer is better."""
    study, score = focus.study, focus.score
    (first, across_values), (second, up_values) = varied(study.plan)
    across, up = setting_axis(first, across_values, True), setting_axis(second, up_values, True)
    chart = Chart(score_title(score).capitalize(), across[0], up[0], target_is_cell=True)
    means = np.array([getattr(cell, score) for cell in study.cells], dtype=np.float64)
    chart.heat = np.full((len(up_values), len(across_values)), np.nan)
    if len(known := means[np.isfinite(means)]):
        shades, worst, best = _shades(means, known, focus.measure)
        # Half goes by rank, so that one far-off cell does not give all the others one shade.
        ranked = np.sort(shades[np.isfinite(shades)])
        levels, first_places = np.unique(ranked, return_index=True)
        ranks = first_places / first_places[-1] if len(levels) > 1 else levels
        shades = (shades + np.interp(shades, levels, ranks)) / 2
        chart.heat = shades.reshape(len(across_values), -1).T
        beyond = "≥" * (focus.measure == "loss" and worst < float(known.max()))
        ends = f"{beyond}{score_text(worst, score)}\t{score_text(best, score)}"
        chart.key += [ChartName(ends, "", "ramp")]
    for index, cell in enumerate(study.cells):
        column, row = divmod(index, len(up_values))
        chart.targets.append((column, row, focus.counterpart(index)))
        if cell.diverged == len(cell.runs):
            chart.marks.append(ChartMark(column, row, "diverged"))
        elif len(means) <= _MOST_TEXTS and (mean := getattr(cell, score)) is not None:
            chart.heat_texts[column, row] = score_text(mean, score) + " ×" * bool(cell.diverged)
        if index == focus.best:
            chart.marks.append(ChartMark(column, row, "best"))
        if index == focus.cell:
            chart.chosen = column - 0.5, column + 0.5, row - 0.5, row + 0.5
    _name_best(chart, focus)
    chart.note_diverged(sum(cell.diverged for cell in study.cells))
    return chart


def errors_chart(focus: StudyFocus) -> Chart:
    """Noise, bias² and variance, stacked. Without a true function there is the variance alone."""
    study = focus.study
    if varied(study.plan):
        name, values, [(title, row)] = _rows_of_cells(focus, 1)
        across, places = setting_axis(name, values, even=True)
    else:
        title, row = "", np.zeros(1, dtype=np.int64)
        across, places = ChartAxis("these settings", (-1.5, 1.5), []), np.zeros(1)
    has_truth = study.input_range is not None and study.input_range.true_values is not None
    parts, cells = _ERROR_PARTS[0 if has_truth else 2 :], [study.cells[index] for index in row]
    sizes = np.array([[getattr(cell, part) or 0 for cell in cells] for part, _, _ in parts], float)
    totals = sizes.sum(axis=0)
    top = 1.08 * _tallest_shown(totals)
    up = ChartAxis("squared error" if has_truth else "variance", (0, top))
    chart = Chart("Expected error" if has_truth else "Variance of the fits", across, up)
    chart.target_is_cell, tops = True, np.minimum(sizes.cumsum(axis=0), top)
    left, right = places - 0.41, places + 0.41
    for (part, text, look), low, high in zip(parts, [0 * places, *tops], tops, strict=False):
        boxes = np.column_stack([left, right, low, high])
        chart.bars.append(ChartBars(boxes, look, 0.36 if part == "noise" else 1))
        size = getattr(study.cells[focus.cell], part)
        text_look = look if part == "noise" else f"{look}_text"
        number = "" if size is None else f" {fixed_width(size)}"
        chart.key.insert(0, ChartName(text + number, text_look, "dot"))
    for n, index in enumerate(row.tolist()):
        chart.targets.append((places[n], np.nan, focus.counterpart(index)))
        if index == focus.cell and len(row) > 1:
            chart.chosen = left[n], right[n], 0, tops[-1, n]
        if cells[n].diverged or totals[n] > top:
            chart.marks.append(
                ChartMark(places[n], top, "beyond" if totals[n] > top else "diverged")
            )
    if chosen := cell_title(study, focus.cell) or title:
        chart.key.insert(0, ChartName(f"{chosen}:", "accent", "title"))
    chart.note_diverged(sum(cell.diverged for cell in cells))
    if not has_truth:
        chart.notes.append(ChartName("bias² needs a known true function", sample="note"))
    return chart


def _rows_of_cells(
    focus: StudyFocus, most: int
) -> tuple[str, Sequence[Any], list[tuple[str, Ints]]]:
    """The setting that runs across, its values, and the cells for each value of the other setting.

    If that has more than `most` values, there is only the row of the cell in focus.
    """
    settings = varied(focus.study.plan)
    cells = np.arange(len(focus.study.cells)).reshape(len(settings[0][1]), -1).T
    if settings[-1][0] == POINTS and len(settings) == 2:
        settings, cells = settings[::-1], cells.T
    (name, values), *others = settings
    titles = [setting_label(other, value) for other, each in others for value in each] or [""]
    rows = list(zip(titles, cells, strict=True))
    return name, values, rows if len(rows) <= most else [r for r in rows if focus.cell in r[1]]


def _band(cells: list[Cell], score: str, up: ChartAxis) -> tuple[Floats, Floats]:
    """On a logarithmic axis the mean less one sd may have no place, so it goes by percentiles."""
    ends = np.full((len(cells), 2), np.nan)
    for n, cell in enumerate(cells):
        mean, sd = getattr(cell, score), cell.sd(score)
        if mean is not None and sd is not None:
            wide = up.logarithmic
            ends[n] = (
                np.percentile(cell.values(score), [10, 90]) if wide else (mean - sd, mean + sd)
            )
    return up.clipped(ends[:, 0]), up.clipped(ends[:, 1])


def _mark_cells(chart: Chart, focus: StudyFocus, indices: list[int], u: Floats, v: Floats) -> None:
    bottom, top = chart.up.span
    for index, at, height in zip(indices, u.tolist(), v.tolist(), strict=True):
        if focus.study.cells[index].diverged or height > top:
            chart.marks.append(ChartMark(at, top, "beyond" if height > top else "diverged"))
        if index == focus.best:
            chart.marks.append(ChartMark(at, min(max(height, bottom), top), "best"))
        if index == focus.cell:
            chart.chosen = at, at, bottom, top


def _name_best(chart: Chart, focus: StudyFocus) -> None:
    if focus.best is not None:
        word = "best" if focus.measure == "loss" else "best by loss"
        title = in_sentence(cell_title(focus.study, focus.best))
        chart.key.append(ChartName(f"★ {word}: {title}", "good", "title"))


def _points_name(score: str) -> str:
    return "held out" if score.startswith("validation") else "training"


def _shades(means: Floats, known: Floats, measure: str) -> tuple[Floats, float, float]:
    """From 0 for the worst to 1 for the best, and those two. Losses go by their logarithms."""
    if measure == "accuracy":
        worst, best = float(known.min()), float(known.max())
        return 1 - (best - means) / ((best - worst) or 1), worst, best
    best, middle = float(known.min()), float(np.median(known))
    worst = min(float(known.max()), 10 * middle)
    floor = max(best, middle / 1000, 1e-300)
    steps = np.log(np.maximum(means, floor) / floor) / (np.log(max(worst, floor) / floor) or 1)
    return 1 - np.minimum(steps, 1), worst, best


def _tallest_shown(totals: Floats) -> float:
    """A variance that explodes would flatten the other bars, so it is cut off."""
    known = totals[totals > 1e-100]
    if not len(known):
        return 1.0
    limit = max(known[0], 4 * known.min(), 2.5 * np.percentile(known, 40, method="lower"))
    return float(
        known.max() if known.max() <= limit else max(known[known <= limit].max(), limit / 2)
    )
