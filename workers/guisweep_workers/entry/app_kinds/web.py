"""Checks and opens a web app."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from guisweep_workers.apps.probe import is_on_this_machine
from guisweep_workers.apps.spec import AppSpec, Installable
from guisweep_workers.apps.storage_state import StorageState
from guisweep_workers.core.errors import InputError, naming_errors
from guisweep_workers.core.secrets import reveal
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.entry.app_kinds.base import AppFacts, RealApp, check_variables
from guisweep_workers.entry.equipment import BrowserChoice, Equipment
from guisweep_workers.scripts.recording_files import read_recordings

ROLE_SURVEY_SECONDS = 30  # for each role
_IF_DISPOSABLE = (
    "If you can lose all of its data, set app.disposable=true, or that key in its file."
)


class WebApp(RealApp[AppSpec]):
    """An app in a browser."""

    kind, spec_class = "web", AppSpec

    def check(self) -> AppFacts:
        spec, folder, files, states = self.spec, self.folder, list[Path](), list[Path]()
        roles = spec.roles if "unlinked_page" in spec.extra_faults else ()
        for role_spec in (spec, *(self._with(role=role).spec for role in roles)):
            login = role_spec.login
            check_variables(role_spec.login_steps(folder))
            if state := role_spec.storage_state_file(folder):
                url = _plain_url(role_spec)
                if (why := StorageState.read(state, url).why_expired(url)) and not login.check:
                    raise InputError(f"{state}: {why}")
                states.append(state)
            if isinstance(login.script, str) and folder / login.script != state:
                files.append(folder / login.script)
        for name, rule in spec.properties.items():
            if rule.python:
                with naming_errors(f"{self.label}: property '{name}'"):
                    rule.function(folder)
                files.append(folder / rule.python_file)
        with naming_errors(self.label):
            for file in spec.flow_files(folder):
                if not read_recordings(file):
                    raise InputError(f"flows: {file} has no steps.")
                files.append(file)
        named, packed = tuple(dict.fromkeys(files)), tuple(dict.fromkeys(states))
        return AppFacts(self.kind, spec.parallel_limit, not spec.can_be_reset, named, packed=packed)

    def open(self, equipment: Equipment, browser: BrowserChoice, *, measure: bool) -> Driver:
        from guisweep_workers.drivers.web.driver import WebDriver

        spec, key = self.spec if measure else self.spec.unmeasured(), repr(self.component)
        running = equipment.browser(browser) if isinstance(browser, str) else browser
        if "unlinked_page" in spec.extra_faults and key not in equipment.unlinked_pages:
            self._survey_roles(equipment, running)
        spare = equipment.spares.take(spec, self.folder)
        driver = WebDriver(running, spec, self.folder, spare, equipment.unlinked_pages.get(key))
        if measure or not driver.app.resets_by_fork:  # Replays fork this copy instead.
            equipment.spares.start(spec, self.folder)
        return driver

    def check_consent(self, *, by_outside_tool: bool) -> None:
        super().check_consent(by_outside_tool=by_outside_tool)
        if self.spec.disposable:
            return
        if not is_on_this_machine(url := _plain_url(self.spec)):
            raise InputError(
                f"{self.label}: {urlsplit(url).hostname} is not this machine, and explorers "
                f"change and delete data. {_IF_DISPOSABLE}"
            )
        if by_outside_tool and self.spec.keeps_data:
            raise InputError(
                f"{self.label} has no 'start' or 'restart', and an outside tool cannot be kept "
                f"from deleting its data. {_IF_DISPOSABLE}"
            )

    def installables(self) -> dict[str, Installable]:
        from guisweep_workers.drivers.web.oracles.axe import AXE

        needs_axe = "accessibility" in self.spec.extra_faults
        return {"the app": self.spec, **({"axe-core": AXE} if needs_axe else {})}

    def referee_options(self) -> dict[str, Any]:
        return super().referee_options() | {"main_coverage": self.spec.main_coverage}

    def start_limit(self) -> float:
        seconds, config = super().start_limit(), self.component.config
        surveyed = config.get("roles") if "unlinked_page" in str(config.get("extra_faults")) else ()
        return seconds + (seconds + ROLE_SURVEY_SECONDS) * len(surveyed or ())

    def _with(self, **keys: object) -> "WebApp":
        return WebApp(replace(self.component, config={**self.component.config, **keys}))

    def _survey_roles(self, equipment: Equipment, browser: BrowserChoice) -> None:
        from guisweep_workers.entry.role_survey import survey_links, unlinked_pages

        surveys = {}
        for role in self.spec.roles:
            app = self._with(role=role, extra_faults=[], properties={})
            with closing(app.open(equipment, browser, measure=False)) as driver:
                surveys[role] = survey_links(driver, ROLE_SURVEY_SECONDS)
        pages = unlinked_pages(surveys, self.spec.role or "")
        equipment.unlinked_pages[repr(self.component)] = pages


def _plain_url(spec: AppSpec) -> str:
    return reveal(spec.url).replace("{port}", "1")
