"""Prints scout's gain over the crawler's on each captured app, with priors fitted without it.

python benchmarks/scout.py captures samples '' 'sequences=false' 'travel=1'

`samples` holds what `guisweep fetch` wrote. The apps keep their own time.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import geometric_mean

from learners import APPS, APPS_IN_A_PAGE, FIRST_SEED, mean_gain

from guisweep_workers.tools.scout.fitting import fit
from guisweep_workers.tools.scout.samples import Samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures")
    parser.add_argument("samples", type=Path)
    parser.add_argument("keys", nargs="+", help="scout's keys, for each row")
    parser.add_argument("--trials", type=int, default=5)
    options = parser.parse_args()
    apps, seeds = APPS + APPS_IN_A_PAGE, range(FIRST_SEED, FIRST_SEED + options.trials)
    captures = options.captures
    samples = {file.name: Samples.read(file) for file in options.samples.glob("*samples.json")}
    baseline = {app: mean_gain("crawler", captures, app, seeds) for app in apps}
    with tempfile.TemporaryDirectory() as folder:
        for app in apps:
            others = (own for name, own in sorted(samples.items()) if app not in name)
            Path(folder, app).write_text(fit(others).dump())
        for keys in options.keys:
            ratios = [
                mean_gain(f"scout priors={folder}/{app} {keys}", captures, app, seeds) / base
                for app, base in baseline.items()
            ]
            spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
            print(f"| `{keys}` | {geometric_mean(ratios):.2f} | {spread} |", flush=True)


if __name__ == "__main__":
    main()
