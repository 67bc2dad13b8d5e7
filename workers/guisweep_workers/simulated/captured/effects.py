"""What each action of one app does, as far as its captures show."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from guisweep_workers.core.captures import Capture, CapturedScreen, CapturedStep, Code
from guisweep_workers.core.model import Action, Kind, Request, Screen, Widget
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.app_model.keys import LINK, ActionKeys, action_keys, all_action_keys

_LIST_SIZE = 3  # If this many links of a group were followed, its other links behave like them.
_WITH_INPUT = {Kind.SUBMIT, Kind.TYPE, Kind.SELECT, Kind.ENTER, Kind.DRAG, Kind.DRAW}
_WITH_INPUT |= {Kind.PRESS, Kind.PASTE, Kind.DROP}


@dataclass(slots=True)
class Effect:
    """The result of one captured step."""

    screen: Screen
    seconds: float
    code: Code
    requests: tuple[Request, ...] = ()
    # For a step that changed only part of its page: the removed locators and the added widgets.
    removed: frozenset[str] | None = None
    added: tuple[Widget, ...] = ()

    def apply(self, screen: Screen) -> Screen:
        """Return the next screen. A partial change leaves the rest of the page as it is."""
        if self.removed is None:
            return self.screen
        kept = (widget for widget in screen.widgets if widget.locator not in self.removed)
        return replace(screen, widgets=(*kept, *self.added), actions=self.screen.actions)


class Effects:
    """The effects of one app's actions, by name. An action's n-th try has its n-th effect."""

    def __init__(self, captures: Sequence[Capture]) -> None:
        self.totals: Counter[str] = Counter()  # of the code that ran, by measure
        self._lists: dict[str, Effect] = {}  # by group
        self._offering: dict[tuple[Widget, tuple[Action, ...]], Widget] = {}
        named = [_named_steps(capture) for capture in captures]
        names = {keys.name: keys for steps in named for keys, *_ in steps}
        links = Counter(keys.group for keys in names.values() if keys.kind == LINK)
        self._known = {*names, *(group for group, n in links.items() if n >= _LIST_SIZE)}
        tries: defaultdict[str, list[tuple[int, Effect]]] = defaultdict(list)
        for steps in named:
            counts: Counter[str] = Counter()
            for keys, step, before, after in steps:
                effect = self._effect(keys, step, before, after)
                # Input decides what runs, so steps with input are never merged.
                rank = counts[keys.name] + (step.action.kind in _WITH_INPUT)
                tries[keys.name].append((rank, effect))
                counts[keys.name] += 1
                if links[keys.group] >= _LIST_SIZE:
                    self._lists.setdefault(keys.group, replace(effect, code={}))
        self.by_name = {name: _in_order(ranked) for name, ranked in tries.items()}
        first = captures[0].steps[0]
        self.start = Effect(self._offer(_screen(first.screen, captures[0])), 0.0, first.code)
        for measure, units in _union([s.code for c in captures for s in c.steps]).items():
            self.totals[measure] = sum(units.values())

    def find(self, keys: ActionKeys, tries: int) -> Effect | None:
        effects = self.by_name.get(keys.name)
        return effects[tries % len(effects)] if effects else self._lists.get(keys.group)

    def _effect(
        self, keys: ActionKeys, step: CapturedStep, before: Screen, after: Screen
    ) -> Effect:
        effect = Effect(self._offer(after), step.seconds, step.code, tuple(step.requests))
        is_load = keys.kind == LINK or step.action.kind in (Kind.RESET, Kind.BACK)
        if not is_load and url_route(before.url) == url_route(after.url):
            old = set(before.widgets)
            pairs = zip(after.widgets, effect.screen.widgets, strict=True)
            effect.added = tuple(offered for widget, offered in pairs if widget not in old)
            gone = (*old.difference(after.widgets), *effect.added)
            effect.removed = frozenset(widget.locator for widget in gone)
        return effect

    def _offer(self, screen: Screen) -> Screen:
        """Remove from a screen the actions whose effect no capture shows."""
        pairs: list[tuple[Action, Widget | None]] = [(action, None) for action in screen.actions]
        pairs += [(action, w) for w in screen.widgets if w.clickable for action in w.actions]
        known = {
            action
            for (action, _), keys in zip(pairs, all_action_keys(screen, pairs), strict=True)
            if keys.name in self._known or keys.group in self._known
        }
        widgets = []
        for widget in screen.widgets:
            key = widget, tuple(a for a in widget.actions if a in known or not widget.clickable)
            if key not in self._offering:
                self._offering[key] = replace(widget, actions=key[1])
            widgets.append(self._offering[key])
        return Screen(screen.url, tuple(widgets), tuple(a for a in screen.actions if a in known))


@lru_cache(maxsize=32)
def read_effects(files: tuple[tuple[Path, float], ...]) -> Effects:
    """Read an app's captures. Each file's modification time is part of the cache key."""
    return Effects([Capture.read(file) for file, _ in files])


def _screen(captured: CapturedScreen, capture: Capture) -> Screen:
    widgets = tuple(capture.widgets[position] for position in captured.widgets)
    return Screen(captured.url, widgets, tuple(captured.actions))


def _named_steps(capture: Capture) -> list[tuple[ActionKeys, CapturedStep, Screen, Screen]]:
    screens = pairwise(_screen(step.screen, capture) for step in capture.steps)
    return [
        (action_keys(step.action, before), step, before, after)
        for step, (before, after) in zip(capture.steps[1:], screens, strict=True)
    ]


def _in_order(tries: list[tuple[int, Effect]]) -> list[Effect]:
    """Merge the first tries of all captures, since each has only the code that was new in it."""
    firsts = [effect for rank, effect in tries if not rank]
    later = [effect for rank, effect in sorted(tries, key=lambda pair: pair[0]) if rank]
    joined = [replace(first, code=_union([e.code for e in firsts])) for first in firsts[:1]]
    return joined + later


def _union(codes: Sequence[Code]) -> Code:
    union: Code = {}
    for code in codes:
        for measure, units in code.items():
            merged = union.setdefault(measure, {})
            merged |= {u: weight for u, weight in units.items() if weight > merged.get(u, 0)}
    return union
