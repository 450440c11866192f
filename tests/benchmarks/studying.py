"""Measures the frames of a window that is running a study, and how soon it answers."""

import sys
import time

import numpy as np
from frames import SECONDS, click_ms
from measuring import WORKLOADS, missed, report
from watching import watching

from nnsim.experiment.io.options import prepare
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.learning.blas import one_thread

ENDLESS = 10_000
"""Epochs that outlast a measurement."""


def frame_gaps(watch, until):
    """In milliseconds. A frame follows each slice, and the window is free between the two."""
    times = []

    def note():
        times.append(time.perf_counter())

    watch.session.studies.moved.connect(note)
    watch.wait_until(until)
    watch.session.studies.moved.disconnect(note)
    return 1000 * np.diff(times)


def for_a_while():
    deadline = time.perf_counter() + SECONDS
    return lambda: time.perf_counter() > deadline


def many_starts():
    for title, size, view in (
        ("1366×768", (1366, 768), {"tab": "sweep"}),
        ("presenting", (1920, 1080), {"views": ("sweep", "scores"), "presenting": True}),
    ):
        with watching(WORKLOADS["A"].work(), *size) as watch:
            studies, name = watch.session.studies, f"100 runs of A, {title}"
            watch.session.set_view(**view)
            studies.start(StudyPlan.of(repeats=100, epochs=ENDLESS))
            watch.wait(1.5)
            before, gaps = studies.study.runs[0].epochs, frame_gaps(watch, for_a_while())
            epochs = studies.study.runs[0].epochs - before
            report(f"{name}: frames", 1000 / gaps.mean(), "a second", 30)
            report(f"{name}: 99% of frames within", np.percentile(gaps, 99), "ms")
            report(f"{name}: epochs of each", 1000 * epochs / gaps.sum(), "a second")
            if watch.canvas.isVisible():
                report(f"{name}: click, median", np.median(click_ms(watch, 10)), "ms", at_most=100)
            watch.session.set_view(presenting=False)


def most_runs():
    with watching(prepare(None, {"dataset": "sine", "model": "polynomial"}).work) as watch:
        studies, began = watch.session.studies, time.perf_counter()
        watch.session.set_view(views=("sweep", "scores"))
        studies.start(StudyPlan.of({"degree": range(10)}, resamples=1000))
        gaps = frame_gaps(watch, lambda: not studies.running)
        report("10,000 exact fits: until all are drawn", time.perf_counter() - began, "s")
        report("10,000 exact fits: frames", 1000 / gaps.mean(), "a second")


def race():
    options = {"dataset": "line", "model": "linear", "solver": "gradient"}
    with watching(prepare(None, options).work, 1920, 1080) as watch:
        studies = watch.session.studies
        watch.session.set_view(views=("landscape", "scores"), presenting=True)
        studies.start(StudyPlan.of({"optimizer": "sgd momentum rmsprop adam"}, epochs=100))
        watch.wait_until(lambda: not studies.training)
        gaps = frame_gaps(watch, lambda: not studies.running)
        report("A race of four, presenting: frames", 1000 / gaps.mean(), "a second", 30)
        watch.session.set_view(presenting=False)


if __name__ == "__main__":
    with one_thread():
        many_starts()
        most_runs()
        race()
    sys.exit(bool(missed))
