"""A test as data, stored as `test_case.json`. Every form of the test is written from it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from guisweep_workers.apps.properties import Name
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.secrets import MASK
from guisweep_workers.core.text_files import read_model
from guisweep_workers.drivers.web.reading.naming import Names
from guisweep_workers.scripts.format import dump_step, parse_step

FORMAT = 1
_ATTRIBUTE = re.compile(r'\[([\w-]+)="((?:\\.|[^"\\])*)"\]')
# The name of an `expect_` helper and its argument.
Check = tuple[Literal["path", "shown", "no_problem", "property", "healthy"], Any]


class CaseStep(BaseModel):
    """An action, the accessible names of its widgets, and what must hold before it."""

    action: dict[str, Any] | str
    names: Names = {}
    tabs: int = 0  # how many are open before the action, or 0 if that is unknown
    checks: list[Check] = []

    @classmethod
    def from_action(cls, action: Action, names: Names | None = None, tabs: int = 0) -> Self:
        names = {for_any_session(locator): name for locator, name in (names or {}).items()}
        loosened = action if action.kind is Kind.REQUEST else action.rewritten(for_any_session, str)
        return cls(action=dump_step(loosened), names=names, tabs=tabs)

    @classmethod
    def from_actions(
        cls, actions: Sequence[Action], described: Sequence[Mapping[str, Any]]
    ) -> list[Self]:
        """Pair actions with the driver's descriptions. A script that was not replayed has none."""
        described = described if len(described) == len(actions) else [{}] * len(actions)
        return [cls.from_action(a, **keys) for a, keys in zip(actions, described, strict=True)]

    @property
    def parsed(self) -> Action:
        return parse_step(self.action)


class CaseApp(BaseModel):
    """What all tests of one app share. Its secrets are references."""

    role: Name | Literal[""] = ""  # It becomes part of a folder's name.
    url: str
    start_path: str
    origins: list[str]
    verify_tls: bool
    wait_seconds: float
    cookies: dict[str, str]
    headers: dict[str, str]
    has_storage_state: bool
    login_check: str | None
    login: list[CaseStep]
    missing_code: list[str]  # patterns of the scripts that were missing when the fault was found
    chosen_files: dict[str, str]
    has_slow_timers: bool

    def joined(self, other: Self) -> Self:
        """Add what another trial has seen the app do."""
        seen = {
            "missing_code": sorted({*self.missing_code, *other.missing_code}),
            "chosen_files": other.chosen_files | self.chosen_files,
            "has_slow_timers": self.has_slow_timers or other.has_slow_timers,
        }
        return self.model_copy(update=seen)


class Case(BaseModel):
    """One test: of a fault, or of a goal."""

    format: int = FORMAT
    title: str
    id: str = ""  # of its fault
    app: CaseApp
    steps: list[CaseStep]
    checks: list[Check]  # at the end
    python: str = ""  # the source of the property's file, if the property is in Python

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return read_model(path, cls, FORMAT, "a test case of guisweep")
        except ValueError as error:
            raise InputError(str(error)) from None

    @property
    def name(self) -> str:
        """Its title as part of a file's or a function's name."""
        words = "_".join(re.findall(r"[a-z0-9]+", self.title.lower()))
        start = words if len(words) <= 48 else words[:49].rpartition("_")[0]
        return "_".join(filter(None, (start, re.sub(r"\W", "", self.id)))) or "goal"

    @property
    def expectation(self) -> dict[str, Any]:
        """The keys of the property that it checks at the end, if any."""
        return next((keys for kind, keys in self.checks if kind == "property"), {})

    def dump(self) -> str:
        return self.model_dump_json(indent=1)


def for_any_session(locator: str) -> str:
    """Loosen a masked token: `[href="/?t=***&id=1"]` becomes `[href^="/?t="][href$="&id=1"]`."""

    def loosened(attribute: re.Match[str]) -> str:
        name, (start, *rest) = attribute[1], attribute[2].split(MASK)
        if not rest:
            return attribute[0]
        tests = [("^", start), *(("*", piece) for piece in rest[:-1]), ("$", rest[-1])]
        written = "".join(f'[{name}{how}="{piece}"]' for how, piece in tests if piece)
        return written or f"[{name}]"

    return _ATTRIBUTE.sub(loosened, locator)
