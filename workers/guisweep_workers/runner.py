"""Runs one trial, as a plain function call."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from guisweep_workers.core.errors import AppError, DeviceLostError
from guisweep_workers.core.events import (
    FAILURE_PICTURE,
    UNEXPLORED,
    Artifact,
    Event,
    Heartbeat,
    Listener,
    Phase,
    Tagged,
)
from guisweep_workers.core.findings import Finding
from guisweep_workers.core.loading import instantiate
from guisweep_workers.core.redaction import redacting
from guisweep_workers.core.trial import Trial, is_model
from guisweep_workers.drivers.driver import TrialDriver
from guisweep_workers.entry.agents import Helper
from guisweep_workers.entry.checks import kind_of, spec_of
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.entry.triaging import triage_findings
from guisweep_workers.referee.agent import Agent
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.perception.asking import ByModel
from guisweep_workers.referee.perception.classifier import SHIPPED, ByClassifier, Weights
from guisweep_workers.referee.perception.sources import RULES, Source
from guisweep_workers.referee.scoreboard import Scoreboard
from guisweep_workers.tools.outside import OutsideTool
from guisweep_workers.triage.artifacts import FaultArtifacts

_AGENT_SEEDS = 1_000_003  # apart, so that no helper has the seed of another trial
_NO_SCRIPT = "the outside tool that found it leaves no script"


def run_trial(
    trial: Trial, resources: ActorResources, listener: Listener, agent: Agent | None = None
) -> None:
    """Run one trial, sending its events to `listener`. Raises if the trial fails."""
    with redacting(*trial.components().values()) as redactor:
        _run(trial, resources, redactor.guard(listener), agent or Agent())


def help_with_trial(
    trial: Trial, resources: ActorResources, listener: Listener, helper: Helper
) -> None:
    """Explore as one more agent of a trial. Its lead replays what is found."""

    def note(event: Event) -> None:
        helper.note(event)
        listener(event)

    own = replace(trial, seed=trial.seed + _AGENT_SEEDS * helper.number, screenshots=0)
    with redacting(*trial.components().values()) as redactor:
        helper.redactor = redactor
        _explore(own, instantiate(trial.tool, "tool"), resources, redactor.guard(note), [], helper)


def _run(trial: Trial, resources: ActorResources, listener: Listener, agent: Agent) -> None:
    listener(Phase("starting"))
    tool = instantiate(trial.tool, "tool")
    if prepare := getattr(tool, "prepare", None):
        prepare()
    if kind_of(trial.app) == "planning":
        from guisweep_workers.planning.referee import Referee

        model = resources.language_model(trial.llm) if is_model(trial.llm) else None
        Referee(instantiate(trial.app, "app"), trial.budget, listener, model, trial.seed).run(tool)
        return
    found: list[tuple[TrialDriver, list[Finding]]] = []
    try:
        _explore(trial, tool, resources, listener, found, agent)
    except DeviceLostError:
        raise
    except Exception as error:
        if isinstance(error, AppError) and error.screenshot:
            listener(Artifact(FAILURE_PICTURE, error.screenshot))
        # What a failed attempt found is real too, and its retry may not find it again.
        _triage(trial, resources, listener, found)
        raise
    _triage(trial, resources, listener, found)


def _explore(
    trial: Trial,
    tool: Any,
    resources: ActorResources,
    listener: Listener,
    found: list[tuple[TrialDriver, list[Finding]]],
    agent: Agent,
) -> None:
    """Run the tool on the app. What can be replayed is added to `found`, also if this raises."""
    is_outside = isinstance(tool, OutsideTool)
    source, spec = _source(trial, resources), spec_of(trial.app)
    with ExitStack() as stack:
        if is_outside:
            driver = stack.enter_context(resources.open_for_outside_tool(trial.app))
        else:
            driver = stack.enter_context(closing(resources.open(trial.app, trial.browser)))
        exploration = Exploration(
            driver,
            trial.budget,
            listener,
            seed=trial.seed,
            noise=trial.noise,
            clickability=source,
            inputs=spec.inputs if spec else None,
            planted=spec.planted if spec else None,
            bugs=spec.bugs if spec else None,
            main_coverage=getattr(spec, "main_coverage", None),
            sees_steps=not is_outside,
            screenshots=trial.screenshots,
            agent=agent,
        )
        if is_outside:
            own = (trial.tool.folder, trial.seed, trial.budget.seconds)
            tool = stack.enter_context(tool.attached(driver.harness(), *own))
        agent.wait_to_begin(lambda: listener(Heartbeat()))
        listener(Phase("exploring"))
        try:
            with exploration:
                if not (is_outside or agent.number):
                    exploration.open_first(getattr(driver, "first_addresses", ()))
                tool.run(exploration)
        finally:
            findings = list(exploration.board.findings.values())
            found += [(driver, findings)] if findings and not is_outside else []
            for event in _last_events(trial, driver, exploration.board):
                listener(event)


def _last_events(trial: Trial, driver: TrialDriver, board: Scoreboard) -> Iterator[Event]:
    tags = {"planted": " ".join(board.planted_fired()), "real_bugs": " ".join(board.bugs_found())}
    if board.sees_steps and not board.has_acted:
        why = "no step acted on a widget" if board.steps else "the tool took no step"
        tags[UNEXPLORED] = f"The app was not explored: {why}."
    yield from (Tagged(name, value) for name, value in {**tags, **driver.tags()}.items() if value)
    yield from driver.artifacts()
    files = FaultArtifacts(trial.app.name, driver.exporter(), has_scripts=board.sees_steps)
    for finding in board.findings.values():
        if not (board.sees_steps and trial.shrink_seconds):
            finding.reason = "shrink.seconds is 0" if board.sees_steps else _NO_SCRIPT
        yield from files.artifacts(finding)


def _triage(
    trial: Trial,
    resources: ActorResources,
    listener: Listener,
    found: Sequence[tuple[TrialDriver, list[Finding]]],
) -> None:
    for finder, findings in found if trial.shrink_seconds else ():
        listener(Phase("shrinking"))
        triage_findings(trial, findings, resources, listener, finder)


def _source(trial: Trial, resources: ActorResources) -> Source:
    if trial.clickability == "llm" and trial.llm:
        return ByModel(resources.language_model(trial.llm))
    if trial.clickability == "classifier":
        return ByClassifier(Weights.read(Path(trial.classifier or SHIPPED)))
    return RULES[trial.clickability]
