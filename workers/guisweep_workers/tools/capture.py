"""Explores widely, and keeps every screen, so that the app can be simulated afterwards."""

from collections import Counter
from dataclasses import replace
from typing import ClassVar
from zlib import crc32

from guisweep_workers.core.captures import FORMAT, Capture, CapturedScreen, CapturedStep
from guisweep_workers.core.model import BACK, RESTART, Action, Kind, Request, Widget
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.learning.choices import Choice, LinkMemory, choices_on
from guisweep_workers.tools.learning.form_inputs import FormInputs

_ADDRESSES = 4  # of each sort, opened or not, beside the screen's own actions
_FORM_WEIGHT = 5  # forms are few, and what comes of one depends on its values
_AFTER_A_TRY = 0.1


class Capturer:
    """Tries as many different actions as it can, and saves `tool/capture.json`.

    It never looks at what an action paid, so a capture holds the dull ones too.
    """

    REVISION: ClassVar[int] = 1

    def run(self, exploration: Exploration) -> None:
        writer, links = _Writer(exploration), LinkMemory()
        tries: Counter[str] = Counter()
        rng, shown = exploration.rng, set[str]()
        try:
            while exploration.has_budget:
                here = choices_on(exploration.screen, [])
                for link in (choice for choice in here.values() if choice.is_link):
                    links.add(link)
                far = links.draw_unopened(_ADDRESSES, rng)
                far += rng.sample(links.opened, min(_ADDRESSES, len(links.opened)))
                choices = list(({choice.keys.name: choice for choice in far} | here).values())
                sizes = Counter(choice.keys.group for choice in choices)
                weights = [
                    _weight(c, tries)
                    / sizes[c.keys.group] ** 0.5
                    # What the last step brought up, such as a menu, may be gone after the next.
                    * (1 if c.is_link or c.keys.name in shown else _FORM_WEIGHT)
                    for c in choices
                ]
                (choice,) = rng.choices(choices, weights)
                shown = set(here)
                tries.update((choice.keys.group, choice.keys.name))
                links.note_opened(choice.keys)
                writer.take(choice.keys.name, rng.choice(choice.actions))
        finally:
            exploration.save("capture.json", writer.capture().dump())


def _weight(choice: Choice, tries: Counter[str]) -> float:
    weight = _FORM_WEIGHT if choice.kind is Kind.SUBMIT else 1
    fading = _AFTER_A_TRY ** min(tries[choice.keys.name], 3)
    return float(weight * fading / (1 + tries[choice.keys.group]) ** 0.5)


class _Writer:
    def __init__(self, exploration: Exploration) -> None:
        self._exploration = exploration
        self._positions: dict[str, int] = {}  # of the widgets, by their content
        self._widgets: list[Widget] = []
        self._steps: list[CapturedStep] = []
        self._inputs = FormInputs(exploration)
        self._keep(RESTART, 0.0, ())

    def take(self, name: str, action: Action) -> None:
        began = self._exploration.seconds
        if action.kind is Kind.SUBMIT:
            step, _ = self._inputs.send(name, action)
        else:
            step = self._exploration.step(action)
        self._keep(action, self._exploration.seconds - began, step.requests)
        if step.new_state:
            self._inputs.read(step.screen)

    def capture(self) -> Capture:
        return Capture(format=FORMAT, widgets=self._widgets, steps=self._steps)

    def _keep(self, action: Action, seconds: float, requests: tuple[Request, ...]) -> None:
        screen = self._exploration.screen
        of_widgets = {BACK, *(action for widget in screen.widgets for action in widget.actions)}
        captured = CapturedScreen(
            url=screen.url,
            widgets=[self._position_of(widget) for widget in screen.widgets],
            actions=[action for action in screen.actions if action not in of_widgets],
        )
        code = {
            measure: {crc32(unit.encode(errors="replace")): n for unit, n in units.items()}
            for measure, units in self._exploration.new_code().items()
            if units
        }
        self._steps.append(
            CapturedStep(
                action=action,
                screen=captured,
                seconds=round(seconds, 3),
                code=code,
                requests=list(requests),
            )
        )

    def _position_of(self, widget: Widget) -> int:
        if widget.input:
            widget = replace(widget, input=replace(widget.input, value=""))
        position = self._positions.setdefault(repr(widget), len(self._widgets))
        if position == len(self._widgets):
            self._widgets.append(widget)
        return position
