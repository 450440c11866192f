"""Bringing what an earlier nnsim saved up to today's format."""

from dataclasses import replace

from msgspec import structs

from nnsim.experiment.edits import ChangeSettings
from nnsim.experiment.experiment import LogEntry
from nnsim.experiment.io.schema import SavedExperiment


def upgraded(saved: SavedExperiment) -> SavedExperiment:
    return _from_format_1(saved) if saved.format == 1 else saved


def _from_format_1(saved: SavedExperiment) -> SavedExperiment:
    """Its perceptrons updated on an s of 10⁻¹⁷, and their steps must replay as they were made."""
    if saved.settings.model != "perceptron" or saved.end.step == 0:
        return saved

    def unrounded(entry: LogEntry) -> LogEntry:
        if not isinstance(entry.change, ChangeSettings):
            return entry
        return LogEntry(
            entry.step, ChangeSettings(replace(entry.change.settings, rounds_ties=False))
        )

    settings = replace(saved.settings, rounds_ties=False)
    return structs.replace(saved, settings=settings, log=list(map(unrounded, saved.log)))
