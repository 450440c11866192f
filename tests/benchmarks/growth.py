"""Shows what ten times the points, weights or steps cost."""

import tempfile
from pathlib import Path

from measuring import Workload, seconds

from nnsim.experiment.io.loading import load
from nnsim.experiment.io.saving import save
from nnsim.experiment.playback import Goal, advance, seek
from nnsim.learning.blas import one_thread
from nnsim.learning.weights import weight_count

CASES = {
    "Base": (Workload((8, 8), 1000, 10), 10),
    "Points ×10": (Workload((8, 8), 10_000, 10), 10),
    "Points ×100": (Workload((8, 8), 100_000, 10), 10),
    "Weights ×10": (Workload((30, 30), 1000, 10), 10),
    "Weights ×100": (Workload((100, 100), 1000, 10), 10),
    "Steps ×10": (Workload((8, 8), 1000, 10), 100),
    "Steps ×100": (Workload((8, 8), 1000, 10), 1000),
}


def least_ms(function, *arguments):
    return 1000 * min(seconds(function, *arguments) for _ in range(3))


def main(path):
    print("| | Points | Weights | Steps | Train, ms | Seek, ms | Save, ms | Open, ms | File, kB |")
    for name, (workload, epochs) in CASES.items():
        work, goal = workload.work(), Goal(epoch=epochs)
        run = advance(work.run, goal)
        furthest = run.checkpoints.states[-1].step - 1
        figures = [
            workload.points,
            weight_count(run.problem.shape),
            run.end.step,
            least_ms(advance, work.run, goal),
            least_ms(seek, run, furthest),
            1000 * seconds(save, work.with_run(run), path),  # saving again would reuse most of it
            least_ms(load, path),
            path.stat().st_size / 1000,
        ]
        print("|", " | ".join([name, *(f"{figure:,.0f}" for figure in figures)]), "|", flush=True)


if __name__ == "__main__":
    with one_thread(), tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "run.nnsim"))
