"""One plain sentence on how a run stands."""

import math

from nnsim.experiment.run import Run
from nnsim.experiment.training.scores import r_squared, score_of_test
from nnsim.experiment.work import Work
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


def revealed_scores(work: Work) -> list[str]:
    """Each run's test score, such as "loss 0.21, 37 of 40 right", unless the set is covered."""
    if not work.revealed:
        return []
    texts = []
    for run in filter(None, (work.run, work.rival)):
        score = score_of_test(run.problem, run.state.weights)
        text = f"loss {significant(score.loss)}" if score else "no finite loss"
        if score and score.wrong is not None:
            text += f", {score.count - len(score.wrong):,} of {score.count:,} right"
        texts.append(text)
    return texts
