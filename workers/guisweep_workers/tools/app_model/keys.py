"""Gives each action four keys, so that what is learned about it also applies to similar actions."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl

from guisweep_workers.core.model import Action, Kind, Screen, Widget
from guisweep_workers.core.normalizing import WILDCARD, action_family, has_typed_input, mask_ids
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.forms.controls import field_title

LINK = "link"
_LABEL_LENGTH = 30
_SORTING = re.compile(r"(?i)sort|order_?(by|ing)?$|^(o|dir|direction)$")
_masked = lru_cache(maxsize=16_384)(mask_ids)


class ActionKeys(NamedTuple):
    """The keys of an action, from the most general to the most specific."""

    kind: str  # its verb, or `link`
    role: str  # its kind and its widget's tag; an app has a few dozen
    group: str  # its place in the layout, or the part of the app that a link leads to
    name: str  # equal for actions that probably run the same code

    def unclickable(self) -> "ActionKeys":
        """Return the keys of the same action on a widget that does not count as clickable."""
        return ActionKeys("inert", f"inert {self.role}", f"inert {self.group}", self.name)


def action_keys(action: Action, screen: Screen) -> ActionKeys:
    if action.kind is Kind.GOTO:
        return link_keys(action.target)
    return all_action_keys(screen, [(action, screen.find(action.target))])[0]


def all_action_keys(
    screen: Screen, actions: list[tuple[Action, Widget | None]]
) -> list[ActionKeys]:
    """Return the keys of several actions on one screen. Each is given with its widget."""
    route = url_route(screen.url)[0]
    fields: dict[str, set[str]] = {}
    for field in screen.widgets:
        if field.form and field.input:
            fields.setdefault(field.form, set()).add(
                _masked(field.input.name or field_title(field))
            )
    forms = {form: " ".join(sorted(names)) for form, names in fields.items()}
    keys = []
    for action, widget in actions:
        if widget is None:
            keys.append(_screen_keys(action, route))
        elif follows_link(action, widget):
            keys.append(link_keys(widget.link))
        else:
            # Identical POST forms, such as confirmations, change different data on each route.
            form = f"{'' if widget.input else forms.get(widget.form, '')} {route * widget.posts}"
            keys.append(_widget_keys(action, widget, form))
    return keys


def follows_link(action: Action, widget: Widget) -> bool:
    return bool(widget.link) and action.kind is Kind.CLICK and not action.dismiss


@lru_cache(maxsize=8192)
def link_keys(url: str) -> ActionKeys:
    route, pairs = url_route(url)[0], query_pairs(url)
    parameters = " ".join(sorted({key for key, _ in pairs}))
    group = f"{route}?{parameters}" if pairs else f"{route.rpartition('/')[0]}/"
    return ActionKeys(LINK, f"{LINK}{'?' * bool(pairs)}", group, f"{route} {sorted(pairs)}")


@lru_cache(maxsize=8192)
def query_pairs(url: str) -> frozenset[tuple[str, str]]:
    """Return a URL's query parameters, with ids and the text that we typed masked."""
    query = parse_qsl(url.partition("?")[2].partition("#")[0])
    return frozenset(
        (key, WILDCARD if has_typed_input(value) else mask_ids(value)) for key, value in query
    )


@lru_cache(maxsize=8192)
def is_sorting(url: str) -> bool:
    """Say whether a URL asks for a list in a certain order."""
    return any(_SORTING.search(key) for key, _ in query_pairs(url))


@lru_cache(maxsize=8192)
def url_parts(url: str) -> tuple[str, ...]:
    """Split a URL into parameters and path segments: `/a/b?c=d` gives `c`, `c=d`, `a`, `b`."""
    pairs = sorted(query_pairs(url))
    return (*(key for key, _ in pairs), *map("=".join, pairs), *url_route(url)[0].split("/"))


def _screen_keys(action: Action, route: str) -> ActionKeys:
    name = f"{action} {route * (action.kind not in (Kind.KEY, Kind.RESET))}"
    return ActionKeys(action.kind, f"{action.kind} screen", f"any {action.kind}", name)


@lru_cache(maxsize=32_768)
def _widget_keys(action: Action, widget: Widget, form: str) -> ActionKeys:
    verb = f"{action.kind}{' and cancel' * action.dismiss}"
    role = f"{verb} {widget.tag}{' in a form' * bool(widget.form)}{' by POST' * widget.posts}"
    place = _masked(widget.shape.partition(" ")[0])
    target = WILDCARD if has_typed_input(action.target) else action_family(action).target
    label = "" if widget.repeated or widget.input else _masked(widget.text[:_LABEL_LENGTH])
    return ActionKeys(verb, role, f"{role} {place}", f"{verb} {target} {place} {label} {form}")
