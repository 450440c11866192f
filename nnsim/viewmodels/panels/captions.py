"""The line over a presented canvas, which stands in for the settings and the status line."""

from nnsim.experiment.run import Run
from nnsim.experiment.training.scores import score_of_test
from nnsim.learning.weights import shape_name
from nnsim.teaching.numbers import counted, percent, significant


def run_caption(run: Run, revealed: bool = False) -> str:
    """What the model is, and then how it stands."""
    if revealed:  # the test score is then the news, and must not be the first to be left out
        return " · ".join([_title(run), *_scores(run), _test_score(run), *_progress(run)])
    covered = ["test covered"] if run.points.test_count else []
    return " · ".join([_title(run), *_progress(run), *_scores(run), *covered])


def _title(run: Run) -> str:
    penalties = {"λ₁": run.settings.l1, "λ₂": run.settings.l2}
    named = [f"{name} = {significant(size)}" for name, size in penalties.items() if size]
    return ", ".join([_model_name(run), *named])


def _model_name(run: Run) -> str:
    settings = run.settings
    if settings.model == "polynomial" and settings.degree is not None:
        return f"Degree {settings.degree}"
    if settings.hidden:
        return f"Network {shape_name(run.problem.shape)}"
    if settings.model in ("neuron", "mlp") and run.problem.shape[-1] > 1:
        return f"{run.problem.shape[-1]} neurons"
    return {"linear": "Linear model", "mlp": "Neuron"}.get(settings.model, settings.model.title())


def _progress(run: Run) -> list[str]:
    state = run.state
    if run.diverged:
        return [f"diverged at step {state.step:,}"]
    if not (run.settings.rule.takes_steps and state.step):
        return []
    if state.pocket:
        return [counted(state.updates, "correction")]
    return [f"epoch {state.epoch:,}" if state.epoch else f"step {state.step:,}"]


def _scores(run: Run) -> list[str]:
    training, held_out = run.scores.training, run.scores.held_out
    if training is None:
        return []
    if training.wrong is None:
        scores = [f"loss {significant(training.loss)}"]
        return scores + ([f"held out {significant(held_out.loss)}"] if held_out else [])
    scores = [f"{len(training.wrong):,} of {training.count:,} wrong"]
    if held_out and held_out.accuracy is not None:
        scores.append(f"held out {percent(held_out.accuracy)} right")
    return scores


def _test_score(run: Run) -> str:
    score = score_of_test(run.problem, run.state.weights)
    if score is None:
        return "no test score"
    if score.accuracy is None:
        return f"test {significant(score.loss)}"
    return f"test {percent(score.accuracy)} right"
