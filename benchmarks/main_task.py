"""Counts the steps until a tool does an app's main task, and the steps that have no effect.

python benchmarks/main_task.py --stop --scores benchmarks/scores/main_task.csv
"""

import argparse
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from walk import shipped
from watching import watch

from guisweep_workers.core.model import Step
from guisweep_workers.entry.resources import ActorResources


def publishes_a_post(step: Step) -> bool:
    is_published = any(w.text.startswith("Post published") for w in step.screen.widgets)
    return is_published and any(r.method == "POST" and r.status < 300 for r in step.requests)


def submits_an_annotation(step: Step) -> bool:
    """Skip sends the same request, so the button counts too."""
    created = (request.url for request in step.requests if request.status == 201)
    return "submit" in step.action.target and any("/annotations" in url for url in created)


TASKS = {"wordpress": publishes_a_post, "label_studio": submits_an_annotation}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apps", nargs="+", default=TASKS)
    parser.add_argument("--tool", default="scout")
    parser.add_argument("--seeds", nargs="+", type=int, default=range(200, 205))
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--stop", action="store_true", help="end a trial when its task is done")
    parser.add_argument("--trace", action="store_true", help="print each step")
    parser.add_argument("--scores", type=Path, help="a CSV file for each trial's figures")
    options, rows = parser.parse_args(), []
    with closing(ActorResources()) as resources:
        for app, seed in ((app, seed) for app in options.apps for seed in options.seeds):
            trial = resources, shipped("app", app), options.tool, seed, options.steps
            is_done = TASKS.get(app, lambda step: False)
            outcome = watch(*trial, is_done, stops=options.stop, prints=options.trace)
            rows.append({"app": app, "tool": options.tool, "seed": seed, **asdict(outcome)})
            print(rows[-1], flush=True)
            if options.scores:
                pd.DataFrame(rows).to_csv(options.scores, index=False)
    apps = pd.DataFrame(rows).groupby("app", sort=False)
    table = apps["reached_at"].agg(["size", "count", "median"])
    table["without effect"] = apps["without_effect"].sum() / apps["steps"].sum()
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
