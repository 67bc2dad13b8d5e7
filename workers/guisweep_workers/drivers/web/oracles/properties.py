"""Checks an app's properties after each step, and makes faults of their violations."""

import json
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from guisweep_workers.apps.properties import CONDITIONS, SHIPPED_PROPERTIES, Property
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import PROPERTIES_FORMAT, Artifact
from guisweep_workers.core.model import NOT_ON_A_WIDGET, Action, Fault, Kind, Screen
from guisweep_workers.core.operations import fits_glob
from guisweep_workers.core.secrets import reveal
from guisweep_workers.drivers.web.acting.session import Session
from guisweep_workers.drivers.web.browsers.browser import PageGoneError
from guisweep_workers.drivers.web.oracles.oracle import Oracle
from guisweep_workers.drivers.web.oracles.property_page import PropertyPage, find_violation
from guisweep_workers.drivers.web.url_scope import url_path

_GRACE_SECONDS, _POLL_SECONDS = 1.0, 0.2  # for a page that is still updating
_EXPECTATIONS = {
    "raw_value": {"no_raw_value": True},
    "blank_page": {"not_blank": True},
    "injected_markup": {"escapes_markup": True},
}
# `says` describes it. It may also have a `place`, `is_shared` and a narrower `expectation`.
Violation = dict[str, Any]


class UnlinkedPage(NamedTuple):
    """A page that another role has a link to, and this one has not."""

    role: str
    signs: tuple[str, ...]  # texts of that page which this role sees on no other page


class PropertyOracle(Oracle):
    """Checks the app file's `properties`, and the shipped ones under its `extra_faults`."""

    def __init__(self, spec: AppSpec, folder: Path, unlinked: Mapping[str, UnlinkedPage]) -> None:
        self._checks = Counter(dict.fromkeys(spec.properties, 0))  # how often each has applied
        self._rules, self._unlinked = spec.properties, unlinked
        self._shipped = [name for name in SHIPPED_PROPERTIES if name in spec.extra_faults]
        self._functions = {name: p.function(folder) for name, p in self._rules.items() if p.python}
        self.has_moved_on: Callable[[], bool] = lambda: False  # an outside tool has acted again
        self._triggered: set[str] = set()
        self._last_faults: set[Fault] = set()  # these are reported again without a grace period

    def on_new_window(self, session: Session) -> None:
        """Validate the locators and patterns, which only a browser can do."""
        self._triggered, self._last_faults = set(), set()
        for name, rule in self._rules.items():
            texts = [reveal(text) for text in (rule.text, rule.no_text) if text]
            if locator := session.page.call("firstInvalid", rule.locators):
                raise InputError(f"property '{name}': '{locator}' is not a valid selector.")
            if pattern := session.page.call("firstBadPattern", texts):
                raise InputError(f"property '{name}': {pattern} is not a regular expression.")

    def before_action(self, session: Session, action: Action) -> None:
        self.note_action(action.kind, lambda locator: session.query("fits", action.target, locator))

    def note_action(self, kind: Kind | None, fits: Callable[[str], bool]) -> None:
        """Note the properties whose `after` matches an action. `fits` tests its element."""
        self._triggered = {
            name
            for name, rule in self._rules.items()
            if kind and kind not in NOT_ON_A_WIDGET and any(map(fits, rule.triggers(kind)))
        }

    def check_page(
        self, session: Session, observe: Callable[[], Screen], *, has_acted: bool
    ) -> list[Fault]:
        """Return the violations. A new one must outlast the grace period, or the tool's stay."""
        names = [name for name in self._rules if self._applies(name, session, has_acted)]
        faults, deadline = self._faults(session, names), time.monotonic() + _GRACE_SECONDS
        if self.has_moved_on():
            return []
        self._checks.update(names)
        while not self._last_faults.issuperset(faults) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            remaining = self._faults(session, names)
            if self.has_moved_on():
                break
            faults = [fault for fault in remaining if fault in faults]
        self._last_faults = set(faults)
        return faults

    def artifacts(self) -> list[Artifact]:
        record = {"format": PROPERTIES_FORMAT, "checks": self._checks}
        return [Artifact("properties.json", json.dumps(record).encode())] if self._checks else []

    def _applies(self, name: str, session: Session, has_acted: bool) -> bool:
        rule = self._rules[name]
        if rule.page and not fits_glob(rule.page, session.scan.url):
            return False
        if rule.after:
            return has_acted and name in self._triggered
        # An error page need not show what the app's normal pages show.
        return not session.is_error_page or bool(rule.no_text or rule.no_element)

    def _faults(self, session: Session, names: list[str]) -> list[Fault]:
        faults = []
        for name in names:
            for expectation, found in self._violations(name, session):
                faults.append(violation_fault(identity.PROPERTY, name, expectation, found, session))
        for kind in (kind for kind in self._shipped if kind in _EXPECTATIONS):
            if not session.is_error_page or kind != "blank_page":
                for found in session.query("violations", _EXPECTATIONS[kind]) or []:
                    faults.append(violation_fault(kind, kind, _EXPECTATIONS[kind], found, session))
        return [*dict.fromkeys(faults), *self._unlinked_page_faults(session)]

    def _violations(self, name: str, session: Session) -> Iterator[tuple[Violation, Violation]]:
        rule, is_good_page = self._rules[name], not session.is_error_page
        exemption = {"unless": rule.unless} if rule.unless else {}
        for key in (key for key in CONDITIONS if getattr(rule, key)):
            if is_good_page or rule.after or key.startswith("no_"):
                expectation = {key: getattr(rule, key)} | exemption
                revealed = {key: reveal(value) for key, value in expectation.items()}
                found = session.query("violations", revealed) or []
                yield from ((expectation, violation) for violation in found)
        is_exempt = rule.unless and session.shows(rule.unless)
        if rule.python and (is_good_page or rule.after) and not is_exempt:
            with suppress(PageGoneError):
                if says := self._run(name, rule, session):
                    yield {"python": rule.python} | exemption, {"says": says}

    def _run(self, name: str, rule: Property, session: Session) -> str:
        def read(what: str, locator: str) -> Any:
            if (result := session.query("read", what, locator)) is not None:
                return result
            if locator and session.query("firstInvalid", [locator]):
                raise ValueError(f"'{locator}' is not a valid selector")
            raise PageGoneError

        try:
            return find_violation(self._functions[name], PropertyPage(read))
        except PageGoneError:
            raise
        except Exception as error:
            # A broken property is no fault of the app, but it must not count as a pass either.
            file, frames = rule.python_file, traceback.extract_tb(error.__traceback__)
            lines = [f.lineno for f in frames if Path(f.filename).name == Path(file).name]
            place = f"{file}, line {lines[-1]}" if lines else file
            path, hide = urlsplit(session.scan.url).path, session.page.profile.secrets.hide
            reason = f"{type(error).__name__} ({place}) on {path}: {error}"
            raise InputError(hide(f"property '{name}' raised {reason}")) from None

    def _unlinked_page_faults(self, session: Session) -> Iterator[Fault]:
        page = self._unlinked.get(session.page.profile.secrets.hide(url_path(session.scan.url)))
        if page and not session.is_error_page:
            text = session.query("read", "text") or ""
            shown = [sign for sign in page.signs if sign in text]
            if 2 * len(shown) > len(page.signs):
                found = {"says": f"a page that only '{page.role}' has a link to opens"}
                kind = "unlinked_page"
                yield violation_fault(kind, kind, {"no_text": shown[0]}, found, session)


def violation_fault(
    kind: str, name: str, expectation: Violation, found: Violation, session: Session
) -> Fault:
    hide = session.page.profile.secrets.hide
    # Text from the page must not become a reference to the environment of a test.
    narrower = {k: v for k, v in found.get("expectation", {}).items() if "oc.env" not in v}
    expected = {
        k: hide(v) if isinstance(v, str) else v for k, v in (narrower or expectation).items()
    }
    return identity.violation(
        kind,
        name,
        hide(found["says"]),
        hide(url_path(session.scan.url)),
        expected,
        place=hide(found.get("place", "")),
        is_shared=found.get("is_shared", False),
    )
