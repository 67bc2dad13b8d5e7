"""Takes scout's steps, and learns from each, whether it is a try or only on the way to one."""

from dataclasses import replace

from guisweep_compat.scout.action_classes import LINK, classify_link
from guisweep_compat.scout.bandit import CostModel
from guisweep_compat.scout.candidate import Candidate
from guisweep_compat.scout.candidate_pool import CandidatePool
from guisweep_compat.scout.chooser import Chooser
from guisweep_compat.scout.navigation import Edge
from guisweep_compat.scout.novelty import Novelty
from guisweep_compat.scout.settings import ScoutSettings
from guisweep_compat.scout.try_history import FIRST
from guisweep_workers.core.model import RESET, Action, Kind, Screen, Step, Widget
from guisweep_workers.core.words import stems
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.states import new_texts, route_of
from guisweep_workers.tools.forms.controls import controls_of, safe
from guisweep_workers.tools.forms.filler import FormFiller
from guisweep_workers.tools.forms.seen_values import SeenValues
from guisweep_workers.tools.scout.strokes import Strokes

MAX_OPTIONS = 6  # of a select with no form, that each get a try


class StepExecutor:
    """Takes scout's steps, and updates all that scout knows from each."""

    def __init__(self, settings: ScoutSettings, exploration: Exploration) -> None:
        self._settings, self._exploration, self._rng = settings, exploration, exploration.rng
        self._costs = CostModel(in_seconds=exploration.is_timed and settings.learning)
        self._novelty = Novelty(exploration, settings.coverage)
        self._shown = SeenValues(self._rng)
        self._queries: dict[str, FormFiller] = {}  # by sort
        self.candidates = CandidatePool(settings.sharing, settings.sequences)
        self.chooser = Chooser(self.candidates, self._costs, self._rng)
        self.strokes = Strokes(self._rng)
        self.onward: dict[str, Candidate] = {}  # by route, the button that first led to a new one
        self.last_edge = Edge(RESET, self.screen.state, 2 * self._costs.of_loading())
        self.steps_in_page = 0
        if not settings.addresses:
            self.chooser.navigation.give_up_addresses()
        self._look(Step(RESET, self.screen))
        self.candidates.read(self.screen)
        self.chooser.navigation.record(self.screen, self.last_edge)

    @property
    def screen(self) -> Screen:
        return self._exploration.screen

    def take(self, action: Action, tried: Candidate | None = None) -> Step:
        """Take a step and learn from it. `tried` is the candidate whose try it is, if any."""
        before, candidate = self.screen, tried or self._candidate_of(action)
        occasion = self.candidates.history.freshness(candidate, None, {})[1] if candidate else FIRST
        began = self._exploration.seconds
        step = self._exploration.step(action)
        spent = self._exploration.seconds - began
        reward = self._look(step)
        if candidate and _has_bounced(candidate, step, before, self.candidates.history.routes):
            candidate.needs_context = True
        elif candidate and (step.performed or action.kind is not Kind.GOTO):
            is_first = not candidate.tries
            self.candidates.history.note_try(candidate, before, step.action)
            reward = max(reward, self._review(candidate, before, step, is_first))
            self._costs.learn(candidate.action_class, spent)
            if tried and self._settings.learning:
                self.chooser.learn(candidate, occasion, reward)
        self.last_edge = Edge(step.action, step.screen.state, self._costs.of_seconds(spent))
        self._map(before, step)
        self._read(before, step, candidate)
        return step

    def fill_and_take(self, action: Action, tried: Candidate | None = None) -> Step:
        """Give an action its input, and take it.

        A try gets the next input that is planned, and a step on the way the usual one.
        """
        return self.take(self._filled(action, is_try=tried is not None), tried)

    def _filled(self, action: Action, *, is_try: bool) -> Action:
        if action.kind is Kind.DRAW and is_try and self._settings.sequences:
            return replace(action, value=self.strokes.any())
        if action.kind not in (Kind.SELECT, Kind.SUBMIT):
            return action
        widget, candidate = self.screen.find(action.target), self._candidate_of(action)
        if action.kind is Kind.SELECT and is_try and widget and candidate and not widget.form:
            return replace(action, value=self._next_option(candidate, widget))
        if action.kind is not Kind.SUBMIT or not (widget and candidate and self._settings.forms):
            return action
        candidate.form = candidate.form or self._form_for(candidate, widget)
        controls = controls_of(self.screen, widget.form)
        values = (candidate.form.next_try if is_try else candidate.form.usual)(controls)
        # With no fields, the referee would draw its own.
        return replace(action, fields=tuple(values.items()), value=None if values else "")

    def _form_for(self, candidate: Candidate, button: Widget) -> FormFiller:
        """Return the filler of a form.

        A form that only asks, such as a search box, is the same on every route.
        """
        form = FormFiller(self._exploration, self._shown)
        is_shared = self._settings.sharing and not button.posts
        return self._queries.setdefault(candidate.action_class.name, form) if is_shared else form

    def _next_option(self, candidate: Candidate, widget: Widget) -> str | None:
        if candidate.options is None and widget.input and self._settings.forms:
            others = safe(o for o in widget.input.options if o != widget.input.value)
            candidate.options = self._rng.sample(others, min(len(others), MAX_OPTIONS))
        return candidate.options.pop() if candidate.options else None

    def _candidate_of(self, action: Action) -> Candidate | None:
        if action.kind is Kind.GOTO:
            return self.candidates.all.get((classify_link(action.target).name, ""))
        offered = action.opened()
        return next(
            (candidate for candidate, own in self.candidates.offers.items() if offered in own), None
        )

    def _review(self, candidate: Candidate, before: Screen, step: Step, is_first: bool) -> float:
        """Learns from a form or a button. A form that is taken for the first time pays in full."""
        widget, after = before.find(step.action.target), step.screen
        if not widget or widget.link or not step.performed:
            return 0.0
        route = route_of(after.url)[0]
        self.candidates.note_arrival(candidate, route)
        was_accepted, is_taken = True, after.url != before.url
        if candidate.form and step.action.kind is Kind.SUBMIT:
            was_accepted = candidate.form.is_accepted
            is_taken = candidate.form.learn(controls_of(before, widget.form), before, after)
        if not is_taken:
            return 0.0
        if route not in self.candidates.history.routes:
            self.onward.setdefault(route_of(before.url)[0], candidate)
        messages = [w.text for w in new_texts(before, after) if w.salient and not w.clickable]
        if not (messages or widget.posts or step.action.kind is Kind.SUBMIT):
            return 0.0
        if is_first or not was_accepted:
            last = route_of(before.url)[0].split("/")[-2:]
            self.candidates.history.note_change(stems(widget.text, *last, *messages), after.url)
        else:
            self.candidates.history.note_change(frozenset(), after.url)
        return float(not was_accepted and (widget.posts or not candidate.action_class.twins))

    def _map(self, before: Screen, step: Step) -> None:
        navigation = self.chooser.navigation
        if step.performed:
            navigation.record(before, self.last_edge)
        elif step.action.kind is Kind.GOTO:
            navigation.give_up_addresses()
        else:
            navigation.forget(before.state, step.action)
        if step.screen.url != before.url:
            if step.new_state and step.action.kind is Kind.CLICK and not navigation.has_addresses:
                navigation.assume_back(before, self.last_edge)
            for screen in (before, step.screen):
                navigation.assume_address(screen, self._costs.of_loading())

    def _read(self, before: Screen, step: Step, candidate: Candidate | None) -> None:
        widget, offered = before.find(step.action.target), self.candidates.offers
        by_link = bool(candidate and candidate.action_class.verb == LINK) or step.action == RESET
        self.candidates.read(step.screen, by_link, by_post=bool(widget and widget.posts))
        has_stayed = not by_link and route_of(before.url) == route_of(step.screen.url)
        self.steps_in_page = self.steps_in_page + 1 if has_stayed else 0
        if candidate and has_stayed and not candidate.form and step.action.kind is not Kind.DRAW:
            self.chooser.reveals.record(
                candidate, (self.last_edge,), offered, self.candidates.offers
            )

    def _look(self, step: Step) -> float:
        """Read the new screen, and return the step's reward."""
        unseen = self._novelty.count(step.screen)
        if unseen or step.new_state:
            for widget in step.screen.widgets:
                self._shown.read(widget, step.screen)
        return self._novelty.reward(step, unseen)


def _has_bounced(candidate: Candidate, step: Step, before: Screen, known: set[str]) -> bool:
    """Say whether a `goto` landed on another page.

    An address that gives another page may need what came before it, as a checkout does.
    """
    if (
        step.action.kind is not Kind.GOTO
        or candidate.tries
        or not candidate.places
        or candidate.needs_context
    ):
        return False
    route = route_of(step.screen.url)[0]
    return route != candidate.route and route in known and step.screen.url != before.url
