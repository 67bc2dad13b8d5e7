"""Times `guisweep run` from the command to the first step, beside an earlier commit.

python benchmarks/start_up.py --beside 9833d66
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from earlier import check_out

from guisweep.cluster.hardware import describe_hardware

TOOL = """
import time


class Stopwatch:
    def run(self, exploration):
        exploration.reset()
        with open("first_steps.txt", "a") as file:
            print(time.time(), file=file)
        time.sleep(3)  # so that every actor gets a trial
"""
SWEEP = ("tool=stopwatch", "budget.seconds=5", "shrink.seconds=0")
CASES = {
    "maze, one actor": ("app=maze", "trials=1", "cluster.workers=1"),
    "maze, two actors": ("app=maze", "trials=2", "cluster.workers=2"),
    "shop, one actor": ("app=shop", "trials=1", "cluster.workers=1"),
    "shop, two actors": ("app=shop", "trials=2", "cluster.workers=2"),
}
IN_PROCESS = ("app=maze", "trials=1", "--in-process")


def seconds_to_first_step(words: tuple[str, ...], packages: Path | None = None) -> float:
    """Times a sweep, on a new store, until every actor has taken a step."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MLFLOW_")}
    environment |= {"GUISWEEP_HOME": "", "PYTHONPATH": str(packages or "")}
    with tempfile.TemporaryDirectory(prefix="guisweep-") as scratch:
        (tools := Path(scratch, "conf/tool")).mkdir(parents=True)
        (tools / "stopwatch.py").write_text(TOOL)
        (tools / "stopwatch.yaml").write_text("_target_: stopwatch.Stopwatch\n")
        command = [sys.executable, "-m", "guisweep", "run", *SWEEP, *words]
        began = time.time()
        subprocess.run(command, cwd=scratch, env=environment, capture_output=True, check=True)
        return max(map(float, Path(scratch, "first_steps.txt").read_text().split())) - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", required=True, metavar="COMMIT")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(describe_hardware())
    with tempfile.TemporaryDirectory(prefix="guisweep-") as folder:
        earlier = check_out(options.beside, Path(folder))
        for packages in (earlier, None):  # Compiles the code and fills the caches.
            seconds_to_first_step(CASES["shop, one actor"], packages)
        for name, words in CASES.items():
            pairs = [
                (seconds_to_first_step(words, earlier), seconds_to_first_step(words))
                for _ in range(options.repeats)
            ]
            before, now = map(median, zip(*pairs, strict=True))
            print(f"{name}: {now:.1f} s, and {before:.1f} s before: {now / before:.2f}", flush=True)
    alone = median(seconds_to_first_step(IN_PROCESS) for _ in range(options.repeats))
    print(f"maze, --in-process: {alone:.1f} s")


if __name__ == "__main__":
    main()
