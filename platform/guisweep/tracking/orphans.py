"""Closes the runs that a launcher left open. Run as a module, it does so when that one has died."""

import os
import shlex
import sys
import time

from guisweep.tracking.client import StoreAwayError, explained
from guisweep.tracking.launchers import Launcher
from guisweep.tracking.location import Location
from guisweep.tracking.store import Store
from guisweep_workers.processes import Watchdog

REASON = "its launcher ended without closing it"
_PATIENCE_SECONDS = 120


def close_orphans(store: Store, experiment_id: str, up_to_launch: int) -> int:
    """Counts them. Those of a later launcher are left alone, so this needs no lock."""
    with explained(store.location):
        running = list(store.search(experiment_id, "trial", "attributes.status = 'RUNNING'"))
        orphans = [run for run in running if int(run.data.tags.get("launch", 0)) <= up_to_launch]
        for run in orphans:
            store.client.set_tag(run.info.run_id, "reason", REASON)
            store.client.set_terminated(run.info.run_id, "KILLED")
    return len(orphans)


def orphan_watchdog(location: Location, holder_id: str, launch: int) -> Watchdog:
    command = shlex.join([sys.executable, "-P", "-m", __name__, holder_id, str(launch)])
    # Not an argument, as the address may hold a password.
    return Watchdog(command, env={**os.environ, "MLFLOW_TRACKING_URI": location.uri})


def _clean_up(store: Store, holder_id: str, launch: int) -> None:
    with explained(store.location):
        close_orphans(store, store.client.get_run(holder_id).info.experiment_id, launch)
        holder = store.client.get_run(holder_id)
        last = Launcher.last(holder.data.params, holder.data.tags)
        if holder.info.status == "RUNNING" and last and last.number == launch:
            store.client.set_terminated(holder_id, "KILLED")


def main(holder_id: str, launch: str) -> None:
    location, deadline = Location.resolve(), time.monotonic() + _PATIENCE_SECONDS
    while not location.is_new and time.monotonic() < deadline:
        try:
            _clean_up(Store(location), holder_id, int(launch))
            return
        except StoreAwayError:
            time.sleep(5)


if __name__ == "__main__":
    main(*sys.argv[1:])
