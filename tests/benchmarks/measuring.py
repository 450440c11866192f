"""The workloads that the benchmarks share, and how a figure is reported."""

import time
from dataclasses import dataclass, replace

from nnsim.data.generators import default_recipe, generate
from nnsim.experiment.io.options import prepare

RATE = 0.03
missed = []


@dataclass(frozen=True)
class Workload:
    hidden: tuple
    points: int
    batch: int

    @property
    def options(self):
        return {
            "model": "mlp",
            "hidden": self.hidden,
            "batch_size": self.batch,
            "learning_rate": RATE,
            "activation": "tanh",
            "loss": "squared",
            "validation": 0,
        }

    def arrays(self):
        points = generate(replace(default_recipe("circle"), count=self.points))
        return points.x, 2 * points.labels - 1

    def work(self):
        return prepare(None, {"dataset": "circle", "points": self.points, **self.options}).work


WORKLOADS = {
    "A": Workload((4, 2), 250, 10),
    "B": Workload((8, 8), 250, 1),
    "C": Workload((8,) * 6, 250, 10),
    "D": Workload((64, 64, 64), 10_000, 64),
}


def seconds(function, *arguments, **options):
    """Processor time, which other programs disturb less than they do the clock."""
    start = time.process_time()
    function(*arguments, **options)
    return time.process_time() - start


def report(what, figure, unit, at_least=None, at_most=None):
    verdict = ""
    if at_least is not None or at_most is not None:
        met = figure >= at_least if at_most is None else figure <= at_most
        target = f"at least {at_least}" if at_most is None else f"at most {at_most}"
        verdict = f"{'met' if met else 'MISSED'}: {target}"
        if not met:
            missed.append(what)
    print(f"{what:<62}{figure:>9.1f} {unit:<9}{verdict}", flush=True)
