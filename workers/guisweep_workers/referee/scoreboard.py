"""The referee's record of one trial: states, transitions, faults and reward."""

import json
import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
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
from guisweep_workers.core.fault_identity import DOWN, bug_of
from guisweep_workers.core.findings import Finding, Move, Place
from guisweep_workers.core.model import (
    FAULT_REWARD,
    RESTART,
    STATE_REWARD,
    Action,
    Fault,
    Request,
    Screen,
)
from guisweep_workers.core.trial import SCREENSHOTS
from guisweep_workers.referee.states import MAX_NEW_TEXTS_LENGTH, new_texts
from guisweep_workers.referee.unreached import Unreached

MAX_NEW_TEXTS = 4
_CUT_SHORT = "its trial ended before it was replayed"


@dataclass(frozen=True, slots=True)
class Gain:
    """What one step added."""

    new_state: bool
    new_faults: tuple[Fault, ...]

    @property
    def reward(self) -> int:
        return STATE_REWARD * self.new_state + FAULT_REWARD * len(self.new_faults)


class Scoreboard:
    """Counts one trial's states, transitions and faults, and emits their events."""

    def __init__(
        self,
        listener: Listener,
        screenshot: Callable[[], bytes | None],
        planted: Mapping[str, str] | None = None,
        sees_steps: bool = True,
        screenshots: int = SCREENSHOTS,
        bugs: Mapping[str, str] | None = None,
    ) -> None:
        self.sees_steps = sees_steps
        self.steps = 0
        self.has_acted = False  # on a widget, or by opening an address
        self.findings: dict[str, Finding] = {}
        self.urls: dict[str, str] = {}  # each with the text of the first link to it
        self.unreached = Unreached()
        self._listener = listener
        self._screenshot, self._screenshots = screenshot, screenshots
        self._planted, self._bugs = planted or {}, bugs or {}
        self.lock = threading.RLock()
        self._states: dict[str, dict[str, object]] = {}
        self._transitions: Counter[tuple[str, Action, str]] = Counter()
        self._wording: dict[tuple[str, Action, str], dict[str, object]] = {}
        self._moves: list[Move] = []  # since the app was last fresh
        self._helpers_steps: dict[int, int] = {}

    def emit(self, event: Event) -> None:
        with self.lock:
            self._listener(event)

    def begin(self, screen: Screen, faults: Sequence[Fault]) -> None:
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
    ) -> Gain:
        with self.lock:
            self.steps += 1
            if action == RESTART:
                self._moves = []
            elif performed:
                self._moves.append(Move.between(before, action, after))
                self._note_transition(before, action, after)
                self.unreached.note(before, action, after, requests)
            self.has_acted |= performed and bool(action.target)
            gain = self._arrive(after, faults, seconds)
            for fault in gain.new_faults:
                self.findings[fault.id].place = Place.of(before, action)
            if any(fault.kind == DOWN for fault in faults):
                self._moves = []  # The driver has started the app anew.
            ids = tuple(fault.id for fault in faults)
            outcome = after.url, after.state, gain.reward, ids, requests
            self.emit(Stepped(self.steps, seconds, action, performed, *outcome))
        return gain

    def states_from(self, first: int) -> dict[str, str]:
        """Return the addresses of the states that were found after the `first` ones."""
        newest = islice(reversed(self._states.items()), len(self._states) - first)
        return {state: str(own["url"]) for state, own in newest}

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
            for finding in (own for own in findings if own.fault.id not in self.findings):
                finding.step = self.steps
                self._keep(finding)
            for event in events:
                if not (isinstance(event, Artifact) and event.path.startswith(known)):
                    self.emit(event)

    def metrics(self) -> dict[str, float]:
        with self.lock:
            states, faults = len(self._states), len(self.findings)
            metrics: dict[str, float] = {"steps": self.steps, "states": states, "faults": faults}
            metrics["reward"] = STATE_REWARD * states + FAULT_REWARD * faults
            if not self.sees_steps:
                metrics = {"faults": faults}
            if self._helpers_steps:
                metrics["all_steps"] = self.steps + sum(self._helpers_steps.values())
            if self._planted:
                metrics["planted_faults"] = len(self.planted_fired())
            if self._bugs:
                metrics["real_bugs"] = len(self.bugs_found())
        return metrics

    def bugs_found(self) -> list[str]:
        return sorted({finding.bug for finding in self.findings.values()} - {""})

    def planted_fired(self) -> list[str]:
        return sorted({finding.planted for finding in self.findings.values()} - {""})

    def graph(self) -> Artifact:
        transitions = [
            {"from": start, "action": action.kind, "target": action.target, "to": end, "count": n}
            | self._wording[start, action, end]
            for (start, action, end), n in self._transitions.items()
        ]
        graph = {"format": GRAPH_FORMAT, "states": self._states, "transitions": transitions}
        return Artifact("graph.json", json.dumps(graph).encode())

    def _note_transition(self, before: Screen, action: Action, after: Screen) -> None:
        """Count a transition, and keep its words for matching goals to it."""
        key = before.state, action.opened(), after.state
        self._transitions[key] += 1
        if key not in self._wording:
            widget = before.find(action.target)
            label = widget.text if widget else self.urls.get(action.target, "")
            self._wording[key] = {
                "step": self.steps,
                "label": label[:MAX_NEW_TEXTS_LENGTH],
                "link": bool(widget and widget.tag == "a"),
                "news": [widget.text for widget in new_texts(before, after)[:MAX_NEW_TEXTS]],
            }

    def _arrive(self, screen: Screen, faults: Sequence[Fault], seconds: float) -> Gain:
        self.urls.setdefault(screen.url, "")
        links = ((widget.link or widget.href, widget.text) for widget in screen.widgets)
        self.urls |= {url: text for url, text in links if url and not self.urls.get(url)}
        new_state = screen.state not in self._states
        self.unreached.see(screen, is_new=new_state)
        new_faults = tuple(
            fault for fault in dict.fromkeys(faults) if fault.id not in self.findings
        )
        keeps_picture = new_state and len(self._states) < self._screenshots
        picture = self._screenshot() if keeps_picture or new_faults else None
        if new_state:
            self._states[screen.state] = {"url": screen.url, "step": self.steps}
        if keeps_picture and picture:
            self.emit(Artifact(f"states/{screen.state}.jpg", picture))
        for fault in new_faults:
            planted = (
                name for name, sign in self._planted.items() if re.search(sign, fault.message)
            )
            moves = tuple(self._moves)
            finding = Finding(
                fault, self.steps, seconds, moves, next(planted, ""), reason=_CUT_SHORT
            )
            finding.bug = bug_of(fault, self._bugs)
            self._keep(finding)
            if picture:
                self.emit(Artifact(f"faults/{fault.id}/screenshot.jpg", picture))
        return Gain(new_state, new_faults)

    def _keep(self, finding: Finding) -> None:
        self.findings[finding.fault.id] = finding
        # At once, so that it is known even if the actor is killed.
        self.emit(Artifact(f"{finding.folder}/fault.json", finding.dump(False).encode()))
        self.emit(FaultFound(finding.step, finding.seconds, finding.fault))
