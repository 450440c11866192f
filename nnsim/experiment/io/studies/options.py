"""The study that the options of the command line or of the Python API describe."""

from collections.abc import Callable, Mapping
from typing import Any

from nnsim._errors import NnsimError
from nnsim.experiment.config.settings import CLASSIFIERS, SPECS
from nnsim.experiment.io.options import Job
from nnsim.experiment.studies.plan import PLAN_OPTIONS, StudyPlan
from nnsim.experiment.studies.study import Study


def prepare_study(
    given: Mapping[str, Any], prepare: Callable[[dict[str, Any]], Job], new_data: bool
) -> tuple[Study, list[str]]:
    """The study, not yet trained, and any warnings. `prepare` makes the base from its options.

    `new_data` is False for a saved run or a lesson, which already has its task and its model.
    """
    if given.get("steps") is not None:
        raise NnsimError("A study trains each run for whole epochs. Give epochs, not steps.")
    plan = StudyPlan.of(**{name: given.get(name) for name in PLAN_OPTIONS})
    options = {name: value for name, value in given.items() if name not in PLAN_OPTIONS}
    if new_data:
        options |= {name: v for name, v in _implied(plan).items() if options.get(name) is None}
    job = prepare(options)
    study = Study.of(job.work.run, plan)
    # A setting that the base has no use for may well matter to one of the varied models.
    in_vain = [text for text in job.warnings if not plan.vary or "has no effect on" not in text]
    return study, in_vain + study.design.warnings() + _unused(study, options)


def _implied(plan: StudyPlan) -> dict[str, str]:
    """What the varied values would choose, as they do when one of them is given to `train`."""
    varied = dict(plan.vary)
    if "model" in varied:
        return {"task": "classification"} if set(varied["model"]) & set(CLASSIFIERS) else {}
    return {"model": "mlp"} if any(varied.get("hidden", ())) or "activation" in varied else {}


def _unused(study: Study, options: Mapping[str, Any]) -> list[str]:
    """With varied values, a warning for each given setting that no cell uses."""
    given = [name for name, value in options.items() if value is not None and study.plan.vary]
    return [
        f"{name.replace('_', '-')} has no effect on any of these runs."
        for name in given
        if name in SPECS and SPECS[name].live and not study.design.uses(name)
    ]
