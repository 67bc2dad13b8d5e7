"""The order of a sweep's trials, and the nodes that they run on."""

from collections import defaultdict

import pytest

from guisweep.cluster.backlog import Backlog
from guisweep.config.expansion import expand

TOOLS = ["random", "crawler", "ats", "fuzzer"]


@pytest.fixture
def trials(project):
    return lambda *words: expand([f"tool={','.join(TOOLS)}", "app=maze,tabs", *words]).trials


def block(planned):
    return planned.variant.base.app.name, planned.seed


def simulate(trials, actors, lose=""):
    """Runs trials of equal length. Returns each block's nodes, and the number of turns taken."""
    backlog, nodes, turns, started = Backlog(trials), defaultdict(set), 0, []
    while len(backlog) and turns < len(trials):
        turns += 1
        for node in [node for node, number in actors.items() for _ in range(number)]:
            if planned := backlog.take((), node, actors):
                if node == lose:
                    backlog.retry(planned, 0)
                else:
                    started.append(planned)
                    nodes[block(planned)].add(node)
        actors = {node: number for node, number in actors.items() if node != lose}
    assert sorted(t.key for t in started) == sorted(t.key for t in trials)
    return list(nodes.values()), turns


def test_tools_rotate_within_each_app_and_seed(trials):
    ordered = trials("trials=4")
    blocks = [ordered[start : start + 4] for start in range(0, 32, 4)]
    expected = [{(app, seed)} for seed in range(4) for app in ("maze", "tabs")]
    assert [set(map(block, members)) for members in blocks] == expected
    for on_app in (blocks[0::2], blocks[1::2]):
        for turn in zip(*on_app, strict=True):
            assert {planned.variant.base.tool.name for planned in turn} == set(TOOLS)


def test_one_machine_keeps_the_order(trials):
    ordered = trials("trials=2")
    assert tuple(iter(Backlog(ordered).take, None)) == ordered


@pytest.mark.parametrize("actors", [{"a": 2, "b": 2}, {"a": 1, "b": 3}, {"a": 6, "b": 1, "c": 1}])
def test_an_app_and_seed_stay_on_one_node_and_all_nodes_work(trials, actors):
    nodes, turns = simulate(trials("trials=4"), actors)
    assert [len(names) for names in nodes] == [1] * 8
    assert set.union(*nodes) == set(actors)
    assert turns <= 32 / sum(actors.values()) + 1


def test_a_lost_nodes_trials_go_to_one_other_node(trials):
    nodes, _ = simulate(trials("trials=4"), {"a": 2, "b": 2, "c": 2}, lose="a")
    assert [len(names) for names in nodes] == [1] * 8


def test_a_block_is_shared_if_most_nodes_would_be_idle(trials):
    _, turns = simulate(trials("trials=1", "noise=0,0.1,0.2,0.3"), dict.fromkeys("abcdefgh", 1))
    assert turns <= 2 * 32 / 8


def test_trials_with_a_step_budget_run_anywhere(trials):
    assert simulate(trials("trials=3", "budget.steps=5"), dict.fromkeys("abcd", 1))[1] == 6
