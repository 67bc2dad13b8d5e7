"""Opens and closes runs on threads of its own, so that trials go on while the store is away."""

import contextlib
import queue
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import IO, TypeVar

from guisweep.config.sweep import PlannedTrial
from guisweep.tracking.client import DiskFullError, StoreAwayError, TrackingError
from guisweep.tracking.ledger import Ledger
from guisweep.tracking.lock import Lock
from guisweep.tracking.store import Status

RETRY_SECONDS = 1.0
LAST_CALL_SECONDS = 5.0  # for the store to come back, once the sweep is being stopped
_SERVER_THREADS = 4
_RESERVE_BYTES = 2_000_000

T = TypeVar("T")


class Clerk:
    def __init__(self, ledger: Ledger, lock: Lock, patience_seconds: float) -> None:
        self.ledger = ledger
        self.trouble = ""  # why the store is away, if it is
        self.on_progress: Callable[[], None] = lambda: None
        self._lock = lock
        self._patience_seconds = patience_seconds
        self._failure: Exception | None = None
        self._last_call = float("inf")
        self._tasks: queue.Queue[Callable[[], None] | None] = queue.Queue()
        self._reserve = _reserve_space(ledger)
        self._threads = 1 if ledger.location.file else _SERVER_THREADS  # SQLite has one writer
        for _ in range(self._threads):
            threading.Thread(target=self._work, name="clerk", daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return self._tasks.unfinished_tasks > 0

    def check(self) -> None:
        """Raises what must end the sweep."""
        self._lock.check()
        if self._failure:
            raise self._failure

    def open_run(self, planned: PlannedTrial, attempt: int) -> "Future[str]":
        """Gives the run's id, in time."""
        opened: Future[str] = Future()
        began = time.time()

        def task() -> None:
            try:
                run_id = self.insist(lambda: self.ledger.create_run(planned, attempt, began))
                self.insist(lambda: self.ledger.log_params(run_id, planned))
                opened.set_result(run_id)
            except Exception as error:
                opened.set_exception(error)
                raise

        self._tasks.put(task)
        return opened

    def close_run(self, opened: "Future[str]", status: Status, reason: str, ended: float) -> None:
        def task() -> None:
            try:
                self.insist(lambda: self.ledger.close_run(opened.result(), status, reason, ended))
            except (StoreAwayError, DiskFullError):
                raise
            except TrackingError:
                return  # The run was deleted by hand, which is no reason to end the others.

        self._tasks.put(task)

    def insist(self, request: Callable[[], T], give_up: Callable[[], bool] = lambda: False) -> T:
        """Repeats `request` until the store takes it, or patience ends."""
        deadline = time.monotonic() + self._patience_seconds
        while True:
            try:
                self._lock.confirm()
                result = request()
            except (StoreAwayError, DiskFullError) as error:
                if isinstance(error, DiskFullError):
                    self._failure = self._failure or error  # It can go on once the reserve is free.
                else:
                    self.trouble = str(error)
                if time.monotonic() > deadline:
                    waited = f"{self._patience_seconds:g} s (cluster.patience_seconds)"
                    raise type(error)(f"after {waited}, {error}") from None
                if time.monotonic() > self._last_call or give_up():
                    raise
                time.sleep(RETRY_SECONDS)
            else:
                self.trouble = ""
                return result

    def finish(self, in_a_hurry: bool) -> None:
        """Waits for the writes that are left. Call it when no actor writes any more."""
        if self._reserve:
            self._reserve.close()
        if in_a_hurry:
            self._last_call = time.monotonic() + LAST_CALL_SECONDS
        while self.is_busy and not (self.trouble and time.monotonic() > self._last_call):
            time.sleep(0.02)
        for _ in range(self._threads):
            self._tasks.put(None)

    def _work(self) -> None:
        while task := self._tasks.get():
            try:
                task()
            except Exception as error:
                self._failure = self._failure or error
            self._tasks.task_done()
            self.on_progress()


def _reserve_space(ledger: Ledger) -> IO[bytes] | None:
    """Room beside a SQLite store, given back at the end, for closing runs on a full disk."""
    if ledger.location.file:
        with contextlib.suppress(OSError):
            reserve = tempfile.TemporaryFile(buffering=0, dir=ledger.location.file.parent)  # noqa: SIM115
            reserve.write(bytes(_RESERVE_BYTES))
            return reserve
    return None
