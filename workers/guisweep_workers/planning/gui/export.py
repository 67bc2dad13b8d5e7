"""Writes a plan as a pytest and Selenium file that passes while the goal can be reached."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from guisweep_workers.faults.export import WebTarget, call_of, route_pattern, web_test
from guisweep_workers.planning.gui.planner import Leg


def test_name(goal: str) -> str:
    return "test_" + ("_".join(re.findall(r"[a-z0-9]+", goal.lower()))[:60] or "goal")


def export_plan(goal: str, legs: Sequence[Leg], target: WebTarget) -> str:
    lines: list[str] = []
    done = 0
    for leg in legs:
        lines += map(call_of, leg.proof.steps[done:])
        lines += [f"expect_path({route_pattern(urlsplit(leg.proof.after.url).path)!r})"]
        lines += [f"wait_for({sign!r})" for sign in leg.signs]
        done = len(leg.proof.steps)
    steps = legs[-1].proof.steps
    return web_test(
        "plan_test.py.jinja", steps, target, name=test_name(goal), goal=goal, lines=lines
    )
