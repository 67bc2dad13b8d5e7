"""Watches a window's workers of every sort: dedicated, shared and service workers, and worklets."""

import re
import threading
from concurrent.futures import FIRST_COMPLETED, Future, wait

from guisweep_workers.drivers.web.browsers.browser import Profile
from guisweep_workers.drivers.web.browsers.chromium.console import from_exception
from guisweep_workers.drivers.web.browsers.chromium.requests import RequestWatch
from guisweep_workers.drivers.web.browsers.chromium.target import Target
from guisweep_workers.drivers.web.browsers.connection import Connection, Message
from guisweep_workers.drivers.web.reading.page_script import in_one_scope, script_source

_TURN = "globalThis.setTimeout && new Promise((resolve) => setTimeout(resolve))"
_ALREADY_REPORTED = re.compile(r"Uncaught \w*Error: ")
_ATTACH_SECONDS = 0.3
_START_SECONDS = 1.0
_PING_SECONDS = 0.05  # A worker may well be busy for long, and that is no hang.
_PRELUDE = script_source("prelude", __package__)
_ERROR_PROBE = in_one_scope("true", [_PRELUDE, script_source("worker_errors", __package__)])
_COMMON = map(script_source, ("error_signs", "probe/builtins", "probe/responses"))
_RESPONSE_PROBE = in_one_scope("true", [*_COMMON, _PRELUDE, script_source("worker", __package__)])


class Worker(Target):
    """One worker, with its DevTools session."""

    def __init__(self, connection: Connection, profile: Profile, attached: Message) -> None:
        info = attached["targetInfo"]
        super().__init__(connection, profile, info["targetId"], attached["sessionId"])
        self._started = threading.Event()
        self._ping: Future[Message] | None = None
        self.handlers["Inspector.workerScriptLoaded"] = self._on_start
        self.handlers["Runtime.exceptionThrown"] = self._on_exception
        # A shared or a service worker that has been stopped is paused again when it comes back.
        self.handlers["Inspector.targetReloadedAfterCrash"] = lambda _: self._release()
        self._has_requests = info["type"] != "worklet"
        self.send("Runtime.enable")
        if self._has_requests:
            RequestWatch(self, profile, is_tab=False).set_up()
            self._attach_to_workers()
        else:
            self._started.set()
        self._release()

    def catch_up(self) -> None:
        """Wait until it has started, and has run what was queued for it."""
        self._started.wait(_START_SECONDS)
        self._started.set()
        if self._ping is None or self._ping.done():
            self._ping = self.send("Runtime.evaluate", expression=_TURN, awaitPromise=True)
            wait((self._ping, self._detached), _PING_SECONDS, FIRST_COMPLETED)

    def detach(self) -> None:
        super().detach()
        self._started.set()

    def _release(self) -> None:
        if self._has_requests:
            self.send("Runtime.evaluate", expression=_ERROR_PROBE)
        self.send("Runtime.runIfWaitingForDebugger")

    def _on_start(self, _: Message) -> None:
        self.send("Runtime.evaluate", expression=_RESPONSE_PROBE)
        self._started.set()

    def _on_exception(self, event: Message) -> None:
        # An `Error` that has propagated to a parent has no stack, and the probe has reported it.
        details = event["exceptionDetails"]
        is_null = details.get("exception", {}).get("subtype") == "null"
        is_repeat = "exception" not in details and _ALREADY_REPORTED.match(details["text"])
        if not (is_null or is_repeat):
            self._profile.report(from_exception(event))


class Workers:
    """The workers of one window."""

    def __init__(self, connection: Connection, profile: Profile) -> None:
        self.by_session: dict[str, Worker] = {}
        self._connection, self._profile = connection, profile
        self._announced = 0  # dedicated workers that a page has created, not yet attached
        self._changed = threading.Condition()

    def announce(self) -> None:
        with self._changed:
            self._announced += 1

    def attach(self, event: Message, is_from_tab: bool) -> None:
        with self._changed:
            self.by_session[event["sessionId"]] = Worker(self._connection, self._profile, event)
            self._announced -= is_from_tab and event["targetInfo"]["type"] == "worker"
            self._changed.notify_all()

    def catch_up(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._announced <= 0, _ATTACH_SECONDS)
            self._announced = 0
        for worker in list(self.by_session.values()):
            worker.catch_up()
