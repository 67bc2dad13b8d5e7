"""Samples a trial's metrics after steps, and also on a timer."""

import json
import threading
import time
from collections import deque
from collections.abc import Callable, Container, Iterable, Sequence
from http import HTTPStatus
from itertools import groupby

from guisweep_workers.core.events import COVERAGE_FORMAT, Artifact, Sampled, Tagged
from guisweep_workers.core.hooks import adapt
from guisweep_workers.core.model import Request
from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.core.requests import SourceWord
from guisweep_workers.core.step_grid import grid_step_from
from guisweep_workers.coverage.meter import Meter, MeterError, Tally
from guisweep_workers.referee.agent import Agent, Tallies
from guisweep_workers.referee.clock import Clock
from guisweep_workers.referee.scoreboard import Scoreboard

FIRST_INTERVAL = 1.0
# The interval grows with the time spent, so that a night gives hundreds of points, not 30,000.
INTERVAL_SHARE = 0.01
# Reading a heavy page's coverage blocks that page, so such readings are spaced out.
PAUSE_PER_READING_SECOND = 20
LONGEST_PAUSE = 4.0
# Readings after a step are on the tool's time, and may take this share of it.
READING_SHARE = 0.02
FREE_READING_SECONDS = 0.001
# The closing reading begins at least this long before the budget ends, so that it ends in time.
CLOSING_SECONDS = 0.1
# Serving this many routes runs some new code. Fewer may be the start page's, which ran before.
ROUTES_THAT_GAIN = 3
_IN_BROWSER = "javascript"


class Sampler:
    """Reads the scoreboard and the meters during a trial, and emits their metrics.

    A reading of coverage scores only if it ends within the budget. A later one may hold code that
    ran after the budget, since a step that is under way is never cut off.
    """

    def __init__(
        self,
        board: Scoreboard,
        meters: Sequence[Meter],
        gauges: Callable[[], dict[str, float]],
        agent: Agent | None = None,
        clock: Clock | None = None,
    ) -> None:
        """`gauges` gives the metrics that are not the board's, `seconds` among them."""
        self._board, self._agent = board, agent or Agent()
        self._meters, self._clock = [adapt(meter, Meter) for meter in meters], clock or Clock(None)
        self._coverage: dict[str, float] = {}  # the metrics of the last reading within the budget
        self._closing_seconds = CLOSING_SECONDS
        self._last_step_ended = self._longest_step = 0.0  # by the trial's clock
        self._gauges = gauges
        self._tallies: dict[str, Tally] = {}
        self._meter_of: dict[str, Meter] = {}  # by measure
        self._at_start: dict[str, int] | None = None
        self._reported: dict[tuple[str, str], dict[str, int]] = {}  # by measure and file
        self._errors: dict[Meter, str] = {}
        self._routes: set[tuple[str, str]] = set()  # (method, route) of the requests served
        self._failed: set[str] = set()  # measures that did not grow
        self._grid_step = 1
        self._last_reading = self._all_readings = 0.0  # seconds, after steps
        self._lock = threading.RLock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._tick, name="sampler", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Take the last sample, and store what was covered."""
        self._stopped.set()
        self._thread.join()
        self._sample_last()
        for meter in self._meters:
            self._tallies |= {name: t for name, t in meter.read_by_source().items() if t.total}
        for measure, tally in self._agent.pool_last(self._board, self._tallies).items():
            if measure not in self._failed:
                self._board.emit(Artifact(f"coverage/{measure}.json", _dump(tally)))
        if reasons := " ".join([*self._errors.values(), *map(_why_flat, sorted(self._failed))]):
            self._board.emit(Tagged("warning/coverage", f"Coverage is missing: {reasons}"))

    def after_step(
        self, was_rewarded: bool, is_timed: bool, requests: Iterable[Request] = ()
    ) -> None:
        """Sample after a step that scored or is on the grid. Slow meters may be skipped."""
        if len(self._routes) < ROUTES_THAT_GAIN:
            served = (request for request in requests if request.status < HTTPStatus.BAD_REQUEST)
            self._routes |= {(r.method, mask_ids(r.url.partition("?")[0])) for r in served}
        is_on_grid = self._board.steps >= self._grid_step
        is_free, may_be_last = self._last_reading < FREE_READING_SECONDS, self._may_be_last_step()
        if not (is_on_grid or was_rewarded):
            if is_free and may_be_last:  # A simulated app's clock outruns the closing reading.
                began = time.monotonic()
                self._measure()
                self._last_reading = time.monotonic() - began
            return
        self._grid_step = grid_step_from(self._board.steps + 1)
        began, allowed = time.monotonic(), READING_SHARE * self._gauges()["seconds"]
        if is_free or self._all_readings < allowed or (is_on_grid and not is_timed):
            self.sample()
            self._last_reading = time.monotonic() - began
            self._all_readings += self._last_reading
        else:
            self._emit({})

    def sample(self) -> None:
        """Read the meters and emit the metrics, unless the budget has ended meanwhile."""
        with self._lock:
            began, is_first = time.monotonic(), self._at_start is None
            if is_first:
                self._collect()  # Otherwise a late report of the start page would be a gain.
            if self._measure():
                self._emit(self._coverage)
            if is_first:
                self._expect_closing(time.monotonic() - began)

    def covered(self) -> int:
        """Read the meters, and count the units hit over all measures."""
        with self._lock:
            for meter in self._meters:
                self._read(meter)
            return sum(tally.covered for tally in self._tallies.values())

    def main_covered(self, preferred: str | None) -> int:
        """Count the units hit of one measure: `preferred`, or else the server's."""
        with self._lock:
            if not (measure := self._main_measure(preferred)):
                return 0
            self._read(self._meter_of[measure])
            return self._tallies[measure].covered

    def is_main_in_server(self, preferred: str | None) -> bool:
        with self._lock:
            return self._main_measure(preferred) not in ("", _IN_BROWSER)

    def source_words(self) -> list[SourceWord]:
        return [word for meter in self._meters for word in meter.source_words()]

    def newly_hit(self) -> dict[str, dict[str, int]]:
        """Return the units that the readings since the last call have added, by measure."""
        fresh: dict[str, dict[str, int]] = {measure: {} for measure in self._tallies}
        with self._lock:
            for measure, tally in self._tallies.items():
                for file, hit in list(tally.hit.items()):
                    if hit != (reported := self._reported.get((measure, file), {})):
                        now = self._reported[measure, file] = dict(hit)
                        added = now.items() - reported.items()
                        fresh[measure] |= {f"{file}:{unit}": weight for unit, weight in added}
        return fresh

    def _main_measure(self, preferred: str | None) -> str:
        return min(self._tallies, key=lambda m: (m != preferred, m == _IN_BROWSER, m), default="")

    def _measure(self) -> bool:
        """Read the meters. Return whether the reading ended within the budget, and so scores."""
        with self._lock:
            self.covered()
            if self._at_start is None:
                self._at_start = {name: tally.covered for name, tally in self._tallies.items()}
            if is_in_time := self._clock.seconds_left >= 0:
                self._score(self._tallies)
            return is_in_time

    def _score(self, tallies: Tallies) -> None:
        for measure, tally in self._agent.pool(self._board, tallies).items():
            self._coverage[f"gained/{measure}"] = self._gain(measure, tally)
            self._coverage[f"covered/{measure}"] = tally.covered
            self._coverage[f"coverage/{measure}"] = 100 * tally.covered / tally.total

    def _gain(self, measure: str, tally: Tally) -> int:
        return tally.covered - (self._at_start or {}).get(measure, 0)

    def _sample_last(self) -> None:
        """Emit the trial's scores, without the measures that have failed."""
        with self._lock:
            self._collect()
            if not self._measure():
                self._score({})  # Other agents may still have readings that they took in time.
            self._failed = {name for name in self._tallies if self._is_flat(name)}
            self._emit(
                {n: v for n, v in self._coverage.items() if n.partition("/")[2] not in self._failed}
            )

    def _is_flat(self, measure: str) -> bool:
        """Say whether a server's measure has not grown, although its code must have run."""
        tally, has_served = self._tallies[measure], len(self._routes) >= ROUTES_THAT_GAIN
        has_gained = self._gain(measure, tally) or self._coverage.get(f"gained/{measure}")
        can_gain = measure != _IN_BROWSER and tally.covered < tally.total
        return has_served and can_gain and not has_gained

    def _may_be_last_step(self) -> bool:
        """Note that a step has ended, and say whether the next might end after the budget."""
        before, self._last_step_ended = self._last_step_ended, self._clock.seconds
        self._longest_step = max(self._longest_step, self._last_step_ended - before)
        return 0 <= self._clock.seconds_left < 2 * self._longest_step

    def _expect_closing(self, seconds_to_read: float) -> None:
        self._closing_seconds = max(CLOSING_SECONDS, 2 * seconds_to_read)

    def _read(self, meter: Meter) -> None:
        try:
            tallies = {name: tally for name, tally in meter.read().items() if tally.total}
        except MeterError as error:
            self._errors[meter] = str(error)
        else:
            self._tallies |= tallies
            self._meter_of |= dict.fromkeys(tallies, meter)
            self._errors.pop(meter, None)

    def _emit(self, coverage: dict[str, float]) -> None:
        with self._board.lock:  # so that samples from both threads leave in order
            metrics = self._board.metrics() | self._gauges() | coverage
            # An outside tool's steps are not known, so its samples go by seconds.
            self._board.emit(Sampled(int(metrics.get("steps", metrics["seconds"])), metrics))

    def _collect(self) -> None:
        for meter in self._meters:
            meter.collect()

    def _tick(self) -> None:
        # The shortest of the last few readings counts, as one may have waited for a busy page.
        durations = deque([0.0], maxlen=3)
        while True:
            pause = interval(self._gauges()["seconds"], min(durations))
            until_closing = max(self._clock.seconds_left - self._closing_seconds, 0)
            if self._stopped.wait(min(pause, until_closing)):
                return
            began, is_closing = time.monotonic(), until_closing <= pause
            if is_closing:
                self._collect()
            self.sample()
            durations.append(time.monotonic() - began)
            if is_closing:
                # If it was quicker than expected, there is time for another, nearer the end.
                self._expect_closing(durations[-1])
                if self._clock.seconds_left <= self._closing_seconds:
                    return


def interval(seconds_spent: float, seconds_to_read: float) -> float:
    pause = min(PAUSE_PER_READING_SECOND * seconds_to_read, LONGEST_PAUSE)
    return max(FIRST_INTERVAL, INTERVAL_SHARE * seconds_spent, pause)


def _why_flat(measure: str) -> str:
    return (
        f"the measure '{measure}' did not grow while the server served several routes. Check that "
        "'coverage' names the code that serves them, and that this code runs in a process that "
        "'start' starts."
    )


def _dump(tally: Tally) -> bytes:
    files = {
        file: {"total": sum(units.values()), "hit": hit, "unrun": _unrun_ranges(units, hit)}
        for file, units in sorted(tally.known.items())
        for hit in [tally.hit.get(file, {})]
    }
    return json.dumps({"format": COVERAGE_FORMAT, "files": files}, separators=(",", ":")).encode()


def _unrun_ranges(units: Iterable[str], hit: Container[str]) -> list[tuple[int, int]]:
    """Return the first and the last line of each stretch that did not run."""
    lines = sorted(int(unit) for unit in units if unit.isdecimal())
    stretches = (
        list(stretch) for ran, stretch in groupby(lines, lambda n: str(n) in hit) if not ran
    )
    return [(stretch[0], stretch[-1]) for stretch in stretches]
