"""What a study's settings, cells and runs are called on screen."""

from typing import Any

from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.studies.plan import POINTS, StudyPlan, value_text
from nnsim.experiment.studies.results import SCORES, Cell, StudyRun
from nnsim.experiment.studies.study import Study
from nnsim.teaching.numbers import NO_NUMBER, counted, fixed_width, percent, significant

_SYMBOLS = {"learning_rate": "η", "l2": "λ₂", "l1": "λ₁", "momentum": "β"}
_SELF_EXPLAINING = ("optimizer", "schedule", "activation", "model", "solver", "terms")
_LONGEST_VALUE = 24


def varied(plan: StudyPlan) -> list[tuple[str, tuple[Any, ...]]]:
    """A setting with a single value is only set, and is no axis of a picture."""
    return [(name, values) for name, values in plan.vary if len(values) > 1]


def variable_title(name: str) -> str:
    return "Points" if name == POINTS else SPECS[name].label_alone or SPECS[name].label


def value_label(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return significant(value, 4).removeprefix("1×")
    text = SPECS[name].offered.get(value, value) if isinstance(value, str) else value_text(value)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"


def setting_label(name: str, value: object) -> str:
    """Such as “Degree 3”, “η = 0.1” or “Adam”."""
    label = value_label(name, value)
    if name == POINTS:
        return f"{label} point{'' if value == 1 else 's'}"
    if name in _SELF_EXPLAINING:
        return label
    if name == "hidden":
        return "No layer" if label == "none" else f"{label} neuron{'' if label == '1' else 's'}"
    return f"{_SYMBOLS[name]} = {label}" if name in _SYMBOLS else f"{variable_title(name)} {label}"


def cell_title(study: Study, cell: int) -> str:
    """Empty if the study sets nothing."""
    settings = study.cells[cell].settings
    names = [name for name, _ in varied(study.plan)]
    shown = names or (list(settings) if len(study.runs) == 1 else [])
    return ", ".join(setting_label(name, settings[name]) for name in shown)


def run_noun(plan: StudyPlan) -> str:
    """What tells the runs of one cell apart."""
    nouns = {"sample": (plan.resamples or 1) > 1, "start": plan.repeats > 1, "fold": plan.folds}
    used = [noun for noun, is_used in nouns.items() if is_used]
    return used[0] if len(used) == 1 else "run"


def place_title(study: Study, number: int) -> str:
    """Which of its cell's runs it is, such as “Fold 2”. Empty if it is the only one."""
    plan, place = study.plan, study.design.place(number)
    parts = [
        *[f"sample {place.resample + 1:,}"] * ((plan.resamples or 1) > 1),
        *[f"start {place.repeat + 1:,}"] * (plan.repeats > 1),
        *[f"fold {place.fold + 1:,}"] * bool(plan.folds),
    ]
    return ", ".join(parts).capitalize()


def tile_title(study: Study, number: int) -> str:
    """What tells a run from those that are shown beside it."""
    cell, settings = study.design.place(number).cell, varied(study.plan)
    if len(study.runs) > len(study.cells) or not settings:
        return place_title(study, number) or cell_title(study, cell)
    return setting_label(settings[-1][0], study.cells[cell].settings[settings[-1][0]])


def run_title(study: Study, number: int) -> str:
    cell, place = cell_title(study, study.design.place(number).cell), place_title(study, number)
    return f"{cell}, {place.lower()}" if cell and place else cell or place or "The run"


def runs_of_cell(study: Study, cell: int, noun: str = "") -> str:
    """Such as “5 folds” or “100 fits of degree 7”."""
    runs = counted(len(study.cells[cell].runs), noun or run_noun(study.plan))
    title = cell_title(study, cell)
    if not title:
        return runs
    is_degree = [name for name, _ in varied(study.plan)] == ["degree"]
    return f"{runs} {'of' if is_degree else 'with'} {in_sentence(title)}"


def in_sentence(title: str) -> str:
    """Without its capital, unless it is a name or a symbol."""
    first, space, rest = title.partition(" ")
    return first.lower() + space + rest if space and first[1:].islower() else title


def score_title(score: str) -> str:
    """For one of `results.SCORES`."""
    points = "held-out" if score.startswith("validation") else "training"
    return f"{points} {score.removeprefix('validation_')}"


def score_text(value: float | None, score: str) -> str:
    if value is None:
        return NO_NUMBER
    return percent(value) if score.endswith("accuracy") else fixed_width(value)


def run_result(run: StudyRun, score: str) -> str:
    if run.status in ("waiting", "diverged"):
        return "" if run.status == "waiting" else "diverged"
    return score_text(getattr(run, score), score)


def run_summary(study: Study, number: int) -> str:
    run, title = study.runs[number], run_title(study, number)
    if not run.counts:
        return f"{title}: {run.error or run.status + '.'}"
    return f"{title}: {_scores_text(run)}."


def cell_summary(study: Study, number: int) -> str:
    """Of the cell that has that run."""
    index = study.design.place(number).cell
    cell = study.cells[index]
    parts = [_scores_text(cell), *[f"{cell.diverged:,} diverged"] * bool(cell.diverged)]
    return f"Mean of {runs_of_cell(study, index)}: {', '.join(filter(None, parts)) or 'waiting'}."


def _scores_text(result: StudyRun | Cell) -> str:
    values = {score: getattr(result, score) for score in SCORES}
    return ", ".join(
        f"{score_title(score)} {score_text(value, score)}"
        for score, value in values.items()
        if value is not None
    )
