"""Writes test cases as files: a folder of tests for a framework, or one test in a single file."""

import json
import re
from collections.abc import Sequence
from functools import reduce
from pathlib import PurePosixPath

from guisweep_workers.apps.storage_state import moved_state
from guisweep_workers.core.model import RESET
from guisweep_workers.core.samples import sample_file
from guisweep_workers.drivers.exporting import copy_runtime, template
from guisweep_workers.drivers.web.export.case import Case, CaseApp, CaseStep
from guisweep_workers.drivers.web.export.lines import (
    PlaywrightLines,
    SeleniumLines,
    TypeScriptLines,
)
from guisweep_workers.drivers.web.export.runtime_data import (
    RUNTIME,
    exported_script,
    runtime_settings,
)

FORMS = {
    "playwright-ts": TypeScriptLines,
    "playwright-python": PlaywrightLines,
    "selenium": SeleniumLines,
}


def write_suite(cases: Sequence[Case], form: str) -> dict[str, bytes]:
    """Return the files of a folder of tests, by path. The cases are of one app and one role."""
    app = reduce(CaseApp.joined, (case.app for case in cases))
    files, setup = {"page_script.js": exported_script()}, _setup(app, form)
    if form == "playwright-ts":
        packages = {"@playwright/test": "^1.51.0"}
        if any("accessible" in case.expectation for case in cases):
            packages["axe-core"] = "^4.10.0"
        files["package.json"] = json.dumps({"private": True, "devDependencies": packages}, indent=2)
        files["app.ts"] = template("app.ts.jinja").render(setup)
        for name in ("guisweep.ts", "playwright.config.ts"):
            files[name] = (RUNTIME / name).read_text("utf-8")
        files |= {f"{c.name.replace('_', '-')}.spec.ts": write_typescript_test(c) for c in cases}
    else:
        files["conftest.py"] = template("conftest.py.jinja").render(setup)
        files["guisweep_helpers.py"] = template("helpers.py.jinja").render(_python_runtime(form))
        for case in cases:
            test = _python_test(case, f"test_{case.name}", form)
            files[f"test_{case.name}.py"] = template("test.py.jinja").render(test)
            files |= {f"{test['module']}.py": case.python} if case.python else {}
    return {name: text.encode(errors="replace") for name, text in files.items()} | _samples(cases)


def write_single_file(case: Case, name: str) -> str:
    """Return the Selenium folder of one case as one file, whose test function is `name`."""
    parts = _setup(case.app, "selenium") | _python_runtime("selenium")
    parts |= _python_test(case, name, "selenium")
    single_file = template("single_file.py.jinja")
    return single_file.render(parts, samples=_samples([case]), page_script=exported_script())


def write_typescript_test(case: Case) -> str:
    title = f"{case.title} ({case.id})" if case.id else case.title
    lines = TypeScriptLines().lines(case.steps, case.checks)
    return template("test.ts.jinja").render(title=title, lines=lines)


def _setup(app: CaseApp, form: str) -> dict[str, object]:
    login = [*app.login, CaseStep.from_action(RESET)] if app.login else []
    settings = runtime_settings(app, is_selenium=form == "selenium")
    return {"app": app, "form": form, "login": FORMS[form]().lines(login), "settings": settings}


def _python_runtime(form: str) -> dict[str, object]:
    module = "selenium_app" if form == "selenium" else "playwright_app"
    return copy_runtime(f"{__package__}.runtime.{module}", moved_state)


def _python_test(case: Case, name: str, form: str) -> dict[str, object]:
    path = PurePosixPath(case.expectation.get("python", "").rpartition(":")[0])
    # The prefix keeps the file from hiding a module of the same name, or being taken for a test.
    module = "properties_" + re.sub(r"\W", "_", str(path).removesuffix(path.suffix))
    lines = FORMS[form](module).lines(case.steps, case.checks)
    return {"case": case, "name": name, "form": form, "module": module, "lines": lines}


def _samples(cases: Sequence[Case]) -> dict[str, bytes]:
    texts = re.findall(r'"(\w+\.\w+)"', json.dumps([case.model_dump() for case in cases]))
    files = filter(None, map(sample_file, sorted(set(texts))))
    return {f"samples/{file.name}": file.read_bytes() for file in files}
