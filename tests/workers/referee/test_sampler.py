import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from trials import Record

from guisweep_workers.core.events import Artifact, Sampled
from guisweep_workers.core.model import Request
from guisweep_workers.core.step_grid import grid_step_from
from guisweep_workers.coverage.meter import Tally
from guisweep_workers.referee.sampler import Sampler, interval
from guisweep_workers.referee.scoreboard import Scoreboard


@pytest.mark.parametrize(
    ("spent", "to_read", "expected"), [(0, 0.001, 1), (3600, 0.001, 36), (0, 0.1, 2), (0, 5, 4)]
)
def test_samples_grow_rarer_with_the_time_spent_and_with_their_cost(spent, to_read, expected):
    assert interval(spent, to_read) == expected


@given(st.integers(0, 10**9))
def test_the_grid_is_never_far_ahead(step):
    on_grid = grid_step_from(step)
    assert step <= on_grid <= 1.25 * step
    assert grid_step_from(on_grid) == on_grid


class SlowMeter:
    def read(self):
        time.sleep(0.01)
        return {"lines": Tally(covered=1, total=2)}


@pytest.mark.parametrize(("is_timed", "readings"), [(True, 1), (False, 5)])
def test_a_slow_meter_takes_little_of_a_timed_budget(is_timed, readings):
    record = Record()
    board = Scoreboard(record, lambda: None)
    sampler = Sampler(board, [SlowMeter()], lambda: {"seconds": 0.1})
    for _ in range(5):
        board.steps += 1
        sampler.after_step(was_rewarded=False, is_timed=is_timed)
    assert record.series("steps") == [1, 2, 3, 4, 5]
    assert len(record.series("covered/lines")) == readings


class StillMeter:
    def __init__(self, measure):
        self.measure, self.tally = measure, Tally(covered=1, total=9)

    def read(self):
        return {self.measure: self.tally}


@pytest.mark.parametrize(
    ("measure", "urls", "status", "gain", "has_failed"),
    [
        ("lines", ["/", "/cart", "/orders"], 200, 0, True),
        ("lines", ["/", "/cart", "/orders"], 200, 1, False),
        ("lines", ["/", "/cart", "/orders"], 404, 0, False),
        ("lines", ["/", "/poll?at=1", "/poll?at=2"], 200, 0, False),
        ("javascript", ["/", "/cart", "/orders"], 200, 0, False),
    ],
)
def test_a_server_measure_that_stays_flat_over_several_routes_has_failed(
    measure, urls, status, gain, has_failed
):
    record, meter = Record(), StillMeter(measure)
    sampler = Sampler(Scoreboard(record, lambda: None), [meter], lambda: {"seconds": 0.1})
    sampler.sample()
    sampler.start()
    sampler.after_step(False, False, [Request("GET", url, status) for url in urls])
    meter.tally.covered += gain
    sampler.stop()
    assert ("did not grow" in record.tags.get("warning/coverage", "")) == has_failed
    assert (f"gained/{measure}" not in record.of(Sampled)[-1].metrics) == has_failed
    assert (not record.of(Artifact)) == has_failed
