"""Writes a fault as a pytest and uiautomator2 file that needs no guisweep."""

import ast
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from guisweep_workers.drivers.android import crashes, hierarchy, pilot
from guisweep_workers.faults.export import template
from guisweep_workers.model import Action, Fault


@dataclass(frozen=True, slots=True)
class AndroidTarget:
    pilot: pilot.Pilot
    login: Sequence[Action]  # with references in place of passwords
    fixed_url: str = ""

    def test(self, fault: Fault, steps: Sequence[Action]) -> str:
        imports, library = _library()
        return template("android_test.py.jinja").render(
            fault=fault,
            pilot=self.pilot,
            login=[_call(step) for step in self.login],
            steps=[_call(step) for step in steps],
            imports=imports,
            library=library,
        )


def _call(action: Action) -> str:
    """Text from the app reaches the file only as `repr` writes it."""
    arguments = [repr(action.kind.value), *([repr(action.target)] if action.target else [])]
    arguments += [] if action.value is None else [repr(action.value)]
    arguments += [f"fields={dict(action.fields)!r}"] if action.fields else []
    return f"do({', '.join(arguments)})"


@cache
def _library() -> tuple[list[str], str]:
    """The imports and the code of the modules that the driver acts by, so a test acts alike."""
    imports, bodies = set(), []
    for module in (hierarchy, pilot, crashes):
        source = inspect.getsource(module)
        own = [n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom)]
        imports |= {line for line in map(ast.unparse, own) if "guisweep" not in line}
        bodies.append("\n".join(source.splitlines()[own[-1].end_lineno :]).strip())
    return sorted(imports, reverse=True), "\n\n\n".join(bodies)
