"""Follows the tutorial from a recorded login to a Playwright test, and reads its report."""

import contextlib
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from exported import run_suite
from needs import need
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

ROOT = Path(__file__).parents[2]


@pytest.fixture
def display(monkeypatch):
    need(shutil.which("Xvfb") and shutil.which("xdotool"), "it needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1100x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


def record_login(project, record):
    with project.start(*shlex.split(record)[1:]) as command:
        assert "Log in, and then" in command.stdout.readline()
        # With no window manager, the keys go to the window under the pointer.
        subprocess.run(["xdotool", "mousemove", "600", "600", "sleep", "1"], check=True)
        subprocess.run(["xdotool", "type", "ada\topen-sesame"], check=True)
        subprocess.run(["xdotool", "key", "Return", "sleep", "4", "key", "ctrl+w"], check=True)
        return command.communicate()[0]


@contextlib.contextmanager
def serving(project):
    with project.start("serve", "app=wallet") as command:
        try:
            yield command.stdout.readline().strip().removeprefix("APP_URL=")
        finally:
            command.terminate()


@pytest.mark.parametrize(
    "docs", ["docs", pytest.param("tests/released/6e1cecf", marks=pytest.mark.slow)]
)
def test_the_tutorial_works(docs, project, location, guisweep, display, chromium, monkeypatch):
    page = (ROOT / docs / "tutorials/keep-a-test.md").read_text()
    blocks = re.findall(r"^```\w*\n(.*?)^```", page, re.M | re.S)
    source, keys, record, _, more_keys, commands, _, fix, report = blocks
    app = project.write("conf/app/wallet.py", source)
    app_file = project.folder / "conf/app/wallet.yaml"
    app_file.write_text(keys)
    printed = record_login(project, record)
    assert more_keys.partition("properties")[0] in printed
    assert "sesame" not in printed + Path("login.yaml").read_text()
    app_file.write_text(keys + more_keys)

    monkeypatch.setenv("APP_PASSWORD", "open-sesame")
    run, export = (shlex.split(line)[1:] for line in commands.splitlines())
    assert guisweep(*run, "--in-process")[0] == 0
    assert re.search("reproducible, [1-4] action", guisweep(*export)[1])
    tests = project.folder / "faults/wallet/playwright-ts"
    assert "sesame" not in "".join(path.read_text() for path in tests.glob("*.*"))
    with serving(project) as url:
        (message,) = run_suite(tests, "playwright-ts", APP_URL=url).values()
    assert '"Balance: -" shows' in message, message
    app.write_text(re.sub(r'session\["balance"\] -= .*\n', fix, source))
    with serving(project) as url:
        assert list(run_suite(tests, "playwright-ts", APP_URL=url).values()) == [""]

    read_report(chromium, guisweep(*shlex.split(report)[1:])[1])
    assert guisweep(*run, "name=fixed", "app.version=2", "--in-process")[0] == 0
    printed = guisweep("report", "wallet", "fixed")[1]
    assert "0 new faults, 1 fixed and 0 still there" in printed
    chromium.get(Path(printed.rpartition("The report: ")[2].strip()).as_uri())
    chromium.find_element(By.CSS_SELECTOR, "#changes td a").click()
    assert "never_overdrawn" in chromium.find_element(By.CSS_SELECTOR, ".fault[open]").text
    assert chromium.get_log("browser") == []


def read_report(browser, printed):
    def find(selector):
        element = browser.find_element(By.CSS_SELECTOR, selector)
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    browser.get(Path(printed.rpartition("The report: ")[2].strip()).as_uri())
    assert "No such voucher" in find(".missed-form").text
    assert 'inputs: {"voucher": VALUE}' in find(".missed-form").text

    find(".fault summary").click()
    step = int(re.search(r"at step (\d+)", find(".fault p").text)[1])
    find(".fault a[href^='#step-']").click()
    shown = find(".step").text
    assert all(text in shown for text in (f"Step {step},", "never_overdrawn", "POST /spend")), shown
    assert find(".step img").get_attribute("src").startswith("data:image/jpeg")
    find(".trace").send_keys(Keys.DOWN)
    assert f"Step {step + 1}," in find(".step").text

    browser.execute_script("document.querySelectorAll('.dot')[1].dispatchEvent(new Event('click'))")
    walk = [link.text for link in browser.find_elements(By.CSS_SELECTOR, ".state ol a")]
    trace = browser.find_elements(By.CSS_SELECTOR, ".trace li")
    assert walk == [item.get_attribute("textContent") for item in trace[: len(walk)]] != []
