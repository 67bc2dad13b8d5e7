"""Decides which of the browser's signals are faults of the app."""

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import urlsplit

from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.model import Fault
from guisweep_workers.drivers.web.browser import (
    LOOP,
    Answered,
    Body,
    Loaded,
    Refused,
    Signal,
    Thrown,
    Unanswered,
)
from guisweep_workers.drivers.web.error_bodies import errors_in
from guisweep_workers.drivers.web.stacks import StackReader
from guisweep_workers.drivers.web.url_scope import UrlScope, origin_of

_MAX_LISTED = 20
_NETWORK_FAILURE = re.compile(
    r"failed to (fetch|load|execute 'send')|network ?error|load failed|loading (css )?chunk|"
    r"aborterror|dynamically imported module|^(Progress)?Event$",
    re.IGNORECASE,
)
_MISSING_NAME = re.compile(r"ReferenceError: (\S+) is not defined")


class Oracle:
    """Decides which errors and answers in the browser are faults of the app."""

    def __init__(
        self,
        spec: AppSpec,
        scope: UrlScope,
        hide: Callable[[str], str],
        stacks: StackReader | None = None,
    ) -> None:
        self.blocked_origins: set[str] = set()
        self.set_aside: set[str] = set()  # errors that our own blocking may have caused
        self._spec = spec
        self._scope = scope
        self._hide = hide
        self._stacks = stacks
        self._refused: set[Refused] = set()  # in the current document

    def judge(self, signals: Sequence[Signal], *, interrupted: bool = False) -> list[Fault]:
        """Return the faults among the signals.

        Leaving a page cuts its requests off. `interrupted` says that we set out to leave it.
        """
        faults = []
        is_loading = False
        pages_ahead = signals.count(Loaded())
        for signal in signals:
            is_left = interrupted or pages_ahead > 0
            if isinstance(signal, Loaded):
                self._refused.clear()
                is_loading, interrupted = True, False
                pages_ahead -= 1
            elif isinstance(signal, Refused):
                self._note(signal)
            elif isinstance(signal, Answered):
                faults += self.unignored(self._of_answer(signal))
            elif isinstance(signal, Body):
                faults += self.unignored(self._of_body(signal))
            elif isinstance(signal, Unanswered):
                faults += self.unignored(self._of_unanswered(signal))
            elif not (is_left and _NETWORK_FAILURE.search(signal.message)):
                faults += self._of_thrown(signal, is_loading)
        return faults

    def unignored(self, faults: Iterable[Fault]) -> list[Fault]:
        return [f for f in faults if not identity.is_noise(f, self._spec.ignore_faults)]

    def _note(self, refused: Refused) -> None:
        if len(self._refused) < 10 * _MAX_LISTED:
            self._refused.add(refused)
        if self._scope.blocks(refused.url) and len(self.blocked_origins) < _MAX_LISTED:
            self.blocked_origins.add(self._hide(origin_of(refused.url)))

    def _of_answer(self, answer: Answered) -> list[Fault]:
        if self._stacks and answer.purpose == "code":
            self._stacks.script_urls.add(answer.url)
        is_broken = answer.status in (404, 410) and urlsplit(answer.url).path != "/favicon.ico"
        counts = answer.status >= 500 or (is_broken and "broken_link" in self._spec.extra_faults)
        if not counts or not self._scope.belongs_to_app(answer.url):
            return []
        return [identity.bad_answer(answer.status, answer.method, self._hide(_path(answer.url)))]

    def _of_body(self, body: Body) -> list[Fault]:
        errors = errors_in(body.text) if self._scope.belongs_to_app(body.url) else []
        texts = ((_path(body.url), e.code, e.field, e.message, e.stack) for e in errors)
        return [identity.error_in_body(body.method, *map(self._hide, own)) for own in texts]

    def _of_unanswered(self, request: Unanswered) -> list[Fault]:
        if not self._scope.belongs_to_app(request.url):
            return []
        path = self._hide(_path(request.url))
        if request.why == LOOP:
            return [identity.redirect_loop(request.method, path)]
        return [identity.no_answer(request.method, path, request.why)]

    def _of_thrown(self, thrown: Thrown, is_loading: bool) -> list[Fault]:
        if thrown.kind == "console" and "console" not in self._spec.extra_faults:
            return []
        message = self._hide(thrown.message.replace(self._scope.home, ""))
        if self._follows_from_blocking(thrown.message, is_loading):
            if len(self.set_aside) < _MAX_LISTED:
                self.set_aside.add(identity.stable_message(message)[:100])
            return []
        stack = self._hide(thrown.stack.replace(self._scope.home, ""))
        fault = identity.exception(message, stack, thrown.kind)
        # The user's patterns are for what the browser says. On a mapped stack they may hide more.
        if not (faults := self.unignored([fault])) or self._stacks is None:
            return faults
        read = self._stacks.read(thrown.stack)
        stack = self._hide(read.text.replace(self._scope.home, ""))
        fault = identity.with_evidence(fault, stack, self._hide(read.cause))
        return [identity.refined(fault, read.detail) if read.detail else fault]

    def _follows_from_blocking(self, message: str, is_loading: bool) -> bool:
        if _NETWORK_FAILURE.search(message):
            return bool(self._refused)
        scripts = " ".join(refused.url.lower() for refused in self._refused if refused.is_script)
        missing = _MISSING_NAME.search(message)
        if not scripts or not missing:
            return False
        # A library is mostly named in its address, or goes by a short name such as $.
        return is_loading or len(missing[1]) <= 2 or missing[1].lower() in scripts


def _path(url: str) -> str:
    return urlsplit(url).path
