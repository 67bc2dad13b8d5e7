"""Finds a browser and its WebDriver. Run as a module, it checks for them or downloads them."""

import argparse
import logging
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from guisweep_workers.core.errors import DriverError, unknown
from guisweep_workers.core.trial import BROWSERS

NO_SANDBOX = "GUISWEEP_CHROMIUM_NO_SANDBOX"
RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_WITH_A_PROFILE = ("google-chrome", "google-chrome-stable")


@dataclass(frozen=True, slots=True)
class Programs:
    """The paths of a browser and of its WebDriver."""

    browser: str
    driver: str

    @property
    def is_headless_shell(self) -> bool:
        """Whether the browser is Chromium without its interface, which loads pages far sooner."""
        return Path(self.browser).name.replace("_", "-").endswith("headless-shell")


@dataclass(frozen=True, slots=True)
class _Make:
    selenium_name: str
    commands: tuple[str, ...]
    driver: str
    advice: str
    shells: tuple[str, ...] = ()


_MAKES = {
    "chromium": _Make(
        "chrome",
        (
            "chromium",
            "chromium-browser",
            "google-chrome",
            "google-chrome-stable",
            "/Applications/Chromium.app/Contents/MacOS/Chromium",
            "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        ),
        "chromedriver",
        "apt-get install chromium chromium-driver chromium-headless-shell",
        ("chromium-headless-shell", "chrome-headless-shell"),
    ),
    "firefox": _Make(
        "firefox",
        ("firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"),
        "geckodriver",
        "apt-get install firefox-esr, and geckodriver from conda-forge",
    ),
}


def find_programs(browser: str, *, download: bool = False, full: bool = False) -> Programs:
    """Find a browser and its WebDriver.

    Looks at the environment, then on PATH, then in Selenium Manager's cache. On PATH the headless
    shell comes first, unless `full` asks for the whole browser.
    """
    if browser not in _MAKES:
        raise unknown("browser", browser, BROWSERS)
    make = _MAKES[browser]
    commands = make.shells * (not full) + make.commands
    if browser == "chromium" and sandbox_needs_a_profile():
        commands = (*_WITH_A_PROFILE, *commands)
    program = _locate(f"GUISWEEP_{browser.upper()}", commands)
    driver = _locate(f"GUISWEEP_{make.driver.upper()}", (make.driver,))
    if program and driver:
        return Programs(program, driver)
    if managed := _ask_selenium_manager(make, program, download):
        return managed
    raise DriverError(
        f"no browser: {make.driver if program else browser} is not on PATH. Install it "
        f"({make.advice}), or download it with: {Path(sys.executable).name} -m {__spec__.name} "
        f"{browser} --download"
    )


def runs_without_sandbox() -> bool:
    """Chromium's sandbox refuses to run as root."""
    return os.geteuid() == 0 or os.environ.get(NO_SANDBOX) == "1"


def sandbox_needs_a_profile() -> bool:
    """Say whether AppArmor gives user namespaces only to packaged programs, as on Ubuntu."""
    is_restricted = RESTRICTION.exists() and RESTRICTION.read_text().strip() == "1"
    return is_restricted and not runs_without_sandbox()


def _locate(variable: str, commands: tuple[str, ...]) -> str | None:
    if named := os.environ.get(variable):
        if found := shutil.which(named):
            return found
        raise DriverError(f"no browser: {variable} names '{named}', which is not a program.")
    # An environment's own programs count, whether or not it has been activated.
    path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    return next(filter(None, (shutil.which(command, path=path) for command in commands)), None)


def _ask_selenium_manager(make: _Make, program: str | None, download: bool) -> Programs | None:
    from selenium.common import WebDriverException
    from selenium.webdriver.common.selenium_manager import SeleniumManager

    arguments = ["--browser", make.selenium_name, "--avoid-stats"]
    arguments += ["--browser-path", program] if program else []
    arguments += [] if download else ["--offline"]
    # It logs its own complaint about a missing driver, where ours says more.
    logging.getLogger(SeleniumManager.__module__).setLevel(logging.CRITICAL)
    try:
        paths = SeleniumManager().binary_paths(arguments)
    except WebDriverException:
        return None
    found = Programs(paths.get("browser_path", ""), paths.get("driver_path", ""))
    return found if Path(found.browser).is_file() and Path(found.driver).is_file() else None


def main() -> None:
    parser = argparse.ArgumentParser(description="Finds a browser and its WebDriver.")
    parser.add_argument("browser", choices=BROWSERS)
    parser.add_argument("--download", action="store_true", help="fetch what is missing")
    arguments = parser.parse_args()
    try:
        programs = find_programs(arguments.browser, download=arguments.download)
    except DriverError as error:
        sys.exit(f"error: {error}")
    print(programs.browser, programs.driver, sep="\n")


if __name__ == "__main__":
    main()
