"""Shares the browser's cookies with bare requests."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from guisweep_workers.apps.storage_state import Cookie
from guisweep_workers.drivers.web.browsers.browser import Window
from guisweep_workers.drivers.web.browsers.connection import CommandError


class CookieJar:
    """A copy of a window's cookies for the app. It saves a call to the browser for each request."""

    def __init__(self, window: Window) -> None:
        self.window, self.values = window, window.cookies()
        self._changed: dict[tuple[str, str], Cookie] = {}  # by name and path

    @property
    def header(self) -> str:
        return "; ".join(f"{name}={value}" for name, value in self.values.items())

    def store(self, header: str, url: str) -> None:
        """Take a Set-Cookie header of the response from `url`."""
        (name, value), *attributes = (_split(part) for part in header.split(";"))
        settings, parts = {key.lower(): text for key, text in attributes}, urlsplit(url)
        domain = settings.get("domain", "").lstrip(".")
        if domain and not f".{parts.hostname}".endswith(f".{domain.lower()}"):
            return
        cookie = Cookie.model_validate(
            {
                "name": name,
                "value": value,
                "domain": f".{domain}" if domain and domain != parts.hostname else parts.hostname,
                "path": settings.get("path") or parts.path.rpartition("/")[0] or "/",
                "expires": _expiry(settings),
                "httpOnly": "httponly" in settings,
                "secure": "secure" in settings,
            }
        )
        self._changed[name, cookie.path] = cookie
        if cookie.has_expired:
            self.values.pop(name, None)
        else:
            self.values[name] = value

    def write_back(self) -> None:
        for cookie in self._changed.values():
            with suppress(CommandError):  # The browser would have ignored such a header too.
                self.window.set_cookies([cookie])


def _split(part: str) -> tuple[str, str]:
    name, _, value = part.partition("=")
    return name.strip(), value.strip()


def _expiry(settings: dict[str, str]) -> float:
    """Return a Unix time, or -1 for a session cookie. Some browsers take 0 for the latter too."""
    with suppress(KeyError, ValueError, OverflowError):
        seconds = int(settings["max-age"])
        return time.time() + seconds if seconds > 0 else 1
    with suppress(KeyError, ValueError, OverflowError):
        return max(parsedate_to_datetime(settings["expires"]).timestamp(), 1)
    return -1
