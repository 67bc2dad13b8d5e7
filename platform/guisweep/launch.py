"""Runs the trials of a sweep that have not finished yet."""

import contextlib
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from guisweep.cluster.backlog import Backlog
from guisweep.cluster.devices import cluster_devices, local_devices
from guisweep.cluster.hosts import ThisMachine
from guisweep.cluster.inspection import MachineRequirements
from guisweep.cluster.interrupts import Interrupts
from guisweep.cluster.messages import Setup
from guisweep.cluster.nodes import CHECKS_PASSED_LINE, Nodes
from guisweep.cluster.pool import Pool
from guisweep.cluster.ray_cluster import Cluster, joined_cluster, private_cluster
from guisweep.cluster.retries import EarlyStop
from guisweep.cluster.scheduler import Observer, Scheduler
from guisweep.cluster.sizing import local_workers
from guisweep.config.sweep import PlannedTrial, Sweep
from guisweep.mirror import Bundle
from guisweep.preflight import distinct_apps, distinct_models
from guisweep.tracking.client import import_mlflow
from guisweep.tracking.conflicts import check_compatible
from guisweep.tracking.creation import creating
from guisweep.tracking.location import Location
from guisweep.tracking.locking.lock import Lock, locked
from guisweep.tracking.locking.orphans import close_orphans
from guisweep.tracking.manifest import Manifest
from guisweep.tracking.reading.store import Status, Store, StoredSweep, find_sweep
from guisweep.tracking.relaunch import under_stored_keys
from guisweep.tracking.uploads import check_uploads, store_variables
from guisweep.tracking.writing.run_writer import RunWriter
from guisweep.tracking.writing.transport import relaying
from guisweep.tracking.writing.write_queue import RunWriteQueue
from guisweep_dashboards.wording import count
from guisweep_workers.core.errors import GuisweepError, InputError
from guisweep_workers.core.known import KnownIds
from guisweep_workers.core.trial import DeviceAssignment
from guisweep_workers.entry.installing import install

log = logging.getLogger(__name__)

MOST_UNPACKED_TRIALS = 100  # in one launch on a server; few people browse more in MLflow's UI


@dataclass(frozen=True, slots=True)
class Plan:
    """A sweep, what the store already holds of it, and the trials that remain to be run."""

    sweep: Sweep
    location: Location
    earlier: StoredSweep | None
    remaining: tuple[PlannedTrial, ...]
    in_process: bool = False  # the trials run in the launcher, without Ray
    known: Mapping[str, KnownIds] = field(default_factory=dict)  # by app: faults to replay last

    def __post_init__(self) -> None:
        agents = max((planned.variant.tool_facts.agents for planned in self.remaining), default=1)
        is_limited = self.sweep.cluster.workers or not self.sweep.cluster.address
        if agents > 1 and is_limited and agents > self.local_workers:
            advice = "Leave out --in-process." if self.in_process else "Raise cluster.workers."
            raise InputError(
                f"tool.agents={agents} needs {agents} actors, and this sweep has "
                f"{self.local_workers}. {advice}"
            )

    @classmethod
    def of(cls, sweep: Sweep, location: Location) -> "Plan":
        return cls.against(sweep, location, find_sweep(location, sweep.name))

    @classmethod
    def against(cls, sweep: Sweep, location: Location, earlier: StoredSweep | None) -> "Plan":
        if earlier and not sweep.is_resumed:
            sweep = under_stored_keys(sweep, earlier.manifest)
            check_compatible(earlier.manifest, Manifest.of(sweep))
        finished = earlier.finished if earlier else ()
        remaining = tuple(planned for planned in sweep.trials if planned.key not in finished)
        return cls(sweep, location, earlier, remaining)

    def run_in_process(self) -> "Plan":
        if self.sweep.cluster.address:
            raise InputError("--in-process runs on this machine. Add cluster.address=null.")
        return replace(self, in_process=True)

    @property
    def local_workers(self) -> int:
        return 1 if self.in_process else local_workers(self.sweep)

    @property
    def packs_files(self) -> bool:
        if (chosen := self.sweep.cluster.pack_files) is not None:
            return chosen
        return self.location.is_server and len(self.remaining) > MOST_UNPACKED_TRIALS


def launch(
    plan: Plan,
    observer: Observer,
    interrupts: Interrupts,
    announce: Callable[[str], None],
    cluster: Cluster | None = None,
) -> StoredSweep:
    """Run the plan's trials. This starts Ray, unless `cluster` is given, and creates the store."""
    sweep = plan.sweep
    with ExitStack() as stack:

        def take_lock() -> Lock:
            return stack.enter_context(locked(Store(plan.location), sweep.name, announce))

        # Lock an existing sweep at once, to fail fast. Create a new one only after all checks.
        lock = take_lock() if plan.earlier else None
        pool = None
        if plan.remaining:
            pool = start_pool(stack, plan, cluster, observer, interrupts, announce)
        lock = lock or take_lock()
        interrupts.defer()
        return _run_locked(_refreshed(lock, plan), lock, pool, observer, interrupts)


def start_pool(
    stack: ExitStack,
    plan: Plan,
    cluster: Cluster | None,
    observer: Observer,
    interrupts: Interrupts,
    announce: Callable[[str], None],
) -> Pool:
    """Install what the remaining trials need, and start their actors. `stack` ends them."""
    sweep, width = plan.sweep, Backlog(plan.remaining).width
    variants = list(dict.fromkeys(planned.variant for planned in plan.remaining))
    needs = MachineRequirements.of(variants, sweep.cluster)
    installs = [*distinct_apps(variants), *needs.outside_tools]
    on_devices = any(variant.facts.needs_device for variant in variants)
    upload_address = check_uploads(plan.location, sweep.name, is_stored=plan.earlier is not None)
    # The nodes of a cluster do not have the launcher's environment.
    names = [n for n in os.environ if n in sweep.variables]
    names += [n for n in os.environ if n.startswith("ANDROID_") and not sweep.cluster.address]
    environment = {name: os.environ[name] for name in names}
    environment |= store_variables(plan.location, upload_address)
    setup = Setup(
        plan.location,
        sweep.working_directory,
        browser=next(iter(needs.browsers), None),
        environment=environment,
        known=plan.known,
        packs_files=plan.packs_files,
        # An in-process trial logs to the terminal itself.
        forwards_log=log.isEnabledFor(logging.INFO) and not plan.in_process,
    )
    if sweep.cluster.address:
        bundle = Bundle.of(variants, sweep.working_directory)
        stack.enter_context(joined_cluster(sweep.cluster.address))
        setup = replace(setup, installs=installs, models=distinct_models(variants))
        nodes = Nodes(sweep.cluster, setup, needs, observer.warn, upload_address)
        nodes.check()
        announce(f"{CHECKS_PASSED_LINE} {count(nodes.capacity(), 'actor')} now.")
        assignments = cluster_devices(sweep.cluster, nodes.usable()) if on_devices else []
        wait_for_store = stack.enter_context(creating(plan.location))
        pool = Pool(nodes, setup, bundle, width, assignments)
    else:
        assignments = local_devices(sweep.cluster) if on_devices else []
        if assignments and assignments[0].avd:
            announce(f"Each actor boots an emulator of {assignments[0].avd}, read-only.")
        for component in installs:
            install(component, announce)
        wait_for_store = stack.enter_context(creating(plan.location))
        if plan.in_process:
            from guisweep.cluster.in_process import InProcessActor

            import_mlflow()  # while the store is being created
            hosts = ThisMachine(1, pins=False)
            pool = Pool(hosts, setup, None, 1, assignments, lambda _: InProcessActor(interrupts))
        else:
            pool = _local_pool(stack, plan, setup, cluster, assignments, announce)
    stack.callback(pool.close)
    wait_for_store()
    return pool


def _local_pool(
    stack: ExitStack,
    plan: Plan,
    setup: Setup,
    cluster: Cluster | None,
    assignments: Sequence[DeviceAssignment],
    announce: Callable[[str], None],
) -> Pool:
    workers, width = plan.local_workers, Backlog(plan.remaining).width
    if cluster is None:
        announce("Starting Ray.")
        cluster = stack.enter_context(private_cluster(min(workers, width), announce, import_mlflow))
    # Importing MLflow is most of an actor's start-up, and SQLite has only one writer anyway.
    relay = stack.enter_context(relaying(plan.location)) if plan.location.file else None
    setup = replace(setup, environment={**setup.environment, **cluster.environment}, relay=relay)
    return Pool(ThisMachine(workers), setup, None, width, assignments)


def _refreshed(lock: Lock, plan: Plan) -> Plan:
    """Read the store again if another launcher may have written since the plan was made."""
    seen = plan.earlier.launcher if plan.earlier else None
    is_current = seen.released and seen.number == lock.number - 1 if seen else lock.number == 1
    return plan if is_current else Plan.of(plan.sweep, plan.location)


def _run_locked(
    plan: Plan, lock: Lock, pool: Pool | None, observer: Observer, interrupts: Interrupts
) -> StoredSweep:
    sweep, store = plan.sweep, Store(plan.location)
    lock.leaves_open_runs = True
    close_orphans(store, lock.sweep_run.experiment_id, lock.number - 1)
    writer = RunWriter(store, sweep, plan.earlier, lock.number)
    write_queue = RunWriteQueue(writer, lock, sweep.cluster.patience_seconds)
    try:
        reason = _schedule(plan, pool, write_queue, observer, interrupts) if pool else ""
    except Exception as error:
        write_queue.finish(is_stopping=True)
        with contextlib.suppress(GuisweepError):
            lock.confirm()
            close_orphans(store, writer.experiment_id, lock.number)
            writer.close(Status.FAILED, str(error) if isinstance(error, GuisweepError) else "")
            lock.leaves_open_runs = False
        raise
    write_queue.finish(is_stopping=interrupts.requested)

    def conclude() -> StoredSweep:
        # A run may have been created twice, if the first response was lost.
        close_orphans(store, writer.experiment_id, lock.number)
        stored = store.sweep(sweep.name)
        if all(stored.trial_status(planned.key) is Status.FINISHED for planned in sweep.trials):
            writer.close(Status.FINISHED)
        else:
            writer.close(Status.KILLED if interrupts.requested else Status.FAILED, reason)
        lock.leaves_open_runs = False
        return replace(stored, reason=reason)

    return write_queue.retry(conclude, give_up=lambda: interrupts.requested)


def _schedule(
    plan: Plan, pool: Pool, write_queue: RunWriteQueue, observer: Observer, interrupts: Interrupts
) -> str:
    """Run the trials, and return why some were skipped, if any were."""
    finished = (r for r in plan.earlier.runs if r.status is Status.FINISHED) if plan.earlier else ()
    early_stop = EarlyStop(
        dict.fromkeys(planned.variant for planned in plan.remaining),
        proven=(run.tags["variant"] for run in finished),
    )
    backlog = Backlog(plan.remaining)
    scheduler = Scheduler(pool, write_queue, backlog, early_stop, plan.sweep.cluster, observer)
    scheduler.run(lambda: interrupts.requested)
    return scheduler.early_stop_reason
