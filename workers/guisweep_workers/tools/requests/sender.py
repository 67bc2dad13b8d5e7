"""Sends the requests of one trial, and judges what each has found."""

from typing import NamedTuple

from guisweep_workers.core.model import Action
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.requests import Reply
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.app_model.running_mean import RunningMean
from guisweep_workers.tools.coverage_feedback import CoverageFeedback
from guisweep_workers.tools.requests.time_share import TimeShare

_MAX_LAYOUT_PARTS = 50_000
_READING_SHARE = 0.05
_USUAL_SECONDS = 0.05


class Result(NamedTuple):
    """A reply, with what was new in it."""

    reply: Reply
    has_new_layout: bool = False
    new_code: float = 0.0  # a score from 0 to 1
    seconds: float = _USUAL_SECONDS
    has_left_page: bool = False  # the login was lost, or the app went down

    @property
    def gain(self) -> float:
        return 2 * len(self.reply.new_faults) + 0.8 * self.new_code + 0.1 * self.has_new_layout


class Sender:
    """Without `mutates`, it drops a request that no page offers, and reads no coverage."""

    def __init__(self, exploration: Exploration, *, mutates: bool) -> None:
        self.share = TimeShare(counts_steps=exploration.has_step_limit)
        self.sent = self.writes = 0
        self.has_left_page = False
        self._exploration, self._mutates = exploration, mutates
        is_wanted = mutates and exploration.has_server_coverage
        self.coverage = CoverageFeedback(exploration, is_wanted=is_wanted, max_share=_READING_SHARE)
        self._layout_parts = Recent[str, None](_MAX_LAYOUT_PARTS)
        self._seconds = RunningMean()
        self._ended = 0.0

    @property
    def typical_seconds(self) -> float:
        return self._seconds.mean(_USUAL_SECONDS, 1)

    def begin(self) -> None:
        self.has_left_page, self._ended = False, self._exploration.seconds
        self.coverage.score()  # The browser has run that code.

    def send(self, request: Action, page: str) -> Result:
        exploration, screen = self._exploration, self._exploration.screen
        if not (self._mutates or exploration.is_offered(request)):
            # It costs a little all the same, or a burst of such requests would never end.
            self.share.credit -= 0.01 if self.share.counts_steps else 0.001
            return Result(Reply(None))
        reply = exploration.send(request, page)
        is_good = reply.document is not None and 0 < reply.document.status < 400
        layout = reply.document.layout if reply.document and is_good else frozenset()
        new_parts = [part for part in layout if part not in self._layout_parts]
        self._layout_parts.update(dict.fromkeys(new_parts))
        new_code, has_left_page = self.coverage.score() or 0.0, exploration.screen is not screen
        # The time to choose a request counts as its own.
        began, self._ended = self._ended, exploration.seconds
        seconds = _USUAL_SECONDS if self.share.counts_steps else self._ended - began
        result = Result(reply, bool(new_parts), new_code, seconds, has_left_page)
        self.share.note_request(seconds, has_gained=result.gain > 0)
        self._seconds.add(min(seconds, 10 * self.typical_seconds))
        self.sent, self.writes = self.sent + 1, self.writes + (not request.target.startswith("GET"))
        self.has_left_page |= has_left_page
        return result
