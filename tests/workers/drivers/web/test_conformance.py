"""Every form of exported test gives the same verdict on each scenario of `export_scenarios`."""

import contextlib
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest
from export_scenarios import RULES, SCENARIOS, STORAGE_STATE
from exported import node_modules, run_suite, write_files
from sites import PASSWORD, Site

from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core.findings import Finding
from guisweep_workers.core.trial import Component
from guisweep_workers.drivers.web.browsers.browser import AppTraits
from guisweep_workers.drivers.web.export.case import Case
from guisweep_workers.drivers.web.export.exporter import WebExporter
from guisweep_workers.drivers.web.export.forms import FORMS, write_single_file, write_suite
from guisweep_workers.drivers.web.oracles.axe import axe_file
from guisweep_workers.scripts.format import parse_step

pytestmark = [pytest.mark.chromium_only, pytest.mark.timeout(1200)]

# The single file has the Selenium runtime, so it runs only where its packaging could matter.
AS_SINGLE_FILE = ("last_widget_gone", "python_property", "fields", "session")
RUNS = [
    *((form, name) for form in FORMS for name in SCENARIOS),
    *(("single-file", name) for name in AS_SINGLE_FILE),
]
RUNS = [run for run in RUNS if not (run[0] == "playwright-ts" and "python" in run[1])]


def failing_upload(request):
    parts = ["\nfresh\r", "\na\r", "\nit's\r", 'filename="sample.txt"']
    is_whole = request.path.endswith("?token=fresh") and all(p in request.body for p in parts)
    is_whole &= request.headers["X-CSRFToken"] == "from-meta"
    return 500 if is_whole else 200, "", {}


@pytest.fixture(scope="module")
def sites():
    with Site() as app, Site() as allowed, Site() as foreign:
        for name, scenario in SCENARIOS.items():
            page = scenario.page.replace("ALLOWED", allowed.url).replace("FOREIGN", foreign.url)
            app.handlers[f"/{name}"] = serving(f"<!doctype html><meta charset=utf-8>{page}")
        app.handlers["/upload"] = failing_upload
        del app.handlers["/login"]  # The site has its own.
        yield SimpleNamespace(app=app, allowed=allowed, foreign=foreign)


def serving(page):
    # The runtimes must work where a page may not call `eval`.
    headers = {"Content_Security_Policy": "script-src 'self' 'unsafe-inline' blob:"}
    return lambda request: (
        503 if "down" in request.headers.get("Cookie", "") else 200,
        page,
        headers,
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    (folder / "rules.py").write_text(RULES)
    (folder / "auth.json").write_text(json.dumps(STORAGE_STATE))
    return folder


@pytest.fixture(scope="module")
def cases(sites, folder, resources):
    return {name: make_case(name, sites, folder, resources) for name in SCENARIOS}


def make_case(name, sites, folder, resources):
    scenario = SCENARIOS[name]
    keys = json.loads(json.dumps(scenario.keys).replace("ALLOWED", sites.allowed.url))
    user, _, path = keys.get("url", f"/{name}").partition("/")
    keys["url"] = f"{sites.app.url.replace('://', f'://{user}')}/{path}"
    steps, login = ([*map(parse_step, steps)] for steps in (scenario.steps, scenario.login))
    last_url = f"/{name}" if scenario.page else keys["url"]
    finding = Finding(scenario.fault, 0, 0, steps=tuple(steps))
    traits = AppTraits(has_slow_timers=scenario.has_slow_timers)
    if scenario.is_replayed:
        app = Component(name, keys | {"coverage": [], "disposable": True}, folder)
        with contextlib.closing(resources.open(app, "chromium")) as driver:
            for step in steps:
                finding.described += (driver.describe(step),)
                assert driver.perform(step), step
            texts = [widget.text for widget in driver.observe().widgets]
            assert scenario.notes in texts  # The driver is the reference for each step's effect.
            traits = replace(traits, chosen_files=driver.exporter().traits.chosen_files)
    finding.last_url = "" if scenario.checks else last_url
    exporter = WebExporter(AppSpec.parse(keys, name), login, traits=traits, folder=folder)
    case = exporter.make_case(finding)
    for fault in scenario.other_faults:
        case.checks[:0] = exporter.make_case(Finding(fault, 0, 0)).checks[:-1]
    case.title, case.id, case.checks = name, "", scenario.checks or case.checks
    return Case.model_validate_json(case.dump())


@pytest.fixture(scope="module")
def runs(request):
    """The runs whose tests are selected, so that `-k tabs` runs one scenario."""
    selected = {item.name for item in request.session.items}
    return [run for run in RUNS if "test_the_verdict[{}-{}]".format(*run) in selected] or RUNS


@pytest.fixture(scope="module")
def written(cases, folder, runs):
    """Writes each form's tests below one folder, with a subfolder for each scenario."""
    for form, name in runs:
        if form == "single-file":
            files = {f"test_{name}.py": write_single_file(cases[name], f"test_{name}").encode()}
        else:
            files = write_suite([cases[name]], form)
        if form == "playwright-ts" and SCENARIOS[name].error:
            # Playwright starts a new browser after each failure that it does not expect.
            spec = f"{name.replace('_', '-')}.spec.ts"
            files[spec] = files[spec].replace(b"\n\n", b"\ntest.fail();\n", 1)
        write_files(folder / form / name, files)
        if config := files.get("playwright.config.ts"):
            (folder / form / "playwright.config.ts").write_bytes(config)
    return folder


@pytest.fixture(scope="module")
def messages(written, runs):
    """Runs all forms side by side, as they mostly wait. Returns the error message of each run."""
    node_modules()
    (long_path := written / ("long" * 15)).mkdir()
    variables = {"APP_PASSWORD": PASSWORD, "APP_URL_PASSWORD": "secret", "TMPDIR": str(long_path)}
    variables |= {"APP_X_TEAM": "blue-team", "APP_THEME": "dark", "AXE_JS": str(axe_file())}
    variables |= {"APP_STORAGE_STATE": str(written / "auth.json")}

    def run(form):
        by_file = run_suite(written / form, form, **variables)
        return {(form, re.split(r"\W", file)[0]): text for file, text in by_file.items()}

    with ThreadPoolExecutor(len(FORMS)) as pool:
        results = pool.map(run, dict.fromkeys(form for form, _ in runs))
        return {run: text for result in results for run, text in result.items()}


@pytest.mark.parametrize(("form", "name"), RUNS)
def test_the_verdict(messages, form, name):
    assert re.search(SCENARIOS[name].error or r"\A\Z", messages[form, name]), messages[form, name]


def test_a_session_sends_its_headers_to_the_app_and_to_no_other_origin(messages, sites):
    sent = [headers for path, headers in sites.app.requests if path == "/session"]
    assert {(headers["X-Team"], headers["Authorization"]) for headers in sent} == {
        ("blue-team", "Basic YWRhOnNlY3JldA==")
    }
    assert {"/status/200", "/status/201"} <= set(sites.allowed.paths)
    assert not any(h["X-Team"] or h["Authorization"] for _, h in sites.allowed.requests)
    assert sites.foreign.paths == []


@pytest.mark.parametrize(
    ("form", "call"),
    [
        ("playwright-ts", 'await page.getByRole("button", { name: "Save" }).click();'),
        ("playwright-python", 'page.get_by_role("button", name="Save").click()'),
        ("selenium", 'app.click(app.by_role("button", name="Save"))'),
    ],
)
def test_a_test_is_short_and_finds_its_widgets_by_role(cases, form, call):
    files = write_suite([cases["mouse"]], form)
    (test,) = (content.decode() for name, content in files.items() if "mouse" in name)
    assert call in test
    assert len(test.splitlines()) <= len(cases["mouse"].steps) + 10


def test_the_typescript_form_passes_strict_type_checks(cases, tmp_path):
    write_files(tmp_path, write_suite([c for c in cases.values() if not c.python], "playwright-ts"))
    write_files(tmp_path / "login", write_suite([cases["login"]], "playwright-ts"))
    (tmp_path / "node_modules").symlink_to(modules := node_modules())
    files = [*tmp_path.glob("*.ts"), *tmp_path.glob("login/*.ts")]
    options = ["--noEmit", "--strict", "--skipLibCheck", "--target", "es2022", "--module", "node16"]
    command = ["node", modules / "typescript/bin/tsc", *options, *files]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, "")


def test_the_python_forms_define_each_name_once_and_use_no_other(written):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F811,F821"]
    result = subprocess.run([*command, written], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
