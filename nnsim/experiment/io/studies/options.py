"""The study that the options of the command line or of the Python API describe."""

from collections.abc import Callable, Mapping
from typing import Any

from nnsim._errors import NnsimError
from nnsim.experiment.config.settings import CLASSIFIERS, SPECS
from nnsim.experiment.io.options import OPTIONS, Job
from nnsim.experiment.studies.plan import PLAN_OPTIONS, StudyPlan
from nnsim.experiment.studies.study import Study


def prepare_study(
    given: Mapping[str, Any], prepare: Callable[[dict[str, Any]], Job], new_data: bool
) -> tuple[Study, list[str]]:
    """The study and any warnings. `prepare` makes the base from its options.

    `new_data` is False for a saved run or a lesson, which already has its task and its model.
    If that holds a study and no option is given, it is that study, as far as it was trained.
    """
    if given.get("steps") is not None:
        raise NnsimError("A study trains each run for whole epochs. Give epochs, not steps.")
    plan = StudyPlan.of(**{name: given.get(name) for name in PLAN_OPTIONS})
    options = {name: value for name, value in given.items() if name not in PLAN_OPTIONS}
    if new_data:
        options |= {name: v for name, v in _implied(plan).items() if options.get(name) is None}
    job = prepare(options)
    if job.work.study and not any(given.get(name) for name in (*OPTIONS, *PLAN_OPTIONS)):
        return job.work.study, job.warnings
    study = Study.of(job.work.run, plan)
    # A setting that the base has no use for may matter to a varied model, or with folds.
    used = [name for name, v in options.items() if name in SPECS and v is not None]
    mistaken = tuple(f"{n.replace('_', '-')} has no effect" for n in used if study.design.uses(n))
    return study, [w for w in job.warnings if not w.startswith(mistaken)] + study.design.warnings()


def _implied(plan: StudyPlan) -> dict[str, str]:
    """What the varied values would choose, as they do when one of them is given to `train`."""
    varied = dict(plan.vary)
    if "model" in varied:
        return {"task": "classification"} if set(varied["model"]) & set(CLASSIFIERS) else {}
    return {"model": "mlp"} if any(varied.get("hidden", ())) or "activation" in varied else {}
