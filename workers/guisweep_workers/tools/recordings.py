"""Follows recorded tests with the actions that the driver offers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from guisweep_workers.core.model import RESTART, WITHOUT_TARGET, Action, Kind, Widget
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.scripts.recording import RecordedStep, UnmatchedError
from guisweep_workers.scripts.recording_files import read_recordings

_FILLS = (Kind.TYPE, Kind.SELECT, Kind.UPLOAD)
_MAX_SHOWN = 3


def follow_recordings(
    exploration: Exploration, files: Sequence[Path], take: Callable[[Action], object]
) -> None:
    """Follow the recorded tests in some files.

    Gives `take` each action to perform. Each test gets a fresh app, as its author expects.
    """
    follower = _Follower(exploration, take)
    with follower.reporting():
        recordings = (recording for file in files for recording in read_recordings(file))
        for number, recording in enumerate(recordings):
            if number:
                take(RESTART)
            for step in recording:
                follower.follow(step)
            follower.flush()


class _Follower:
    """Holds back the fields of a form, so that they and its sending become one `submit`."""

    def __init__(self, exploration: Exploration, take: Callable[[Action], object]) -> None:
        self._exploration = exploration
        self._take = take
        self._held: dict[str, tuple[Widget, str]] = {}
        self._form = ""
        self._matched = 0
        self._unmatched: list[str] = []

    @contextmanager
    def reporting(self) -> Iterator[None]:
        ended = False
        try:
            yield
            ended = True
        finally:
            self._exploration.log("seed_steps_matched", self._matched)
            self._exploration.log("seed_steps_unmatched", len(self._unmatched))
            if self._unmatched:
                self._exploration.save("unmatched.txt", "\n".join(self._unmatched) + "\n")
                shown = "; ".join(self._unmatched[:_MAX_SHOWN])
                self._exploration.warn(
                    "seeds", f"Seed steps were skipped, all listed in tool/unmatched.txt: {shown}."
                )
            if not ended and not self._exploration.has_budget:
                self._exploration.warn("seeds_unfinished", "The budget ended within the seeds.")

    def follow(self, step: RecordedStep) -> None:
        try:
            try:
                self._follow(step)
            except UnmatchedError:
                if not self._held or step.problem:
                    raise
                self.flush()  # What was filled in may bring up the step's widget, or enable it.
                self._follow(step)
        except UnmatchedError as error:
            self._unmatched.append(f"{step.where}: {error}")
        else:
            self._matched += 1

    def flush(self) -> None:
        held, self._held = self._held, {}
        for widget, value in held.values():
            self._take(_filling(widget, value))

    def _follow(self, step: RecordedStep) -> None:
        if step.problem:
            raise UnmatchedError(step.problem)
        if step.kind in WITHOUT_TARGET:
            self.flush()
            self._take(Action(step.kind))
            return
        widget, action = self._exploration.match(step)
        if self._held and not (widget and widget.form and widget.form == self._form):
            self.flush()
            widget, action = self._exploration.match(step)
        if widget is None:
            if action.kind is not Kind.GOTO or action.target != self._exploration.screen.url:
                self._take(action)
        elif action.kind in _FILLS:
            self._hold(widget, action.value or "")
        elif action.kind is Kind.CLICK and widget.form and (ticked := self._ticked(widget)):
            self._hold(widget, ticked)
        elif action.kind is not Kind.CLICK or not widget.input or action in widget.actions:
            self._act(widget, action)  # Any other click only puts the cursor into a field.

    def _hold(self, widget: Widget, value: str) -> None:
        self._held.pop(widget.locator, None)  # The last choice of a radio group must come last.
        self._held[widget.locator], self._form = (widget, value), widget.form

    def _ticked(self, widget: Widget) -> str | None:
        """The state in which a click leaves a box. None for other widgets."""
        if widget.input is None or widget.input.type not in ("checkbox", "radio"):
            return None
        _, was = self._held.get(widget.locator, (widget, str(widget.input.filled)))
        return "false" if widget.input.type == "checkbox" and was.lower() == "true" else "true"

    def _act(self, widget: Widget, action: Action) -> None:
        kinds = {offered.kind for offered in widget.actions}
        sender = self._sender(widget, action.kind, kinds)
        if sender and action.value is not None:
            self._hold(widget, action.value)
        if sender and self._held:
            fields = tuple((locator, value) for locator, (_, value) in self._held.items())
            self._held = {}
            self._take(Action(Kind.SUBMIT, sender.locator, fields=fields, dismiss=action.dismiss))
            return
        if sender:  # An empty `submit` would be filled in at random.
            kind = Kind.ENTER if sender.input else Kind.CLICK
            action = Action(kind, sender.locator, dismiss=action.dismiss)
        elif action.kind is Kind.ENTER and widget.locator in self._held:
            action = replace(action, value=self._held.pop(widget.locator)[1])
        elif action.kind not in kinds | {Kind.ENTER}:
            if action.kind is Kind.HOVER or (widget.input and action.kind is Kind.DOUBLE_CLICK):
                return  # The pointer passed by, or marked a word.
            raise UnmatchedError(f"the driver offers no {action.kind} on {widget.locator}")
        self.flush()
        self._take(action)

    def _sender(self, widget: Widget, kind: Kind, kinds: set[Kind]) -> Widget | None:
        """The widget whose `submit` the step amounts to, if there is one."""
        if kind in (Kind.CLICK, Kind.SUBMIT) and Kind.SUBMIT in kinds:
            return widget
        if widget.form and (kind is Kind.SUBMIT or (kind is Kind.ENTER and kind not in kinds)):
            members = (w for w in self._exploration.screen.widgets if w.form == widget.form)
            return next((w for w in members if Action(Kind.SUBMIT, w.locator) in w.actions), None)
        return None


def _filling(widget: Widget, value: str) -> Action:
    """Make the action that fills in a field.

    A box is ticked by `type`, which unlike a click says what its state must be.
    """
    kind = next((action.kind for action in widget.actions if action.kind in _FILLS), Kind.TYPE)
    return Action(kind, widget.locator, value)
