"""One plain sentence on how a run stands."""

import math

from nnsim.experiment.run import Run
from nnsim.experiment.training.scores import r_squared
from nnsim.teaching.numbers import counted, fixed, significant


def fit_sentence(run: Run) -> str:
    score = run.scores.training
    if score is None:
        return "Every point is held out." if len(run.points) else "There are no points yet."
    if score.wrong is not None:
        kind = "training point" if run.scores.held_out else "point"
        right = score.count - len(score.wrong)
        verb = "is" if score.count == 1 else "are"
        return f"{right:,} of {counted(score.count, kind)} {verb} on the right side."
    sse = score.sse or 0.0
    rmse = math.sqrt(sse / (score.count * run.points.outputs))
    explained = r_squared(run.problem, sse)
    share = "" if explained is None else f", R² {fixed(explained, 3)}"
    return f"Sum of squared errors {significant(sse, 4)}, RMSE {significant(rmse)}{share}."
