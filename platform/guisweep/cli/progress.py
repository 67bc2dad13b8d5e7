"""Shows a sweep's progress: a live table on a terminal, and plain lines elsewhere."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from guisweep.cli.terminal import duration, out, plain, print_problem, say
from guisweep.cluster.messages import Outcome, Progress
from guisweep.cluster.scheduler import Observer
from guisweep.cluster.slot import Job
from guisweep.tracking.reading.store import Status
from guisweep_dashboards.wording import shortened

HEARTBEAT_SECONDS = 30.0
_REDRAW_SECONDS = 0.25
_MAX_ACTORS_SHOWN = 32


@dataclass
class PlainProgress:
    """Prints a line when a trial ends, and one for each busy actor after a long silence."""

    total: int
    is_brief: bool = False  # if so, a trial that finished gets no line
    _ended: int = 0
    _printed: float = field(default_factory=time.monotonic)

    def tick(self, jobs: Sequence[Job | None]) -> None:
        if time.monotonic() - self._printed >= HEARTBEAT_SECONDS:
            self._printed = time.monotonic()
            for number, job in enumerate(jobs[:_MAX_ACTORS_SHOWN], 1):
                if job:
                    state = ", ".join(filter(None, (job.progress.phase, _counts(job.progress))))
                    say(f"actor {number}: {job.title}: {state}")

    def ended(self, job: Job, outcome: Outcome, retried: bool) -> None:
        self._ended += not retried
        self._printed = time.monotonic()
        head = f"[{self._ended:{len(str(self.total))}}/{self.total}] {job.title}"
        if outcome.status is Status.FINISHED:
            if not self.is_brief:
                say(f"{head}: {_counts(outcome.progress)}")
        elif retried:
            say(f"{head}: will be retried: {shortened(outcome.reason)}", "yellow")
        else:
            say(f"{head}: {outcome.status}: {shortened(outcome.reason)}", "red")

    def warn(self, text: str) -> None:
        print_problem("warning", text)


class LiveProgress(PlainProgress):
    """Redraws a table of the actors on a terminal."""

    def __init__(self, total: int, live: Live, is_brief: bool = False) -> None:
        super().__init__(total, is_brief)
        self._live = live
        self._began = time.monotonic()
        self._drawn = 0.0

    def tick(self, jobs: Sequence[Job | None]) -> None:
        now = time.monotonic()
        if now - self._drawn < _REDRAW_SECONDS:
            return
        self._drawn = now
        table = Table(box=None, pad_edge=False, header_style="dim", expand=True)
        table.add_column("actor", justify="right")
        table.add_column("trial", no_wrap=True, ratio=1)
        table.add_column("budget", width=10)
        for heading in ("steps", "states", "faults"):
            table.add_column(heading, justify="right")
        for number, job in enumerate(jobs[:_MAX_ACTORS_SHOWN], 1):
            if job is None:
                table.add_row(str(number), plain("waiting", "dim"))
                continue
            exploring = job.progress.phase in ("exploring", "planning")
            bar = ProgressBar(1, _spent(job), width=10) if exploring else plain(job.progress.phase)
            table.add_row(str(number), plain(job.title), bar, *_numbers(job.progress).values())
        footer = f"{self._ended} of {self.total} trials ended in {duration(now - self._began)}"
        if len(jobs) > _MAX_ACTORS_SHOWN:
            footer += f"; {sum(map(bool, jobs)):,} of {len(jobs):,} actors are busy"
        self._live.update(Group(table, plain(footer, "dim")), refresh=True)


@contextmanager
def watching(total: int, is_live: bool = True, is_brief: bool = False) -> Iterator[Observer]:
    if is_live and out.is_terminal and not out.is_dumb_terminal:
        with Live(console=out, auto_refresh=False, transient=True) as live:
            yield LiveProgress(total, live, is_brief)
    else:
        yield PlainProgress(total, is_brief)


def _numbers(progress: Progress) -> dict[str, str]:
    """Return a trial's counts as text. On Android, an outside tool has no steps or states."""
    known = {**progress.metrics, **({"steps": progress.steps} if progress.steps else {})}
    return {n: f"{known[n]:,.0f}" if n in known else "" for n in ("steps", "states", "faults")}


def _counts(progress: Progress) -> str:
    if "success" in progress.metrics:
        return f"problems {progress.steps:,}, solved {progress.metrics['success']:.0%}"
    return ", ".join(f"{name} {value}" for name, value in _numbers(progress).items() if value)


def _spent(job: Job) -> float:
    """Return the share of its budget that a trial has spent."""
    budget = job.trial.budget
    by_steps = job.progress.steps / budget.steps if budget.steps else 0
    by_time = job.progress.metrics.get("seconds", 0) / budget.seconds if budget.seconds else 0
    return min(1, max(by_steps, by_time))
