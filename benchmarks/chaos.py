"""Five trials on two worker nodes, with 20 faults injected. Exits 1 if anything is lost or left.

sudo .venv/bin/python benchmarks/chaos.py    # needs guisweep[cluster], PostgreSQL and iproute2
"""

import contextlib
import json
import secrets
import shutil
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import psutil
from testbed import HUB, TRACKING_URI, Node, Testbed, answers, isolate, testbed, until, words_of

from guisweep.tracking.location import Location
from guisweep.tracking.reading.store import Run, Status, Store

TRIALS = 5
STEPS = 200
SWEEP = (
    f"run name=chaos tool=puppet app=pages trials={TRIALS} budget.steps={STEPS} shrink.seconds=0 "
    "cluster.address=auto cluster.retries=20 cluster.grace_seconds=3"
)
OUTAGE_SECONDS = 60
LINGER_SECONDS = 10
TRIAL_WORDS = ("chromium", "chromedriver", "http.server", "guisweep-watchdog", "SweepActor")


class Chaos:
    def __init__(self, bed: Testbed) -> None:
        self.bed = bed
        self.secret = {"CHAOS_SECRET": secrets.token_hex(8)}  # known to the head alone
        self.lingered: list[float] = []
        self._turn = 0
        self._launches = 1

    def submit(self) -> None:
        bed = self.bed
        bed.start_postgres()
        bed.start_mlflow()
        bed.start_head(env=self.secret)
        for _ in range(2):
            bed.add_worker()
        bed.wait_until_ready()
        self.store = Store(Location(TRACKING_URI))
        project = bed.head.outside("work/conf")
        shutil.copytree(Path(__file__).with_name("chaos_project") / "conf", project)
        options = ["--no-wait", "--submission-id=chaos", "--working-dir=."]
        self._job("submit", *options, "--", "guisweep", *SWEEP.split())
        shutil.rmtree(project)  # so that `resume` has only the store

    def faults(self) -> list[tuple[str, Callable[[], None]]]:
        browser = ("kill the browser", partial(self.kill_part, "--remote-debugging"))
        app = ("kill the app's server", self.kill_app)
        actor = ("kill an actor", self.kill_actor)
        return [
            browser,
            app,
            actor,
            ("a tool raises", partial(self.order, "raise")),
            ("kill chromedriver, and let that trial finish", self.kill_driver),
            ("SIGTERM to the launcher, by `ray job stop`", self.stop_job),
            ("a tool hangs", partial(self.order, "hang")),
            browser,
            ("kill a whole node, and add another", self.kill_node),
            app,
            ("fill a node's disk", self.fill_disk),
            ("SIGKILL to the launcher", partial(self.signal_launcher, signal.SIGKILL)),
            ("kill a raylet, and start it again", self.kill_raylet),
            ("kill PostgreSQL, and start it again", self.kill_postgres),
            actor,
            ("unplug a node for 5 s", self.unplug),
            ("Ctrl-C to the launcher", partial(self.signal_launcher, signal.SIGINT)),
            browser,
            actor,
            (f"kill MLflow for {OUTAGE_SECONDS} s, while trials end and begin", self.kill_mlflow),
        ]

    def victim(self) -> Node:
        """A node whose trial is taking steps; the two take turns."""
        self._turn += 1
        nodes = self.bed.workers[:: (-1) ** self._turn]
        for node in nodes:
            node.outside("tmp/pulse").unlink(missing_ok=True)
        with contextlib.suppress(TimeoutError):
            return until(lambda: nodes[0].outside("tmp/pulse").exists() and nodes[0], "", 2)
        return until(
            lambda: next((n for n in nodes if n.outside("tmp/pulse").exists()), None), "a step"
        )

    def kill_part(self, word: str) -> None:
        node = self.victim()
        with self._costing_an_attempt():
            for process in node.processes(word):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()

    def kill_app(self) -> None:
        """That is a fault of the app, and costs no attempt."""

        def outages() -> float:
            attempts = self.store.sweep("chaos").attempts.values()
            return sum(run.metrics.get("faults", 0) for runs in attempts for run in runs)

        node, before = self.victim(), outages()
        for process in node.processes("http.server"):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        until(lambda: outages() > before, "the fault to be recorded")

    def kill_driver(self) -> None:
        node, finished = self.victim(), self._count(Status.FINISHED)
        node.processes("chromedriver")[0].kill()
        node.outside("tmp/orders").write_text("finish")
        until(lambda: self._count(Status.FINISHED) > finished, "a trial to finish")

    def kill_actor(self) -> None:
        node = self.victim()
        with self._costing_an_attempt(), self._leaving_nothing(node):
            node.processes("SweepActor")[0].kill()

    def order(self, order: str) -> None:
        node = self.victim()
        with self._costing_an_attempt():
            node.outside("tmp/orders").write_text(order)

    def kill_node(self) -> None:
        node = self.victim()
        with self._costing_an_attempt():
            node.kill()
            self.bed.workers.remove(node)
            added = self.bed.add_worker()
        until(added.outside("tmp/pulse").exists, "the new node to be used")

    def kill_raylet(self) -> None:
        node = self.victim()
        with self._costing_an_attempt():
            with self._leaving_nothing(node):
                node.processes("raylet/raylet")[0].kill()
            until(lambda: not node.processes("start_node.py"), "Ray to end")
            self.bed.join(node)

    def fill_disk(self) -> None:
        until(lambda: all(n.processes("http.server") for n in self.bed.workers), "both nodes")
        filler = self.victim().outside("filler")
        with self._costing_an_attempt(), contextlib.suppress(OSError), filler.open("wb") as file:
            while True:
                file.write(bytes(1_000_000))
        filler.unlink()

    def unplug(self) -> None:
        node = self.victim()
        node.plug("down")
        time.sleep(5)
        node.plug("up")

    def kill_postgres(self) -> None:
        self.victim()
        server = psutil.Process(self.bed.postgres.process.pid)
        for process in [server, *server.children()]:
            process.kill()
        self.bed.postgres.kill()
        time.sleep(5)
        self.bed.postgres.start()
        until(lambda: self.bed.postgres.output().count("ready to accept") == 2, "PostgreSQL")

    def kill_mlflow(self) -> None:
        until(lambda: all(n.processes("http.server") for n in self.bed.workers), "both nodes")
        self.victim()
        self.outage_began = time.time()
        self.bed.mlflow.kill()
        for node in self.bed.workers:
            node.outside("tmp/orders").write_text("finish all")
        time.sleep(OUTAGE_SECONDS)
        self.bed.mlflow.start()
        until(lambda: answers(HUB, 5000), "MLflow")

    def stop_job(self) -> None:
        self.victim()
        self._job("stop", "chaos")
        self._job("logs", "chaos")
        until(lambda: not self._count(Status.RUNNING), "the runs to be closed", 5)
        self._resume()

    def signal_launcher(self, number: signal.Signals) -> None:
        self.victim()
        with self._leaving_nothing(*self.bed.workers):
            self.bed.head.processes("guisweep resume")[0].send_signal(number)
        status = self.launcher.process.wait(60)
        assert status == (130 if number is signal.SIGINT else -number), self.launcher.output()
        until(lambda: not self._count(Status.RUNNING), "the runs to be closed", 30)
        self._resume()

    def verify(self) -> None:
        assert self.launcher.process.wait(180) == 0, self.launcher.output()
        nodes = (self.bed.head, *self.bed.workers)

        def left() -> list[psutil.Process]:
            return [p for n in nodes for word in TRIAL_WORDS for p in n.processes(word)]

        until(lambda: not left(), "every process to end", LINGER_SECONDS)
        sweep = self.store.sweep("chaos")
        runs = [run for attempts in sweep.attempts.values() for run in attempts]
        finished = [run for run in runs if run.status is Status.FINISHED]
        assert sorted(r.trial for r in finished) == sorted(t.key for t in sweep.manifest.trials)
        assert len(finished) == TRIALS
        assert all(run.reason for run in runs if run.status is not Status.FINISHED)
        assert not self.store.client.search_runs([sweep.experiment_id], "status = 'RUNNING'")
        files = sum(self._read_all(run_id) for run_id in [sweep.run_id, *(r.id for r in runs)])
        assert self.secret["CHAOS_SECRET"] not in repr(runs)
        for run in finished:
            trace = self.store.read(run.id, "trace.jsonl").splitlines()
            assert [json.loads(line)["step"] for line in trace] == list(range(1, STEPS + 1))
            assert run.metrics["steps"] == STEPS
        report = json.loads(self.bed.head.run("guisweep", "status", "chaos", "--json")[1])
        assert (report["finished"], report["launcher"]) == (TRIALS, None)
        self._print(runs, finished, files)

    def _print(self, runs: list[Run], finished: list[Run], files: int) -> None:
        print(f"\n{len(runs)} attempts in {self._launches} launches:")
        for reason, times in Counter(f"{r.status}: {r.reason[:100]!r}" for r in runs).most_common():
            print(f"  {times:2}  {reason}")
        starts = (self.store.client.get_run(run.id).info.start_time / 1000 for run in finished)
        in_outage = sum(0 < start - self.outage_began < OUTAGE_SECONDS for start in starts)
        print(f"{len(finished)} finished, one for each trial; {in_outage} began during the outage")
        print(f"0 RUNNING, 0 processes left, {files} artifacts read through the server")
        print(f"A process outlived its owner by at most {max(self.lingered):.1f} s")

    def _read_all(self, run_id: str) -> int:
        with tempfile.TemporaryDirectory() as folder:
            for name in self.store.artifacts(run_id):
                self.store.download(run_id, name, Path(folder))
            files = [path for path in Path(folder).rglob("*") if path.is_file()]
            assert not any(self.secret["CHAOS_SECRET"].encode() in f.read_bytes() for f in files)
            return len(files)

    def _count(self, status: Status) -> int:
        time.sleep(0.5)
        experiment = self.store.client.get_experiment_by_name("chaos")
        assert experiment
        condition = f"status = '{status.upper()}'"
        return len(list(self.store.search(experiment.experiment_id, "trial", condition)))

    @contextlib.contextmanager
    def _costing_an_attempt(self) -> Iterator[None]:
        """Shows that the fault struck, and that it was recorded."""
        before = self._count(Status.FAILED)
        yield
        until(lambda: self._count(Status.FAILED) > before, "the attempt to be marked")

    @contextlib.contextmanager
    def _leaving_nothing(self, *nodes: Node) -> Iterator[None]:
        owned = [p for node in nodes for word in TRIAL_WORDS for p in node.processes(word)]
        yield
        began = time.monotonic()
        until(
            lambda: not any(p.is_running() and words_of(p) for p in owned), "its processes to end"
        )
        self.lingered.append(time.monotonic() - began)
        assert self.lingered[-1] < LINGER_SECONDS

    def _job(self, verb: str, *words: str) -> None:
        status, output = self.bed.head.run(
            "ray", "job", verb, "--address=http://127.0.0.1:8265", *words
        )
        assert status == 0, output

    def _resume(self) -> None:
        self._launches += 1
        log = f"launch{self._launches}"
        self.launcher = self.bed.head.start(log, "guisweep", "resume", "chaos", env=self.secret)


def main() -> None:
    isolate()
    with testbed() as bed:
        chaos, began = Chaos(bed), time.monotonic()
        chaos.submit()
        for number, (title, inject) in enumerate(chaos.faults(), 1):
            print(f"{time.monotonic() - began:4.0f} s  {number:2}. {title}")
            inject()
        chaos.verify()
        print(f"Passed in {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
