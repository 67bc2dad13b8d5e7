"""The referee. A tool acts only through it."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from random import Random
from typing import Self

from guisweep_workers.core.events import Heartbeat, Listener, Tagged, tool_artifact, tool_metric
from guisweep_workers.core.model import (
    NOT_ON_A_WIDGET,
    RESET,
    RESTART,
    Action,
    Kind,
    Markup,
    Screen,
    Step,
    Widget,
)
from guisweep_workers.core.requests import Call, Reply, RequestAccess, SourceWord
from guisweep_workers.core.trial import SCREENSHOTS, Budget
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.drivers.harness import SeenStep, TakeSteps
from guisweep_workers.referee.agent import Agent
from guisweep_workers.referee.bare_requests import BareRequests
from guisweep_workers.referee.clock import Clock
from guisweep_workers.referee.inputs.filler import Filler
from guisweep_workers.referee.perception.perception import Perception
from guisweep_workers.referee.perception.sources import RULES, Source
from guisweep_workers.referee.sampler import Sampler
from guisweep_workers.referee.scoreboard import Scoreboard
from guisweep_workers.referee.states import screen_state
from guisweep_workers.scripts.recording import RecordedStep


class BudgetSpent(BaseException):
    """Raised by a step past the budget, to end the trial as finished.

    It is not an `Exception`, so that a tool's `except Exception` does not catch it.
    """


class _Addresses(tuple[str, ...]):
    """URLs that one agent has seen, which the other agents may then open."""

    __slots__ = ()


class Exploration:
    """Spends the budget, keeps the score and records the trace. The clock runs inside `with`.

    Args:
        seed: The random seed of the tool's choices, the noise and the drawn inputs.
        noise: The probability that a widget's clickability is reported wrongly.
        clickability: What judges which widgets are clickable, or the name of such a rule.
        inputs, planted, bugs, main_coverage: The keys of those names in the app's file.
        sees_steps: False for an outside tool on Android, which has no states and no reward.
        outside_steps: The source of an outside tool's steps, if they are seen.
        screenshots: How many of the first states get a screenshot.
        agent: The link to the trial's other agents, if it has any.
    """

    def __init__(
        self,
        driver: Driver,
        budget: Budget,
        listener: Listener = lambda event: None,
        *,
        seed: int = 0,
        noise: float = 0.0,
        clickability: str | Source = "listeners",
        inputs: Mapping[str, Sequence[str]] | None = None,
        planted: Mapping[str, str] | None = None,
        sees_steps: bool = True,
        outside_steps: TakeSteps | None = None,
        screenshots: int = SCREENSHOTS,
        bugs: Mapping[str, str] | None = None,
        main_coverage: str | None = None,
        agent: Agent | None = None,
    ) -> None:
        # Separate streams, so that a change of noise leaves the tool's own draws alone.
        self.rng = Random(f"tool {seed}")
        source = RULES[clickability] if isinstance(clickability, str) else clickability
        self._clock = Clock(budget.seconds, driver.now)
        self._perception = Perception(
            source, noise, Random(f"noise {seed}"), driver.markup, self._clock.has_time
        )
        self._filler = Filler(Random(f"inputs {seed}"), inputs)
        self._driver = driver
        self._budget = budget
        self._outside_steps = outside_steps
        self.board = Scoreboard(
            listener,
            self._screenshot,
            planted,
            sees_steps,
            0 if outside_steps else screenshots,  # Its tool has moved on when a state is counted.
            bugs,
            driver.operations,
            self._clock.limit,
        )
        self._agent = agent or Agent()
        self._sampler = Sampler(self.board, driver.meters, self._gauges, self._agent, self._clock)
        self._bare = BareRequests(driver, self.board)
        self._matched: set[str] = set()  # targets of recorded steps, which need not be widgets
        self._main_coverage = main_coverage
        self._covered: dict[bool, int] = {}  # of the main measure, and of all
        self._is_seeded = False
        self.last_seconds = 0.0  # the time of the last sample
        self._truth = self._observe()
        self._screen: Screen | None = None

    def __enter__(self) -> Self:
        self.board.begin(self._truth, self._driver.faults())
        self._sampler.sample()
        self._clock.start()
        self._sampler.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        try:
            self._count_outside_steps(is_last=True)
            if kind in (None, BudgetSpent):
                self._agent.wait_to_end(lambda: self.board.emit(Heartbeat()))
        finally:
            self._sampler.stop()
        if self.board.sees_steps:
            self.board.emit(self.board.graph())
            self.board.emit(self.board.unreached.artifact(self.board.urls.texts))
        if warning := self._perception.source.warning():
            self.warn("clickability", warning)
        return kind is BudgetSpent

    @property
    def screen(self) -> Screen:
        # Lazy, so that judging the first screen is on the clock like any other.
        if self._screen is None:
            self._screen = self._perception.perceive(self._truth)
        return self._screen

    @property
    def steps(self) -> int:
        return self.board.steps

    @property
    def rendered_steps(self) -> int:
        """The steps that were no bare requests."""
        return self.board.steps - self.board.bare_requests

    @property
    def seconds(self) -> float:
        return self._clock.seconds

    @property
    def agent(self) -> int:
        """This agent's number. The lead agent, or the only one, is 0."""
        return self._agent.number

    @property
    def is_timed(self) -> bool:
        """Whether the budget is in seconds, and not in steps alone."""
        return self._budget.seconds is not None

    @property
    def has_step_limit(self) -> bool:
        return self._budget.steps is not None

    @property
    def has_coverage(self) -> bool:
        return bool(self._driver.meters)

    @property
    def has_server_coverage(self) -> bool:
        """Whether the measure that tools are ranked by is the server's."""
        return self._sampler.is_main_in_server(self._main_coverage)

    @property
    def request_access(self) -> RequestAccess:
        return self._driver.request_access

    @property
    def has_budget(self) -> bool:
        has_steps = self._budget.steps is None or self.steps < self._budget.steps
        return has_steps and self._clock.has_time()

    def step(self, action: Action) -> Step:
        """Take an action. If its widget is absent, it costs a step and does nothing."""
        if not self.has_budget:
            raise BudgetSpent
        if action.kind is Kind.GOTO and action.target not in self.board.urls:
            raise ValueError(f"goto takes an address already seen, and '{action.target}' is not.")
        if action.kind is Kind.REQUEST:
            raise ValueError("step takes a user's actions. Use send for a bare request.")
        before = self._truth
        action = self.complete(action)
        performed = False
        if self._is_possible(action):
            performed = self._driver.perform(action)
            self._truth = self._observe()
        faults, requests = tuple(self._driver.faults()), tuple(self._driver.requests())
        step = self.board.record(
            before, action, performed, self._truth, faults, self.seconds, requests
        )
        self._screen = self._perception.perceive(self._truth)
        self._sampler.after_step(step.reward > 0, self.is_timed, requests)
        return replace(step, screen=self._screen)

    def send(self, request: Action, page: str) -> Reply:
        """Send a bare request that belongs to the page at the URL `page`. It costs a step.

        The screen stays as it is, unless the request has ended the login or taken the app down.
        """
        if not self.has_budget:
            raise BudgetSpent
        reply = self._bare.send(request, page, self._look_again, lambda: self.seconds)
        self._sampler.after_step(bool(reply.new_faults), self.is_timed, reply.requests)
        return reply

    def is_offered(self, request: Action) -> bool:
        """Say whether a page offers a request, so that a user can send it. Costs no step."""
        return self._bare.is_offered(request)

    def browser_calls(self) -> list[Call]:
        """Return the requests that the app's pages have sent since the last call."""
        return self._bare.take_calls()

    def allow_goto(self, url: str) -> bool:
        """Let `goto` open a URL that an offered request has led to. False if none has."""
        return self._bare.allow_goto(url)

    def reset(self) -> Screen:
        """Go back to the start page, with the app's data and the login kept."""
        return self.step(RESET).screen

    def restart(self) -> Screen:
        """Start over with a fresh app."""
        return self.step(RESTART).screen

    def goto(self, url: str) -> Screen:
        """Open a URL that was seen before: a screen's `url`, or a widget's `link` or `href`."""
        return self.step(Action(Kind.GOTO, url)).screen

    def open_first(self, urls: Sequence[str]) -> None:
        """Open the driver's `first_addresses`, and go back to the start page."""
        for url in urls:
            self.board.urls.add(url)
            self.goto(url)
        if urls:
            self.reset()

    def watch(self) -> None:
        """Count the steps that an outside tool has taken, and the faults that it has caused."""
        self._count_outside_steps(is_last=False)
        self.board.watch(self._truth, self._driver.faults(), self.seconds)

    def complete(self, action: Action) -> Action:
        """Draw the input of an open action on this screen, without taking it. Costs no step."""
        widget = self._truth.find(action.target)
        if widget is None and action.kind in (Kind.PASTE, Kind.DROP):
            widget = Widget(action.target, "")  # the page as a whole
        return self._filler.complete(action, widget, self._truth) if widget else action

    def value_for(self, widget: Widget, *, odd: bool = False) -> str:
        """Draw a valid value for a field, or with `odd` an edge case. Costs no step."""
        return self._filler.value(widget, odd)

    def markup(self, widgets: Sequence[Widget]) -> list[Markup]:
        """Return the markup of widgets on this screen. Costs no step."""
        return self._driver.markup(widgets)

    def match(self, step: RecordedStep) -> tuple[Widget | None, Action]:
        """Turn a recorded step into an action on this screen, with its widget.

        Costs no step. Raises `UnmatchedError`. Tags the trial `seeded`, since a recording may open
        any address.
        """
        if not self._is_seeded:
            self._is_seeded = True
            self.board.emit(Tagged("seeded", "true"))
        action = self._driver.match(step)
        self._matched.add(action.target)
        if action.kind is Kind.GOTO:
            self.board.urls.add(action.target)
        return self._truth.find(action.target), action

    def new_coverage(self, *, main: bool = False) -> int:
        """Count the code units first hit since the last call, and tag the trial as guided.

        With `main`, only the measure that tools are ranked by is read and counted.
        """
        if not self._covered:
            self.board.emit(Tagged("coverage_feedback", "true"))
        before, sampler = self._covered.get(main, 0), self._sampler
        self._covered[main] = (
            sampler.main_covered(self._main_coverage) if main else sampler.covered()
        )
        return self._covered[main] - before

    def new_code(self) -> dict[str, dict[str, int]]:
        """Like `new_coverage`, but slower: name the units and their weights, by measure."""
        self.new_coverage()
        return self._sampler.newly_hit()

    def source_words(self) -> list[SourceWord]:
        """Return the parameters that the server's source reads near code that has not run."""
        self.board.emit(Tagged("coverage_feedback", "true"))
        return self._sampler.source_words()

    def exchange(self, *messages: object) -> list[object]:
        """Send messages to the trial's other agents, and return theirs. Costs no step.

        Afterwards, `goto` also accepts the URLs that those agents have seen.
        """
        urls = self.board.urls
        fresh = _Addresses(urls.take_unshared())
        reply = self._agent.exchange([fresh, *messages] if fresh else messages)
        if reply.has_ended:
            raise BudgetSpent
        for url in chain(*(m for m in reply.messages if isinstance(m, _Addresses))):
            urls.add(url, is_shared=True)
        return [message for message in reply.messages if not isinstance(message, _Addresses)]

    def log(self, name: str, value: float) -> None:
        """Record a value of the metric `train/NAME`."""
        self.board.emit(tool_metric(name, value, self.steps))

    def save(self, name: str, data: bytes | str) -> None:
        """Store a file with the trial, as `tool/NAME`."""
        self.board.emit(tool_artifact(name, data))

    def warn(self, topic: str, message: str) -> None:
        """Put a warning about this trial's result in the sweep's summary."""
        self.board.emit(Tagged(f"warning/{topic}", message))

    def _count_outside_steps(self, *, is_last: bool) -> None:
        seconds = self.seconds
        for step in self._outside_steps(is_last) if self._outside_steps else ():
            if step.action and self.steps == self._budget.steps:
                self._outside_steps = None  # The tool has gone on until it could be stopped.
                return
            self._count_outside_step(step, seconds)

    def _count_outside_step(self, step: SeenStep, seconds: float) -> None:
        def with_state(screen: Screen) -> Screen:
            """A page that was not read stays in the last known state."""
            is_known = screen.widgets is self._truth.widgets or not screen.widgets
            return replace(screen, state=self._truth.state if is_known else screen_state(screen))

        before, self._truth = with_state(step.before), with_state(step.after)
        if step.action:
            outcome = self._truth, step.faults, seconds, step.requests
            self.board.record(before, step.action, True, *outcome)
        else:
            self.board.watch(self._truth, step.faults, seconds)

    def _screenshot(self) -> bytes | None:
        """Take a screenshot off the clock. Otherwise each new state would cost the tool time."""
        # An outside tool keeps running, so its clock does too.
        is_inside = self.board.sees_steps and not self._outside_steps
        with self._clock.paused() if is_inside else nullcontext():
            return self._driver.screenshot()

    def _gauges(self) -> dict[str, float]:
        self.last_seconds = min(self.seconds, self._clock.limit)
        return {"seconds": self.last_seconds} | self._perception.metrics()

    def _observe(self) -> Screen:
        screen = self._observed = self._driver.observe()
        return replace(screen, state=screen_state(screen))

    def _look_again(self) -> Screen:
        if self._driver.observe() is not self._observed:
            self._truth, self._screen = self._observe(), None
            self.board.urls.add(self._truth.url)
        return self._truth

    def _is_possible(self, action: Action) -> bool:
        if action.kind in NOT_ON_A_WIDGET or action.target in self._matched:
            return True
        return action.opened() in self._truth.actions or self._truth.find(action.target) is not None
