"""Collects a person's steps as a script."""

from collections.abc import Callable

from guisweep_workers.core.model import Action
from guisweep_workers.core.secrets import reference_for
from guisweep_workers.drivers.web.browsers.signals import Input
from guisweep_workers.drivers.web.recording.recorder import StepRecorder
from guisweep_workers.drivers.web.url_scope import UrlScope


class PersonsSteps:
    """Receives a person's input, which never holds a password."""

    def __init__(self, scope: UrlScope, hide: Callable[[str], str]) -> None:
        self.references: dict[str, str] = {}  # by the locator of each secret field
        self._recorder, self._hide = StepRecorder(scope, self._reference), hide
        self._steps: list[Action] = []

    @property
    def steps(self) -> tuple[Action, ...]:
        return tuple(step.rewritten(self._hide, self._hide) for step in self._steps)

    def __call__(self, event: Input) -> None:
        if recorded := self._recorder.read(event):
            kept = len(self._steps) - recorded.replaces - recorded.repeats
            self._steps[kept:] = [recorded.action]

    def _reference(self, locator: str, _: str) -> str:
        name = f"password_{len(self.references) + 1}" if self.references else "password"
        return self.references.setdefault(locator, reference_for(name))
