import contextlib
from pathlib import Path

import guisweep_conf
import pytest
from hypothesis import settings
from sites import PAGES, Site

from guisweep_workers.apps.install import ensure_installed
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core.trial import Component, DeviceAssignment
from guisweep_workers.core.yaml_files import read_yaml
from guisweep_workers.entry.resources import ActorResources

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

LIBRARIES = {
    "jquery@3.7.1 68a9f787516da47c680e09c187bcbac4536b6f85d90eb882844e12919e583f53": "dist",
    "react@18.3.1 8d9bed01a672e7eaf387942d781ad47c6a43089a30a0306060f9fd5ac7870347": "umd",
    "react-dom@18.3.1 031d4427a99f2f3f6cac18bbbf308594a67e4f47d10f4896fdec446505b040e0": "umd",
}


def pytest_addoption(parser):
    parser.addoption("--browser", default="chromium", help="the browser for the driver's tests")
    parser.addoption("--device", help="a real Android device to test on")
    parser.addoption("--avd", help="or a virtual device to boot")
    parser.addoption("--package", help="an app of several activities there, whose data is wiped")


def pytest_runtest_setup(item):
    if (
        item.get_closest_marker("chromium_only")
        and item.config.getoption("--browser") != "chromium"
    ):
        pytest.skip("only for Chromium")


@pytest.fixture(scope="session")
def browser_name(request):
    return request.config.getoption("--browser")


@pytest.fixture(scope="session")
def resources():
    """Holds the one browser, and the one stand-in device, that the tests share."""
    with contextlib.closing(ActorResources()) as resources:
        yield resources


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def other_site():
    with Site() as site:
        yield site


def serve_packages(site, packages):
    for package in packages:
        name = package.rpartition("@")[0]
        install = f"{{python}} -I {{bundled}}/fetch_npm.py {package} {{cache}}"
        spec = AppSpec(url=site.url, install=install)
        site.folders[f"/lib/{name}/"] = ensure_installed(spec, Path())


@pytest.fixture
def libraries(site):
    """Serves the real React and jQuery under /lib/."""
    serve_packages(site, map(" ".join, LIBRARIES.items()))


@pytest.fixture
def editors(site):
    """Serves the real Monaco, CodeMirror and ProseMirror under /lib/."""
    serve_packages(site, (PAGES / "hard/editors.txt").read_text().splitlines())


@pytest.fixture
def visit(resources, browser_name, site, tmp_path):
    """Opens a driver on one of the tiny pages. Keywords are the keys of an app file."""
    with contextlib.ExitStack() as drivers:

        def visit(page, **keys):
            drivers.close()
            url = page if page.startswith("http") else f"{site.url}/{page}"
            app = Component(
                "page", {"url": url, "coverage": [], "disposable": True} | keys, tmp_path
            )
            return drivers.enter_context(contextlib.closing(resources.open(app, browser_name)))

        yield visit


@pytest.fixture
def notes(resources, shipped):
    """Opens a driver on the simulated Android app. Keywords are the keys of an app file."""
    with contextlib.ExitStack() as drivers:

        def notes(**keys):
            drivers.close()
            app = shipped("app", "android_sim", **keys)
            return drivers.enter_context(contextlib.closing(resources.open(app, "")))

        yield notes


@pytest.fixture
def quirk(resources):
    """Gives the stand-in a quirk for the length of a test."""
    device = resources.device(DeviceAssignment())
    with contextlib.ExitStack() as undoing:

        def quirk(name):
            device.shell(f"trouble {name}")
            undoing.callback(device.shell, f"trouble {name} 0")

        yield quirk


@pytest.fixture(scope="session")
def shipped():
    """Reads a tool's or an app's shipped file."""

    def shipped(group, name, **keys):
        folder = Path(guisweep_conf.__file__).parent / group
        return Component(name, read_yaml(folder / f"{name}.yaml") | keys, folder)

    return shipped
