"""Turns a fault of a web app into a test case."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from guisweep_workers.apps.properties import SHIPPED_PROPERTIES
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.findings import CASE_FILE, Finding
from guisweep_workers.core.model import Action, Fault, Kind
from guisweep_workers.core.operations import ANY, Operations
from guisweep_workers.core.secrets import REFERENCE, reference_for
from guisweep_workers.core.text_files import read_text
from guisweep_workers.drivers.exporting import Exporter
from guisweep_workers.drivers.web.browsers.browser import AppTraits
from guisweep_workers.drivers.web.export.case import Case, CaseApp, CaseStep, Check
from guisweep_workers.drivers.web.export.forms import write_single_file
from guisweep_workers.drivers.web.reading.naming import Names

_MAX_WORDS, _MAX_TITLE = 12, 100


@dataclass(frozen=True, slots=True)
class WebExporter(Exporter):
    """Writes the faults of one web app as tests, with the app's URL and login."""

    spec: AppSpec
    login: Sequence[Action]  # with references in place of passwords
    browser: str = "chromium"  # in which the faults were found
    missing_code: tuple[str, ...] = ()  # routes of the app's scripts that did not load
    traits: AppTraits = field(default_factory=AppTraits)
    folder: Path = field(default_factory=Path)  # holds the app file
    login_names: Names = field(default_factory=dict)

    @property
    def fixed_url(self) -> str:
        url = "" if "{port}" in self.spec.url else self.spec.url
        user, _, password = urlsplit(url).netloc.rpartition("@")[0].partition(":")
        secret = _as_references({"url_password": password})["url_password"]
        return url.replace(f"{user}:{password}@", f"{user}:{secret}@", 1) if password else url

    @property
    def role(self) -> str:
        return self.spec.role or ""

    @property
    def app(self) -> CaseApp:
        spec = self.spec
        return CaseApp(
            role=self.role,
            url=self.fixed_url,
            start_path=urlsplit(spec.url.replace("{port}", "1")).path,
            origins=[*spec.origins.request, *spec.origins.login],
            verify_tls=spec.verify_tls,
            wait_seconds=spec.wait_seconds,
            cookies=_as_references(spec.login.cookies),
            headers=_as_references(spec.login.headers),
            has_storage_state=bool(spec.storage_state_file(self.folder)),
            login_check=spec.login.check,
            login=[CaseStep.from_action(step, self.login_names) for step in self.login],
            missing_code=[route_pattern(route) for route in self.missing_code],
            chosen_files=self.traits.chosen_files,
            has_slow_timers=self.traits.has_slow_timers,
        )

    def test_files(self, finding: Finding) -> dict[str, str]:
        case, name = self.make_case(finding), f"test_fault_{finding.fault.id}"
        return {f"{name}.py": write_single_file(case, name), CASE_FILE: case.dump()}

    def make_case(self, finding: Finding) -> Case:
        fault, last_url = finding.fault, finding.last_url
        steps = CaseStep.from_actions(finding.steps, finding.described)
        # A URL can be opened from any page.
        if last_url and steps and finding.steps[-1].kind not in (Kind.GOTO, Kind.RESET):
            steps[-1].checks = [("path", route_pattern(urlsplit(last_url).path))]
        title = REFERENCE.sub("", fault.message).partition("\n")[0][:_MAX_TITLE]
        checks = [*_fault_checks(fault, self.browser), ("healthy", None)]
        case = Case(title=title, id=fault.id, app=self.app, steps=steps, checks=checks)
        if file := case.expectation.get("python", "").rpartition(":")[0]:
            case.python = read_text(self.folder / file)
        return case


def route_pattern(path: str) -> str:
    """Return a regular expression for the path with any ids, and any hash in a file's name."""
    route = re.escape(unquote(Operations().page_operation(path))).replace(re.escape(ANY), "[^/]*")
    return route.replace(re.escape("."), ".*")


def _fault_checks(fault: Fault, browser: str) -> list[Check]:
    if fault.kind in ("hang", "crash", identity.DOWN):
        return []  # The check `healthy` fails for these.
    if fault.kind in (identity.PROPERTY, *SHIPPED_PROPERTIES):
        return [("property", json.loads(fault.stack))]
    return [("no_problem", _problem_pattern(fault, browser))]


def _problem_pattern(fault: Fault, browser: str) -> str:
    """Return a regular expression for the fault's line among the problems that a test records."""
    if fault.kind in ("no_answer", "redirect_loop"):
        request = re.search(r"([A-Z]+) (/.*?)(?:: [\w ]+)?$", fault.message)
        assert request
        return f"^failed {request[1]} {route_pattern(request[2])}$"
    if fault.kind == identity.ERROR_IN_BODY:
        code, _, method, path = fault.message.split(" ")[:4]
        return f"^error .*body {method} {route_pattern(path.removesuffix(':'))} .*{re.escape(code)}"
    if fault.kind == identity.SOCKET_ERROR:
        path = fault.message.removeprefix("Socket ").partition(": ")[0]
        return f"^error .*socket {route_pattern(path)} "
    if fault.kind in ("server_error", "broken_link"):
        status, method, path = fault.message.split(" ", 2)
        status = "5.." if fault.kind == "server_error" else status  # Any 5xx is the same fault.
        return f"^{status} {method} {route_pattern(path)}$"
    words = re.findall(r"[^\W\d]+", identity.stable_message(REFERENCE.sub("", fault.message)))
    # The test runs in Chromium, which words another browser's error differently.
    return "^error .*" + ".*".join(words[: _MAX_WORDS if browser == "chromium" else 1])


def _as_references(values: Mapping[str, str]) -> dict[str, str]:
    return {name: v if REFERENCE.search(v) else reference_for(name) for name, v in values.items()}
