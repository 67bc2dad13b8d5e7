"""Turns what a person or a program does in the browser into steps."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from guisweep_workers.core.model import Action, Kind
from guisweep_workers.drivers.web.browsers.signals import Input
from guisweep_workers.drivers.web.recording.bare_requests import nearest_sample, request_action
from guisweep_workers.drivers.web.url_scope import UrlScope, url_path

_FILLING = (Kind.TYPE, Kind.SELECT, Kind.UPLOAD)


class Recorded(NamedTuple):
    """An action that some input stands for."""

    action: Action
    replaces: int = 0  # how many of the last actions it includes, as typing "ab" includes "a"
    repeats: int = 0  # how many of the last actions fill in the fields of this `submit`


class StepRecorder:
    """Reads the input that js/record.js and the tabs report, in its order.

    `password` takes a secret field's locator and its text, which a person's page never sends. It
    returns the value for the step.
    """

    def __init__(self, scope: UrlScope, password: Callable[[str, str], str]) -> None:
        self._scope, self._password = scope, password
        self._last: list[Action] = []  # the last two actions
        self._fields: list[tuple[str, str]] = []  # of the last actions, while they fill in fields
        self._announced: dict[str, str] = {}  # by tab, the URL that its page has begun to load
        self._loading = ""  # the URL of the last `goto`, until its page has arrived

    def read(self, event: Input) -> Recorded | None:
        """Return the action that the input stands for, or None if it is no step of its own."""
        if (action := self._action(event)) is None:
            return None
        replaces, fields = self._included_in(action), self._fields
        if action.kind is Kind.BACK and event.target:
            # If the earlier page's response came before this event, it was read as a `goto`.
            if event.target == self._loading:
                replaces = 1
            else:
                self._announced[event.tab] = event.target
        self._loading = event.target if event.kind == "loaded" else ""
        if action.kind in _FILLING or event.kind == "toggle":
            value = event.value if event.kind == "toggle" else action.value
            self._fields = [*fields[: len(fields) - replaces], (action.target, value or "")]
        elif action.kind is not Kind.HOVER:
            self._fields = []
        if event.submits and fields:
            action = Action(Kind.SUBMIT, action.target, fields=tuple(dict(fields).items()))
        self._last = [*self._last[: len(self._last) - replaces], action][-2:]
        return Recorded(action, replaces, len(fields) if action.fields and event.submits else 0)

    def _action(self, event: Input) -> Action | None:
        match event.kind:
            case "leaving":
                self._announced[event.tab] = event.target
            case "arrived":
                self._loading = ""
            case "back":
                return Action(Kind.BACK)
            case "goto" | "loaded" | "requested":
                return self._opening(event)
            case "toggle":
                return Action(Kind.CLICK, event.target)
            case "secret":
                return Action(
                    Kind.TYPE, event.target, self._password(event.target, event.value or "")
                )
            case "upload":
                return Action(Kind.UPLOAD, event.target, nearest_sample(event.value or ""))
            case kind if kind != "resting":
                return Action(Kind(kind), event.target, event.value)
        return None

    def _opening(self, event: Input) -> Action | None:
        """Return the action that opens a URL, unless that is the effect of an earlier one."""
        if event.kind == "loaded":
            announced = self._announced.pop(event.tab, "")
            if announced.partition("#")[0] == event.target.partition("#")[0]:
                return None
        if not self._scope.explores(event.target):
            return None
        if event.kind != "requested" and event.method == "GET":
            return Action(Kind.GOTO, url_path(event.target))
        return request_action(event.method, event.target, event.content_type, event.body)

    def _included_in(self, action: Action) -> int:
        """Count the last actions that were only the beginning of this one."""
        earlier = [last.kind if last.target == action.target else None for last in self._last]
        match earlier, action.kind:
            case [Kind.CLICK, Kind.CLICK], Kind.DOUBLE_CLICK:
                return 2
            case [*_, Kind.CLICK], Kind.DOUBLE_CLICK | Kind.DRAG | Kind.DRAW:
                return 1
            case [*_, Kind.HOVER], Kind.CLICK | Kind.RIGHT_CLICK:
                return 1
            case [*_, Kind.TYPE | Kind.SCROLL], _:
                return int(replace(self._last[-1], value=action.value) == action)
        return 0
