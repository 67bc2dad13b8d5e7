"""Takes scout's steps through the app model, and updates the frontier after each."""

from collections import Counter, defaultdict

from guisweep_workers.core.model import RESTART, Action, Kind, Screen, Step
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.app_model.keys import is_sorting
from guisweep_workers.tools.app_model.model import AppModel, Outcome, Stage
from guisweep_workers.tools.app_model.running_mean import RunningMean
from guisweep_workers.tools.app_model.screen_reader import ScreenReader
from guisweep_workers.tools.forms.error_messages import is_error
from guisweep_workers.tools.requests.explorer import request_explorer
from guisweep_workers.tools.scout.frontier import Appearance, Batch, Candidate, Frontier
from guisweep_workers.tools.scout.settings import ScoutSettings

_MAX_TRIED_ON = 60
_DATA_WEIGHT = 0.2
_OVERHEAD_SECONDS = 0.08


class History:
    """Learns from each step, whether it is a try or only on the path to one."""

    def __init__(self, settings: ScoutSettings, exploration: Exploration) -> None:
        self.settings, self.exploration = settings, exploration
        self.model = AppModel(
            exploration,
            addresses=settings.addresses,
            forms=settings.forms,
            reader=ScreenReader(dialogs=settings.forms),
            data_weight=_DATA_WEIGHT,
            requests=request_explorer(
                exploration, requests=settings.requests, mutate_requests=settings.mutate_requests
            ),
        )
        self.frontier = Frontier(self.model)
        self.loaded_at = 0  # the step of the last page load
        self.destinations: defaultdict[str, set[str]] = defaultdict(set)  # routes, by control name
        self.route_steps: Counter[str] = Counter()
        self.section_steps: Counter[str] = Counter()  # by a route's first segment
        self.sortings = 0  # the steps that opened a list in another order
        self.code = self.faults = 0  # new so far; code is counted only if coverage is read
        self._last_write: Candidate | None = None
        self._visited_at: dict[str, int] = {}  # by route
        self._gains = RunningMean()
        self._reads_code = settings.coverage or settings.samples
        if self._reads_code:
            exploration.new_coverage(main=True)
        if self.model.forms:
            self.model.forms.seen_values.read(exploration.screen)
        self._read(None, None)

    def cost(self, candidate: Candidate) -> float:
        if not (self.exploration.is_timed and self.settings.learning):
            return 1.0
        choice = self.frontier.choice_for(candidate)
        return self.model.costs.estimate(choice, _OVERHEAD_SECONDS, by_route=True)

    def take(self, candidate: Candidate | None, action: Action, *, is_try: bool = False) -> Step:
        model, before, url = self.model, self.model.screen, candidate.url if candidate else ""
        similar = candidate.similarity_keys.values() if candidate else ()
        choice = self.frontier.choice_for(candidate) if candidate else model.choice_for(action)
        outcome = model.take(choice, action, vary=is_try)
        step, stage, reward = outcome.step, outcome.stage, self._reward(outcome)
        if candidate and action.kind is Kind.GOTO and self._has_missed(candidate, outcome, before):
            candidate.needs_context = True
            model.forget_tries(*candidate.key)
        elif candidate:
            self._record_try(candidate, step, {before.url, before.state, step.action.target, url})
            model.tries.update(similar)
            if self.settings.learning and (is_try or stage is Stage.UNTRIED):
                model.learn(choice, stage, reward, similar)
                if stage is Stage.UNTRIED:
                    candidate.batch.rewards.add(reward)
        self.sortings += is_sorting(url)
        if candidate and outcome.has_written:
            self._last_write, candidate.write_episode = candidate, self.frontier.episode
        if action == RESTART:
            self.frontier.episode, self._last_write = self.frontier.episode + 1, None
        self._read(candidate, outcome)
        return step

    def _reward(self, outcome: Outcome) -> float:
        code = self.exploration.new_coverage(main=True) if self._reads_code else 0
        self.code, self.faults = self.code + code, self.faults + len(outcome.step.new_faults)
        if not self.settings.coverage:
            return outcome.reward
        self._gains.add(code)
        return (outcome.reward + code / (code + self._gains.mean(1, 1))) / 2

    def _has_missed(self, link: Candidate, outcome: Outcome, before: Screen) -> bool:
        """Return whether a first `goto` failed or was redirected, as a checkout out of order is."""
        route, is_first = self.model.route, outcome.stage is Stage.UNTRIED
        is_elsewhere = route != link.route and outcome.step.screen.url != before.url
        is_redirected = is_elsewhere and route in self._visited_at and bool(link.revealed_by)
        return is_first and not link.needs_context and (is_redirected or not outcome.step.performed)

    def _record_try(self, candidate: Candidate, step: Step, context: set[str]) -> None:
        candidate.tried_at = self.exploration.rendered_steps
        if len(candidate.tried_on) > _MAX_TRIED_ON:
            candidate.tried_on.clear()
        candidate.tried_on |= context
        if step.action.kind is Kind.SUBMIT:
            message = " ".join(widget.text for widget in step.screen.widgets if is_error(widget))
            is_repeated = bool(message) and message == candidate.error_message
            candidate.error_message = message
            candidate.repeated_errors = candidate.repeated_errors + 1 if is_repeated else 0

    def _read(self, taken: Candidate | None, outcome: Outcome | None) -> None:
        model, steps, route = self.model, self.exploration.rendered_steps, self.model.route
        requests = outcome.step.requests if outcome else ()
        methods = {request.method for request in requests if request.url == model.screen.url}
        self.frontier.read(taken, is_post_response=methods == {"POST"})
        # If a page was last visited before the last write, that write caused what is new on it.
        is_reloaded = bool(taken and taken.goto and taken.tries > 1)
        is_changed = is_reloaded and self._visited_at.get(route, steps) < model.last_write_step
        is_caused = is_changed or (outcome and outcome.has_written)
        new, appearance = self.frontier.new, self.frontier.appearance
        self.loaded_at = steps if appearance is Appearance.PAGE else self.loaded_at
        depth = taken.batch.depth + 1 if taken and appearance is not Appearance.PAGE else 0
        batch = Batch(steps, len(new), appearance, depth)
        for candidate in new:
            candidate.batch = batch
            candidate.cause = self._last_write if is_caused else None
        self._visited_at[route] = steps
        self.route_steps[route] += 1
        self.section_steps[route.partition("/")[0]] += 1
        if taken and not taken.goto and route != taken.route:
            self.destinations[taken.name].add(route)
