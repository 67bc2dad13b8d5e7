"""Records what a person does in an app, as a script."""

import re
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from guisweep_workers.core.errors import GuisweepError
from guisweep_workers.core.model import Action
from guisweep_workers.core.trial import Component
from guisweep_workers.core.words import LOG_OUT
from guisweep_workers.drivers.web.browsers.chromium.window import ChromiumWindow
from guisweep_workers.drivers.web.driver import WebDriver
from guisweep_workers.drivers.web.recording.person import PersonsSteps
from guisweep_workers.entry.resources import ActorResources

_LOGIN_KEYS = ("login", "roles", "role")
_ACCOUNT_WORDS = re.compile("account|profile|user|avatar", re.IGNORECASE)
_POLL_SECONDS = 0.4


@dataclass(frozen=True, slots=True)
class Recording:
    """The steps, the references that stand for passwords, and a locator for `login.check`."""

    steps: tuple[Action, ...]
    references: tuple[str, ...]
    check: str
    url: str  # of the app, if that is fixed
    role: str


def as_recorded(app: Component, *, is_login: bool) -> Component:
    """Return the app without the keys that would get in the way of a person's recording."""
    dropped = ("properties", "extra_faults", "exclude", *_LOGIN_KEYS * is_login)
    return replace(app, config={k: v for k, v in app.config.items() if k not in dropped})


def record(app: Component, on_ready: Callable[[], None]) -> Recording:
    """Open the app in Chromium, and record until its window is closed or Ctrl-C is pressed."""
    resources = ActorResources()
    with closing(resources), closing(resources.open(app, "chromium", measure=False)) as driver:
        assert isinstance(driver, WebDriver)
        driver.lift_guard()
        window = driver.session.page.window
        assert isinstance(window, ChromiumWindow)
        start, first = _path(driver), _controls(driver)
        recorder = PersonsSteps(driver.session.page.profile.scope, driver.secrets.hide)
        window.hand_to_user(recorder)
        last, is_at_start = first, True
        with suppress(KeyboardInterrupt):
            on_ready()
            while window.tab_count and driver.browser.alive():
                # Read continually, because the browser exits when its window is closed.
                with suppress(GuisweepError):
                    if controls := _controls(driver):
                        last, is_at_start = controls, _path(driver) == start
                time.sleep(_POLL_SECONDS)
        gained = {locator: text for locator, text in last.items() if locator not in first}
        return Recording(
            recorder.steps,
            tuple(recorder.references.values()),
            _login_check(gained, is_at_start),
            driver.exporter().fixed_url,
            driver.spec.role or "",
        )


def _path(driver: WebDriver) -> str:
    return str(driver.session.query("read", "path"))


def _controls(driver: WebDriver) -> dict[str, str]:
    return dict(driver.session.query("controls") or [])


def _login_check(gained: dict[str, str], is_at_start: bool) -> str:
    """Choose a control that appeared with the login and is likely to be on the start page."""

    def rank(locator: str) -> tuple[bool, ...]:
        words = f"{locator} {gained[locator]}"
        is_stable = not re.search(r"\d", locator)
        return is_stable, bool(LOG_OUT.search(words)), bool(_ACCOUNT_WORDS.search(words))

    likely = (locator for locator in gained if is_at_start or any(rank(locator)[1:]))
    return max(likely, key=rank, default="")
