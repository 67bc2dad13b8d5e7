"""Classifies actions, so that what is learned of one on any screen holds for its like on all."""

import re
from functools import lru_cache
from typing import NamedTuple

from guisweep_workers.core.model import Action, Kind, Widget
from guisweep_workers.core.normalizing import WILDCARD, family_of, is_echo, mask_ids
from guisweep_workers.referee.states import route_of
from guisweep_workers.tools.learning.action_keys import query_of as query_of

LINK = "link"

# What the first try of an action is worth, before anything is learned. A new page is worth 1.
_WORTH = {Kind.SUBMIT: 0.8, Kind.CLICK: 0.5, Kind.DRAW: 0.7, Kind.DRAG: 0.5, Kind.UPLOAD: 0.5}
_WORTH |= {Kind.SELECT: 0.8, Kind.DOUBLE_CLICK: 0.15, Kind.MENU: 0.6}
_WORTH |= {Kind.BACK: 0.02, Kind.ESCAPE: 0.1, Kind.SCROLL: 0.2, Kind.HOVER: 0.1}
_OTHER_WORTH = 0.3
_POST_WORTH = 3.0
_DESTRUCTION_WORTH = 0.6  # less, so that a record is used before it is deleted
_FIELD_WORTH = 0.04  # of a field on its own, which its form fills in anyway
_UNFILLED_WORTH = 0.3  # of sending a form as it is
_CLOSING_WORTH = 0.25  # less, so that a dialog is used before it is closed
_RETREAT_WORTH = 0.05
DESTROYS = re.compile(r"delete|remove|clear", re.IGNORECASE)
CONFIRMS = re.compile(r"(ok|save|apply|done|confirm|submit|export)\b", re.IGNORECASE)
_RETREAT = re.compile(r"^(cancel|close|back|dismiss|no|reset|clear|\W)$", re.IGNORECASE)


class ActionClass(NamedTuple):
    """A class of actions that probably run the same code, with its prior worth."""

    name: str  # the same for actions that probably run the same code
    verb: str
    groups: tuple[str, ...]  # of sorts that probably pay alike, the narrowest first
    worth: float
    twins: str = ""  # the same for rows that share an id, and for one part of like components
    stays: bool = False  # it probably loads no page and sends no form
    may_be_tool: bool = False  # for a drawing surface


@lru_cache(maxsize=8192)
def classify_link(address: str) -> ActionClass:
    route = route_of(address)[0]
    parent, _, last = route.rpartition("/")
    pairs = query_of(address)
    keys = " ".join(sorted({key for key, _ in pairs}))
    groups = (f"{route}?{keys}", f"?{keys}") if pairs else (f"{parent}/", f"/{last}")
    return ActionClass(f"{route} {sorted(pairs)}", LINK, groups, 1.0)


@lru_cache(maxsize=8192)
def classify_action(
    action: Action, widget: Widget | None, fields: str, wraps_field: bool
) -> ActionClass:
    """Return the class of an action. `fields` names the fields of the widget's form."""
    verb = f"{action.kind}{' and cancel' * action.dismiss}"
    if widget is None:
        name = f"{verb} {action.target}" if action.kind is Kind.KEY else verb
        return ActionClass(name, verb, (verb,), _WORTH.get(action.kind, _OTHER_WORTH), stays=True)
    target = WILDCARD if is_echo(action.target) else family_of(action).target
    place = mask_ids(widget.shape.partition(" ")[0])
    label = "" if widget.repeated or widget.input else mask_ids(widget.text[:30])
    name = f"{verb} {target} {place} {label} {'' if widget.input else fields}"
    group = f"{verb} {fields}" if action.kind is Kind.SUBMIT else f"{verb} {place}"
    twins = _twins(action, widget, target, f"{label} {fields}")
    worth = _FIELD_WORTH if wraps_field else _worth(action, widget)
    stays = action.kind is not Kind.SUBMIT and not widget.posts and widget.tag != "a"
    may_be_tool = len(widget.actions) == 1 and not (widget.text and twins) and not widget.form
    groups = (group, f"{verb} {widget.tag}")
    return ActionClass(name, verb, groups, worth, twins, stays, may_be_tool and not wraps_field)


def _twins(action: Action, widget: Widget, target: str, label: str) -> str:
    name, has_text, _ = target.partition(":text(")
    if has_text and name.startswith("#") and " " not in name:
        return f"{action.kind} {name} {widget.shape}"
    part = target.rpartition(" >>> ")[2]
    is_part = part != target and action.kind is not Kind.SELECT
    return f"{action.kind} {part} {label}" if is_part else ""


def _worth(action: Action, widget: Widget) -> float:
    if action.dismiss or _RETREAT.match(widget.text):
        return _RETREAT_WORTH
    if widget.form and action.kind not in (Kind.SUBMIT, Kind.ENTER):
        return _FIELD_WORTH if widget.input else _UNFILLED_WORTH
    if widget.posts and action.kind in (Kind.SUBMIT, Kind.CLICK):
        return _DESTRUCTION_WORTH if DESTROYS.search(widget.text) else _POST_WORTH
    if action.kind is Kind.CLICK and CONFIRMS.match(widget.text) and not widget.link:
        return _CLOSING_WORTH
    return _WORTH.get(action.kind, _OTHER_WORTH)
