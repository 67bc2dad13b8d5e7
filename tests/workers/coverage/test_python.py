import contextlib
import shutil
import subprocess
import sys
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.coverage import python_source
from guisweep_workers.coverage.meter import MeterError
from guisweep_workers.coverage.server import MeasuredApp

APP = Path(__file__).parent / "data" / "python_app"
PAGES = (APP / "site_code" / "pages.py").read_text().splitlines()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GUISWEEP_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(APP, tmp_path / "my app")


@pytest.fixture
def started(folder):
    with contextlib.ExitStack() as stack:

        def start(start="{python} serve.py {port} threads", coverage="python", **keys):
            keys |= {"url": "http://127.0.0.1:{port}/", "start": start, "coverage": [coverage]}
            app = MeasuredApp(AppSpec.parse(keys, "app"), folder)
            stack.callback(app.stop)
            app.start()
            return app

        yield start


def visit(app, page):
    with build_opener(ProxyHandler({})).open(app.url + page) as answer:
        return answer.read().decode()


def lines(app):
    return app.meters[0].read()["lines"]


def ran(app, comment):
    (number,) = (n for n, line in enumerate(PAGES, 1) if line.endswith(f"# {comment}"))
    return str(number) in lines(app).hit["site_code/pages.py"]


@pytest.mark.parametrize("workers", ["threads", "forks"])
def test_a_line_counts_as_soon_as_it_has_run_and_across_restarts(started, workers):
    app = started(f"{{python}} serve.py {{port}} {workers}")
    assert ran(app, "home")
    assert not ran(app, "first")
    before = len(lines(app).hit["site_code/pages.py"])
    visit(app, "first")
    assert ran(app, "first")
    assert len(lines(app).hit["site_code/pages.py"]) == before + 1

    visit(app, "second")
    app.restart()
    app.stop()
    assert ran(app, "second")
    assert len(lines(app).hit["site_code/pages.py"]) == before + 2


def test_a_reloader_loses_nothing(started):
    app = started()
    with contextlib.suppress(OSError):
        visit(app, "reload")
    for _ in range(500):
        with contextlib.suppress(OSError):
            visit(app, "second")
            break
        time.sleep(0.02)
    assert ran(app, "reload")
    assert ran(app, "second")


def test_no_line_is_lost_while_readings_race_with_the_app(started, folder):
    body = "    sum(range(3000))\n" * 3000
    (folder / "site_code" / "long.py").write_text(f"def run():\n{body}")
    app = started()
    with ThreadPoolExecutor() as pool:
        visiting = pool.submit(visit, app, "long")
        while not visiting.done():
            lines(app)
    assert len(lines(app).hit["site_code/long.py"]) == 3001


def test_the_denominator_is_every_statement_of_the_source_and_nothing_else(started, folder):
    for other in ("env/lib/x.py", "env/pyvenv.cfg", ".git/x.py", "tests/x.py", "broken.py"):
        (folder / other).parent.mkdir(parents=True, exist_ok=True)
        (folder / other).write_text("def (" if other == "broken.py" else "x = 1\n")
    known = lines(started(coverage={"python": {"omit": ["tests/*"]}})).known
    assert set(known) == {"serve.py", "site_code/pages.py", "site_code/unused.py"}
    assert known["site_code/unused.py"] == {"1": 1, "2": 1}


def test_a_package_in_an_environment_without_coverage_py(started, folder, tmp_path):
    venv.create(folder / "env", symlinks=True)
    (site,) = (folder / "env").glob("lib/*/site-packages")
    shutil.move(folder / "site_code", site)
    (site / "unimported.py").write_text("x = 1\n")
    (tmp_path / "sitecustomize.py").touch()
    app = started(
        "env/bin/python serve.py {port} threads",
        {"python": {"source": ["site_code", "unimported"]}},
        env={"PYTHONPATH": str(tmp_path)},
    )
    assert ran(app, "home")
    assert set(lines(app).known) == {"site_code/pages.py", "site_code/unused.py", "unimported.py"}
    # The app keeps its own sitecustomize, and sees none of our packages.
    assert visit(app, "modules") == str((str(tmp_path / "sitecustomize.py"), None))


def test_a_package_is_measured_under_the_short_names_that_it_gives_its_modules(started, folder):
    (folder / "lib").mkdir()
    package = shutil.move(folder / "site_code", folder / "lib")
    Path(package, "__init__.py").write_text(
        "import sys\nsys.path.insert(0, __path__[0])\nimport pages\n"
    )
    app = started(coverage={"python": {"source": ["site_code"]}}, env={"PYTHONPATH": "lib"})
    visit(app, "first")
    assert (ran(app, "first"), ran(app, "second")) == (True, False)


@pytest.mark.parametrize(
    ("start", "source", "reason"),
    [
        ("{python} -E serve.py {port} threads", ["."], "no Python process of the app reported"),
        ("{python} serve.py {port} threads", [".", "sight_code"], "'sight_code' is neither"),
        ("mkdir -p empty; {python} serve.py {port} threads", ["empty"], "has run no line"),
    ],
)
def test_what_cannot_be_measured_is_an_error_and_not_zero(started, start, source, reason):
    app = started(start, {"python": {"source": source}})
    with pytest.raises(MeterError, match=reason):
        lines(app)


def test_statements_are_parsed_once_for_each_content(folder, monkeypatch):
    file = folder / "site_code" / "unused.py"
    first = python_source.statements_of(file)
    file.write_text("x = (\n    1\n)\n")
    assert python_source.statements_of(file) == {"lines": [1], "continued": {"2": 1, "3": 1}}
    monkeypatch.delattr(python_source, "_parse")
    assert python_source.statements_of(APP / "site_code" / "unused.py") == first


def test_a_newer_python_is_measured_without_tracing_every_line(started, folder):
    command = [sys.executable, "-m", "uv", "python", "find", "--no-project", ">=3.12"]
    if not (python := subprocess.run(command, capture_output=True, text=True).stdout.strip()):
        pytest.skip("needs Python 3.12 or later")
    app = started(
        f"{python} -c 'import sys; assert not sys.gettrace()' && {python} serve.py {{port}} threads"
    )
    assert (ran(app, "home"), ran(app, "first")) == (True, False)
    visit(app, "first")
    assert ran(app, "first")
