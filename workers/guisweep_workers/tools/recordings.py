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
_TIMEOUT_SECONDS = 3  # for an element to appear, as in a replay


def follow_recordings(
    exploration: Exploration, files: Sequence[Path], take: Callable[[Action], object]
) -> None:
    """Pass each action of the recorded tests in `files` to `take`, with a restart between tests."""
    follower = _Follower(exploration, take)
    with follower.reporting():
        recordings = (recording for file in files for recording in read_recordings(file))
        for number, recording in enumerate(recordings):
            if number:
                take(RESTART)
            for position, step in enumerate(recording):
                follower.follow(step, is_first=not position)
            follower.flush()


class _Follower:
    """Buffers a form's fields, so that filling in and submitting become one `submit` action."""

    def __init__(self, exploration: Exploration, take: Callable[[Action], object]) -> None:
        self._exploration = exploration
        self._take = take
        self._held: dict[str, tuple[Widget, str]] = {}
        self._typed: dict[str, str] = {}  # the last text of each field, which a password hides
        self._form = ""
        self._matched = 0
        self._is_lost = False  # the last step matched nothing, so the next gets no wait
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

    def follow(self, step: RecordedStep, *, is_first: bool) -> None:
        waiting = replace(step, patience=0 if self._is_lost else _TIMEOUT_SECONDS)
        self._is_lost = False
        try:
            try:
                self._follow(step if self._held else waiting, is_first=is_first)
            except UnmatchedError:
                if not self._held or step.problem:
                    raise
                self.flush()  # What was filled in may reveal the step's widget, or enable it.
                self._follow(waiting)
        except UnmatchedError as error:
            self._unmatched.append(f"{step.where}: {error}")
            self._is_lost = True
        else:
            self._matched += 1

    def flush(self) -> None:
        held, self._held = self._held, {}
        for widget, value in held.values():
            self._take(_filling(widget, value))

    def _follow(self, step: RecordedStep, *, is_first: bool = False) -> None:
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
            is_there = action.kind is Kind.GOTO and action.target == self._exploration.screen.url
            if not (is_there and is_first):  # Later on, opening the same address is a reload.
                self._take(action)
        elif action.kind in _FILLS:
            before = self._current_text(widget) if step.appends else ""
            self._hold(widget, before + (action.value or ""), action)
        elif action.kind is Kind.CLICK and widget.form and (ticked := self._ticked(widget)):
            self._hold(widget, ticked, action)
        elif step.is_scripted or not _only_moves_cursor(widget, action):
            self._act(widget, action, is_scripted=step.is_scripted)

    def _hold(self, widget: Widget, value: str, action: Action | None = None) -> None:
        self._held.pop(widget.locator, None)  # The last choice of a radio group must come last.
        self._typed[widget.locator] = value
        if action and (action.dismiss or action.answer is not None):  # The field opens a dialog.
            self.flush()
            self._take(_with_dialog(_filling(widget, value), action))
        else:
            self._held[widget.locator], self._form = (widget, value), widget.form

    def _current_text(self, widget: Widget) -> str:
        """Return the text that a field holds, for a step that types after it."""
        field = widget.input
        if field is None or field.options or field.type in ("checkbox", "radio", "file"):
            return ""
        if widget.locator in self._held:
            return self._held[widget.locator][1]
        if field.filled and not field.value and widget.locator not in self._typed:
            raise UnmatchedError(f"it adds to the text of {widget.locator}, which cannot be read")
        return field.value or (self._typed[widget.locator] if field.filled else "")

    def _ticked(self, widget: Widget) -> str | None:
        """Return a checkbox's or radio button's state after a click, and None for other widgets."""
        if widget.input is None or widget.input.type not in ("checkbox", "radio"):
            return None
        _, was = self._held.get(widget.locator, (widget, str(widget.input.filled)))
        return "false" if widget.input.type == "checkbox" and was.lower() == "true" else "true"

    def _act(self, widget: Widget, action: Action, *, is_scripted: bool) -> None:
        kinds = {offered.kind for offered in widget.actions}
        if is_scripted and action.kind in (Kind.SUBMIT, Kind.ENTER):  # A script names its target.
            sender = widget if action.kind is Kind.SUBMIT else None
        else:
            sender = self._sender(widget, action.kind, kinds)
        if sender and action.value is not None:
            self._hold(widget, action.value)
        if sender and self._held:
            fields = tuple((locator, value) for locator, (_, value) in self._held.items())
            self._held = {}
            submit = Action(Kind.SUBMIT, sender.locator, fields=fields, twice=action.twice)
            self._take(_with_dialog(submit, action))
            return
        # An empty `submit` would be filled in at random.
        if (sender or action.kind is Kind.SUBMIT) and not action.twice:
            sender = sender or widget
            kind = Kind.ENTER if sender.input else Kind.CLICK
            action = _with_dialog(Action(kind, sender.locator), action)
        elif action.kind is Kind.ENTER and action.value is None and widget.locator in self._held:
            action = replace(action, value=self._held.pop(widget.locator)[1])
        is_empty = widget.input and not widget.input.filled and widget.locator not in self._held
        if action.kind is Kind.ENTER and action.value is None and is_empty:
            action = replace(action, value="")  # or the referee would draw a text
        self.flush()
        self._take(action)

    def _sender(self, widget: Widget, kind: Kind, kinds: set[Kind]) -> Widget | None:
        """Return the widget whose `submit` is equivalent to the step, if there is one."""
        if kind in (Kind.CLICK, Kind.SUBMIT) and Kind.SUBMIT in kinds:
            return widget
        sends_by_enter = kind is Kind.ENTER and kind not in kinds and widget.tag != "textarea"
        if widget.form and (kind is Kind.SUBMIT or sends_by_enter):
            members = (w for w in self._exploration.screen.widgets if w.form == widget.form)
            return next((w for w in members if Action(Kind.SUBMIT, w.locator) in w.actions), None)
        return None


def _only_moves_cursor(widget: Widget, action: Action) -> bool:
    """Return whether a recorded click only moves the cursor into a field, or selects a word."""
    is_click = action.kind in (Kind.CLICK, Kind.DOUBLE_CLICK)
    return is_click and bool(widget.input) and all(a.kind != action.kind for a in widget.actions)


def _with_dialog(action: Action, source: Action) -> Action:
    return replace(action, dismiss=source.dismiss, answer=source.answer)


def _filling(widget: Widget, value: str) -> Action:
    """Make the action that fills in a field. For a checkbox it is `type`, which sets a state."""
    kind = next((action.kind for action in widget.actions if action.kind in _FILLS), Kind.TYPE)
    return Action(kind, widget.locator, value)
