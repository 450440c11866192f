"""The runs of a study whose paths can be drawn on the landscape of the run on screen."""

from dataclasses import dataclass

import numpy as np

from nnsim.experiment.run import Run
from nnsim.experiment.studies.design import PATH_RUNS
from nnsim.experiment.studies.results import StudyRun
from nnsim.learning.arrays import Floats
from nnsim.viewmodels.studies.focus import StudyFocus
from nnsim.viewmodels.studies.run_charts import racer_name, racing_runs, up_to


@dataclass(frozen=True, eq=False)
class Racer:
    run: StudyRun
    path: Floats
    name: str
    look: int
    """Its number among the curves of the loss by epoch, so that it has the same color there."""

    @property
    def runs_away(self) -> bool:
        """Then the picture is not made to hold its path, which would leave no room for others."""
        losses = self.run.curve[:, 1]
        return self.run.status == "diverged" or bool(len(losses) and losses[-1] > 2 * losses[0])

    def so_far(self, epoch: float | None) -> tuple[int, Floats, float | None]:
        """At that epoch: the rows of its path that it has passed, its weights, its loss."""
        rows, curve = up_to(self.path, epoch), up_to(self.run.curve, epoch)
        loss = float(curve[-1, 1]) if len(curve) and np.isfinite(curve[-1, 1]) else None
        return max(1, len(rows) - 1), rows[-1, 1:], loss

    def has_diverged(self, epoch: float | None) -> bool:
        return self.run.status == "diverged" and (epoch is None or epoch >= self.path[-1, 0])


def racers_on(run: Run, focus: StudyFocus) -> list[Racer]:
    """Those whose weights mean what that run's do. None unless there are several."""
    study, ours, racers = focus.study, run.problem, []
    if all(each.path is None for each in study.runs[:PATH_RUNS]) or study.mismatch(run):
        return []
    for look, number in enumerate(racing_runs(focus)):
        theirs, result = study.design.cell_of(number).problem, study.runs[number]
        fits = (
            theirs.shape == ours.shape
            and [term.label for term in theirs.terms] == [term.label for term in ours.terms]
            and (result.scaling is None) == (ours.scaling is None)
        )
        if fits and result.path is not None and len(result.path):
            racers.append(Racer(result, result.path, racer_name(focus, number), look))
    return racers if len(racers) > 1 else []
