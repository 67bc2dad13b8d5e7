"""Checks of tools, apps and models that the launcher makes before anything starts."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from guisweep_workers.apps.install import ensure_installed
from guisweep_workers.apps.install import is_installed as _is_installed
from guisweep_workers.apps.instance import check_answers
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.errors import InputError
from guisweep_workers.llm.model import backend_of
from guisweep_workers.llm.settings import model_settings
from guisweep_workers.loading import instantiate
from guisweep_workers.model import Action
from guisweep_workers.secrets import reveal
from guisweep_workers.trial import Component


@dataclass(frozen=True, slots=True)
class AppFacts:
    needs_browser: bool = False
    parallel_limit: int | None = None
    shared_state: bool = False  # nothing makes it fresh between trials
    files: tuple[Path, ...] = ()  # whose content affects a trial's result


def web_spec(app: Component) -> AppSpec | None:
    """The app's file, checked; None for an app that is simulated in memory."""
    if "_target_" in app.config:
        return None
    return AppSpec.parse(app.config, f"app '{app.name}'")


def check_tool(tool: Component) -> tuple[Path, ...]:
    """Returns the tool's seed files."""
    made = instantiate(tool, "tool")
    if not callable(getattr(made, "run", None)):
        raise InputError(f"tool '{tool.name}': its class needs a method run(self, exploration).")
    seeds = getattr(made, "seeds", ())
    return tuple(seed for seed in seeds if isinstance(seed, Path)) if type(seeds) is tuple else ()


def check_app(app: Component) -> AppFacts:
    spec = web_spec(app)
    if spec is None:
        instantiate(app, "app").close()
        return AppFacts()
    check_variables(spec.login_steps(app.folder))
    script = spec.login.script
    files = (app.folder / script,) if isinstance(script, str) else ()
    return AppFacts(True, spec.parallel_limit, not (spec.start or spec.restart), files)


def check_variables(steps: Iterable[Action]) -> None:
    """Refuses steps that type a variable which is not set."""
    for step in steps:
        step.rewritten(str, reveal)


def check_reachable(app: Component) -> None:
    spec = web_spec(app)
    if spec and not spec.start:
        check_answers(spec)


def is_installed(app: Component) -> bool:
    spec = web_spec(app)
    return spec is None or _is_installed(spec, app.folder)


def install_app(app: Component, announce: Callable[[str], None]) -> None:
    if spec := web_spec(app):
        ensure_installed(spec, app.folder, announce)


def install_model(llm: Component, announce: Callable[[str], None]) -> None:
    """Downloads a local model, or tries a server with one short question."""
    with closing(backend_of(model_settings(llm))) as backend:
        backend.install(announce)
