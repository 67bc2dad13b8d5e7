"""What trials cost an MLflow server on PostgreSQL, and the launcher.

sudo .venv/bin/python benchmarks/tracking_load.py    # needs what chaos.py needs
"""

from dataclasses import dataclass

import psutil
from testbed import HUB, TRACKING_URI, Service, Testbed, answers, isolate, testbed, until
from timed_sweep import run_sweep

WORKLOADS = {
    "maze, 3 steps": "app=maze budget.steps=3 trials=100",
    "shop, 20 s": "app=shop budget.seconds=20 trials=4",
    "packed, 20 s": "app=shop budget.seconds=20 trials=4 cluster.pack_files=true",
    "shrunk, 20 s, packed": "app=shop budget.seconds=20 trials=4 cluster.pack_files=true "
    "shrink.seconds=30",
}


@dataclass(frozen=True)
class Usage:
    requests: int
    mlflow_seconds: float
    postgres_seconds: float

    @classmethod
    def of(cls, bed: Testbed) -> "Usage":
        requests = bed.mlflow.output().count(' HTTP/1.1" ')
        return cls(requests, _cpu_seconds(bed.mlflow), _cpu_seconds(bed.postgres))


def _cpu_seconds(service: Service) -> float:
    first = psutil.Process(service.process.pid)
    return sum(sum(process.cpu_times()[:4]) for process in [first, *first.children(True)])


def measure(bed: Testbed, title: str, words: str) -> None:
    """Up to the last trial, so with the sweep's own run and heartbeat, and without the report."""
    usages = [Usage.of(bed)]
    name = title.partition(",")[0]
    words += " cluster.workers=2"
    sweep = run_sweep(bed.folder, name, words, TRACKING_URI, lambda: usages.append(Usage.of(bed)))
    (before, after), trials = usages, len(sweep.trial_ends)
    # From the end of the first two trials, which leaves out the launcher's start.
    launcher = (sweep.cpu_seconds[-1] - sweep.cpu_seconds[1]) / (trials - 2)
    print(
        f"{title}: each trial takes {(after.requests - before.requests) / trials:.0f} requests, "
        f"and of CPU {(after.mlflow_seconds - before.mlflow_seconds) / trials:.3f} s in MLflow, "
        f"{(after.postgres_seconds - before.postgres_seconds) / trials:.3f} s in PostgreSQL and "
        f"{launcher:.3f} s in the launcher"
    )


def main() -> None:
    isolate()
    with testbed() as bed:
        bed.start_postgres()
        bed.start_mlflow()
        until(lambda: answers(HUB, 5000), "MLflow")
        run_sweep(bed.folder, "warm-up", "app=maze budget.steps=3 seed=0", TRACKING_URI)
        for title, words in WORKLOADS.items():
            measure(bed, title, words)


if __name__ == "__main__":
    main()
