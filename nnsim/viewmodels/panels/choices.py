"""The values that the window offers for each setting, and what it calls them."""

from nnsim.experiment.comparison import differences
from nnsim.experiment.config.presets import usable_losses, usable_outputs, usable_solvers
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.run import Run
from nnsim.learning.activations import ACTIVATIONS
from nnsim.learning.terms import Term, make_terms


def text_of(value: object) -> str:
    """A setting as it would be typed."""
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def options_for(name: str, run: Run) -> dict[str, str]:
    """From each value, as typed, to its name."""
    settings, points = run.settings, run.points
    if name == "output_activation":
        coded = points.task == "classification"
        return {
            each: f"{each}, {'±1' if ACTIVATIONS[each].low else '0/1'}" if coded else each
            for each in usable_outputs(settings, points)
        }
    if name == "solver":
        return usable_solvers(settings, points)
    options = SPECS[name].options
    if name == "loss":
        return {each: options[each] for each in usable_losses(settings, points)}
    if name == "init" and settings.init != "given":
        del options["given"]
    return options


def term_chips(run: Run) -> tuple[Term, ...]:
    """The five terms that one click adds, the inputs first. None for more than two inputs."""
    inputs = run.points.x.shape[1]
    if inputs == 1:
        return make_terms(1, 1, ("x1", "x1^2", "x1^3", "abs(x1)", "sin(x1)"))
    return make_terms(2, 2, ()) if inputs == 2 else ()


def setting_text(name: str, run: Run) -> str:
    typed = text_of(getattr(run.settings, name)) or "none"
    return SPECS[name].offered.get(
        typed, {"True": "on", "False": "off", "mlp": "MLP"}.get(typed, typed)
    )


def differing_settings(run: Run, other: Run) -> list[str]:
    """The first few of the settings that set `run` apart."""
    return [_phrase(name, run) for name in differences(run, other)[:3]]


def _phrase(name: str, run: Run) -> str:
    if name == "no_bias":
        return "No biases" if run.settings.no_bias else "With biases"
    if name == "init" and not run.settings.rule.takes_steps and run.settings.init != "given":
        return "Solved in one go"
    label = SPECS[name].label_alone or SPECS[name].label
    return f"{label}: {setting_text(name, run)[:30]}"
