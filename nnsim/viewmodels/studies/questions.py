"""The questions that a study can answer, and the plan that suits each for the run on screen."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from nnsim._errors import NnsimError
from nnsim.data.generators import data_set
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.config.value_types import Flag, Several
from nnsim.experiment.run import Run
from nnsim.experiment.studies.plan import POINTS, VARIABLES, StudyPlan, value_text
from nnsim.viewmodels.panels.choices import options_for
from nnsim.viewmodels.studies.wording import variable_title, varied

_USUAL_VALUES = {
    "learning_rate": "0.001 0.003 0.01 0.03 0.1 0.3",
    "hidden": "1 2 3 4 8 16",
    "degree": "1 2 3 5 8 12",
    "seed": "1 2 3 4 5 6",
    "activation": "tanh sigmoid relu",
    "batch_size": "1 5 10 50 all",
    "l2": "0 0.0001 0.001 0.01 0.1 1",
    "l1": "0 0.0001 0.001 0.01 0.1",
}
_POINT_COUNTS = 5, 10, 20, 40, 80, 160, 320, 640, 1250, 2500, 5000, 10_000
_MOST_VALUES = 7


@dataclass(frozen=True)
class TypedPlan:
    """A plan as the form holds it. An empty field means none, or the default."""

    first: str = ""
    first_values: str = ""
    second: str = ""
    second_values: str = ""
    folds: str = ""
    repeats: str = ""
    resamples: str = ""
    epochs: str = "100"

    @staticmethod
    def of(plan: StudyPlan) -> "TypedPlan":
        vary = [text for name, values in plan.vary for text in (name, _typed(name, values))]
        counts = plan.folds, plan.repeats if plan.repeats > 1 else None, plan.resamples
        texts = [*[*vary, "", "", "", ""][:4], *(str(n or "") for n in counts), str(plan.epochs)]
        return TypedPlan(*texts)

    def plan(self) -> StudyPlan:
        """Raises an error that says which field is wrong."""
        pairs = (self.first, self.first_values), (self.second, self.second_values)
        counts = self.folds, self.repeats, self.resamples, self.epochs
        return StudyPlan.of([pair for pair in pairs if pair[0]], *(n or None for n in counts))

    def run_count(self, run: Run) -> int | None:
        """None if a field is wrong."""
        try:
            plan = self.plan()
        except NnsimError:
            return None
        count = plan.cell_count * plan.repeats * (plan.resamples or 1)
        if plan.folds != "all":
            return count * (plan.folds or 1)
        sizes = dict(plan.vary).get(POINTS)
        if sizes and _is_generated(run):
            return count // len(sizes) * int(sum(sizes))
        return count * len(run.end_problem.points)


@dataclass(frozen=True)
class StudyQuestion:
    title: str
    tip: str
    usual: Callable[[Run], TypedPlan]
    applies: Callable[[Run], bool] = lambda run: True


def variables_for(run: Run) -> dict[str, str]:
    """What is worth varying, the usual ones first. A degree can replace typed terms."""
    settings, points = run.settings, run.points
    applies = {name: spec.applies(settings) and spec.suits(points) for name, spec in SPECS.items()}
    applies |= {"degree": True, "seed": settings.rule.takes_steps, "model": False, POINTS: True}
    names = dict.fromkeys(["learning_rate", "hidden", "degree", "l2", POINTS, "seed", *SPECS])
    titles = {name: variable_title(name) for name in names} | {"hidden": "Neurons"}
    return {name: title for name, title in titles.items() if applies[name]}


def usual_values(name: str, run: Run) -> str:
    if name == POINTS:
        return _point_counts(run)
    if name in _USUAL_VALUES:
        return _USUAL_VALUES[name]
    spec = SPECS[name]
    if name == "terms":
        return "x1; x1, x1^2; x1, sin(x1)"
    if isinstance(spec.kind, Flag):
        return "off on"
    every = -(-len(spec.stops) // _MOST_VALUES) or 1
    return " ".join(map(value_text, spec.stops[::every] or options_for(name, run)))


def question_of(plan: StudyPlan) -> str:
    """The key of the question that is nearest to this plan."""
    names = [name for name, _ in varied(plan)]
    if POINTS in names:
        return "learning"
    if plan.resamples:
        return "bias"
    if len(names) == 2:
        return "grid"
    if plan.folds:
        return "validation" if names else "folds"
    if names in (["optimizer"], ["schedule"]):
        return "race"
    return "starts" if plan.repeats > 1 and not names else "values"


def _typed(name: str, values: tuple[object, ...]) -> str:
    """Semicolons keep a list whole, where spaces or a lone comma would split it."""
    texts = [value_text(value) for value in values]
    is_list = isinstance(VARIABLES[name], Several) and name != "hidden"
    if is_list and any("," in text or " " in text for text in texts):
        return "; ".join(texts) + ";" * (len(texts) == 1)
    return " ".join(texts)


def _is_generated(run: Run) -> bool:
    recipe = run.points.recipe
    return recipe is not None and not data_set(recipe.name).is_gate


def _folds(run: Run) -> str:
    return "5" if len(run.points) >= 10 else "all"


def _folds_if_none_held_out(run: Run) -> str:
    return "" if run.points.held_out.any() else _folds(run)


def _point_counts(run: Run) -> str:
    if _is_generated(run):
        return "15 20 30 50 100 200 400"
    most = min(run.problem.training_count, len(run.points) * 4 // 5)  # a fold takes a fifth
    counts = [count for count in _POINT_COUNTS if count < 0.8 * most] or [max(1, most // 2)]
    return " ".join(map(str, dict.fromkeys([*counts[1 - _MOST_VALUES :], max(1, most)])))


def _several(run: Run) -> TypedPlan:
    name = next(iter(variables_for(run)))
    return TypedPlan(name, usual_values(name, run))


def _complexity(run: Run) -> TypedPlan:
    """The setting that decides how much the model can fit."""
    inputs = len(run.points.columns.inputs)
    if run.settings.model == "mlp":
        return TypedPlan("hidden", "1 2 4 8 16")
    if inputs > 4:
        name = "l2" if "l2" in variables_for(run) else "learning_rate"
        return TypedPlan(name, usual_values(name, run))
    degrees = range(10) if inputs == 1 else range(1, 7 if inputs == 2 else 4)
    return TypedPlan("degree", " ".join(map(str, degrees)))


def _grid(run: Run) -> TypedPlan:
    plan, offered = _complexity(run), variables_for(run)
    wanted = ["learning_rate", "l2", "seed", "scale"]
    second = next(name for name in wanted if name in offered and name != plan.first)
    values, folds = usual_values(second, run), _folds_if_none_held_out(run)
    return replace(plan, second=second, second_values=values, folds=folds)


def _resamples(run: Run, for_steps: int) -> str:
    return str(for_steps if run.settings.rule.takes_steps else 100)


def _learning_curve(run: Run) -> TypedPlan:
    """A resample of a table would repeat points, so its curve is smoothed by folds instead."""
    if not _is_generated(run):
        return TypedPlan(POINTS, _point_counts(run), folds=_folds(run))
    folds = "" if run.points.share else "5"
    resamples = _resamples(run, 2 if folds else 5)
    return TypedPlan(POINTS, _point_counts(run), folds=folds, resamples=resamples)


def _many_starts(run: Run) -> TypedPlan:
    plan = TypedPlan() if run.settings.init == "random" else TypedPlan("init", "random")
    return replace(plan, repeats="40")


def _race(run: Run) -> TypedPlan:
    plan = TypedPlan("optimizer", usual_values("optimizer", run))
    if run.settings.rule.uses_gradient:
        return plan
    return replace(plan, second="solver", second_values="gradient")


QUESTIONS = {
    "values": StudyQuestion(
        "Try several values",
        "Trains once with each value of a setting, and shows the results side by side.",
        _several,
    ),
    "folds": StudyQuestion(
        "Cross-validation",
        "Holds out each part of the points in turn, and trains on the others.",
        lambda run: TypedPlan(folds=_folds(run)),
        lambda run: len(run.points) > 1,
    ),
    "validation": StudyQuestion(
        "Validation curve",
        "Cross-validates each value of a setting, to find where the held-out loss is least.",
        lambda run: replace(_complexity(run), folds=_folds(run)),
        lambda run: len(run.points) > 1,
    ),
    "grid": StudyQuestion(
        "Grid of two settings",
        "Trains every pair of values, and shows the held-out loss as a heat map.",
        _grid,
    ),
    "learning": StudyQuestion(
        "Learning curve",
        "Trains on more and more points, to show whether more data would help.",
        _learning_curve,
        lambda run: len(run.points) > 2 or _is_generated(run),
    ),
    "bias": StudyQuestion(
        "Bias and variance",
        "Fits many fresh samples, to show how the fits scatter and how far their mean is off.",
        lambda run: replace(_complexity(run), resamples=_resamples(run, 20)),
    ),
    "starts": StudyQuestion(
        "Many starts",
        "Trains from many random starting weights, to show how much the start decides.",
        _many_starts,
        lambda run: run.settings.rule.takes_steps,
    ),
    "race": StudyQuestion(
        "Race of optimizers",
        "Trains with each optimizer from the same start. The Landscape tab shows their paths.",
        _race,
        lambda run: any(rule.uses_gradient for rule in run.settings.usable_rules.values()),
    ),
}
