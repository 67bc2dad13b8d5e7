"""Text keeps its spelling in files and overrides, and Hydra's launcher is refused."""

import pickle
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from guisweep.config.components import resolve_app
from guisweep.config.expansion import expand
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.yaml_files import read_yaml

pytestmark = pytest.mark.usefixtures("project")
WORDS = st.from_regex(
    r"[-+]?[0-9][0-9_.:e]{0,4}[0-9]|0x1F|\.inf|NO|on|Yes|True|true", fullmatch=True
)
TOOL = """
    class Typed:
        def __init__(self, code: str | None = None, note="", rate=0.5, on: bool = True, inner=None):
            pass

        def run(self, exploration):
            pass
"""


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(word=WORDS)
def test_an_apps_text_is_as_it_was_typed(project, word):
    project.write(
        "conf/app/a.yaml",
        f"""\
        url: http://localhost/
        inputs: {{listed: [{word}], single: {word}, {word}: x}}
        env: {{FILE: {word}}}
        login: [{{type: input, value: {word}}}]
        wait_seconds: 1.50
        verify_tls: no
        """,
    )
    app = resolve_app(["app=a", f"app.env.LINE={word}", f"app.inputs.line=[{word},'q']"])
    spec = AppSpec.parse(app.config, "a")
    assert spec.inputs == {"listed": [word], "single": [word], word: ["x"], "line": [word, "q"]}
    assert spec.env == {"FILE": word, "LINE": word}
    assert spec.login_steps(app.folder)[0].value == word
    assert (app.config["wait_seconds"], app.config["verify_tls"]) == (1.5, False)


def test_a_tools_key_is_text_only_if_its_class_says_so(project, monkeypatch):
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    project.write("conf/tool/mine.py", TOOL)
    project.write(
        "conf/tool/mine.yaml",
        "{_target_: mine.Typed, note: 1e3, rate: 3e-4, on: no,\n"
        " inner: {_target_: mine.Typed, code: 2.0e0, rate: 0.10}}",
    )
    sweep = expand(["tool=mine", "app=maze", "tool.code=choice(1.10,1.100)"])
    first, second = (variant.base.tool.config for variant in sweep.variants)
    assert (first["code"], second["code"]) == ("1.10", "1.100")
    assert (first["note"], first["rate"], first["on"]) == ("1e3", 0.0003, False)
    assert (first["inner"]["code"], first["inner"]["rate"]) == ("2.0e0", 0.1)
    assert b"Spelled" not in pickle.dumps(sweep)


def test_a_numbers_spelling_changes_no_trial(project):
    def keys(*words):
        return [trial.key for trial in expand(["tool=qlearning", "app=maze", *words]).trials]

    project.write("conf/experiment/e.yaml", "{noise: 0.10, tool.epsilon: [1e-1, 0.20], name: 1.10}")
    plain = keys("noise=0.1", "tool.epsilon=0.1,0.2")
    assert keys("experiment=e") == keys("noise=1e-1", "tool.epsilon=sort(0.20,0.10)") == plain
    assert expand(["experiment=e", "app=maze", "tool=qlearning"]).name == "1.10"


@pytest.mark.parametrize(
    "text", ["a:\n  check: #menu", "a:\r\n- #menu\r\n", "é: x\ncheck: é #menu"]
)
def test_an_id_that_yaml_takes_for_a_comment_is_refused(project, text):
    with pytest.raises(InputError, match="line 2: YAML reads all from the '#'"):
        read_yaml(project.write("a.yaml", text))


def test_comments_stay_comments(project):
    text = "a: # none\nb: #its keys\n  c: 5 #five\n  d: x  #aside\n  #e: 1\n  f: 'y' #z\ng: #\n"
    content = read_yaml(project.write("a.yaml", text))
    assert content == {"a": None, "b": {"c": 5, "d": "x", "f": "y"}, "g": None}


@pytest.mark.parametrize(
    ("file", "word", "advice"),
    [
        ("hydra: {launcher: {n_jobs: 4}}", "seed=0", "cluster.workers"),
        ("defaults: [{override /hydra/launcher: joblib}]", "seed=0", "cluster.workers"),
        ("defaults: [{override /hydra/sweeper: optuna}]", "seed=0", "guisweep tune"),
        ("hydra.job.env_set.A: 1", "seed=0", "app.env"),
        ("seed: 0", "hydra/launcher=ray", "cluster.address"),
        ("seed: 0", "+hydra.launcher.n_jobs=4", "cluster.workers"),
    ],
)
def test_hydras_launcher_is_refused_with_our_key(project, file, word, advice):
    project.write("conf/experiment/e.yaml", file)
    with pytest.raises(InputError, match=f"would have no effect.*{advice}"):
        expand(["experiment=e", "app=maze", word])
