"""The actor's side of MLflow: a thread that carries spools to their runs, however long it takes."""

import queue
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from guisweep.tracking.client import StoreAwayError, TrackingError, tracking_errors
from guisweep.tracking.location import Location
from guisweep.tracking.reading.store import Store
from guisweep.tracking.writing.spool import Spool
from guisweep.tracking.writing.transport import DirectTransport, Relay

FLUSH_SECONDS = 3.0
CHECKPOINT_SECONDS = 30.0
# Each checkpoint sends the whole trace again, so they grow apart with the trial's age.
_CHECKPOINT_SHARE = 0.25
_SLOWER_IF_PACKED = 4  # A sweep that packs its files also sends this many times less often.


@dataclass(frozen=True, slots=True)
class UploadResult:
    """The end of an attempt's upload. Without an error, its run is whole."""

    attempt_id: str
    error: TrackingError | None = None


@dataclass(slots=True)
class _PendingUpload:
    spool: Spool
    began: float = field(default_factory=time.monotonic)
    checkpoint: float = field(default_factory=time.monotonic)

    @property
    def wants_checkpoint(self) -> bool:
        least = CHECKPOINT_SECONDS * (_SLOWER_IF_PACKED if self.spool.packs_files else 1)
        gap = max(least, (self.checkpoint - self.began) * _CHECKPOINT_SHARE)
        return time.monotonic() - self.checkpoint >= gap


class MlflowUploader:
    """Sends an actor's spools to their runs, on a thread of its own.

    An attempt has an id of its own, since it may begin, and end, before MLflow can open its run.
    """

    def __init__(self, location: Location, relay: Relay | None = None) -> None:
        self.trouble = ""  # why the last delivery failed
        self._location = location
        self._uploader = DirectTransport(location)
        self._upload = (relay or self._uploader).send
        self._pending: dict[str, _PendingUpload] = {}
        self._run_ids: dict[str, str] = {}
        self._uploads: queue.SimpleQueue[UploadResult] = queue.SimpleQueue()
        self._wake = threading.Event()
        self._closed = False
        threading.Thread(target=self._work, name="uploader", daemon=True).start()

    def connect(self) -> Store:
        return self._uploader.store

    def accept(self, attempt_id: str, spool: Spool) -> None:
        self._pending[attempt_id] = _PendingUpload(spool)

    def address(self, attempt_id: str, run_id: str) -> None:
        self._run_ids[attempt_id] = run_id
        self.hurry()

    def hurry(self) -> None:
        """Delivers the sealed spools now."""
        self._wake.set()

    def uploads(self, wait_seconds: float) -> list[UploadResult]:
        uploads = []
        with suppress(queue.Empty):
            uploads.append(self._uploads.get(timeout=wait_seconds))
            while True:
                uploads.append(self._uploads.get_nowait())
        return uploads

    def close(self) -> None:
        self._closed = True
        self.hurry()

    def _work(self) -> None:
        while not self._closed:
            # After a failure it tries soon, as the launcher closes no run before its upload.
            spools = [pending.spool for pending in self._pending.copy().values()]
            packs = not self.trouble and any(spool.packs_files for spool in spools)
            by_the_clock = not self._wake.wait(FLUSH_SECONDS * (_SLOWER_IF_PACKED if packs else 1))
            self._wake.clear()
            try:
                for attempt_id, pending in self._pending.copy().items():
                    if attempt_id in self._run_ids and (by_the_clock or pending.spool.is_sealed):
                        self._deliver(attempt_id, pending)
            except StoreAwayError as error:
                self.trouble = str(error)
            else:
                self.trouble = ""

    def _deliver(self, attempt_id: str, pending: _PendingUpload) -> None:
        is_last, failure = pending.spool.is_sealed, None
        try:
            self._send(self._run_ids[attempt_id], pending, is_last)
        except StoreAwayError:
            raise
        except TrackingError as error:
            failure = error
        except Exception as error:  # The thread must go on for the other attempts.
            failure = TrackingError(f"{type(error).__name__}: {error}")
        if is_last:
            pending.spool.discard()
            del self._pending[attempt_id], self._run_ids[attempt_id]
            self._uploads.put(UploadResult(attempt_id, failure))

    def _send(self, run_id: str, pending: _PendingUpload, is_last: bool) -> None:
        with tracking_errors(self._location):
            # A batch whose answer was lost goes again; MLflow stores an identical point once.
            for batch in pending.spool.batches():
                self._upload(run_id, batch)
            if is_last or pending.wants_checkpoint:
                with pending.spool.outbox() as folder:
                    self._upload(run_id, folder)
                pending.checkpoint = time.monotonic()
