"""Runs a trial on a GUI app: explores it, and then replays the faults that were found."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from guisweep_workers.core import events
from guisweep_workers.core.errors import AppError, DeviceLostError
from guisweep_workers.core.events import Event, Phase, Tagged
from guisweep_workers.core.trial import Trial
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.entry.app_kinds import load_app
from guisweep_workers.entry.night import Night
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.entry.triaging import triage_findings
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.perception.asking import ByModel
from guisweep_workers.referee.perception.classifier import SHIPPED, ByClassifier, Weights
from guisweep_workers.referee.perception.sources import RULES, Source
from guisweep_workers.referee.scoreboard import Scoreboard
from guisweep_workers.runner.base import T, TrialRunner
from guisweep_workers.triage.artifacts import FaultArtifacts

RunTool = Callable[[Exploration], None]
_NO_SCRIPT = "the outside tool that found it leaves no script"


class GuiRunner(TrialRunner[T]):
    """A subclass says how the app is opened for its tool, and how the tool is attached to it."""

    _explored: tuple[Driver, Exploration] | None = None

    @abstractmethod
    def open(self, stack: ExitStack) -> Driver:
        """Open the app. `stack` closes it when the exploration ends."""

    @abstractmethod
    def attach(self, stack: ExitStack, driver: Driver) -> RunTool:
        """Set the tool up on the open app, and return the function that spends the budget."""

    def step_options(self, driver: Driver) -> dict[str, Any]:
        """Return the arguments that tell the `Exploration` how it learns of the tool's steps."""
        return {}

    def run(self) -> None:
        night = Night(self.trial, self.resources, self.listener)
        try:
            night.replay_flows()
            self.explore()
        except DeviceLostError:
            raise
        except Exception as error:
            if isinstance(error, AppError) and error.screenshot:
                self.listener(events.Artifact(events.FAILURE_PICTURE, error.screenshot))
            # The faults of a failed attempt are real, and the retry may not find them again.
            self._triage(night)
            raise
        self._triage(night)

    def explore(self) -> None:
        """Run the tool on a fresh app until the budget is spent."""
        trial, listener = self.trial, self.listener
        clickability = _clickability_source(trial, self.resources)
        with ExitStack() as stack:
            driver = self.open(stack)
            exploration = Exploration(
                driver,
                trial.budget,
                listener,
                seed=trial.seed,
                noise=trial.noise,
                clickability=clickability,
                screenshots=trial.screenshots,
                agent=self.agent,
                **self.step_options(driver),
                **load_app(trial.app).referee_options(),
            )
            run_tool = self.attach(stack, driver)
            self.agent.wait_to_begin(lambda: listener(events.Heartbeat()))
            listener(Phase("exploring"))
            self._explored = driver, exploration
            try:
                with exploration:
                    run_tool(exploration)
            finally:
                for event in _last_events(trial, driver, exploration.board):
                    listener(event)

    def _triage(self, night: Night) -> None:
        if not (self._explored and self._explored[1].board.sees_steps):
            return
        finder, exploration = self._explored
        trial, listener, board = self.trial, self.listener, exploration.board
        night.note_exploration(finder, board.writes)
        if not (trial.shrink_seconds and (board.findings or night.has_work)):
            return
        listener(Phase("shrinking"))
        scores, tags, findings = board.metrics(), _bug_tags(board), list(board.findings.values())
        triage_findings(trial, findings, self.resources, listener, finder, night)
        if board.metrics() != scores:  # A fault that was set aside does not score.
            metrics = dict.fromkeys(scores, 0.0) | board.metrics()
            metrics["seconds"] = exploration.last_seconds
            listener(events.Sampled(board.steps, metrics))
            for name, value in _bug_tags(board).items() - tags.items():
                listener(Tagged(name, value))


def _last_events(trial: Trial, driver: Driver, board: Scoreboard) -> Iterator[Event]:
    tags = _bug_tags(board)
    if board.sees_steps and not board.has_acted:
        why = "no step acted on a widget" if board.steps else "the tool took no step"
        tags[events.UNEXPLORED] = f"The app was not explored: {why}."
    yield from (Tagged(name, value) for name, value in {**tags, **driver.tags()}.items() if value)
    yield from driver.artifacts()
    files = FaultArtifacts(trial.app.name, driver.exporter(), has_scripts=board.sees_steps)
    for finding in board.findings.values():
        if finding.counts and not (board.sees_steps and trial.shrink_seconds):
            finding.reason = "shrink.seconds is 0" if board.sees_steps else _NO_SCRIPT
        yield from files.artifacts(finding)


def _bug_tags(board: Scoreboard) -> dict[str, str]:
    return {"planted": " ".join(board.planted_fired()), "real_bugs": " ".join(board.bugs_found())}


def _clickability_source(trial: Trial, resources: ActorResources) -> Source:
    if trial.clickability == "llm" and trial.llm:
        return ByModel(resources.language_model(trial.llm, trial.budget))
    if trial.clickability == "classifier":
        return ByClassifier(Weights.read(Path(trial.classifier or SHIPPED)))
    return RULES[trial.clickability]
