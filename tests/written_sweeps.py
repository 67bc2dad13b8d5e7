"""Writes sweeps with made-up results to a store, so that every expected number is known."""

import json
import tempfile
from pathlib import Path

from guisweep.config.expansion import expand
from guisweep.tracking.reading.store import Status, Store
from guisweep.tracking.writing.run_writer import RunWriter


class Writer:
    def __init__(self, location, name, command):
        self.store = Store(location)
        app = [] if "app=" in command else ["app=maze"]
        self.sweep = expand([f"name={name}", *app, *command.split()])
        self.writer = RunWriter(self.store, self.sweep, None)

    def attempt(self, tool, seed, states, status=Status.FINISHED, reason="", **extras):
        """`scripts` gives each loaded script's size and the lines that ran."""
        from mlflow.entities import Metric, RunTag

        (planned,) = (t for t in self.sweep.trials if (t.trial.tool.name, t.seed) == (tool, seed))
        run = self.writer.open_run(planned)
        last = {
            "steps": 10,
            "seconds": 2,
            "states": states,
            "faults": len(extras.get("faults", ())),
        }
        start = {"url": "/?token=hunter2", "step": 0}
        files = {"graph.json": {"states": {"a": start}, "transitions": []}}
        if scripts := extras.get("scripts"):
            last["covered/javascript"] = covered = sum(len(hit) for _, hit in scripts.values())
            last["coverage/javascript"] = 100 * covered / sum(n for n, _ in scripts.values())
            covered_files = {
                k: {"total": n, "hit": dict.fromkeys(hit, 1)} for k, (n, hit) in scripts.items()
            }
            files["coverage/javascript.json"] = {"files": covered_files}
        for fault in extras.get("faults", ()):
            record = {"kind": "exception", "message": "boom", "stack": "", "step": 4, "seconds": 1}
            record |= {"planted": "", "verdict": "reproducible", "actions": 5, "minimal": True}
            files[f"faults/{fault['id']}/fault.json"] = record | fault
        files |= extras.get("files", {})
        points = [Metric(k, v * n, 1000 + n, 10 * n) for n in (0, 1) for k, v in last.items()]
        points.append(Metric("train/episode_reward", 0.5, 1001, 7))
        tags = [RunTag(*tag) for tag in extras.get("tags", {}).items()]
        self.store.client.log_batch(run, metrics=points, tags=tags)
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_text(json.dumps({"format": 1, **content}))
            if lines := extras.get("trace"):
                usual = {"seconds": 1, "performed": True, "state": "a", "reward": 0, "faults": []}
                steps = (json.dumps(usual | {"step": n} | line) for n, line in enumerate(lines, 1))
                Path(folder, "trace.jsonl").write_text("\n".join(steps))
            self.store.client.log_artifacts(run, folder)
        if status is not Status.RUNNING:
            self.writer.close_run(run, status, reason)
        return run


def write_two_tools(location):
    writer = Writer(location, "s", "tool=random,ats trials=2")
    writer.attempt("random", 0, 3, scripts={"a.js": (4, "12")}, faults=[{"id": "f1"}])
    writer.attempt("random", 1, 4, scripts={"a.js": (4, "13")})
    shorter = [{"id": "f1", "actions": 2}]
    writer.attempt("ats", 0, 5, scripts={"a.js": (4, "12"), "b.js": (6, "1")}, faults=shorter)
    writer.attempt("ats", 1, 6, scripts={"b.js": (6, "1")}, tags={"coverage_feedback": "true"})
