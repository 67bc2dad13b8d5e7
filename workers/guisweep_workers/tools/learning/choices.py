"""What a learner chooses among: the screen's actions by name, and addresses seen before."""

from collections import defaultdict
from dataclasses import dataclass
from random import Random

from guisweep_workers.core.model import RESET, Action, Kind, Screen, Widget
from guisweep_workers.referee.perception.sources import is_control_tag
from guisweep_workers.tools.learning.action_keys import ActionKeys, follows_link, keys_on

MAX_LINKS = 20_000  # that are remembered


@dataclass(slots=True, eq=False)
class Choice:
    """The actions of one name, of which a learner takes one."""

    keys: ActionKeys
    widget: Widget | None  # that of the first action; for an address, the link that had it
    actions: list[Action]

    @property
    def kind(self) -> Kind:
        return self.actions[0].kind

    @property
    def is_link(self) -> bool:
        return self.kind is Kind.GOTO or bool(
            self.widget and follows_link(self.actions[0], self.widget)
        )


def choices_on(screen: Screen, doubted: list[Widget], bit: bool = True) -> dict[str, Choice]:
    """Return the actions on offer, a `reset`, and those of `doubted`, by name."""
    widgets = {widget.locator: widget for widget in screen.widgets}
    actions = [(action, widgets.get(action.target)) for action in (*screen.actions, RESET)]
    actions += [(action, widget) for widget in doubted for action in widget.actions]
    choices: dict[str, Choice] = {}
    for (action, widget), keys in zip(actions, keys_on(screen, actions), strict=True):
        if keys.name in choices:
            choices[keys.name].actions.append(action)
        else:
            is_doubted = bit and widget is not None and not widget.clickable
            choices[keys.name] = Choice(keys.doubted() if is_doubted else keys, widget, [action])
    return choices


def not_offered(screen: Screen, count: int, rng: Random) -> list[Widget]:
    """Draw widgets that do not count as clickable: controls by their tag, and as many others."""
    kinds: tuple[list[Widget], list[Widget]] = [], []
    for widget in screen.widgets:
        if widget.actions and not widget.clickable:
            kinds[is_control_tag(widget.tag)].append(widget)
    return [widget for own in kinds for widget in rng.sample(own, min(len(own), count))]


class LinkMemory:
    """The links that have been seen, as choices that open their address from any screen."""

    def __init__(self) -> None:
        self.all: dict[str, Choice] = {}
        self.opened: list[Choice] = []
        self._unopened: defaultdict[str, dict[str, Choice]] = defaultdict(dict)  # by group

    def add(self, link: Choice) -> None:
        """Remember a link. A later address replaces an earlier one, whose record may be gone."""
        assert link.widget
        action = Action(Kind.GOTO, link.widget.link)
        if known := self.all.get(link.keys.name):
            known.actions[0] = action
        elif len(self.all) < MAX_LINKS:
            choice = self.all[link.keys.name] = Choice(link.keys, link.widget, [action])
            self._unopened[link.keys.group][link.keys.name] = choice

    def note_opened(self, keys: ActionKeys) -> None:
        if keys.name in self._unopened.get(keys.group, ()):
            self.opened.append(self._unopened[keys.group].pop(keys.name))
            if not self._unopened[keys.group]:
                del self._unopened[keys.group]

    def draw_unopened(self, count: int, rng: Random) -> list[Choice]:
        """Draw one link from each of some groups, so that a long list does not crowd others out."""
        groups = rng.sample(list(self._unopened.values()), min(count, len(self._unopened)))
        return [rng.choice(list(group.values())) for group in groups]
