"""Writes a fault as a pytest and uiautomator2 file that needs no guisweep."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass

from guisweep_workers.core.findings import Place
from guisweep_workers.core.model import Action, Fault
from guisweep_workers.drivers.android import standalone
from guisweep_workers.drivers.exporting import template


@dataclass(frozen=True, slots=True)
class AndroidExporter:
    """Writes the faults of one Android app as tests."""

    controller: standalone.UiController
    login: Sequence[Action]  # with references in place of passwords
    fixed_url: str = ""

    def test(self, fault: Fault, steps: Sequence[Action], place: Place | None = None) -> str:
        return template("android_test.py.jinja").render(
            fault=fault,
            landmarks=list(place.landmarks) if place else [],
            controller=self.controller,
            login=[_call(step) for step in self.login],
            steps=[_call(step) for step in steps],
            standalone=inspect.getsource(standalone),
        )


def _call(action: Action) -> str:
    """Write an action as a line of the test.

    Text from the app reaches the file only as `repr` writes it.
    """
    arguments = [repr(action.kind.value), *([repr(action.target)] if action.target else [])]
    arguments += [] if action.value is None else [repr(action.value)]
    arguments += [f"fields={dict(action.fields)!r}"] if action.fields else []
    return f"do({', '.join(arguments)})"
