"""Measures the nightly job from both sides: it must fail on a broken app, and only then.

python benchmarks/nightly.py mutations --scores benchmarks/scores/nightly_mutations.csv
python benchmarks/nightly.py nights --app roundup --scores benchmarks/scores/nightly_roundup.csv

Each job is the real command, with a store of its own. Two run at a time. Exits 1 if one is wrong.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from broken_shop import MUTATIONS

from guisweep.faults.job import JobResult, judge
from guisweep.faults.known import KnownFile
from guisweep.tracking.reading.store import Store

BASELINE_SEEDS = range(100, 104)
SIDE_BY_SIDE = 2
Row = dict[str, object]


class Jobs:
    """Runs the jobs of one app against one file of known faults."""

    def __init__(self, folder: Path, words: Sequence[str]) -> None:
        self._folder, self._words, self._known = folder, words, folder / "known.yaml"

    def accept(self, name: str, seeds: Sequence[int]) -> None:
        self._guisweep(
            name,
            "run",
            "name=n",
            *self._words,
            "shrink.seconds=0",
            f"seed={','.join(map(str, seeds))}",
        )
        self._guisweep(name, "faults", "n", "--write-known", str(self._known))

    def night(self, name: str, seed: int, mutation: str = "") -> tuple[int, JobResult]:
        words = ("run", "name=n", *self._words, f"seed={seed}", "--in-process", "--fail-on-fault")
        status = self._guisweep(name, *words, "--known", str(self._known), MUTATION=mutation)
        self._guisweep(name, "faults", "n", "--out", name)
        store = Store.existing(str(self._folder / name / "mlflow.db"))
        return status, judge(store, store.sweep("n"), KnownFile.read(self._known))

    def shows_again(self, name: str, app: str, fault_id: str) -> bool:
        self._guisweep(f"{name}-replay", "replay", f"{name}/{app}/{fault_id}/script.yaml")
        return " showed." in (self._folder / f"{name}-replay.log").read_text().splitlines()[-1]

    def _guisweep(self, name: str, *words: str, **variables: str) -> int:
        environment = os.environ | variables | {"GUISWEEP_HOME": str(self._folder / name)}
        with (self._folder / f"{name}.log").open("a") as log:
            command = [sys.executable, "-m", "guisweep", *words]
            return subprocess.call(
                command, cwd=self._folder, env=environment, stdout=log, stderr=log
            )


def reasons(result: JobResult) -> list[str]:
    """Return why a job fails, but for the shop's planted faults, which no mutation made."""
    faults = [own for own in (*result.failures, *result.unchecked) if not own.best.planted]
    return [f"{f.best.verdict}: {f.headline}" for f in faults] + [gap.reason for gap in result.gaps]


def mutations(folder: Path, only: Sequence[str]) -> list[Row]:
    server = Path(__file__).resolve().with_name("broken_shop.py")
    start = f"app.start='{{python}} {server} {{port}}'"
    jobs = Jobs(
        folder,
        ["app=shop", start, "tool=scout", "budget.steps=300", "screenshots=0", "shrink.seconds=20"],
    )
    jobs.accept("baseline", [*BASELINE_SEEDS, 0])

    def row(kind: str, name: str) -> Row:
        status, result = jobs.night(name.replace(" ", "-") or "sound", 0, name)
        why = reasons(result)
        is_right = status in (1, 3) and bool(why) if name else status == 0
        return shown(
            {
                "kind": kind,
                "shop": name,
                "status": status,
                "right": is_right,
                "why": "".join(why[:1]),
            }
        )

    cases = [
        (kind, name) for kind, own in MUTATIONS.items() for name in own if not only or name in only
    ]
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        return list(pool.map(row, *zip(("none", ""), *cases, strict=True)))


def nights(folder: Path, app: str, seeds: Sequence[int]) -> list[Row]:
    jobs = Jobs(folder, [f"app={app}", "tool=scout", "budget.seconds=60", "shrink.seconds=180"])
    jobs.accept("baseline", BASELINE_SEEDS)

    def row(seed: int) -> Row:
        status, result = jobs.night(f"night-{seed}", seed)
        real = [own for own in result.failures if jobs.shows_again(f"night-{seed}", app, own.id)]
        is_right = status == 0 or (status == 3 and len(real) == len(result.failures))
        counts = {
            "known": len(result.known),
            "new_real": len(real),
            "new_unchecked": len(result.unchecked),
        }
        counts |= {
            "new_flaky": len(result.new) - len(result.failures) - len(result.unchecked),
            "gaps": len(result.gaps),
        }
        return shown(
            {
                "seed": seed,
                "status": status,
                "right": is_right,
                **counts,
                "why": " | ".join(reasons(result)),
            }
        )

    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        return list(pool.map(row, seeds))


def shown(row: Row) -> Row:
    print(*row.values(), sep="  ", flush=True)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["mutations", "nights"])
    parser.add_argument("--app", default="roundup", help="for nights")
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 20], help="for nights: a range")
    parser.add_argument("--only", nargs="+", default=[], help="the names of some mutations")
    parser.add_argument("--keep", type=Path, help="a new folder for the stores and the logs")
    parser.add_argument("--scores", type=Path, help="a CSV file with a row for each job")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        if arguments.what == "mutations":
            rows = mutations(folder, arguments.only)
        else:
            rows = nights(folder, arguments.app, range(*arguments.seeds))
    table = pd.DataFrame(rows)
    if arguments.scores:
        table.to_csv(arguments.scores, index=False)
    print(f"{table['right'].sum()} of {len(table)} jobs ended rightly.")
    return int(not table["right"].all())


if __name__ == "__main__":
    sys.exit(main())
