"""Times `nnsim.study` against scikit-learn and against a loop over `nnsim.train`."""

import statistics
import sys
import time
import warnings

from measuring import WORKLOADS, missed, report, seconds
from training import scikit_learn

import nnsim
from nnsim.experiment.io.options import prepare
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.experiment.studies.study import Study
from nnsim.learning.blas import one_thread

ROUNDS, RUNS, LOOPED = 5, 100, 4
# Epochs, then how many times faster than scikit-learn and than the loop a study should be.
PLANS = {"A": (200, 100, 8), "B": (30, 150, 8)}
RESAMPLES = 10_000
FITS = {
    "a line through 2 points": {"dataset": "formula", "points": 2, "noise": 0, "degree": 1},
    "degree 3 on 40 points": {"dataset": "sine", "degree": 3},
    "degree 9 on 40 points": {"dataset": "sine", "degree": 9},
}
SLICE = 0.015


def stacked(workload, x, y, epochs):
    options = {"epochs": epochs, "task": "classification", **workload.options}
    runs = nnsim.study(x, y, repeats=RUNS, **options).cells[0].runs
    assert [run.status for run in runs] == ["stopped"] * RUNS


def looped(workload, x, y, epochs):
    for seed in range(LOOPED):
        nnsim.train(x, y, epochs=epochs, task="classification", seed=seed, **workload.options)


def throughput():
    for name, (epochs, over_library, over_loop) in PLANS.items():
        workload = WORKLOADS[name]
        x, y = workload.arrays()
        stacked(workload, x, y, 1)
        # The time of one run, for each of the three in turn.
        shares = (scikit_learn, 1), (stacked, RUNS), (looped, LOOPED)
        rounds = [
            [seconds(train, workload, x, y, epochs) / runs for train, runs in shares]
            for _ in range(ROUNDS)
        ]
        own = statistics.median(row[1] for row in rounds)
        report(f"{name}: {RUNS} runs, thousands of points", epochs * len(x) / own / 1e3, "a second")
        for title, column, target in (
            ("scikit-learn", 0, over_library),
            ("a loop over nnsim.train", 2, over_loop),
        ):
            ratio = statistics.median(row[column] / row[1] for row in rounds)
            report(f"{name}: against {title}", ratio, "×", at_least=target)


def resampling():
    for title, options in FITS.items():
        times = [seconds(nnsim.study, resamples=RESAMPLES, **options) for _ in range(3)]
        report(f"{RESAMPLES:,} resamples: {title}", statistics.median(times), "s", at_most=2)


def slices():
    """The window asks for a slice between frames, so none may be much longer than was asked."""
    for title, run, plan in (
        ("100 runs of A", WORKLOADS["A"].work().run, {"repeats": RUNS, "epochs": 50}),
        ("1,000 runs of B", WORKLOADS["B"].work().run, {"repeats": 1000, "epochs": 2}),
        ("2 runs of D", WORKLOADS["D"].work().run, {"repeats": 2, "epochs": 3}),
        (
            "10,000 fits",
            prepare(None, FITS["degree 9 on 40 points"]).work.run,
            {"resamples": RESAMPLES},
        ),
    ):
        study, times = Study.of(run, StudyPlan.of(**plan)), []
        while not study.finished:
            start = time.process_time()
            study = study.advanced(lambda end=start + SLICE: time.process_time() < end)
            times.append(1000 * (time.process_time() - start))
        report(f"Slices of {1000 * SLICE:.0f} ms, {title}: median", statistics.median(times), "ms")
        report(f"Slices of {1000 * SLICE:.0f} ms, {title}: longest", max(times), "ms")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with one_thread():
        throughput()
        resampling()
        slices()
    sys.exit(bool(missed))
