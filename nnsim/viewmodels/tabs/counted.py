"""Which points a view counts: those trained on, those held out, or a revealed test set."""

from nnsim.experiment.run import Run
from nnsim.experiment.training.problem import Sample
from nnsim.experiment.training.scores import sample_of_test


def countable(run: Run, revealed: bool) -> dict[str, Sample]:
    """The training points always come first. The other sets are there if they have points."""
    problem = run.problem
    others = {"held-out": problem.held_out, "test": sample_of_test(problem) if revealed else None}
    return {"training": problem.training} | {key: each for key, each in others.items() if each}
