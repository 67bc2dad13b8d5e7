"""Runs a tool in this process until a step does what is looked for."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from walk import shipped

from guisweep_workers.core.loading import instantiate
from guisweep_workers.core.model import Action, Step
from guisweep_workers.core.trial import Budget, Component
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.referee.effects import has_effect
from guisweep_workers.referee.exploration import BudgetSpent, Exploration
from guisweep_workers.tools.forms.error_messages import is_error


@dataclass
class Outcome:
    steps: int = 0
    without_effect: int = 0
    reached_at: int | None = None


def watch(
    resources: ActorResources,
    app: Component,
    tool: str,
    seed: int,
    steps: int,
    is_goal: Callable[[Step], bool] = lambda step: False,
    *,
    stops: bool = True,
    prints: bool = False,
) -> Outcome:
    """With `stops`, the trial ends at its goal. With `prints`, each step is printed."""
    outcome = Outcome()

    class Watched(Exploration):
        def step(self, action: Action) -> Step:
            if stops and outcome.reached_at:
                raise BudgetSpent
            before, began = self.screen, self.seconds
            step = super().step(action)
            outcome.steps = self.steps
            outcome.without_effect += (is_idle := not has_effect(before, step))
            outcome.reached_at = outcome.reached_at or (self.steps if is_goal(step) else None)
            if prints:
                marks = "-" * is_idle + "?" * (not step.performed) + "!" * len(step.faults)
                print(f"{self.steps:3} {self.seconds - began:.2f} {marks:2} {_line(step)}")
            return step

    driver = resources.open(app, "chromium", measure=False)
    with closing(driver), Watched(driver, Budget(steps), seed=seed, screenshots=0) as exploration:
        instantiate(shipped("tool", tool), "tool").run(exploration)
    return outcome


def _line(step: Step) -> str:
    action = step.action
    given = [text[:24] for text in (action.value, *dict(action.fields).values()) if text]
    writes = [f"{r.method} {r.url[:40]} {r.status}" for r in step.requests if r.method != "GET"]
    errors = [w.text[:40] for w in step.screen.widgets if is_error(w) and not w.input]
    return (
        f"{str(action)[:70]} {given or ''} > {step.screen.url[-45:]} {[*writes, *errors][:4] or ''}"
    )
