"""Runs one trial, as a plain function call."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from guisweep_workers.core.errors import GuisweepError
from guisweep_workers.core.events import Event, Listener, Phase, Tagged
from guisweep_workers.core.findings import Finding, Verdict
from guisweep_workers.core.loading import instantiate
from guisweep_workers.core.trial import Trial, is_model
from guisweep_workers.drivers.driver import TrialDriver
from guisweep_workers.entry.checks import kind_of, spec_of
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.perception.asking import ByModel
from guisweep_workers.referee.perception.classifier import SHIPPED, ByClassifier, Weights
from guisweep_workers.referee.perception.sources import RULES, Source
from guisweep_workers.tools.outside import OutsideTool
from guisweep_workers.triage.artifacts import FaultArtifacts
from guisweep_workers.triage.replayer import FaultReplayer
from guisweep_workers.triage.verdicts import triage

_UNCHECKED = "Some faults were not replayed in time, and are unchecked. Raise shrink.seconds."


def run_trial(trial: Trial, resources: ActorResources, listener: Listener) -> None:
    """Run one trial, sending its events to `listener`. Raises if the trial fails."""
    listener(Phase("starting"))
    tool = instantiate(trial.tool, "tool")
    if prepare := getattr(tool, "prepare", None):
        prepare()
    if kind_of(trial.app) == "planning":
        from guisweep_workers.planning.referee import Referee

        model = resources.language_model(trial.llm) if is_model(trial.llm) else None
        Referee(instantiate(trial.app, "app"), trial.budget, listener, model, trial.seed).run(tool)
        return
    is_outside = isinstance(tool, OutsideTool)
    source, spec = _source(trial, resources), spec_of(trial.app)
    with ExitStack() as stack:
        if is_outside:
            driver = stack.enter_context(resources.open_for_outside_tool(trial.app))
        else:
            driver = stack.enter_context(closing(resources.open(trial.app, trial.browser)))
        files = FaultArtifacts(trial.app.name, driver.exporter(), has_scripts=not is_outside)
        exploration = Exploration(
            driver,
            trial.budget,
            listener,
            seed=trial.seed,
            noise=trial.noise,
            clickability=source,
            inputs=spec.inputs if spec else None,
            planted=spec.planted if spec else None,
            sees_steps=not is_outside,
            screenshots=trial.screenshots,
        )
        if is_outside:
            own = (trial.tool.folder, trial.seed, trial.budget.seconds)
            tool = stack.enter_context(tool.attached(driver.harness(), *own))
        listener(Phase("exploring"))
        try:
            with exploration:
                tool.run(exploration)
        finally:
            findings = list(exploration.board.findings.values())
            tags = {**driver.tags(), "planted": " ".join(exploration.board.planted_fired())}
            events: list[Event] = [Tagged(name, value) for name, value in tags.items() if value]
            for event in events + [file for own in findings for file in files.artifacts(own)]:
                listener(event)
    if findings and trial.shrink_seconds and not is_outside:
        _shrink(trial, resources, listener, files, findings, driver)


def _source(trial: Trial, resources: ActorResources) -> Source:
    if trial.clickability == "llm" and trial.llm:
        return ByModel(resources.language_model(trial.llm))
    if trial.clickability == "classifier":
        return ByClassifier(Weights.read(Path(trial.classifier or SHIPPED)))
    return RULES[trial.clickability]


def _shrink(
    trial: Trial,
    resources: ActorResources,
    listener: Listener,
    files: FaultArtifacts,
    findings: Sequence[Finding],
    finder: TrialDriver,
) -> None:
    """Replay and shrink the findings. A failure costs their verdicts, and not the trial."""
    listener(Phase("shrinking"))
    known = resources.reproductions[repr((trial.app, trial.browser))]
    try:
        with closing(resources.open(trial.app, trial.browser, measure=False)) as driver:
            driver.learn_from(finder)
            replayer = FaultReplayer(driver, driver.has_addresses)
            for finding in triage(findings, replayer, trial.shrink_seconds, known):
                for artifact in files.artifacts(finding):
                    listener(artifact)
    except GuisweepError as error:
        listener(Tagged("warning/replay", f"Faults could not be replayed: {error}"))
    else:
        if any(finding.verdict is Verdict.UNCHECKED for finding in findings):
            listener(Tagged("warning/replay", _UNCHECKED))
