"""Fetches ahead of time all that a trial would download."""

from collections.abc import Callable, Iterable

from guisweep_workers.checks import install, install_model, kind_of, spec_of
from guisweep_workers.coverage.jacoco_tools import ensure_tools
from guisweep_workers.llm.files import model_folder
from guisweep_workers.llm.settings import LocalSettings, is_model, model_settings
from guisweep_workers.loading import instantiate
from guisweep_workers.trial import Component, Trial


def prefetch(trials: Iterable[Trial], announce: Callable[[str], None]) -> None:
    """Fetches the trials' apps, tools and models that this machine lacks."""
    steps = {"app": _fetch_app, "tool": _fetch_tool, "llm": _fetch_model}
    wanted = {(group, repr(c)): c for trial in trials for group, c in trial.components().items()}
    for (group, _), component in wanted.items():
        steps[group](component, announce)


def _fetch_app(app: Component, announce: Callable[[str], None]) -> None:
    install(app, announce)
    if kind_of(app) == "planning":
        instantiate(app, "app").install()
    elif (spec := spec_of(app)) and spec.coverage.jacoco:
        ensure_tools()


def _fetch_tool(tool: Component, announce: Callable[[str], None]) -> None:
    install(tool, announce)
    if isinstance(encoder := tool.config.get("encoder"), str) and _is_planner(tool):
        model_folder(LocalSettings(backend="local", model=encoder), announce, key="encoder")


def _fetch_model(llm: Component, announce: Callable[[str], None]) -> None:
    # A server's model stays there, and need not be up yet.
    if is_model(llm) and isinstance(model_settings(llm), LocalSettings):
        install_model(llm, announce)


def _is_planner(tool: Component) -> bool:
    return str(tool.config.get("_target_")).startswith("guisweep_workers.planning.")
