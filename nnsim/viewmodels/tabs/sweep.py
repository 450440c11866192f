"""Trying several values of one setting, each from the start."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nnsim._errors import NnsimError
from nnsim.experiment import changes
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.config.value_types import parse
from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.run import Run
from nnsim.experiment.training.stepper import KeepGoing

MAX_VALUES = 12
TITLES = {"learning_rate": "Rate η", "hidden": "Neurons", "degree": "Degree", "seed": "Seed"}
DEFAULT_VALUES = {
    "learning_rate": "0.001 0.003 0.01 0.03 0.1 0.3",
    "hidden": "1 2 3 4 8 16",
    "degree": "1 2 3 5 8 12",
    "seed": "1 2 3 4 5 6",
}


def settings_to_try(run: Run) -> dict[str, str]:
    """A degree can replace typed terms, and an exact fit has no use for a seed."""
    applies = {name: SPECS[name].applies(run.settings) for name in TITLES}
    applies |= {"degree": True, "seed": run.settings.rule.takes_steps}
    return {name: title for name, title in TITLES.items() if applies[name]}


def split_values(setting: str, typed: str) -> list[str]:
    """A comma with no space after it joins hidden layers, and else separates values."""
    return re.findall(r"[^\s;]+", re.sub(r",(\s|$)" if setting == "hidden" else ",", " ", typed))


@dataclass(frozen=True, eq=False)
class Sweep:
    setting: str
    values: Sequence[str]
    epochs: int
    origin: Run
    runs: tuple[Run, ...] = ()
    """Those that have been begun. Only the last may be unfinished."""

    @staticmethod
    def of(run: Run, setting: str, typed: str, epochs: int) -> "Sweep":
        values = split_values(setting, typed)
        if not 1 <= len(values) <= MAX_VALUES:
            raise NnsimError(f"Give from 1 to {MAX_VALUES} values, with spaces between them.")
        for value in values:
            parse(setting, SPECS[setting].kind, value)
        return Sweep(setting, values, epochs, run)

    @property
    def progress(self) -> float:
        if not self.runs:
            return 0.0
        last = self.runs[-1]
        share = last.state.epoch / self.epochs if last.status == "stopped" else 1
        return (len(self.runs) - 1 + min(1, share)) / len(self.values)

    @property
    def best(self) -> Run | None:
        """Once all are trained, the run with the least held-out loss."""
        losses = {
            run: score.loss
            for run in self.runs
            if (score := run.scores.held_out) and not run.diverged
        }
        return min(losses, key=losses.__getitem__) if losses and self.progress == 1 else None

    def applies_to(self, run: Run) -> bool:
        """False after a change of model or points, which adopting one of its runs would undo."""
        ours, theirs = self.origin.end_problem, run.end_problem
        same_model = ours.settings.model == theirs.settings.model
        return same_model and ours.points.has_values_of(theirs.points)

    def advanced(self, keep_going: KeepGoing) -> "Sweep":
        """The sweep after training for as long as `keep_going` allows."""
        runs = self.runs
        if self.progress * len(self.values) >= len(runs) - 1e-9:
            chosen = {self.setting: self.values[len(runs)]}
            runs = (*runs, changes.change_settings(changes.restart(self.origin), **chosen))
        return replace(
            self, runs=(*runs[:-1], advance(runs[-1], Goal(epoch=self.epochs), keep_going))
        )
