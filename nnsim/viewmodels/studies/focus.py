"""Which cell, run and pictures of a study are shown: what was asked for, or what suits it."""

from dataclasses import dataclass
from typing import Protocol

from nnsim.experiment.studies.plan import POINTS
from nnsim.experiment.studies.study import Study
from nnsim.viewmodels.studies.wording import (
    in_sentence,
    run_noun,
    runs_of_cell,
    setting_label,
    variable_title,
    varied,
)


class AskedFor(Protocol):
    """The study's part of the view state."""

    @property
    def study_cell(self) -> int: ...
    @property
    def study_run(self) -> int: ...
    @property
    def study_picture(self) -> str: ...
    @property
    def study_summary(self) -> str: ...
    @property
    def study_score(self) -> str: ...


@dataclass(frozen=True)
class StudyFocus:
    study: Study
    cell: int
    number: int
    """Of the run in focus, which is one of that cell's."""
    is_picked: bool
    """Whether someone chose that run. Else it is only the first that there is to show."""
    picture: str
    summary: str
    measure: str
    """loss or accuracy"""

    @staticmethod
    def of(study: Study, asked: AskedFor) -> "StudyFocus":
        has_cell = 1 <= asked.study_cell <= len(study.cells)
        loaded = None if study.loaded is None else study.design.place(study.loaded).cell
        usual = _usual_cell(study) if loaded is None else loaded
        cell = asked.study_cell - 1 if has_cell else usual
        numbers = study.design.numbers_in(cell)
        has_run = 1 <= asked.study_run <= len(numbers)
        picked = (
            numbers[asked.study_run - 1] if has_run else study.loaded if cell == loaded else None
        )
        return StudyFocus(
            study,
            cell,
            numbers[0] if picked is None else picked,
            picked is not None or (has_cell and len(numbers) == 1),
            _among(asked.study_picture, pictures_of(study)),
            _among(asked.study_summary, summaries_of(study)),
            _among(asked.study_score, measures_of(study)),
        )

    @property
    def has_held_out(self) -> bool:
        """Fresh draws hold out the share that was asked for, and not the points that were."""
        study, points = self.study, self.study.base.points
        if study.plan.folds:
            return True
        is_drawn = study.plan.resamples or POINTS in study.plan.names
        if is_drawn and study.design.sampling.draws_afresh:
            return points.share > 0
        return bool(points.held_out.any())

    @property
    def score(self) -> str:
        """The one of `results.SCORES` that a run is judged by. Starts differ in how they train."""
        is_of_starts = len(self.study.cells) == 1 and run_noun(self.study.plan) == "start"
        held_out = self.has_held_out and not is_of_starts
        return f"validation_{self.measure}" if held_out else self.measure

    @property
    def best(self) -> int | None:
        """The cell with the least held-out loss, once all are trained and if there is a choice."""
        study = self.study
        has_choice = len(study.cells) > 1 and POINTS not in study.plan.names
        return study.best if study.finished and has_choice else None

    @property
    def group(self) -> range:
        """The runs that are shown side by side with the one in focus.

        They are those of its cell. If each cell has one, they share the first of two settings.
        """
        study, settings = self.study, varied(self.study.plan)
        if len(study.runs) > len(study.cells):
            return study.design.numbers_in(self.cell)
        size = len(settings[-1][1]) if settings else 1
        return range(self.cell // size * size, (self.cell // size + 1) * size)

    @property
    def group_title(self) -> str:
        study, names = self.study, [name for name, _ in varied(self.study.plan)]
        if len(study.runs) > len(study.cells):
            return runs_of_cell(study, self.cell, "fit" if self.picture == "bundle" else "")
        if not names:
            return "One run"
        title = f"{variable_title(names[-1])}: {len(self.group):,} values"
        held = setting_label(names[0], study.cells[self.cell].settings[names[0]])
        return title if len(names) == 1 else f"{title}, with {in_sentence(held)}"

    def counterpart(self, cell: int) -> int:
        """The run of that cell with the same sample, start and fold as the one in focus."""
        numbers = self.study.design.numbers_in(cell)
        index = self.number - self.study.design.numbers_in(self.cell).start
        return numbers[min(index, len(numbers) - 1)]


def pictures_of(study: Study) -> dict[str, str]:
    """The ways to draw the runs, the most fitting first."""
    points, tiles = study.base.points, {"tiles": "Small pictures"}
    is_curve = points.task == "regression" and points.x.shape[1] == 1
    if not is_curve or len(study.runs) == len(study.cells):
        return tiles
    bundle = {"bundle": "All fits together"}
    return bundle | tiles if study.plan.resamples else tiles | bundle


def summaries_of(study: Study) -> dict[str, str]:
    """The ways to sum the runs up, the most fitting first."""
    plan, names = study.plan, [name for name, _ in varied(study.plan)]
    takes_steps = any(cell.problem.settings.rule.takes_steps for cell in study.design.cells)
    has_copies, is_regression = (
        len(study.runs) > len(study.cells),
        not study.base.points.columns.classes,
    )
    along = POINTS if POINTS in names else next(iter(names), "")
    titles = {
        "values": along and f"Scores by {variable_title(along).lower()}",
        "grid": len(names) == 2 and "Heat map",
        "errors": plan.resamples and "Bias and variance",
        "runs": (has_copies or not names) and f"Score of each {run_noun(plan)}",
        "histogram": has_copies and "Histogram",
        "epochs": takes_steps and "Loss by epoch",
    }
    suits = {
        "values": POINTS in names and all(len(v) <= 6 for n, v in plan.vary if n != POINTS),
        "errors": is_regression,
        "epochs": names in (["optimizer"], ["schedule"]) or len(study.runs) == 1,
        "grid": True,
        "histogram": not names and not plan.folds,
    }
    order = dict.fromkeys([*(key for key, suit in suits.items() if suit), *titles])
    return {key: str(titles[key]) for key in order if titles[key]}


def measures_of(study: Study) -> dict[str, str]:
    has_classes = study.base.points.columns.classes
    return {"loss": "Loss", "accuracy": "Accuracy"} if has_classes else {"loss": "Loss"}


def _among(key: str, offered: dict[str, str]) -> str:
    return key if key in offered else next(iter(offered))


def _usual_cell(study: Study) -> int:
    """The latest to have begun, and in the end the best."""
    cells = study.cells
    if study.finished and POINTS in study.plan.names:
        return 0  # the fewest points, where the runs differ most
    if study.finished:
        errors = [
            (cell.bias2 + cell.variance, index)
            for index, cell in enumerate(cells)
            if cell.bias2 is not None and cell.variance is not None
        ]
        if errors:
            return min(errors)[1]
        if study.best is not None:
            return study.best
        if losses := [(cell.loss, n) for n, cell in enumerate(cells) if cell.loss is not None]:
            return min(losses)[1]  # nothing is held out
    begun = (n for n in reversed(range(len(cells))) if cells[n].runs[0].status != "waiting")
    return next(begun, 0)
