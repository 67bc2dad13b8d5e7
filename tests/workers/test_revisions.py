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
from guisweep_workers.core.trial import Budget, Trial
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
    "tool/ats": ["3de21e081592"],
    "tool/ppo": ["2880c89aef05"],
    "tool/fuzzer": ["3870de9426e8"],
    "tool/scout": ["390545101ba8"],
    "tool/saycanpay": ["3fb7fb9140d2"],
    "tool/topdown": ["4824092e4959"],
    "tool/cot": ["65cfa9fc56fe"],
    "app/maze": ["3cf417906339"],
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


def behaviour(shipped, group, name):
    record = Record()
    if group == "app" and name != "maze":
        problems = instantiate(shipped("app", name), "app").problems("test", 0)
        return [(problem.task, problem.shortest) for problem in islice(problems, 3)]
    if name in ("saycanpay", "topdown", "cot"):
        keys, model = {"score": "say"} if name == "saycanpay" else {}, Parrot()
        domain = instantiate(shipped("app", "blocksworld"), "app")
        Referee(domain, Budget(2), record, model).run(
            instantiate(shipped("tool", name, **keys), "")
        )
        return model.heard, record.files["plans.jsonl"]
    tool = shipped("tool", "crawler" if name == "maze" else name)
    app = shipped("app", "maze", rooms=60 if name == "maze" else 20)
    run_trial(Trial(tool, app, Budget(1500 if name == "maze" else 300)), ActorResources(), record)
    return [(dump_step(step.action), step.url, step.faults) for step in record.of(Stepped)]


def digest(shipped, group, name):
    return hashlib.sha256(repr(behaviour(shipped, group, name)).encode()).hexdigest()[:12]


@pytest.mark.parametrize("file", DIGESTS)
def test_it_acts_as_its_revision_always_has(shipped, file):
    group, name = file.split("/")
    revision = find_target(shipped(group, name), file).REVISION
    assert (len(DIGESTS[file]), DIGESTS[file][-1]) == (revision, digest(shipped, group, name))


def test_every_shipped_class_has_a_revision_and_a_digest(shipped):
    def target(file):
        return find_target(shipped(*file.split("/")), file)

    folder = Path(guisweep_conf.__file__).parent
    paths = (path for path in folder.glob("*/*.yaml") if "_target_" in path.read_text())
    classes = {target(f"{path.parent.name}/{path.stem}") for path in paths}
    assert all("REVISION" in vars(made) for made in classes)
    # An outside tool's actions are its program's, whose `version` is in its file.
    assert classes - set(map(target, DIGESTS)) == {target("tool/monkey")}
