"""`guisweep doctor`."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import typer
from rich.text import Text

from guisweep.cli.exits import Exit
from guisweep.cli.options import TrackingUri
from guisweep.cli.terminal import count, out, plain, say
from guisweep_workers.errors import GuisweepError

_STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}
_DEFAULT_BROWSER = "chromium"


class Finding(NamedTuple):
    level: Literal["ok", "note", "problem"]
    subject: str
    detail: str


def doctor(tracking_uri: TrackingUri = None) -> None:
    """Say what is missing or broken, and how to mend it."""
    problems = 0
    for findings in (
        _machine(),
        _browsers(),
        _android(),
        _store(tracking_uri),
        _tools(),
        _apps(),
        _experiments(),
    ):
        for level, subject, detail in findings:
            problems += level == "problem"
            line = Text.assemble((f"{level:8}", _STYLES[level]), plain(f"{subject}: {detail}"))
            out.print(line, soft_wrap=True)
    say(f"{count(problems, 'problem')} to mend." if problems else "Ready to run.", "bold")
    raise typer.Exit(Exit.FAILED if problems else Exit.OK)


def _machine() -> Iterator[Finding]:
    import platform
    from importlib.metadata import PackageNotFoundError, version

    from guisweep.cluster.cores import default_workers, usable_cores

    cores, actors = count(len(usable_cores()), "core"), count(default_workers(), "actor")
    yield Finding("ok", "machine", f"Python {platform.python_version()}, {cores}, {actors}")
    for name in ("ray", "mlflow", "hydra-core", "selenium", "stable-baselines3"):
        try:
            yield Finding("ok", name, version(name))
        except PackageNotFoundError:
            yield Finding("problem", name, "not installed. Install guisweep with its dependencies.")


def _browsers() -> Iterator[Finding]:
    from guisweep_workers.drivers.web.programs import BROWSERS, find_programs

    for name in BROWSERS:
        try:
            programs = find_programs(name)
            yield Finding("ok", name, f"{programs.browser}, driven by {programs.driver}")
        except GuisweepError as error:
            if name == _DEFAULT_BROWSER:
                yield Finding("problem", name, str(error))
            else:
                yield Finding("note", name, f"only for browser={name}: {error}")


def _android() -> Iterator[Finding]:
    from guisweep_workers.drivers.android import sdk
    from guisweep_workers.drivers.android.sources import attached

    try:
        yield Finding("ok", "adb", sdk.find_adb())
        if devices := attached():
            yield Finding("ok", "devices for cluster.devices", ", ".join(devices))
        yield Finding("ok", "emulator", sdk.find_emulator())
        names = ", ".join(sdk.virtual_devices())
        advice = "none. Make one with `avdmanager create avd`."
        yield Finding("ok" if names else "note", "virtual devices", names or advice)
        is_fast, detail = sdk.acceleration()
        yield Finding("ok" if is_fast else "note", "acceleration", detail)
    except GuisweepError as error:
        yield Finding("note", "only for Android", str(error))


def _store(tracking_uri: str | None) -> Iterator[Finding]:
    from guisweep.tracking.location import Location

    try:
        location = Location.resolve(tracking_uri)
        location.check(writing=True)
        yield Finding(
            "ok", "store", f"{location}{' (made on first use)' if location.is_new else ''}"
        )
    except GuisweepError as error:
        yield Finding("problem", "store", str(error))


def _tools() -> Iterator[Finding]:
    from guisweep.config.catalog import Catalog
    from guisweep.config.components import Template
    from guisweep.config.interpolation import needs_sweep
    from guisweep_workers.checks import check_tool, lack_of

    catalog = Catalog()
    sound = []
    for name in catalog.group("tool"):
        try:
            tool = Template("tool", name, catalog).component
            if not needs_sweep(tool.config):  # else only a sweep gives its values
                check_tool(tool)
                if lack := lack_of(tool):
                    yield Finding("note", f"only for tool={name}", lack.partition(": ")[2])
                    continue
            sound.append(name)
        except GuisweepError as error:
            yield Finding("problem", f"tool {name}", str(error))
    yield Finding("ok", "tools", ", ".join(sound))


def _apps() -> Iterator[Finding]:
    from guisweep.config.catalog import Catalog
    from guisweep.config.components import BLANK_APPS, Template
    from guisweep.config.interpolation import needs_sweep
    from guisweep_workers.checks import check_app, is_installed
    from guisweep_workers.planning.domain import NEEDS_EXTRA

    catalog = Catalog()
    ready: list[str] = []
    absent: list[str] = []
    for name in [name for name in catalog.group("app") if name not in BLANK_APPS]:
        try:
            app = Template("app", name, catalog).component
            if not needs_sweep(app.config):
                check_app(app)
                (ready if is_installed(app) else absent).append(name)
        except GuisweepError as error:
            yield Finding(
                "note" if NEEDS_EXTRA in str(error) else "problem", f"app {name}", str(error)
            )
    yield Finding("ok", "apps", ", ".join(ready))
    if absent:
        yield Finding("note", "apps that are installed on first use", ", ".join(absent))


def _experiments() -> Iterator[Finding]:
    from guisweep.config.catalog import Catalog
    from guisweep.config.grids import build_grids
    from guisweep.config.overrides import Override

    catalog = Catalog()
    for name in catalog.group("experiment"):
        try:
            build_grids([Override("experiment", (name,))], None, catalog)
        except GuisweepError as error:
            yield Finding("problem", f"experiment {name}", str(error))
