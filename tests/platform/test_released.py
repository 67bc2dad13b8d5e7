"""What earlier releases stored still opens and resumes. tests/released has their files."""

import json
import shutil
import sys
import tarfile
from pathlib import Path

import guisweep_conf
import numpy as np
import pytest

from guisweep import load
from guisweep.config.migration import migrate
from guisweep.tracking.location import Location
from guisweep.tracking.reading.store import Store
from guisweep_workers.core import settings
from guisweep_workers.core.loading import WEB_REVISION, find_target, instantiate
from guisweep_workers.core.trial import Component
from guisweep_workers.tools.policy_file import Policy
from guisweep_workers.tools.scout.tool import Scout

FIRST, SECOND = (Path(__file__).parents[1] / "released" / name for name in ("9833d66", "6e1cecf"))
CURRENT_SCOUT = f"scout revision={Scout.REVISION}"
UNCHANGED_TOOLS = ["crawler", "ats_paper", "ppo_paper", "fuzzer_paper"]
CHANGED_TOOLS = ["scout", "ats", "ppo", "fuzzer"]


@pytest.fixture
def unpack(project, monkeypatch):
    """Moves a release's project here. Returns the trials that it had finished."""

    def unpack(release):
        with tarfile.open(release / "half_finished_sweep.tar.xz") as archive:
            archive.extractall(project.folder, filter="data")
        for manifest in project.folder.glob(".guisweep/artifacts/*/artifacts/manifest*.json"):
            manifest.write_text(manifest.read_text().replace("/srv/project", str(project.folder)))
        return load("half").trials.query("status == 'finished'")

    # MLflow remembers a run's folder by its id, which every copy of this project shares.
    monkeypatch.setattr("mlflow.tracking._tracking_service.utils._artifact_repos_cache", {})
    yield unpack
    sys.modules.pop("first_door", None)


@pytest.fixture
def half(unpack, monkeypatch):
    # This project's own tool imports a module that no docs showed, and that has moved since.
    monkeypatch.setitem(sys.modules, "guisweep_workers.settings", settings)
    return unpack(FIRST)


@pytest.fixture
def second_half(unpack):
    return unpack(SECOND)


def artifact(sweep, path, **params):
    store = Store(Location.resolve())
    run = next(run for run in store.sweep(sweep).runs if params.items() <= run.params.items())
    return store.read(run.id, path)


def test_a_released_sweep_opens_whole(half, guisweep):
    assert list(zip(half["tool"], half["app"], half["states"], strict=True)) == [
        ("random", "maze", 5),
        ("scout", "maze", 16),
        ("first_door", "maze", 1),
        ("scout", "shop", 20),
    ]
    results = load("half")
    assert not [note for note in results.notes if "damaged" in note]
    assert list(results.faults.query("~planted")["verdict"]) == ["reproducible"]
    assert len(results.states.query("subject == 'shop'")) == 20
    known = ("--known", str(FIRST / "known-faults.yaml"))
    assert "reproducible, 2 actions, known;" in guisweep("faults", "half", *known)[1]


def test_a_released_sweep_resumes_and_keeps_its_web_trials_apart(half, guisweep, monkeypatch):
    monkeypatch.setattr(Scout, "REVISION", 1)  # as a tool that has not changed
    words = ("name=half", "experiment=half", "--dry-run")
    assert "3 finished already, 5 to run" in guisweep("run", *words)[1]
    status, printed = guisweep("resume", "half", "--in-process")
    assert (status, "8 trials, 4 to run" in printed) == (0, True), printed
    assert "web driver for app 'shop' has changed from revision 1 to" in printed
    trials = load("half").trials
    assert set(half["run_id"]) < set(trials["run_id"])
    assert list(trials["contender"].unique()) == ["random", "scout", "first_door"]
    seeds = trials.query("app == 'shop'").groupby("subject")["seed"].agg(list).to_dict()
    assert seeds == {"shop revision=1": [0], f"shop revision={WEB_REVISION}": [1]}
    assert "7 finished already, 1 to run" in guisweep("run", *words)[1]


def test_trials_of_a_tool_that_has_changed_since_stay_apart(half, guisweep):
    status, printed = guisweep("resume", "half", "--in-process")
    assert (status, "8 trials, 4 to run" in printed) == (0, True), printed
    assert f"tool 'scout' has changed from revision 1 to {Scout.REVISION}" in printed

    def seeds():
        scouts = load("half").trials.query("tool == 'scout' and app == 'maze'")
        assert set(scouts["status"]) == {"finished"}
        return scouts.groupby("contender")["seed"].agg(list).to_dict()

    assert seeds() == {"scout revision=1": [0], CURRENT_SCOUT: [1]}
    words = ("name=half", "experiment=half", "--dry-run")
    assert "6 finished already, 2 to run" in guisweep("run", *words)[1]
    words = ("name=half", "tool=scout", "app=maze", "budget.steps=150", "screenshots=0", "trials=2")
    assert guisweep("run", *words, "--in-process")[0] == 0
    assert seeds() == {"scout revision=1": [0], CURRENT_SCOUT: [0, 1]}
    assert load("half").set_aside.empty


def test_revisions_are_two_contenders_even_if_no_app_has_both(
    project, location, guisweep, monkeypatch
):
    project.write("conf/app/small.yaml", "defaults: [maze]\nrooms: 5\n")
    for revision, app in enumerate(("maze", "small"), 1):
        monkeypatch.setattr(Scout, "REVISION", revision)
        guisweep(
            "run", "name=s", "tool=scout", f"app={app}", "seed=0", "budget.steps=5", "--in-process"
        )
    assert list(load("s").trials["contender"]) == ["scout revision=1", "scout revision=2"]


def test_the_keys_that_a_revision_brought_are_not_in_its_name(half, guisweep):
    words = ("name=now", "tool=scout", "app=maze", "budget.steps=150", "screenshots=0", "seed=0")
    assert guisweep("run", *words, "--in-process")[0] == 0
    scouts = load("half", "now").trials.query("tool == 'scout'")
    assert set(scouts["contender"]) == {"scout revision=1", CURRENT_SCOUT}


def test_a_released_script_shows_its_fault(guisweep):
    status, printed = guisweep("replay", str(FIRST / "script.yaml"))
    assert (status, "The script's fault 0df0f8a333 showed." in printed) == (3, True)


def test_a_released_policy_is_carried_on_whole(project, location, guisweep):
    shutil.copy(FIRST / "policy.npz", project.folder)
    words = ("name=s", "tool=ppo_paper", "tool.dictionary=actions", "tool.capacity=16", "app=maze")
    assert (
        guisweep(
            "run", *words, "tool.policy=policy.npz", "seed=0", "budget.steps=5", "--in-process"
        )[0]
        == 0
    )
    store = Store(Location.resolve())
    saved = store.download(store.sweep("s").runs[0].id, "tool/policy.npz", project.folder)
    before, after = Policy.read(FIRST / "policy.npz"), Policy.read(saved)
    assert (after.keys, after.weights.keys()) == (before.keys, before.weights.keys())
    assert all(np.array_equal(after.weights[name], was) for name, was in before.weights.items())


def test_the_second_releases_sweep_opens_whole_and_so_does_its_export(second_half, guisweep):
    assert len(second_half) == 11
    assert set(second_half["tool"]) == {*UNCHANGED_TOOLS, *CHANGED_TOOLS}
    exported = load(str(SECOND / "half.json.gz")).trials.query("status == 'finished'")
    columns = ["trial", "contender", "subject", "seed", "states", "gained/doors"]
    assert exported[columns].equals(second_half[columns])
    assert len(load("half", str(SECOND / "half.json.gz")).trials) == 20
    status, printed = guisweep("faults", "half", "--out", "out", "--tests", "playwright-python")
    assert (status, "Wrote 1 test to" in printed) == (0, True), printed
    (script,) = Path("out").glob("shop/*/script.yaml")
    assert guisweep("replay", str(script))[0] == 3


def test_the_second_releases_sweep_resumes(second_half, guisweep):
    status, printed = guisweep("resume", "half", "--in-process")
    assert (status, "20 trials, 9 to run" in printed) == (0, True), printed
    results = load("half")
    assert set(second_half["run_id"]) < set(results.trials["run_id"])
    assert set(results.trials["status"]) == {"finished"}
    seeds = results.trials.query("app == 'maze'").groupby("tool")["variant"].nunique()
    # ATS has changed too, but had no trial left to run.
    assert set(seeds[seeds == 2].index) == {*CHANGED_TOOLS} - {"ats"}
    # Those tools and both drivers have changed, so only their old trials do not count as done.
    words = ("name=half", "experiment=half", "--dry-run")
    assert "13 finished already, 7 to run" in guisweep("run", *words)[1]


def test_the_command_that_began_a_released_sweep_continues_it(second_half, guisweep):
    words = ("name=half", "experiment=half", "--in-process")
    assert "4 finished already, 16 to run" in guisweep("run", *words)[1]
    assert "All have finished under this name" in guisweep("run", *words, "--dry-run")[1]
    assert set(second_half["run_id"]) < set(load("half").trials["run_id"])


def test_unchanged_tools_act_as_in_the_second_release_and_are_pooled(second_half, guisweep):
    def actions(sweep, tool):
        trace = artifact(sweep, "trace.jsonl", tool=tool, app="maze", seed="0")
        return [json.loads(line)["action"] for line in trace.splitlines()]

    tools = f"tool={','.join(UNCHANGED_TOOLS)}"
    words = ("name=now", tools, "app=maze", "seed=0", "budget.steps=70", "screenshots=0")
    assert guisweep("run", *words, "--in-process")[0] == 0
    for tool in UNCHANGED_TOOLS:
        assert actions("now", tool) == actions("half", tool), tool
    joined = load("half", "now").trials.query("app == 'maze' and tool in @UNCHANGED_TOOLS")
    assert not joined["contender"].str.contains("=").any(), set(joined["contender"])


@pytest.mark.parametrize(
    ("tool", "key", "file"),
    [
        ("ats", "model", "model.json"),
        ("scout", "model", "model.json"),
        ("ppo", "policy", "policy.npz"),
    ],
)
def test_what_a_tool_learned_in_the_second_release_loads(second_half, guisweep, tool, key, file):
    Path(file).write_bytes(artifact("half", f"tool/{file}", tool=tool, app="maze"))
    words = ("name=s", f"tool={tool}", f"tool.{key}={file}", "app=maze", "seed=0", "budget.steps=5")
    status, printed = guisweep("run", *words, "--in-process")
    assert status == 0, printed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "{python} {bundled}/inject.py {bundled}/gremlins/unleash.js",
            "{python} {outside}/inject.py {outside}/gremlins/unleash.js",
        ),
        ("javac {bundled}/crawljax/Crawl.java", "javac {outside}/crawljax/Crawl.java"),
        (
            "cp {bundled}/crawljax/logback.xml {cache}",
            "cp {outside}/crawljax/logback.xml {outside}/crawljax/can_click.js {cache}",
        ),
        ("{python} {bundled}/fetch_npm.py", "{python} {bundled}/fetch_npm.py"),
    ],
)
def test_an_outside_tools_files_are_found_where_they_are_now(old, new):
    assert migrate({"tool": {"command": old}}) == {"tool": {"command": new}}


def test_the_migration_leaves_every_shipped_tool_as_it_is(shipped):
    for file in Path(guisweep_conf.__file__).with_name("tool").glob("*.yaml"):
        config = {"tool": shipped("tool", file.stem).config}
        assert migrate(config) == config, file.name


@pytest.mark.parametrize(
    ("target", "keys", "today"),
    [
        ("ats.Ats", {"combine": "average"}, "ats_paper"),
        ("ats.Ats", {"shared": False, "novelty": "widgets", "forms": True}, "ats_paper"),
        ("ats.Ats", {"shared": True, "novelty": "widgets", "traffic": True}, "ats"),
        ("ppo.Ppo", {"dictionary": "actions", "capacity": 512}, "ppo_paper"),
        ("ppo.Ppo", {"network": "slots", "pretrained": True}, "ppo_paper"),
        ("ppo.Ppo", {"network": "shared", "pretrained": True, "capacity": 512}, "ppo"),
        ("fuzzer.Fuzzer", {"score": "screens"}, "fuzzer_paper"),
        ("fuzzer.Fuzzer", {"schedule": "score", "power": 6.0}, "fuzzer_paper"),
    ],
)
def test_a_stored_tool_becomes_the_class_that_its_keys_chose(shipped, target, keys, today):
    tool = migrate({"tool": {"_target_": f"guisweep_workers.tools.{target}", **keys}})["tool"]
    made = instantiate(Component(today, tool), "tool")
    assert type(made) is find_target(shipped("tool", today), today)


def test_a_key_without_effect_is_refused_but_a_stored_sweep_with_one_resumes(second_half, guisweep):
    words = ("tool=ats_paper", "tool.combine=product", "tool.q_weight=0.2", "app=maze", "--dry-run")
    status, printed = guisweep("run", *words)
    assert (status, "q_weight has no effect with combine=product" in printed) == (2, True)
    for file in Path().glob(".guisweep/artifacts/*/artifacts/manifest*.json"):
        manifest = json.loads(file.read_text())
        manifest["trials"] = [
            trial
            for trial in manifest["trials"]
            if manifest["variants"][trial["variant"]]["tool"] == "ats_paper"
        ]
        for variant in manifest["variants"].values():
            variant["config"]["tool"] |= {"combine": "product", "q_weight": 0.2}
        file.write_text(json.dumps(manifest))
    status, printed = guisweep("resume", "half", "--in-process")
    assert (status, "2 to run" in printed) == (0, True), printed
