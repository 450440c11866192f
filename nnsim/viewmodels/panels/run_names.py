"""What the two runs of a comparison are called."""

from nnsim.experiment.comparison import differences
from nnsim.experiment.run import Run
from nnsim.teaching.numbers import significant
from nnsim.viewmodels.panels.choices import differing_settings

_SYMBOLS = {"learning_rate": "η", "l2": "λ", "steepness": "k", "decay_epochs": "T"}
_SELF_EXPLAINING = ("model", "solver", "activation", "optimizer", "schedule")
_MAX_SETTINGS = 2


def run_names(first: Run, second: Run) -> tuple[str, str]:
    """Each is named by what sets it apart, such as "η = 0.01"."""
    names = _name(first, second), _name(second, first)
    return names if names[0] != names[1] else ("first run", "second run")


def _name(run: Run, other: Run) -> str:
    settings = differences(run, other)
    # Another model or solver brings other settings with it, which need no mention.
    most = 1 if settings[:1] in (["model"], ["solver"]) else _MAX_SETTINGS
    phrases = zip(settings[:most], differing_settings(run, other), strict=False)
    return ", ".join(_phrase(name, phrase, run) for name, phrase in phrases)


def _phrase(name: str, in_full: str, run: Run) -> str:
    if name in _SYMBOLS:
        return f"{_SYMBOLS[name]} = {significant(getattr(run.settings, name), 6)}"
    return in_full.split(": ")[-1] if name in _SELF_EXPLAINING else in_full.replace(": ", " = ", 1)
