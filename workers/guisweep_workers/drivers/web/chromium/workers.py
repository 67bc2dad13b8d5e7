"""Watches a window's workers of every sort: dedicated, shared and service workers, and worklets."""

import threading
from concurrent.futures import FIRST_COMPLETED, Future, wait

from guisweep_workers.drivers.web.browser import Profile
from guisweep_workers.drivers.web.chromium.requests import RequestWatch
from guisweep_workers.drivers.web.chromium.scripts import worker_probe
from guisweep_workers.drivers.web.chromium.target import Target
from guisweep_workers.drivers.web.connection import Connection, Message

_TURN = "globalThis.setTimeout && new Promise((resolve) => setTimeout(resolve))"
_START_SECONDS = 1.0
_ANSWER_SECONDS = 0.05  # A worker may well be busy for long, and that is no hang.


class Worker(Target):
    """One worker, with its DevTools session."""

    def __init__(self, connection: Connection, profile: Profile, attached: Message) -> None:
        info = attached["targetInfo"]
        super().__init__(connection, profile, info["targetId"], attached["sessionId"])
        self._started = threading.Event()
        self._question: Future[Message] | None = None
        self.handlers["Inspector.workerScriptLoaded"] = lambda _: self._started.set()
        # A shared or a service worker that has been stopped is held again when it comes back.
        self.handlers["Inspector.targetReloadedAfterCrash"] = lambda _: self._release()
        self._has_requests = info["type"] != "worklet"
        self.send("Runtime.enable")
        if self._has_requests:
            RequestWatch(self, profile, is_tab=False).set_up()
            self._attach_to_own_workers()
        else:
            self._started.set()
        self._release()

    def catch_up(self) -> None:
        """Wait until it has started, and has run what was queued for it."""
        self._started.wait(_START_SECONDS)
        self._started.set()
        if self._question is None or self._question.done():
            self._question = self.send("Runtime.evaluate", expression=_TURN, awaitPromise=True)
            wait((self._question, self._gone), _ANSWER_SECONDS, FIRST_COMPLETED)

    def detach(self) -> None:
        super().detach()
        self._started.set()

    def _release(self) -> None:
        if self._has_requests:
            self.send("Runtime.evaluate", expression=worker_probe())
        self.send("Runtime.runIfWaitingForDebugger")
