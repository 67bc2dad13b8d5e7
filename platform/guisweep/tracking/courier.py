"""The actor's side of MLflow: a thread that carries spools to their runs, however long it takes."""

import queue
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from guisweep.tracking.client import StoreAwayError, TrackingError, explained
from guisweep.tracking.location import Location
from guisweep.tracking.spool import Spool
from guisweep.tracking.store import Store
from guisweep.tracking.uploads import Relay, Uploader

FLUSH_SECONDS = 3.0
CHECKPOINT_SECONDS = 30.0
# Each checkpoint sends the whole trace again, so they grow apart with the trial's age.
_CHECKPOINT_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Receipt:
    """The courier is done with an attempt. Without an error, its run is whole."""

    ticket: str
    error: TrackingError | None = None


@dataclass(slots=True)
class _Parcel:
    spool: Spool
    began: float = field(default_factory=time.monotonic)
    checkpoint: float = field(default_factory=time.monotonic)

    @property
    def wants_checkpoint(self) -> bool:
        gap = max(CHECKPOINT_SECONDS, (self.checkpoint - self.began) * _CHECKPOINT_SHARE)
        return time.monotonic() - self.checkpoint >= gap


class Courier:
    """An attempt goes by a ticket, since it may begin, and end, before MLflow can open its run."""

    def __init__(self, location: Location, relay: Relay | None = None) -> None:
        self.trouble = ""  # why the last delivery failed
        self._location = location
        self._uploader = Uploader(location)
        self._upload = (relay or self._uploader).send
        self._parcels: dict[str, _Parcel] = {}
        self._run_ids: dict[str, str] = {}
        self._receipts: queue.SimpleQueue[Receipt] = queue.SimpleQueue()
        self._wake = threading.Event()
        self._closed = False
        threading.Thread(target=self._work, name="courier", daemon=True).start()

    def connect(self) -> Store:
        return self._uploader.store

    def accept(self, ticket: str, spool: Spool) -> None:
        self._parcels[ticket] = _Parcel(spool)

    def address(self, ticket: str, run_id: str) -> None:
        self._run_ids[ticket] = run_id
        self.hurry()

    def hurry(self) -> None:
        """Delivers the sealed spools now."""
        self._wake.set()

    def receipts(self, wait_seconds: float) -> list[Receipt]:
        receipts = []
        with suppress(queue.Empty):
            receipts.append(self._receipts.get(timeout=wait_seconds))
            while True:
                receipts.append(self._receipts.get_nowait())
        return receipts

    def close(self) -> None:
        self._closed = True
        self.hurry()

    def _work(self) -> None:
        while not self._closed:
            by_the_clock = not self._wake.wait(FLUSH_SECONDS)
            self._wake.clear()
            try:
                for ticket, parcel in self._parcels.copy().items():
                    if ticket in self._run_ids and (by_the_clock or parcel.spool.is_sealed):
                        self._deliver(ticket, parcel)
            except StoreAwayError as error:
                self.trouble = str(error)
            else:
                self.trouble = ""

    def _deliver(self, ticket: str, parcel: _Parcel) -> None:
        is_last, failure = parcel.spool.is_sealed, None
        try:
            self._send(self._run_ids[ticket], parcel, is_last)
        except StoreAwayError:
            raise
        except TrackingError as error:
            failure = error
        except Exception as error:  # The libraries of artifact stores have errors of their own.
            failure = TrackingError(f"{type(error).__name__}: {error}")
        if is_last:
            parcel.spool.discard()
            del self._parcels[ticket], self._run_ids[ticket]
            self._receipts.put(Receipt(ticket, failure))

    def _send(self, run_id: str, parcel: _Parcel, is_last: bool) -> None:
        with explained(self._location):
            # A batch whose answer was lost goes again; MLflow stores an identical point once.
            for batch in parcel.spool.batches():
                self._upload(run_id, batch)
            if is_last or parcel.wants_checkpoint:
                with parcel.spool.outbox() as folder:
                    self._upload(run_id, folder)
                parcel.checkpoint = time.monotonic()
