"""Runs exported tests, in a process that cannot import guisweep."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from guisweep_workers.apps.install import ensure_installed
from guisweep_workers.apps.spec import Installable
from guisweep_workers.drivers.web.programs import find_programs

PLAYWRIGHT = "npm install --prefix {cache} --ignore-scripts --no-audit @playwright/test@1.66.1"
NO_GUISWEEP = "import sys; sys.modules.update(guisweep=None, guisweep_workers=None)\n"


def run_exported(folder, source, **environment):
    (folder / "conftest.py").write_text(NO_GUISWEEP)
    (folder / "test_exported.py").write_text(source, "utf-8")
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    options = {"cwd": folder, "env": os.environ | environment, "capture_output": True, "text": True}
    result = subprocess.run([sys.executable, "-m", "pytest", "-q"], check=False, **options)
    return result.returncode, result.stdout


def run_suite(folder, form, **environment):
    """Runs a folder of short tests. Gives each test's outcome and message, by its file's name."""
    environment = os.environ | environment | {"CHROMIUM": find_programs("chromium").browser}
    report = folder / "junit.xml"
    if form == "playwright-ts":
        modules = ensure_installed(Installable(install=PLAYWRIGHT), Path()) / "node_modules"
        environment |= {"NODE_PATH": str(modules), "PLAYWRIGHT_JUNIT_OUTPUT_FILE": str(report)}
        command = ["node", modules / "@playwright/test/cli.js", "test", "--reporter=junit"]
    else:
        environment["PYTEST_PLUGINS"] = "pytest_playwright.pytest_playwright" * (form != "selenium")
        environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        program = f"{NO_GUISWEEP}import pytest; pytest.main(['-q', '--junitxml=junit.xml'])"
        command = [sys.executable, "-c", program]
    report.unlink(missing_ok=True)
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    assert cases, (run.stdout + run.stderr).decode()

    def problem(case):
        found = [*case.iter("failure"), *case.iter("error")]
        return f"{found[0].get('message')}\n{found[0].text}" if found else ""

    return {case.get("classname"): problem(case) for case in cases}
