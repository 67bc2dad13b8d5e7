"""The referee's record of one trial: states, transitions, faults and reward."""

import json
import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from guisweep_workers.core.events import (
    GRAPH_FORMAT,
    Artifact,
    Event,
    FaultFound,
    Heartbeat,
    Listener,
    Stepped,
)
from guisweep_workers.core.fault_identity import DOWN, matching_bug
from guisweep_workers.core.findings import Finding, Verdict
from guisweep_workers.core.model import (
    FAULT_REWARD,
    RESTART,
    STATE_REWARD,
    Action,
    Fault,
    Request,
    Screen,
    Step,
)
from guisweep_workers.core.moves import Move, may_have_written, worth_replaying
from guisweep_workers.core.operations import Operations
from guisweep_workers.core.requests import Reply
from guisweep_workers.core.trial import SCREENSHOTS
from guisweep_workers.core.writes import Write
from guisweep_workers.referee.click_paths import ClickPaths
from guisweep_workers.referee.seen_urls import SeenUrls
from guisweep_workers.referee.states import MAX_NEW_TEXTS_LENGTH, new_texts
from guisweep_workers.referee.unreached import Unreached
from guisweep_workers.referee.write_log import WriteLog

MAX_NEW_TEXTS, MAX_TRANSITIONS = 4, 10_000
_MAX_SIGHTINGS, _SIGHTING_MOVES = 3, 40
_FLOW_MOVES = 400
_NOT_REPLAYED = "its trial ended before it was replayed"
_ORPHAN_POPUP = "it showed only when a pop-up's address was opened without the page that opens it"


class Scoreboard:
    """Counts one trial's states, transitions and faults, and emits their events.

    What a step finds after `last_second` is recorded, but does not score. The other parameters are
    those of `Exploration`.
    """

    def __init__(
        self,
        listener: Listener,
        screenshot: Callable[[], bytes | None],
        planted: Mapping[str, str] | None = None,
        sees_steps: bool = True,
        screenshots: int = SCREENSHOTS,
        bugs: Mapping[str, str] | None = None,
        operations: Operations | None = None,
        last_second: float = math.inf,
    ) -> None:
        self._last_second = last_second
        self.sees_steps = sees_steps
        self.steps = self.bare_requests = 0  # The first includes the second.
        self.has_acted = False  # on a widget, or by opening an address
        self.findings: dict[str, Finding] = {}
        self.urls = SeenUrls()
        self.unreached = Unreached(operations or Operations())
        self.writes = WriteLog()
        self._paths = ClickPaths(Screen("", ()))
        self._last_faults: Sequence[Fault] = ()
        self._listener = listener
        self._screenshot, self._screenshots = screenshot, screenshots
        self._planted, self._bugs = planted or {}, bugs or {}
        self.lock = threading.RLock()
        self._states: dict[str, dict[str, object]] = {}
        self._late_states: dict[str, dict[str, object]] = {}
        self._transitions: Counter[tuple[str, Action, str]] = Counter()
        self._labels: dict[tuple[str, Action, str], dict[str, object]] = {}
        self._moves: list[Move] = []  # since the last restart
        self._helpers_steps: dict[int, int] = {}

    def emit(self, event: Event) -> None:
        with self.lock:
            self._listener(event)

    def begin(self, screen: Screen, faults: Sequence[Fault]) -> None:
        self._paths = ClickPaths(screen)
        self._arrive(screen, faults, 0.0)

    def watch(self, screen: Screen, faults: Sequence[Fault], seconds: float) -> None:
        with self.lock:
            self._arrive(screen, faults, seconds)
            self.emit(Heartbeat())

    def record(
        self,
        before: Screen,
        action: Action,
        performed: bool,
        after: Screen,
        faults: Sequence[Fault],
        seconds: float,
        requests: tuple[Request, ...] = (),
    ) -> Step:
        """Count a step, and return it with the true screen."""
        with self.lock:
            self.steps += 1
            if action == RESTART:
                self._moves = []
            elif performed:
                self._moves.append(Move.between(before, action, after))
                self._note_transition(before, action, after)
                self.unreached.note(before, action, after, requests)
            if performed:
                self._paths.note(before, action, after)
                self.has_acted |= bool(action.target)
                if write := Write.of(before, action, after, requests, faults):
                    rendered = [m for m in self._moves[-_FLOW_MOVES:] if m.is_offered is None]
                    self.writes.note(write, rendered, self._paths)
            new_state, new_faults = self._arrive(after, faults, seconds)
            reward = STATE_REWARD * new_state + FAULT_REWARD * len(new_faults)
            self._end_step(before.url, faults)
            ids = tuple(fault.id for fault in faults)
            outcome = after.url, after.state, reward, ids, requests
            self.emit(Stepped(self.steps, seconds, action, performed, *outcome))
            counted = tuple(fault for fault in faults if self.findings[fault.id].counts)
        return Step(action, after, reward, new_state, counted, new_faults, performed, requests)

    def record_request(self, move: Move, reply: Reply, screen: Screen, seconds: float) -> Reply:
        """Count a bare request, and return its reply with the faults that count."""
        with self.lock:
            self.steps, self.bare_requests = self.steps + 1, self.bare_requests + 1
            action, faults, is_sent = move.action, reply.faults, reply.document is not None
            self._moves.append(move)
            new = self._new_findings(faults, seconds)
            for finding in new:
                self._keep(finding)
            if not (is_sent and may_have_written(action, (r.status for r in reply.requests))):
                self._moves.pop()
            if is_sent and move.is_offered and action.target.startswith("GET "):
                self.unreached.note_opened(action.target.removeprefix("GET "))
            self._end_step(move.url, faults)
            scored = tuple(f.fault for f in new if f.counts and seconds <= self._last_second)
            ids, reward = tuple(fault.id for fault in faults), FAULT_REWARD * len(scored)
            outcome = screen.url, screen.state, reward, ids, reply.requests
            self.emit(
                Stepped(self.steps, seconds, action, is_sent, *outcome, move.url, reply.is_offered)
            )
            counted = tuple(fault for fault in faults if self.findings[fault.id].counts)
        return replace(reply, faults=counted, new_faults=scored)

    def note_link(self, url: str, page: str) -> None:
        """Note a URL that only a bare request has seen. `page` links to it, if it is given."""
        self.urls.add(url)
        if page:
            self._paths.note_link(url, page)

    def states_from(self, first: int) -> dict[str, str]:
        """Return the URL of each state that was found after the `first` ones."""
        newest = islice(reversed(self._states.items()), len(self._states) - first)
        return {state: str(details["url"]) for state, details in newest}

    def adopt(
        self,
        agent: int,
        steps: int,
        states: Mapping[str, str],
        findings: Sequence[Finding],
        events: Sequence[Event],
    ) -> None:
        """Count what another agent of the trial has found."""
        with self.lock:
            self._helpers_steps[agent] = steps
            for state, url in states.items():
                self._states.setdefault(state, {"url": url, "step": self.steps})
            known = tuple(f"{finding.folder}/" for finding in self.findings.values())
            for finding in findings:
                first = self.findings.get(finding.fault.id)
                if first is None or finding.seconds <= self._last_second < first.seconds:
                    finding.step = self.steps
                    self._keep(finding)
            for event in events:
                if not (isinstance(event, Artifact) and event.path.startswith(known)):
                    self.emit(event)

    def metrics(self) -> dict[str, float]:
        with self.lock:
            states, faults = len(self._states), len(self._scored())
            metrics: dict[str, float] = {"steps": self.steps, "states": states, "faults": faults}
            metrics["reward"] = STATE_REWARD * states + FAULT_REWARD * faults
            if not self.sees_steps:
                metrics = {"faults": faults}
            if set_aside := sum(not finding.counts for finding in self.findings.values()):
                metrics["faults_set_aside"] = set_aside
            if late := len(self.findings) - faults - set_aside:
                metrics["faults_late"] = late
            if self.bare_requests:
                metrics["bare_requests"] = self.bare_requests
            if self._helpers_steps:
                metrics["all_steps"] = self.steps + sum(self._helpers_steps.values())
            if self._planted:
                metrics["planted_faults"] = len(self.planted_fired())
            if self._bugs:
                metrics["real_bugs"] = len(self.bugs_found())
        return metrics

    def bugs_found(self) -> list[str]:
        return sorted({finding.bug for finding in self._scored()} - {""})

    def planted_fired(self) -> list[str]:
        return sorted({finding.planted for finding in self._scored()} - {""})

    def graph(self) -> Artifact:
        transitions = [
            {"from": start, "action": action.kind, "target": action.target, "to": end, "count": n}
            | self._labels[start, action, end]
            for (start, action, end), n in self._transitions.items()
        ]
        states = self._states | self._late_states
        graph = {"format": GRAPH_FORMAT, "states": states, "transitions": transitions}
        return Artifact("graph.json", json.dumps(graph).encode())

    def _scored(self) -> list[Finding]:
        in_time = (f for f in self.findings.values() if f.seconds <= self._last_second)
        return [finding for finding in in_time if finding.counts]

    def _note_transition(self, before: Screen, action: Action, after: Screen) -> None:
        """Count a transition, and keep its texts so that goals can be matched to it."""
        key = before.state, action.opened(), after.state
        if key not in self._labels and len(self._labels) >= MAX_TRANSITIONS:
            return
        self._transitions[key] += 1
        if key not in self._labels:
            widget = before.find(action.target)
            label = widget.text if widget else self.urls.texts.get(action.target, "")
            self._labels[key] = {
                "step": self.steps,
                "label": label[:MAX_NEW_TEXTS_LENGTH],
                "link": bool(widget and widget.tag == "a"),
                "news": [widget.text for widget in new_texts(before, after)[:MAX_NEW_TEXTS]],
            }

    def _arrive(
        self, screen: Screen, faults: Sequence[Fault], seconds: float
    ) -> tuple[bool, tuple[Fault, ...]]:
        """Record a screen and its faults. Return what scores: its state, and which faults."""
        self.urls.add(screen.url)
        for widget in screen.widgets:
            if url := widget.link or widget.href:
                self.urls.add(url, widget.text)
        new_state = screen.state not in self._states
        self.unreached.see(screen, is_new=new_state)
        new = self._new_findings(faults, seconds)
        self._last_faults = faults
        keeps_screenshot = new_state and len(self._states) < self._screenshots
        jpeg = self._screenshot() if keeps_screenshot or new else None
        is_late = seconds > self._last_second
        if new_state:
            states = self._late_states if is_late else self._states
            states[screen.state] = {"url": screen.url, "step": self.steps}
        if keeps_screenshot and jpeg:
            self.emit(Artifact(f"states/{screen.state}.jpg", jpeg))
        elif jpeg and self.sees_steps:
            # For the viewer, since a replay replaces the fault's own screenshot.
            self.emit(Artifact(f"states/step-{self.steps}.jpg", jpeg))
        for finding in new:
            self._keep(finding)
            if jpeg:
                self.emit(Artifact(f"{finding.folder}/screenshot.jpg", jpeg))
        if is_late:
            return False, ()
        return new_state, tuple(finding.fault for finding in new if finding.counts)

    def _end_step(self, url: str, faults: Sequence[Fault]) -> None:
        for finding in (self.findings[fault.id] for fault in faults):
            if finding.step == self.steps:
                finding.last_url = url
        if any(fault.kind == DOWN for fault in faults):
            self._moves = []  # The driver has restarted the app.

    def _new_findings(self, faults: Sequence[Fault], seconds: float) -> list[Finding]:
        new = (fault for fault in dict.fromkeys(faults) if self._is_new(fault, seconds))
        return [self._finding(fault, seconds) for fault in new]

    def _is_new(self, fault: Fault, seconds: float) -> bool:
        """Say whether a fault needs a finding. If it has one, add this occurrence to it."""
        finding, excuse = self.findings.get(fault.id), self._excuse(fault)
        if finding is None or not (finding.counts or excuse):
            return True
        # A rule that is still broken at the next step has not been broken again.
        if not excuse and not (fault in self._last_faults and fault.operation.startswith("/")):
            finding.note_repeat(fault)
            if not self._is_bare:
                finding.shortcut = self._paths.shortcut and finding.shortcut
            if seconds <= self._last_second:
                self._note_user_sighting(finding)
        return False

    @property
    def _is_bare(self) -> bool:
        """Whether the last move is a bare request, to which the browser's page is irrelevant."""
        return bool(self._moves) and self._moves[-1].is_offered is not None

    def _note_user_sighting(self, finding: Finding) -> None:
        """Keep the moves that may show that a fault needs no hand-made request after all."""
        moves, sightings = self._moves[-_SIGHTING_MOVES:], finding.user_sightings
        if finding.request_only and moves and not moves[-1].is_hand_made:
            is_new = all(moves[-1].action.target != seen[-1].action.target for seen in sightings)
            if is_new and len(sightings) < _MAX_SIGHTINGS:
                sightings.append(tuple(move for move in moves if not move.is_hand_made))

    def _excuse(self, fault: Fault) -> str:
        is_orphan = self._paths.is_orphan_popup and not (fault.is_request_fault or self._is_bare)
        return fault.excuse or _ORPHAN_POPUP * is_orphan

    def _finding(self, fault: Fault, seconds: float) -> Finding:
        moves = worth_replaying(self._moves)
        finding = Finding(fault, self.steps, seconds, moves, reason=_NOT_REPLAYED)
        planted = (name for name, sign in self._planted.items() if re.search(sign, fault.message))
        finding.planted, finding.bug = next(planted, ""), matching_bug(fault, self._bugs)
        shortcut = None if self._is_bare else self._paths.shortcut
        finding.paths, finding.request_only = self._paths.for_replaying(moves), finding.is_hand_made
        finding.shortcut = shortcut if shortcut in finding.paths else None
        if excuse := self._excuse(fault):
            finding.verdict, finding.reason = Verdict.SET_ASIDE, excuse
        return finding

    def _keep(self, finding: Finding) -> None:
        self.findings[finding.fault.id] = finding
        # Emit it at once, so that it is stored even if the actor is killed.
        self.emit(Artifact(f"{finding.folder}/fault.json", finding.dump(False).encode()))
        if finding.counts:
            self.emit(FaultFound(finding.step, finding.seconds, finding.fault))
