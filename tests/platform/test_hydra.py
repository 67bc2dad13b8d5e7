"""Hydra's features work as a Hydra user expects."""

import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
import yaml

from guisweep.config.expansion import expand
from guisweep.config.support import needed_files
from guisweep.tracking.manifest import Manifest
from guisweep.tracking.relaunch import merged
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.loading import instantiate

pytestmark = pytest.mark.usefixtures("project")

POLICIES = """
    class Greedy:
        def __init__(self, note=""):
            self.note = note


    class Soft:
        def __init__(self, heat):
            self.heat = heat
"""
CHOOSER = """
    class Chooser:
        def __init__(self, policy=None, note=None):
            self.policy, self.note = policy, note

        def run(self, exploration):
            pass
"""


@pytest.fixture
def chooser(project):
    project.write("conf/tool/chooser.py", CHOOSER)
    project.write("conf/tool/policies.py", POLICIES)
    project.write("conf/tool/bare.yaml", "_target_: chooser.Chooser\n")
    project.write("conf/tool/chooser.yaml", "defaults: [bare, {policy: greedy}]\n")
    project.write("conf/tool/policy/greedy.yaml", "_target_: policies.Greedy\n")
    project.write("conf/tool/policy/soft.yaml", "_target_: policies.Soft\nheat: 1\n")
    yield
    for name in ("chooser", "policies"):
        sys.modules.pop(name, None)


def trials(command):
    return [planned.trial for planned in expand(["seed=0", *command.split()]).trials]


def tools(command):
    return [trial.tool.name for trial in trials(command)]


def test_an_experiment_overrides_a_group(project):
    project.write("conf/config.yaml", "tool: [ats, fuzzer]\n")
    project.write(
        "conf/experiment/e.yaml",
        """\
        # @package _global_
        defaults:
          - override /tool: ppo
          - override /app: maze
          - override /hydra/launcher: basic
        tool:
          n_steps: 128
        hydra:
          run: {dir: ignored}
          sweeper: {params: {noise: "0,0.1"}}
        """,
    )
    for word in ("experiment=e", "+experiment=e"):
        found = [(t.tool.name, t.app.name, t.tool.config["n_steps"], t.noise) for t in trials(word)]
        assert found == [("ppo", "maze", 128, 0), ("ppo", "maze", 128, 0.1)]
    assert set(tools("experiment=e tool=ppo_paper")) == {"ppo_paper"}


def test_the_users_config_has_a_defaults_list(project):
    project.write("conf/config.yaml", "defaults: [{tool: ppo}, _self_, {experiment: null}]\n")
    project.write("conf/experiment/e.yaml", "tool: [ats, random]\n")
    assert tools("app=maze") == ["ppo"]
    assert tools("app=maze experiment=e") == ["ats", "random"]


def test_a_users_top_level_group_can_be_swept(project):
    project.write("conf/budget/short.yaml", "steps: 5\n")
    project.write("conf/budget/long.yaml", "steps: 500\n")
    project.write("conf/config.yaml", "defaults: [{budget: short}]\n")
    project.write("conf/experiment/e.yaml", "defaults: [{override /budget: long}]\n")
    steps = {"": [5], "experiment=e": [500], "budget=short,long": [5, 500], "~budget": [None]}
    for words, expected in steps.items():
        assert [trial.budget.steps for trial in trials(f"app=maze {words}")] == expected


@pytest.mark.usefixtures("chooser")
def test_a_group_within_a_tool_is_chosen_swept_and_instantiated(project):
    def policies(words):
        instances = (instantiate(trial.tool, "tool") for trial in trials(f"app=maze {words}"))
        return [
            (type(p).__name__, *vars(p).values()) for t in instances if (p := vars(t).get("policy"))
        ]

    assert policies("tool=chooser") == [("Greedy", "")]
    swept = "tool=chooser,random tool/policy=greedy,soft tool.policy.heat=2,3"
    assert policies(swept) == [("Greedy", ""), ("Soft", 2), ("Soft", 3)]
    assert tools(f"app=maze {swept}").count("random") == 1
    assert policies("tool=bare +tool/policy=soft") == [("Soft", 1)]
    assert policies("tool=chooser ~tool/policy") == []
    project.write("conf/experiment/e.yaml", "defaults: [{override /tool/policy: soft}]\n")
    assert policies("tool=chooser experiment=e") == [("Soft", 1)]


@pytest.mark.usefixtures("chooser")
def test_a_nested_target_counts_in_the_key_and_gets_its_secret_unchanged(project, monkeypatch):
    monkeypatch.setenv("NOTE", r"a\${b}${c")
    words = ["app=maze", "tool=chooser", "+tool.policy.note=${oc.env:NOTE}"]
    sweep = expand(words)
    assert instantiate(sweep.trials[0].trial.tool, "tool").policy.note == r"a\${b}${c"
    assert {path.name for path in needed_files(sweep.variants)} == {"chooser.py", "policies.py"}
    project.write("conf/tool/policies.py", f"{POLICIES}\n    # edited\n")
    assert expand(words).trials[0].key != sweep.trials[0].key
    (raw,) = trials("app=maze tool=chooser +tool._recursive_=false")
    assert instantiate(raw.tool, "tool").policy == {"_target_": "policies.Greedy"}


@pytest.mark.usefixtures("chooser")
def test_a_launch_with_another_policy_sets_nothing_aside(project):
    project.write("conf/tool/policy/counting.yaml", "_target_: collections.Counter\n")
    first, second = (
        Manifest.of(expand(["app=maze", "tool=chooser", f"tool/policy={name}"]))
        for name in ("greedy", "counting")
    )
    assert len(merged(second, first).trials) == 10


@pytest.mark.usefixtures("chooser")
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("${llm.model}", "HuggingFaceTB/SmolLM2-135M-Instruct"),
        ("${now:%Y}-${seed}", f"{datetime.now():%Y}-7"),
        ("${hydra:runtime.choices.app} ${name}", "maze x"),
        ("${oc.decode:${oc.env:T}}", 12),
        ("${oc.env:T}/${cluster.retries}", "${oc.env:T}/2"),
        ("${oc.select:app.walls,3}", 3),
        (r"\${HOME}", "${HOME}"),
    ],
)
def test_interpolations_in_a_file(project, monkeypatch, written, expected):
    monkeypatch.setenv("T", "12")
    project.write("conf/tool/noted.yaml", f"defaults: [bare]\nnote: '{written}'\n")
    (trial,) = trials("name=x app=maze tool=noted llm=smollm seed=7")
    assert (trial.tool.config["note"], trial.llm) == (expected, None)


def test_any_key_takes_a_variable_or_another_key(monkeypatch):
    monkeypatch.setenv("T", "12")
    monkeypatch.setenv("TOOL", "ats")
    words = "app=maze budget.seconds=${oc.env:T} trials=${oc.env:T} tool=${oc.env:TOOL}"
    sweep = expand([*words.split(), "name=${tool}-${now:%Y}"])
    assert (sweep.name, len(sweep.trials)) == (f"ats-{datetime.now():%Y}", 12)
    assert sweep.trials[0].trial.budget.seconds == 12
    swept = trials(
        "app=maze app.rooms=8,9 budget.steps=${app.rooms} shrink.seconds=${budget.steps}"
    )
    assert [(t.budget.steps, t.shrink_seconds) for t in swept] == [(8, 8), (9, 9)]


def test_only_a_command_keeps_the_shells_variables(project):
    start = "for name in a; do serve ${name} ${f%.*} ${HOME:-/} ${llm.backend}; done"
    project.write("conf/app/mine.yaml", f"url: http://localhost:{{port}}/\nstart: {start}\n")
    (trial,) = trials("app=mine")
    assert trial.app.config["start"] == start.replace("${llm.backend}", "local")
    with pytest.raises(InputError, match=r"app\.env\.A: Interpolation key 'HOME' not found"):
        trials("app=mine app.env.A=${HOME}")


@pytest.mark.usefixtures("chooser")
@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("", "tool=chooser tool/policy=sotf", "Did you mean 'soft'?"),
        ("", "tool=chooser tool/polcy=soft", "Did you mean 'tool/policy'?"),
        ("", "tool=chooser +tool.policy.heat=1", "Greedy.__init__() got an unexpected"),
        (
            "",
            "tool=chooser tool.policy._target_=policies.No",
            "Error loading 'policies.No'",
        ),
        ("", "budget.seconds=${oc.env:GUISWEEP_UNSET}", "'GUISWEEP_UNSET' not found"),
        ("", "name=${nothing}", "'nothing' not found"),
        ("", "tool=bare tool.note=${nwo:%Y}", "Unsupported interpolation type nwo"),
        ("", "noise=${noise}", "Recursive"),
        ("", "tool=ats tool.discount=interval(0,1)", "guisweep tune"),
        ("", "search.candidates=3", "guisweep tune"),
        ("", "--config-dir nowhere", "no config folder nowhere"),
        ("", "--config-name nightly", "no config named 'nightly'"),
        ("", "--cfg hydra", "--cfg job"),
        ("defaults: [x]", "tool=x", "includes itself"),
        ("defaults: [qlerning]", "tool=x", "x.yaml: defaults: no tool named 'qlerning'. Did you"),
        ("defaults: [bare, {policy: '???'}]", "tool=x", "give tool/policy=NAME: greedy or soft"),
        ("defaults: [bare, {override policy: soft}]", "tool=x", "Could not override"),
        ("defaults: [7]", "tool=x", "x.yaml: defaults:"),
        ("defaults: bare", "tool=x", "should be a list"),
        ("# @package _global_\nnoise: 1", "tool=x", "Set 'noise' in an experiment"),
        ("defaults: [bare]\nnote: '${a b'", "tool=x", "tool.note"),
    ],
)
def test_mistakes_are_explained(project, guisweep, text, words, message):
    project.write("conf/tool/x.yaml", text)
    status, printed = guisweep("run", "app=maze", *words.split(), "--dry-run")
    assert (status, message in printed) == (2, True), printed


def test_cfg_job_prints_each_config_and_no_secret(project, guisweep, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "hunter22")
    words = "run app=shop tool=qlearning tool.episode_steps=${budget.steps} budget.steps=5,9"
    words += " app.env.API_TOKEN=hunter22 --cfg job"
    for extra, steps in (([], ["${budget.steps}"] * 2), (["--resolve"], [5, 9])):
        status, printed = guisweep(*words.split(), *extra)
        assert [config["tool"]["episode_steps"] for config in yaml.safe_load_all(printed)] == steps
        assert (status, "hunter22" in printed) == (0, False)
    assert yaml.safe_load(guisweep("run", "--cfg", "job")[1])["trials"] == 5
    assert yaml.safe_load(guisweep("run", "app=maze", "-c", "job", "-p", "app.rooms")[1]) == 60
    assert not Path(".guisweep").exists()


def test_config_dir_and_config_name(project, guisweep):
    project.write("conf/tool/mine.yaml", "defaults: [random]\n")
    project.write("elsewhere/app/small.yaml", "defaults: [maze]\nrooms: 9\n")
    project.write("elsewhere/nightly.yaml", "defaults: [{app: small}, {tool: mine}]\ntrials: 1\n")
    options = ("--config-dir", "elsewhere", "--config-name", "nightly")
    assert "  mine small seed=0\nThis was" in guisweep("run", *options, "--dry-run")[1]
    assert "small" in guisweep("list", *options[:2])[1]


@pytest.mark.usefixtures("chooser")
@pytest.mark.parametrize(
    ("shell", "line", "expected"),
    [
        ("bash", "tu", ["tune "]),
        ("bash", "run --dr", ["--dry-run "]),
        ("bash", "run too", ["tool.", "tool/policy=", "tool="]),
        ("bash", "run tool=random,pp", ["random,ppo ", "random,ppo_paper "]),
        ("zsh", "run +tool/policy=", ["+tool/policy=greedy", "+tool/policy=soft"]),
        ("fish", "run tool=ats,qlearning tool.e", ["tool.episode_steps=", "tool.epsilon="]),
        ("bash", "run budget.s", ["budget.seconds=", "budget.steps="]),
        ("bash", "tune search.ca", ["search.candidates="]),
        ("bash", "run tool=nothing tool.", []),
        ("bash", "run 'tool", []),
    ],
)
def test_completions(guisweep, monkeypatch, shell, line, expected):
    monkeypatch.setenv("COMP_LINE", f"guisweep {line}")
    status, printed = guisweep("completion", shell, "--answer", "--", "guisweep", "--x", "")
    assert (status, printed.splitlines()) == (0, expected)


def test_bash_completes_a_value_at_the_tab_key():
    keys = f'PATH={Path(sys.executable).parent}:$PATH; eval "$(guisweep completion bash)"\n'
    keys += "guisweep run app=maz\t-c job -p app.doors\nexit\n"
    command = ["bash", "--norc", "--noprofile", "-i"]
    done = subprocess.run(
        command, input=keys, capture_output=True, text=True, start_new_session=True
    )
    assert "# tool=random app=maze\n6\n" in done.stdout
