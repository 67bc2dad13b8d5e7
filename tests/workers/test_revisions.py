"""A shipped tool or simulated app that comes to act differently must raise its `REVISION`.

Otherwise its old and new trials would have the same keys, and be pooled. When a test here fails
after a change that you meant, raise the class's `REVISION` and add its new digest below.
"""

import hashlib
from itertools import islice
from pathlib import Path

import guisweep_conf
import pytest
from trials import Record

from guisweep_workers.core.events import Stepped
from guisweep_workers.core.loading import find_target, instantiate
from guisweep_workers.core.trial import Budget, Component, Trial
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.planning.referee import Referee
from guisweep_workers.runner import run_trial
from guisweep_workers.scripts.format import dump_step

# By config file, one digest for each revision.
DIGESTS = {
    "tool/random": ["5e761b3000e2"],
    "tool/crawler": ["42755c051306"],
    "tool/breadth_first": ["0ed77229cf46"],
    "tool/qlearning": ["ad0a2b8637e6"],
    "tool/ats_paper": ["3de21e081592"],
    "tool/ats": ["890d43b67e32"],
    "tool/ppo_paper": ["2880c89aef05"],
    "tool/ppo": ["7532dfffa6cc"],
    "tool/fuzzer_paper": ["3870de9426e8"],
    "tool/fuzzer": ["d45f1f99b9c3"],
    "tool/capture": ["f812bca9d56a"],
    "tool/scout": ["390545101ba8", "2cfe8e39b264"],
    "tool/saycanpay": ["3fb7fb9140d2"],
    "tool/topdown": ["4824092e4959"],
    "tool/cot": ["65cfa9fc56fe"],
    "app/maze": ["3cf417906339"],
    "app/captured": ["2ed805f614cd"],
    "app/hanoi": ["19fc7c136b22"],
    "app/bowls": ["ed3d3ec12b09"],
    "app/blocksworld": ["00e07bc4997d"],
    "app/babyai": ["161c3491129f"],
    "app/virtualhome": ["ebac1b0e4cb5"],
}


class Parrot:
    """A stand-in for a language model, which notes what it is asked."""

    def __init__(self):
        self.heard = []

    def ask(self, context, questions, max_tokens):
        self.heard.append((context, questions))
        return ["1. put the red block on the table\nVerdict: yes"]

    def propose(self, context, question, count, max_tokens):
        self.heard.append((context, question))
        return {"put the red block on the table": -1.0, "done": -2.0}

    def metrics(self):
        return {}


def captured_maze(shipped, folder):
    run_trial(
        Trial(shipped("tool", "capture"), shipped("app", "maze", rooms=20), Budget(300)),
        ActorResources(),
        record := Record(),
    )
    (folder / "maze.json").write_bytes(record.files["tool/capture.json"])
    return shipped("app", "captured", folder=str(folder))


def behaviour(shipped, group, name, folder):
    record = Record()
    if group == "app" and name not in ("maze", "captured"):
        problems = instantiate(shipped("app", name), "app").problems("test", 0)
        return [(problem.task, problem.shortest) for problem in islice(problems, 3)]
    if name in ("saycanpay", "topdown", "cot"):
        keys, model = {"score": "say"} if name == "saycanpay" else {}, Parrot()
        domain = instantiate(shipped("app", "blocksworld"), "app")
        Referee(domain, Budget(2), record, model).run(
            instantiate(shipped("tool", name, **keys), "")
        )
        return model.heard, record.files["plans.jsonl"]
    tool = shipped("tool", "crawler" if group == "app" else name)
    if name == "ppo_paper":  # The class's defaults, as the paper's settings make no update so soon.
        tool = Component(name, {"_target_": tool.config["_target_"]})
    app = shipped("app", "maze", rooms=60 if name == "maze" else 20)
    app = captured_maze(shipped, folder) if name == "captured" else app
    run_trial(Trial(tool, app, Budget(1500 if name == "maze" else 300)), ActorResources(), record)
    return [(dump_step(step.action), step.url, step.faults) for step in record.of(Stepped)]


@pytest.mark.parametrize("file", DIGESTS)
def test_it_acts_as_its_revision_always_has(shipped, tmp_path, file):
    group, name = file.split("/")
    revision = find_target(shipped(group, name), file).REVISION
    digest = hashlib.sha256(repr(behaviour(shipped, group, name, tmp_path)).encode()).hexdigest()
    assert (len(DIGESTS[file]), DIGESTS[file][-1]) == (revision, digest[:12])


def test_every_shipped_class_has_a_revision_and_a_digest(shipped):
    def target(file):
        return find_target(shipped(*file.split("/")), file)

    folder = Path(guisweep_conf.__file__).parent
    paths = (path for path in folder.glob("*/*.yaml") if "_target_" in path.read_text())
    classes = {target(f"{path.parent.name}/{path.stem}") for path in paths}
    assert all("REVISION" in vars(made) for made in classes)
    # An outside tool's actions are its program's, whose `version` is in its file.
    assert classes - set(map(target, DIGESTS)) == {target("tool/monkey")}
