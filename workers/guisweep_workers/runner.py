"""Runs one trial, as a plain function call."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from guisweep_workers.checks import web_spec
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.drivers.web.driver import WebDriver
from guisweep_workers.errors import GuisweepError
from guisweep_workers.events import Event, Listener, Phase, Tagged
from guisweep_workers.exploration import Exploration, Tool
from guisweep_workers.faults.dossier import Dossier
from guisweep_workers.faults.export import WebTarget
from guisweep_workers.faults.rehearsal import Rehearsal
from guisweep_workers.faults.triage import Case, Verdict, open_case, triage
from guisweep_workers.loading import instantiate
from guisweep_workers.perception.asking import ByModel
from guisweep_workers.perception.classifier import SHIPPED, ByClassifier, Weights
from guisweep_workers.perception.sources import RULES, Source
from guisweep_workers.station import Station
from guisweep_workers.trial import Trial


def run_trial(trial: Trial, station: Station, listener: Listener) -> None:
    """Raises if the trial fails. What was measured until then has reached `listener`."""
    listener(Phase("starting"))
    tool: Tool = instantiate(trial.tool, "tool")
    if prepare := getattr(tool, "prepare", None):
        prepare()
    source = _source(trial, station)
    spec = web_spec(trial.app)
    with closing(station.open(trial.app, trial.browser)) as driver:
        web = None
        if spec and isinstance(driver, WebDriver):
            web = WebTarget(spec, driver.doorkeeper.steps, trial.browser)
        dossier = Dossier(trial.app.name, web)
        exploration = Exploration(
            driver,
            trial.budget,
            listener,
            seed=trial.seed,
            noise=trial.noise,
            clickability=source,
            inputs=spec.inputs if spec else None,
            planted=spec.planted if spec else None,
        )
        listener(Phase("exploring"))
        try:
            with exploration:
                tool.run(exploration)
        finally:
            cases = [open_case(finding) for finding in exploration.board.findings.values()]
            tags = {**driver.tags(), "planted": " ".join(exploration.board.planted_fired())}
            events: list[Event] = [Tagged(name, value) for name, value in tags.items() if value]
            for event in events + [file for case in cases for file in dossier.artifacts(case)]:
                listener(event)
    if cases and trial.shrink_seconds:
        _shrink(trial, station, listener, dossier, cases, driver)


def _source(trial: Trial, station: Station) -> Source:
    if trial.clickability == "llm" and trial.llm:
        return ByModel(station.language_model(trial.llm))
    if trial.clickability == "classifier":
        return ByClassifier(Weights.read(Path(trial.classifier or SHIPPED)))
    return RULES[trial.clickability]


def _shrink(
    trial: Trial,
    station: Station,
    listener: Listener,
    dossier: Dossier,
    cases: Sequence[Case],
    finder: Driver,
) -> None:
    """Trouble here costs the verdicts, and not the trial's measurements."""
    listener(Phase("shrinking"))
    known = station.reproductions[repr((trial.app, trial.browser))]
    try:
        with closing(station.open(trial.app, trial.browser, measure=False)) as driver:
            if isinstance(driver, WebDriver) and isinstance(finder, WebDriver):
                driver.matcher.learn_from(finder.matcher)
            for case in triage(cases, Rehearsal(driver), trial.shrink_seconds, known):
                for artifact in dossier.artifacts(case):
                    listener(artifact)
    except GuisweepError as error:
        listener(Tagged("warning/replay", f"Faults could not be replayed: {error}"))
    else:
        if any(case.verdict is Verdict.UNCHECKED for case in cases):
            advice = (
                "Some faults were not replayed in time, and are unchecked. Raise shrink.seconds."
            )
            listener(Tagged("warning/replay", advice))
