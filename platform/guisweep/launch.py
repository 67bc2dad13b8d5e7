"""Runs the trials that a sweep lacks."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from guisweep.cluster.backlog import Backlog
from guisweep.cluster.cores import share_of, usable_cores
from guisweep.cluster.interrupts import Interrupts
from guisweep.cluster.messages import Setup
from guisweep.cluster.ray_cluster import Cluster, joined_cluster, private_cluster
from guisweep.cluster.scheduler import Observer, Scheduler, Slot
from guisweep.cluster.sizing import local_workers
from guisweep.config.sweep import PlannedTrial, Sweep
from guisweep.preflight import distinct_apps
from guisweep.tracking.creation import creating
from guisweep.tracking.ledger import Ledger
from guisweep.tracking.location import Location
from guisweep.tracking.store import Status, Store, StoredSweep
from guisweep_workers.checks import install_app


@dataclass(frozen=True, slots=True)
class Plan:
    """A sweep set against what its store already holds."""

    sweep: Sweep
    location: Location
    earlier: StoredSweep | None
    lacking: tuple[PlannedTrial, ...]

    @classmethod
    def of(cls, sweep: Sweep, location: Location) -> "Plan":
        earlier = None if location.is_new else Store(location).find(sweep.name)
        lacking = (
            planned
            for planned in sweep.trials
            if earlier is None or earlier.status_of(planned.key) is not Status.FINISHED
        )
        return cls(sweep, location, earlier, tuple(lacking))


def launch(
    plan: Plan, observer: Observer, interrupts: Interrupts, announce: Callable[[str], None]
) -> StoredSweep:
    """Installs the apps, starts Ray and the store side by side, and runs the trials."""
    sweep = plan.sweep
    if not plan.lacking:
        return run_on([], plan, observer, interrupts)
    for app in distinct_apps(planned.variant for planned in plan.lacking):
        install_app(app, announce)
    with ExitStack() as stack:
        if sweep.cluster.address:
            cluster = stack.enter_context(joined_cluster(sweep.cluster.address))
        wait_for_store = stack.enter_context(creating(plan.location))
        if not sweep.cluster.address:
            announce("Starting Ray.")
            cpus = min(local_workers(sweep), Backlog(plan.lacking).width)
            cluster = stack.enter_context(private_cluster(cpus))
        slots = start_actors(cluster, plan)
        wait_for_store()
        return run_on(slots, plan, observer, interrupts)


def start_actors(cluster: Cluster, plan: Plan) -> list[Slot]:
    sweep = plan.sweep
    workers = local_workers(sweep) if cluster.is_private else sweep.cluster.workers or cluster.cpus
    browsers = (t.variant.base.browser for t in plan.lacking if t.variant.facts.needs_browser)
    browser = next(browsers, None)
    # The nodes of a cluster do not have the launcher's environment.
    names = [n for n in os.environ if n in sweep.variables or n.startswith("MLFLOW_TRACKING_")]
    environment = {**{name: os.environ[name] for name in names}, **cluster.environment}
    slots = []
    for index in range(max(1, min(workers, Backlog(plan.lacking).width))):
        cores = share_of(index, workers, usable_cores()) if cluster.is_private else []
        slots.append(Slot(Setup(plan.location, browser, environment, tuple(cores))))
    return slots


def run_on(
    slots: Sequence[Slot], plan: Plan, observer: Observer, interrupts: Interrupts
) -> StoredSweep:
    sweep, store = plan.sweep, Store(plan.location)
    interrupts.defer()
    ledger = Ledger(store, sweep, plan.earlier)
    status = Status.FAILED
    try:
        scheduler = Scheduler(slots, ledger, observer, sweep.cluster.grace_seconds)
        scheduler.run(Backlog(plan.lacking), lambda: interrupts.requested)
        stored = store.sweep(sweep.name)
        if all(stored.status_of(planned.key) is Status.FINISHED for planned in sweep.trials):
            status = Status.FINISHED
        elif interrupts.requested:
            status = Status.KILLED
        return stored
    finally:
        ledger.close(status)
