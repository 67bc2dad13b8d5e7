"""What every runtime is given: its settings, with all the waits, and the page script."""

from importlib.resources import files
from typing import Any

from guisweep_workers.drivers.web.acting.slow_timers import LONGEST_SECONDS
from guisweep_workers.drivers.web.browsers import desktop
from guisweep_workers.drivers.web.browsers.browser import HEIGHT, WIDTH
from guisweep_workers.drivers.web.browsers.chromium.browser import BLANK_START, INTERFACE_FEATURES
from guisweep_workers.drivers.web.browsers.launch import MAX_TMPDIR_LENGTH
from guisweep_workers.drivers.web.export.case import CaseApp
from guisweep_workers.drivers.web.reading.page_script import script_source, shared_scripts

RUNTIME = files(__package__) / "runtime"


def runtime_settings(app: CaseApp, *, is_selenium: bool) -> dict[str, Any]:
    """Return the fields of `Settings` in runtime/base.py and runtime/guisweep.ts."""
    has_login = app.login or app.has_storage_state
    start_page = {"not_blank": True, **({"no_element": "[type=password]"} if has_login else {})}
    browser: dict[str, Any] = {
        "arguments": [*desktop.CHROMIUM_ARGUMENTS],
        "max_tmpdir_length": MAX_TMPDIR_LENGTH,
        "context": {
            "viewport": {"width": WIDTH, "height": HEIGHT},
            "locale": "en-US",
            "permissions": [*desktop.PERMISSIONS],
            "geolocation": desktop.POSITION,
        },
    }
    if is_selenium:  # Playwright has defaults for these.
        browser["arguments"] += ["--headless=new", "--disable-dev-shm-usage", "--lang=en-US"]
        browser["arguments"] += [f"--disable-features={','.join(INTERFACE_FEATURES)}"]
        browser["preferences"] = BLANK_START
    copied = {"origins", "verify_tls", "cookies", "headers", "missing_code", "chosen_files"}
    return {
        "url": app.url or "${oc.env:APP_URL}",
        **app.model_dump(include=copied),
        "storage_state": "${oc.env:APP_STORAGE_STATE}" if app.has_storage_state else "",
        "start_page": {"element": app.login_check} if app.login_check else start_page,
        "seconds": {
            "poll": 0.05,  # between two looks at the page
            "quiet": 0.5,  # without a request, after which the page has settled
            "settle": app.wait_seconds,  # the longest wait for that
            "timeout": 3 * app.wait_seconds,  # for a widget to be usable, or a page to load
            "property": 1,  # for the page to comply with a property
            "timer": LONGEST_SECONDS if app.has_slow_timers else 0,  # more before a fault's check
        },
        "browser": browser,
    }


def exported_script() -> str:
    """Return the script that an exported test runs in each page."""
    parts = [*shared_scripts(), *map(script_source, ("storage_state", "error_signs"))]
    names = "errors", "gestures", "frames", "page"
    body = "\n".join([*parts, *((RUNTIME / f"js/{name}.js").read_text("utf-8") for name in names)])
    return f"if (!globalThis.faultTest) (() => {{\n{body}}})();\n"
