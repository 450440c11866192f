"""A study's plan as a press holds it, and as it is typed."""

import msgspec

from nnsim._errors import NnsimError
from nnsim.data.messages import excerpt
from nnsim.experiment.studies.plan import StudyPlan, value_text
from nnsim.teaching.lessons.schema import Options
from nnsim.teaching.lessons.staging import study_plan


def plan_options(plan: StudyPlan) -> Options:
    """As a file gives them back, and without the defaults."""
    usual = StudyPlan().options()
    options = {name: value for name, value in plan.options().items() if value != usual[name]}
    return msgspec.json.decode(msgspec.json.encode(options), type=Options)


def plan_text(plan: Options, name: str) -> str:
    if name != "vary":
        return "" if plan.get(name) is None else str(plan[name])
    try:
        varied = StudyPlan.of(vary=plan.get("vary")).vary
    except NnsimError:
        return str(plan["vary"])[:200]  # the check of the press says what is wrong with it
    return "\n".join(f"{each}: {'; '.join(map(value_text, values))}" for each, values in varied)


def read_plan(plan: Options, name: str, text: str) -> Options:
    """The plan with that one option as typed. An empty text takes it out."""
    if text == plan_text(plan, name):
        return plan
    others = {key: value for key, value in plan.items() if key != name}
    if not text.strip():
        return others
    typed = list(map(_varied, filter(str.strip, text.splitlines()))) if name == "vary" else text
    value = study_plan({name: typed}).options()[name]
    return others | {name: msgspec.json.decode(msgspec.json.encode(value))}


def _varied(line: str) -> tuple[str, str]:
    name, colon, values = line.partition(":")
    if not colon:
        raise NnsimError(f"“{excerpt(line)}” needs a colon, as in “degree: 1 2 3”.")
    return name.strip().replace(" ", "_"), values
