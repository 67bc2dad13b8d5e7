"""The actor's side of MLflow: a trial's events become its run's metrics, tags and artifacts."""

import contextlib
import math
import threading
from collections import deque
from typing import TYPE_CHECKING

from guisweep.tracking.client import TrackingError, explained, safe_name, safe_value
from guisweep.tracking.spool import Spool
from guisweep.tracking.thinning import Point, Thinner
from guisweep_workers.events import Artifact, Event, Sampled, Stepped, Tagged

if TYPE_CHECKING:
    from guisweep.tracking.store import Store

FLUSH_SECONDS = 3.0


class Recorder:
    """A listener that never waits for MLflow: a thread of its own sends the batches."""

    def __init__(self, store: "Store", run_id: str, spool: Spool) -> None:
        self._store = store
        self._run_id = run_id
        self._spool = spool
        self._thinner = Thinner()
        self._queue: deque[Point | Tagged] = deque()
        self._unsent: list[Point | Tagged] = []
        self._closing = threading.Event()
        self._sender = threading.Thread(target=self._keep_sending, name="recorder", daemon=True)
        self._sender.start()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Stepped):
            self._spool.trace(event)
        elif isinstance(event, Sampled):
            self._queue.extend(self._thinner.offer(event))
        elif isinstance(event, Tagged):
            self._queue.append(event)
        elif isinstance(event, Artifact):
            self._spool.save(event.path, event.data)

    def close(self) -> None:
        """Sends all that is left. Raises `TrackingError` if the run is not whole."""
        self._closing.set()
        self._sender.join()
        self._queue.extend(self._thinner.rest())
        with explained(self._store.location):
            self._spool.close()
            self._send()
            self._store.client.log_artifacts(self._run_id, str(self._spool.folder))

    def _keep_sending(self) -> None:
        while not self._closing.wait(FLUSH_SECONDS):
            # A batch that fails goes again with the next; MLflow stores an identical point once.
            with contextlib.suppress(TrackingError), explained(self._store.location):
                self._send()

    def _send(self) -> None:
        from mlflow.entities import Metric, RunTag

        while self._queue:
            self._unsent.append(self._queue.popleft())
        metrics = [
            Metric(safe_name(point.name), point.value, point.milliseconds, point.step)
            for point in self._unsent
            if isinstance(point, Point) and math.isfinite(point.value)
        ]
        tagged = (item for item in self._unsent if isinstance(item, Tagged))
        tags = {safe_name(tag.name): safe_value(tag.value) for tag in tagged}
        if metrics or tags:
            run_tags = [RunTag(*item) for item in tags.items()]
            self._store.client.log_batch(self._run_id, metrics=metrics, tags=run_tags)
        self._unsent.clear()
