import json
import time
from unittest.mock import Mock

import pytest
from trials import Record, explore

from guisweep_workers.core.events import FaultFound, Stepped
from guisweep_workers.core.model import BACK, Action, Kind
from guisweep_workers.core.trial import Budget
from guisweep_workers.coverage.meter import MeterError, Tally
from guisweep_workers.referee.exploration import BudgetSpent, Exploration
from guisweep_workers.simulated.maze import Maze
from guisweep_workers.tools.crawler import Crawler
from guisweep_workers.tools.random import RandomTool


@pytest.fixture
def record():
    return Record()


@pytest.fixture
def exploration(record):
    with Exploration(Maze(), Budget(steps=50), record) as exploration:
        yield exploration


def test_reward_is_one_for_a_state_and_a_hundred_for_a_fault():
    record = explore(Crawler(), Maze(rooms=8), 2000)
    assert [record.series(name)[-1] for name in ("states", "faults", "reward")] == [8, 2, 208]
    assert len(record.of(FaultFound)) == 2
    assert sum(bool(step.faults) for step in record.of(Stepped)) > 2
    assert 1 + sum(step.reward for step in record.of(Stepped)) == 208
    assert len(json.loads(record.files["graph.json"])["states"]) == 8


def test_reset_restart_and_goto_each_cost_a_step(exploration, record):
    exploration.reset(), exploration.restart(), exploration.goto("/a")
    assert [str(action) for action in record.actions] == ["reset", "restart", "goto /a"]
    with pytest.raises(ValueError, match="already seen"):
        exploration.goto("/z")
    with pytest.raises(ValueError, match="bare request"):
        exploration.step(Action(Kind.REQUEST, "GET /a"))


def test_an_action_without_its_widget_costs_a_step_and_does_nothing(exploration):
    step = exploration.step(Action(Kind.CLICK, "#absent"))
    assert (step.performed, step.screen.url, exploration.steps) == (False, "/a", 1)


def test_a_step_past_the_budget_ends_the_trial_even_through_a_tools_error_handling():
    with Exploration(Maze(), Budget(steps=2)) as exploration:
        for _ in range(5):
            try:
                exploration.step(BACK)
            except Exception:
                pytest.fail("the tool caught the end of its budget")
    assert exploration.steps == 2


def test_the_first_of_two_limits_ends_the_budget():
    with Exploration(Maze(), Budget(steps=10**9, seconds=0.05)) as exploration:
        time.sleep(0.06)
        with pytest.raises(BudgetSpent):
            exploration.reset()


def test_coverage_is_sampled_while_nobody_steps(exploration, record):
    deadline = time.monotonic() + 20
    while len(record.series("coverage/doors")) < 2 and time.monotonic() < deadline:
        time.sleep(0.05)
    assert record.series("steps") == [0, 0]


def test_coverage_feedback_counts_each_unit_once_and_tags_the_trial(exploration, record):
    assert "coverage_feedback" not in record.tags
    exploration.step(Action(Kind.CLICK, "#door-a"))
    assert [exploration.new_coverage(), exploration.new_coverage()] == [1, 0]
    assert record.tags["coverage_feedback"] == "true"


@pytest.mark.parametrize(("named", "units"), [(None, 3), ("javascript", 500)])
def test_feedback_from_the_main_measure_reads_no_other(named, units):
    tallies = {"javascript": Tally(covered=500, total=900), "lines": Tally(covered=3, total=9)}
    meters = [Mock(["read"], read=Mock(return_value={name: t})) for name, t in tallies.items()]
    app = type("Measured", (Maze,), {"meters": meters})()
    with Exploration(app, Budget(1), main_coverage=named) as exploration:
        other = meters[named is not None].read
        readings = other.call_count
        assert (exploration.new_coverage(main=True), other.call_count) == (units, readings)
        assert (exploration.new_coverage(main=True), exploration.new_coverage()) == (0, 503)


def test_a_measure_that_cannot_be_taken_is_absent_with_its_reason():
    class Unmeasured(Maze):
        def read(self):
            raise MeterError("no agent.")

    record = explore(RandomTool(), Unmeasured())
    assert record.series("coverage/doors") == []
    assert "no agent" in record.tags["warning/coverage"]


def test_a_tool_cannot_write_the_referees_metrics_or_files(exploration, record):
    exploration.log("reward", 5)
    exploration.save("graph.json", "mine")
    assert (record.series("train/reward"), record.files["tool/graph.json"]) == ([5], b"mine")
    with pytest.raises(ValueError, match="no artifact name"):
        exploration.save("../graph.json", "")
    with pytest.raises(ValueError, match="no metric name"):
        exploration.log("a@b", 1)


@pytest.mark.parametrize(
    ("source", "targets"), [("listeners", "abcdef"), ("tags", "acdef"), ("none", "etabcdef")]
)
def test_the_actions_on_offer_follow_the_clickability_source(source, targets):
    *offered, back = Exploration(Maze(), Budget(1), clickability=source).screen.actions
    assert ("".join(action.target[-1] for action in offered), back) == (targets, BACK)


def test_noise_flips_its_share_on_each_screen_and_leaves_the_state_alone():
    truth = [widget.clickable for widget in Maze().observe().widgets]
    exploration = Exploration(Maze(), Budget(steps=1000), noise=0.2)
    screens = [exploration.reset() for _ in range(1000)]
    flips = [w.clickable != t for s in screens for w, t in zip(s.widgets, truth, strict=True)]
    assert sum(flips) / len(flips) == pytest.approx(0.2, abs=0.015)
    assert len({screen.state for screen in screens}) == 1
    assert exploration.rng.random() == Exploration(Maze(), Budget(1)).rng.random()


def test_the_clock_pauses_for_a_screenshot(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("guisweep_workers.drivers.driver.time", Mock(monotonic=lambda: now[0]))
    maze = Maze()
    maze.screenshot = lambda: now.append(now.pop() + 100)
    with Exploration(maze, Budget(steps=30, seconds=50)) as exploration:
        RandomTool().run(exploration)
    assert (exploration.steps, exploration.seconds, now[0] > 100) == (30, 0, True)
