"""Opens and closes runs on threads of its own, so that trials go on while the store is away."""

import contextlib
import logging
import queue
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import IO, Any, TypeVar

from tenacity import RetryCallState, wait_fixed

from guisweep.config.sweep import PlannedTrial
from guisweep.tracking.client import DiskFullError, StoreAwayError, TrackingError
from guisweep.tracking.locking.lock import Lock
from guisweep.tracking.reading.store import Status
from guisweep.tracking.writing.run_writer import RunWriter
from guisweep_workers.core.waiting import retrying

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
LAST_CALL_SECONDS = 5.0  # for the store to come back, once the sweep is being stopped
_SERVER_THREADS = 10  # as many as the connections that MLflow's client keeps
_RESERVE_BYTES = 2_000_000

T = TypeVar("T")


class RunWriteQueue:
    """Queues the `RunWriter`'s writes, and retries them while the store is away."""

    def __init__(self, writer: RunWriter, lock: Lock, patience_seconds: float) -> None:
        self.writer = writer
        self.trouble = ""  # why the store is away, if it is
        self.on_progress: Callable[[], None] = lambda: None
        self._lock = lock
        self._patience_seconds = patience_seconds
        self._failure: Exception | None = None
        self._last_call = float("inf")
        self._tasks: queue.Queue[Callable[[], None] | None] = queue.Queue()
        self._reserve = _reserve_space(writer)
        self._threads = 1 if writer.location.file else _SERVER_THREADS  # SQLite has one writer
        for _ in range(self._threads):
            threading.Thread(target=self._work, name="run-writes", daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return self._tasks.unfinished_tasks > 0

    def check(self) -> None:
        """Raises what must end the sweep."""
        self._lock.check()
        if self._failure:
            raise self._failure

    def open_run(self, planned: PlannedTrial, attempt: int) -> "Future[str]":
        """Queue the creation of a run, and return a future of its id."""
        opened: Future[str] = Future()
        began = time.time()

        def task() -> None:
            try:
                run_id = self.retry(lambda: self.writer.create_run(planned, attempt, began))
                self.retry(lambda: self.writer.log_params(run_id, planned))
                opened.set_result(run_id)
            except Exception as error:
                opened.set_exception(error)
                raise

        self._tasks.put(task)
        return opened

    def close_run(self, opened: "Future[str]", status: Status, reason: str, ended: float) -> None:
        def task() -> None:
            try:
                self.retry(lambda: self.writer.close_run(opened.result(), status, reason, ended))
            except (StoreAwayError, DiskFullError):
                raise
            except TrackingError:
                return  # The run was deleted by hand, which is no reason to end the others.

        self._tasks.put(task)

    def retry(self, request: Callable[[], T], give_up: Callable[[], bool] = lambda: False) -> T:
        """Repeats `request` until the store takes it, or patience ends."""
        deadline = time.monotonic() + self._patience_seconds

        def attempt() -> T:
            self._lock.confirm()
            return request()

        def is_over(_: object) -> bool:
            return time.monotonic() > min(deadline, self._last_call) or give_up()

        passing = (StoreAwayError, DiskFullError)
        policy: dict[str, Any] = {
            "stop": is_over,
            "wait": wait_fixed(RETRY_SECONDS),
            "after": self._note_failure,
        }
        try:
            result = retrying(passing, log, "a write to the store", **policy)(attempt)
        except passing as error:
            if time.monotonic() <= deadline:
                raise
            waited = f"{self._patience_seconds:g} s (cluster.patience_seconds)"
            raise type(error)(f"after {waited}, {error}") from None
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

    def _note_failure(self, state: RetryCallState) -> None:
        if isinstance(error := state.outcome and state.outcome.exception(), DiskFullError):
            self._failure = self._failure or error  # It can go on once the reserve is free.
        else:
            self.trouble = str(error)

    def _work(self) -> None:
        while task := self._tasks.get():
            try:
                task()
            except Exception as error:
                self._failure = self._failure or error
            self._tasks.task_done()
            self.on_progress()


def _reserve_space(writer: RunWriter) -> IO[bytes] | None:
    """Room beside a SQLite store, given back at the end, for closing runs on a full disk."""
    if writer.location.file:
        with contextlib.suppress(OSError):
            reserve = tempfile.TemporaryFile(buffering=0, dir=writer.location.file.parent)  # noqa: SIM115
            reserve.write(bytes(_RESERVE_BYTES))
            return reserve
    return None
