"""Only what has happened when a budget in seconds ends is scored."""

import time
from itertools import cycle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from trials import Record

from guisweep_workers.core import fault_identity
from guisweep_workers.core.events import Sampled, Stepped
from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.trial import Budget, Component, Trial
from guisweep_workers.referee import sampler
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.runner import run_trial
from guisweep_workers.simulated.maze import Maze
from guisweep_workers.tools.random import RandomTool


class SlowMaze(Maze):
    """Keeps its own time, and notes the true scores after each step."""

    def __init__(self, durations, fails_after=float("inf")):
        super().__init__(rooms=8)
        self.seconds, self.truth = 0.0, [(0.0, 1, 0, 0)]
        self._durations, self._fails_after = cycle(durations), fails_after
        self._rooms, self._failures = {self.observe().url}, set()

    def now(self):
        return self.seconds

    def perform(self, action):
        self.seconds += next(self._durations)
        performed = super().perform(action)
        if self.seconds > self._fails_after:
            self._faults.append(fault_identity.exception("TimeoutError: too late"))
        self._rooms.add(self.observe().url)
        self._failures |= {fault.id for fault in self._faults}
        doors = self.read()["doors"].covered
        self.truth.append((self.seconds, len(self._rooms), len(self._failures), doors))
        return performed


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0.5, 1, 3, 9]), min_size=1), st.integers(1, 40), st.integers(0, 9))
def test_no_score_exceeds_what_had_happened_when_the_budget_ended(durations, budget, seed):
    maze, record = SlowMaze(durations, fails_after=budget), Record()
    with Exploration(maze, Budget(seconds=budget), record, seed=seed) as exploration:
        RandomTool().run(exploration)
    _, states, faults, doors = [row for row in maze.truth if row[0] <= budget][-1]
    last = record.of(Sampled)[-1].metrics
    assert (last["seconds"], last["states"], last["faults"]) == (budget, states, faults)
    assert last["reward"] == states + 100 * faults == 1 + sum(s.reward for s in record.of(Stepped))
    assert max(record.series("gained/doors")) == last["gained/doors"] <= doors
    assert faults + last.get("faults_late", 0) == len(record.faults) == maze.truth[-1][2]


def test_the_last_step_within_the_budget_is_measured(monkeypatch):
    monkeypatch.setattr(sampler, "FREE_READING_SECONDS", 60)
    for budget in range(20, 30):
        maze, record = SlowMaze([1]), Record()
        with Exploration(maze, Budget(seconds=budget + 0.5), record) as exploration:
            RandomTool().run(exploration)
        assert record.series("gained/doors")[-1] == maze.truth[budget][3]


def test_a_real_bug_that_shows_late_is_stored_and_does_not_score():
    record, maze = Record(), SlowMaze([8], fails_after=2)
    with Exploration(maze, Budget(seconds=2), record, bugs={"late": "too late"}) as exploration:
        exploration.step(Action(Kind.CLICK, "#door-a"))
    assert (record.series("real_bugs")[-1], record.series("faults_late")[-1]) == (0, 1)
    assert [fault["bug"] for fault in record.faults] == ["late"]


@pytest.mark.slow
def test_a_page_that_loads_after_the_budget_adds_nothing(resources, site, shipped, tmp_path):
    def slow_page(request):
        time.sleep(4)
        lines = "".join(f"var x{n} = {n};\n" for n in range(200))
        return f"<h1>Done</h1><script>\n{lines}null.x</script>"

    site.replaced["/"] = "<a href=/slow>slow</a><script>var a = 1</script>"
    site.handlers["/slow"] = slow_page
    app = Component("slow", {"url": f"{site.url}/", "coverage": ["javascript"]}, tmp_path)
    run_trial(
        Trial(shipped("tool", "crawler"), app, Budget(seconds=2)), resources, record := Record()
    )
    last = record.of(Sampled)[-1].metrics
    assert [last[name] for name in ("seconds", "states", "faults", "reward")] == [2, 1, 0, 1]
    assert (last["gained/javascript"], last["faults_late"], len(record.faults)) == (0, 1, 1)
