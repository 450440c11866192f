"""Measures seeking, the memory that a run holds, and the cost of a diagnosis.

Run it as `python tests/benchmarks/rewind.py`. It exits with 1 if a rewind target is missed.
"""

import statistics
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np

from nnsim.data.generators import default_recipe, generate
from nnsim.experiment.changes import add_points, new_run
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.saving import save
from nnsim.experiment.playback import Goal, advance, seek
from nnsim.experiment.training.history import MAX_ROWS
from nnsim.experiment.work import Work
from nnsim.learning.blas import one_thread
from nnsim.teaching.diagnostics.diagnoses import diagnose

STEPS, SEEK_MS, MEMORY_MB = 100_000, 100, 200


def circle(count=200, **choices):
    return new_run(generate(replace(default_recipe("circle"), count=count)), **choices)


def milliseconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return 1000 * (time.perf_counter() - start)


def seeks_are_quick(title, run):
    """Seeks to random steps, and to steps just before a checkpoint, which replay the most."""
    anywhere = np.random.default_rng(0).integers(0, run.end.step, 60).tolist()
    furthest = [state.step - 1 for state in run.checkpoints.states[:0:-10]]
    times = [milliseconds(seek, run, step) for step in anywhere + furthest]
    median = statistics.median(times[: len(anywhere)])
    print(f"Seek, {title}: median {median:.1f} ms, worst {max(times):.1f} ms")
    return max(times) < SEEK_MS


def reopened(run):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "run.nnsim"
        save(Work(run), path)
        return load(path).run


def memory_is_small(title, run):
    """Counts array data and, by tracing a copy of one state, the objects around it."""
    states = {id(state): state for state in (*run.checkpoints.states, run.state, run.end)}
    tracemalloc.start()
    copy = replace(run.end, weights=run.end.weights.copy(), memory=run.end.memory.copy())
    each = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    megabytes = (each * len(states) + run.history.rows.nbytes) / 1e6
    print(
        f"Memory, {title}: {megabytes:.1f} MB in {len(states)} states of {copy.size:,} numbers "
        f"and {len(run.history.rows):,} rows"
    )
    return megabytes < MEMORY_MB


def time_diagnosis(title, run):
    median = statistics.median(milliseconds(diagnose, run) for _ in range(30))
    found = diagnose(run)
    print(f"Diagnosis, {title}: median {median:.2f} ms ({found.name if found else 'quiet'})")


def main():
    default, edited = advance(circle(), Goal(STEPS)), circle()
    for x in np.linspace(-1, 1, 500):
        edited = advance(edited, Goal(edited.state.step + STEPS // 500))
        edited = add_points(edited, [[x, 0]], [[1]])
    full = advance(circle(batch_size="all"), Goal(MAX_ROWS - 1))
    # Its checkpoints reach their bound, and are thinned, within these steps.
    wide = advance(circle(hidden=(256, 256, 256), optimizer="adam"), Goal(2500))
    met = [
        seeks_are_quick(f"default run of {STEPS:,} steps", default),
        seeks_are_quick("the same, reopened", reopened(default)),
        seeks_are_quick("with 500 points added along the way", edited),
        memory_is_small("default run", default),
        memory_is_small("the same, reopened", reopened(default)),
        memory_is_small("full history", full),
        memory_is_small("2-256-256-256-1 with Adam", wide),
    ]
    time_diagnosis("default run", default)
    time_diagnosis("full history", full)
    time_diagnosis("100,000 points", advance(circle(100_000, batch_size=500), Goal(epoch=6)))
    saturated = circle(100_000, batch_size=500, learning_rate=30)
    time_diagnosis("100,000 points, rate 30", advance(saturated, Goal(epoch=6)))
    return 0 if all(met) else 1


if __name__ == "__main__":
    with one_thread():
        sys.exit(main())
