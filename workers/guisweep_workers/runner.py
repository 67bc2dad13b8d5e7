"""Runs one trial, as a plain function call."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from guisweep_workers.apps.spec import AppFile, AppSpec
from guisweep_workers.checks import kind_of, spec_of
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.drivers.web.chromium.browser import LentChromium
from guisweep_workers.drivers.web.driver import WebDriver
from guisweep_workers.drivers.web.stage import WebStage
from guisweep_workers.errors import GuisweepError, InputError
from guisweep_workers.events import Event, Listener, Phase, Tagged
from guisweep_workers.exploration import Exploration, Tool
from guisweep_workers.faults.dossier import Dossier, Exporter
from guisweep_workers.faults.export import WebTarget
from guisweep_workers.faults.export_android import AndroidTarget
from guisweep_workers.faults.rehearsal import Rehearsal
from guisweep_workers.faults.triage import Case, Verdict, open_case, triage
from guisweep_workers.llm.settings import is_model
from guisweep_workers.loading import instantiate
from guisweep_workers.perception.asking import ByModel
from guisweep_workers.perception.classifier import SHIPPED, ByClassifier, Weights
from guisweep_workers.perception.sources import RULES, Source
from guisweep_workers.planning.referee import Referee
from guisweep_workers.station import Station
from guisweep_workers.tools.outside import OutsideTool, Stage
from guisweep_workers.trial import Trial


def run_trial(trial: Trial, station: Station, listener: Listener) -> None:
    """Raises if the trial fails. What was measured until then has reached `listener`."""
    listener(Phase("starting"))
    made = instantiate(trial.tool, "tool")
    if prepare := getattr(made, "prepare", None):
        prepare()
    if kind_of(trial.app) == "planning":
        model = station.language_model(trial.llm) if is_model(trial.llm) else None
        Referee(instantiate(trial.app, "app"), trial.budget, listener, model, trial.seed).run(made)
        return
    is_outside = isinstance(made, OutsideTool)
    source = _source(trial, station)
    spec = spec_of(trial.app)
    with ExitStack() as stack:
        # Another program may change any setting of a browser, so it never gets the station's.
        lent = stack.enter_context(closing(LentChromium())) if is_outside else None
        driver = stack.enter_context(closing(station.open(trial.app, lent or trial.browser)))
        exporter = _exporter(spec, driver, trial.browser)
        dossier = Dossier(trial.app.name, exporter, has_scripts=not is_outside)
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
        tool: Tool = made
        if is_outside:
            staged = made.staged(
                _stage(driver), trial.tool.folder, trial.seed, trial.budget.seconds
            )
            tool = stack.enter_context(staged)
        listener(Phase("exploring"))
        try:
            with exploration:
                tool.run(exploration)
        finally:
            findings = exploration.board.findings.values()
            cases = [open_case(finding, _has_addresses(trial)) for finding in findings]
            tags = {**driver.tags(), "planted": " ".join(exploration.board.planted_fired())}
            events: list[Event] = [Tagged(name, value) for name, value in tags.items() if value]
            for event in events + [file for case in cases for file in dossier.artifacts(case)]:
                listener(event)
    if cases and trial.shrink_seconds and not is_outside:
        _shrink(trial, station, listener, dossier, cases, driver)


def _exporter(spec: AppFile | None, driver: Driver, browser: str) -> Exporter | None:
    if isinstance(driver, WebDriver) and isinstance(spec, AppSpec):
        return WebTarget(spec, driver.doorkeeper.steps, browser)
    if spec is None:
        return None
    from guisweep_workers.drivers.android.driver import AndroidDriver

    assert isinstance(driver, AndroidDriver)
    return AndroidTarget(driver.pilot, driver.login)


def _has_addresses(trial: Trial) -> bool:
    return kind_of(trial.app) != "android"


def _stage(driver: Driver) -> Stage:
    if isinstance(driver, WebDriver):
        return WebStage(driver)
    from guisweep_workers.drivers.android.driver import AndroidDriver
    from guisweep_workers.drivers.android.stage import AndroidStage

    if not isinstance(driver, AndroidDriver):
        raise InputError("an outside tool needs a web or an Android app.")
    return AndroidStage(driver)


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
            if learn_from := getattr(driver, "learn_from", None):
                learn_from(finder)
            rehearsal = Rehearsal(driver, _has_addresses(trial))
            for case in triage(cases, rehearsal, trial.shrink_seconds, known):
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
