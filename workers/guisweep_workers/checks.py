"""Checks of tools, apps and models that the launcher makes before anything starts."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from guisweep_workers.apps.android import AndroidSpec, is_android
from guisweep_workers.apps.apk import read_apk
from guisweep_workers.apps.install import ensure_installed
from guisweep_workers.apps.install import is_installed as _is_installed
from guisweep_workers.apps.instance import check_answers
from guisweep_workers.apps.spec import AppSpec, Installable
from guisweep_workers.errors import InputError
from guisweep_workers.llm.model import backend_of
from guisweep_workers.llm.settings import model_settings
from guisweep_workers.loading import find_target, instantiate
from guisweep_workers.model import Action
from guisweep_workers.secrets import reveal
from guisweep_workers.tools.outside import OutsideTool
from guisweep_workers.trial import Component

GUI_KINDS = ("web", "android", "simulated")


@dataclass(frozen=True, slots=True)
class AppFacts:
    kind: str = "simulated"
    parallel_limit: int | None = None
    shared_state: bool = False  # nothing makes it fresh between trials
    files: tuple[Path, ...] = ()  # scripts, whose content affects a trial's result
    needs_device: bool = False  # a real one, or an emulator
    packed: tuple[Path, ...] = ()  # an APK or problems, which do too, and of which no copy is kept

    @property
    def needs_browser(self) -> bool:
        return self.kind == "web"


@dataclass(frozen=True, slots=True)
class ToolFacts:
    kinds: tuple[str, ...] = GUI_KINDS  # of the apps that it takes
    seeds: tuple[Path, ...] = ()
    is_outside: bool = False
    needs_apk: bool = False
    needs_model: bool = False
    misfit: str = ""  # why its keys do not go together, which a sweep over them skips


def kind_of(app: Component) -> str:
    if "_target_" in app.config:
        return str(getattr(find_target(app, f"app '{app.name}'"), "kind", "simulated"))
    return "android" if is_android(app.config) else "web"


def spec_class(app: Component) -> type[AppSpec] | type[AndroidSpec] | None:
    if "_target_" in app.config:
        return None
    return AndroidSpec if is_android(app.config) else AppSpec


def spec_of(app: Component) -> AppSpec | AndroidSpec | None:
    """The app's file, checked; None for an app that is simulated in memory."""
    settings = spec_class(app)
    return settings.parse(app.config, f"app '{app.name}'") if settings else None


def web_spec(app: Component) -> AppSpec | None:
    spec = spec_of(app)
    return spec if isinstance(spec, AppSpec) else None


def check_tool(tool: Component) -> ToolFacts:
    made = instantiate(tool, "tool")
    if isinstance(made, OutsideTool):
        return ToolFacts(made.kinds, is_outside=True, needs_apk=made.needs.apk)
    if "planning" in (kinds := tuple(getattr(made, "kinds", GUI_KINDS))):
        if not callable(getattr(made, "plan", None)):
            raise InputError(
                f"tool '{tool.name}': its class needs a method plan(self, task, referee)."
            )
        needs_model, misfit = getattr(made, "needs_model", False), getattr(made, "misfit", "")
        return ToolFacts(kinds, needs_model=needs_model, misfit=misfit)
    if not callable(getattr(made, "run", None)):
        raise InputError(f"tool '{tool.name}': its class needs a method run(self, exploration).")
    seeds = getattr(made, "seeds", ())
    files = tuple(seed for seed in seeds if isinstance(seed, Path)) if type(seeds) is tuple else ()
    return ToolFacts(kinds, files)


def lack_of(tool: Component) -> str:
    """What keeps an outside tool from running on this machine, if anything."""
    made = instantiate(tool, "tool")
    lack = made.lack() if isinstance(made, OutsideTool) else ""
    return lack and f"tool '{tool.name}' is not installed: {lack}"


def check_app(app: Component) -> AppFacts:
    if kind_of(app) == "planning":
        return AppFacts(packed=instantiate(app, "app").files, kind="planning")
    spec = spec_of(app)
    if spec is None:
        instantiate(app, "app").close()
        return AppFacts()
    check_variables(spec.login_steps(app.folder))
    if isinstance(spec, AndroidSpec):
        return _check_android(spec, app.folder)
    script = spec.login.script
    files = (app.folder / script,) if isinstance(script, str) else ()
    return AppFacts("web", spec.parallel_limit, not (spec.start or spec.restart), files)


def _check_android(spec: AndroidSpec, folder: Path) -> AppFacts:
    packed = []
    if file := spec.apk_file(folder):
        spec.launcher(read_apk(file))
        packed.append(file)
    jacoco = spec.jacoco_options(folder)
    for classes in map(Path, jacoco.classes if jacoco else ()):
        if not classes.exists():
            raise InputError(f"app.coverage: there are no classes at {classes}.")
        packed += [classes] if classes.is_file() else []
    scripts = (folder / spec.login,) if isinstance(spec.login, str) else ()
    return AppFacts(
        files=scripts, needs_device=not spec.stand_in, packed=tuple(packed), kind="android"
    )


def check_variables(steps: Iterable[Action]) -> None:
    """Refuses steps that type a variable which is not set."""
    for step in steps:
        step.rewritten(str, reveal)


def check_reachable(app: Component) -> None:
    spec = web_spec(app)
    if spec and not spec.start:
        check_answers(spec)


def is_installed(component: Component) -> bool:
    spec = _installable(component)
    return spec is None or _is_installed(spec, component.folder)


def install(component: Component, announce: Callable[[str], None]) -> None:
    """Installs an app or an outside tool, unless that has been done."""
    if spec := _installable(component):
        what = "the tool" if isinstance(spec, OutsideTool) else "the app"
        ensure_installed(spec, component.folder, announce, what)


def _installable(component: Component) -> Installable | None:
    if "_target_" in component.config and "install" in component.config:
        made = instantiate(component, "tool")
        return made if isinstance(made, OutsideTool) else None
    return web_spec(component)


def install_model(llm: Component, announce: Callable[[str], None]) -> None:
    """Downloads a local model, or tries a server with one short question."""
    with closing(backend_of(model_settings(llm))) as backend:
        backend.install(announce)
