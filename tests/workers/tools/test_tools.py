"""What holds for every tool, and that each learner beats random choice."""

import re
from statistics import median

import pytest
import yaml
from trials import Record, explore

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import Stepped
from guisweep_workers.core.loading import instantiate
from guisweep_workers.core.trial import Budget
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.simulated.maze import Maze

TOOLS = ["random", "crawler", "breadth_first", "qlearning", "ats", "ppo", "fuzzer", "scout"]
TOOLS += ["ats_paper", "fuzzer_paper", "capture", "webexplor"]
LEARNERS = ["ats", "ppo", "fuzzer"]


@pytest.fixture
def tool(shipped):
    def tool(name, **keys):
        instance = instantiate(shipped("tool", name, **keys), "tool")
        instance.prepare()
        return instance

    return tool


@pytest.mark.parametrize("name", TOOLS)
def test_the_same_seed_gives_the_same_actions(tool, name):
    first, again, other = (explore(tool(name), seed=s, noise=0.2).actions for s in (1, 1, 2))
    assert len(first) == 300
    assert first == again != other


@pytest.mark.parametrize("name", TOOLS)
@pytest.mark.parametrize(("clickability", "noise"), [("tags", 0), ("none", 0.3), ("listeners", 1)])
def test_every_tool_spends_its_budget_whatever_it_perceives(tool, name, clickability, noise):
    record = explore(tool(name), steps=140, clickability=clickability, noise=noise)
    assert record.series("steps")[-1] == 140


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("crawler", {}),
        ("fuzzer_paper", {}),
        ("qlearning", {"policy": "epsilon"}),
        ("qlearning", {"policy": "ucb"}),
        ("ats_paper", {}),
        ("ats_paper", {"greedy_chance": "sample"}),
        ("ats_paper", {"update": "m"}),
    ],
)
def test_it_finds_more_of_a_maze_than_random_choice(tool, name, keys):
    def states(instance):
        runs = (explore(instance, Maze(layout=seed), 1000, seed=seed) for seed in range(15))
        return median(run.series("states")[-1] for run in runs)

    assert states(tool(name, **keys)) > states(tool("random"))


def test_the_crawler_opens_every_door(tool):
    record = explore(tool("crawler"), Maze(rooms=30), 1000)
    assert (record.series("states")[-1], record.series("coverage/doors")[-1]) == (30, 100)


@pytest.mark.parametrize("name", ["ats", "fuzzer"])
def test_a_learner_that_shares_finds_half_as_much_again_as_random_choice(tool, name):
    def states(instance):
        runs = (explore(instance, Maze(layout=seed), 300, seed=seed) for seed in range(7))
        return median(run.series("states")[-1] for run in runs)

    assert states(tool(name)) > 1.5 * states(tool("random"))


@pytest.mark.parametrize(
    "name", ["qlearning", "scout", *LEARNERS, *(f"{n}_paper" for n in LEARNERS)]
)
def test_the_shipped_file_has_the_classes_defaults(tool, name):
    instance = tool(name)
    assert instance == type(instance)()


@pytest.mark.parametrize("name", ["qlearning", "ats", "ppo", "fuzzer"])
def test_the_shipped_file_spells_out_every_key(tool, shipped, name):
    # A key that is newer than a release is a comment, so that the release's sweeps can go on.
    component = shipped("tool", name)
    commented = re.findall(r"(?m)^# (\w+): ", (component.folder / f"{name}.yaml").read_text())
    assert {*component.config, *commented} == {"_target_", *type(tool(name)).model_fields}


def test_scouts_file_shows_every_key_with_its_default(tool, shipped):
    text = (shipped("tool", "scout").folder / "scout.yaml").read_text()
    shown = yaml.safe_load(re.sub(r"^# (?=\w+: )", "", text, flags=re.M))
    del shown["_target_"]
    assert shown == type(tool("scout"))().model_dump(mode="json")


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("qlearning", {"epsilon": 7}, "epsilon: should be less than or equal to 1, not 7"),
        ("ats", {"combine": "sum"}, "combine: should be 'average' or 'product'"),
        ("ppo", {"n_step": 5}, "Did you mean 'n_steps'"),
        ("random", {"_target_": "no_such.Tool"}, "cannot import 'no_such'"),
    ],
)
def test_a_bad_setting_is_named(tool, name, keys, message):
    with pytest.raises(InputError, match=message):
        tool(name, **keys)


def test_breadth_first_opens_each_level_before_the_next_and_each_page_once(tool, visit, site):
    pages = {"": "ab", "a": ["ac", "ad", "b"], "b": ["be"], "ac": ["acf"]}
    for page in ["", "a", "b", "ac", "ad", "be", "acf"]:
        links = "".join(f"<a href=/p{name}>{name}</a> " for name in pages.get(page, ()))
        site.replaced[f"/p{page}"] = f"<h1>Page</h1>{links}"
    site.replaced["/pad"] += """<button onclick="this.outerHTML = '<a href=/padg>g</a>'">More"""
    site.replaced["/padg"] = "<h1>Last</h1>"
    with Exploration(visit("p"), Budget(12), record := Record()) as exploration:
        tool("breadth_first").run(exploration)
    opened = list(dict.fromkeys(step.url for step in record.of(Stepped)))[:7]
    assert [len(url) - len("/p") for url in opened] == [1, 1, 2, 2, 2, 3, 3]
    assert opened[-1] == "/padg"
    before_last = site.paths[: site.paths.index("/padg")]
    assert before_last.count("/pb") == 1
