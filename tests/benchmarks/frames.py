"""Measures the frames of a window that is training, and how soon it answers."""

import math
import os
import sys
import time
from functools import partial
from itertools import islice
from unittest import mock

import numpy as np
from measuring import WORKLOADS, missed, report
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from watching import watching

from nnsim.experiment.io.options import prepare
from nnsim.experiment.work import Work
from nnsim.learning.blas import one_thread
from nnsim.ui.session import commands
from nnsim.ui.session.transport import USUAL_SPEED
from nnsim.ui.views.canvas.tools import points_near

SECONDS = float(os.environ.get("SECONDS_EACH", 8))


def circle(points=None):
    return prepare(None, {"dataset": "circle", "seed": 3, "points": points}).work


def played(watch, speed, seconds=SECONDS):
    """The milliseconds between frames, and the epochs a second."""
    watch.transport.set_speed(speed)
    watch.transport.play()
    watch.wait(0.5)
    watch.frames.clear()
    watch.side_frames = 0
    watch.wait(seconds)
    (start, first), (stop, last) = watch.frames[0], watch.frames[-1]
    assert watch.transport.playing and last.state.step > first.state.step
    # A frame counts only if it shows a new step.
    times = {run.state.step: at for at, run in reversed(watch.frames)}
    gaps = 1000 * np.diff(sorted(times.values()))
    return gaps, (last.state.epoch - first.state.epoch) / (stop - start)


def click_ms(watch, times):
    def once(u, v):
        count, at = len(watch.session.run.points), watch.canvas.widget_point(u, v).toPoint()
        return watch.answer_ms(
            lambda: QTest.mouseClick(watch.canvas.viewport(), Qt.LeftButton, pos=at),
            lambda run: len(run.points) > count,
        )

    def is_free(u, v):
        """A click beside a point would grab it rather than add one."""
        scale = watch.canvas.scale_now()
        return not len(points_near(watch.session, scale, scale.point(u, v), radius=10))

    places = np.random.default_rng(0).uniform(-5.8, 5.8, (2000, 2))
    return list(islice((once(*place) for place in places if is_free(*place)), times))


def pause_ms(watch):
    watch.transport.play()
    return watch.answer_ms(
        partial(commands.play_or_pause, watch.session),
        lambda run: not watch.queue.busy and run is watch.session.run,
    )


def cost_of_training(watch):
    """A frame's work, with training and with the same steps ready made, in alternate rounds."""

    def median_frame(advanced):
        starts = {}

        def timed(work, *arguments):
            start, after = time.perf_counter(), advanced(work, *arguments)
            starts[after.run] = start
            return after

        with mock.patch.object(Work, "advanced", timed):
            played(watch, USUAL_SPEED, SECONDS / 24)
            watch.transport.pause()
            watch.queue.flush()
        ends = {run: at for at, run in reversed(watch.frames)}
        return np.median([at - starts[run] for run, at in ends.items() if run in starts])

    ratios, train = [], Work.advanced
    for _ in range(21):  # many short rounds, since the machine drifts within seconds
        made = []
        live = median_frame(lambda *given, made=made: made.append(train(*given)) or made[-1])
        again = iter(made + made[-1:] * 1000)
        ratios.append(live / median_frame(lambda *_, again=again: next(again)))
    return 100 * (np.median(ratios) - 1)


def teaching_speeds():
    for width, height, target in ((1366, 768, 55), (1920, 1080, 40)):
        with watching(circle(), width, height) as watch:
            gaps, _ = played(watch, USUAL_SPEED)
            size = f"{width}×{height}"
            report(f"Default window, {size}: frames", 1000 / gaps.mean(), "a second", target)
            report(f"{size}: 99% of frames within", np.percentile(gaps, 99), "ms", at_most=35)
            report(f"{size}: the network diagram", watch.side_frames / SECONDS, "a second")
            clicks = click_ms(watch, 20)
            report(f"{size}: click until drawn, median", np.median(clicks), "ms", at_most=50)
            report(f"{size}: click until drawn, slowest of 20", max(clicks), "ms")
    with watching(circle(), 1920, 1080) as watch:
        watch.session.set_view(presenting=True)
        report("Presenting, 1920×1080", 1000 / played(watch, USUAL_SPEED)[0].mean(), "a second")
        watch.session.set_view(presenting=False)
    with watching(circle()) as watch:
        report("Cost of training to the median frame", cost_of_training(watch), "%", at_most=15)


def top_speed():
    with watching(WORKLOADS["A"].work()) as watch:
        gaps, epochs = played(watch, math.inf)
        report("A at top speed: epochs", epochs, "a second", 600)
        report("A at top speed: frames", 1000 / gaps.mean(), "a second", 30)
        report("A at top speed: the network diagram", watch.side_frames / SECONDS, "a second")


def large_work():
    for name, work in (("D", WORKLOADS["D"].work()), ("100,000 points", circle(100_000))):
        with watching(work) as watch:
            for title, speed in (("usual", USUAL_SPEED), ("top", math.inf)):
                gaps, _ = played(watch, speed, SECONDS / 2)
                report(f"{name}, {title} speed: frames", 1000 / gaps.mean(), "a second", 20)
            report(f"{name}: click, slowest of 8", max(click_ms(watch, 8)), "ms", at_most=150)
            slowest = max(pause_ms(watch) for _ in range(8))
            report(f"{name}: Pause, slowest of 8", slowest, "ms", at_most=150)


if __name__ == "__main__":
    with one_thread():
        teaching_speeds()
        top_speed()
        large_work()
    sys.exit(bool(missed))
