"""Takes a tool's steps, and records what each kind of action has earned, cost and revealed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple

from guisweep_workers.core.model import RESET, RESTART, Action, Kind, Step
from guisweep_workers.core.recent import Recent, trim
from guisweep_workers.referee.effects import has_effect
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.app_model.bursts import Burst, BurstSender
from guisweep_workers.tools.app_model.choices import Choice, sample_unclickable, screen_choices
from guisweep_workers.tools.app_model.costs import DEFAULT_SECONDS, StepCosts
from guisweep_workers.tools.app_model.keys import LINK, ActionKeys, action_keys, link_keys
from guisweep_workers.tools.app_model.links import MAX_LINKS, Links
from guisweep_workers.tools.app_model.reward import StepNovelty, has_written
from guisweep_workers.tools.app_model.running_mean import RunningMean
from guisweep_workers.tools.app_model.screen_reader import ScreenReader
from guisweep_workers.tools.forms.inputs import FormInputs

_UNOPENED_LINKS, _OPENED_LINKS = 16, 6  # from other screens, among one screen's choices
_RESET_SECONDS = 2.0
_PRIOR_COUNT = 2.0
_MAX_REFUSALS = 4  # after which a form counts as tried
_MIN_REWARD, _DECAY, _MAX_UNREWARDED = 0.05, 0.7, 40
_EFFECT_PRIOR = 0.9
_EFFECT_PRIORS: dict[str, float] = dict.fromkeys(
    (Kind.HOVER, Kind.KEY, Kind.ESCAPE, Kind.RIGHT_CLICK, Kind.ENTER), 0.6
)
_GAIN = 0.25  # A step with less reward has found only other data.
_MAX_KEYS = 6000  # in each table of statistics
_MAX_REVEALED = 24  # remembered for each action


class Stage(IntEnum):
    """How far an action has been tried. A first try predicts little about a second."""

    UNTRIED = 0
    REFUSED = 1  # its form got an error message, and has never been accepted
    TRIED_ELSEWHERE = 2  # only on other routes
    TRIED = 3


# The expected reward at each stage, before anything is learned.
PRIORS = {Stage.UNTRIED: 0.5, Stage.REFUSED: 0.3, Stage.TRIED_ELSEWHERE: 0.1, Stage.TRIED: 0.02}


class Outcome(NamedTuple):
    """The result of taking a choice."""

    step: Step
    stage: Stage  # of the action, before this try
    novelty: float  # from 0 to 1
    reward: float  # 1 for a new fault, and otherwise the novelty
    seconds: float
    has_written: bool
    has_effect: bool


class AppModel:
    """What one trial knows about its app. A tool that has one takes every step through `take`.

    Args:
        addresses: Links seen on other screens are choices too.
        forms: `FormInputs` fills in forms. Otherwise the referee draws their input.
        unclickable: The `count` of `sample_unclickable`. Those widgets are choices too.
        bit: Unclickable widgets get separate statistics.
        reader: Reinterprets each screen before the model sees it.
        data_weight: Scales the reward for new texts and routes.
        requests: Sends bare requests when the tool calls `send_requests`.
    """

    def __init__(
        self,
        exploration: Exploration,
        *,
        addresses: bool,
        forms: bool,
        unclickable: int = 0,
        bit: bool = True,
        reader: ScreenReader | None = None,
        data_weight: float = 1.0,
        requests: BurstSender | None = None,
    ) -> None:
        self._exploration, self._rng, self._reader = exploration, exploration.rng, reader
        self._addresses, self._unclickable, self._bit = addresses, unclickable, bit
        self.screen = reader.read(exploration.screen) if reader else exploration.screen
        self.here: dict[str, Choice] = {}  # the screen's choices, by name
        self.appeared: list[str] = []  # the names that the previous screen did not have
        self.known: dict[str, ActionKeys] = {}  # by name, without the links that `goto` opens
        self.offers: Counter[str] = Counter()  # by name: how many screens offered it
        self.route_tries: Counter[tuple[str, str]] = Counter()  # by `try_key`
        # The next five take any key of an action. Where they take "", it stands for all actions.
        self.tries: Counter[str] = Counter()
        self.rewards: defaultdict[tuple[Stage, str], RunningMean] = defaultdict(RunningMean)
        self.write_rates: defaultdict[str, RunningMean] = defaultdict(RunningMean)
        self.request_rates: defaultdict[str, RunningMean] = defaultdict(RunningMean)
        self.effect_rates: defaultdict[str, RunningMean] = defaultdict(RunningMean)
        self.last_write_step = 0
        self.costs, self.links = StepCosts(), Links(can_open=addresses)
        self.novelty = StepNovelty(self.screen, data_weight)
        self.forms = FormInputs(exploration) if forms else None
        self._requests = requests
        self._needs_rendering = Recent[str, bool](
            MAX_LINKS
        )  # by the name of a link that they opened
        self._revealed: dict[str, list[str]] = {}
        self._unrewarded: Counter[str] = Counter()  # by name: consecutive tries without a reward
        self._accepted: set[str] = set()
        self._refusals: Counter[str] = Counter()  # of the forms that were never accepted
        # The start page has been seen, and loading it is the slowest step of many apps.
        self.assume_tried(reset := self.choice_for(RESET).keys.name)
        if exploration.is_timed:
            self.costs.assume(reset, _RESET_SECONDS)
        self._read_screen()

    def choices(self) -> list[Choice]:
        """Return the screen's choices, and a sample of the links that other screens had."""
        links = []
        if self._addresses:
            links, opened = self.links.draw_unopened(_UNOPENED_LINKS, self._rng), self.links.opened
            drawn = self._rng.sample(opened, min(4 * _OPENED_LINKS, len(opened)))
            drawn.sort(key=lambda link: not self._revealed.get(link.keys.name))
            links += drawn[:_OPENED_LINKS]
        return [*self.here.values(), *(link for link in links if link.keys.name not in self.here)]

    def choice_for(self, action: Action) -> Choice:
        """Return a choice for any action on this screen, whether or not it is offered."""
        widget = None if action.kind is Kind.GOTO else self.screen.find(action.target)
        return Choice(action_keys(action.opened(), self.screen), widget, [action.opened()])

    def try_key(self, choice: Choice) -> tuple[str, str]:
        """Return a choice's name and this route, or "" if it does the same on every route."""
        return choice.keys.name, "" if choice.url or choice.kind is Kind.RESET else self.route

    def stage(self, name: str, route: str | None = None) -> Stage:
        """Return an action's stage on a route, by default the screen's."""
        if not self.tries[name]:
            return Stage.UNTRIED
        if 0 < self._refusals[name] < _MAX_REFUSALS:
            return Stage.REFUSED
        route = self.route if route is None else route
        is_tried = (name, route) in self.route_tries or (name, "") in self.route_tries
        return Stage.TRIED if is_tried else Stage.TRIED_ELSEWHERE

    def mean_reward(self, stage: Stage, keys: Iterable[str]) -> float:
        """Estimate a reward. The mean under each key is the prior for the next, narrower key."""
        mean = PRIORS[stage]
        for key in ("", *keys):
            if observed := self.rewards.get((stage, key)):
                mean = observed.mean(mean, _PRIOR_COUNT)
        return mean

    def effect_chance(self, keys: ActionKeys) -> float:
        """Estimate the chance that an action does anything, from its kind down to itself."""
        chance = _EFFECT_PRIORS.get(keys.kind, _EFFECT_PRIOR)
        for key in keys:
            if observed := self.effect_rates.get(key):
                chance = observed.mean(chance, 1 if key == keys.name else _PRIOR_COUNT)
        return chance

    def decay(self, name: str, stage: Stage) -> float:
        """Return a factor that falls with each unrewarded repeat. A mean forgets too slowly."""
        return _DECAY ** min(self._unrewarded[name], _MAX_UNREWARDED) if stage is Stage.TRIED else 1

    def expected_reward(self, keys: ActionKeys, route: str | None = None) -> float:
        stage = self.stage(keys.name, route)
        return self.mean_reward(stage, keys) * self.decay(keys.name, stage)

    def revealed_by(self, name: str) -> list[str]:
        """Return the hidden actions that this one revealed, if untried or leading to others."""
        if not (revealed := self._revealed.get(name)):
            return []
        revealed[:] = [n for n in revealed if not self.tries[n] or self._revealed.get(n)]
        return [other for other in revealed if other not in self.here]

    def take(self, choice: Choice, action: Action | None = None, *, vary: bool = True) -> Outcome:
        """Take `action`, or any of the choice's. Unless `vary` is true, a form gets valid input."""
        name, stage, before = choice.keys.name, self.stage(choice.keys.name), self.screen
        action, began = action or self._rng.choice(choice.actions), self._exploration.seconds
        if self.forms and action.kind is Kind.SUBMIT and action == action.opened():
            step, is_accepted = self.forms.send(name, action, before, self._perform, vary=vary)
        else:
            step = self._perform(action)
            is_accepted = not any(widget.complaint for widget in step.screen.widgets)
        is_timed = self._exploration.is_timed
        seconds = self._exploration.seconds - began if is_timed else DEFAULT_SECONDS
        novelty = self.novelty.score(step)
        if step.action.kind is Kind.SUBMIT and step.performed and name not in self._accepted:
            novelty = max(novelty, self.novelty.form_score(step, is_accepted, self._refusals[name]))
            self._refusals[name] = 0 if is_accepted else self._refusals[name] + 1
            self._accepted.update([name] * is_accepted)
        if self.forms and novelty:
            self.forms.seen_values.read(step.screen)
        wrote = has_written(step, before, is_accepted=is_accepted)
        reward = 1.0 if step.new_faults else novelty
        outcome = Outcome(step, stage, novelty, reward, seconds, wrote, has_effect(before, step))
        self._forget()
        self._record(choice, outcome)
        self._read_screen()
        self._record_revealed(name)
        if self._requests:
            gain = reward >= _GAIN
            self._requests.observe(before, step, seconds, is_accepted=wrote, has_gained=gain)
        return outcome

    def send_requests(self) -> Burst:
        """Let bare requests have their turn. The tool must then take the burst's `next_action`.

        A page that they found new becomes a link to open. One that they did not counts as tried.
        """
        burst = self._requests.run() if self._requests else Burst()
        reachable = filter(self._exploration.allow_goto, burst.new_pages)
        burst.new_pages = list(reachable) if self.links.can_open else []
        for keys in (self.links.remember(url).keys for url in burst.new_pages):
            self._needs_rendering[keys.name] = True
        for keys in map(link_keys, burst.known_pages):
            self._needs_rendering[keys.name] = self._needs_rendering.get(keys.name, False)
            if self.links.knows(keys):
                self._skip_if_known(keys)
        return burst

    def learn(
        self, choice: Choice, stage: Stage, reward: float, similar: Iterable[str] = ()
    ) -> None:
        """Record the tool's reward for a try, under the choice's keys and the `similar` keys."""
        name = choice.keys.name
        self._unrewarded[name] = self._unrewarded[name] + 1 if reward < _MIN_REWARD else 0
        for key in ("", *choice.keys, *similar):
            self.rewards[stage, key].add(reward)

    def assume_tried(self, name: str, route: str = "") -> None:
        self.tries[name] = max(self.tries[name], 1)
        self.route_tries[name, route] = max(self.route_tries[name, route], 1)

    def forget_tries(self, name: str, route: str) -> None:
        self.tries[name] -= self.route_tries.pop((name, route), 0)

    def _perform(self, action: Action) -> Step:
        step = self._exploration.step(action)
        step = self._reader.read_step(step, self.screen) if self._reader else step
        self.screen = step.screen
        return step

    def _record(self, choice: Choice, outcome: Outcome) -> None:
        self.tries.update(choice.keys)
        self.route_tries[self.try_key(choice)] += 1
        self.costs.record(choice, outcome.seconds)
        for key in ("", *choice.keys):
            self.write_rates[key].add(outcome.has_written)
            self.request_rates[key].add(bool(outcome.step.requests))
            self.effect_rates[key].add(outcome.has_effect)
        if outcome.has_written:
            self.last_write_step = self._exploration.rendered_steps
        if choice.url:
            self.links.record(choice, outcome.step)
        elif outcome.step.action == RESTART:
            self.links.not_found.clear()

    def _forget(self) -> None:
        """Drop the statistics of the rarest keys. Those of more general keys then stand in."""
        means = self.rewards, self.write_rates, self.request_rates, self.effect_rates
        tables: tuple[dict[Any, RunningMean], ...] = (*means, self.costs.log_seconds)
        for table in tables:
            trim(table, _MAX_KEYS, lambda mean: mean.count)
        for counts in (self.offers, self._unrewarded, self.links.not_found):
            trim(counts, 2 * _MAX_KEYS, float)
        trim(self._revealed, _MAX_KEYS, len)

    def _read_screen(self) -> None:
        screen, before = self.screen, self.here
        self.route: str = url_route(screen.url)[0]
        extra = sample_unclickable(screen, self._unclickable, self._rng)
        self.here = screen_choices(screen, extra, self._bit)
        self.appeared = [name for name in self.here if name not in before]
        self.offers.update(self.here.keys())
        for choice in (self.here[name] for name in self.appeared):
            if not (self._addresses and choice.url):
                self.known[choice.keys.name] = choice.keys
            if choice.keys.kind == LINK:
                self.links.remember(choice.url, choice.widget)
                self._skip_if_known(choice.keys)
        self.assume_tried(self.links.visit(screen.url).name)

    def _skip_if_known(self, link: ActionKeys) -> None:
        if not self._needs_rendering.get(link.name, True):
            self.links.mark_opened(link)
            self.assume_tried(link.name)

    def _record_revealed(self, name: str) -> None:
        revealed = [
            choice.keys.name
            for choice in (self.here[other] for other in self.appeared)
            if not (self._addresses and choice.url)  # A `goto` reaches it more quickly.
            and not (choice.widget and choice.widget.input and choice.widget.form)
            and (not choice.widget or choice.widget.clickable)
        ]
        self._rng.shuffle(revealed)
        revealed.sort(key=lambda n: (bool(self.tries[n]), self.here[n].kind != Kind.SUBMIT))
        self._revealed[name] = revealed[:_MAX_REVEALED]
