"""The meters of PHP, Node.js and Go, each in a small real server."""

import contextlib
import shutil
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.coverage.meter import MeterError
from guisweep_workers.coverage.php_source import statements_of
from guisweep_workers.coverage.server import MeasuredApp

DATA = Path(__file__).parent / "data"
APPS = {
    "php": {"start": "exec php -d opcache.enable_cli=1 -S 127.0.0.1:{port}"},
    "node": {"start": "exec node server.js {port}"},
    "go": {
        "install": "{python} -m guisweep_workers.coverage.go_build -buildvcs=false -o {cache}/site",
        "start": "exec {cache}/site {port}",
    },
}


def needing(program):
    marks = [pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")]
    # Go compiles its standard library first.
    return pytest.param(program, marks=marks + [pytest.mark.slow] * (program == "go"))


LANGUAGES = [needing(program) for program in APPS]


@pytest.fixture
def started(tmp_path, monkeypatch):
    monkeypatch.setenv("GUISWEEP_CACHE", str(tmp_path / "cache"))
    with contextlib.ExitStack() as stack:

        def start(language, options=None, **keys):
            folder = shutil.copytree(DATA / f"{language}_app", tmp_path / "my äpp")
            own = {"url": "http://127.0.0.1:{port}/", "coverage": [{language: options}]}
            app = MeasuredApp(AppSpec.parse(APPS[language] | own | keys, "app"), folder)
            stack.callback(app.stop)
            app.start()
            return app

        yield start


def visit(app, page):
    with contextlib.suppress(OSError):  # The second page fails, and ends a Node.js server.
        build_opener(ProxyHandler({})).open(f"{app.url}?page={page}").read()


def pages_run(app, language):
    (file,) = (DATA / f"{language}_app").glob("pages.*")
    marks = {n: line.partition("// ")[2] for n, line in enumerate(file.read_text().split("\n"), 1)}
    hit = app.meters[0].read()["lines"].hit["site/" * (language == "go") + file.name]
    # In Go a block begins on the line of its `if`, so only a whole line tells.
    known = app.meters[0].read()["lines"].known["site/" * (language == "go") + file.name]
    return {marks[int(line)] for line, weight in hit.items() if weight == known[line]} - {""}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_line_counts_once_it_has_run_even_in_a_failure_and_across_restarts(started, language):
    app = started(language, sandbox="auto")
    assert pages_run(app, language) == {"home"}
    visit(app, "first")
    assert pages_run(app, language) == {"home", "first"}
    visit(app, "second")
    app.restart()
    app.stop()
    assert pages_run(app, language) == {"home", "first", "second"}

    lines = app.meters[0].read()["lines"]
    (unused,) = (name for name in lines.known if "unused" in name)
    assert (sum(lines.known[unused].values()), lines.total - lines.covered) == (2, 2)


@pytest.mark.parametrize("language", LANGUAGES)
def test_omitted_files_are_not_counted(started, language):
    lines = started(language, {"omit": ["*unused*"]}).meters[0].read()["lines"]
    assert len(lines.known) == 2


@pytest.mark.skipif(not (shutil.which("php") and shutil.which("node")), reason="needs both")
@pytest.mark.parametrize(
    ("language", "options", "start", "reason"),
    [
        ("php", None, "php -n -S 127.0.0.1:{port}", "no request reported"),
        ("php", None, "PHP_INI_SCAN_DIR=${PHP_INI_SCAN_DIR##*:} php -S 127.0.0.1:{port}", "pcov"),
        ("node", None, "NODE_OPTIONS= node server.js {port}", "keep NODE_OPTIONS"),
        ("node", {"source": ["lib"]}, "node server.js {port}", "'lib' is not a folder"),
    ],
)
def test_a_measure_that_cannot_be_taken_is_absent(started, language, options, start, reason):
    with pytest.raises(MeterError, match=reason):
        started(language, options, start=start).meters[0].read()


def test_a_php_statement_is_named_by_its_first_line(tmp_path, monkeypatch):
    monkeypatch.setenv("GUISWEEP_CACHE", str(tmp_path))
    found = statements_of(DATA / "php_app/pages.php")
    assert found == {"lines": [4, 5, 8, 9, 11], "continued": {"6": 5, "7": 5, "10": 8}}


def test_a_second_language_has_a_measure_of_its_own():
    keys = {"url": "http://127.0.0.1:{port}/", "start": "true", "coverage": ["node", "python"]}
    app = MeasuredApp(AppSpec.parse(keys, "app"), DATA)
    assert [meter.measure for meter in app.meters] == ["lines", "node"]
