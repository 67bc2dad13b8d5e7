"""Reads a login that Playwright has saved with `storageState`."""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError
from pydantic.alias_generators import to_camel

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.settings import explain
from guisweep_workers.core.text_files import read_json

_LOOPBACK = ("localhost", "127.0.0.1", "::1", "[::1]")
_TOKEN = re.compile(r"[\w.~+/=%-]{16,}")  # A shorter value is a setting, such as a theme's name.


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, allow_inf_nan=False)


class Cookie(_Record):
    """One cookie. A domain that starts with a dot takes in its subdomains."""

    name: str
    value: str
    domain: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
    path: str = "/"
    expires: float = -1  # at the end of the session
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] = "Lax"


class _Item(_Record):
    name: str
    value: str


class _Origin(_Record):
    origin: str
    local_storage: tuple[_Item, ...] = ()


class StorageState(_Record):
    """Cookies, and the local storage of some origins."""

    cookies: tuple[Cookie, ...] = ()
    origins: tuple[_Origin, ...] = ()

    @classmethod
    def read(cls, path: Path, url: str) -> Self:
        """Read the state for the app at `url`. Raises `InputError` if it cannot log in there."""
        try:
            state = cls.model_validate(read_json(path))._moved_to(url)
        except ValidationError as error:
            raise explain(error, f"{path} is not a storage state of Playwright") from None
        except ValueError:
            raise InputError(f"{path} has an origin that is no web address.") from None
        host = urlsplit(url).hostname or ""
        own = [c for c in state.cookies if f".{host}".endswith(f".{c.domain.lstrip('.')}")]
        has_items = any(urlsplit(origin).hostname == host for origin in state.local_storage)
        if not (own or has_items):
            raise InputError(f"{path} has no cookie and no local storage for {host}.")
        if not has_items and all(0 < cookie.expires < time.time() for cookie in own):
            raise InputError(f"the cookies in {path} have expired. Save the login again.")
        return state

    @property
    def local_storage(self) -> dict[str, dict[str, str]]:
        stored = (own for own in self.origins if own.local_storage)
        return {own.origin: {i.name: i.value for i in own.local_storage} for own in stored}

    def tokens(self) -> Iterator[str]:
        """Yield the values that may be secrets."""
        items = (item for own in self.origins for item in own.local_storage)
        for value in (*(cookie.value for cookie in self.cookies), *(item.value for item in items)):
            yield from (own for own in _TOKEN.findall(value[:20_000]) if re.search(r"\d", own))

    def _moved_to(self, url: str) -> Self:
        """Take a login that was saved on this machine to the app's host and port of today."""
        app = urlsplit(url)
        saved = [urlsplit(own.origin) for own in self.origins]
        if app.hostname not in _LOOPBACK:
            return self
        cookies = [
            own.model_copy(update={"domain": app.hostname}) if own.domain in _LOOPBACK else own
            for own in self.cookies
        ]
        origins, home = list(self.origins), f"{app.scheme}://{app.netloc.rpartition('@')[2]}"
        local = [number for number, own in enumerate(saved) if own.hostname in _LOOPBACK]
        for number in [n for n in local if saved[n].port == app.port][:1] or local[:1]:
            origins[number] = origins[number].model_copy(update={"origin": home})
        return self.model_copy(update={"cookies": tuple(cookies), "origins": tuple(origins)})


def is_storage_state(path: Path) -> bool:
    """Tell such a file from a script, which may be JSON too."""
    data = read_json(path) if path.suffix.lower() == ".json" else None
    return isinstance(data, dict) and not data.keys().isdisjoint(("cookies", "origins"))
