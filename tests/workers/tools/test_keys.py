"""Every key of a shipped tool either changes what the tool does, or is refused."""

import io
import json
from functools import cache, partial
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from library import Library
from sketches import Sketch, button, field, link, submit, text
from trials import Record

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.loading import instantiate
from guisweep_workers.core.model import Fault, Kind
from guisweep_workers.core.trial import Budget
from guisweep_workers.coverage.meter import Tally
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.simulated.maze import Maze
from guisweep_workers.tools.settings import ToolSettings

TOOLS = ["crawler", "qlearning", "ats", "ats_paper", "fuzzer", "fuzzer_paper", "ppo", "ppo_paper"]
TOOLS += ["scout"]
NUMBERS = {
    "episode_steps": 7,
    "capacity": 4,
    "n_steps": 50,
    "batch_size": 16,
    "n_epochs": 2,
    "generated_steps": 1,
    "max_length": 2,
    "rewards": [5.0],
    "clip_range": 1e-6,
    "target_kl": 1e-12,
}
FILES = {"seeds": "corpus.yaml", "model": "model.json", "policy": "policy.npz"}
USED_BY_THE_PLATFORM = {"agents"}  # It starts several actors; see test_agents.py.
ONLY_ON_THE_WEB = {"requests", "mutate_requests"}  # See requests/test_explorer.py.


class Booking(Sketch):
    """A form that refuses its first input, a canvas, and a button that crashes. It is measured."""

    def __init__(self):
        self.crashed, self.meters, self._tally = False, (self,), Tally()
        self._tally.declare("app", dict.fromkeys(["/", "/book", "/thanks", "#send"], 10))
        super().__init__(self.show)

    def read(self):
        return {"lines": self._tally}

    def show(self, place, action):
        self.crashed = bool(action and action.target == "#crash")
        self._tally.mark("app", action.target if action else place, 10)
        form = [field("title", required=True), field("start", required=True), submit()]
        form.append(text("For example, the title SPRING24"))
        if action and action.kind is Kind.SUBMIT:
            if dict(action.fields).get("#start", "").count("/") == 2:
                return "/thanks", [text("Thanks"), link("/book")]
            return "/book", [*form, text("Start is no valid date", complaint=True)]
        start = [link("/book"), button("crash"), button("zoom"), button("canvas", Kind.DRAW)]
        return place, form if place == "/book" else start

    def faults(self):
        return [Fault("id", "exception", "boom")] * self.crashed

    def match(self, step):
        return Maze.match(self, step)


TRIALS = [(app, seed) for seed in range(3) for app in (Library, Booking, Maze)]


def run(tool, app, seed=0):
    with Exploration(app(), Budget(120), record := Record(), seed=seed) as exploration:
        tool.run(exploration)
    return record


def behaviour(tool, app, seed):
    """Return a trial's actions, its tool's files, and the episode rewards that it logged."""
    record = run(tool, app, seed)
    files = {name: data for name, data in record.files.items() if name.startswith("tool/")}
    if policy := files.pop("tool/policy.npz", None):  # Its archive holds the time of day.
        arrays = np.load(io.BytesIO(policy))
        files |= {name: np.asarray(arrays[name]).tobytes() for name in arrays.files}
    return record.actions, files, record.series("train/episode_reward")


def switch_values(tool, key):
    """Return the other values of a key that is a flag or has a few options."""
    annotation = type(tool).model_fields[key].annotation
    options = get_args(annotation) if get_origin(annotation) is Literal else ()
    return [
        v for v in ((False, True) if annotation is bool else options) if v != getattr(tool, key)
    ]


@pytest.fixture
def make(shipped):
    def make(name, **keys):
        if name == "ppo_paper" and keys.get("learn", True):
            keys = {"n_steps": 48} | keys  # so that a short trial has updates
        if name == "ppo":
            keys = {"episode_steps": 50} | keys  # so that it has several episodes
        tool = instantiate(shipped("tool", name, **keys), "tool")
        if isinstance(tool, ToolSettings) and (reason := tool.ineffective_key()):
            raise InputError(reason)
        tool.prepare()
        return tool

    return make


@pytest.fixture
def other_values(make, tmp_path):
    def other_values(name, tool, key):
        if values := switch_values(tool, key):
            return values
        if key == "priors":
            (file := tmp_path / key).write_text(json.dumps({"format": 1, "weights": {}}))
            return [str(file)]
        if key in FILES:
            shape = {k: v for k, v in tool if k in ("dictionary", "bit") and name == "ppo_paper"}
            writer = make("fuzzer_paper") if key == "seeds" else make(name, **shape)
            (file := tmp_path / FILES[key]).write_bytes(
                run(writer, Maze).files[f"tool/{file.name}"]
            )
            return [str(file)]
        return [NUMBERS.get(key) or (0.9 if getattr(tool, key) < 0.7 else 0.1)]

    return other_values


def ineffective_keys(make, other_values, name, context):
    """Return each key and value that is accepted beside `context`, but changes nothing."""
    tool, ineffective = make(name, **context), []
    usual = cache(partial(behaviour, tool))
    keys = type(tool).model_fields.keys() - USED_BY_THE_PLATFORM - ONLY_ON_THE_WEB
    for key in sorted(keys - context.keys()):
        for value in other_values(name, tool, key):
            try:
                changed = make(name, **context, **{key: value})
            except InputError as error:
                if context and "has no effect" in str(error):
                    continue
                raise
            if all(behaviour(changed, *trial) == usual(*trial) for trial in TRIALS):
                ineffective.append(f"{key}={value} with {context}")
    return ineffective


@pytest.mark.parametrize("name", TOOLS)
def test_each_key_changes_the_shipped_tool(make, other_values, name):
    context = {"policy": "epsilon"} if name == "qlearning" else {}  # which refuses `confidence`
    assert ineffective_keys(make, other_values, name, context) == []


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", TOOLS)
def test_each_key_has_an_effect_or_is_refused_whatever_a_switch_is_set_to(make, other_values, name):
    tool = make(name)
    contexts = [{key: value} for key, _ in tool for value in switch_values(tool, key)]
    assert [key for c in contexts for key in ineffective_keys(make, other_values, name, c)] == []


@pytest.mark.parametrize("name", ["qlearning", "ats", "ats_paper", "fuzzer", "ppo", "scout"])
def test_a_refused_key_really_has_no_effect(make, other_values, name):
    for (cause, value), keys in make(name).NO_EFFECT.items():
        tool = make(name, **{cause: value})
        changes = {key: other_values(name, tool, key)[0] for key in keys}
        for key, other in changes.items():
            with pytest.raises(InputError, match=f"{key} has no effect with {cause}="):
                make(name, **{cause: value, key: other})
        unchecked = tool.model_copy(update=changes)
        assert run(unchecked, Library).actions == run(tool, Library).actions


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("ats_paper", {"forms": True}, "no key named 'forms'"),
        ("fuzzer_paper", {"jump": True}, "no key named 'jump'"),
        ("ppo_paper", {"pretrained": True}, "no key named 'pretrained'"),
        ("ppo", {"rewards": [1]}, "no key named 'rewards'"),
        ("ppo", {"capacity": 512}, "less than or equal to 96"),
        ("ppo", {"batch_size": 128}, "batch_size has no effect with a lower n_steps"),
    ],
)
def test_a_key_that_cannot_apply_is_refused(make, name, keys, message):
    with pytest.raises(InputError, match=message):
        make(name, **keys)
