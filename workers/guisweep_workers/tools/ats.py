"""Our ATS, which shares its Beta distributions and Q values between states."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import PositiveFloat, PositiveInt

from guisweep_workers.core.model import RESET, Kind
from guisweep_workers.core.recent import trim
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.app_model.choices import Choice
from guisweep_workers.tools.app_model.keys import ActionKeys
from guisweep_workers.tools.app_model.model import PRIORS, AppModel, Stage
from guisweep_workers.tools.app_model.model_file import StoredModel
from guisweep_workers.tools.app_model.running_mean import RunningMean
from guisweep_workers.tools.ats_paper import BaseAts
from guisweep_workers.tools.requests.explorer import request_explorer
from guisweep_workers.tools.settings import checked_file
from guisweep_workers.tools.tabular import best_index

_MIN_BETA_PARAMETER = 0.01
_MAX_STATES = 10_000
_MAX_SUCCESSORS = 6  # of the actions that an action reveals, those that its Q depends on


class Ats(BaseAts):
    """Applies the choice rule of `PaperAts` to an `AppModel`, and divides by each action's cost."""

    REVISION: ClassVar[int] = 2

    episode_steps: PositiveInt = 1000  # long, because `reset` is also one of its choices
    crash_pays: Literal["always", "once"] = "once"
    otherwise: Literal["random", "sampled"] = "sampled"
    prior_tries: PositiveFloat = 4.0  # how many tries the prior of a Beta distribution counts for
    novelty: Literal["states", "widgets"] = "widgets"  # what a step must show first to be rewarded
    addresses: bool = True  # links seen on other screens are choices too
    forms: bool = True  # it corrects the input of refused forms, and varies that of accepted ones
    requests: bool = True  # it also opens links and sends forms by bare requests
    model: Annotated[Path | None, checked_file(StoredModel.read)] = None  # to start from

    def run(self, exploration: Exploration) -> None:
        requests = request_explorer(exploration, requests=self.requests)
        model = AppModel(exploration, addresses=self.addresses, forms=self.forms, requests=requests)
        if self.model:
            StoredModel.read(self.model).restore(model)
        agent = _Agent(self, model, exploration)
        try:
            while exploration.has_budget:
                earned = sum(agent.take(agent.choose()) for _ in range(self.episode_steps))
                exploration.log("episode_reward", earned)
                agent.take(model.choice_for(RESET))
        finally:
            exploration.save("model.json", StoredModel.from_model(model).dump())


class _Agent:
    """Keeps a chain of Beta distributions for each action: one for each key, and one per state.

    The sample of each distribution is the prior of the next, more specific one.
    """

    def __init__(self, settings: Ats, model: AppModel, exploration: Exploration) -> None:
        self._settings, self._model, self._rng = settings, model, exploration.rng
        self._state_rewards: defaultdict[tuple[str, str], RunningMean] = defaultdict(RunningMean)
        self._next_states: dict[tuple[str, str], str] = {}  # by state and name, as above
        self._revealed_values: dict[str, float] = {}  # by name
        self._state_values: dict[str, float] = {}  # each as of when the state was last left
        self._values_here: dict[str, float] = {}  # by name, as of the last choice
        self._draws: dict[tuple[Stage, str], tuple[float, float]] = {}  # of the last choice

    def choose(self) -> Choice:
        if action := self._model.send_requests().next_action:
            return self._model.choice_for(action)
        settings, choices = self._settings, self._model.choices()
        # One draw for each distribution, or a large group would win by its number of draws.
        self._draws, self._values_here = {}, {}
        samples, merits, chances = [], [], []
        for choice in choices:
            mean, sample, future = self._estimate(choice)
            cost = self._model.costs.estimate(choice)
            samples.append(settings.merit(sample + future, sample) / cost)
            merits.append(settings.merit(mean + future, mean) / cost)
            chances.append(mean if settings.greedy_chance == "mean" else sample)
        sampled = best_index(samples, self._rng)
        return choices[settings.decide(sampled, merits, chances[sampled], self._rng)]

    def take(self, choice: Choice) -> float:
        """Take a choice, learn from it, and return its reward."""
        state, name = self._model.screen.state, choice.keys.name
        step, stage, novelty, *_ = self._model.take(choice)
        reward = novelty if self._settings.novelty == "widgets" else float(step.new_state)
        if self._settings.earns_crash_reward(step):
            reward = 1.0  # A Beta distribution needs rewards from 0 to 1.
        self._model.learn(choice, stage, reward)
        self._values_here.pop(name, None)
        self._state_values[state] = max(self._values_here.values(), default=0.0)
        self._next_states[state, name] = step.screen.state
        if stage is not Stage.UNTRIED:
            self._state_rewards[state, name].add(reward)
        tables: tuple[dict[Any, Any], ...] = (
            self._state_values,
            self._next_states,
            self._state_rewards,
        )
        for table in tables:
            trim(table, _MAX_STATES)
        return reward

    def _estimate(self, choice: Choice) -> tuple[float, float, float]:
        """Return the mean and a sample of a choice's reward, and its discounted future value."""
        settings, state, name = self._settings, self._model.screen.state, choice.keys.name
        mean, sample = self._draw(choice.keys)
        if rewards := self._state_rewards.get((state, name)):
            mean, sample = self._refine(rewards, mean, sample)
        future = self._back_up(name)
        if (next_state := self._next_states.get((state, name), state)) != state:
            future = max(future, settings.discount * self._state_values.get(next_state, 0.0))
        # A choice that every state has adds nothing to this state's value.
        if not (settings.addresses and choice.url) and choice.kind is not Kind.RESET:
            self._values_here[name] = settings.learned_value(mean + future, mean)
        return mean, sample, future

    def _draw(self, keys: ActionKeys) -> tuple[float, float]:
        stage = self._model.stage(keys.name)
        mean = sample = PRIORS[stage]
        for key in ("", *keys):
            if (stage, key) not in self._draws:
                rewards = self._model.rewards.get((stage, key))
                if rewards is None and key == keys.name:
                    break
                mean, sample = self._refine(rewards or RunningMean(), mean, sample)
                # All choices share the key "", so its sample would only add noise.
                self._draws[stage, key] = mean, sample if key else mean
            mean, sample = self._draws[stage, key]
        decay = self._model.decay(keys.name, stage)
        return decay * mean, decay * sample

    def _refine(self, rewards: RunningMean, mean: float, sample: float) -> tuple[float, float]:
        """Return a distribution's mean and a sample, given those of the more general one."""
        prior_tries = self._settings.prior_tries
        alpha = prior_tries * sample + rewards.total
        beta = max(prior_tries + rewards.count - alpha, _MIN_BETA_PARAMETER)
        sample = self._rng.betavariate(max(alpha, _MIN_BETA_PARAMETER), beta)
        return rewards.mean(mean, prior_tries), sample

    def _back_up(self, name: str) -> float:
        """Move an action's future value towards that of what it reveals, without taking it."""
        settings, values = self._settings, self._revealed_values
        if not (revealed := self._model.revealed_by(name)):
            values.pop(name, None)
            return 0.0
        means = {n: self._draw(self._model.known[n])[0] for n in revealed[:_MAX_SUCCESSORS]}
        best = max(settings.learned_value(a + values.get(n, 0), a) for n, a in means.items())
        value = values.get(name, target := settings.discount * best)
        values[name] = value + settings.learning_rate * (target - value)
        return values[name]
